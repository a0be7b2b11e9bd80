"""What a batch's record stores. A change here is a change of the record format."""

from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from generator.measures.figures import Example, Figures, Rating, Scope, StoredEstimate, Topic
from generator.model.episode import ROLES
from generator.model.rows import Winner
from generator.model.timeline import Ending, Role
from generator.reports.batch import format_1
from generator.stats.types import UNKNOWN, Estimate, Interval

DEFAULT_PAGES = 50

FindingKind = Literal["behaviour", "outcome"]
Cut = Literal["seat", "partner"]


class RoleFigures(Struct, frozen=True):
    """Every metric over a set of seats in one role."""

    seats: int
    wins: int | None
    metrics: dict[str, Estimate]
    rating: Rating | None = None
    field_wins: Estimate = UNKNOWN
    """For a policy with enough games to test, the win rate of its own field in this role."""


class PolicyFigures(Struct, frozen=True, omit_defaults=True):
    ops_failures: int
    ops: Estimate
    crew: RoleFigures
    imposter: RoleFigures
    both: RoleFigures
    pooled_over: tuple[str, ...] = ()
    """The games or variants that these figures add together, if there are several."""

    def role(self, role: Scope) -> RoleFigures:
        return {"crew": self.crew, "imposter": self.imposter, "all": self.both}[role]


class Matchup(Struct, frozen=True, gc=False, omit_defaults=True):
    policy: str
    role: Role
    opponent: str
    wins: int
    games: int
    pooled_over: tuple[str, ...] = ()
    """As in `PolicyFigures`."""


class Finding(Struct, frozen=True):
    """A difference between the subject and the field that holds among all the tests. Its keys are public."""

    policy: str
    role: Scope
    """`all` only for the test of whether its two win rates add up to 100%."""
    metric: str
    kind: FindingKind
    good: bool | None
    """For an outcome, whether the subject is on the better side. A behaviour is never called a strength: it is False
    on a declared bad side, and otherwise None."""
    value: float
    field: float
    ci: Interval
    """Of `value` less `field`."""
    p: float
    """Adjusted for the other tests of its kind."""
    room: str | None = None
    examples: list[str] = []
    """The names of episodes' folders."""
    label: str = ""
    related: list[str] = []
    """The keys of the other behaviours that move with it."""
    game: str | None = None
    """The game or variant that it was found in, where a batch has several."""

    @property
    def is_higher(self) -> bool:
        return self.value > self.field

    @property
    def tone(self) -> str:
        """`good`, `bad` or empty."""
        return {True: "good", False: "bad", None: ""}[self.good]


class RoomShare(Struct, frozen=True, gc=False):
    """The share of their lives that the subject's seats and the field's spent stalled in one room."""

    room: str
    own: float
    field: float


class Illustration(Struct, frozen=True):
    """What a page shows beside a finding."""

    examples: list[Example]
    rooms: list[RoomShare] = []
    """The room in which the subject exceeds the field the most comes first."""
    also: dict[str, bool] = {}
    """The related behaviours that its sentence tells, and whether each is higher than the field's."""


class WinSum(Struct, frozen=True):
    """A policy's win rate as crew plus its win rate as imposter, in games that it either won or lost."""

    value: float
    ci: Interval
    left_out: int
    """Its games that were drawn, or in which it sat on both sides."""


class SeatFigures(Struct, frozen=True):
    slot: int
    ops: Estimate
    crew_wins: Estimate
    tasks: Estimate
    imposter_wins: Estimate
    kills: Estimate


class RoomCount(Struct, frozen=True):
    room: str
    deaths: int
    kills: int


class EndingCount(Struct, frozen=True, gc=False):
    """How many games ended in one way."""

    policy: str | None
    """A version of the subject, or None for the games without it."""
    role: Role | None
    ended_by: Ending
    winner: Winner
    games: int


class EarlierClaim(Struct, frozen=True):
    """A strength or weakness from format 1, whose field held the subject's opponents."""

    metric: str
    role: Role
    strength: bool
    own: Estimate
    field: Estimate
    examples: list[int]


class SubjectFigures(Struct, frozen=True):
    """One version of the subject."""

    policy: str
    by_seat: list[SeatFigures]
    by_partner: list[tuple[str, Estimate]]
    by_kills: list[tuple[int, Estimate]]
    places: list[RoomCount]
    uneven: list[Cut] = []
    """The cuts whose rows differ beyond chance."""
    against_itself: dict[Role, int] = {}
    """How many of its seats in each role had the subject on the other side."""
    detectable: dict[Role, dict[str, float]] = {}
    """For each metric that was tested, the gap from the field that would be found about four times in five."""
    win_sum: WinSum | None = None
    """Only where that was tested, because too few games were without the subject."""
    claims: list[EarlierClaim] = []


class GameFigures(Struct, frozen=True):
    """One game or variant's part of a batch that has several. Each field is as in `BatchFigures`."""

    name: str
    clean: int
    field: dict[Role, RoleFigures]
    versions: list[SubjectFigures]
    """With no cuts."""
    policies: dict[str, PolicyFigures]
    games_won: dict[Role, int]
    matchups: list[Matchup] = []


class BatchFigures(Figures, frozen=True, kw_only=True):
    subject: str | None
    findings: list[Finding]
    """The behaviours and then the outcomes, each with the largest effect first."""
    illustrations: list[Illustration]
    """One for each finding."""
    field: dict[Role, RoleFigures]
    """The subject's field, which all its versions share."""
    versions: list[SubjectFigures]
    policies: dict[str, PolicyFigures]
    matchups: list[Matchup]
    games_won: dict[Role, int]
    endings: list[EndingCount]
    in_other_scheme: int = 0
    """Clean episodes that Score leaves out, because they are not in `score_scheme`."""
    from_rewards: int = 0
    """Clean episodes of which only each seat's reward is known."""
    without_quota: int = 0
    """Other clean episodes, whose files do not say how many tasks a crewmate had."""
    flag_counts: dict[str, int | None]
    """Episodes with each flag; None where this batch lacks what the flag needs."""
    max_pages: int = DEFAULT_PAGES
    with_snapshots: int | None = None
    """Clean episodes with positions and line of sight. None in formats 1 and 2, which never read them."""
    games: tuple[GameFigures, ...] = ()
    """Where its episodes are of several games or variants, each one's figures, the commonest first. Findings are then
    made within a game, and only the fields above add the games together."""

    def in_game(self, name: str | None) -> "BatchFigures":
        """The figures and findings of one of its `games`, as if that were the whole batch. None is the whole batch."""
        if name is None:
            return self
        game = next(game for game in self.games if game.name == name)
        kept = [index for index, finding in enumerate(self.findings) if finding.game == name]
        return replace(
            self,
            episodes=replace(self.episodes, clean=game.clean),
            findings=[self.findings[index] for index in kept],
            illustrations=[self.illustrations[index] for index in kept],
            field=game.field,
            versions=game.versions,
            policies=game.policies,
            matchups=game.matchups,
            games_won=game.games_won,
            games=(),
        )

    def illustration(self, finding: Finding) -> Illustration:
        return self.illustrations[self.findings.index(finding)]

    @property
    def topic(self) -> Topic:
        return Topic([self.subject] if self.subject else [], [version.policy for version in self.versions])

    def estimates(self, policy: str, arm: int) -> Iterator[StoredEstimate]:
        # Only the subject's field is stored, and format 1 defined it otherwise.
        has_field = not self.from_format_1 and any(version.policy == policy for version in self.versions)
        for role in ROLES if policy in self.policies else ():
            for key, estimate in self.policies[policy].role(role).metrics.items():
                yield StoredEstimate(key, role, estimate, self.field[role].metrics[key].value if has_field else None)

    def version(self, policy: str) -> SubjectFigures:
        return next(version for version in self.versions if version.policy == policy)

    @classmethod
    def upgrade_format_1(cls, record: dict[str, Any]) -> dict[str, Any]:
        return super().upgrade_format_1(record | format_1.added_facts(record))


def by_importance(findings: list[Finding]) -> list[Finding]:
    """The findings in the order in which they are told, and get pages for their examples.

    Strengths come last, and the leading one of each version and role comes before any second one.
    """
    leaders: dict[object, Finding] = {}
    for finding in findings:
        leaders.setdefault((finding.game, finding.policy, finding.role, bool(finding.good)), finding)
    leading = list(leaders.values())
    return sorted(findings, key=lambda finding: (bool(finding.good), finding not in leading))
