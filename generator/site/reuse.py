"""Under `mkdocs serve`, keeps what an edit has not changed.

MkDocs' own `--dirty` would skip unchanged pages, but it drops them from the search index. Here every page still goes
through the build, and only rendering a report and converting its Markdown are skipped.
"""

from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page

from generator.archive.records.schema import Head
from generator.rendering.paths import Pages
from generator.site.renderer import Renderer

_Converted = dict[str, tuple[str | None, dict[str, Any]]]
_Report = tuple[Head, str, Pages] | None


class Reuse:
    def __init__(self) -> None:
        self._setup: object = None
        self._reports: dict[Path, tuple[object, _Report]] = {}
        self._converted: _Converted = {}

    def reports(self, renderer: Renderer) -> list[_Report]:
        archive = renderer.archive
        setup = [_state(path) for path in (*archive.root.glob("mkdocs.y*ml"), *archive.templates.rglob("*.j2"))]
        if setup != self._setup:
            self._setup, self._reports, self._converted = setup, {}, {}
        reasons: dict[str, list[bytes]] = {}
        for path in archive.reasons_paths():
            reasons.setdefault(path.stem, []).append(path.read_bytes())
        known, self._reports = self._reports, {}
        for path in archive.record_paths():
            state = _state(path), reasons.get(path.stem)
            unchanged = path in known and known[path][0] == state
            self._reports[path] = known[path] if unchanged else (state, renderer.stored_report(path))
        return [report for _, report in self._reports.values()]

    def keep_pages(self, config: MkDocsConfig, files: Files, nav: Navigation) -> None:
        """The few pages that the nav holds stay as MkDocs made them."""
        in_nav = {page.file.src_uri for page in nav.pages}
        for file in files.documentation_pages():
            if file.generated_by == "crewrift" and file.src_uri not in in_nav:
                _KeptPage(file, config, self._converted)


def _state(path: Path) -> tuple[Path, int, int]:
    status = path.stat()
    return path, status.st_mtime_ns, status.st_size


class _KeptPage(Page):
    def __init__(self, file: File, config: MkDocsConfig, converted: _Converted) -> None:
        super().__init__(None, file, config)
        self._converted = converted

    def render(self, config: MkDocsConfig, files: Files) -> None:
        markdown, results = self._converted.get(self.file.src_uri, (None, {}))
        if markdown != self.markdown:
            before = dict(vars(self))
            super().render(config, files)
            results = {name: value for name, value in vars(self).items() if before.get(name) is not value}
            results["links_to_anchors"] = None  # checked in this build; keeping it would keep the build's files
            self._converted[self.file.src_uri] = self.markdown, results
        else:
            vars(self).update(results)
