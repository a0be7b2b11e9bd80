"""A measure's values for every seat, ready to be estimated over any of them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from generator.measures.declaration import Metric
from generator.measures.format_2 import stored_totals
from generator.measures.metrics import BUILT_IN, built_in
from generator.measures.needs import DETAIL
from generator.measures.seats import Seats
from generator.stats import estimates
from generator.stats.estimates import Fit, Floats, Indexes, Mask
from generator.stats.types import Estimate


class Column:
    """One measure's numerator and denominator for every seat: the sums of the seat's rows."""

    def __init__(self, metric: Metric, seats: Seats) -> None:
        self.metric, self.seats = metric, seats
        self.sources: tuple[str, ...] = metric.sources
        """The plain names of what it reads, for messages."""
        self.sourced: Mask = seats.having(metric.needs)
        """The seats that have every source. One whose value is unknown because of how it played is still sourced."""
        self.num: Floats = seats.unknown
        self.den: Floats | None = None
        if self.sourced.any():
            rows = metric.rows(seats)

            def by_seat(values: Floats) -> Floats:
                return np.asarray(values, float) if rows.one_per_seat else seats.play.total(rows.seat, values)

            self.num = by_seat(rows.value)
            if not self.sourced.all():
                self.num = np.where(self.sourced, self.num, np.nan)
            self.den = None if rows.per is None else by_seat(rows.per)
        if not metric.own and (stored := stored_totals(seats, metric.key)):
            self._fill_in(*stored)
        if not metric.needs:
            self.sourced = ~np.isnan(self.num)
        if metric.rate and self.den is not None:
            # An episode's files can contradict each other, with more of something than its total. That tells nothing.
            self.num = np.where(self.num > self.den, np.nan, self.num)
        self.known: Mask = self.sourced
        if self.sourced.any():
            self.known = ~np.isnan(self.num) if self.den is None else ~np.isnan(self.num) & (self.den > 0)
        self.empty = not self.known.any()

    def _fill_in(self, num: Floats, den: Floats | None) -> None:
        """Take these values for the seats whose episodes came from an older format."""
        older = self.seats.has_events & ~self.seats.having(DETAIL) & ~np.isnan(num)
        self.num, self.sourced = np.where(older, num, self.num), self.sourced | older
        if den is not None:
            self.den = np.where(older, den, 0 if self.den is None else self.den)

    @cached_property
    def unasked(self) -> Mask:
        """The seats that lack snapshots only because their episodes were not among those chosen for them."""
        if not self.metric.snapshots:
            return np.zeros(len(self.seats), bool)
        return self.seats.in_episodes_with("snapshots", "skipped")

    @cached_property
    def _least(self) -> float:
        return -np.inf if self.metric.signed or (self.num < 0).any() else 0.0

    @cached_property
    def _most(self) -> Floats | None:
        return None if self.metric.most is None else self.metric.most(self.seats)

    @cached_property
    def _step(self) -> float:
        whole = is_whole(self.num, self.known)
        if self.metric.rate:
            return 1.0 if whole else min(estimates.common_step(self.num[self.known]), 1.0)
        # Zeros alone show no unit. They are taken for counts, since an interval from 0 to 0 would claim too much.
        if self.metric.any_scale and (values := self.num[self.known]).any():
            return estimates.common_step(values)
        return float(whole)

    def fit(self, chosen: Indexes, weights: Floats | None = None) -> Fit | None:
        """The metric over the chosen seats, each with its weight if given, or None if none of them has a value."""
        if self.empty:
            return None
        num, den = self.num[chosen], None if self.den is None else self.den[chosen]
        if weights is not None:
            num, den = weights * num, weights if den is None else weights * den
        most = np.inf if self._most is None else self._most[chosen].max(initial=0, where=self.known[chosen])
        episode, bounds = self.seats.episode[chosen], (self._least, float(most))
        return estimates.fit(episode, num, den, rate=self.metric.rate, step=self._step, bounds=bounds)

    def estimate(self, chosen: Indexes) -> Estimate:
        """The metric over the chosen seats, with its interval."""
        return estimates.estimate(self.fit(chosen))

    @cached_property
    def mean(self) -> float:
        """The mean of the seats' own values. Some seat must have one."""
        return float(self.values(self.known.nonzero()[0])[1].mean())

    def values(self, chosen: Indexes) -> tuple[Indexes, Floats]:
        """Those of the chosen seats that have a value, and the values."""
        chosen = chosen[self.known[chosen]]
        return chosen, self.num[chosen] if self.den is None else self.num[chosen] / self.den[chosen]


def is_whole(values: Floats, among: Mask | bool = True) -> bool:
    """Whether every value, or every one that `among` marks, is a whole number."""
    return not ((values != np.rint(values)) & among).any()


class MetricColumns(Mapping[str, Column]):
    """A report's measures by key. Each is worked out when it is first asked for.

    It lists the declared measures, the user's own, and those generated ones that `include` has named. Any other
    generated measure can be looked up too.
    """

    def __init__(self, seats: Seats, own: Sequence[Metric]) -> None:
        self.seats = seats
        self._listed = BUILT_IN | {metric.key: metric for metric in own}
        self._columns: dict[str, Column] = {}

    def __getitem__(self, key: str) -> Column:
        if key not in self._columns:
            if (metric := self._metric(key)) is None:
                raise KeyError(key)
            self._columns[key] = Column(metric, self.seats)
        return self._columns[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._listed)

    def __len__(self) -> int:
        return len(self._listed)

    @property
    def metrics(self) -> list[Metric]:
        """The declarations of those that it lists."""
        return list(self._listed.values())

    def include(self, keys: Iterable[str]) -> None:
        """List the generated measures among these keys, so that the report stores their figures."""
        self._listed |= {key: metric for key in keys if (metric := self._metric(key))}

    def _metric(self, key: str) -> Metric | None:
        return self._listed.get(key) or built_in(key, self.seats.play.rooms)


def measure(seats: Seats, own: Sequence[Metric] = ()) -> MetricColumns:
    """Every built-in measure and these of the user's own, by key."""
    return MetricColumns(seats, own)
