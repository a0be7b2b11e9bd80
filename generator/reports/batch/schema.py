"""What a batch's record stores. A change here is a change of the record format."""

from msgspec import Struct

from generator.measures.figures import Figures, Rating, Topic
from generator.model.timeline import Role
from generator.stats.types import Estimate, Interval

DEFAULT_PAGES = 50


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


class BatchFigures(Figures, frozen=True, kw_only=True):
    subject: str | None
    versions: list[SubjectFigures]
    policies: dict[str, PolicyFigures]
    matchups: list[Matchup]
    flag_counts: dict[str, int | None]
    """Episodes with each flag; None where this batch lacks what the flag needs."""
    max_pages: int = DEFAULT_PAGES

    @property
    def topic(self) -> Topic:
        return Topic([self.subject] if self.subject else [], [version.policy for version in self.versions])
