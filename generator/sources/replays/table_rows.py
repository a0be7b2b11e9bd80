"""A game's events to its rows of the tables.

Worker processes do this as they read, so the main process only has to join the rows of all episodes. Each function
gives one row after another, with a row's values in the order of `TIMELINE_COLUMNS`.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import chain
from sys import intern
from typing import Any

from generator.model.number_table import NULL
from generator.model.timeline import Timeline, periods_of_play
from generator.sources.replays.game_state import Events, Seat

USUAL_TASK_TICKS = 72
"""How long a task takes, where the settings do not say."""
_NOWHERE = None, None


def timeline_of(events: Events, skipped_snapshots: bool = False) -> Timeline:
    """`skipped_snapshots` says that the expander was not asked for them."""
    numbers: dict[str, Iterable[int]] = {"task_attempts": _task_attempts(events)}
    if events.start is not None and events.rooms:
        numbers["stays"] = stays(events.seats, events.start, events.end, events.meeting_spans())
    if events.snapshots:
        numbers |= events.snapshots.table_rows()
    return Timeline(
        state="complete" if events.complete else "hash_failed" if events.hash_failed else "partial",
        start=events.start,
        end=events.end,
        ended_by=events.ended_by,
        roles=tuple([seat.role for seat in events.seats]),
        cells={table: cells_of(events) for table, cells_of in _CELLS.items()},
        numbers={table: array("i", cells).tobytes() for table, cells in numbers.items()},
        rooms=events.rooms,
        game_map=events.game_map,
        kill_cooldown=events.rule("killCooldownTicks"),
        snapshots="yes" if events.snapshots else "skipped" if skipped_snapshots else None,
        position_ticks=events.snapshots.spacing if events.snapshots else None,
    )


def stays(seats: Iterable[Seat], start: int, end: int, meetings: Sequence[tuple[int, int]]) -> list[int]:
    """Each seat's moves, cut to its life and to the rounds of play between the `meetings`."""
    rounds = periods_of_play(start, end, meetings)
    cells: list[int] = []
    for seat in seats:
        for first, stop in rounds:
            if seat.death_tick is not None and seat.death_tick < stop:
                stop = seat.death_tick
            if first < stop:
                earliest, latest = bisect_right(seat.move_ticks, first), bisect_left(seat.move_ticks, stop)
                moves, rooms = seat.move_ticks[earliest:latest], seat.rooms[earliest - 1 : latest]
                cells += chain.from_iterable(
                    zip([seat.slot] * len(rooms), rooms, [first, *moves], [*moves, stop], strict=True)
                )
    return cells


def _task_attempts(events: Events) -> list[int]:
    """Events say when a task is started or completed, but not when it is let go.

    So an attempt that was not completed ends as soon as it is known to be over: when the seat is seen doing something
    else, when the task would have been done, or when a meeting, its death or the end of the game interrupts it.
    """
    stations = dict(enumerate(events.game_map.tasks if events.game_map else ()))
    stops = [*(meeting.tick for meeting in events.meetings), events.end]
    task_ticks = events.rule("taskCompleteTicks") or USUAL_TASK_TICKS
    cells: list[int] = []
    for seat in events.seats:
        for attempt in seat.attempts:
            end, interrupted = attempt.end_tick, False
            if not attempt.completed:
                stop = stops[min(bisect_left(stops, attempt.tick), len(stops) - 1)]
                if seat.death_tick is not None and attempt.tick < seat.death_tick < stop:
                    stop = seat.death_tick
                end = max(attempt.tick, min(end, attempt.tick + task_ticks, stop))
                interrupted = end == stop
            task = NULL if attempt.task is None else attempt.task
            x, y = stations.get(task, (NULL, NULL))
            cells += seat.slot, task, attempt.tick, end, attempt.completed, x, y, interrupted
    return cells


def _seats(events: Events) -> list[Any]:
    cells: list[Any] = []
    for seat in events.seats:
        cells += seat.color, seat.fate, seat.death_tick, seat.tasks_given
    return cells


def _kills(events: Events) -> list[Any]:
    cells: list[Any] = []
    for victim in sorted(
        [seat for seat in events.seats if seat.fate == "killed"], key=lambda seat: seat.death_tick or 0
    ):
        cells += victim.death_tick or 0, victim.killer, victim.slot, victim.death_room, *(victim.body or _NOWHERE)
    return cells


def _meetings(events: Events) -> list[Any]:
    cells: list[Any] = []
    for number, (meeting, span) in enumerate(zip(events.meetings, events.meeting_spans(), strict=True), 1):
        cells += number, *span, meeting.caller, meeting.body, meeting.ejected, meeting.end is not None
        cells += meeting.place or _NOWHERE
    return cells


def _votes(events: Events) -> list[Any]:
    cells: list[Any] = []
    for number, meeting in enumerate(events.meetings, 1):
        for voter, vote in meeting.votes.items():
            target, kind = (None, vote) if isinstance(vote, str) else (vote, "player")
            cells += number, voter, target, kind, meeting.vote_ticks.get(voter)
    return cells


def _chats(events: Events) -> list[Any]:
    cells: list[Any] = []
    for number, meeting in enumerate(events.meetings, 1):
        for message in meeting.chat:
            cells += number, *message
    return cells


def _tasks(events: Events) -> list[Any]:
    cells: list[Any] = []
    for seat in events.seats:
        for tick in seat.tasks:
            cells += seat.slot, tick
    return cells


def _rewards(events: Events) -> list[Any]:
    cells: list[Any] = []
    for seat in events.seats:
        for reason, points in seat.score.items():
            cells += seat.slot, intern(reason), points
    return cells


_CELLS = {
    "seats": _seats,
    "kills": _kills,
    "meetings": _meetings,
    "votes": _votes,
    "chats": _chats,
    "tasks": _tasks,
    "rewards": _rewards,
}
