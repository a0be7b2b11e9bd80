"""What the player in an episode's page draws and tells. The scripts in the theme's replay/ folder read it."""

from collections.abc import Callable, Sequence
from statistics import median

from generator.model.rows import KillRow, TaskAttemptRow
from generator.model.timeline import CORRIDORS, GameMap, Point, Room
from generator.rendering.chart_data import Drawing, drawing, table
from generator.rendering.floor_plan import bounds, rooms_to_draw
from generator.reports.episode import tracks, transcript
from generator.reports.episode.chronicle import SeatEvent, chronicle, plain_events
from generator.reports.episode.game import Game
from generator.text import TICKS_A_SECOND

ReplayRows = list[Sequence[object]]
Floor = Callable[[GameMap], list[list[int]]]
"""Gives the outlines of a map's floor."""

_OF_ANY_SEAT = ("kill", "vent", "report", "button", "death")
"""The events that the player tells of a seat that is not the subject's. Its votes are in the transcripts."""
_LABELLED = ("kill", "vent", "report", "button")
"""The events whose name appears on the map as they happen."""
_KEY = (("player", "crew"), ("player imposter", "imposter"), ("ring", "the subject"), ("body", "body"))
"""The class of each mark in replay.css, and what it means."""
_KEY_WITH_POSITIONS = (
    ("player ghost", "ghost"),
    ("working", "at a task"),
    ("pending", "a task ahead of the chosen seat"),
    ("vent", "vent"),
    ("sight", "whom the chosen seat sees"),
)
_KEYBOARD = (
    "Keys: Space plays, ← → move 2 s, P and N step between moments, − + set the speed, F follows, 0 to 9 choose a seat."
)
_USUAL_TASK_TICKS = 3 * TICKS_A_SECOND


def replay(game: Game, floor: Floor, opening: SeatEvent | None) -> Drawing:
    """The player's data for a game that was played. It opens just before `opening`, or else at the start.

    With positions, seats move over the `floor`. With only rooms they move between boxes, and with neither there is no
    map, and the player still plays the meetings.
    """
    game_map = game.tables.map_of(game.number)
    if game.has_positions and game_map:
        rooms, outlines = list(game_map.rooms), floor(game_map)
        paths = tracks.walked_tracks(game, game_map.vents)
        bodies = [_where_it_fell(kill, paths[victim]) for victim, kill in game.kills.items()]
    else:
        visited = {stay.room for stay in game.stays} | {kill.room for kill in game.kills.values()}
        rooms = rooms_to_draw(game_map, [*sorted(filter(None, visited)), CORRIDORS])
        by_name = {room.name: room for room in rooms}
        outlines, paths = list(map(_box, rooms)), tracks.room_tracks(game, by_name)
        bodies = [
            tracks.places_in_room(len(game.seats), by_name[kill.room or CORRIDORS])[slot]
            for slot, kill in game.kills.items()
        ]
    has_positions = bool(game.has_positions and game_map)
    task_lengths = [attempt.end_tick - attempt.tick for attempt in game.task_attempts if attempt.completed]
    params = {
        "start": game.start,
        "end": game.end,
        "opening": opening.tick if opening else game.start,
        "chosen": opening.slot if opening else next(iter(game.own_slots), 0),
        "hasPositions": has_positions,
        "bounds": bounds(rooms, outlines) if any(paths) else None,
        "floor": "".join(map(_svg_path, outlines)),
        "key": [*(_KEY if any(paths) else ()), *(_KEY_WITH_POSITIONS if has_positions else ()), ("keys", _KEYBOARD)],
        "taskTicks": max(median(task_lengths or [_USUAL_TASK_TICKS]), 1),
    }
    sightings = [
        (seen.slot, seen.target_slot, int(seen.body), seen.tick, seen.end_tick - seen.tick) for seen in game.sightings
    ]
    return drawing(
        "replay",
        params,
        rooms=table("name x y w h", [(room.name, room.x, room.y, room.width, room.height) for room in rooms]),
        fixtures=table("kind x y", _fixtures(game_map) if game_map and has_positions else []),
        seats=table("name policy color role own death fate path", _seats(game, paths)),
        meetings=table("number tick end opening outcome", _meetings(game)),
        lines=table("meeting tick timed slot words target", _lines(game)),
        moments=table("tick ticks slot label major text", _moments(game, opening)),
        bodies=table("slot tick cleared x y", _bodies(game, bodies)),
        attempts=table("slot tick ticks outcome x y", _attempts(game) if has_positions else []),
        sightings=table("slot target body tick ticks", sightings),
    )


def _box(room: Room) -> list[int]:
    right, bottom = room.x + room.width, room.y + room.height
    return [room.x, room.y, right, room.y, right, bottom, room.x, bottom]


def _svg_path(outline: list[int]) -> str:
    """Each corner is given by its distance from the one before, which is half as long to write."""
    steps = [after - before for before, after in zip(outline, outline[2:], strict=False)]
    return f"M{outline[0]} {outline[1]}l{' '.join(map(str, steps))}z".replace(" -", "-")


def _where_it_fell(kill: KillRow, victims_track: tracks.Track) -> Point:
    if kill.x is not None and kill.y is not None:
        return kill.x, kill.y
    return tracks.place_at(victims_track, kill.tick) or (0, 0)


def _fixtures(game_map: GameMap) -> ReplayRows:
    kinds = {"station": game_map.tasks, "vent": game_map.vents, "button": [game_map.button] if game_map.button else []}
    return [(kind, *place) for kind, places in kinds.items() for place in places]


def _seats(game: Game, paths: list[tracks.Track]) -> ReplayRows:
    rows: ReplayRows = []
    for seat, path in zip(game.seats, paths, strict=True):
        names = game.name(seat.slot), seat.policy, game.color(seat.slot)
        rows.append((*names, seat.role, seat.slot in game.own_slots, seat.death_tick, seat.fate, tracks.as_steps(path)))
    return rows


def _meetings(game: Game) -> ReplayRows:
    return [
        (each.meeting, each.tick, each.end_tick, transcript.opening(game, each), transcript.outcome(game, each))
        for each in game.meetings
    ]


def _lines(game: Game) -> ReplayRows:
    """A line with no time of its own is shown with the line before it."""
    rows: ReplayRows = []
    for meeting in game.meetings:
        tick = meeting.tick
        for line in transcript.lines(game, meeting):
            tick = tick if line.tick is None else line.tick
            rows.append((meeting.meeting, tick, int(line.tick is not None), line.slot, line.words, line.target))
    return rows


def _moments(game: Game, opening: SeatEvent | None) -> ReplayRows:
    """A major moment is told whichever seat is chosen. Of a seat's moments on one tick, the player tells the last."""
    events: list[SeatEvent] = []
    labels: dict[tuple[int, int], str] = {}
    for slot in range(len(game.seats)):
        plain = [event for event in plain_events(game, slot) if event.kind in _OF_ANY_SEAT]
        events += chronicle(game, slot) if slot in game.own_slots else plain
        labels |= {(event.tick, slot): event.kind for event in plain if event.kind in _LABELLED}
    events.sort(key=lambda event: (event.tick, bool(opening and event.kind == opening.kind), not event.ticks))
    majors = {(kill.tick, kill.killer_slot) for kill in game.kills.values()}
    for meeting in game.meetings:
        majors |= {(meeting.tick, meeting.caller_slot), (meeting.end_tick, meeting.ejected_slot)}
    rows: ReplayRows = []
    for event in events:
        label = labels.pop((event.tick, event.slot), "")
        major = int((event.tick, event.slot) in majors and not event.ticks)
        rows.append((event.tick, event.ticks, event.slot, label, major, f"{game.name(event.slot)} {event.text}."))
    return rows


def _bodies(game: Game, places: list[Point]) -> ReplayRows:
    """The end of the next meeting clears a body."""
    rows: ReplayRows = []
    for kill, place in zip(game.kills.values(), places, strict=True):
        cleared = next((each.end_tick for each in game.meetings if each.end_tick > kill.tick), game.end + 1)
        rows.append((kill.victim_slot, kill.tick, cleared, *place))
    return rows


def _attempts(game: Game) -> ReplayRows:
    return [
        (each.slot, each.tick, each.end_tick - each.tick, _how_it_ended(each), each.x, each.y)
        for each in game.task_attempts
    ]


def _how_it_ended(attempt: TaskAttemptRow) -> str:
    """`done`, `abandoned`, or empty if a meeting, the seat's death or the end of the game cut it short."""
    return "done" if attempt.completed else "" if attempt.interrupted else "abandoned"
