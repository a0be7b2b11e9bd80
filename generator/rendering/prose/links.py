"""Where the links in a report's words lead, and which words name one of its episodes."""

import posixpath
import re
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from urllib.parse import quote, unquote

from msgspec import Struct

from generator.archive.layout import REPORT_FOLDERS
from generator.archive.reasons.keys import KeyFinder
from generator.archive.records.schema import Head, Record
from generator.model.rows import EpisodeRow
from generator.rendering import paths

WORD = re.compile(r"(\w+(?:[-.@]\w+)*)")
"""What could be an episode's id, folder name or key."""
_SHORT_ID = re.compile(r"(?:ereq_)?([0-9a-f]{8})")
_REPORT_FOLDERS = tuple(REPORT_FOLDERS.values())
_ADDRESS = re.compile(r"(?P<path>[^?#]*)(?:\?(?P<query>[^#]*))?(?:#(?P<anchor>.*))?", re.DOTALL)


class LinkTarget(Struct, frozen=True):
    """A place in the site."""

    path: str
    """Within content/, with `.md` for a page."""
    query: str = ""
    anchor: str = ""
    row: int | None = None
    """The episode, where the page is that of one of the report's own."""

    def address_from(self, folder: str) -> str:
        """The link from a page in this folder of content/."""
        return quote(posixpath.relpath(f"/{self.path}", f"/{folder}")) + self.ending

    @property
    def ending(self) -> str:
        """What follows the path in an address."""
        return (self.query and f"?{self.query}") + (self.anchor and f"#{self.anchor}")


class Links:
    """Reads addresses as a browser would on the report's page, and also takes an episode's id for its page."""

    def __init__(self, head: Head, load_record: Callable[[], Record]) -> None:
        """The record is loaded only for an address that may be an episode's, since an index lists hundreds."""
        self.folder = paths.report_folder(head)
        self._load_record = cache(load_record)

    @cached_property
    def _rows(self) -> Sequence[EpisodeRow]:
        return self._load_record().stored.rows

    @cached_property
    def _keys(self) -> KeyFinder:
        return KeyFinder(self._load_record().stored)

    def target(self, address: str) -> LinkTarget:
        """Where an address within the site leads."""
        parts = _ADDRESS.fullmatch(address)
        assert parts is not None
        name, query, anchor = unquote(parts["path"]), parts["query"] or "", unquote(parts["anchor"] or "")
        if anchor.startswith("t="):  # a moment, which a site builder would take for a dead anchor
            query, anchor = anchor, ""
        path = posixpath.normpath(posixpath.join(self.folder, name)).lstrip("/")
        folder, last = posixpath.split(path)
        if folder == self.folder and (row := self._page_of(last.removesuffix(".md"))) is not None:
            return self.episode(row, query, anchor)
        if name.endswith("/") or path == self.folder or not posixpath.splitext(last)[1]:  # as the browser shows it
            has_index = path in ("", ".", "policies", *_REPORT_FOLDERS) or folder in _REPORT_FOLDERS
            path = posixpath.normpath(posixpath.join(path, "index.md")) if has_index else f"{path}.md"
        return LinkTarget(path, query, anchor)

    def episode(self, row: int, query: str = "", anchor: str = "") -> LinkTarget:
        return LinkTarget(f"{self.folder}/{paths.episode_stem(self._rows[row])}.md", query, anchor, row)

    def named_episode(self, word: str) -> int | None:
        """The one episode that a word of a sentence names. A folder called `12` or `win` is no reason to link those."""
        if short := _SHORT_ID.fullmatch(word):
            rows = self._short_ids.get(short[1], set())
            if len(rows) == 1:
                return min(rows)
        is_distinctive = len(word) >= 5 and re.search(r"\d", word) and re.search(r"[^\d.]", word)
        return self._keys.row(word) if is_distinctive else None

    def _page_of(self, name: str) -> int | None:
        return self._stems[name] if name in self._stems else self.named_episode(name)

    @cached_property
    def _stems(self) -> dict[str, int]:
        return {paths.episode_stem(row): self._keys.counted(index) for index, row in enumerate(self._rows)}

    @cached_property
    def _short_ids(self) -> dict[str, set[int]]:
        rows: dict[str, set[int]] = {}
        for index, row in enumerate(self._rows):
            for id in (row.identity, row.id or ""):
                rows.setdefault(id.removeprefix("ereq_")[:8], set()).add(self._keys.counted(index))
        return rows
