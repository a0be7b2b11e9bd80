"""A value for each game, where many games have the same. Work on the values is then done once for each distinct one."""

from collections.abc import Callable, Hashable, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from generator.stats.estimates import Indexes, Mask

V = TypeVar("V", bound=Hashable)
W = TypeVar("W", bound=Hashable)

UNKNOWN = -1
"""The code of a game that has no value."""


class Coded(NamedTuple, Generic[V]):
    """Categorical data: the distinct values, and a code for each game."""

    values: list[V]
    codes: Indexes
    """The index of each game's value in `values`, or UNKNOWN."""

    def among(self, games: Mask | Indexes) -> "Coded[V]":
        """Only these games. `values` stays whole, so that a code means the same in every part."""
        return Coded(self.values, self.codes[games])

    def map(self, function: Callable[[V], W | None]) -> "Coded[W]":
        """The function of each game's value. A game without a value stays without."""
        values, new_codes = coded([*map(function, self.values), None])  # UNKNOWN indexes the last
        return Coded(values, new_codes[self.codes])

    def counts(self) -> dict[V, int]:
        """The number of games with each value that occurs."""
        counts = np.bincount(self.codes[self.codes != UNKNOWN]).tolist()
        return {self.values[code]: games for code, games in enumerate(counts) if games}


def coded(values: Sequence[V | None]) -> Coded[V]:
    """These values, one for each game, as codes in order of first appearance. None gets the code UNKNOWN."""
    distinct = [value for value in dict.fromkeys(values) if value is not None]
    index: dict[V | None, int] = {value: code for code, value in enumerate(distinct)}
    index[None] = UNKNOWN
    return Coded(distinct, np.fromiter(map(index.__getitem__, values), np.intp, len(values)))
