"""The MkDocs plugin. MkDocs builds the user's own pages, and `Website` writes ours beside them.

Ours skip MkDocs' page-by-page pipeline, whose work would grow with the archive on every build.
"""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import click
from jinja2 import Environment
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin, CombinedEvent, event_priority, get_plugin_logger
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page
from mkdocs.utils.templates import TemplateContext

from generator.archive.layout import Archive
from generator.errors import CrewriftError
from generator.garbage import collecting_rarely
from generator.site import search
from generator.site.fingerprint import program_fingerprint
from generator.site.markup import Article
from generator.site.output import Output, bring_reports_back, set_reports_aside
from generator.site.own_files import OwnFiles
from generator.site.preview import Preview
from generator.site.shell import Shells
from generator.site.watching import Watcher
from generator.site.website import FRONT_PAGES, Website
from generator.text import listing

log = get_plugin_logger("crewrift")
_FIRST, _LAST = 1000, -1000
"""Priorities of event handlers, beyond the range that other plugins use."""


class CrewriftPlugin(BasePlugin):  # type: ignore[no-untyped-call, type-arg]
    """Its handlers stand in the order in which MkDocs calls them. One object lasts for all the builds of a `serve`."""

    def __init__(self) -> None:
        self._serving = False
        self._options: dict[str, Any] = {}
        """What MkDocs' command line was given."""
        self._preview: Preview | None = None
        self._own_files = OwnFiles()

    def on_startup(self, *, command: str, dirty: bool) -> None:
        program_fingerprint()  # now, while the code on disk is the code that runs
        self._serving = command == "serve"
        invocation = click.get_current_context(silent=True)
        self._options = invocation.params if invocation else {}
        # With --no-livereload, MkDocs gives plugins no access to its server, so every page must be made beforehand.
        # ProperDocs has another name for that option.
        reloads = not self._options.get("no_livereload", not self._options.get("livereload"))
        self._preview = Preview() if self._serving and reloads else None

    @event_priority(_LAST)
    def on_pre_build(self, *, config: MkDocsConfig) -> None:
        """MkDocs next empties the site and lists content/. Both take seconds in a large archive, so spare it them."""
        if self._preview:
            self._preview.start_build()
        else:
            set_reports_aside(Path(config.site_dir))
        self._content, self._empty = config.docs_dir, tempfile.TemporaryDirectory()
        config.docs_dir = self._empty.name

    @event_priority(_FIRST)
    def _add_own_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        config.docs_dir = self._content
        self._empty.cleanup()
        bring_reports_back(Path(config.site_dir))
        with _as_build_error():
            archive = Archive.at(Path(config.config_file_path))
        for file in [file for file in files if _is_never_loaded(file.src_uri, config)]:
            files.remove(file)
        own, private = self._own_files.find(archive.content)
        if private:
            log.info(f"Downloads, logs and zips are never published. Left out: {listing(private, most=3)}")
        for path in own:
            if of_theme := files.get_file_from_path(path):
                files.remove(of_theme)
            files.append(File(path, config.docs_dir, config.site_dir, config.use_directory_urls))
        taken = set(own)

        @cache
        def is_wanted(path: str) -> bool:
            return path not in taken and not _is_excluded(path, config, drafts=not self._serving)

        directory_urls = config.use_directory_urls
        self._website = Website(archive, log.warning, is_wanted, directory_urls=directory_urls, preview=self._serving)

    @event_priority(_LAST)
    def _add_our_files(self, files: Files, /, *, config: MkDocsConfig) -> Files:
        files = _FilesWithOurs(files, self._website, config)
        if config.nav is None:
            pages = [*FRONT_PAGES, *(file.src_uri for file in files.documentation_pages())]
            config.nav = [path for path in dict.fromkeys(pages) if files.get_file_from_path(path)]
        return files

    on_files = CombinedEvent(_add_own_files, _add_our_files)

    def on_nav(self, nav: Navigation, /, *, config: MkDocsConfig, files: Files) -> None:
        self._nav = nav
        for page in nav.pages:
            if page.title is None and page.file.src_uri not in files.src_uris:  # one of ours, given no name in the nav
                with _as_build_error():
                    page.title = self._website.title(page.file.src_uri)

    @event_priority(_LAST)
    def on_page_content(self, html: str, /, *, page: Page, config: MkDocsConfig, files: Files) -> None:
        if search.is_searched(page.meta):
            article = Article(page.file.src_uri, {"title": page.title}, html, [])
            self._website.own_documents.append(search.page_document(article, page.file.url))

    @event_priority(_LAST)
    def on_env(self, env: Environment, /, *, config: MkDocsConfig, files: Files) -> None:
        env.globals["crewrift_search"] = True  # Zensical runs no plugin, and the theme then shows Zensical's search
        self._output = Output(Path(config.site_dir), Shells(env, config, files, self._nav).wrap)
        if self._preview:
            self._output.wrap(Article("index.md", {}, "", []))  # a broken theme fails this build, and not each request
            self._pages = self._website.main_pages()
            return
        with _as_build_error(), collecting_rarely():
            links = self._website.write_all(self._output)
        self._pages = [path for path in links if path.endswith(".md")]
        _check_links(links, files, config)

    def on_template_context(self, context: TemplateContext, /, *, template_name: str, config: MkDocsConfig) -> None:
        if template_name == "sitemap.xml" and config.site_url:
            pages = [Page(None, File.generated(config, path, content=""), config) for path in self._pages]
            context["pages"] = [*context["pages"], *(page.file for page in pages)]

    def on_post_build(self, *, config: MkDocsConfig) -> None:
        if self._preview:
            self._preview.finish_build(self._website, self._output)

    @event_priority(_FIRST)
    def on_serve(self, server: LiveReloadServer, /, *, config: MkDocsConfig, builder: Any) -> None:
        archive = self._website.archive
        if self._preview:
            themes = config.theme.dirs if self._options.get("watch_theme") else []
            watched = [config.docs_dir, config.config_file_path, *themes]
            for path in watched:
                server.unwatch(path)
            server.observer = Watcher(server.observer.timeout, self._own_files.holds_only_rendered)  # type: ignore[assignment]
            for path in watched:
                server.watch(path)
            self._preview.attach(server)
        for folder in (archive.reasons, archive.templates):
            if self._preview or folder.is_dir():
                server.watch(str(folder))


class _FilesWithOurs(Files):
    """MkDocs' files, among which a link or the nav also finds ours. They are not listed, so MkDocs builds none."""

    def __init__(self, files: Files, website: Website, config: MkDocsConfig) -> None:
        super().__init__(files)
        self._website, self._config = website, config

    def get_file_from_path(self, path: str) -> File | None:
        if file := super().get_file_from_path(path):
            return file
        with _as_build_error():
            return File.generated(self._config, path, content="") if self._website.has(path) else None


@contextmanager
def _as_build_error() -> Iterator[None]:
    """MkDocs prints a PluginError's message, with no traceback."""
    try:
        yield
    except CrewriftError as error:
        raise PluginError(str(error)) from None


def _is_never_loaded(path: str, config: MkDocsConfig) -> bool:
    """Whether this file of the theme is a source map, or belongs to a search that is off. Those are 2 MB."""
    of_materials_search = path.startswith(("assets/javascripts/lunr/", "assets/javascripts/workers/search."))
    is_map = path.startswith("assets/") and path.endswith((".min.js.map", ".min.css.map"))
    return is_map or (of_materials_search and not any(name.endswith("search") for name in config.plugins))


def _is_excluded(path: str, config: MkDocsConfig, *, drafts: bool = True) -> bool:
    """Whether `exclude_docs` or, with `drafts`, `draft_docs` keeps this path out of the site."""
    source = path.removesuffix(".gz")  # a record's compressed copy goes where the record goes
    specs = filter(None, (config.exclude_docs, config.draft_docs if drafts else None))
    return any(spec.match_file(each) for spec in specs for each in {path, source})


def _check_links(links: dict[str, list[str]], files: Files, config: MkDocsConfig) -> None:
    """Report each link in our pages that leads nowhere, as MkDocs does for its own. `--strict` fails on them."""
    known = links.keys() | {file.src_uri for file in files if file.inclusion != InclusionLevel.EXCLUDED}
    for path, targets in links.items():
        for target in targets:
            if target not in known and not _is_excluded(target, config):
                problem = f"The page '{path}' links to '{target}', which is not in the site."
                log.log(config.validation.links.not_found, problem)
