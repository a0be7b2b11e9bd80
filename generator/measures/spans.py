"""Stretches of time for many seats at once, with the operations of sets.

Every seat's game is laid on one number line, a seat after another: tick 300 of seat 7 is the point
`7 * STRIDE + 300`. A question about every seat of a batch, such as "when was its kill ready while it was alone with
a crewmate?", is then one operation on two sorted arrays. Rooms can own stretches in the same way as seats.
"""

import numpy as np
from msgspec import Struct

from generator.stats.estimates import Indexes, Mask

STRIDE = 1 << 32
"""The length of line that each owner has, which is more ticks than any game lasts."""
_BEYOND = 1 << 60


def points(owner: Indexes, tick: Indexes) -> Indexes:
    """Where these ticks of these owners lie on the line."""
    return owner * STRIDE + tick


def expand(first: Indexes, end: Indexes) -> tuple[Indexes, Indexes]:
    """Spell out ranges of indexes, which is how sorted arrays are joined.

    Returns two arrays with an item for each index of each range: the number of the range, and the index.
    """
    sizes = np.maximum(end - first, 0)
    which = np.repeat(np.arange(len(sizes)), sizes)
    return which, np.arange(len(which)) + (first - sizes.cumsum() + sizes)[which]


class Spans(Struct, frozen=True):
    """Stretches of the line, in order. They never overlap, though one may end where the next starts."""

    start: Indexes
    end: Indexes
    """The point after the last."""

    @classmethod
    def of(cls, owner: Indexes, tick: Indexes, end_tick: Indexes) -> "Spans":
        """Stretches that are known not to overlap, in any order. Empty ones are left out."""
        kept = tick < end_tick
        start, end = points(owner, tick)[kept], points(owner, end_tick)[kept]
        order = np.argsort(start, kind="stable")
        return cls(start[order], end[order])

    @classmethod
    def covered(cls, start: Indexes, end: Indexes, least: int = 1, most: int = _BEYOND) -> "Spans":
        """The points that from `least` to `most` of these stretches cover. They may overlap, and be in any order."""
        # One sort orders both kinds of edge: the lowest bit tells a start from an end.
        edges = np.sort(np.concatenate([2 * start + 1, 2 * end]))
        at, depth = edges >> 1, (2 * (edges & 1) - 1).cumsum()[:-1]
        inside = (least <= depth) & (depth <= most) & (at[:-1] < at[1:])
        return cls(at[:-1][inside], at[1:][inside]).merged()

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, chosen: Mask | Indexes) -> "Spans":
        return Spans(self.start[chosen], self.end[chosen])

    def __and__(self, other: "Spans") -> "Spans":
        return other.within(self.start, self.end)[1]

    def __sub__(self, other: "Spans") -> "Spans":
        gaps = Spans(np.append(-_BEYOND, other.end), np.append(other.start, _BEYOND))
        return self & gaps[gaps.ticks > 0]

    @property
    def owner(self) -> Indexes:
        return self.start >> 32

    @property
    def tick(self) -> Indexes:
        """When each begins."""
        return self.start & (STRIDE - 1)

    @property
    def ticks(self) -> Indexes:
        """How long each lasts."""
        return self.end - self.start

    def given_to(self, owner: Indexes) -> "Spans":
        """The same ticks for other owners, such as a room's time for the seats that were in it."""
        return Spans.of(owner, self.tick, self.tick + self.ticks)

    def merged(self) -> "Spans":
        """With the stretches that touch made into one."""
        if not len(self):
            return self
        apart = self.start[1:] != self.end[:-1]
        return Spans(self.start[np.append(True, apart)], self.end[np.append(apart, True)])

    def within(self, start: Indexes, end: Indexes) -> tuple[Indexes, "Spans"]:
        """The parts that lie in each of some other stretches, and for each part the number of that stretch."""
        which, own = expand(self.end.searchsorted(start, "right"), self.start.searchsorted(end))
        return which, Spans(np.maximum(self.start[own], start[which]), np.minimum(self.end[own], end[which]))

    def find(self, at: Indexes, *, with_end: bool = False) -> Indexes:
        """For each point, the number of the stretch that holds it, or -1. `with_end` lets a stretch hold its end."""
        found = self.start.searchsorted(at, "right") - 1
        return np.where(at < self.end[found] + with_end, found, -1) if len(self) else found

    def holds(self, at: Indexes) -> Mask:
        return self.find(at) >= 0

    def cut_at(self, at: Indexes) -> "Spans":
        """With each stretch split at those of these points that lie inside it."""
        cuts = at[self.holds(at)]
        pieces = Spans(np.sort(np.append(self.start, cuts)), np.sort(np.append(self.end, cuts)))
        return pieces[pieces.ticks > 0]

    def elapsed(self, at: Indexes) -> Indexes:
        """For each point, the length of all the stretches before it. Only differences of these mean anything."""
        last = self.start.searchsorted(at, "right") - 1
        unspent = np.maximum(np.append(self.end, -_BEYOND)[last] - at, 0)
        return np.asarray(np.append(self.ticks.cumsum(), 0)[last] - unspent)

    def after(self, at: Indexes, ticks: Indexes) -> Indexes:
        """For each point, the one at which so many more ticks of these stretches have passed.

        If its owner's run out first, that is a point beyond them.
        """
        passed, wanted = self.ticks.cumsum(), self.elapsed(at) + ticks
        stretch = passed.searchsorted(wanted, "right")
        return np.asarray(np.append(self.end - passed, _BEYOND)[stretch] + wanted)
