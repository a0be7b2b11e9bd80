"""The lists that downloaders leave beside their episodes. They show what a folder does not hold yet."""

import os
from dataclasses import dataclass, field

import msgspec
from msgspec.structs import replace

from generator.errors import BadFile
from generator.model.episode import FAILED_STATUSES, Name, Source
from generator.sources.folders.json_files import decode, json_text
from generator.sources.folders.names import folder_name

INDEX = "index.json"
REQUEST_SUFFIX = ".request.json"


@dataclass(frozen=True)
class Expected:
    """What a list says that a folder should hold."""

    planned: dict[str, int] = field(default_factory=dict)
    """How many episodes the request has, by something that names it."""
    absent: list[Source] = field(default_factory=list)
    """The episodes that are listed, but of which no file is here."""


class _RequestSize(msgspec.Struct):
    id: str
    episode_count: int


class _Entry(msgspec.Struct):
    """`coworld replays` gives the first three fields, and `fetch_artifacts.py` the last two."""

    episode_request_id: Name | None = None
    local_path: str | None = None
    status: str | None = None
    ref_id: Name | None = None
    dir: str | None = None


class _Watch(msgspec.Struct):
    total: int = 0
    pending: int = 0


class _Index(msgspec.Struct):
    episodes: list[_Entry] = []
    watch: _Watch | None = None


_REQUEST_SIZE = msgspec.json.Decoder(_RequestSize, strict=False)
_INDEX: "msgspec.json.Decoder[_Index | list[_Entry]]" = msgspec.json.Decoder(_Index | list[_Entry], strict=False)


def is_listing(file: str) -> bool:
    """Whether `read_listing` reads a file of this name."""
    return file == INDEX or file.endswith(REQUEST_SUFFIX)


def read_listing(folder: str, file: str) -> Expected:
    """Read `fetch`'s note of a request's size, or another downloader's index.json."""
    path = os.path.join(folder, file)
    if file != INDEX:
        size = decode(json_text(path), _REQUEST_SIZE, path)
        return Expected({size.id: size.episode_count})
    try:
        index = decode(json_text(path), _INDEX, path)
    except BadFile:
        return Expected()  # the name is common, so it may be anything
    if isinstance(index, list):
        index = _Index(index)
    planned = {path: index.watch.total} if index.watch and index.watch.pending else {}
    return Expected(planned, [source for entry in index.episodes if (source := _if_absent(folder, entry))])


def _if_absent(folder: str, entry: _Entry) -> Source | None:
    id = entry.episode_request_id or entry.ref_id
    saved_as = (entry.local_path or entry.dir or "").replace("\\", "/").rstrip("/").rpartition("/")[2]
    if not id or not (saved_as or entry.status) or os.path.lexists(os.path.join(folder, saved_as or f"{id}.replay")):
        return None
    source = Source(folder_name(saved_as if entry.dir else id), folder, None, None, id=id, download=folder, loose=True)
    if entry.status in FAILED_STATUSES:
        return replace(source, why_no_results="cancelled" if entry.status == "cancelled" else "not_produced")
    return source
