"""Estimates and their intervals. The episode is the unit: seats in one game are not independent.

docs/statistics.md gives the formulas. The methods come from:

- Agresti and Caffo (2000), "Simple and effective confidence intervals for proportions and differences of proportions".
- Bell and McCaffrey (2002), "Bias reduction in standard errors for linear regression with multi-stage samples".
- Fay and Feuer (1997), "Confidence intervals for directly standardized rates".
- Kish (1965), "Survey Sampling".
- Korn and Graubard (1998), "Confidence intervals for proportions with small expected number of positive counts".
- Wilson (1927), "Probable inference, the law of succession, and statistical inference".
"""

import math
from statistics import NormalDist

import numpy as np
import scipy  # loads scipy.special on first use, which rendering never makes
from msgspec import Struct
from numpy.typing import NDArray

from generator.stats.types import UNKNOWN, Estimate, Interval

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]
Mask = NDArray[np.bool_]

Z = NormalDist().inv_cdf(0.975)
UNBOUNDED: Interval = (-math.inf, math.inf)
_FINEST_STEP = 1e-4
"""A rate of continuous values is treated as if they came in steps of this size."""


class Fit(Struct, frozen=True):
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
    effective_episodes: float
    """How many episodes of equal weight they are worth. For a mean, this is `effective_n`."""
    seats: int
    seat_variance: float
    """The variance between seats, for effect sizes."""
    bounds: Interval = UNBOUNDED
    """The least and the most that the metric can be."""
    next_event: float | None = None
    """Only for the mean of something rare: what one more episode with an event might add to the total.

    It is one `step` more than any has added, since a few events seldom include the largest that there can be.
    """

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
    """The ratio of the seats' summed `num` to their summed `den`, with its variance. None if no seat has a value.

    `episode` says which game each seat was in. Without `den`, each seat counts once. Seats whose value is NaN, or whose
    denominator is 0, are left out.
    """
    known = ~np.isnan(num) if den is None else ~np.isnan(num) & (den > 0)
    if not known.all():
        episode, num, den = episode[known], num[known], None if den is None else den[known]
    if not len(num):
        return None
    weights = np.bincount(episode, den)
    present = (weights > 0).nonzero()[0]
    sizes, totals = weights[present].astype(float), np.bincount(episode, num)[present]
    total, denominator = float(totals.sum()), float(sizes.sum())
    value = total / denominator
    residuals = totals - value * sizes

    # The variance of a ratio with episodes as clusters, and the small-sample correction of Bell and McCaffrey (2002).
    rest = np.maximum(1 - sizes / denominator, 1e-12)
    variance = float((residuals * residuals / rest).sum()) / denominator**2 if len(sizes) > 1 else 0.0
    if variance <= (value * 1e-13) ** 2:  # rounding, in a metric that never varies
        variance = 0.0
    # The effective sample size of Kish (1965), since episodes with more seats or ticks weigh more.
    effective_episodes = denominator**2 / float((sizes * sizes).sum())

    adjusted_value, effective_n, next_event = value, effective_episodes, None
    if rate:
        if len(sizes) > 1:
            effective_n = _effective_trials(value, variance, effective_episodes, denominator / max(step, _FINEST_STEP))
        adjusted_value, variance = agresti_caffo(value, effective_n)
    else:
        variance = max(variance, (step / denominator) ** 2)
        if bounds[0] >= 0 and 2 * np.count_nonzero(totals) < len(totals):
            next_event = float(totals.max()) + step

    squares = (num - value) ** 2 if den is None else den * (num / den - value) ** 2
    return Fit(
        rate=rate,
        step=step,
        episodes=present,
        residuals=residuals,
        total=total,
        denominator=denominator,
        adjusted_value=adjusted_value,
        variance=variance,
        effective_n=effective_n,
        effective_episodes=effective_episodes,
        seats=len(num),
        seat_variance=float(squares.sum()) / denominator * len(num) / max(len(num) - 1, 1),
        bounds=bounds,
        next_event=next_event,
    )


def _effective_trials(rate: float, variance: float, episodes: float, most: float) -> float:
    """The number of independent trials that would give a rate this variance (Korn and Graubard, 1998).

    It is at least one per episode. A rate of 0 or 1 does not show how closely an episode's trials agree, so it gets
    only that.
    """
    if not 0 < rate < 1:
        return episodes
    return max(min(rate * (1 - rate) / variance, most) if variance else most, episodes)


def agresti_caffo(rate: float, trials: float) -> tuple[float, float]:
    """The rate with one success and one failure added, and the variance of that (Agresti and Caffo, 2000)."""
    adjusted = (rate * trials + 1) / (trials + 2)
    return adjusted, adjusted * (1 - adjusted) / (trials + 2)


def share(times: int, episodes: int) -> Fit | None:
    """The rate of something that happens at most once per episode."""
    return fit(np.arange(episodes), (np.arange(episodes) < times).astype(float), rate=True)


def wilson(rate: float, trials: float) -> Interval:
    """The 95% score interval of Wilson (1927) for a rate. `trials` may be an effective size, and so not whole."""
    middle = (rate + Z**2 / (2 * trials)) / (1 + Z**2 / trials)
    half = Z * math.sqrt(rate * (1 - rate) / trials + Z**2 / (4 * trials**2)) / (1 + Z**2 / trials)
    return (0.0 if rate == 0 else middle - half, 1.0 if rate == 1 else middle + half)


def gamma_interval(mean: float, variance: float, one_more: float) -> Interval:
    """The 95% interval of Fay and Feuer (1997) for a sum of rare events of unequal sizes.

    Each end is a quantile of the gamma distribution with the estimate's mean and variance. For the upper end, one more
    event of the size `one_more` is added to both. With events of one size it is the exact Poisson interval.
    """

    def quantile(level: float, mean: float, variance: float) -> float:
        if not (mean and variance):
            return mean
        return float(scipy.special.gammaincinv(mean**2 / variance, level)) * variance / mean

    if not mean:
        variance = 0.0  # it was only the floor that keeps a constant from being taken as exact
    return quantile(0.025, mean, variance), quantile(0.975, mean + one_more, variance + one_more**2)


def estimate(fitted: Fit | None) -> Estimate:
    """The value with its 95% interval, cut to what is possible. A mean of one episode has none.

    A rate gets Wilson's interval, and a mean Student's t. That is too narrow for a mean that is 0 in most episodes, as
    a sample with few events also has a small variance, so such a mean gets the gamma interval.
    """
    if fitted is None:
        return UNKNOWN
    ci = None
    if fitted.rate:
        ci = wilson(fitted.value, fitted.effective_n)
    elif fitted.n > 1:
        if fitted.next_event is None:
            half = float(scipy.special.stdtrit(fitted.n - 1, 0.975)) * math.sqrt(fitted.variance)
            low, high = fitted.value - half, fitted.value + half
        else:
            low, high = gamma_interval(fitted.value, fitted.variance, fitted.next_event / fitted.denominator)
        ci = (max(low, fitted.bounds[0]), min(high, fitted.bounds[1]))
    return Estimate(fitted.value, ci and _rounded(ci, fitted.value), fitted.total, fitted.denominator, fitted.n)


def _rounded(ci: Interval, value: float) -> Interval:
    """To eight digits of its width. Further digits say nothing, and a batch stores thousands of intervals."""
    low, high = ci
    if not 0 < high - low < math.inf:
        return ci
    decimals = 8 - math.floor(math.log10(high - low))
    return min(round(low, decimals), value), max(round(high, decimals), value)


def robust_z(values: Floats, least_scale: float) -> Floats:
    """Distances from the median in robust standard deviations: the modified z-score of Iglewicz and Hoaglin (1993).

    The scale is from the median absolute deviation, or from the mean one when most values are equal and that is 0.
    """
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
