"""Tests of whether samples differ, and corrections for making many. docs/statistics.md gives the formulas."""

import math
from collections.abc import Sequence

import numpy as np
import scipy  # loads scipy.special on first use, which rendering never makes
from msgspec import Struct
from msgspec.structs import replace

from generator.stats.estimates import Fit, Indexes, Z, agresti_caffo
from generator.stats.types import FEWEST_TO_TEST, Interval

ALPHA = 0.05
STRICT_ALPHA = 0.001
"""For health checks, and for verdicts before a run has reached its planned size."""
BALANCE_ALPHA = 0.01
"""For checks on whether two arms lost, or lack, the same share of their episodes."""
POWER = 0.8
"""A change counts as detectable when a test finds it this often."""


class Difference(Struct, frozen=True):
    """The test of one metric between two samples."""

    ci: Interval
    gap: float
    """The middle of the interval, before that is cut to what is possible."""
    p: float
    se: float
    direction: int
    """1 if the second sample is higher, -1 if it is lower, else 0."""
    sd: float
    """The pooled standard deviation between seats, for effect sizes."""


def difference(a: Fit | None, b: Fit | None, *, paired: bool = False) -> Difference | None:
    """Test b − a: Agresti and Caffo (2000) for rates, and Welch (1947) for means. None with too few episodes.

    The variance is at least the pooled one, or a small sample that happens to vary little would look certain.
    `paired` means that the two number their episodes alike, so that games which both played are allowed for.
    """
    if a is None or b is None or min(a.n, b.n) < FEWEST_TO_TEST:
        return None
    a, b = _borrowing_spread(a, b), _borrowing_spread(b, a)
    fa, fb = a.n - 1, b.n - 1
    per_trial = _pooled_variance(a, b, a.effective_n, b.effective_n)
    per_episode = _pooled_variance(a, b, a.effective_episodes, b.effective_episodes)
    squared = max(a.variance + b.variance, per_trial, per_episode)
    if paired and (rho := _correlation(a, b)):
        # Teammates can agree in every game. That is no ground for more certainty than one game that differs gives.
        floor = min(squared, a.step**2 / (a.denominator * b.denominator))
        squared = max(squared - 2 * rho * math.sqrt(a.variance * b.variance), floor)
    se, gap = math.sqrt(squared), b.adjusted_value - a.adjusted_value
    if abs(gap) <= 1e-12 * abs(a.adjusted_value):
        gap = 0.0
    if not se:
        p, half = float(not gap), 0.0
    elif a.rate:
        p, half = 2 * float(scipy.special.ndtr(-abs(gap) / se)), Z * se
    else:
        part = a.variance / (a.variance + b.variance)
        df = 1 / (part**2 / fa + (1 - part) ** 2 / fb)
        p, half = 2 * float(scipy.special.stdtr(df, -abs(gap) / se)), float(scipy.special.stdtrit(df, 0.975)) * se
    ci = (max(gap - half, -1.0), min(gap + half, 1.0)) if a.rate else (gap - half, gap + half)
    sd = math.sqrt(((a.seats - 1) * a.seat_variance + (b.seats - 1) * b.seat_variance) / (a.seats + b.seats - 2))
    return Difference(ci, gap, p, se, (gap > 0) - (gap < 0), sd if sd > 1e-12 * abs(a.adjusted_value) else 0.0)


def _pooled_variance(a: Fit, b: Fit, size_a: float, size_b: float) -> float:
    """The variance of b − a if the units of both samples, of which they have these numbers, vary alike."""
    of_one_unit = ((a.n - 1) * a.variance * size_a + (b.n - 1) * b.variance * size_b) / (a.n + b.n - 2)
    return of_one_unit * (1 / size_a + 1 / size_b)


def _borrowing_spread(fitted: Fit, other: Fit) -> Fit:
    """A rate of exactly 0 or 1, with as many effective trials per episode as the other sample shows.

    By itself such a sample counts as one trial per episode, though an episode may have thousands of ticks. Under the
    hypothesis that the two do not differ they share one design effect (Rao and Scott, 1992), and only the sample
    that varies can estimate it.
    """
    if not fitted.rate or 0 < fitted.value < 1:
        return fitted
    relative_size = min(fitted.effective_episodes / other.effective_episodes, fitted.denominator / other.denominator)
    trials = other.effective_n * relative_size
    if trials <= fitted.effective_n:
        return fitted
    adjusted_value, variance = agresti_caffo(fitted.value, trials)
    return replace(fitted, adjusted_value=adjusted_value, variance=variance, effective_n=trials)


def differs(a: Fit | None, b: Fit | None, alpha: float) -> bool:
    """Whether two separate samples differ at this level. False with too few episodes to tell."""
    found = difference(a, b)
    return found is not None and found.p < alpha


def _correlation(a: Fit, b: Fit) -> float:
    """The correlation of two estimates, which comes from the episodes that both samples have."""
    _, in_a, in_b = np.intersect1d(a.episodes, b.episodes, assume_unique=True, return_indices=True)
    scale = math.sqrt(float((a.residuals**2).sum())) * math.sqrt(float((b.residuals**2).sum()))
    return float((a.residuals[in_a] * b.residuals[in_b]).sum()) / scale if scale else 0.0


def holm(p_values: Sequence[float]) -> list[float]:
    """The adjusted p-values of Holm (1979), in the order given. They bound the chance of any false finding."""
    adjusted, running = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        running = max(running, (len(p_values) - rank) * p_values[index])
        adjusted[index] = min(running, 1.0)
    return adjusted


def agreement(fits: Sequence[Fit | None]) -> float | None:
    """The p that several samples share one true value. None without two that are large enough."""
    return cochran([(fit.adjusted_value, fit.variance) for fit in fits if fit and fit.n >= FEWEST_TO_TEST])


def cochran(samples: Sequence[tuple[float, float]]) -> float | None:
    """The p that estimates, each given with its variance, share one true value. None without two of them.

    It is the Q test of Cochran (1954): their squared distances from their weighted mean follow a chi-square.
    """
    usable = [(value, variance) for value, variance in samples if variance]
    if len(usable) < 2:
        return None
    values, variances = np.array(usable).T
    mean = np.average(values, weights=1 / variances)
    return float(scipy.special.chdtrc(len(usable) - 1, ((values - mean) ** 2 / variances).sum()))


def detectable(se: float, alpha: float) -> float:
    """The true change that a two-sided test at this level finds four times in five: 2.8 standard errors at 0.05."""
    return float(scipy.special.ndtri(1 - alpha / 2) + scipy.special.ndtri(POWER)) * se


def ratio_interval(a: Fit, b: Fit) -> Interval | None:
    """The 95% interval of Fieller (1954) for b / a. None with too few episodes, or if `a` may be 0."""
    a, b = _borrowing_spread(a, b), _borrowing_spread(b, a)
    steadiness = a.adjusted_value**2 - Z**2 * a.variance
    if min(a.n, b.n) < FEWEST_TO_TEST or steadiness <= 0:
        return None
    half = Z * math.sqrt(b.adjusted_value**2 * a.variance + steadiness * b.variance)
    low, high = ((a.adjusted_value * b.adjusted_value + side * half) / steadiness for side in (-1, 1))
    return (max(low, 0.0) if b.rate or b.bounds[0] >= 0 else low), high


def within_groups(fitted: Fit, groups: Indexes) -> Fit:
    """The fit without the variance between groups of episodes, for a comparison in which both sides have one mix.

    `groups` has a number for each of the fit's episodes.
    """
    sizes = np.bincount(groups)
    residuals = fitted.residuals - (np.bincount(groups, fitted.residuals) / np.maximum(sizes, 1))[groups]
    total, freedom = float((fitted.residuals**2).sum()), fitted.n - np.count_nonzero(sizes)
    if not total or not freedom:
        return fitted
    left = float((residuals**2).sum()) / total * (fitted.n - 1) / freedom
    # As if two more episodes varied as the whole sample does, so that groups that never vary are not taken as exact.
    kept = min((left * fitted.n + 2) / (fitted.n + 2), 1.0)
    return replace(fitted, residuals=residuals, variance=fitted.variance * kept)
