"""The links in people's words that lead nowhere, and the images that cannot be shown, for `crewrift-gen check`."""

import os
import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import unquote

from generator import limits
from generator.archive.layout import Archive
from generator.archive.reasons.parsing import Reasons, ReasonsEntry
from generator.errors import BadFile
from generator.files import read_text
from generator.rendering import headings, paths
from generator.rendering.paths import Pages
from generator.rendering.prose.images import MEDIA_TYPES
from generator.rendering.prose.links import LinkTarget
from generator.rendering.prose.parsing import entries_with_links
from generator.site.disk import is_rendered
from generator.site.size import trimmed_reports

if TYPE_CHECKING:
    from generator.reports.view import Report

_IMAGE_RULE = (
    f"put it beside the reasons file, or give its path within the archive. It must be {', '.join(MEDIA_TYPES)} "
    f"and at most {limits.IMAGE_BYTES // limits.MIB} MiB"
)


def dead_links(archive: Archive) -> Iterator[BadFile]:
    """Each dead link and missing image in the archive's reasons files, with its line."""
    linking = {
        path.stem: entries for path in archive.record_paths() if (entries := entries_with_links(archive, path.stem))
    }
    if linking:
        check = _LinkCheck(archive)
        for name, entries in linking.items():
            yield from check.faults(name, entries)


class _LinkCheck:
    """Renders a report's pages only when a link names an anchor in them, so that `check` stays quick."""

    def __init__(self, archive: Archive) -> None:
        from generator.site.renderer import Renderer  # slow to import, and most archives have no links to check

        self._archive = archive
        self._renderer = Renderer(archive, lambda _: None, preview=True)  # `check` names broken files by itself
        self._heads = self._renderer.heads()
        self._trimmed = trimmed_reports(archive, self._heads)
        self._reports: dict[str, Report | None] = {}
        self._pages: dict[str, Pages] = {}

    def faults(self, name: str, entries: list[ReasonsEntry]) -> Iterator[BadFile]:
        """What is wrong with the links and images in these entries of a report's reasons file."""
        if (report := self._report(name)) is None:
            return
        reasons = report.words.reasons
        for entry in entries:
            passage = report.prose.convert(entry.key, entry.text, set())
            problems = [
                (image, f'the image "{unquote(image)}" is missing; {_IMAGE_RULE}') for image in passage.missing_images
            ]
            for written, target in passage.links:
                if why := self._why_dead(target):
                    problems.append((written, f'the link to "{unquote(written)}" is dead: {why}'))
            for written, problem in problems:
                yield BadFile(reasons.path, problem, _line_of(unquote(written), entry, reasons))

    def _why_dead(self, target: LinkTarget) -> str | None:
        if not self._exists(target.path):
            return f"the site has no {target.path}"
        if target.anchor and target.path.endswith(".md"):
            page = self._page(target.path)
            anchors = {id for _, id, _ in headings.headings(page)} | set(re.findall(r' id="([^"]+)"', page))
            if target.anchor not in anchors:
                return f"{target.path} has no heading #{target.anchor}"
        return None

    def _exists(self, path: str) -> bool:
        if self._is_own_file(path):
            return True
        if report := self._report_holding(path):
            episodes = (f"{report.entry(row).stem}.md" for row in report.paged)
            return posixpath.basename(path) in ("index.md", paths.CSV, *episodes)
        return path.count("/") < 2 and path in self._spanning_pages

    def _page(self, path: str) -> str:
        from generator.reports.view import report_pages

        if self._is_own_file(path):
            return read_text(self._archive.content / path)
        if report := self._report_holding(path):
            name = report.record.head.name
            if name not in self._pages:
                self._pages[name] = report_pages(report, self._renderer.templates)
            return self._pages[name][path]
        return self._spanning_pages[path]

    def _is_own_file(self, path: str) -> bool:
        """Whether content/ holds this file, other than as a rendered page, which may be out of date."""
        file = self._archive.content / path
        return not path.startswith("../") and os.path.isfile(file) and not is_rendered(self._archive.content, file)

    def _report_holding(self, path: str) -> "Report | None":
        folder = posixpath.dirname(path)
        report = self._report(posixpath.basename(folder)) if folder.count("/") == 1 else None
        return report if report and paths.report_folder(report.record.head) == folder else None

    def _report(self, name: str) -> "Report | None":
        if name not in self._reports:
            self._reports[name] = self._renderer.stored_report(name, trimmed=name in self._trimmed)
        return self._reports[name]

    @cached_property
    def _spanning_pages(self) -> Pages:
        """The home page, the indexes, the glossary and the policies' pages."""
        return self._renderer.front_pages(self._heads) | self._renderer.policy_pages(self._heads)


def _line_of(written: str, entry: ReasonsEntry, reasons: Reasons) -> int:
    place = reasons.source.find(written, entry.value_start, entry.end)
    return entry.line + reasons.source.count("\n", entry.start, max(place, 0))
