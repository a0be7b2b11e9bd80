"""Tests that hold at any size, for samples that are too small or too lopsided for the usual approximations."""

import math
from functools import lru_cache
from itertools import combinations

import numpy as np
import scipy  # loads scipy.special on first use, which rendering never makes

from generator.stats.estimates import Floats, Indexes

SHUFFLES = 40_000
"""Enough for a p that still counts after correction in an unfinished run."""
_SEED = 1


def fisher_p(a: tuple[int, int], b: tuple[int, int]) -> float:
    """The two-sided p of Fisher's exact test that two shares are equal. Each is a count and what it is out of."""
    (in_a, size_a), (in_b, size_b) = a, b
    total = in_a + in_b
    possible = np.arange(max(0, total - size_b), min(total, size_a) + 1)
    cells = np.array([possible, size_a - possible, total - possible, size_b - total + possible])
    log_chances = -scipy.special.gammaln(cells + 1).sum(axis=0)
    chances = np.exp(log_chances - log_chances.max())
    as_rare = chances <= chances[in_a - possible[0]] * (1 + 1e-7)
    return min(float(chances[as_rare].sum() / chances.sum()), 1.0)


def permutation_p(a: tuple[Floats, Floats], b: tuple[Floats, Floats]) -> float:
    """The two-sided p of Pitman's permutation test that two ratios of sums are equal.

    Each sample is its episodes' numerators and denominators. The episodes are dealt into two samples of the same sizes
    in every way, or in `SHUFFLES` seeded ways if there are more. The p is twice the smaller tail.
    """
    small, large = sorted((a, b), key=lambda sample: len(sample[0]))
    values, weights = np.concatenate([small[0], large[0]]), np.concatenate([small[1], large[1]])
    dealt = _deals(len(values), len(small[0]))
    value, weight = values[dealt].sum(axis=1), weights[dealt].sum(axis=1)
    gaps = value / weight - (values.sum() - value) / (weights.sum() - weight)
    seen, rounding = gaps[0], 1e-9 * np.abs(gaps).max()
    return min(2 * float(min((gaps <= seen + rounding).mean(), (gaps >= seen - rounding).mean())), 1.0)


@lru_cache(maxsize=8)
def _deals(episodes: int, chosen: int) -> Indexes:
    """A row for each way to choose some of the episodes. The first row is the first ones, as they really fell."""
    if math.comb(episodes, chosen) <= SHUFFLES:
        return np.array(list(combinations(range(episodes), chosen)))
    rng = np.random.default_rng(_SEED)
    dealt = np.empty((SHUFFLES, chosen), np.intp)
    for column, highest in enumerate(range(episodes - chosen, episodes)):  # Floyd's way to sample without repeats
        drawn = rng.integers(highest + 1, size=SHUFFLES)
        dealt[:, column] = np.where((dealt[:, :column] == drawn[:, None]).any(axis=1), highest, drawn)
    dealt[0] = np.arange(chosen)
    return dealt
