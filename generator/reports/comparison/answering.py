"""A comparison's figures: its arms judged, and the games that show the difference."""

from collections.abc import Mapping, Sequence

from msgspec import json
from msgspec.structs import replace

from generator.archive.settings import Settings
from generator.errors import CrewriftError, Warn
from generator.experiment.arms import Arm
from generator.experiment.judging import JudgedRun, judge
from generator.experiment.plans.schema import Plan
from generator.experiment.rules import Rules, primary_names, read_rules
from generator.measures.census import census
from generator.measures.declared import Declared
from generator.measures.figures import MetricInfo
from generator.measures.metrics import OPS, OPS_KEY, generated_among
from generator.reports.comparison.picks import MOST_BEHAVIOURS, Picks
from generator.reports.comparison.pools import with_pools
from generator.reports.comparison.schema import ComparisonFigures
from generator.reports.evidence import Evidence


def judge_evidence(
    evidence: Evidence,
    names: Sequence[Sequence[str]],
    targets: Sequence[str],
    plan: Plan | None,
    planned: int | None,
    settings: Settings,
    warn: Warn,
) -> tuple[list[Arm], Rules, JudgedRun]:
    """Judge the arms whose builds have these `names`, by what --target, --plan and --planned said."""
    evidence.add_own_metrics(settings, warn, plan)
    definitions = _definitions(settings.metrics | (plan.metrics if plan else {}))
    checked = [*plan.guards, *plan.mechanism] if plan else []
    evidence.columns.include(generated_among([*primary_names(targets, plan), *checked]))
    rules = read_rules(targets, plan, metrics_of(evidence), planned, definitions)
    arms = [Arm(evidence.seats, evidence.columns, number, its_names) for number, its_names in enumerate(names)]
    return arms, rules, judge(arms, rules, evidence.memory, evidence.planned)


def answer(
    evidence: Evidence,
    names: Sequence[Sequence[str]],
    targets: Sequence[str],
    plan: Plan | None,
    planned: int | None,
    settings: Settings,
    warn: Warn,
) -> ComparisonFigures:
    """As `judge_evidence`, with the episodes to watch and all else that the page shows."""
    arms, rules, judged = judge_evidence(evidence, names, targets, plan, planned, settings, warn)
    _require_events(rules, evidence)
    metrics = dict(rules.metrics)

    baseline, *samples = with_pools(arms, [judged.baseline, *(each.sample for each in judged.candidates)], judged.focus)
    candidates = []
    for candidate, sample in zip(judged.candidates, samples, strict=True):
        disagree = ["requests_disagree"] if baseline.pools_disagree or sample.pools_disagree else []
        candidates.append(replace(candidate, sample=sample, warnings=candidate.warnings + disagree))

    # The baseline and the leading candidate get the most games, and first choice of them.
    picks = Picks(arms)
    for place in sorted(range(len(candidates)), key=lambda place: place != judged.leading):
        most = MOST_BEHAVIOURS if place == judged.leading else 1
        behaviours = picks.behaviours(judged.contrasts[place], metrics, most)
        candidates[place] = replace(candidates[place], behaviours=behaviours)
    for arm in (arms[0], arms[judged.leading + 1]):
        picks.extremes(arm, judged.focus)
    for arm in arms:
        picks.own_timeout(arm)

    leader = candidates[judged.leading]
    unfinished = ["interim"] if judged.winner is None and any("interim" in arm.warnings for arm in candidates) else []
    return ComparisonFigures(
        baseline=arms[0].policy,
        candidate=leader.policy,
        target=", ".join(primary_names(targets, plan)) or None,
        decision=leader.decision,
        warnings=list(dict.fromkeys(unfinished + leader.warnings)),
        winner=None if judged.winner is None else leader.policy,
        next=judged.next,
        looks=judged.looks,
        deltas=leader.deltas,
        arms=candidates,
        ranking=judged.ranking,
        leading=judged.leading,
        runner_up=judged.runner_up,
        baseline_sample=baseline,
        focus=judged.focus,
        targets=list(targets),
        planned=planned,
        plan=plan,
        left_out=evidence.left_out,
        episodes=census(evidence.tables.episodes),
        score_scheme=evidence.seats.score_scheme,
        metrics=metrics,
        flagged=picks.flagged,
    )


def metrics_of(evidence: Evidence) -> dict[str, MetricInfo]:
    """Every metric that a comparison of these episodes can be asked about."""
    return {metric.key: metric.info for metric in evidence.columns.metrics} | {OPS_KEY: OPS}


def _definitions(declared: Mapping[str, Declared]) -> dict[str, str]:
    """Each of the user's metrics as a text, without the settings that change none of its values."""
    return {key: json.encode(replace(each, label=None, may_be_zero=False)).decode() for key, each in declared.items()}


def _require_events(rules: Rules, evidence: Evidence) -> None:
    if len(evidence.seats) and not evidence.seats.has_events.any():
        for rule in rules.primaries:
            if rule.metric in evidence.columns and evidence.columns[rule.metric].metric.events:
                raise CrewriftError(
                    f"The target {rule.metric} needs events, and no clean episode has a complete timeline. Keep each "
                    "episode's events.jsonl, or keep its replay and give --expand-replay, and leave out --no-events."
                )
