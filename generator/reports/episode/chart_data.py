"""The rows for each chart in game_charts.py. A function here has its chart's name."""

import math
from collections.abc import Sequence
from itertools import pairwise

from generator.measures.figures import Norms
from generator.model.timeline import CORRIDOR, CORRIDORS, GameMap, Room, Timeline, stays
from generator.rendering.chart_data import Drawing, drawing, table
from generator.reports.batch.schema import Place
from generator.reports.episode.game import Game, SeatView
from generator.text import TICKS_A_SECOND, clock, count, moment, whole

MEASURES = {
    "score": "Score",
    "reward": "Reward",
    "tasks": "Tasks",
    "kills": "Kills",
    "votes": "Votes for a player",
    "skips": "Skips",
    "missed_votes": "Missed votes",
}
_MAP_WIDTH = 640
"""Pixels, below which a map scrolls rather than shrinks."""


def norms(seat: SeatView, usual: Norms) -> Drawing:
    rows = []
    for key, s in usual.spreads.items():
        if (value := seat.values[key]) is not None:
            low, high = min(s.low, value), max(s.high, value)
            places = [
                round((x - low) / (high - low), 3) if high > low else 0.5
                for x in (low, s.q1, s.median, s.q3, high, value)
            ]
            middle = f"middle half {whole(s.q1)} to {whole(s.q3)}"
            tip = f"{whole(value)} here; median {whole(s.median)}, {middle}, of {s.seats} seats"
            rows.append((f"{MEASURES[key]}: {whole(value)}", *places, whole(low), whole(high), tip))
    return drawing("norms", rows=table("name start q1 median q3 end value low high tip", rows))


def norms_text(seat: SeatView, usual: Norms) -> str:
    known = [(MEASURES[key], seat.values[key], spread.median) for key, spread in usual.spreads.items()]
    return " ".join(
        f"{name} {whole(value)}, median {whole(median)}." for name, value, median in known[:3] if value is not None
    )


def _over_play(name: str, timeline: Timeline, own: Sequence[str] = (), **tables: list[Sequence[object]]) -> Drawing:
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
    params = {"length": length, "marks": marks, "clocks": list(map(clock, ticks)), "own": own}
    return drawing(name, params, meetings=table("at label tip", meetings), **tables)


def lanes(game: Game, timeline: Timeline) -> Drawing:
    names = [f"{seat.slot} {seat.name}" for seat in game.seats]
    seats, tasks, events = [], [], []
    for seat, told in zip(game.seats, timeline.seats, strict=True):
        fate = f"{seat.name} {game.fate(seat.slot)}"
        end = timeline.played(timeline.end if told.tick is None else told.tick)
        seats.append((seat.slot, names[seat.slot], seat.role or "crew", end, told.fate))
        tasks += [(seat.slot, timeline.played(tick), tick) for tick in told.tasks]
        if told.tick is not None:
            events.append((seat.slot, end, "body" if told.fate == "killed" else "ejected", fate))
        if told.killer is not None:
            events.append((told.killer, end, "kill", f"Killed {seat.name} at {moment(told.tick or 0)}"))
    for number, meeting in enumerate(timeline.meetings, 1):
        if meeting.caller is not None:
            events.append((meeting.caller, timeline.played(meeting.tick), "called meeting", f"Called meeting {number}"))
    return _over_play(
        "lanes",
        timeline,
        [names[slot] for slot in game.own_slots],
        seats=table("slot name role at tip", seats),
        tasks=table("slot at tick", tasks),
        events=table("slot at kind tip", reversed(events)),
        stretches=table("start next at until", _stretches_of_play(timeline)),
    )


def _stretches_of_play(timeline: Timeline) -> list[tuple[int, int, int, int]]:
    """Play between meetings: its first tick, the first tick of the next stretch, and both as time played."""
    starts = [timeline.start or 0, *(meeting.end for meeting in timeline.meetings), timeline.end + 1]
    return [(start, end, timeline.played(start), timeline.played(end)) for start, end in pairwise(starts)]


def race(game: Game, timeline: Timeline) -> Drawing:
    crew = [timeline.seats[seat.slot] for seat in game.crew]
    done = sorted(tick for seat in crew for tick in seat.tasks)
    dead = sorted(seat.tick for seat in crew if seat.tick is not None)
    rows = []
    for line, ticks, first, step, of in (
        (0, done, 0, 1, max(game.team_quota, len(done))),
        (1, dead, len(crew), -1, len(crew)),
    ):
        counts = {tick: first + step * n for n, tick in enumerate([timeline.start or 0, *ticks])}
        counts[timeline.end] = first + step * len(ticks)
        rows += [(line, timeline.played(tick), tick, number, of or 1) for tick, number in counts.items()]
    return _over_play("race", timeline, rows=table("line at tick count of", rows))


def _floor_plan(game_map: GameMap | None, wanted: Sequence[str]) -> tuple[dict[str, int], Drawing]:
    """The map's rooms, then a box below for each wanted name that it lacks. With no map, that is all of them."""
    rooms = list(game_map.rooms) if game_map else []
    width, top = (game_map.width, max(room.y + room.height for room in rooms) + 15) if game_map and rooms else (1200, 0)
    missing = [name for name in dict.fromkeys(wanted) if name not in {room.name for room in rooms}]
    box, tall = width // 5, max(width // 11, 2)
    rooms += [Room(name, n % 5 * box + 5, top + n // 5 * (tall + 10), box - 10, tall) for n, name in enumerate(missing)]
    left, high = min(room.x for room in rooms), min(room.y for room in rooms)
    extent = max(max(r.x + r.width for r in rooms) - left, 1), max(max(r.y + r.height for r in rooms) - high, 1)
    rows = [(index, r.name, r.x - left, r.y - high, r.width, r.height) for index, r in enumerate(rooms)]
    plan = drawing("", {"extent": extent}, rooms=table("room name x y w h", rows))
    aspect = round(min(extent[1] / extent[0], 3), 3)
    return {room.name: index for index, room in enumerate(rooms)}, plan | {"aspect": aspect, "minWidth": _MAP_WIDTH}


def positions(game: Game, timeline: Timeline) -> Drawing:
    deaths = [told.room for told in timeline.seats if told.room]
    index, plan = _floor_plan(game.game_map, [*sorted({*timeline.rooms, *deaths}), CORRIDORS])
    start, columns = timeline.start or 0, math.ceil(math.sqrt(2 * len(game.seats)))
    lines = math.ceil(len(game.seats) / columns)
    seats, visits, bodies = [], [], []
    for seat, told in zip(game.seats, timeline.seats, strict=True):
        across, down = (seat.slot % columns + 0.5) / columns, 0.22 + 0.76 * (seat.slot // columns + 0.5) / lines
        seats.append((seat.slot, seat.name, seat.role or "crew", round(across, 2), round(down, 2), int(seat.own)))
        for room, first, last in stays(told.track, timeline.end if told.tick is None else told.tick - 1):
            if last > start:
                visits.append((seat.slot, index[CORRIDORS if room == CORRIDOR else timeline.rooms[room]], first, last))
        if told.fate == "killed" and told.tick is not None:  # a meeting clears the bodies
            cleared = next((m.end for m in timeline.meetings if m.end > told.tick), timeline.end + 1)
            bodies.append((seat.slot, index[told.room or CORRIDORS], told.tick, cleared))
    moments = sorted(
        {start, timeline.end, *(tick for tick, _ in timeline.kills()), *(m.tick for m in timeline.meetings)}
    )
    opening = [
        tick
        for slot in game.own_slots[:1]
        for tick, victim in timeline.kills()
        if slot in (victim, timeline.seats[victim].killer)
    ]
    plan["params"]["tick"] = opening[0] if opening else start
    plan["tables"] |= {
        "seats": table("slot name role across down own", seats),
        "stays": table("slot room start end", visits),
        "bodies": table("slot room start end", bodies),
    }
    return plan | {"name": "positions", "moments": moments}


def places(game_map: GameMap | None, counted: Sequence[Place]) -> Drawing:
    index, plan = _floor_plan(game_map, [place.room for place in counted])
    rows = [
        (index[place.room], role, number, f"{place.room}: {count(number, noun)}")
        for place in counted
        for role, number, noun in (("crew", place.deaths, "death"), ("imposter", place.kills, "kill"))
        if number
    ]
    plan["tables"]["rows"] = table("room role count tip", rows)
    return plan | {"name": "places"}
