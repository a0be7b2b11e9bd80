"""A metric's values for every seat, ready to be estimated over any of them."""

from collections.abc import Sequence

import numpy as np

from generator.measures.metrics import METRICS, Formula, Metric
from generator.measures.seats import Seats
from generator.stats import estimates
from generator.stats.estimates import Fit, Floats, Indexes, Mask


class Column:
    def __init__(self, metric: Metric, seats: Seats) -> None:
        self.metric = metric
        self._episode = seats.episode
        self.num = _evaluate(metric.value, seats)
        self.den = None if metric.per is None else _evaluate(metric.per, seats)
        self.known: Mask = ~np.isnan(self.num) if self.den is None else ~np.isnan(self.num) & (self.den > 0)
        self.empty = not self.known.any()
        if metric.rate:
            self._step = 1.0
        elif metric.any_scale:
            self._step = estimates.common_step(self.num[self.known])
        else:
            self._step = float(is_whole(self.num[self.known]))

    def fit(self, chosen: Indexes) -> Fit | None:
        """The metric over the chosen seats, or None if none of them has a value."""
        if self.empty:
            return None
        den = None if self.den is None else self.den[chosen]
        return estimates.fit(self._episode[chosen], self.num[chosen], den, rate=self.metric.rate, step=self._step)

    def values(self, chosen: Indexes) -> tuple[Indexes, Floats]:
        """Those of the chosen seats that have a value, and the values."""
        chosen = chosen[self.known[chosen]]
        return chosen, self.num[chosen] if self.den is None else self.num[chosen] / self.den[chosen]


def _evaluate(formula: Formula, seats: Seats) -> Floats:
    return seats[formula] if isinstance(formula, str) else formula(seats)


def is_whole(values: Floats) -> bool:
    return bool((values == np.rint(values)).all())


def measure(seats: Seats, own: Sequence[Metric] = ()) -> dict[str, Column]:
    """Every built-in metric and these of the user's own, by key."""
    return {metric.key: Column(metric, seats) for metric in (*METRICS, *own)}
