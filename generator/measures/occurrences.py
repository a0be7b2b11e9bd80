"""The moments of one seat's game that show a measure: for examples, and for the lanes of an episode's page."""

from collections.abc import Iterable, Mapping
from typing import Literal

import numpy as np

from generator.measures.declaration import NO_TICK, Metric, Rows
from generator.measures.figures import Example, MetricInfo, Occurrence
from generator.measures.format_2 import stored_moments
from generator.measures.metrics import BUILT_IN, METRICS, built_in
from generator.measures.play import NOBODY
from generator.measures.seats import Seats
from generator.measures.spans import points
from generator.model.timeline import CORRIDORS
from generator.stats.estimates import Indexes, Mask

MOST_ON_A_LANE = 40
"""Marks of one measure for one seat."""


class Timed:
    """The rows of a measure that have a tick."""

    def __init__(self, seats: Seats, metric: Metric) -> None:
        self._seats, self._key = seats, metric.key
        nothing = Rows(np.zeros(0, np.intp), np.zeros(0))
        sourced = seats.having(metric.needs)
        rows = metric.rows(seats) if sourced.any() else nothing
        from_format_2 = None if metric.own else stored_moments(seats, metric.key)
        stored, self._stored_rooms = from_format_2 or (nothing, np.zeros(0, object))
        usable = np.append(sourced[rows.seat], np.ones(len(stored.seat), bool))
        if from_format_2:
            rows += stored
        tick, ticks, other = rows.timing
        kept = (usable & (tick != NO_TICK) & ~np.isnan(rows.value)).nonzero()[0]
        self.seat, self.tick, self.ticks, self.other = (a[kept] for a in (rows.seat, tick, ticks, other))
        self.value, self.per = rows.value[kept], np.zeros(len(kept)) if rows.per is None else rows.per[kept]

    def rooms(self, chosen: Indexes) -> np.ndarray:
        """Where each row began: a room's name, CORRIDORS, or None where that is not known, as for a ghost."""
        play = self._seats.play
        at = points(self.seat[chosen], self.tick[chosen])
        names = np.array([*play.rooms, CORRIDORS], object)
        rooms = np.where(play.stay_at(at) >= 0, names[play.room_at(at)], np.array(None))
        # The stored moments are the last rows, and their episodes may have no stays.
        stored = chosen - (len(self.seat) - len(self._stored_rooms))
        rooms[stored >= 0] = self._stored_rooms[stored[stored >= 0]]
        return rooms

    def showing(self, seat: int, side: Literal["high", "low"], par: float) -> list[Occurrence]:
        """A seat's rows that lie on one side of par, the farthest first, and then the earliest."""
        own = (self.seat == seat).nonzero()[0]
        excess = (self.value[own] - par * self.per[own]) * (1 if side == "high" else -1)
        if not (beyond_par := np.count_nonzero(excess > 0)):  # as for most seats and measures
            return []
        own = own[np.lexsort([self.tick[own], -excess])[: min(beyond_par, MOST_ON_A_LANE)]]
        found = []
        for row, room in zip(own.tolist(), self.rooms(own), strict=True):
            value, other = self.value.item(row) / (self.per.item(row) or 1), self.other.item(row)
            slot = None if other == NOBODY else self._seats.slot.item(other)
            found.append(
                Occurrence(self._key, self.tick.item(row), self.ticks.item(row), value, side == "high", room, slot)
            )
        return found


def timed(seats: Seats, metric: Metric) -> Timed:
    """Kept with the seats, since each episode's page asks for the same measures."""
    kept: dict[str, Timed] = seats.once(_kept)
    if metric.key not in kept:
        kept[metric.key] = Timed(seats, metric)
    return kept[metric.key]


def _kept(_: Seats) -> dict[str, Timed]:
    return {}


def best_moment(
    seats: Seats, metric: Metric, seat: int, side: Literal["high", "low"], par: float, room: str | None = None
) -> Occurrence | None:
    """The moment that best shows a seat's high or low value.

    One in `room` comes first, and then one in any known place, which a ghost has not.
    """
    found = timed(seats, metric).showing(seat, side, _between_ends(metric, par))
    for key in metric.high_shown_by if side == "high" else metric.low_shown_by:
        found = found or timed(seats, BUILT_IN[key]).showing(seat, "high", 0)
    return min(found, key=lambda each: (bool(room) and each.room != room, each.room is None), default=None)


def _between_ends(metric: Metric, par: float) -> float:
    """A par of exactly 0 or 1 would leave no row on one side of it."""
    return min(max(par, 1e-9), 1 - 1e-9 if metric.rate else np.inf)


def _replacements(seats: Seats) -> list[tuple[str, Mask]]:
    """The key of each guess from rooms, with the seats that have a measure from line of sight in its place."""
    return [(metric.replaces, seats.having(metric.needs)) for metric in METRICS if metric.replaces]


def lane_marks(
    seats: Seats, number: int, slot: int, examples: Iterable[Example], infos: Mapping[str, MetricInfo]
) -> list[Occurrence]:
    """What to mark on one seat's lane, in order of time.

    That is the worse side of each measure that declares a lane, and whatever shows the behaviours that the game is
    an example of. Where there is line of sight, its measures stand in for the guesses from rooms.
    """
    seat = seats.first_seat.item(number) + slot
    role = "crew" if seats.crew[seat] else "imposter"
    replaced = {key for key, sourced in seats.once(_replacements) if sourced[seat]}
    marks: dict[str, list[Occurrence]] = {}
    for metric in METRICS:
        if metric.lane and role in metric.roles and metric.key not in replaced:
            side: Literal["high", "low"] = "low" if metric.better == "higher" else "high"
            marks[metric.key] = timed(seats, metric).showing(seat, side, _between_ends(metric, side == "low"))
    for example in examples:
        if example.slot == slot and (shown := example.shown) and shown.metric == example.metric:
            info = infos[example.metric]
            if info.family == "behaviour" and (shows := built_in(example.metric, [info.room])):
                par = _between_ends(shows, example.value if example.par is None else example.par)
                marks[shows.key] = timed(seats, shows).showing(seat, "high" if shown.high else "low", par) or [shown]
    return sorted((mark for found in marks.values() for mark in found), key=lambda mark: mark.tick)
