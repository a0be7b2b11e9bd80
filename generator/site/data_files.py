"""Compressed data that a page loads when it needs it. The theme's data.js reads these files.

They are scripts and not JSON, because a browser lets a page that was opened from disk load only scripts.
"""

import hashlib
import re
import zlib
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from generator.site.markup import Article

T = TypeVar("T")
Files = dict[str, bytes]
"""Contents by path within the built site."""

_CHART = re.compile(r"(<figure [^<>]*?data-chart=')(\{[^']*)")
_CHART_FILE_SIZE = 1_000_000
"""Characters of HTML whose charts share a file: all the pages of a usual report."""


def data_script(value: object) -> bytes:
    """A script that hands `value`, as compressed JSON, to the page that loaded it."""
    return b'document.currentScript.packed="%b"\n' % b64encode(zlib.compress(msgspec.json.encode(value)))


def add_data_file(files: Files, prefix: str, value: object) -> str:
    """Add a file that holds `value`, and return its name's hash, which keeps a browser from using a stale copy."""
    script = data_script(value)
    digest = hashlib.sha256(script).hexdigest()[:12]
    files[f"{prefix}{digest}.js"] = script
    return digest


def in_groups(items: Iterable[T], size: Callable[[T], int], limit: int) -> Iterator[list[T]]:
    """Split `items`, in order, into groups whose sizes add up to about `limit`."""
    group: list[T] = []
    total = 0
    for item in items:
        group.append(item)
        total += size(item)
        if total >= limit:
            yield group
            group, total = [], 0
    if group:
        yield group


def move_charts_out(articles: list[Article], folder: str) -> tuple[list[Article], Files]:
    """Move the charts' data into files in `folder`, leaving `FILE#NUMBER` in each chart's place.

    That data is half of a report's HTML, and it shrinks to a sixth when a report's charts are compressed together.
    """
    prefix = f"{folder}/charts~"  # no episode's page has a tilde in its name
    slimmed: list[Article] = []
    files: Files = {}
    for group in in_groups(articles, lambda article: len(article.html), _CHART_FILE_SIZE):
        charts = [match[2] for article in group for match in _CHART.finditer(article.html)]
        file = f"{prefix}{add_data_file(files, prefix, charts)}.js" if charts else ""
        places = {chart: f"{file}#{number}" for number, chart in enumerate(charts)}
        slimmed += [_with_references(article, places) for article in group]
    return slimmed, files


def _with_references(article: Article, places: dict[str, str]) -> Article:
    return replace(article, html=_CHART.sub(lambda match: match[1] + places[match[2]], article.html))
