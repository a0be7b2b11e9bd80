"""A report as lists of reports show it: its card, with the title and the verdict that a person wrote."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from markupsafe import Markup
from msgspec import Struct
from msgspec.structs import replace

from generator.archive.layout import Archive
from generator.archive.reasons.parsing import read_for_listing
from generator.archive.reasons.verdicts import outdated_verdict
from generator.archive.records.schema import Card, Head
from generator.archive.records.storage import latest_first
from generator.errors import BadFile, Warn
from generator.experiment.looks import Failure, Look
from generator.measures.figures import Judgement
from generator.rendering import paths
from generator.rendering.prose.excerpts import excerpt_html, excerpt_text
from generator.rendering.prose.links import Links
from generator.reports.comparison.gate_wording import look_in_words
from generator.reports.kinds import default_title, load_record
from generator.text import count, listing

_LONGEST_IN_TERMINAL = 160
"""Characters of a verdict."""
_MOST_CAVEATS = 3
"""Of each kind, in a table's cell. The report has them all."""


class Listed(Struct, frozen=True, dict=True):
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
    def verdict_text(self) -> str:
        """The start of the verdict, for a table in the terminal."""
        outdated = f"Outdated (written under {self.verdict_written_under}): " if self.verdict_written_under else ""
        return outdated + excerpt_text(self.verdict, _LONGEST_IN_TERMINAL)

    @property
    def card(self) -> Card:
        return self.head.card

    @property
    def games(self) -> list[str]:
        return named_games(self.card)

    @cached_property
    def path(self) -> str:
        return paths.report_page(self.head)

    @property
    def baseline(self) -> str | None:
        return self.card.subjects[0] if self.card.decision else None

    def names_of(self, policy: str) -> tuple[str, ...]:
        """Every name under which an arm's build played in this report."""
        return next((run.policies for run in self.card.runs if policy in run.policies), (policy,))

    @cached_property
    def judgements(self) -> list[Judgement]:
        """Each candidate's decision. A batch has none."""
        card = self.card
        if card.decision is None:
            return []
        if not card.judgements:  # as in format 1
            wins = card.decision == "better" and not card.holds
            return [Judgement(card.subjects[-1], card.decision, card.holds, leads=True, wins=wins)]
        return [replace(judgement, holds=self._holds_on(judgement)) for judgement in card.judgements]

    def _holds_on(self, judgement: Judgement) -> list[str]:
        """The leader stands for the run, and no arm's decision is final until every arm has finished."""
        of_the_run = [hold for hold in self.card.holds if judgement.leads or hold == "interim"]
        return list(dict.fromkeys([*judgement.holds, *of_the_run]))

    def failed_checks(self, judgement: Judgement) -> list[Failure]:
        """The harms that this run showed of a candidate, and the guards that it failed. Format 3 began these."""
        run = self.card.judged_run(judgement.policy)
        return list(run.own_look.failures) if run and run.own_look else []

    def earlier_looks(self, judgement: Judgement) -> list[Look]:
        """The other finished judgements of a candidate's episodes, in any report, the oldest first."""
        run = self.card.judged_run(judgement.policy)
        return run.earlier_looks if run else []

    def caveats(self, judgement: Judgement) -> list[str]:
        """What must be read with a candidate's decision, in sentences: its failed checks, and the earlier looks."""
        guards, harms = [], []
        for failure in self.failed_checks(judgement):
            if failure.guard:
                guards.append(failure.guard + ("" if failure.firm else " (narrowly)"))
            else:
                harms.append(failure.metric + ("" if failure.role == "all" else f" as {failure.role}"))
        lists = {"Failed guards" if len(guards) > 1 else "Failed guard": guards, "Got worse": harms}
        if (run := self.card.judged_run(judgement.policy)) and run.own_look:
            lists["Not passed"] = [check.name for check in run.own_look.unmet]
        sentences = [f"{heading}: {listing(items, most=_MOST_CAVEATS)}." for heading, items in lists.items() if items]
        looks = list(dict.fromkeys(map(look_in_words, self.earlier_looks(judgement))))
        if untold := len(looks[:-_MOST_CAVEATS]):
            sentences.append(f"{count(untold, 'earlier look')} came before these.")
        return sentences + [f"An earlier look: {look}." for look in looks[-_MOST_CAVEATS:]]

    @property
    def leader(self) -> Judgement:
        """The winner of an A/B run, or else its best candidate."""
        return next(judgement for judgement in self.judgements if judgement.leads)

    @property
    def winner(self) -> str | None:
        return next((judgement.policy for judgement in self.judgements if judgement.wins), None)


def named_games(card: Card) -> list[str]:
    """The games or variants that a report's episodes name, the commonest first."""
    return [game for game in card.games if game]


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
