"""What a comparison's record stores. A change here is a change of the record format."""

from typing import Literal

from msgspec import Struct

from generator.measures.figures import Figures, Scope, Spread, Topic
from generator.model.episode import Cause
from generator.stats.types import Estimate, Interval

Verdict = Literal["improved", "regressed", "noise", "n/a"]
Decision = Literal["confounded", "insufficient", "better", "mixed", "worse", "noise"]


class Delta(Struct, frozen=True):
    metric: str
    role: Scope
    base: float | None
    cand: float | None
    n_base: int
    n_cand: int
    ci: Interval | None
    p_raw: float | None
    p: float | None
    effect: float | None
    verdict: Verdict
    estimates: tuple[Estimate, Estimate]
    target: bool = False
    watch: bool = False
    """An adverse move that holds up alone but not among all the tests."""
    sd: float | None = None
    detectable: float | None = None
    smaller: float | None = None
    episodes_for_smaller: int | None = None

    @property
    def change(self) -> float | None:
        return None if self.base is None or self.cand is None else self.cand - self.base


class Pool(Struct, frozen=True):
    """One of the requests that an arm pools."""

    name: str
    episodes: int
    values: list[Estimate]
    """For each of `ComparisonFigures.focus`."""


class ArmFigures(Struct, frozen=True):
    policy: str
    found: int
    finished: int
    planned: int | None
    clean: int
    """With the subject in them."""
    absent: int
    """Clean, but without the subject."""
    timelines: int
    excluded: dict[Cause, int]
    ran: int
    own_failures: int
    dead_by_others: int
    pools: list[Pool]
    spreads: list[Spread | None]
    """For each of `ComparisonFigures.focus`."""


class Check(Struct, frozen=True):
    """One way in which the arms should be alike."""

    topic: str
    base: str
    cand: str
    matched: bool | None
    """None when the files do not say."""


class ComparisonFigures(Figures, frozen=True, kw_only=True):
    baseline: str
    candidate: str
    target: str | None
    decision: Decision
    warnings: list[str]
    deltas: list[Delta]
    focus: list[tuple[str, Scope]]
    """The target's metric and roles, or the win rates when there is none."""
    arms: tuple[ArmFigures, ArmFigures]
    checks: list[Check]
    shared: int
    """Clean episodes in which both versions played."""

    @property
    def topic(self) -> Topic:
        policies = [self.baseline, self.candidate]
        return Topic(policies, policies, self.target, self.decision, self.warnings)
