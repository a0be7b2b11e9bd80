"""The rows of the chart that follows a metric across a policy's versions.

A point is one version in one batch or arm, so it has one date and one field, and its figures are its report's own.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain

from generator.archive.layout import Archive
from generator.measures.figures import Scope
from generator.measures.metrics import BUILT_IN
from generator.model.episode import policy_order
from generator.rendering.chart_data import Drawing, drawing, table
from generator.site.ledger.history import Appearance
from generator.site.ledger.readings import Reading, place_of, take_readings
from generator.site.ledger.result_cache import ResultCache
from generator.site.ledger.versions import Policy
from generator.stats.types import FEWEST_TO_TEST
from generator.text import count, day

MOST_POINTS = 60
MOST_POINTS_OF_A_RIVAL = 10
"""For a policy that no report is about. An archive can have hundreds of those."""
_MOST_REPORTS_A_POINT = 4
_POINT_WIDTH = 10
"""Pixels, below which the chart scrolls, so that no point hides another."""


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


def trend_drawings(archive: Archive, results: ResultCache, policies: Sequence[Policy]) -> list[Drawing | None]:
    """The chart of each of these policies, or None for one that has fewer than two points."""
    points = list(map(chart_points, policies))
    sources = [[_sources(policy, point) for point in own] for policy, own in zip(policies, points, strict=True)]
    readings = take_readings(archive, results, chain.from_iterable(chain.from_iterable(sources)))
    drawings = []
    for policy, own_points, own_sources in zip(policies, points, sources, strict=True):
        at_points = [[each for source in point for each in readings[place_of(source)]] for point in own_sources]
        drawings.append(_drawing(policy, own_points, at_points) if any(at_points) else None)
    return drawings


def _sources(policy: Policy, point: Appearance) -> list[Appearance]:
    """A point's own appearance, and later reports on just the same games, whose plans may add metrics."""
    if not policy.own_reports:
        return [point]
    repeated = (each for each in policy.appearances if each.version == point.version and not each.counted.games)
    same_games = [each for each in repeated if each.played == point.counted]
    return [point, *same_games[::-1]][:_MOST_REPORTS_A_POINT]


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
