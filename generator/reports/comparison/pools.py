"""What the page shows of each arm beside its judgement: the requests that it pools, and how its seats are spread."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from generator.experiment.arms import Arm
from generator.experiment.results import MetricRole, Pool, Sample
from generator.measures.distributions import Bins, spread
from generator.measures.figures import Spread
from generator.stats.comparisons import BALANCE_ALPHA, agreement
from generator.stats.estimates import estimate
from generator.text import TICKS_A_SECOND, printable

_MOST_POOLS = 40


def with_pools(arms: Sequence[Arm], samples: Sequence[Sample], focus: Sequence[MetricRole]) -> list[Sample]:
    """Each arm's sample with its pools and its spreads. A metric's spreads have the same bins in all of them."""
    spreads = zip(*(_spreads(arms, metric_role) for metric_role in focus), strict=True)
    found = []
    for arm, sample, its_spreads in zip(arms, samples, spreads, strict=True):
        pools, disagree = _pools(arm, focus)
        found.append(replace(sample, pools=pools, pools_disagree=disagree, spreads=list(its_spreads)))
    return found


def _spreads(arms: Sequence[Arm], metric_role: MetricRole) -> list[Spread | None]:
    metric, role = metric_role
    values = [arm.columns[metric].values(arm.in_role[role])[1] for arm in arms]
    # The bins are round in the unit that the page shows, and are stored in the metric's own.
    scale = TICKS_A_SECOND if arms[0].columns[metric].metric.unit == "ticks" else 1
    shown = Bins.over(np.concatenate(values) / scale)
    bins = Bins(shown.first * scale, shown.width * scale, shown.count)
    return [spread(its_values, bins) for its_values in values]


def _pools(arm: Arm, focus: Sequence[MetricRole]) -> tuple[list[Pool], list[MetricRole]]:
    """The arm's requests, known by their id or else by their folder, and the metrics on which they disagree."""
    requests = defaultdict(list)
    for game, row in zip(arm.games.tolist(), arm.rows, strict=False):
        requests[row.pool or row.request_id or "unknown"].append(game)
    if not 1 < len(requests) <= _MOST_POOLS:
        return [], []
    fits = {
        request: [arm.columns[metric].fit(arm.seats_in(games, role)) for metric, role in focus]
        for request, games in requests.items()
    }
    by_metric = zip(focus, zip(*fits.values(), strict=True), strict=True)
    tests = {metric_role: p for metric_role, its_fits in by_metric if (p := agreement(its_fits)) is not None}
    pools = [Pool(printable(name), len(games), list(map(estimate, fits[name]))) for name, games in requests.items()]
    return pools, [metric_role for metric_role, p in tests.items() if p < BALANCE_ALPHA / len(tests)]
