"""The renderer: an archive's records and reasons to every page."""

from collections.abc import Sequence
from pathlib import Path

from generator.archive import record_file
from generator.archive.layout import Archive
from generator.archive.reasons import Reasons, read_reasons
from generator.archive.record import Head, Record
from generator.archive.words import titles, words_for
from generator.errors import BadFile, Warn
from generator.pages.front import front_pages
from generator.pages.report import Pages, Report, report_pages
from generator.pages.templates import Templates


class Renderer:
    def __init__(self, archive: Archive, warn: Warn, *, preview: bool = False) -> None:
        """A `preview` goes on past a broken file, and says so on the page. Otherwise that is an error."""
        self.archive = archive
        self.templates = Templates(archive.templates)
        self._warn = warn
        self._preview = preview

    def report(self, record: Record) -> Report:
        name, broken = record.head.name, None
        try:
            reasons = read_reasons(self.archive.reasons_path(name))
        except BadFile as error:
            self._survive(error)
            reasons, broken = Reasons(Path(error.path)), error
        words = words_for(record, reasons)
        for problem in words.problems:
            self._warn(str(problem))
        return Report(record, words, self.archive.edit_url(reasons.path), broken)

    def stored_report(self, path: Path) -> tuple[Head, str, Pages] | None:
        """A record's head, its written title and its pages."""
        try:
            report = self.report(record_file.load(path))
        except BadFile as error:
            self._survive(error)
            return None
        return report.record.head, report.text("title"), report_pages(report, self.templates)

    def site(self, reports: Sequence[tuple[Head, str, Pages] | None] | None = None) -> Pages:
        """Every page, from the results of `stored_report` where the caller has kept them."""
        if reports is None:
            reports = [self.stored_report(path) for path in self.archive.record_paths()]
        loaded = [report for report in reports if report]
        heads = record_file.latest_first([head for head, _, _ in loaded])
        pages = front_pages(self.archive, heads, {head.name: title for head, title, _ in loaded}, self.templates)
        for _, _, own in loaded:
            pages |= own
        return pages

    def front(self, heads: Sequence[Head]) -> Pages:
        """The pages that span reports, without loading any report in full."""
        return front_pages(self.archive, heads, titles(self.archive, heads, self._warn), self.templates)

    def _survive(self, error: BadFile) -> None:
        if not self._preview:
            raise error
        self._warn(str(error))
