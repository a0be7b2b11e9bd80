"""The renderer: an archive's records and reasons to every page."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from generator.archive.layout import Archive
from generator.archive.reasons.matching import titles, words_for
from generator.archive.reasons.parsing import Reasons, read_reasons
from generator.archive.records import storage as record_file
from generator.archive.records.schema import Head, Record
from generator.errors import BadFile, Warn
from generator.rendering import paths
from generator.rendering.paths import Pages
from generator.rendering.prose.passages import Prose
from generator.rendering.templates import Templates
from generator.reports.kinds import KINDS, default_title, load_record
from generator.reports.view import Report, report_pages
from generator.site.indexes import Listed, front_pages
from generator.site.policies import policy_pages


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
        prose, edit_url = Prose(self.archive, record, words), self.archive.edit_url(reasons.path)
        return KINDS[record.head.kind].view()(record, words, prose, edit_url, broken, self.archive.config.site_url)

    def stored_report(self, path: Path) -> tuple[Head, str, Pages] | None:
        """A record's head, its written title and its pages."""
        try:
            report = self.report(load_record(path))
        except BadFile as error:
            self._survive(error)
            return None
        return report.record.head, report.text("title"), report_pages(report, self.templates)

    def site(self, reports: Sequence[tuple[Head, str, Pages] | None] | None = None) -> Pages:
        """Every page, from the results of `stored_report` where the caller has kept them."""
        if reports is None:
            reports = [self.stored_report(path) for path in self.archive.record_paths()]
        loaded = [report for report in reports if report]
        pages = self._spanning([head for head, _, _ in loaded], {head.name: title for head, title, _ in loaded}, True)
        for _, _, own in loaded:
            pages |= own
        return pages

    def front(self, heads: Sequence[Head]) -> Pages:
        """The pages that span reports, for the disk, without loading any report in full.

        Histories take long in a large archive, so they are only kept current once `render` has put them there.
        """
        histories = (self.archive.content / paths.POLICIES).exists()
        return self._spanning(heads, titles(self.archive, heads, self._warn), histories)

    def _spanning(self, heads: Sequence[Head], written: Mapping[str, str], histories: bool) -> Pages:
        listed = {h.name: Listed(h, written.get(h.name) or default_title(h)) for h in record_file.latest_first(heads)}
        pages = front_pages(self.archive, listed, self.templates)
        return pages | policy_pages(self.archive, listed, self.templates) if histories else pages

    def _survive(self, error: BadFile) -> None:
        if not self._preview:
            raise error
        self._warn(str(error))
