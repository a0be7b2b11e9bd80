"""The rows for each chart in charts.py. A function here has its chart's name."""

import math
from collections.abc import Sequence
from itertools import cycle

from generator.measures.figures import Norms
from generator.model.rows import SeatRow
from generator.rendering.chart_data import Drawing, drawing, table
from generator.reports.episode import story
from generator.reports.episode.chronicle import SeatEvent, chronicle, plain_events
from generator.reports.episode.game import Game
from generator.reports.episode.lane_styles import SPAN_HEIGHTS, styles
from generator.text import TICKS_A_SECOND, clock, whole

MEASURES = {
    "score": "Score",
    "reward": "Reward",
    "tasks": "Tasks",
    "kills": "Kills",
    "votes": "Votes for a player",
    "skips": "Skips",
    "missed_votes": "Missed votes",
}
_LANE_NAMES = {
    "kill": "kill",
    "vent": "vent",
    "report": "called a meeting",
    "button": "called a meeting",
    "skip": "skipped",
    "missed_vote": "missed the vote",
}
"""The name in the lanes' legend of each kind of plain event, other than a death and a vote for a player."""


def _own_values(game: Game) -> dict[str, float | None]:
    """The page's seat, by the keys of MEASURES."""
    seat = game.own[0]
    values = seat.score, game.counts[seat.slot].reward, seat.tasks, seat.kills
    return dict(zip(MEASURES, (*values, seat.player_votes, seat.skips, seat.missed_votes), strict=True))


def norms(game: Game, usual: Norms) -> Drawing:
    """This game's values beside the policy's range, each scaled from 0 to 1."""
    rows, values = [], _own_values(game)
    for key, spread in usual.spreads.items():
        if (value := values[key]) is not None:
            low, high = min(spread.low, value), max(spread.high, value)
            places = [
                round((x - low) / (high - low), 3) if high > low else 0.5
                for x in (low, spread.q1, spread.median, spread.q3, high, value)
            ]
            middle = f"middle half {whole(spread.q1)} to {whole(spread.q3)}"
            tip = f"{whole(value)} here; median {whole(spread.median)}, {middle}, of {spread.seats} seats"
            rows.append((f"{MEASURES[key]}: {whole(value)}", *places, whole(low), whole(high), tip))
    return drawing("norms", rows=table("name start q1 median q3 end value low high tip", rows))


def norms_text(game: Game, usual: Norms) -> str:
    """The first rows of that chart in words."""
    values = _own_values(game)
    known = [(MEASURES[key], values[key], spread.median) for key, spread in usual.spreads.items()]
    return " ".join(
        f"{name}: {whole(value)} here, usually {whole(median)}."
        for name, value, median in known[:3]
        if value is not None
    )


def _over_play(name: str, game: Game, params: dict[str, object], **tables: list[Sequence[object]]) -> Drawing:
    """A chart whose x axis is time played, labelled with the replay's clock, and with a line at each meeting."""
    length = max(game.time_played(game.end), 1)
    step = 15 * TICKS_A_SECOND * math.ceil(length / (15 * TICKS_A_SECOND * 8))
    marks, clocks = list(range(0, length + 1, step)), []
    for played in marks:
        earlier = [meeting for meeting in game.meetings if game.time_played(meeting.tick) < played]
        clocks.append(clock(game.start + played + sum(meeting.end_tick - meeting.tick for meeting in earlier)))
    meetings = [
        (game.time_played(meeting.tick), meeting.meeting, f"Meeting {meeting.meeting}, at {clock(meeting.tick)}")
        for meeting in game.meetings
    ]
    axis = {"length": length, "marks": marks, "clocks": clocks}
    return drawing(name, params | axis, meetings=table("at label tip", meetings), **tables)


def lanes(game: Game) -> Drawing:
    """Each seat's life, tasks, kills, vents, votes and death, and the behaviours of the subject's seats."""
    names = [_lane_title(seat) for seat in game.seats]
    seats, points = [], []
    spans: dict[str, list[tuple[int, int, int, str]]] = {}
    for seat in game.seats:
        slot = seat.slot
        tip = f"{story.side(game, slot)}, was {story.fate(game, slot)}"
        seats.append((slot, names[slot], seat.role or "crew", game.time_played(game.last_tick(slot)), tip))
        behaviours = [event for event in chronicle(game, slot) if event.lane_name] if slot in game.own_slots else []
        for event in [*plain_events(game, slot), *behaviours]:
            at, kind = game.time_played(event.tick), _lane_name(game, event)
            tip = f"At {clock(event.tick)} it {event.text}"
            if event.ticks:
                spans.setdefault(kind, []).append((slot, at, at + event.ticks, tip))
            else:
                points.append((slot, at, kind, tip))
    # The kind of span that covers the most is the tallest, and is drawn first, so that it hides no other.
    span_kinds = sorted(spans, key=lambda kind: -sum(until - at for _, at, until, _ in spans[kind]))
    heights = dict(zip(span_kinds, cycle(SPAN_HEIGHTS), strict=False))
    legend = styles(["task", *(kind for _, _, kind, _ in points)], heights)
    return _over_play(
        "lanes",
        game,
        {"own": [names[slot] for slot in game.own_slots], **legend},
        seats=table("slot name role at tip", seats),
        tasks=table("slot at tick", [(task.slot, game.time_played(task.tick), task.tick) for task in game.tasks]),
        events=table("slot at kind tip", points),
        spans=table("slot at until tip kind height", [(*row, k, heights[k]) for k in span_kinds for row in spans[k]]),
    )


def _lane_title(seat: SeatRow) -> str:
    """Such as `4 ◆ orange · mybot:v3`. A narrow chart shows only the part before the dot."""
    words = str(seat.slot), "◆" if seat.role == "imposter" else "", seat.color
    return f"{' '.join(filter(None, words))} · {seat.policy}"


def _lane_name(game: Game, event: SeatEvent) -> str:
    if event.kind == "death":
        return game.seats[event.slot].fate or "killed"
    return event.lane_name or _LANE_NAMES.get(event.kind, "voted")


def race(game: Game) -> Drawing:
    """Two lines over time: the tasks done (0) and the crew alive (1)."""
    done = sorted(task.tick for task in game.tasks if game.seats[task.slot].role == "crew")
    dead = sorted(seat.death_tick for seat in game.crew if seat.death_tick is not None)
    rows = []
    for line, ticks, first, step, of in (
        (0, done, 0, 1, max(game.tasks_given or 0, len(done))),  # from 0, up by one at each task
        (1, dead, len(game.crew), -1, len(game.crew)),  # from the whole crew, down by one at each death
    ):
        counts = {tick: first + step * n for n, tick in enumerate([game.start, *ticks])}
        counts[game.end] = first + step * len(ticks)
        stated = int(line == 1 or bool(game.tasks_given))  # a quota that no file gives is never shown
        rows += [(line, game.time_played(tick), tick, number, of or 1, stated) for tick, number in counts.items()]
    return _over_play("race", game, {}, rows=table("line at tick count of stated", rows))
