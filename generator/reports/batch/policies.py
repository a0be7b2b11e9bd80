"""Each policy's figures by role."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from generator.measures.columns import Column
from generator.measures.figures import Rating, Scope
from generator.measures.metrics import BOTH
from generator.measures.ratings import ratings
from generator.measures.seats import Seats
from generator.model.episode import Episode
from generator.reports.batch.schema import PolicyFigures, RoleFigures
from generator.stats import estimates as stats
from generator.stats.estimates import Indexes
from generator.stats.types import Estimate

NOBODY: Indexes = np.zeros(0, np.intp)


def role_figures(
    columns: Mapping[str, Column], role: Scope, chosen: Indexes, rating: Rating | None = None
) -> RoleFigures:
    """For the role `all`, the metrics of results.json that apply to both roles."""
    metrics = {
        key: stats.estimate(column.fit(chosen))
        for key, column in columns.items()
        if role in column.metric.roles
        or (role == "all" and column.metric.roles == BOTH and column.metric.family in ("core", "shown"))
    }
    wins = metrics["win_rate"]
    return RoleFigures(len(chosen), int(wins.total) if wins.over or not len(chosen) else None, metrics, rating)


def ops_rate(failures: int, ran: int) -> Estimate:
    return stats.estimate(stats.share(failures, ran))


def policy_figures(
    episodes: Sequence[Episode], labels: list[str], seats: Seats, columns: Mapping[str, Column]
) -> dict[str, PolicyFigures]:
    broken = [episode for episode in episodes if episode.cause and episode.ran]
    ran = Counter(chain.from_iterable(set(episode.policies) for episode in broken))
    failures = Counter(chain.from_iterable({e.policies[slot] for slot in e.at_fault} for e in broken))
    rated = ratings(seats)
    figures = {}
    for label in labels:
        own = seats.by_policy.get(label, NOBODY)
        crew = role_figures(columns, "crew", own[seats.crew[own]], rated.get((label, "crew")))
        imposter = role_figures(columns, "imposter", own[seats.imposter[own]], rated.get((label, "imposter")))
        games = ran[label] + len(seats.games(own))
        ops = ops_rate(failures[label], games)
        figures[label] = PolicyFigures(failures[label], ops, crew, imposter, role_figures(columns, "all", own))
    return figures
