"""What `crewrift-gen ab` is asked."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, Self

from msgspec.structs import replace

from generator.archive.records.schema import Card, Record
from generator.archive.settings import Settings
from generator.errors import CrewriftError, Warn
from generator.experiment.plans.schema import Plan
from generator.experiment.results import LeftOutArm
from generator.experiment.rules import primary_names
from generator.measures.figures import Figures
from generator.measures.subject import versions
from generator.model.episode import Episode
from generator.model.tables import Tables
from generator.reports.comparison.schema import ComparisonFigures
from generator.reports.comparison.subjects import NAME_SEPARATOR, arm_names
from generator.reports.question import Question
from generator.text import listing

if TYPE_CHECKING:
    from generator.reports.evidence import Evidence


class ComparisonQuestion(Question, frozen=True):
    """The first arm is the baseline's, and each of the others is a candidate's."""

    kind: ClassVar[str] = "ab"
    policies: tuple[str | None, ...]
    """For each arm, the policy that the user named, or several names of one build with commas between them."""
    targets: tuple[str, ...] = ()
    planned: int | None = None
    plan: Plan | None = None
    plan_changed: bool = False
    left_out: tuple[LeftOutArm, ...] = ()
    """Those of the earlier report, which a run with no folders cannot find again."""

    @property
    def target(self) -> str | None:
        return ", ".join(primary_names(self.targets, self.plan)) or None

    @property
    def plan_name(self) -> str | None:
        return self.plan.name if self.plan else None

    def can_use(self, episode: Episode) -> bool:
        return episode.ran  # an arm that only crashed is a result too

    def with_arms(self, groups: Sequence[Sequence[int]]) -> Self:
        policies = [next(filter(None, (self.policies[arm] for arm in group)), None) for group in groups]
        return replace(super().with_arms(groups), policies=tuple(policies))

    def without_folders(self, record: Record) -> Self:
        baseline, *candidates = self.policies or (None,)
        stored_candidates = len(record.stored.tables.arms) - 1
        if not any(candidates):
            candidates = [None] * stored_candidates
        elif len(candidates) != stored_candidates:
            compared = listing(record.head.card.subjects)
            raise CrewriftError(f"The report {record.head.name} compares {compared}. Name each candidate, or none.")
        return replace(super().without_folders(record), policies=(baseline, *candidates))

    def arm_in_report(self, number: int, record: Record) -> tuple[int, Self]:
        """A batch has one arm. Of a comparison's, it is the arm of the policy that the user named.

        With none named, a baseline stays a baseline and a candidate a candidate.
        """
        if not isinstance(record.figures, ComparisonFigures):
            return 0, self
        builds = [[sample.policy, *sample.other_names] for sample in record.figures.samples]
        fitting = same_side = [0] if number == 0 else list(range(1, len(builds)))
        if policy := self.policies[number]:
            asked = [policy, *map(str.strip, policy.split(NAME_SEPARATOR))]
            of_policy = [arm for arm, names in enumerate(builds) if any(versions(each, names) for each in asked)]
            fitting = [arm for arm in of_policy if arm in same_side] or of_policy
        if len(fitting) != 1:
            option = "--baseline" if number == 0 else "--candidate"
            compared = listing(record.head.card.subjects)
            raise CrewriftError(f"The report {record.head.name} compares {compared}. Name one of them with {option}.")
        policies = list(self.policies)
        policies[number] = NAME_SEPARATOR.join(builds[fitting[0]])
        return fitting[0], replace(self, policies=tuple(policies))

    def subjects(self, tables: Tables, settings: Settings) -> list[str]:
        return [names[0] for names in self.names(tables)]

    def names(self, tables: Tables) -> list[list[str]]:
        """For each arm, the labels under which its build played."""
        return arm_names(tables, self.policies)

    def with_subjects(self, subjects: Sequence[str]) -> Self:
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
        policies = tuple(
            own or (NAME_SEPARATOR.join([sample.policy, *sample.other_names]) if sample.other_names else None)
            for own, sample in zip(self.policies, earlier.samples, strict=True)
        )
        return replace(
            self,
            policies=policies,
            targets=targets,
            planned=planned,
            plan=plan,
            plan_changed=changed,
            left_out=tuple(earlier.left_out),
        )

    def analyse(self, evidence: "Evidence", settings: Settings, warn: Warn) -> ComparisonFigures:
        from generator.reports.comparison.answering import answer

        figures = answer(evidence, self.names(evidence.tables), self.targets, self.plan, self.planned, settings, warn)
        left_out = figures.left_out if any(self.arms) else list(self.left_out)
        return replace(figures, plan_changed=self.plan_changed, left_out=left_out)


def _rules_of(plan: Plan) -> tuple[object, ...]:
    """All that a plan says. Its comments, its layout and its name may change freely."""
    return plan.hypothesis, plan.episodes, plan.up_to, plan.primary, plan.guards, plan.mechanism, plan.metrics
