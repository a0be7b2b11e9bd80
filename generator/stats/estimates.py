"""Estimates and their intervals. The episode is the unit: seats in one game are not independent.

docs/statistics.md gives the formulas.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import scipy  # loads scipy.special on first use, which rendering never makes
from numpy.typing import NDArray

from generator.stats.types import UNKNOWN, Estimate, Interval

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]
Mask = NDArray[np.bool_]

Z = NormalDist().inv_cdf(0.975)
UNBOUNDED: Interval = (-math.inf, math.inf)


@dataclass(frozen=True, slots=True)
class Fit:
    """One metric over one set of seats."""

    rate: bool
    step: float
    """The least by which a seat's value can differ: 1 for counts, 0 where there is no such unit."""
    episodes: Indexes
    """The numbers of the episodes that have a value."""
    residuals: Floats
    """For each of those, its total less what the overall value predicts for it."""
    total: float
    denominator: float
    """The value is `total / denominator`."""
    adjusted_value: float
    """The value as tests use it: for a rate, with one success and one failure added."""
    variance: float
    """Of `adjusted_value`."""
    effective_n: float
    """How many independent observations the seats are worth."""
    seats: int
    seat_variance: float
    """The variance between seats, for effect sizes."""
    bounds: Interval = UNBOUNDED
    """The least and the most that the metric can be."""

    @property
    def value(self) -> float:
        return self.total / self.denominator

    @property
    def n(self) -> int:
        """How many episodes have a value."""
        return len(self.episodes)


def fit(
    episode: Indexes,
    num: Floats,
    den: Floats | None = None,
    *,
    rate: bool,
    step: float = 1,
    bounds: Interval = UNBOUNDED,
) -> Fit | None:
    """`episode` says which game each seat was in. Seats whose value is NaN, or whose denominator is 0, are left out."""
    known = ~np.isnan(num) if den is None else ~np.isnan(num) & (den > 0)
    if not known.all():
        episode, num, den = episode[known], num[known], None if den is None else den[known]
    if not len(num):
        return None
    weights = np.bincount(episode, den)
    present = weights.nonzero()[0]
    m, y = weights[present].astype(float), np.bincount(episode, num)[present]
    total, over = float(y.sum()), float(m.sum())
    value = total / over
    residuals = y - value * m
    size = over**2 / float((m * m).sum())
    rest = np.maximum(1 - m / over, 1e-12)
    variance = float((residuals * residuals / rest).sum()) / over**2 if len(m) > 1 else 0.0
    if variance <= (value * 1e-13) ** 2:  # rounding, in a metric that never varies
        variance = 0.0
    centre = value
    if rate:
        if variance:
            size = min(max(value * (1 - value) / variance, size), over)
        centre = (value * size + 1) / (size + 2)
        variance = centre * (1 - centre) / (size + 2)
    else:
        variance = max(variance, (step / over) ** 2)
    squares = (num - value) ** 2 if den is None else den * (num / den - value) ** 2
    spread = float(squares.sum()) / over * len(num) / max(len(num) - 1, 1)
    return Fit(rate, step, present, residuals, total, over, centre, variance, size, len(num), spread, bounds)


def share(times: int, episodes: int) -> Fit | None:
    """The rate of something that happens at most once an episode."""
    return fit(np.arange(episodes), (np.arange(episodes) < times).astype(float), rate=True)


def wilson(rate: float, trials: float) -> Interval:
    """Wilson's 95% interval for a rate. `trials` may be an effective size, and so not whole."""
    middle = (rate + Z**2 / (2 * trials)) / (1 + Z**2 / trials)
    half = Z * math.sqrt(rate * (1 - rate) / trials + Z**2 / (4 * trials**2)) / (1 + Z**2 / trials)
    return (0.0 if rate == 0 else middle - half, 1.0 if rate == 1 else middle + half)


def estimate(fitted: Fit | None) -> Estimate:
    """The value with its 95% interval: Wilson's for a rate, and Student's t for a mean, cut to what is possible."""
    if fitted is None:
        return UNKNOWN
    ci = None
    if fitted.rate:
        ci = wilson(fitted.value, fitted.effective_n)
    elif fitted.n > 1:
        half = float(scipy.special.stdtrit(fitted.n - 1, 0.975)) * math.sqrt(fitted.variance)
        ci = (max(fitted.value - half, fitted.bounds[0]), min(fitted.value + half, fitted.bounds[1]))
    return Estimate(fitted.value, ci, fitted.total, fitted.denominator, fitted.n)


def robust_z(values: Floats, least_scale: float) -> Floats:
    """Distances from the median in robust standard deviations, also when most values are equal and the MAD is 0."""
    offsets = values - np.median(values)
    scale = 1.4826 * float(np.median(np.abs(offsets))) or 1.2533 * float(np.abs(offsets).mean())
    return offsets / max(scale, least_scale)


def common_step(values: Floats) -> float:
    """The largest unit of which every value is a whole multiple, or 0 when that is too fine to matter."""
    sizes = np.unique(np.abs(values))
    largest, step, left = float(sizes.max(initial=0)), 0.0, sizes
    while len(left := left[left > 1e-9 * largest]):  # Euclid's algorithm, on all the values at once
        sizes, step = np.append(sizes, step), float(left.min())
        if step < 1e-4 * largest:
            return 0.0
        left = np.abs(sizes - step * np.rint(sizes / step))
    return step


def round_down(value: float) -> float:
    """To 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(value))
    return max((step * power for step in (2, 5) if step * power <= value), default=power)
