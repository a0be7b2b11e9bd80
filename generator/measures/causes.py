"""One cause, one finding: the measures that differ, grouped under the ones that say it best.

A fault moves many measures. As in the stepwise conditional analysis of genetics (Yang and others, Nature Genetics,
2012), the most telling one is taken first, with every other that says little more once it is known. Then the same is
done with the rest.
"""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from generator.measures.declaration import Metric
from generator.stats.estimates import Floats

MOST_CAUSES = 8
"""For one pair of sides."""
MOST_RELATED = 12
MOST_ALSO = 2
_TOGETHER, _TOGETHER_WITHIN_SIDES, _TWINS = 0.4, 0.1, 0.75
"""Correlations: of measures that move together, that do so among the seats of one side too, and that say the same."""
_STILL_DIFFERS = 4.5
"""The score that a measure must keep, once another is known, to count as a cause of its own."""
_NEARLY_AS_CLEAR = 0.55
"""A declared behaviour leads if its score is at least this part of the best. Below that it is a mere symptom."""
_DOES_WRONG, _FAILS_TO, _NARROWER = 1.35, 0.95, 0.85
"""Weights in choosing between measures: for too much of a bad thing, for too little of a good one, and for a measure
under a condition. What a policy does says more than what it fails to do: one that skips also names no imposter."""


class RootCause(Struct, frozen=True):
    """One way in which two sides' play differs, with the measures that show it."""

    key: str
    """The measure that says it best."""
    higher: bool
    p: float
    """After allowing for every other measure."""
    effect: float
    """How far it lies from what shuffling gives, in standard deviations."""
    related: list[str]
    """The measures that move with it."""
    also: dict[str, bool]
    """The few of those that add the most to it, and whether each is higher."""


def group_by_cause(
    metrics: Sequence[Metric], scores: Floats, p: Floats, highest: float, *, either_side: bool = False
) -> list[RootCause]:
    """Group the measures that differ. `scores` has a column for each of them, as `shuffled_scores` gives it.

    `highest` is the score of a measure that tells the two sides apart without fail. Our side's faults lead, unless a
    fault of `either_side` is as much news.
    """
    found = _Differences(metrics, scores, highest, either_side)
    left = sorted(range(len(metrics)), key=lambda index: -found.weight[index])
    causes: list[RootCause] = []
    while left and len(causes) < MOST_CAUSES:
        leader = found.leader(left)
        members = found.explained(leader, left)
        also = found.most_to_add(leader, members)
        related = [metrics[index].key for index in dict.fromkeys([*also, *members])][:MOST_RELATED]
        told = {metrics[index].key: found.is_higher[index] for index in also}
        effect = found.size[leader]
        causes.append(RootCause(metrics[leader].key, found.is_higher[leader], p.item(leader), effect, related, told))
        left = [index for index in left if index != leader and index not in members]
    return causes


class _Differences:
    """The measures that differ, by their indexes."""

    def __init__(self, metrics: Sequence[Metric], scores: Floats, highest: float, either_side: bool) -> None:
        self._either_side = either_side
        self._metrics, score = metrics, scores[0]
        self.is_higher: list[bool] = (score > 0).tolist()
        self.size: list[float] = np.abs(score).round(3).tolist()
        self._is_bad = [
            metric.better == ("lower" if is_higher else "higher")
            for metric, is_higher in zip(metrics, self.is_higher, strict=True)
        ]
        self.weight = [size * self._preference(index) for index, size in enumerate(self.size)]
        aligned = scores * np.sign(score)
        self._correlation = aligned.T @ aligned / len(scores)
        """Positive where two measures rise and fall together in the directions in which they differ."""
        # Two separate faults are correlated too, merely because one side has both. This is what is left without that.
        self._within_sides = self._correlation - np.outer(self.size, self.size) / highest**2

    def _preference(self, index: int) -> float:
        if self._is_bad[index] and not self._either_side:
            return _DOES_WRONG if self.is_higher[index] else _FAILS_TO
        return _NARROWER if self._metrics[index].narrows else 1.0

    def leader(self, left: Sequence[int]) -> int:
        """The measure that says the most.

        A declared one is preferred, unless it is only a distant symptom, or is on its good side: a fault often makes
        some other figure look better.
        """
        needed = _NEARLY_AS_CLEAR * max(self.size[index] for index in left)
        clear = [index for index in left if self.size[index] >= needed]
        for index in clear:
            metric = self._metrics[index]
            if not metric.generated and (self._either_side or self._is_bad[index] or not metric.better):
                return index
        return clear[0]

    def explained(self, leader: int, left: Sequence[int]) -> list[int]:
        """The other measures that the leader explains, or that the clearest of those does.

        What a seat does in meetings and what it does in play are decided apart, so neither explains the other.
        """
        peers = [index for index in left if self._metrics[index].in_meetings == self._metrics[leader].in_meetings]
        clearest = max([leader, *(i for i in peers if self._explains(leader, i))], key=self.size.__getitem__)
        return [i for i in peers if i != leader and (self._explains(leader, i) or self._explains(clearest, i))]

    def _explains(self, known: int, other: int) -> bool:
        """Whether the two move together, or the other's score is small once the known one is allowed for.

        For a correlation r, that conditional score is `(other − r × known) / √(1 − r²)`.
        """
        if self._is_bad[other] and self._within_sides[known, other] < _TOGETHER_WITHIN_SIDES:
            return False  # a declared fault may be a second one, and is not hidden on weak grounds
        shared = self._correlation.item(known, other)
        unexplained = abs(self.size[other] - shared * self.size[known])
        return bool(shared >= _TOGETHER or unexplained < _STILL_DIFFERS * math.sqrt(max(1 - shared**2, 0)))

    def most_to_add(self, leader: int, members: Sequence[int]) -> list[int]:
        """A few members that do not repeat the leader or each other: the clearest, and then the declared ones first."""
        keys, told = {self._metrics[index].key for index in (leader, *members)}, [leader]
        left = [index for index in members if self._metrics[index].narrows not in keys]
        while len(told) <= MOST_ALSO:
            left = [index for index in left if np.abs(self._correlation[index, told]).max() < _TWINS]
            if not left:
                break
            declared = [index for index in left if not self._metrics[index].generated]
            is_clearer = len(told) == 1 and self.size[left[0]] > self.size[leader]
            told.append(left[0] if is_clearer or not declared else declared[0])
        return told[1:]
