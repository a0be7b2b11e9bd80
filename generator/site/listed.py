"""A report as lists of reports show it: its card, with the title and the verdict that a person wrote."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from markupsafe import Markup
from msgspec.structs import replace

from generator.archive.layout import Archive
from generator.archive.reasons.parsing import read_for_listing
from generator.archive.reasons.verdicts import outdated_verdict
from generator.archive.records.schema import Card, Head
from generator.archive.records.storage import latest_first
from generator.errors import BadFile, Warn
from generator.measures.figures import Judgement
from generator.rendering import paths
from generator.rendering.prose.excerpts import excerpt_html
from generator.rendering.prose.links import Links
from generator.reports.kinds import default_title, load_record


@dataclass(frozen=True)
class Listed:
    head: Head
    title: str
    verdict: str
    """As it was typed. Empty if nobody has written one."""
    record_path: Path
    verdict_written_under: str | None
    """The decision under which the verdict was written, if the report's decision has turned since."""

    def verdict_html(self, folder: str, most: int) -> Markup:
        """About `most` characters of the verdict, for a page in this folder of content/."""
        return excerpt_html(self.verdict, most, Links(self.head, lambda: load_record(self.record_path)), folder)

    @property
    def card(self) -> Card:
        return self.head.card

    @cached_property
    def path(self) -> str:
        return paths.report_page(self.head)

    @property
    def baseline(self) -> str | None:
        return self.card.subjects[0] if self.card.decision else None

    @cached_property
    def judgements(self) -> list[Judgement]:
        """Each candidate's decision. A batch has none."""
        card = self.card
        if card.judgements or card.decision is None:
            return card.judgements
        wins = card.decision == "better" and not card.holds
        return [Judgement(card.subjects[-1], card.decision, card.holds, leads=True, wins=wins)]  # as in format 1

    @property
    def leader(self) -> Judgement:
        """The winner of an A/B run, or else its best candidate, held back by whatever holds the run back."""
        return replace(next(judgement for judgement in self.judgements if judgement.leads), holds=self.card.holds)


def list_reports(archive: Archive, heads: Iterable[Head], warn: Warn) -> dict[str, Listed]:
    """The reports by name, the latest first. A reasons file that cannot be read gets a warning."""
    listed = {}
    for head in latest_first(heads):
        try:
            reasons = read_for_listing(archive.reasons_path(head.name))
            title, verdict = reasons.text("title"), reasons.text("verdict")
            outdated = outdated_verdict(head.card, reasons)
        except BadFile as error:
            warn(str(error))
            title, verdict, outdated = "", "", None
        listed[head.name] = Listed(
            head, title or default_title(head), verdict, archive.record_path(head.name), outdated
        )
    return listed
