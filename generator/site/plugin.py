"""The MkDocs plugin: hands the renderer's pages over in memory, so a build is always current."""

import re
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, CombinedEvent, event_priority, get_plugin_logger
from mkdocs.structure.files import File, Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page
from mkdocs.utils.templates import TemplateContext
from msgspec.structs import replace

from generator.archive.layout import RENDERED, Archive
from generator.errors import CrewriftError
from generator.rendering.paths import Pages
from generator.site import assets
from generator.site.disk import is_rendered
from generator.site.renderer import Renderer
from generator.site.reuse import Reuse

log = get_plugin_logger("crewrift")
_UNSEARCHED = re.compile("<!-- search ends here -->.*", re.DOTALL)
"""An episode is found by its opening. Its chat and its neighbours' names would only bury the right result."""


class CrewriftPlugin(BasePlugin):  # type: ignore[no-untyped-call, type-arg]
    def __init__(self) -> None:
        self._reuse: Reuse | None = None
        self._whole: str | None = None

    def on_startup(self, *, command: str, dirty: bool) -> None:
        """Having this event makes MkDocs keep one plugin object for all the builds of a `serve`."""
        self._reuse = Reuse() if command == "serve" else None

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> Files:
        try:
            archive = Archive.at(Path(config.config_file_path))
            pages = self._pages(archive, config)
        except CrewriftError as error:
            raise PluginError(str(error)) from None
        config.watch += [str(path) for path in (archive.reasons, archive.templates) if path.is_dir()]

        for file in list(files):
            if file.src_uri.startswith(RENDERED) and is_rendered(archive.content, archive.content / file.src_uri):
                files.remove(file)
        for path, text in pages.items():
            if path not in files.src_uris:  # a user's own page stands
                files.append(File.generated(config, path, content=text.encode()))
        return files

    def on_nav(self, nav: Navigation, /, *, config: MkDocsConfig, files: Files) -> None:
        if self._reuse:
            self._reuse.keep_pages(config, files, nav)

    def _pages(self, archive: Archive, config: MkDocsConfig) -> Pages:
        # MkDocs has resolved `!ENV` in these. Its default edit_uri names the branch `master`, so that one is not taken.
        edit_uri = archive.config.edit_uri and config.edit_uri
        archive = Archive(archive.root, replace(archive.config, repo_url=config.repo_url, edit_uri=edit_uri))
        renderer = Renderer(archive, log.warning, preview=self._reuse is not None)
        pages = renderer.site(self._reuse.reports(renderer) if self._reuse else None)
        return pages | {assets.PATH: assets.chart_script()}

    @event_priority(50)
    def _show_search_the_opening(self, context: TemplateContext, /, *, page: Page, **_: Any) -> None:
        self._whole, page.content = page.content, _UNSEARCHED.sub("", page.content or "")

    @event_priority(-50)
    def _restore(self, context: TemplateContext, /, *, page: Page, **_: Any) -> None:
        page.content = self._whole

    on_page_context = CombinedEvent(_show_search_the_opening, _restore)
