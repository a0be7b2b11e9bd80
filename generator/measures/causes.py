"""One cause, one finding: the measures that differ, grouped under the ones that say it best.

A fault moves many measures. As in the stepwise conditional analysis of genetics (Yang and others, Nature Genetics,
2012), the most telling one is taken first, with every other that says little more once it is known. Then the same is
done with the rest.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from generator.measures.declaration import Metric
from generator.stats.estimates import Floats

MOST_CAUSES = 8
"""For one pair of sides."""
MOST_RELATED = 12
MOST_ALSO = 2
_TOGETHER = 0.4
"""Measures whose correlation is at least this move together."""
_TWINS = 0.75
"""Measures whose correlation is at least this say the same thing."""
_STILL_DIFFERS = 4.5
"""The score that a measure must keep, once another is known, to count as a cause of its own."""
_NEARLY_AS_CLEAR = 0.55
"""A declared behaviour leads if its score is at least this part of the best. Below that it is a mere symptom."""
_BAD_SIDE, _NARROWER = 1.35, 0.85
"""Weights in choosing between measures: for a declared bad side, and for a measure under a condition."""


@dataclass(frozen=True)
class Cause:
    key: str
    """The measure that says it best."""
    higher: bool
    p: float
    """After allowing for every other measure."""
    effect: float
    """Its score for one game, which does not grow with the size of the batch."""
    related: list[str]
    """The measures that move with it."""
    also: dict[str, bool]
    """The few of those that add the most to it, and whether each is higher."""


def group_by_cause(metrics: Sequence[Metric], scores: Floats, p: Floats, games: int) -> list[Cause]:
    """`scores` has a column for each of the metrics, as `shuffled_scores` gives them, and came from so many games."""
    score, correlation = scores[0], scores.T @ scores / len(scores)
    weight = [abs(z) * _weight(metric, z) for metric, z in zip(metrics, score.tolist(), strict=True)]
    left = sorted(range(len(metrics)), key=lambda index: -round(weight[index], 3))
    causes: list[Cause] = []

    def explains(known: int, other: int) -> bool:
        shared = correlation[known, other]
        if shared * np.sign(score[known] * score[other]) >= _TOGETHER:
            return True
        if _is_bad(metrics[other], score.item(other)):  # a known fault is not hidden on weaker grounds
            return False
        return bool(abs(score[other] - shared * score[known]) < _STILL_DIFFERS * math.sqrt(max(1 - shared**2, 0)))

    while left and len(causes) < MOST_CAUSES:
        clear = _NEARLY_AS_CLEAR * np.abs(score[left]).max()
        leader = next((i for i in left if not metrics[i].generated and abs(score[i]) >= clear), None)
        leader = max(left, key=lambda i: weight[i] * metrics[i].generated) if leader is None else leader
        # What a seat does in meetings and what it does in play are decided apart, so neither explains the other.
        peers = [i for i in left if metrics[i].in_meetings == metrics[leader].in_meetings]
        strongest = max((i for i in peers if explains(leader, i)), key=lambda i: abs(score[i]))
        members = [i for i in peers if i != leader and (explains(leader, i) or explains(strongest, i))]
        members.sort(key=lambda i: -round(weight[i] * (2 - metrics[i].generated), 3))
        also = _most_to_add(leader, members, metrics, correlation)
        causes.append(
            Cause(
                metrics[leader].key,
                bool(score[leader] > 0),
                p.item(leader),
                abs(score.item(leader)) / math.sqrt(games),
                [metrics[i].key for i in dict.fromkeys([*also, *members])][:MOST_RELATED],
                {metrics[i].key: bool(score[i] > 0) for i in also},
            )
        )
        left = [i for i in left if i != leader and i not in members]
    return causes


def _is_bad(metric: Metric, score: float) -> bool:
    return metric.better is not None and score * metric.sign < 0


def _weight(metric: Metric, score: float) -> float:
    return _BAD_SIDE if _is_bad(metric, score) else _NARROWER if metric.narrows else 1.0


def _most_to_add(leader: int, members: list[int], metrics: Sequence[Metric], correlation: Floats) -> list[int]:
    """The first few members that do not repeat the leader or each other."""
    keys, told = {metrics[index].key for index in (leader, *members)}, [leader]
    for member in members:
        if metrics[member].narrows not in keys and np.abs(correlation[member, told]).max() < _TWINS:
            told.append(member)
    return told[1 : 1 + MOST_ALSO]
