"""Each arm's episodes in numbers, and the requests that it pools."""

import os
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from generator.measures.distributions import Bins, spread
from generator.measures.figures import Spread
from generator.model.episode import ROLES, by_cause
from generator.reports.comparison.arms import Arm
from generator.reports.comparison.matching import WARNING_ALPHA
from generator.reports.comparison.schema import Pool, Sample, Subject
from generator.stats.comparisons import agreement
from generator.stats.estimates import estimate
from generator.text import printable

_MOST_POOLS = 40


def samples(arms: Sequence[Arm], focus: Sequence[Subject]) -> list[Sample]:
    """One for each arm. A metric's spreads have the same bins in all of them."""
    spreads = zip(*(_spreads(arms, subject) for subject in focus), strict=True)
    return [_sample(arm, focus, list(its_spreads)) for arm, its_spreads in zip(arms, spreads, strict=True)]


def _spreads(arms: Sequence[Arm], subject: Subject) -> list[Spread | None]:
    metric, role = subject
    values = [arm.evidence.columns[metric].values(arm.in_role[role])[1] for arm in arms]
    bins = Bins.over(np.concatenate(values))
    return [spread(its_values, bins) for its_values in values]


def _sample(arm: Arm, focus: Sequence[Subject], spreads: list[Spread | None]) -> Sample:
    excluded = by_cause(episode.cause for episode in arm.episodes)
    pools, disagree = _pools(arm, focus)
    return Sample(
        policy=arm.policy,
        found=len(arm.episodes),
        finished=arm.finished,
        pending=arm.pending,
        cancelled=arm.cancelled,
        planned=arm.planned,
        clean=len(arm.clean),
        absent=len(arm.episodes) - sum(excluded.values()) - len(arm.clean),
        by_role={role: len(arm.games_as(role)) for role in ROLES},
        timelines=sum(episode.packed_timeline.complete for episode in arm.clean if episode.packed_timeline),
        excluded=excluded,
        ran=len(arm.clean) + sum(episode.ran for episode in arm.dead),
        own_failures=len(arm.own_failures),
        dead_by_others=arm.dead_by_others,
        pools=pools,
        pools_disagree=disagree,
        spreads=spreads,
    )


def _pools(arm: Arm, focus: Sequence[Subject]) -> tuple[list[Pool], list[Subject]]:
    """The arm's requests, known by their id or else by their folder, and the metrics on which they disagree."""
    requests = defaultdict(list)
    for game, episode in zip(arm.games.tolist(), arm.clean, strict=True):
        requests[episode.request_id or episode.source.folder.rpartition(os.sep)[0]].append(game)
    if not 1 < len(requests) <= _MOST_POOLS:
        return [], []
    episode_of, columns = arm.evidence.seats.episode, arm.evidence.columns
    fits = {
        request: [columns[m].fit(arm.in_role[role][np.isin(episode_of[arm.in_role[role]], games)]) for m, role in focus]
        for request, games in requests.items()
    }
    by_subject = zip(focus, zip(*fits.values(), strict=True), strict=True)
    tests = {subject: p for subject, its_fits in by_subject if (p := agreement(its_fits)) is not None}
    pools = [
        Pool(printable(os.path.basename(request)), len(games), list(map(estimate, fits[request])))
        for request, games in requests.items()
    ]
    return pools, [subject for subject, p in tests.items() if p < WARNING_ALPHA / len(tests)]
