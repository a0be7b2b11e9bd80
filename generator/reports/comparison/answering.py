"""A comparison's figures: its arms judged, and the games that show the difference."""

from msgspec import structs

from generator.archive.settings import Settings
from generator.errors import CrewriftError, Warn
from generator.measures.census import census
from generator.reports.comparison.analysis import judge, metrics_of
from generator.reports.comparison.arms import Arm
from generator.reports.comparison.picks import MOST_BEHAVIOURS, Picks
from generator.reports.comparison.question import ComparisonQuestion
from generator.reports.comparison.rules import Rules, read_rules
from generator.reports.comparison.schema import ComparisonFigures
from generator.reports.evidence import Evidence


def answer(question: ComparisonQuestion, evidence: Evidence, settings: Settings, warn: Warn) -> ComparisonFigures:
    """Judge each candidate against the baseline, and pick the episodes to watch."""
    evidence.add_own_metrics(settings, warn, question.plan)
    metrics = metrics_of(evidence)
    rules = read_rules(question.targets, question.plan, metrics)
    _require_events(rules, evidence)
    policies = question.subjects([evidence.arm(number) for number in range(len(question.arms))], settings)
    planned = max(question.planned or 0, (question.plan and question.plan.episodes) or 0) or None
    arms = [Arm(evidence, number, policy, planned) for number, policy in enumerate(policies)]
    judged = judge(arms, rules)

    # The baseline and the leading candidate get the most games, and first choice of them.
    picks, candidates = Picks(arms), list(judged.candidates)
    for place in sorted(range(len(candidates)), key=lambda place: place != judged.leading):
        most = MOST_BEHAVIOURS if place == judged.leading else 1
        behaviours = picks.behaviours(arms[0], arms[place + 1], candidates[place], metrics, most)
        candidates[place] = structs.replace(candidates[place], behaviours=behaviours)
    for arm in (arms[0], arms[judged.leading + 1]):
        picks.extremes(arm, judged.focus)
    for arm in arms:
        picks.own_timeout(arm)

    leader = candidates[judged.leading]
    unfinished = ["interim"] if any("interim" in arm.warnings for arm in candidates) else []
    return ComparisonFigures(
        baseline=arms[0].policy,
        candidate=leader.policy,
        target=question.target,
        decision=leader.decision,
        warnings=list(dict.fromkeys(unfinished + leader.warnings)),
        winner=None if judged.winner is None else leader.policy,
        deltas=leader.deltas,
        arms=candidates,
        ranking=judged.ranking,
        leading=judged.leading,
        runner_up=judged.runner_up,
        baseline_sample=judged.baseline,
        focus=judged.focus,
        targets=list(question.targets),
        planned=question.planned,
        plan=question.plan,
        plan_changed=question.plan_changed,
        episodes=census(evidence.episodes),
        score_scheme=evidence.seats.score_scheme,
        metrics=metrics,
        flagged=picks.flagged,
    )


def _require_events(rules: Rules, evidence: Evidence) -> None:
    if len(evidence.seats) and not evidence.seats.has_events.any():
        for rule in rules.primaries:
            if rule.metric in evidence.columns and evidence.columns[rule.metric].metric.events:
                raise CrewriftError(
                    f"The target {rule.metric} needs events, and no clean episode has a complete timeline. Keep each "
                    "episode's events.jsonl, or keep its replay and give --expand-replay, and leave out --no-events."
                )
