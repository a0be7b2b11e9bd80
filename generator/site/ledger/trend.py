"""The rows of the chart that follows a metric across a policy's versions.

A point is one version in one batch or arm, so it has one date and one field, and its figures are its report's own.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from msgspec import Struct

from generator.archive.layout import Archive
from generator.measures.columns import Column, measure
from generator.measures.field import Field
from generator.measures.figures import Figures, MetricInfo, Scope
from generator.measures.metrics import BUILT_IN
from generator.measures.played import episodes_by_first_arm
from generator.measures.seats import Seats
from generator.model.episode import ROLES, policy_order
from generator.rendering import numbers as say
from generator.rendering.chart_data import Drawing, drawing, table
from generator.reports.kinds import load_record
from generator.site.ledger.history import Appearance
from generator.site.ledger.remembering import Memory
from generator.site.ledger.versions import Policy
from generator.stats.types import FEWEST_TO_TEST, Estimate
from generator.text import count, day, whole

MOST_POINTS = 60
MOST_POINTS_OF_A_RIVAL = 10
"""For a policy that no report is about. An archive can have hundreds of those."""
_MOST_REPORTS_A_POINT = 4
_POINT_WIDTH = 10
"""Pixels, below which the chart scrolls, so that no point hides another."""


class Reading(Struct, frozen=True, array_like=True, gc=False):
    """One metric at one point, as the chart draws it."""

    key: str
    role: Scope
    name: str
    rate: bool
    value: float
    low: float | None
    high: float | None
    field: float | None
    text: str


def chart_points(policy: Policy) -> list[Appearance]:
    """The appearances to draw, by version and then by date. With too many, each version's latest is kept first."""
    fewest, most = (1, MOST_POINTS) if policy.own_reports else (FEWEST_TO_TEST, MOST_POINTS_OF_A_RIVAL)
    later_ones: Counter[str] = Counter()
    ranked = []
    for each in reversed(policy.appearances):
        if each.counted.games >= fewest:
            ranked.append((later_ones[each.version], each))
            later_ones[each.version] += 1
    chosen = [each for _, each in sorted(ranked, key=lambda pair: pair[0])[:most]]
    chosen.sort(key=lambda each: (policy_order(each.version), each.counted.last or 0))
    return chosen if len(chosen) > 1 else []


def trend_drawings(archive: Archive, memory: Memory, policies: Sequence[Policy]) -> dict[str, Drawing]:
    """The chart of each of these policies that has two points or more, by name."""
    points = {policy.name: chart_points(policy) for policy in policies}
    sources = {policy.name: [_sources(policy, point) for point in points[policy.name]] for policy in policies}
    by_report = defaultdict(list)
    for source in (source for policy in sources.values() for point in policy for source in point):
        by_report[source.report.name].append(source)

    readings: dict[tuple[str, int, str], list[Reading]] = {}
    for name, wanted in by_report.items():
        meter = _Meter(archive.record_path(name))  # opens the record once, and only if the cache lacks something
        for source in wanted:
            question = "readings", source.arm, source.version, source.repeats
            readings[_place(source)] = memory.recall(question, [name], list[Reading], lambda: meter.read(source))  # noqa: B023

    drawings = {}
    for policy in policies:
        at_points = [[each for source in point for each in readings[_place(source)]] for point in sources[policy.name]]
        if any(at_points):
            drawings[policy.name] = _drawing(policy, points[policy.name], at_points)
    return drawings


def _place(source: Appearance) -> tuple[str, int, str]:
    return source.report.name, source.arm, source.version


def _sources(policy: Policy, point: Appearance) -> list[Appearance]:
    """A point's own appearance, and later reports on just the same games, whose plans may add metrics."""
    if not policy.own_reports:
        return [point]
    same_games = [
        e
        for e in policy.appearances
        if not e.counted.games and e.version == point.version and e.played == point.counted
    ]
    return [point, *same_games[::-1]][:_MOST_REPORTS_A_POINT]


@dataclass(frozen=True)
class _Meter:
    """Measures the appearances in one record."""

    path: Path

    @cached_property
    def _record(self) -> tuple[Figures, Seats, dict[str, Column]]:
        record = load_record(self.path)
        seats = Seats(record.stored.tables)
        columns = measure(seats)
        if record.figures.from_format_1:  # its tables have events only for the episodes with pages, a biased few
            columns = {key: column for key, column in columns.items() if not column.metric.events}
        return record.figures, seats, columns

    def read(self, source: Appearance) -> list[Reading]:
        """Built-in metrics over the episodes that count here, and then whatever else the report has for them."""
        figures, seats, columns = self._record
        episodes = episodes_by_first_arm(seats.tables)[source.arm]
        counted = np.isin(seats.episode, sorted(set(episodes) - set(source.repeats)))
        own, field = counted & seats.of([source.version]), Field(seats, source.version, counted)
        readings = []
        for role in ROLES:
            chosen = (own & seats.playing(role)).nonzero()[0]
            for key, column in columns.items():
                if role in column.metric.roles and (estimate := column.estimate(chosen)).value is not None:
                    fit = field.fit(column, role)
                    readings.append(_reading(key, role, column.metric.info, estimate, fit.value if fit else None))

        # Users' own metrics are stored only as figures over a whole arm, which fit only if its games are these.
        if source.counted.games in (0, source.played.games):
            its_games = set(seats.games(seats.of([source.version]).nonzero()[0]).tolist())
            for arm, numbers in enumerate(seats.tables.arms):
                if its_games.intersection(numbers) == its_games.intersection(episodes):
                    readings += [
                        _reading(key, role, figures.metrics[key], estimate, others)
                        for key, role, estimate, others in figures.estimates(source.version, arm)
                        if key not in columns and role != "all" and estimate.value is not None
                    ]
        return readings


def _reading(key: str, role: Scope, info: MetricInfo, estimate: Estimate, field: float | None) -> Reading:
    assert estimate.value is not None
    facts = [f"{whole(estimate.total)} of {whole(estimate.over)}"] if info.rate else []
    facts += [say.interval(info, estimate.ci)] if estimate.ci else []
    text = say.value(info, estimate.value) + (f" ({', '.join(facts)})" if facts else "")
    text += "" if field is None else f"; the field {say.value(info, field)}"
    low, high, others = (None if x is None else _rounded(x) for x in (*(estimate.ci or (None, None)), field))
    return Reading(key, role, f"{info.label} as {role}", info.rate, _rounded(estimate.value), low, high, others, text)


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")


def _drawing(policy: Policy, points: Sequence[Appearance], at_points: Sequence[list[Reading]]) -> Drawing:
    by_metric: dict[tuple[str, Scope], dict[int, Reading]] = defaultdict(dict)
    for place, readings in enumerate(at_points):
        for reading in readings:
            by_metric[reading.key, reading.role].setdefault(place, reading)
    order = {key: place for place, key in enumerate(BUILT_IN)}
    metrics = sorted(by_metric, key=lambda metric: (metric[1], order.get(metric[0], len(order))))
    latest = [by_metric[metric][max(by_metric[metric])] for metric in metrics]
    rows = [
        (index, place, each.value, each.low, each.high, each.field, each.text)
        for index, metric in enumerate(metrics)
        for place, each in by_metric[metric].items()
    ]
    params = {
        "metric": _opening_metric(policy, metrics),
        "rates": [reading.rate for reading in latest],
        "points": list(range(len(points))),
        "labels": [[point.version.removeprefix(f"{policy.name}:"), day(point.counted.last)] for point in points],
        "about": [f"{p.version}, {day(p.counted.last)}, {count(p.counted.games, 'game')}" for p in points],
    }
    return drawing("trend", params, rows=table("metric point value low high field tip", rows)) | {
        "choices": {"metric": [reading.name for reading in latest]},
        "is_cut": len(points) < sum(each.counted.games > 0 for each in policy.appearances),
        "minWidth": 60 + _POINT_WIDTH * len(points),
    }


def _opening_metric(policy: Policy, metrics: Sequence[tuple[str, Scope]]) -> int:
    """The first primary metric of its latest run that had one, or else the first of all, which is a win rate."""
    target = next((run.card.target for run in policy.runs if run.card.target), "")
    key, _, role = target.partition(",")[0].partition(":")
    return next((index for index, metric in enumerate(metrics) if metric[0] == key and role in ("", metric[1])), 0)
