"""What a comparison's record stores. A change here is a change of the record format."""

from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct

from generator.archive.plans.schema import Plan
from generator.measures.figures import HOLDS, Example, Figures, Judgement, Scope, Spread, StoredEstimate, Topic
from generator.model.episode import Cause
from generator.model.timeline import Role
from generator.reports.comparison import format_1
from generator.stats.types import Estimate, Interval

Verdict = Literal["improved", "regressed", "noise", "n/a"]
Decision = Literal["confounded", "insufficient", "better", "mixed", "worse", "untested", "noise"]
CheckKind = Literal["primary", "guard", "mechanism"]
Bound = Literal["improves", "at_least", "at_most", "max_drop", "max_rise", "max_ratio", "moves_up", "moves_down"]
Subject = tuple[str, Scope]
"""A metric's key and a role."""

WARNINGS = {
    "interim": "An arm is short of its planned size, was cancelled early, or has an episode that may yet get results.",
    "stale": "The arms ran over 24 hours apart, and the field drifts.",
    "unverified": "Many opponents, or some settings, occur in one arm only, so the arms may not have been alike.",
    "reseated": "The subject sat in other seats in one arm, and some faults show only in some seats.",
    "partial": "Results, events or your own metrics are known for a far smaller share of one arm's games.",
    "unexplained": "The candidate has more episodes that failed with no clear culprit, which may be its own crashes.",
    "same_version": "Both arms are one version, so a difference is chance or drift.",
    "sides": "The roster is the same, but other policies played imposter in one arm. The run is confounded.",
    "role_mix": "The subject was an imposter far more often in one arm. Each role is compared on its own.",
    "overload": "Far more games died in one arm through no fault of the subject alone. They move no metric.",
    "unchecked": "A role has under 10 episodes in an arm, so nothing in it was tested.",
    "requests_disagree": "The requests that an arm pools differ beyond chance.",
    "rosters_disagree": "The change differs beyond chance from one roster to another.",
}
"""The meaning of each key in `warnings`, in the order in which they are listed. Those in HOLDS close the gate."""


class Delta(Struct, frozen=True, kw_only=True):
    """One metric in one role: the candidate against the baseline."""

    metric: str
    role: Scope
    base: float | None
    cand: float | None
    n_base: int
    n_cand: int
    estimates: tuple[Estimate, Estimate]
    balanced: tuple[float, float] | None = None
    """Both values on the same mix of rosters, where the arms met several."""
    change: float | None = None
    """From the `balanced` values if there are any."""
    ci: Interval | None = None
    p_raw: float | None = None
    p: float | None = None
    effect: float | None = None
    verdict: Verdict = "n/a"
    target: bool = False
    """Whether it is a primary metric."""
    guarded: bool = False
    """Whether a plan's guard judges it, in place of its default test."""
    moved: bool = False
    """Whether the change is beyond chance. It can be without a verdict, as in a behaviour."""
    watch: bool = False
    """An adverse move that holds up alone but not among all the tests."""
    sd: float | None = None
    detectable: float | None = None
    smaller: float | None = None
    episodes_for_smaller: int | None = None

    @property
    def subject(self) -> Subject:
        return self.metric, self.role


class Check(Struct, frozen=True):
    """A primary metric, a guard or a mechanism check, as one candidate met it."""

    metric: str
    role: Scope
    kind: CheckKind
    bound: Bound
    limit: float | None
    passed: bool = False
    firm: bool = False
    """Whether its whole interval agrees with `passed`."""
    measured: bool = False
    value: float | None = None
    """What the bound is about: the candidate's value, the change or the ratio."""
    ci: Interval | None = None
    episodes_to_settle: int | None = None
    """Clean episodes an arm that would probably make it firm, if the estimate is right."""


LikenessTopic = Literal[
    "opponents",
    "sides",
    "game_version",
    "score_scheme",
    "imposter_points",
    "setting",
    "settings",
    "lone_settings",
    "time",
    "roles",
    "seats",
    "known",
    "dead_games",
    "unexplained",
]
CONFOUNDING: frozenset[LikenessTopic] = frozenset(
    {"opponents", "sides", "game_version", "score_scheme", "imposter_points", "setting"}
)
"""Where the arms differ in one of these, no metric gets a verdict."""


class Likeness(Struct, frozen=True):
    """One way in which a candidate's games should be like the baseline's."""

    topic: LikenessTopic
    base: dict[str, int | float]
    """What the arm had, by name: each opponent's seats a game, say, or the episodes with each value of a setting."""
    cand: dict[str, int | float]
    matched: bool | None
    """None when the episodes cannot tell."""
    name: str = ""
    """The setting or the role that it is about."""
    unlike: list[str] = []
    """The names that differ most."""


class RosterChange(Struct, frozen=True):
    """One of the `focus` metrics within one roster that both arms met."""

    metric: str
    role: Role
    opponents: tuple[str, ...]
    rotates: bool
    """Whether `opponents` are a pool from which each game drew some."""
    imposters: tuple[str, ...] | None
    """The opponents who were imposters, where one roster was pinned in several ways."""
    estimates: tuple[Estimate, Estimate]
    ci: Interval | None
    p: float | None
    variant: tuple[str, ...] = ()
    """The game version or settings, where one roster was played under several."""

    @property
    def change(self) -> float | None:
        base, cand = (estimate.value for estimate in self.estimates)
        return None if base is None or cand is None else cand - base


class Pool(Struct, frozen=True):
    """One of the requests that an arm pools."""

    name: str
    episodes: int
    values: list[Estimate]
    """For each of `ComparisonFigures.focus`."""


class Sample(Struct, frozen=True, kw_only=True):
    """An arm's episodes in numbers."""

    policy: str
    found: int
    finished: int
    pending: int = 0
    """Episodes that may yet get results."""
    cancelled: int = 0
    """Episodes that do not count as finished, because cancelling them stopped the run early."""
    planned: int | None
    clean: int
    """With the subject in them."""
    absent: int
    """Clean, but without the subject."""
    by_role: dict[Role, int] = {}
    """The clean episodes in which the subject held each role."""
    timelines: int
    excluded: dict[Cause, int]
    ran: int
    own_failures: int
    dead_by_others: int
    pools: list[Pool]
    pools_disagree: list[Subject] = []
    spreads: list[Spread | None]
    """For each of `ComparisonFigures.focus`."""

    @property
    def expected(self) -> int:
        """The episodes that it will have when it is finished."""
        return max(self.planned or 0, self.finished + self.pending)


class BehaviourChange(Struct, frozen=True):
    """A behaviour that moved, with a game from each arm that shows it, where there is one."""

    metric: str
    role: Scope
    base: Example | None
    cand: Example | None


class Candidate(Struct, frozen=True, kw_only=True):
    """One candidate's arm against the baseline's."""

    policy: str
    decision: Decision
    warnings: list[str]
    deltas: list[Delta]
    checks: list[Check] = []
    sample: Sample
    shared: int
    """Clean episodes in which it and the baseline both played."""
    likenesses: list[Likeness] = []
    rosters: list[RosterChange] = []
    rosters_disagree: list[Subject] = []
    left_out: tuple[int, int] = (0, 0)
    """The baseline's games and its own that no test counts, because the other arm met no such roster."""
    behaviours: list[BehaviourChange] = []

    @property
    def holds(self) -> list[str]:
        """The warnings that keep it from winning, whatever its decision."""
        return [key for key in self.warnings if key in HOLDS]

    def delta(self, metric: str, role: Scope) -> Delta | None:
        return next((delta for delta in self.deltas if delta.subject == (metric, role)), None)


class RunnerUp(Struct, frozen=True):
    """The winner against the next best candidate, on the first primary metric."""

    arm: int
    """An index into `ComparisonFigures.arms`."""
    lead: Delta
    """With the runner-up as its baseline."""
    told_apart: bool


class Format1Words(Struct, frozen=True):
    """What a format 1 record has only in words."""

    headline: str
    notes: list[str]
    likenesses: list[tuple[str, str, str, bool | None]]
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
    deltas: list[Delta]
    arms: list[Candidate]
    ranking: list[int]
    """The candidates' places in `arms`, from the best on the first primary metric."""
    leading: int = 0
    """The winner's place, or else the first in `ranking`."""
    runner_up: RunnerUp | None = None
    baseline_sample: Sample
    focus: list[Subject]
    """The primary metrics in their roles, or the win rates when there are none."""
    targets: list[str]
    """What --target named. An update keeps these, `planned` and `plan`."""
    planned: int | None = None
    """What --planned said."""
    plan: Plan | None = None
    plan_changed: bool = False
    """Whether this report was first judged by another plan."""
    format_1: Format1Words | None = None

    @property
    def leader(self) -> Candidate:
        return self.arms[self.leading]

    @property
    def samples(self) -> list[Sample]:
        """Every arm's, the baseline's first."""
        return [self.baseline_sample, *(arm.sample for arm in self.arms)]

    @property
    def topic(self) -> Topic:
        policies = [sample.policy for sample in self.samples]
        judgements = [
            Judgement(arm.policy, arm.decision, arm.holds, leads, wins=leads and self.winner is not None)
            for arm in self.arms
            for leads in [arm is self.leader]
        ]
        plan, hypothesis = (self.plan.name, self.plan.hypothesis) if self.plan else (None, "")
        return Topic(
            policies, policies, self.target, self.decision, self.warnings, plan, self.winner, hypothesis, judgements
        )

    def estimates(self, policy: str, arm: int) -> Iterator[StoredEstimate]:
        if self.samples[arm].policy == policy:
            for delta in self.arms[max(arm - 1, 0)].deltas:
                yield StoredEstimate(delta.metric, delta.role, delta.estimates[arm > 0])

    @classmethod
    def upgrade_format_1(cls, record: dict[str, Any]) -> dict[str, Any]:
        return format_1.upgrade(super().upgrade_format_1(record))
