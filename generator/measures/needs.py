"""What has been recorded of each seat's game, and the sources that a measure may need."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Self, TypeVar, cast

import numpy as np
from msgspec import Struct

from generator.measures.ballots import Ballots
from generator.measures.movement import Movement
from generator.measures.play import NOWHERE, Play
from generator.measures.seating import Seating
from generator.stats.estimates import Mask

T = TypeVar("T")


class Need(Struct, frozen=True):
    """Something without which a measure is unknown for a seat, rather than 0."""

    name: str
    """As a message says it."""
    present: Callable[["Recorded"], Mask]
    """The seats that have it."""


class Recorded(Seating):
    """Seats with their play, their meetings and their movement."""

    @cached_property
    def play(self) -> Play:
        return Play(self)

    @cached_property
    def ballots(self) -> Ballots:
        return Ballots(self.play)

    @cached_property
    def movement(self) -> Movement:
        return Movement(self.play)

    def having(self, needs: Iterable[Need]) -> Mask:
        """The seats that have all of these sources, as a read-only mask."""
        if (key := tuple(needs)) not in self._parts:
            found = np.ones(len(self), bool)
            for source in key:
                if found.any():
                    found &= self.once(source.present)
            found.flags.writeable = False
            self._parts[key] = found
        return cast(Mask, self._parts[key])

    def once(self, part: Callable[[Self], T]) -> T:
        """The result of a function of these seats, kept for the other measures that share it."""
        if part not in self._parts:
            self._parts[part] = part(self)
        return cast(T, self._parts[part])

    @cached_property
    def _parts(self) -> dict[object, object]:
        return {}


def _has_rooms(seats: Recorded) -> Mask:
    return seats.play.has_rows("stays", seats.play.rooms_in("stays") != NOWHERE)


Needs = tuple[Need, ...]

EVENTS: Needs = (Need("events", lambda s: s.has_events),)
"""Kills, meetings, votes, completed tasks and rewards, which every format of record has kept."""
DETAIL: Needs = (*EVENTS, Need("events", lambda s: s.in_episodes_with("detail", "full")))
"""Also the times of votes, chat, stays and task attempts, which formats 1 and 2 did not keep."""
ROOMS: Needs = (*DETAIL, Need("events", _has_rooms))
TASK_STARTS: Needs = (*DETAIL, Need("events", lambda s: s.play.has_rows("task_attempts") | ~s.play.has_rows("tasks")))
QUOTA: Needs = (*DETAIL, Need("the task quota", lambda s: ~np.isnan(s.play.quota)))
COOLDOWN: Needs = (*DETAIL, Need("the kill cooldown", lambda s: ~np.isnan(s.of_episode("kill_cooldown"))))
SNAPSHOTS: Needs = (*DETAIL, Need("snapshots", lambda s: s.in_episodes_with("snapshots", "yes")))
