"""What judging an experiment gives. Records store these types, so a change here is a change of the record format.

Nothing here is slow to import.
"""

from typing import Literal

from msgspec import Struct, field

from generator.experiment.looks import Failure, Look, UnmetCheck
from generator.measures.figures import Example, Scope, Spread
from generator.model.episode import Cause
from generator.model.timeline import Role
from generator.stats.types import Estimate, Interval

Verdict = Literal["improved", "regressed", "noise", "n/a"]
Decision = Literal["confounded", "insufficient", "better", "mixed", "worse", "untested", "noise"]
CheckKind = Literal["primary", "guard", "mechanism"]
Bound = Literal["improves", "at_least", "at_most", "max_drop", "max_rise", "max_ratio", "moves_up", "moves_down"]
NextAction = Literal["ship", "continue", "stop"]
ConditionName = Literal["complete", "measured", "alike", "decided_once"]
MetricRole = tuple[str, Scope]
"""A metric's key and a role."""

FEW_SHORT = 0.05
"""The share of an arm that may be cancelled or deleted without consequence. It is too little to pick a result with."""

WARNINGS: dict[str, tuple[ConditionName | None, str]] = {
    "interim": ("complete", "An arm is short of its planned size, or under half of that number are clean."),
    "unexplained": ("complete", "One arm lost far more episodes than the other, and nobody is to blame for most."),
    "overload": ("complete", "One arm lost far more episodes than the other, mostly through other seats' timeouts."),
    "deleted": ("complete", "Over 5% of an arm are clean games that an earlier report saw, and that are gone now."),
    "partial": ("measured", "Results, events, logs or metrics.json are there for a far smaller share of one arm."),
    "stale": ("alike", "Over a tenth of an arm was played over 24 hours from any of the other, and the field drifts."),
    "unverified": ("alike", "Many opponents, or some settings, occur in one arm only, so the arms may differ."),
    "reseated": ("alike", "The subject sat in other seats in one arm, and some faults show only in some seats."),
    "sides": ("alike", "The roster is the same, but other policies played imposter in one arm. That is confounded."),
    "self_play": ("alike", "The candidate played against itself, so the arms did not meet the same opponents."),
    "second_look": ("decided_once", "These episodes were judged before, so a gain needs p under 0.001."),
    "earlier_harm": ("decided_once", "An earlier look at these episodes showed a harm or failed a guard."),
    "check_dropped": ("decided_once", "A check that these episodes did not pass was then dropped or changed."),
    "too_early": ("decided_once", "A staged run is ahead, but has too few games so far to rule out a harm."),
    "same_version": (None, "Both arms are one version, so a difference is chance or drift."),
    "role_mix": (None, "The subject was an imposter far more often in one arm. Each role is compared on its own."),
    "unchecked": (None, "A role has under 10 episodes in an arm, so only a large harm could show in it."),
    "requests_disagree": (None, "The requests that an arm pools differ beyond chance."),
    "rosters_disagree": (None, "The change differs beyond chance from one roster to another."),
}
"""Each key of `warnings`, in the order in which they are listed: the condition that it can fail, and its meaning."""
BLOCKING_BEFORE_FORMAT_3 = ("interim", "stale", "unverified", "reseated", "partial", "unexplained")
"""Older records have no conditions. In them, these warnings kept a `better` from winning."""


class GateCondition(Struct, frozen=True):
    """One of the four things that must be shown before a `better` candidate wins."""

    name: ConditionName
    met: bool
    reasons: list[str] = []
    """The warnings that it gives."""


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
    """A possible harm: an adverse move that holds up alone, but not among all the tests."""
    sd: float | None = None
    detectable: float | None = None
    """The true change that its test would find four times in five."""
    out_of_reach: bool = False
    """Whether that is more than the metric could possibly gain from the baseline's value."""
    smaller: float | None = None
    episodes_for_smaller: int | None = None

    @property
    def metric_role(self) -> MetricRole:
        return self.metric, self.role


class Gap(Struct, frozen=True, omit_defaults=True):
    """Why a metric could not be measured."""

    cause: Literal["few", "source", "uneven", "zero"]
    """Too few episodes have a value; its source is missing for over half of an arm, or for more of one arm than of the
    other; or it is a user's own metric and 0 for all of the candidate's seats."""
    base: tuple[int, int] = (0, 0)
    """The baseline's episodes that have the value or the source, and those that could have."""
    cand: tuple[int, int] = (0, 0)
    sources: tuple[str, ...] = ()


class Unchecked(Struct, frozen=True):
    """Metrics in which a harm could have gone unseen, for one reason."""

    role: Scope
    gap: Gap
    metrics: list[str]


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
    """If not, it has neither passed nor failed."""
    value: float | None = None
    """What the bound is about: the candidate's value, the change or the ratio."""
    ci: Interval | None = None
    episodes_to_settle: int | None = None
    """Clean episodes per arm that would probably make it firm, if the estimate is right."""
    gap: Gap | None = None

    @property
    def failed(self) -> bool:
        return self.measured and not self.passed


BalanceTopic = Literal[
    "opponents",
    "sides",
    "game",
    "game_version",
    "score_scheme",
    "imposter_points",
    "setting",
    "settings",
    "lone_settings",
    "time",
    "roles",
    "seats",
    # Only format 2 has these.
    "known",
    "dead_games",
    "unexplained",
]
CONFOUNDING: frozenset[BalanceTopic] = frozenset(
    {"opponents", "sides", "game", "game_version", "score_scheme", "imposter_points", "setting"}
)
"""Where the arms differ in one of these, no metric gets a verdict."""


class BalanceCheck(Struct, frozen=True):
    """One way in which a candidate's games should be like the baseline's."""

    topic: BalanceTopic
    base: dict[str, int | float]
    """What the arm had, by name: each opponent's seats per game, say, or the episodes with each value of a setting."""
    cand: dict[str, int | float]
    matched: bool | None
    """None when the episodes cannot tell."""
    name: str = ""
    """The setting or the role that it is about."""
    unlike: list[str] = []
    """The names that differ most."""
    unmatched: tuple[int, int] = (0, 0)
    """Where it did not match, the games of each arm that have no counterpart in the other."""


class RosterChange(Struct, frozen=True):
    """One metric within one roster that both arms met."""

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
    regressed: bool = False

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
    other_names: list[str] = []
    """The same build under other names, whose seats count as its own."""
    found: int
    finished: int
    pending: int = 0
    """Episodes that may yet get results."""
    cancelled: int = 0
    deleted: int = 0
    """Episodes that a report has seen in this run, and that the arm no longer has."""
    deleted_clean: int = 0
    """Those of them that were clean games."""
    waiting: list[str] = []
    """The folders of the first few pending episodes."""
    planned: int | None
    """The size that a plan, an option or a request's file states."""
    requested: int = 0
    """The size of its requests, where a file states it or once did."""
    needed: int = 0
    """The episodes that must end before it is finished: `planned`, or else all that it has."""
    accounted: int = 0
    """Every episode that was requested or has been seen."""
    lost: int = 0
    """Those of them that gave no clean game, apart from the subject's own failures."""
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
    pools: list[Pool] = []
    pools_disagree: list[MetricRole] = []
    spreads: list[Spread | None] = []
    """For each of `ComparisonFigures.focus`."""

    @property
    def expected(self) -> int:
        """The episodes that it will have when it is finished. Formats 1 and 2 have no `needed`."""
        return self.needed or max(self.planned or 0, self.finished + self.pending)

    @property
    def clean_needed(self) -> int:
        """Half of its planned size, or of all that it accounts for if no size was stated."""
        return ((self.needed if self.planned else self.accounted) + 1) // 2

    @property
    def is_interim(self) -> bool:
        return self.finished < self.expected or self.clean < self.clean_needed

    @property
    def lost_so_far(self) -> tuple[int, int]:
        """Its lost episodes, and what they are out of. Until it is finished, those still to come are not lost."""
        to_come = self.accounted - self.finished - self.deleted if self.finished < self.expected else 0
        to_come = min(max(to_come, 0), self.lost)
        return self.lost - to_come, self.accounted - to_come


class LeftOutArm(Struct, frozen=True):
    """A candidate's folder in which no episode was played, as when its request was cancelled."""

    folder: str
    policy: str | None
    """The version that its episodes were requested for, where their seats show it."""
    causes: dict[Cause, int]
    """How many of its episodes are excluded for each cause."""


class BehaviourChange(Struct, frozen=True):
    """A behaviour that moved, with a game from each arm that shows it, where there is one."""

    metric: str
    role: Scope
    base: Example | None
    cand: Example | None
    before: float | None = None
    """The baseline's figure. Format 2 has this and the next two only in the candidate's deltas."""
    after: float | None = None
    ci: Interval | None = None
    """Of the change."""
    p: float | None = None
    related: list[str] = []
    also: dict[str, bool] = {}
    """As in the scan's `RootCause`."""


SecondLook = Literal["no_gain", "primary_changed", "cut_short", "rules_loosened"]
"""Why a look is a second one."""


class Candidate(Struct, frozen=True, kw_only=True):
    """One candidate's arm against the baseline's."""

    policy: str
    decision: Decision
    warnings: list[str]
    conditions: list[GateCondition] = []
    """Empty in formats 1 and 2."""
    action: NextAction | None = None
    """What to do with this arm: `ship` if it could be the winner, and `continue` if it may yet be."""
    look: Look | None = None
    """This judgement of it, as the archive remembers it."""
    deltas: list[Delta]
    checks: list[Check] = []
    unchecked: list[Unchecked] = []
    second_look: SecondLook | None = None
    earlier_failures: list[Failure] = []
    """The harms and failed guards of earlier looks that still stand, and that this look does not show itself."""
    dropped_checks: list[UnmetCheck] = []
    """The checks that earlier looks did not pass, and that the plan no longer has."""
    doubts: list[MetricRole] = []
    """In a staged run, the metrics in which a harm is not ruled out well enough to stop early."""
    chance: float | None = None
    """In a staged run, its chance of a gain by the last look."""
    sample: Sample
    shared: int
    """Clean episodes in which it and the baseline both played."""
    balance_checks: list[BalanceCheck] = field(default_factory=list, name="likenesses")
    rosters: list[RosterChange] = []
    rosters_disagree: list[MetricRole] = []
    left_out: tuple[int, int] = (0, 0)
    """The baseline's games and its own that no test counts, because the other arm has no games like them."""
    behaviours: list[BehaviourChange] = []

    @property
    def holds(self) -> list[str]:
        """The warnings that keep it from winning, whatever its decision."""
        if not self.conditions:
            return [key for key in self.warnings if key in BLOCKING_BEFORE_FORMAT_3]
        return [reason for condition in self.conditions if not condition.met for reason in condition.reasons]

    @property
    def shows_harm(self) -> bool:
        """Whether a metric regressed, in all of its games or against one roster."""
        return any(delta.verdict == "regressed" for delta in self.deltas) or any(r.regressed for r in self.rosters)

    def delta(self, metric: str, role: Scope) -> Delta | None:
        return next((delta for delta in self.deltas if delta.metric_role == (metric, role)), None)

    def checks_of(self, kind: CheckKind) -> list[Check]:
        return [check for check in self.checks if check.kind == kind]


class RunnerUp(Struct, frozen=True):
    """The winner against the next best candidate, on the first primary metric."""

    arm: int
    """An index into `ComparisonFigures.arms`."""
    lead: Delta
    """With the runner-up as its baseline."""
    told_apart: bool


class Next(Struct, frozen=True):
    """What to do with the whole run."""

    action: NextAction
    episodes: int | None = None
    """To continue, the size per arm to reach."""
    arms: list[str] = []
    """The candidate to ship, or those to continue with."""
