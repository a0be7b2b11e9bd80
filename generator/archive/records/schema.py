"""A report's stored facts. docs/formats.md describes the file."""

from typing import Literal

from msgspec import Struct

from generator.measures.figures import HOLDS, AbFigures, BatchFigures, Decision, Tally
from generator.model.episode import Cause
from generator.model.links import offline_link
from generator.model.timeline import GameMap, Timeline
from generator.text import listing

FORMAT = 1
Kind = Literal["batch", "ab"]
Column = tuple[int | None, ...] | None


class Row(Struct, array_like=True, frozen=True, gc=False):
    """One episode and its seats. A record is published, so these are all the fields that it ever holds."""

    dir: str
    identity: str
    own_id: str | None
    """The id in episode.json; empty when that is the identity."""
    own_key: str
    """The key in the reasons file; empty when that is the folder's name."""
    cause: Cause | None
    created: int | None
    arm: int
    coworld_id: str | None
    replay_url: str | None
    policies: tuple[int, ...]
    """Indexes into `Stored.names`."""
    roles: str
    wins: str
    scores: tuple[float | None, ...]
    tasks: Column
    kills: Column
    votes: Column
    skips: Column
    missed_votes: Column
    at_fault: tuple[int, ...]
    tasks_per_player: int | None

    @property
    def id(self) -> str | None:
        return self.identity if self.own_id == "" else self.own_id

    @property
    def key(self) -> str:
        return self.own_key or self.dir

    @property
    def link(self) -> str | None:
        return offline_link(self.coworld_id, self.replay_url, self.identity, self.id)


class Card(Struct, frozen=True):
    """What indexes and history need. It is on a record's first line, so they read no further."""

    subjects: list[str]
    """The batch's subject, if it has one, or the baseline and the candidate."""
    versions: list[str]
    target: str | None
    decision: Decision | None
    warnings: list[str]
    headlines: list[str]
    folders: list[str]
    first: int | None
    last: int | None
    found: int
    clean: int
    flags: list[str]
    tallies: list[dict[str, tuple[Tally, Tally]]]
    """For each arm. An episode in both counts in the first."""
    marks: list[int]
    """A checksum of each clean episode's identity and id, which shows cheaply when two reports may share some."""

    @property
    def standing(self) -> str:
        """The decision, with whatever keeps it from being acted on."""
        return ", ".join([self.decision or "", *(key for key in HOLDS if key in self.warnings)])


class Head(Struct, frozen=True):
    format: int
    kind: Kind
    name: str
    card: Card

    @property
    def default_title(self) -> str:
        card = self.card
        if self.kind == "ab":
            base, cand = card.subjects
            return f"{cand} against {'itself' if base == cand else base}"
        folders = listing(card.folders, most=2)
        return f"{listing(card.versions, most=3)} in {folders}" if card.versions else f"The field in {folders}"


class Told(Struct, frozen=True):
    timeline: Timeline
    map: int | None = None
    """An index into `Stored.maps`."""


class Stored(Struct, frozen=True):
    names: list[str]
    rows: list[Row]
    links: dict[str, str] = {}
    """Minted replay links, by identity."""
    maps: list[GameMap] = []
    """The report's commonest map comes first."""
    timelines: dict[str, Told] = {}
    """By identity."""
    aliases: dict[str, int] = {}
    """The row of each key in the reasons file that a later download made ambiguous, or gave to another episode."""

    def link(self, row: Row) -> str | None:
        return self.links.get(row.identity) or row.link

    def policies(self, row: Row) -> list[str]:
        return [self.names[code] for code in row.policies]


class Record(Struct, frozen=True):
    head: Head
    figures: BatchFigures | AbFigures
    stored: Stored
