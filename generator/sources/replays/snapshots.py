"""Positions, sightings and vents, from the rows that `expand_replay --snapshot-every N` adds to a game's events."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain

from generator.sources.replays import event_rows as rows

POSITION_TICKS = 12
"""The ticks between a seat's rows in `positions`, wherever the snapshots allow it."""
_VENT_COOLDOWN = 30
"""What using a vent sets `vent_cooldown` to. It then falls by one on each tick of play."""


class Snapshots:
    """Gathers one game's snapshots as their rows arrive.

    The expander writes every seat's state on every Nth tick, and also on every tick that has an event. Only the evenly
    spaced ones become positions, so that a share of rows is a share of time.
    """

    def __init__(self) -> None:
        self.spacing = POSITION_TICKS
        self.latest: dict[int, rows.PlayerState] = {}
        """By slot, the seat's last state in play."""
        self.bodies: dict[int, tuple[int, int]] = {}
        """By the victim's slot, where its body lay."""
        self.last_meeting = -1
        """The tick at which the latest meeting was called."""
        self._positions: defaultdict[int, list[int]] = defaultdict(list)
        self._sightings: list[tuple[int, int, bool, int, int]] = []
        self._vents: list[tuple[int, int]] = []

    @property
    def size(self) -> int:
        """The rows of its longest table."""
        return max(sum(map(len, self._positions.values())) // 5, len(self._sightings), len(self._vents))

    def taken_every(self, ticks: int) -> None:
        """Note the expander's interval. The spacing is the smallest multiple of it that is at least POSITION_TICKS."""
        self.spacing = ticks * -(-POSITION_TICKS // ticks)

    def add_state(self, row: rows.PlayerState, slot: int) -> None:
        """Take a seat's state during play."""
        state = row.value
        if not row.ts % self.spacing:
            path = self._positions[slot]
            if not path or path[-4] < row.ts:  # a tick's state counts once
                path += slot, row.ts, max(0, int(state.x)), max(0, int(state.y)), state.alive
        if state.vent_cooldown and state.alive and (before := self.latest.get(slot)):
            # A vent has no event. It shows as a cooldown that is higher than the earlier one could still be.
            earlier = before.value.vent_cooldown
            has_run_out = (
                before.value.phase == "Playing" and before.ts > self.last_meeting and row.ts - before.ts > earlier
            )  # a meeting pauses it
            if state.vent_cooldown > earlier or has_run_out:
                ticks_since = max(0, _VENT_COOLDOWN - state.vent_cooldown)
                self._vents.append((slot, max(before.ts, row.ts - ticks_since)))
        self.latest[slot] = row

    def add_body(self, row: rows.BodyState, slot: int) -> None:
        if slot not in self.bodies:
            self.bodies[slot] = max(0, int(row.value.x)), max(0, int(row.value.y))

    def add_sighting(self, row: rows.PlayerSeen, slot: int) -> None:
        seen = row.value
        self._sightings.append((slot, seen.target_slot, type(row) is rows.BodySeen, seen.tick_start, seen.tick_end))

    def place_of(self, slot: int) -> tuple[int, int] | None:
        """Where the seat last was in play."""
        row = self.latest.get(slot)
        return (max(0, int(row.value.x)), max(0, int(row.value.y))) if row else None

    def table_rows(self) -> dict[str, Iterable[int]]:
        """The values of the three tables, one row after another and sorted by slot."""
        return {
            "positions": list(chain.from_iterable(self._positions[slot] for slot in sorted(self._positions))),
            "sightings": chain.from_iterable(sorted(self._sightings)),
            "vents": chain.from_iterable(sorted(self._vents)),
        }
