"""Our own Markdown pages as HTML. pulldown-cmark does this many times faster than MkDocs' Python-Markdown."""

import html
import posixpath
import re
from functools import cache, lru_cache
from typing import Any, NamedTuple
from urllib.parse import unquote

import pyromark
from mkdocs.structure.files import File
from mkdocs.utils import get_relative_url
from mkdocs.utils.meta import get_data
from msgspec import Struct

from generator.rendering.headings import anchor

_HEADING = re.compile(r"<h([1-6])>(.*?)</h\1>")
_LINK = re.compile(r'(<(?:a|img) (?:[^<>]*? )?(?:href|src)=")((?:[^"?#&]+|&#?)+)')
"""The start of a link's tag, and its address up to any query or fragment."""
_BLOCK_TAG = re.compile(
    r"<!--.*?-->|<(script|style)\b.*?</\1>|</?(?:p|br|li|t[dh]|h\d|div|dd|dt|fig\w+|summary)\b[^>]*>", re.S
)
_TAG = re.compile(r"<[^>]*>")
_IMPLIED_END_TAG = re.compile(r"</t[dh]>(?=<t[dh][ >]|</tr>)|</(?:tr|li)>\n")


class Article(Struct, frozen=True):
    """A page's own content, without the theme around it."""

    path: str
    """The path of its Markdown within content/."""
    meta: dict[str, Any]
    """Its front matter."""
    html: str
    links: list[str]
    """The files that it links to, as paths within content/."""

    @property
    def title(self) -> str:
        """The title, escaped for HTML."""
        return str(self.meta.get("title", ""))


class Location(NamedTuple):
    """Where something from content/ is in the built site."""

    file: str
    url: str


@lru_cache(maxsize=4096)
def locate(path: str, directory_urls: bool) -> Location:
    """Where MkDocs would put this file. `directory_urls` is its `use_directory_urls` setting."""
    file = File(path, None, "", directory_urls)
    return Location(file.dest_uri, file.url)


def convert_page(path: str, page: str, directory_urls: bool) -> Article:
    """Convert a page with front matter. As in MkDocs, links to files become links to their addresses in the site."""
    markdown, meta = get_data(page)
    own_url, targets = locate(path, directory_urls).url, []

    @cache
    def address_of(written: str) -> str:
        link = html.unescape(written)
        if re.match(r"[\w+.-]+:|[/#?]", link):  # another site, an absolute path, or this page
            return written
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(link)))
        if not posixpath.splitext(target)[1] or link.endswith("/"):  # an address in the site already
            return written
        targets.append(target)
        return html.escape(get_relative_url(locate(target, directory_urls).url, own_url))

    converted = _LINK.sub(lambda match: match[1] + address_of(match[2]), to_html(markdown))
    return Article(path, meta, converted, list(dict.fromkeys(targets)))


def to_html(markdown: str) -> str:
    """Convert Markdown with tables and raw HTML. Headings get the ids that MkDocs would give them."""
    ids: set[str] = set()

    def with_id(match: re.Match[str]) -> str:
        level, heading = match.groups()
        return f'<h{level} id="{anchor(plain_text(heading), ids)}">{heading}</h{level}>'

    # Raw HTML passes through. Other people's text was escaped when the template printed it.
    converted = pyromark.html(markdown, options=pyromark.Options.ENABLE_TABLES)
    # A tenth of a page is needless: end tags that HTML implies, and alignment that the theme takes from the heading.
    converted = _IMPLIED_END_TAG.sub("", converted).replace('<td style="text-align: right">', "<td>")
    converted = converted.replace('<th style="text-align: right">', '<th align="right">')
    return _HEADING.sub(with_id, converted)


def plain_text(markup: str) -> str:
    """The text that a reader sees in a piece of HTML, on one line."""
    return " ".join(html.unescape(_TAG.sub("", _BLOCK_TAG.sub(" ", markup))).split())
