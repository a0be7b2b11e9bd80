"""One game as its events tell it. The reader fills these in, and `table_rows.py` turns them into rows."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct, field

from generator.model.episode import Setting
from generator.model.number_table import NULL
from generator.model.timeline import Ending, Fate, GameMap, Point, Role
from generator.sources.replays.snapshots import Snapshots

Vote = int | Literal["skip", "timeout"]
"""The slot that a seat voted for, or what it did instead."""

CORRIDOR = NULL
"""In place of a room's index, anywhere outside the rooms."""
_NEVER = 1 << 30


class Attempt(Struct):
    """One `started_task`."""

    task: int | None
    tick: int
    end_tick: int = _NEVER
    """When it was completed, or else the first tick at which the seat was seen to be doing something else."""
    completed: bool = False


class Seat(Struct):
    slot: int
    fate: Fate | None = None
    """None while it lives, and if the events stop before the game does."""
    role: Role | None = None
    color: str | None = None
    name: str | None = None
    """Its display name."""
    joined: bool = False
    """Whether it ever connected."""
    death_tick: int | None = None
    killer: int | None = None
    death_room: str | None = None
    """Where it was killed; None in a corridor."""
    body: Point | None = None
    tasks_given: int | None = None
    score: dict[str, int] = {}
    """Its reward points, by the game's reason."""
    tasks: list[int] = []
    """The tick of each completed task."""
    attempts: list[Attempt] = []
    attempt: Attempt | None = None
    """The one that is still under way, as far as the rows have shown."""
    move_ticks: list[int] = field(default_factory=lambda: [-1])
    rooms: list[int] = field(default_factory=lambda: [CORRIDOR])
    """Where it was from each of the `move_ticks` on, as an index into `Events.rooms`. Ghosts are not followed."""

    def move(self, tick: int, room: int) -> None:
        if tick > self.move_ticks[-1]:
            self.move_ticks.append(tick)
            self.rooms.append(room)
        else:  # of several moves on one tick, as when a meeting ends, the last counts
            self.rooms[-1] = room


class Meeting(Struct):
    tick: int
    end: int | None = None
    """None until its outcome is known."""
    caller: int | None = None
    body: int | None = None
    """Whose body was reported; None when the button was pressed."""
    ejected: int | None = None
    votes: dict[int, Vote] = {}
    """By voter."""
    vote_ticks: dict[int, int] = {}
    """By voter. A timeout has none."""
    chat: list[tuple[int, int, str]] = []
    """(tick, slot, text)."""
    place: Point | None = None
    """Where its caller last was."""


class Events(Struct):
    """All that one game's events say."""

    seats: list[Seat]
    meetings: list[Meeting]
    start: int | None
    """The first tick of play; None when the game never began."""
    end: int
    """The tick at which the game ended, or at which its events stop."""
    complete: bool
    hash_failed: bool = False
    rooms: tuple[str, ...] = ()
    game_map: GameMap | None = None
    settings: Mapping[str, Setting] = {}
    """The few that the events themselves name."""
    rules: Mapping[str, Setting] = {}
    """The settings that it was played under: the events' own, and otherwise those of the episode's config."""
    winner: Role | None = None
    drawn: bool = False
    """They say that nobody won. Older events name no outcome, and so never say this."""
    ended_by: Ending | None = None
    snapshots: Snapshots | None = None
    """None when it has none that can be used."""
    snapshot_problem: str | None = None
    """Why the snapshots that it has cannot be used."""

    def rule(self, key: str) -> int | None:
        """A setting that counts something, such as ticks. None if it is unknown."""
        value = self.rules.get(key)
        return int(value) if isinstance(value, float | int) and value >= 0 else None

    def meeting_spans(self) -> list[tuple[int, int]]:
        """When each meeting was called, and when it or the events ended."""
        return [(each.tick, self.end if each.end is None else each.end) for each in self.meetings]
