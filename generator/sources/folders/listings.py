"""Files that list episodes, or state a request's size. They show what a folder should hold.

One reader takes them all: a downloader's `index.json`, the note that `fetch` leaves, and whatever the official client
prints with `--json`, which is an episode's row, a list or a page of rows, or a request with its rows.
"""

import os

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from generator import limits
from generator.errors import BadFile
from generator.model.episode import FAILED_STATUSES, Name, Source
from generator.sources.folders.json_files import json_text, not_json
from generator.sources.folders.names import folder_name, stem

INDEX = "index.json"
REQUEST_SUFFIX = ".request.json"


class Listing(Struct):
    """What one file says that its folder should hold."""

    planned: dict[str, int] = {}
    """The number of episodes in a request, by the request's id, or by the file's path if it gives none."""
    episodes: list[Source] = []
    """The episodes that it names, apart from those that it shows to be here."""


class _Watch(Struct):
    """How far `fetch_artifacts.py --watch` has come."""

    total: int = 0
    fetched: int = 0
    exhausted: int = 0
    pending: int = 0


class _Selection(Struct):
    xreq: Name | None = None


class _ListedObject(Struct):
    """Any object in such a file. Which of the fields it has tells what it is."""

    # A request, a page or an index.
    entries: list[Raw] | None = None
    episodes: list[Raw] | None = None
    episode_count: int | None = None
    watch: _Watch | None = None
    selection: _Selection | str | None = None
    # An episode's row.
    id: Name | None = None
    episode_id: Name | None = None
    status: str | None = None
    participants: Raw = Raw()
    policy_results: Raw = Raw()
    results: Raw = Raw()
    # An entry in the index of `coworld replays`.
    episode_request_id: Name | None = None
    local_path: str | None = None
    # An entry in the index of `fetch_artifacts.py`.
    ref_id: Name | None = None
    dir: str | None = None
    exhausted: bool = False

    @property
    def is_row(self) -> bool:
        """Whether it describes one episode, as an episode.json does."""
        if not (self.id or self.episode_id):
            return False
        has_game = any(len(part) > len("null") for part in (self.participants, self.policy_results))
        is_summary = bool(self.id and self.id.startswith("ereq_") and self.status)
        return has_game or is_summary or bool(self.episode_id and bytes(self.results).startswith(b"{"))


_VALUES = msgspec.json.Decoder(Raw)
_ENTRY: "msgspec.json.Decoder[_ListedObject | list[Raw]]" = msgspec.json.Decoder(
    _ListedObject | list[Raw], strict=False
)
_DEEPEST = 3
"""A list of pages holds rows at this depth."""


def read_listing(path: str) -> Listing:
    """The episodes and the request that a file names, which are none if it is other JSON. Raises BadFile.

    The file may hold several values one after another, as when pages were appended to it or it has a row on each line.
    """
    text = json_text(path, limits.LIST_BYTES)
    try:
        values = _VALUES.decode_lines(text)
    except msgspec.DecodeError as error:
        raise not_json(text, error, path) from None
    except RecursionError:
        raise BadFile(path, "nests too deeply") from None
    listing = Listing()
    for value in values:
        _add(listing, value, path, depth=0)
    if len(listing.episodes) == 1 and listing.episodes[0].row and bytes(values[0]) == listing.episodes[0].row:
        listing.episodes = [replace(listing.episodes[0], name=folder_name(stem(os.path.basename(path))))]
    return listing


def _add(listing: Listing, value: Raw, path: str, depth: int) -> None:
    try:
        entry = _ENTRY.decode(value)
    except msgspec.ValidationError:
        return
    if isinstance(entry, list):
        inner = entry
    else:
        inner = entry.entries or entry.episodes or []
        # A page of requests says nothing about which of them were downloaded here, unless it has their episodes.
        if depth == 0 or inner:
            listing.planned |= _request_size(entry, path)
        if source := _listed_episode(entry, value, path):
            listing.episodes.append(source)
    if depth < _DEEPEST:
        for each in inner:
            _add(listing, each, path, depth + 1)


def _request_size(entry: _ListedObject, path: str) -> dict[str, int]:
    if watch := entry.watch:
        request = entry.selection.xreq if isinstance(entry.selection, _Selection) else None
        return {request or path: max(watch.total, watch.fetched + watch.exhausted + watch.pending)}
    return {entry.id: entry.episode_count} if entry.id and entry.episode_count and entry.episode_count > 0 else {}


def _listed_episode(entry: _ListedObject, value: Raw, path: str) -> Source | None:
    """The episode that an entry names. None if it names none, or if an index says where it is and it is there."""
    folder = os.path.dirname(path)
    if entry.is_row:
        id = str(entry.id or entry.episode_id)
        return Source(folder_name(id), folder, path, None, id=id, download=folder, loose=True, row=bytes(value))

    listed_id = entry.episode_request_id or entry.ref_id
    saved_as = (entry.local_path or entry.dir or "").replace("\\", "/").rstrip("/").rpartition("/")[2]
    if not listed_id or not (saved_as or entry.status or entry.ref_id):
        return None
    name = folder_name(saved_as if entry.dir else listed_id)
    source = Source(name, folder, None, None, id=listed_id, download=folder, loose=True)
    if entry.exhausted or entry.status in FAILED_STATUSES:
        return replace(source, why_no_results="cancelled" if entry.status == "cancelled" else "not_produced")
    return None if os.path.lexists(os.path.join(folder, saved_as or f"{listed_id}.replay")) else source
