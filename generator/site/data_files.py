"""Compressed data that a page loads when it needs it. The theme's data.js reads these files.

They are scripts and not JSON, because a browser lets a page that was opened from disk load only scripts.
"""

import hashlib
import re
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import deflate
import msgspec

from generator.rendering.paths import Pages

T = TypeVar("T")
Files = dict[str, bytes]
"""Contents by path within the built site."""

_CHART = re.compile(r"(<figure [^<>]*?data-chart=')(\{[^']*)")
_CHART_FILE_SIZE = 1_300_000
"""Characters of pages whose charts share a file: all the pages of a usual report."""
_COMPRESSION = 9
"""Of libdeflate's 12 levels. The next takes seven times as long."""


def data_script(value: object) -> bytes:
    """A script that hands `value`, as compressed JSON, to the page that loaded it."""
    packed = deflate.zlib_compress(msgspec.json.encode(value), _COMPRESSION)
    return b'document.currentScript.packed="%b"\n' % b64encode(packed)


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


def move_charts_out(pages: Pages, folder: str) -> tuple[Pages, Files]:
    """Move the charts' data into files in `folder`, leaving `FILE#NUMBER` in each chart's place.

    That data is half of a report's text, and it shrinks to a sixth when a report's charts are compressed together.
    """
    prefix = f"{folder}/charts~"  # no episode's page has a tilde in its name
    slimmed: Pages = {}
    files: Files = {}
    for group in in_groups(pages, lambda path: len(pages[path]), _CHART_FILE_SIZE):
        # Each chart is three pieces: the text before it, the start of its tag, and its data.
        pieces = {path: _CHART.split(pages[path]) for path in group}
        # Sorted, because charts of one kind compress better side by side.
        charts = sorted({chart for own in pieces.values() for chart in own[2::3]})
        file = f"{prefix}{add_data_file(files, prefix, charts)}.js" if charts else ""
        places = {chart: f"{file}#{number}" for number, chart in enumerate(charts)}
        for path, own in pieces.items():
            own[2::3] = [places[chart] for chart in own[2::3]]
            slimmed[path] = "".join(own)
    return slimmed, files
