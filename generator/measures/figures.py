"""What the analysis hands on. Records store these types, so a change here is a change of the record format.

This module imports nothing slow: listing and rendering need the types but not the arithmetic.
"""

from typing import Literal

from msgspec import Struct

from generator.model.episode import Cause
from generator.model.timeline import Role

Interval = tuple[float, float]
Scope = Literal["crew", "imposter", "all"]
Verdict = Literal["improved", "regressed", "noise", "n/a"]
Decision = Literal["confounded", "insufficient", "better", "mixed", "worse", "noise"]
Family = Literal["core", "shown", "exploratory"]
"""How a metric is tested when it is not the target: towards the decision, not at all, or in a family of its own."""
ScoreScheme = Literal["win_points", "reward"]

SMALL_SAMPLE = 20
"""Fewer appearances in a role than this get a notice."""
FEWEST_TO_TEST = 10
"""Episodes on each side of a comparison."""
RATING_GAMES = 400
HOLDS = ("interim", "stale")
"""The warnings that keep even a `better` from passing the gate."""


class MetricInfo(Struct, frozen=True):
    """A metric's declaration less its formula, so that a record explains itself."""

    label: str
    roles: tuple[Scope, ...]
    better: Literal["higher", "lower"] | None
    rate: bool
    family: Family


class Estimate(Struct, frozen=True, gc=False):
    value: float | None
    ci: Interval | None
    total: float = 0.0
    over: float = 0.0
    """The value is `total / over`: wins over seats, say."""
    episodes: int = 0


UNKNOWN = Estimate(None, None)


class Tally(Struct, frozen=True, array_like=True, gc=False):
    wins: int = 0
    seats: int = 0
    games: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.wins + other.wins, self.seats + other.seats, self.games + other.games)


class Rating(Struct, frozen=True):
    value: float
    ci: Interval


class RoleFigures(Struct, frozen=True):
    seats: int
    wins: int | None
    metrics: dict[str, Estimate]
    rating: Rating | None = None


class PolicyFigures(Struct, frozen=True):
    ops_failures: int
    ops: Estimate
    crew: RoleFigures
    imposter: RoleFigures
    both: RoleFigures

    def role(self, role: Role) -> RoleFigures:
        return self.crew if role == "crew" else self.imposter


class Matchup(Struct, frozen=True, gc=False):
    policy: str
    role: Role
    opponent: str
    wins: int
    games: int


class Claim(Struct, frozen=True):
    """A difference between the subject and the field that the test supports."""

    metric: str
    role: Role
    strength: bool
    own: Estimate
    field: Estimate
    ci: Interval
    examples: list[int]
    """Indexes into the report's episodes, as every `row` is."""


class Spread(Struct, frozen=True):
    seats: int
    low: float
    q1: float
    median: float
    q3: float
    high: float
    mean: float
    first: float
    width: float
    counts: list[int]
    """Seats in each bin, the first of which starts at `first`."""


class Norms(Struct, frozen=True):
    """How a policy's seats in one role are spread, by measure."""

    policy: str
    role: Role
    spreads: dict[str, Spread]
    arm: int = 0


class SeatFigures(Struct, frozen=True):
    slot: int
    ops: Estimate
    crew_wins: Estimate
    tasks: Estimate
    imposter_wins: Estimate
    kills: Estimate


class Place(Struct, frozen=True):
    room: str
    deaths: int
    kills: int


class SubjectFigures(Struct, frozen=True):
    """One version of the subject."""

    policy: str
    field: dict[Role, RoleFigures]
    claims: list[Claim]
    by_seat: list[SeatFigures]
    by_partner: list[tuple[str, Estimate]]
    by_kills: list[tuple[int, Estimate]]
    places: list[Place]


class Flagged(Struct, frozen=True, omit_defaults=True, gc=False):
    episode_dir: str
    episode_id: str | None
    flags: list[str]
    draft: str
    viewer_url: str | None
    row: int
    slot: int | None = None
    """The seat that the draft is about."""
    why: list[tuple[str, str]] = []
    """A flag and its facts. Only for episodes with pages."""
    page: bool = False
    place: int = 0
    """On the shortlist, from 1."""
    arm: int = 0
    pick: str | None = None
    """In an A/B run, what it was chosen as."""


class Excluded(Struct, frozen=True, gc=False):
    episode_dir: str
    cause: Cause


class Counts(Struct, frozen=True):
    found: int
    clean: int
    excluded: list[Excluded]
    timelines: int
    """Clean episodes with a complete timeline."""
    partial_timelines: int


class Figures(Struct, frozen=True, kw_only=True):
    headlines: list[str]
    notes: list[str]
    """Cautions, each a sentence."""
    episodes: Counts
    score_scheme: ScoreScheme
    metrics: dict[str, MetricInfo]
    norms: list[Norms]
    flagged: list[Flagged]


class BatchFigures(Figures, frozen=True, kw_only=True):
    subject: str | None
    versions: list[SubjectFigures]
    policies: dict[str, PolicyFigures]
    matchups: list[Matchup]
    flag_counts: dict[str, int | None]
    """Episodes with each flag; None where this batch lacks what the flag needs."""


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
    """For each of `AbFigures.focus`."""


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
    """For each of `AbFigures.focus`."""


class Check(Struct, frozen=True):
    """One way in which the arms should be alike."""

    topic: str
    base: str
    cand: str
    matched: bool | None
    """None when the files do not say."""


class AbFigures(Figures, frozen=True, kw_only=True):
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
