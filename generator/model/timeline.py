"""The game's own terms, its map, and a timeline: what one game's events add to the tables."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Literal
from zlib import crc32

from msgspec import Struct, msgpack

Role = Literal["crew", "imposter"]
Fate = Literal["survived", "killed", "ejected", "unknown"]
Ending = Literal["tasks_done", "imposters_ejected", "imposter_parity", "time_limit"]
TimelineState = Literal["complete", "partial", "hash_failed"]
Point = tuple[int, int]
"""Pixels from the left of the map, and from its top."""

CORRIDORS = "Corridors"
"""The name for anywhere outside the rooms, where rooms go by name."""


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


TIMELINE_COLUMNS: dict[str, tuple[str, ...]] = {
    "seats": ("color", "fate", "death_tick", "tasks_given"),
    "kills": ("tick", "killer_slot", "victim_slot", "room", "x", "y"),
    "meetings": ("meeting", "tick", "end_tick", "caller_slot", "body_slot", "ejected_slot", "finished", "x", "y"),
    "votes": ("meeting", "voter_slot", "target_slot", "kind", "tick"),
    "chats": ("meeting", "tick", "slot", "text"),
    "tasks": ("slot", "tick"),
    "rewards": ("slot", "reason", "points"),
    "stays": ("slot", "room", "tick", "end_tick"),
    "task_attempts": ("slot", "task", "tick", "end_tick", "completed", "x", "y", "interrupted"),
    "positions": ("slot", "tick", "x", "y", "alive"),
    "sightings": ("slot", "target_slot", "body", "tick", "end_tick"),
    "vents": ("slot", "tick"),
}
"""The columns that a timeline fills, in the order of its values. Any other column of these tables stays null."""


class Timeline(Struct, frozen=True, gc=False):
    """One game's rows of the tables, in a form that is quick to send between processes and to join to others'.

    The fields without a description here become columns, which `rows.py` describes.
    """

    state: TimelineState
    start: int | None
    end: int
    ended_by: Ending | None
    roles: tuple[Role | None, ...]
    cells: dict[str, list[Any]]
    """For each short table, the values of its `TIMELINE_COLUMNS`, one row after another."""
    numbers: dict[str, bytes]
    """The same for the long tables, as the 32-bit numbers of a `NumberTable`."""
    rooms: tuple[str, ...]
    """The texts of `stays`."""
    game_map: GameMap | None
    kill_cooldown: int | None
    snapshots: Literal["yes", "skipped"] | None
    position_ticks: int | None


def periods_of_play(start: int, end: int, meetings: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """The rounds of a game, between its meetings. Each is its first tick and the tick after its last."""
    starts, stops = [start, *(over for _, over in meetings)], [*(called for called, _ in meetings), end]
    return [(first, stop) for first, stop in zip(starts, stops, strict=True) if first < stop]
