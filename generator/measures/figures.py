"""What the analysis hands on. Records store these types, so a change here is a change of the record format.

This module imports nothing slow: listing and rendering need the types but not the arithmetic.
"""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from generator.model.episode import Cause
from generator.model.timeline import Role
from generator.stats.types import Estimate, Interval

Scope = Literal["crew", "imposter", "all"]
Family = Literal["core", "shown", "exploratory", "behaviour"]
"""How a metric is tested when it is not the target: towards the decision, not at all, or in a family of its own."""
Unit = Literal["ticks", "seconds", "px", "px/s", "per minute"]
ScoreScheme = Literal["win_points", "reward"]
Pick = Literal["best", "typical", "worst", "changed", "rarest_flag", "own_timeout"]

SMALL_SAMPLE = 20
"""Fewer appearances in a role than this get a notice."""
RATING_GAMES = 400


class MetricInfo(Struct, frozen=True, omit_defaults=True):
    """A metric's declaration less its formula, so that a record explains itself."""

    label: str
    roles: tuple[Scope, ...]
    better: Literal["higher", "lower"] | None
    rate: bool
    family: Family
    unit: Unit | None = None
    """Of its values. Pages show ticks as seconds."""
    room: str | None = None
    """For a generated measure of one room, that room."""
    own: bool = False
    """Whether a user declared it."""


class Wins(Struct, frozen=True, array_like=True):
    """A policy version's wins in one role, in a form that adds up over reports and still gives the right interval."""

    games: list[tuple[int, int, int]] = []
    """Its seats in a game, how many of them won, and the number of such games."""
    field_wins: int = 0
    field_seats: int = 0

    @property
    def field(self) -> float | None:
        """The field's win rate, or None if there is no field."""
        return self.field_wins / self.field_seats if self.field_seats else None


class Played(Struct, frozen=True, array_like=True):
    """What one policy version played in a set of episodes."""

    games: int = 0
    """The clean episodes that it was in, however many seats it had."""
    crashes: int = 0
    """The excluded episodes in which its seat timed out or was blamed."""
    first: int | None = None
    """The time of the oldest of those episodes, in seconds since 1970."""
    last: int | None = None
    crew: Wins = Wins()
    imposter: Wins = Wins()

    def wins(self, role: Role) -> Wins:
        return self.crew if role == "crew" else self.imposter


class Judgement(Struct, frozen=True, array_like=True):
    """The tool's decision on one candidate."""

    policy: str
    decision: str
    holds: list[str]
    """The warnings that keep it from being acted on."""
    leads: bool = False
    """Whether it is its run's winner, or else did best on the first primary metric."""
    wins: bool = False

    @property
    def decision_label(self) -> str:
        """Such as `better (interim)`."""
        return f"{self.decision} ({', '.join(self.holds)})" if self.holds else self.decision

    @property
    def tone(self) -> str:
        """`good`, `bad` or empty."""
        if self.decision in ("worse", "mixed"):
            return "bad"
        return "good" if self.decision == "better" and not self.holds else ""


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


class Occurrence(Struct, frozen=True, array_like=True, gc=False):
    """One row of a measure: a moment in one seat's game."""

    metric: str
    tick: int
    ticks: int
    """How long it lasted."""
    value: float
    high: bool
    """Whether it raises the measure, or lowers it."""
    room: str | None
    """Where the seat was, with CORRIDORS for a corridor. None where that is not known."""
    other_slot: int | None


class Example(Struct, frozen=True, gc=False):
    """One seat of one game that shows a metric well."""

    metric: str
    row: int
    """The episode's number in the tables."""
    slot: int
    value: float
    """The seat's own value of the metric."""
    par: float | None = None
    """The figure that the value is set against, such as the field's."""
    moment: str | None = None
    """Only from format 2, in place of `shown`: the kind of event at `tick`."""
    tick: int | None = None
    """From when to watch. None for a game without events."""
    per: float | None = None
    """The denominator of `value`, where it has one."""
    shown: Occurrence | None = None
    """What there is to see at `tick`. It may be a row of another measure, such as a stall for a game with few tasks."""

    @property
    def is_timed(self) -> bool:
        """Whether `tick` is a moment that shows it, and not merely the start of play."""
        return bool(self.shown or self.moment)


class SeatFlag(Struct, frozen=True, omit_defaults=True, gc=False):
    """A flag on a seat. Some flags keep a figure with it: what was measured, its value, and what is usual."""

    flag: str
    slot: int
    feature: str | None = None
    value: float | None = None
    median: float | None = None


class Flagged(Struct, frozen=True, omit_defaults=True, gc=False):
    """An episode that a report lists as worth watching, and the facts for which it was chosen."""

    episode_dir: str
    episode_id: str | None
    flags: list[str]
    draft: str
    """For users' programs. Pages word it afresh from the facts."""
    viewer_url: str | None
    row: int
    """The episode's number in the tables."""
    slot: int | None = None
    """The seat that it was chosen for."""
    marks: list[SeatFlag] = []
    """For each flag, a seat that has it."""
    examples: list[Example] = []
    """The metrics that it was chosen to show."""
    page: bool = False
    place: int = 0
    """On the shortlist, from 1."""
    arm: int = 0
    pick: Pick | None = None
    """In a comparison, what it was chosen as."""
    why: list[tuple[str, str]] = []
    """Only from format 1, which stored a sentence for each flag in place of its mark."""


class Excluded(Struct, frozen=True, gc=False):
    episode_dir: str
    cause: Cause


class EpisodeCounts(Struct, frozen=True):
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
    plan: str | None = None
    winner: str | None = None
    hypothesis: str = ""
    judgements: list[Judgement] = []


class StoredEstimate(NamedTuple):
    metric: str
    role: Scope
    estimate: Estimate
    field: float | None = None
    """The field's value, where the report has it."""


class Figures(Struct, frozen=True, kw_only=True):
    """What every kind of report stores. Each kind's schema adds its own."""

    episodes: EpisodeCounts
    score_scheme: ScoreScheme
    metrics: dict[str, MetricInfo]
    flagged: list[Flagged]
    unflagged: list[Flagged] = []
    """The episodes that a batch lists only as examples. Users' programs expect a flag on each of its `flagged`."""
    norms: list[Norms] = []
    """For the policies that episode pages are about. Storing them spares each build of the site the arithmetic."""
    from_format_1: bool = False
    """Whether the figures were worked out by the release that wrote format 1."""

    @property
    def listed(self) -> list[Flagged]:
        """Every episode that was chosen for watching, with a flag or without."""
        return [*self.unflagged, *self.flagged]

    @property
    def topic(self) -> Topic:
        raise NotImplementedError

    def estimates(self, policy: str, arm: int) -> Iterator[StoredEstimate]:
        """Every metric that it stores for a policy version in an arm."""
        raise NotImplementedError

    @classmethod
    def upgrade_format_1(cls, record: dict[str, Any]) -> dict[str, Any]:
        """A format 1 record's keys, changed so that they fit this schema. Each kind extends it."""
        return record | {"from_format_1": True, "flagged": list(map(_upgrade_flagged, record["flagged"]))}


def _upgrade_flagged(item: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had a pick in words, such as "Best as crew", and named only the seat of the first flag."""
    pick = item.get("pick", "").partition(" as ")[0].lower().replace(" ", "_") or None
    chosen_for_flag = pick in (None, "rarest_flag", "own_timeout") and "slot" in item
    marks = [{"flag": item["flags"][0], "slot": item["slot"]}] if chosen_for_flag else []
    return item | {"pick": pick, "marks": marks}
