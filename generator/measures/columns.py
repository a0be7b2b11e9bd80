"""A metric's values for every seat, ready to be estimated over any of them."""

from collections.abc import Sequence

import numpy as np

from generator.measures.metrics import METRICS, Formula, Metric
from generator.measures.seats import Seats
from generator.stats import estimates
from generator.stats.estimates import Fit, Floats, Indexes, Mask
from generator.stats.types import Estimate


class Column:
    """One metric's numerator and denominator for every seat."""

    def __init__(self, metric: Metric, seats: Seats) -> None:
        self.metric = metric
        self._episode = seats.episode
        # Most metrics need events. Without any, working them out would only fill memory with NaN.
        measurable = not metric.events or seats.has_events.any()
        self.num = _evaluate(metric.value, seats) if measurable else seats.unknown
        self.den = _evaluate(metric.per, seats) if measurable and metric.per is not None else None
        if metric.rate and self.den is not None:
            # An episode's files can contradict each other, with more of something than its total. That tells nothing.
            self.num = np.where(self.num > self.den, np.nan, self.num)
        self.known: Mask = ~np.isnan(self.num) if self.den is None else ~np.isnan(self.num) & (self.den > 0)
        self.sources: tuple[str, ...] = metric.sources or (("events",) if metric.events else ("results",))
        """The plain names of what it reads, for messages."""
        self.sourced: Mask = seats.has_events if metric.events else ~np.isnan(self.num)
        """The seats that have every source. One whose value is unknown because of how it played is still sourced."""
        if metric.sourced:
            self.sourced = metric.sourced(seats)
        self.unasked: Mask = np.zeros(len(seats), bool)
        """The seats that lack snapshots only because their episodes were not among those chosen for them."""
        self.empty = not self.known.any()
        self._least = -np.inf if metric.signed or (self.num < 0).any() else 0.0
        self._most = None if metric.most is None else _evaluate(metric.most, seats)
        if metric.rate:
            self._step = 1.0
        elif metric.any_scale:
            self._step = estimates.common_step(self.num[self.known])
        else:
            self._step = float(is_whole(self.num[self.known]))

    def fit(self, chosen: Indexes, weights: Floats | None = None) -> Fit | None:
        """The metric over the chosen seats, each with its weight if given, or None if none of them has a value."""
        if self.empty:
            return None
        num, den = self.num[chosen], None if self.den is None else self.den[chosen]
        if weights is not None:
            num, den = weights * num, weights if den is None else weights * den
        most = np.inf if self._most is None else self._most[chosen].max(initial=0, where=self.known[chosen])
        episode, bounds = self._episode[chosen], (self._least, float(most))
        return estimates.fit(episode, num, den, rate=self.metric.rate, step=self._step, bounds=bounds)

    def estimate(self, chosen: Indexes) -> Estimate:
        """The metric over the chosen seats, with its interval."""
        return estimates.estimate(self.fit(chosen))

    def values(self, chosen: Indexes) -> tuple[Indexes, Floats]:
        """Those of the chosen seats that have a value, and the values."""
        chosen = chosen[self.known[chosen]]
        return chosen, self.num[chosen] if self.den is None else self.num[chosen] / self.den[chosen]


def _evaluate(formula: Formula, seats: Seats) -> Floats:
    return seats[formula] if isinstance(formula, str) else formula(seats)


def is_whole(values: Floats) -> bool:
    """Whether every value is a whole number."""
    return bool((values == np.rint(values)).all())


def measure(seats: Seats, own: Sequence[Metric] = ()) -> dict[str, Column]:
    """Every built-in metric and these of the user's own, by key."""
    return {metric.key: Column(metric, seats) for metric in (*METRICS, *own)}
