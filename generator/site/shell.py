"""The theme around an article. It is rendered once for each depth of folder, and then only filled in."""

import re
from collections.abc import Mapping

import mkdocs
from jinja2 import Environment
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page
from mkdocs.structure.toc import AnchorLink, TableOfContents
from mkdocs.utils import get_build_datetime, get_relative_url, normalize_url
from mkdocs.utils.templates import TemplateContext

from generator.site.markup import Article, locate

_TITLE, _ANCHOR = "crewrift-title-slot", "crewrift-anchor-slot"
_CONTENT = "<h1>crewrift-content-slot</h1>"  # Material adds a heading to content that has none
_FOLDER = "crewrift-folder-slot/"
_SLOTS = re.compile(rf"({_TITLE}|{_ANCHOR}|{_CONTENT}|(?:{_FOLDER})+(?:index\.html)?)")
_UNUSED = re.compile(r'<meta name="generator"[^>]*>|<script>[^<]*"__tabbed_"[^<]*</script>')
"""Material's version, and its script for tabs, which no report has."""


class Shells:
    """Puts articles into the site's theme, with the archive's overrides of it."""

    def __init__(self, environment: Environment, config: MkDocsConfig, files: Files, nav: Navigation) -> None:
        self._environment, self._config, self._files, self._nav = environment, config, files, nav
        self._in_nav = {page.file.src_uri: page for page in nav.pages}
        self._shells: dict[tuple[str, str], list[str]] = {}

    def wrap(self, article: Article) -> str:
        """The whole HTML page for an article."""
        location = locate(article.path, self._config.use_directory_urls)
        # A page in the nav is marked there, so it has a shell of its own.
        stand_in = article.path if article.path in self._in_nav else f"{_FOLDER * location.file.count('/')}index.md"
        meta = article.meta | {"title": _TITLE}
        key = stand_in, repr(meta)
        if key not in self._shells:
            self._shells[key] = _SLOTS.split(self._render(stand_in, meta))
        first_id = re.search(r' id="([^"]*)"', article.html)
        values = {_TITLE: article.title, _ANCHOR: first_id[1] if first_id else "", _CONTENT: article.html}
        pieces = self._shells[key].copy()
        pieces[1::2] = [values.get(slot, location.url) for slot in pieces[1::2]]
        return "".join(pieces)

    def _render(self, path: str, meta: Mapping[str, object]) -> str:
        config = self._config
        page = self._in_nav.get(path) or Page(_TITLE, File.generated(config, path, content=""), config)
        page.meta, page.content = dict(meta), _CONTENT
        page.toc = TableOfContents([AnchorLink(_TITLE, _ANCHOR, 1)])  # for the link that skips to the content
        context = TemplateContext(
            nav=self._nav,
            pages=self._files.documentation_pages(),
            base_url=get_relative_url(".", page.url),
            extra_css=[normalize_url(style, page) for style in config.extra_css],
            extra_javascript=[normalize_url(str(script), page) for script in config.extra_javascript],
            mkdocs_version=mkdocs.__version__,
            build_date_utc=get_build_datetime(),
            config=config,
            page=page,
        )
        page.active = True
        try:
            shell = self._environment.get_template(str(meta.get("template", "main.html"))).render(context)
        finally:
            page.active = False
        shell = _UNUSED.sub("", shell)
        return re.sub(r"\s*\n\s*", "\n", shell).lstrip()  # Material's indentation would be a third of the shell
