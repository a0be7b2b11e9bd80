"""What a comparison's record stores. A change here is a change of the record format."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct, field

from generator.experiment.looks import Look
from generator.experiment.plans.schema import Plan
from generator.experiment.results import Candidate, Decision, Delta, LeftOutArm, MetricRole, Next, RunnerUp, Sample
from generator.measures.figures import Figures, Judgement, StoredEstimate, Topic
from generator.reports.comparison import format_1


class Format1Words(Struct, frozen=True):
    """What a format 1 record has only in words."""

    headline: str
    notes: list[str]
    balance_checks: list[tuple[str, str, str, bool | None]]
    """A topic, the baseline, the candidate, and whether they matched."""


class ComparisonFigures(Figures, frozen=True, kw_only=True):
    """`candidate`, `decision`, `warnings` and `deltas` are those of the leading arm, for programs that expect two."""

    baseline: str
    candidate: str
    target: str | None
    """The primary metrics as they were named, joined by commas."""
    decision: Decision
    warnings: list[str]
    winner: str | None
    next: Next | None = None
    """None in formats 1 and 2, as `looks` is empty there."""
    looks: list[Look] = field(default_factory=list)
    """Every finished look at the candidates' episodes, in any report. This one is among them if it is finished."""
    deltas: list[Delta]
    arms: list[Candidate]
    ranking: list[int]
    """The candidates' places in `arms`, from the best on the first primary metric."""
    leading: int = 0
    """The winner's place, or else the first in `ranking`."""
    runner_up: RunnerUp | None = None
    baseline_sample: Sample
    focus: list[MetricRole]
    """The primary metrics in their roles, or the win rates when there are none."""
    targets: list[str]
    """What --target named. An update keeps these, `planned` and `plan`."""
    planned: int | None = None
    """What --planned said."""
    plan: Plan | None = None
    plan_changed: bool = False
    """Whether this report was first judged by another plan."""
    left_out: list[LeftOutArm] = field(default_factory=list)
    format_1: Format1Words | None = None

    @property
    def leader(self) -> Candidate:
        return self.arms[self.leading]

    @property
    def samples(self) -> list[Sample]:
        """Every arm's, the baseline's first."""
        return [self.baseline_sample, *(arm.sample for arm in self.arms)]

    def earlier_looks(self, arm: Candidate) -> list[Look]:
        """The other finished looks at this candidate's episodes."""
        names = {arm.policy, *arm.sample.other_names}
        return [look for look in self.looks if look.policy in names and not look.is_same(arm.look)]

    @property
    def topic(self) -> Topic:
        policies = [sample.policy for sample in self.samples]
        versions = [*policies, *(name for sample in self.samples for name in sample.other_names)]
        judgements = []
        for arm in self.arms:
            leads = arm is self.leader
            judgements.append(Judgement(arm.policy, arm.decision, arm.holds, leads, leads and self.winner is not None))
        plan, hypothesis = (self.plan.name, self.plan.hypothesis) if self.plan else (None, "")
        return Topic(
            policies, versions, self.target, self.decision, self.warnings, plan, self.winner, hypothesis, judgements
        )

    def estimates(self, policy: str, arm: int) -> Iterator[StoredEstimate]:
        if self.samples[arm].policy == policy:
            for delta in self.arms[max(arm - 1, 0)].deltas:
                yield StoredEstimate(delta.metric, delta.role, delta.estimates[arm > 0])

    @classmethod
    def upgrade_format_1(cls, record: dict[str, Any]) -> dict[str, Any]:
        return format_1.upgrade(super().upgrade_format_1(record))
