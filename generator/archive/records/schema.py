"""A report's stored facts. docs/formats.md describes the file."""

from typing import Literal

from msgspec import Struct, field

from generator.errors import BadFile
from generator.experiment.looks import SeenRun
from generator.experiment.results import BLOCKING_BEFORE_FORMAT_3
from generator.measures.figures import Figures, Judgement, Played
from generator.model.rows import EpisodeRow
from generator.model.tables import Tables

FORMAT: Literal[3] = 3


Requests = dict[str, int]
"""How many episodes each request asked for, by its id. Those whose id is unknown are added up under the empty key."""


class EarlierVerdict(Struct, frozen=True):
    """A person's verdict that stood when an update turned the decision."""

    checksum: int
    """Of its text."""
    decision: str
    """The decision that it was written under."""


class Card(Struct, frozen=True):
    """What indexes and the ledger need. It is on a record's first line, so they read no further."""

    subjects: list[str]
    """The batch's subject, if it has one, or each arm's policy."""
    versions: list[str]
    target: str | None
    decision: str | None
    warnings: list[str]
    folders: list[str]
    """The names of the folders that it was made from, without their paths."""
    first: int | None
    """The time of its oldest episode, in seconds since 1970."""
    last: int | None
    found: int
    clean: int
    flags: list[str]
    id_checksums: list[int] = field(name="marks")
    """A checksum of each clean episode's identity and id, which shows cheaply when two reports may share some."""
    winner: str | None = None
    crash_checksums: list[int] = field(name="crash_marks", default_factory=list)
    """The same for the excluded episodes in which a policy was at fault."""
    played: list[dict[str, Played]] = []
    """For each arm, by policy version. An episode in several arms counts in the first."""
    tallies: list[dict[str, list[tuple[int, int, int]]]] = []
    """Only from format 1, in place of `played`: the wins, seats and games as crew, and then as imposter."""
    hypothesis: str = ""
    judgements: list[Judgement] = []
    """Each candidate's own decision. Format 1 has none."""
    earlier_verdict: EarlierVerdict | None = None
    plan: str | None = None
    """The name of the plan that judged it."""
    games: list[str | None] = []
    """The games or variants that its clean episodes were of, the commonest first. None is for those that name none."""
    sequence: int = 0
    """Higher than that of each report on any of the same episodes that was judged before it. A record has no time of
    its own, so that making it again changes nothing."""
    runs: list[SeenRun] = []
    """The episodes that it has seen of each version that it is about, and the looks at them. Format 3 began these."""

    @property
    def holds(self) -> list[str]:
        """The warnings that keep the decision from being acted on."""
        held = next((judgement.holds for judgement in self.judgements if judgement.leads), BLOCKING_BEFORE_FORMAT_3)
        return [key for key in self.warnings if key in held or key == "interim"]

    def judged_run(self, policy: str) -> SeenRun | None:
        """A candidate's run, with this report's look at it and the earlier ones. None before format 3."""
        return next((run for run in self.runs if run.own_look and policy in run.policies), None)

    @property
    def decision_label(self) -> str:
        """The decision, with whatever keeps it from being acted on."""
        return ", ".join([self.decision or "", *self.holds])


class Head(Struct, frozen=True):
    """A record's first line."""

    format: int
    kind: str
    name: str
    card: Card


class Stored(Struct, frozen=True):
    """The episodes behind a report's figures."""

    tables: Tables
    links: dict[str, str] = {}
    """Minted replay links, by identity."""
    aliases: dict[str, int] = {}
    """The episode of each key in the reasons file that a later download made ambiguous, or gave to another episode."""
    requests: list[Requests] = []
    """For each arm, the requests that were ever downloaded into it. Formats 1 and 2 have none."""
    problem: BadFile | None = None
    """Why the side file could not give all that it should. Whoever opens the record for a user says so."""

    @property
    def rows(self) -> list[EpisodeRow]:
        return self.tables.episodes

    def link(self, row: EpisodeRow) -> str | None:
        return self.links.get(row.identity) or row.link


class Record(Struct, frozen=True):
    head: Head
    figures: Figures
    stored: Stored
