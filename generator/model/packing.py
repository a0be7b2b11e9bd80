"""A timeline to its rows of the tables.

Worker processes do this as they read, so the main process only has to join the rows of all episodes.
"""

from array import array
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from typing import Any

from msgspec.structs import astuple

from generator.model.counts import SeatCounts
from generator.model.timeline import PackedTimeline, Period, Timeline, periods_of_play, stays_in_play

STORY_COLUMNS = ("color", "fate", "death_tick", "tasks_given", *SeatCounts.__struct_fields__)
"""The columns of `seats` that come from a timeline."""
_NO_COUNTS = SeatCounts()
_NOWHERE = None, None


def pack_timeline(timeline: Timeline) -> PackedTimeline:
    """The timeline as an `Episode` holds it."""
    return PackedTimeline(
        state="complete" if timeline.complete else "hash_failed" if timeline.hash_failed else "partial",
        start=timeline.start,
        end=timeline.end,
        ended_by=timeline.ended_by,
        roles=tuple([seat.role for seat in timeline.seats]),
        cells={table: cells_of(timeline) for table, cells_of in _CELLS.items()},
        numbers={"stays": _stays(timeline)},
        rooms=timeline.rooms,
    )


def _stays(timeline: Timeline) -> bytes:
    if timeline.start is None or not timeline.rooms:
        return b""
    periods = periods_of_play(timeline.start, timeline.end, [(each.tick, each.end) for each in timeline.meetings])
    return stay_rows([(seat.track, seat.tick) for seat in timeline.seats], periods)


def stay_rows(seats: Iterable[tuple[Sequence[int], int | None]], periods: Sequence[Period]) -> bytes:
    """The rows of `stays`, in the form of `PackedTimeline.numbers`, from each seat's track and tick of death."""
    cells: list[int] = []
    for slot, (track, death) in enumerate(seats):
        for first, end, room in stays_in_play(track, death, periods):
            cells += slot, room, first, end
    return array("i", cells).tobytes()


def _seats(timeline: Timeline) -> list[Any]:
    """The `STORY_COLUMNS`. The counts of a partial timeline would mislead, so they stay unknown."""
    counts = timeline.counts if timeline.complete and timeline.counts else [_NO_COUNTS] * len(timeline.seats)
    cells: list[Any] = []
    for seat, counted in zip(timeline.seats, counts, strict=True):
        cells += seat.color, None if seat.fate == "unknown" else seat.fate, seat.tick, seat.tasks_given
        cells += astuple(counted)
    return cells


def _kills(timeline: Timeline) -> list[Any]:
    cells: list[Any] = []
    for tick, victim in timeline.kills():
        story = timeline.seats[victim]
        cells += tick, story.killer, victim, story.room, *(story.body or _NOWHERE)
    return cells


def _meetings(timeline: Timeline) -> list[Any]:
    cells: list[Any] = []
    for number, meeting in enumerate(timeline.meetings, 1):
        cells += number, meeting.tick, meeting.end, meeting.caller, meeting.body, meeting.ejected, meeting.finished
        cells += meeting.place or _NOWHERE
    return cells


def _votes(timeline: Timeline) -> list[Any]:
    cells: list[Any] = []
    for number, meeting in enumerate(timeline.meetings, 1):
        cast = dict(meeting.cast)
        for voter, vote in meeting.votes:
            cells += (number, voter, None, vote) if isinstance(vote, str) else (number, voter, vote, "player")
            cells.append(None if vote == "timeout" else cast.get(voter))
    return cells


def _chats(timeline: Timeline) -> list[Any]:
    cells: list[Any] = []
    for number, meeting in enumerate(timeline.meetings, 1):
        for (slot, text), tick in zip_longest(meeting.chat, meeting.chat_ticks):
            cells += number, tick, slot, text
    return cells


def _tasks(timeline: Timeline) -> list[Any]:
    cells: list[Any] = []
    for slot, seat in enumerate(timeline.seats):
        for tick in seat.tasks:
            cells += slot, tick
    return cells


def _rewards(timeline: Timeline) -> list[Any]:
    cells: list[Any] = []
    for slot, seat in enumerate(timeline.seats):
        for reason, points in seat.score.items():
            cells += slot, reason, points
    return cells


def _moments(timeline: Timeline) -> list[Any]:
    return list(chain.from_iterable(map(astuple, timeline.moments)))


_CELLS = {
    "seats": _seats,
    "kills": _kills,
    "meetings": _meetings,
    "votes": _votes,
    "chats": _chats,
    "tasks": _tasks,
    "rewards": _rewards,
    "moments": _moments,
}
"""Each function gives one row after another, with a row's values in the order of the table's columns in `rows.py`."""
