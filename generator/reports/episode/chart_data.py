"""The rows for each chart in charts.py. A function here has its chart's name."""

import math
from collections.abc import Sequence
from itertools import pairwise

from generator.measures.figures import Norms
from generator.model.seat_events import EventKind
from generator.model.timeline import CORRIDOR, CORRIDORS, Timeline, stays
from generator.rendering.chart_data import Drawing, drawing, table
from generator.rendering.floor_plan import floor_plan
from generator.reports.episode import story
from generator.reports.episode.game import WatchedGame
from generator.text import TICKS_A_SECOND, clock, moment, whole

MEASURES = {
    "score": "Score",
    "reward": "Reward",
    "tasks": "Tasks",
    "kills": "Kills",
    "votes": "Votes for a player",
    "skips": "Skips",
    "missed_votes": "Missed votes",
}
_LANE_SPANS: dict[EventKind, str] = {"kill_ready": "kill ready", "passed_up": "chance passed up", "stall": "stalled"}
_LANE_POINTS: dict[EventKind, str] = {"witnessed": "witnessed kill", "body_passed": "body passed"}
"""The moments that are drawn on the subject's lanes, and their names in the legend."""


def _own_values(game: WatchedGame) -> dict[str, float | None]:
    """The page's seat, by the keys of MEASURES."""
    seat = game.own[0]
    values = seat.score, game.counts(seat.slot).reward, seat.tasks, seat.kills
    return dict(zip(MEASURES, (*values, seat.player_votes, seat.skips, seat.missed_votes), strict=True))


def norms(game: WatchedGame, usual: Norms) -> Drawing:
    """This game's values beside the policy's range, each scaled from 0 to 1."""
    rows, values = [], _own_values(game)
    for key, s in usual.spreads.items():
        if (value := values[key]) is not None:
            low, high = min(s.low, value), max(s.high, value)
            places = [
                round((x - low) / (high - low), 3) if high > low else 0.5
                for x in (low, s.q1, s.median, s.q3, high, value)
            ]
            middle = f"middle half {whole(s.q1)} to {whole(s.q3)}"
            tip = f"{whole(value)} here; median {whole(s.median)}, {middle}, of {s.seats} seats"
            rows.append((f"{MEASURES[key]}: {whole(value)}", *places, whole(low), whole(high), tip))
    return drawing("norms", rows=table("name start q1 median q3 end value low high tip", rows))


def norms_text(game: WatchedGame, usual: Norms) -> str:
    """The first rows of that chart in words."""
    values = _own_values(game)
    known = [(MEASURES[key], values[key], spread.median) for key, spread in usual.spreads.items()]
    return " ".join(
        f"{name} {whole(value)}, median {whole(median)}." for name, value, median in known[:3] if value is not None
    )


def _over_play(name: str, timeline: Timeline, params: dict[str, object], **tables: list[Sequence[object]]) -> Drawing:
    """A chart whose x axis is time played, labelled with the replay's clock, and with a line at each meeting."""
    length = max(timeline.played(timeline.end), 1)
    step = 30 * TICKS_A_SECOND * math.ceil(length / (30 * TICKS_A_SECOND * 8))
    meetings = [
        (timeline.played(m.tick), str(n), f"Meeting {n}, {moment(m.tick)}") for n, m in enumerate(timeline.meetings, 1)
    ]
    marks = list(range(0, length + 1, step))
    ticks = [
        (timeline.start or 0) + at + sum(m.end - m.tick for m in timeline.meetings if timeline.played(m.tick) < at)
        for at in marks
    ]
    axis = {"length": length, "marks": marks, "clocks": list(map(clock, ticks))}
    return drawing(name, params | axis, meetings=table("at label tip", meetings), **tables)


def lanes(game: WatchedGame, timeline: Timeline) -> Drawing:
    """Each seat's life, tasks, kills and death, and the moments of the subject's seats."""
    names = [f"{seat.slot} {game.name(seat.slot)}" for seat in game.seats]
    seats, tasks, points, spans = [], [], [], []
    for seat, its_story in zip(game.seats, timeline.seats, strict=True):
        slot, fate = seat.slot, story.fate(game, seat.slot)
        end = timeline.played(timeline.last_tick(slot))
        seats.append((slot, names[slot], seat.role or "crew", end, fate if its_story.tick is None else its_story.fate))
        tasks += [(slot, timeline.played(tick), tick) for tick in its_story.tasks]
        if its_story.tick is not None:
            points.append((slot, end, "body" if its_story.fate == "killed" else "ejected", f"Was {fate}"))
        if its_story.killer is not None:
            points.append((its_story.killer, end, "kill", f"Killed {game.name(slot)} at {moment(its_story.tick or 0)}"))
    for number, meeting in enumerate(timeline.meetings, 1):
        if meeting.caller is not None:
            points.append((meeting.caller, timeline.played(meeting.tick), "called meeting", f"Called meeting {number}"))
    points.reverse()
    for slot in game.own_slots:
        for event in game.events(slot):
            if kind := _LANE_SPANS.get(event.kind) or _LANE_POINTS.get(event.kind):
                at, tip = timeline.played(event.tick), f"At {moment(event.tick)} it {story.describe(game, event)}"
                if event.kind in _LANE_SPANS:
                    spans.append((slot, at, at + event.ticks, kind, tip))
                else:
                    points.append((slot, at, kind, tip))
    kinds = dict.fromkeys(["task", *sorted(row[-2] for row in points), *sorted(row[-2] for row in spans)])
    return _over_play(
        "lanes",
        timeline,
        {"own": [names[slot] for slot in game.own_slots], "kinds": list(kinds)},
        seats=table("slot name role at tip", seats),
        tasks=table("slot at tick", tasks),
        events=table("slot at kind tip", points),
        spans=table("slot at until kind tip", sorted(spans, key=lambda row: row[-2] == "kill ready")),
        stretches=table("start next at until", _stretches_of_play(timeline)),
    )


def _stretches_of_play(timeline: Timeline) -> list[tuple[int, int, int, int]]:
    """Play between meetings: its first tick, the first tick of the next stretch, and both as time played."""
    starts = [timeline.start or 0, *(meeting.end for meeting in timeline.meetings), timeline.end + 1]
    return [(start, end, timeline.played(start), timeline.played(end)) for start, end in pairwise(starts)]


def race(game: WatchedGame, timeline: Timeline) -> Drawing:
    """Two lines over time: the tasks done (0) and the crew alive (1)."""
    crew = [timeline.seats[seat.slot] for seat in game.crew]
    done = sorted(tick for seat in crew for tick in seat.tasks)
    dead = sorted(seat.tick for seat in crew if seat.tick is not None)
    rows = []
    for line, ticks, first, step, of in (
        (0, done, 0, 1, max(game.tasks_given or 0, len(done))),
        (1, dead, len(crew), -1, len(crew)),
    ):
        counts = {tick: first + step * n for n, tick in enumerate([timeline.start or 0, *ticks])}
        counts[timeline.end] = first + step * len(ticks)
        stated = int(line == 1 or bool(game.tasks_given))  # a quota that no file gives is never shown
        rows += [(line, timeline.played(tick), tick, number, of or 1, stated) for tick, number in counts.items()]
    return _over_play("race", timeline, {}, rows=table("line at tick count of stated", rows))


def positions(game: WatchedGame, timeline: Timeline, opening_tick: int | None) -> Drawing:
    """The map opens at `opening_tick`, or else at the first kill that the page's seat made or suffered."""
    deaths = [its_story.room for its_story in timeline.seats if its_story.room]
    index, plan = floor_plan(game.game_map, [*sorted({*timeline.rooms, *deaths}), CORRIDORS])
    start, columns = timeline.start or 0, math.ceil(math.sqrt(2 * len(game.seats)))
    lines = math.ceil(len(game.seats) / columns)
    seats, visits, bodies = [], [], []
    for seat, its_story in zip(game.seats, timeline.seats, strict=True):
        across, down = (seat.slot % columns + 0.5) / columns, 0.22 + 0.76 * (seat.slot // columns + 0.5) / lines
        own = int(seat.slot in game.own_slots)
        seats.append((seat.slot, game.name(seat.slot), seat.role or "crew", round(across, 2), round(down, 2), own))
        for room, first, last in stays(its_story.track, timeline.end if its_story.tick is None else its_story.tick - 1):
            if last > start:
                visits.append((seat.slot, index[CORRIDORS if room == CORRIDOR else timeline.rooms[room]], first, last))
        if its_story.fate == "killed" and its_story.tick is not None:  # a meeting clears the bodies
            cleared = next((m.end for m in timeline.meetings if m.end > its_story.tick), timeline.end + 1)
            bodies.append((seat.slot, index[its_story.room or CORRIDORS], its_story.tick, cleared))
    own_events = game.events(game.own_slots[0]) if game.own else []
    kills = [event.tick for event in own_events if event.kind in ("kill", "death")]
    plan["params"]["tick"] = opening_tick or next(iter(kills), start)
    steps = [tick for tick, _ in timeline.kills()] + [m.tick for m in timeline.meetings] + [e.tick for e in own_events]
    moments = sorted({start, timeline.end, *steps})
    plan["tables"] |= {
        "seats": table("slot name role across down own", seats),
        "stays": table("slot room start end", visits),
        "bodies": table("slot room start end", bodies),
    }
    return plan | {"name": "positions", "moments": moments}
