"""What happened in one game, as its events tell it."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any, Literal
from zlib import crc32

from msgspec import Struct, msgpack

from generator.model.counts import Moment, SeatCounts

Role = Literal["crew", "imposter"]
Fate = Literal["survived", "killed", "ejected", "unknown"]
Ending = Literal["tasks_done", "imposters_ejected", "imposter_parity", "time_limit"]
TimelineState = Literal["complete", "partial", "hash_failed"]
Vote = int | Literal["skip", "timeout"]

Point = tuple[int, int]
"""Pixels from the left of the map, and from its top."""
Period = tuple[int, int]
"""(first tick, the tick after the last)."""
Stay = tuple[int, int, int]
"""(first tick, tick of leaving, room). The room is an index into `Timeline.rooms`, or CORRIDOR."""

CORRIDOR = -1
"""In a track, anywhere outside the rooms."""
CORRIDORS = "Corridors"
"""Its name, where rooms go by name."""


class Room(Struct, frozen=True, array_like=True):
    name: str
    x: int
    y: int
    width: int
    height: int


class GameMap(Struct, frozen=True, cache_hash=True):
    width: int
    height: int
    rooms: tuple[Room, ...]
    tasks: tuple[Point, ...] = ()
    """The middle of each task's station, by the task's number."""
    vents: tuple[Point, ...] = ()
    button: Point | None = None


@lru_cache(maxsize=64)
def map_checksum(game_map: GameMap) -> int:
    """The number by which episodes name a map."""
    return crc32(msgpack.encode(game_map))


class SeatStory(Struct, frozen=True, omit_defaults=True, gc=False):
    fate: Fate
    role: Role | None = None
    color: str | None = None
    tick: int | None = None
    """Of its death."""
    killer: int | None = None
    room: str | None = None
    """Where it was killed; None in a corridor."""
    score: dict[str, int] = {}
    chats: int = 0
    """A lower bound: the game logs only a meeting's first six messages."""
    tasks: tuple[int, ...] = ()
    """The tick of each completed task."""
    track: tuple[int, ...] = ()
    """Pairs: ticks since the move before, then the room entered, as an index into `Timeline.rooms`."""
    tasks_given: int | None = None
    body: Point | None = None

    @property
    def reward(self) -> int:
        return sum(self.score.values())


class Meeting(Struct, frozen=True, omit_defaults=True, gc=False):
    tick: int
    end: int
    caller: int | None = None
    body: int | None = None
    """Whose body was reported; None when the button was pressed."""
    ejected: int | None = None
    finished: bool = True
    """False when the events stop before the outcome."""
    votes: tuple[tuple[int, Vote], ...] = ()
    chat: tuple[tuple[int, str], ...] = ()
    cast: tuple[tuple[int, int], ...] = ()
    """(voter, tick). For a timeout, the tick of the tally."""
    chat_ticks: tuple[int, ...] = ()
    place: Point | None = None
    """Where its caller last was."""


class Timeline(Struct, frozen=True, omit_defaults=True, gc=False):
    complete: bool
    start: int | None
    """The first tick of play; None when the game never began."""
    end: int
    seats: tuple[SeatStory, ...]
    meetings: tuple[Meeting, ...] = ()
    rooms: tuple[str, ...] = ()
    hash_failed: bool = False
    ended_by: Ending | None = None
    counts: tuple[SeatCounts, ...] = ()
    """By slot. Empty when the game never began."""
    moments: tuple[Moment, ...] = ()

    def played(self, tick: int) -> int:
        """Ticks of play up to `tick`. Meetings do not count: they can take far longer than the game."""
        if self.start is None or tick <= self.start:
            return 0
        played = tick - self.start
        for meeting in self.meetings:
            if meeting.tick < tick:
                played -= (meeting.end if meeting.end < tick else tick) - meeting.tick
        return played if played > 0 else 0

    def last_tick(self, slot: int) -> int:
        """The tick of this seat's death, or else of the game's end."""
        death = self.seats[slot].tick
        return self.end if death is None else death

    def kills(self, slot: int | None = None) -> list[tuple[int, int]]:
        """(tick, victim) of this seat's kills, or of all, in order."""
        return sorted(
            (seat.tick or 0, victim)
            for victim, seat in enumerate(self.seats)
            if seat.fate == "killed" and slot in (None, seat.killer)
        )

    def votes(self, slot: int) -> list[tuple[int, Vote]]:
        """(meeting number, vote) wherever this seat had a vote."""
        return [
            (n, vote) for n, meeting in enumerate(self.meetings, 1) for voter, vote in meeting.votes if voter == slot
        ]

    def vote_was_right(self, slot: int, vote: Vote) -> bool | None:
        """Whether it named someone on the other side. A skip is neither right nor wrong."""
        if isinstance(vote, str) or None in (self.seats[slot].role, self.seats[vote].role):
            return None
        return self.seats[slot].role != self.seats[vote].role

    def threw_teammate(self, slot: int, vote: Vote, meeting: Meeting) -> bool:
        """Whether a crew seat's vote named another crewmate, whom the meeting ejected."""
        if isinstance(vote, str) or vote == slot or vote != meeting.ejected:
            return False
        return self.seats[slot].role == self.seats[vote].role == "crew"


class PackedTimeline(Struct, frozen=True, gc=False):
    """A timeline in the form that is quick to send between processes and to put into tables. See `packing.py`."""

    state: TimelineState
    start: int | None
    end: int
    ended_by: Ending | None
    roles: tuple[Role | None, ...]
    cells: dict[str, list[Any]]
    """For each table, the values of this game's rows, one row after another."""
    numbers: dict[str, bytes] = {}
    """The same for the long tables, as 32-bit numbers. A room is an index into `rooms`."""
    rooms: tuple[str, ...] = ()
    kill_cooldown: int | None = None
    snapshots: Literal["yes", "skipped"] | None = None
    position_ticks: int | None = None
    detail: Literal["full", "page"] | None = "full"

    @property
    def complete(self) -> bool:
        return self.state == "complete"


def unpack_track(track: tuple[int, ...]) -> list[tuple[int, int]]:
    """A track as (tick, room entered)."""
    return list(zip(accumulate(track[::2]), track[1::2], strict=True))


def stays(track: tuple[int, ...], end: int) -> list[tuple[int, int, int]]:
    """A track as (room, first tick, tick of leaving). The last stay lasts through `end`."""
    return [(room, first, last) for (first, room), (last, _) in pairwise([*unpack_track(track), (end + 1, CORRIDOR)])]


def periods_of_play(start: int, end: int, meetings: Sequence[Period]) -> list[Period]:
    """The stretches of a game between its meetings."""
    starts, stops = [start, *(over for _, over in meetings)], [*(called for called, _ in meetings), end]
    return [(first, stop) for first, stop in zip(starts, stops, strict=True) if first < stop]


def stays_in_play(track: Sequence[int], death: int | None, periods: Sequence[Period]) -> list[Stay]:
    """A seat's track, cut to the periods of play and to its life."""
    ticks, rooms = [0, *accumulate(track[::2])], (CORRIDOR, *track[1::2])
    found: list[Stay] = []
    for start, stop in periods:
        if death is not None and death < stop:
            stop = death
        if start < stop:
            first, last = bisect_right(ticks, start), bisect_right(ticks, stop - 1)
            moves = ticks[first:last]
            found += zip([start, *moves], [*moves, stop], rooms[first - 1 : last], strict=True)
    return found
