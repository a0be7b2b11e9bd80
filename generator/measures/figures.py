"""What the analysis hands on. Records store these types, so a change here is a change of the record format.

This module imports nothing slow: listing and rendering need the types but not the arithmetic.
"""

from typing import Any, Literal

from msgspec import Struct

from generator.model.episode import Cause
from generator.model.timeline import Role
from generator.stats.types import Interval

Scope = Literal["crew", "imposter", "all"]
Family = Literal["core", "shown", "exploratory", "behaviour"]
"""How a metric is tested when it is not the target: towards the decision, not at all, or in a family of its own."""
ScoreScheme = Literal["win_points", "reward"]

SMALL_SAMPLE = 20
"""Fewer appearances in a role than this get a notice."""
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


class Tally(Struct, frozen=True, array_like=True, gc=False):
    wins: int = 0
    seats: int = 0
    games: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.wins + other.wins, self.seats + other.seats, self.games + other.games)


class Rating(Struct, frozen=True):
    value: float
    ci: Interval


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


class Topic(Struct, frozen=True):
    """What a report is about and what it decided, for its card."""

    subjects: list[str]
    versions: list[str]
    target: str | None = None
    decision: str | None = None
    warnings: list[str] = []


class Figures(Struct, frozen=True, kw_only=True):
    """What every kind of report stores. Each kind's schema adds its own."""

    headlines: list[str]
    notes: list[str]
    """Cautions, each a sentence."""
    episodes: Counts
    score_scheme: ScoreScheme
    metrics: dict[str, MetricInfo]
    norms: list[Norms]
    flagged: list[Flagged]
    from_format_1: bool = False
    """Whether the figures were worked out by the release that wrote format 1."""

    @property
    def topic(self) -> Topic:
        raise NotImplementedError

    @classmethod
    def upgrade_format_1(cls, record: dict[str, Any]) -> dict[str, Any]:
        """A format 1 record's keys, changed so that they fit this schema. Each kind extends it."""
        return record | {"from_format_1": True}
