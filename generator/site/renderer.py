"""The renderer: an archive's records and reasons to Markdown pages."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path

from msgspec.structs import replace

from generator.archive.layout import Archive
from generator.archive.reasons.matching import words_for
from generator.archive.reasons.parsing import Reasons, read_reasons
from generator.archive.records import storage
from generator.archive.records.schema import Head, Record
from generator.errors import BadFile, Warn
from generator.rendering import paths
from generator.rendering.paths import Pages
from generator.rendering.prose.passages import Prose
from generator.rendering.templates import Templates
from generator.reports.kinds import KINDS, default_title, load_record
from generator.reports.view import Report, report_pages
from generator.site.indexes import front_pages
from generator.site.ledger.pages import policy_pages
from generator.site.listed import Listed, list_reports
from generator.site.size import trimmed_reports

_PageMaker = Callable[[Archive, Mapping[str, Listed], Templates], Pages]


class Renderer:
    def __init__(self, archive: Archive, warn: Warn, *, preview: bool = False) -> None:
        """A `preview` goes on past a broken file, and says so on the page. Otherwise that is an error."""
        self.archive = archive
        self._warn = warn
        self._preview = preview

    @cached_property
    def templates(self) -> Templates:
        return Templates(self.archive.templates, preview=self._preview)

    def report(self, record: Record) -> Report:
        """A record together with what people wrote about it."""
        name, broken = record.head.name, None
        try:
            reasons = read_reasons(self.archive.reasons_path(name))
        except BadFile as error:
            self._survive(error)
            reasons, broken = Reasons(Path(error.path)), error
        words = words_for(record, reasons)
        for problem in filter(None, [record.stored.problem, *words.problems]):
            self._warn(str(problem))
        prose, edit_url = Prose(self.archive, record, words), self.archive.edit_url(reasons.path)
        return KINDS[record.head.kind].view()(record, words, prose, default_title(record.head), edit_url, broken)

    def stored_report(self, name: str, *, trimmed: bool) -> Report | None:
        """The archive's report of this name, or None if it is gone or a preview cannot load it."""
        try:
            return replace(self.report(load_record(self.archive.record_path(name))), trimmed=trimmed)
        except BadFile as error:
            self._survive(error)
            return None

    def heads(self) -> list[Head]:
        """The head of every report, the latest first."""
        found = []
        for path in self.archive.record_paths():
            try:
                found.append(storage.load_head(path))
            except BadFile as error:
                self._survive(error)
        return storage.latest_first(found)

    def site(self) -> Pages:
        """Every page."""
        heads = self.heads()
        pages = self._spanning(heads, front_pages, policy_pages)
        trimmed = trimmed_reports(self.archive, heads)
        for head in heads:
            if report := self.stored_report(head.name, trimmed=head.name in trimmed):
                pages |= report_pages(report, self.templates)
        return pages

    def front(self, heads: Sequence[Head], at_hand: Record | None = None) -> Pages:
        """The pages that span reports, for the disk. The record `at_hand` is not read again.

        They follow a change that has been saved, so another report's broken record gets only a warning.
        The policies' pages take long in a large archive, so they are kept current only once `render` has written them.
        """
        with_policies = (self.archive.content / paths.POLICIES).exists()
        also = [policy_pages] if with_policies else []
        return self._spanning(heads, partial(front_pages, at_hand=at_hand), *also, only_warn=True)

    def front_pages(self, heads: Sequence[Head]) -> Pages:
        """The home page, the indexes of reports and the glossary."""
        return self._spanning(heads, front_pages)

    def policy_pages(self, heads: Sequence[Head], only: str | None = None) -> Pages:
        """Each policy's page and their index, or `only` the one at this path."""
        return self._spanning(heads, partial(policy_pages, only=only))

    def _spanning(self, heads: Sequence[Head], *makers: _PageMaker, only_warn: bool = False) -> Pages:
        """Pages that span reports load some records in full. One that turns out to be gone or broken is left out."""
        listed = list_reports(self.archive, heads, self._warn)
        while True:
            try:
                made = [make(self.archive, listed, self.templates) for make in makers]
                return {path: page for pages in made for path, page in pages.items()}
            except BadFile as error:
                file = Path(error.path)
                if file.parent != self.archive.records or not listed.pop(file.stem, None):
                    raise
                self._survive(error, only_warn=only_warn)

    def _survive(self, error: BadFile, *, only_warn: bool = False) -> None:
        if not Path(error.path).exists():  # `rm` took it after it was listed
            return
        if not (self._preview or only_warn):
            raise error
        self._warn(str(error))
