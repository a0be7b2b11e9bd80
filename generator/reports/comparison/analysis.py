"""An A/B run's figures."""

import os
from collections import defaultdict

import numpy as np

from generator.measures.census import census
from generator.measures.distributions import Bins, spread
from generator.measures.figures import HOLDS, Scope, Spread
from generator.measures.metrics import OPS_KEY
from generator.model.episode import ROLES, by_cause
from generator.rendering import numbers as phrases
from generator.reports.comparison.arms import Arm, Run
from generator.reports.comparison.decision_text import decision_sentence
from generator.reports.comparison.matching import WARNING_ALPHA
from generator.reports.comparison.picks import picks
from generator.reports.comparison.schema import ArmFigures, Check, ComparisonFigures, Pool
from generator.reports.comparison.verdicts import Judgement, judge
from generator.stats import comparisons
from generator.stats import estimates as stats
from generator.stats.types import FEWEST_TO_TEST
from generator.text import count, listing, printable

Focus = list[tuple[str, Scope]]
_MOST_POOLS = 40


def analyse_ab(run: Run, target: str | None) -> ComparisonFigures:
    judged = judge(run, target)
    aim = judged.target
    focus: Focus = [(aim.metric, role) for role in aim.roles] if aim and aim.metric != OPS_KEY else []
    focus = focus or [("win_rate", role) for role in ROLES]
    pooled = [_pools(run, arm, focus) for arm in run.arms]
    warnings = _warnings(run, judged)
    checks = list(judged.match.checks)
    if any(pools for pools, _ in pooled):
        agree = [agrees for _, agrees in pooled if agrees is not None]
        base, cand = (count(len(pools) or 1, "request") for pools, _ in pooled)
        checks.append(Check("Pooled requests agree", base, cand, all(agree) if agree else None))
        if not all(agree):
            on = listing([phrases.name(judged.metrics[metric], role) for metric, role in focus])
            warnings["requests_disagree"] = f"The requests pooled in one arm disagree beyond chance on {on}."
    spreads = [_spreads(run, metric, role) for metric, role in focus]
    base_figures, cand_figures = (
        _arm(arm, pooled[number][0], [pair[number] for pair in spreads]) for number, arm in enumerate(run.arms)
    )
    marks = "".join(f" ({key})" for key in HOLDS if key in warnings)
    return ComparisonFigures(
        baseline=run.base.policy,
        candidate=run.cand.policy,
        target=target,
        decision=judged.decision,
        warnings=list(warnings),
        headlines=[f"{judged.decision.capitalize()}{marks}. {decision_sentence(run, judged)}"],
        notes=list(warnings.values()),
        deltas=judged.deltas,
        focus=focus,
        arms=(base_figures, cand_figures),
        checks=checks,
        shared=run.shared,
        episodes=census(run.episodes),
        score_scheme=run.seats.score_scheme,
        metrics=judged.metrics,
        flagged=picks(run, focus),
    )


def gate_refusal(figures: ComparisonFigures) -> str | None:
    if figures.decision != "better":
        return f"the decision is {figures.decision}"
    holds = [key for key in HOLDS if key in figures.warnings]
    return f"the run is {listing(holds)}" if holds else None


def _warnings(run: Run, judged: Judgement) -> dict[str, str]:
    warnings = {}
    if judged.interim:
        done = [f"{arm.finished:,} of {arm.planned or arm.finished:,}" for arm in run.arms]
        warnings["interim"] = (
            f"Interim: of the planned episodes, {done[0]} have finished in the baseline and {done[1]} in the "
            "candidate. Until all have, a verdict needs p under 0.001."
        )
    warnings |= judged.match.warnings
    unchecked = []
    for role in ROLES:
        games = [len(run.seats.games(arm.chosen[role])) for arm in run.arms]
        if not any(games):
            unchecked.append(f"The {role} role is unchecked: the subject never played it in a clean episode.")
        elif min(games) < FEWEST_TO_TEST:
            unchecked.append(
                f"The {role} role is unchecked: a test needs {FEWEST_TO_TEST} episodes in each arm, and they have "
                f"{games[0]:,} and {games[1]:,}."
            )
    return warnings | {"unchecked": " ".join(unchecked)} if unchecked else warnings


def _pools(run: Run, arm: Arm, focus: Focus) -> tuple[list[Pool], bool | None]:
    """The arm's requests, known by their id or else by their folder, and whether they agree."""
    requests = defaultdict(list)
    for game, episode in zip(arm.games.tolist(), arm.clean, strict=True):
        source = episode.source
        requests[episode.request_id or source.folder.rpartition(os.sep)[0]].append(game)
    if not 1 < len(requests) <= _MOST_POOLS:
        return [], None
    fits = {
        request: [
            run.columns[metric].fit(arm.chosen[role][np.isin(run.seats.episode[arm.chosen[role]], games)])
            for metric, role in focus
        ]
        for request, games in requests.items()
    }
    tests = [p for column in zip(*fits.values(), strict=True) if (p := comparisons.agreement(column)) is not None]
    pools = [
        Pool(printable(os.path.basename(request)), len(games), [stats.estimate(fitted) for fitted in fits[request]])
        for request, games in requests.items()
    ]
    return pools, min(tests) >= WARNING_ALPHA / len(tests) if tests else None


def _spreads(run: Run, metric: str, role: Scope) -> list[Spread | None]:
    values = [run.columns[metric].values(arm.chosen[role])[1] for arm in run.arms]
    bins = Bins.over(np.concatenate(values))
    return [spread(arm, bins) for arm in values]


def _arm(arm: Arm, pools: list[Pool], spreads: list[Spread | None]) -> ArmFigures:
    excluded = by_cause(episode.cause for episode in arm.episodes)
    return ArmFigures(
        policy=arm.policy,
        found=len(arm.episodes),
        finished=arm.finished,
        planned=arm.planned,
        clean=len(arm.clean),
        absent=len(arm.episodes) - sum(excluded.values()) - len(arm.clean),
        timelines=sum(episode.timeline.complete for episode in arm.clean if episode.timeline),
        excluded=excluded,
        ran=len(arm.clean) + sum(episode.ran for episode in arm.broken),
        own_failures=len(arm.own_failures),
        dead_by_others=arm.dead_by_others,
        pools=pools,
        spreads=spreads,
    )
