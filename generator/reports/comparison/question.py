"""What `crewrift-gen ab` is asked."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from msgspec import structs

from generator.archive.plans.schema import Plan
from generator.archive.records.schema import Card
from generator.archive.settings import Settings
from generator.errors import CrewriftError, Warn
from generator.measures.census import census
from generator.measures.figures import Figures
from generator.model.episode import Episode
from generator.reports.comparison.analysis import judge, metrics_of
from generator.reports.comparison.arms import Arm
from generator.reports.comparison.picks import MOST_BEHAVIOURS, Picks
from generator.reports.comparison.rules import Rules, primary_names, read_rules
from generator.reports.comparison.schema import ComparisonFigures
from generator.reports.comparison.subjects import arm_subjects
from generator.reports.question import Evidence, Question


@dataclass(frozen=True)
class ComparisonQuestion(Question):
    """The first arm is the baseline's, and each of the others is a candidate's."""

    kind: ClassVar[str] = "ab"
    policies: tuple[str | None, ...]
    """For each arm, the policy that the user named."""
    targets: tuple[str, ...] = ()
    planned: int | None = None
    plan: Plan | None = None
    plan_changed: bool = False

    @property
    def target(self) -> str | None:
        return ", ".join(primary_names(self.targets, self.plan)) or None

    def can_use(self, episode: Episode) -> bool:
        return episode.ran  # an arm that only crashed is a result too

    def subjects(self, arms: Sequence[Sequence[Episode]], settings: Settings) -> list[str]:
        return arm_subjects(arms, self.policies[0], self.policies[1:])

    def about(self, subjects: Sequence[str]) -> Self:
        return replace(self, policies=tuple(own or kept for own, kept in zip(self.policies, subjects, strict=True)))

    def fits(self, card: Card) -> bool:
        """Other primary metrics make another report, unless they come from an edit to this report's own plan."""
        return self.target in (None, card.target) or bool(self.plan and self.plan.name == card.plan)

    def keeping(self, earlier: Figures) -> Self:
        assert isinstance(earlier, ComparisonFigures)
        plan, changed = self.plan or earlier.plan, earlier.plan_changed
        if self.plan and earlier.plan:
            changed = changed or _rules_of(self.plan) != _rules_of(earlier.plan)
            if self.plan.text == earlier.plan.text:  # a squash or a shallow clone can hide its first commit
                plan = min(self.plan, earlier.plan, key=lambda plan: plan.committed_at or math.inf)
        # What a newly given plan says replaces what the options said before.
        targets = self.targets or (() if self.plan and self.plan.primary else tuple(earlier.targets))
        planned = self.planned or (None if self.plan and self.plan.episodes else earlier.planned)
        return replace(self, targets=targets, planned=planned, plan=plan, plan_changed=changed)

    def analyse(self, evidence: Evidence, settings: Settings, warn: Warn) -> ComparisonFigures:
        evidence.add_own_metrics(settings, warn, self.plan)
        metrics = metrics_of(evidence)
        rules = read_rules(self.targets, self.plan, metrics)
        _require_events(rules, evidence)
        policies = self.subjects([evidence.arm(number) for number in range(len(self.arms))], settings)
        planned = max(self.planned or 0, (self.plan and self.plan.episodes) or 0) or None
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
            target=self.target,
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
            targets=list(self.targets),
            planned=self.planned,
            plan=self.plan,
            plan_changed=self.plan_changed,
            episodes=census(evidence.episodes),
            score_scheme=evidence.seats.score_scheme,
            metrics=metrics,
            flagged=picks.flagged,
        )


def _rules_of(plan: Plan) -> tuple[object, ...]:
    """All that a plan says. Its comments, its layout and its name may change freely."""
    return plan.hypothesis, plan.episodes, plan.primary, plan.guards, plan.mechanism, plan.metrics


def _require_events(rules: Rules, evidence: Evidence) -> None:
    if len(evidence.seats) and not evidence.seats.has_events.any():
        for rule in rules.primaries:
            if rule.metric in evidence.columns and evidence.columns[rule.metric].metric.events:
                raise CrewriftError(
                    f"The target {rule.metric} needs events, and no clean episode has a complete timeline. Keep each "
                    "episode's events.jsonl, or keep its replay and give --expand-replay, and leave out --no-events."
                )
