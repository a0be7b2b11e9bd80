"""What a file is, by its name where that is certain and else by its first bytes."""

import contextlib
import os
import re
import zlib
from typing import Literal

import msgspec

from generator.sources.folders.json_files import json_text
from generator.sources.folders.listings import read_listing

FileKind = Literal["results", "replay", "events", "list", "archive", "other"]

REPLAY_SUFFIXES = (".replay", ".bitreplay")
EVENTS_SUFFIXES = (".jsonl", ".jsonl.gz")
SEAT_LOG = re.compile(r"policy[_-](?:agent|artifact|log)[_-]([0-9]{1,2})\.(?:log|zip)$")
"""The end of the name of a seat's log or telemetry zip. The group is the slot."""

_REPLAY_MAGIC = b"CREWRIFT"
# A workbook is a zip too, so the first bytes alone cannot tell an archive.
_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".gz", ".xz", ".txz", ".bz2", ".zst", ".7z", ".rar")
_FIRST_BYTES = 2048
_LIST_START = re.compile(rb'"id": ?"[ex]req_|"(?:entries|participants|policy_results|coworld_id)"')
"""A list of episodes has one of these near its start. Other files, which may be large, are not read to find out."""


class _Scores(msgspec.Struct):
    """Just enough to tell results, under any name, from other JSON."""

    scores: list[float | None] = []


def file_kind(path: str) -> FileKind:
    """Whether a file holds one game's results, replay or events, a list of episodes, an archive or something else.

    Raises BadFile for JSON that cannot be read, since that may be a lost game.
    """
    name = os.path.basename(path).lower()
    if name.endswith(REPLAY_SUFFIXES):
        return "replay"
    if name.endswith(".log") or SEAT_LOG.search(name):
        return "other"
    start = _first_bytes(path)
    if start.startswith(_REPLAY_MAGIC):
        return "replay"
    if name.endswith(EVENTS_SUFFIXES) and b'"ts"' in start and b'"key"' in start:
        return "events"
    if name.endswith(_ARCHIVE_SUFFIXES):
        return "archive"
    # Zero bytes are dropped for UTF-16, in which PowerShell saves what a command prints.
    if name.endswith((".json", ".jsonl")) and _LIST_START.search(start.replace(b"\0", b"")):
        listing = read_listing(path)
        if listing.episodes or listing.planned:
            return "list"
    return "results" if name.endswith(".json") and _holds_results(path) else "other"


def _first_bytes(path: str) -> bytes:
    """The start of the file's content, out of its gzip or zlib wrapping if it has one."""
    start = b""
    with contextlib.suppress(OSError, zlib.error):
        if os.path.isfile(path):  # a named pipe would wait for ever
            with open(path, "rb") as stream:
                start = stream.read(_FIRST_BYTES)
            return zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(start, _FIRST_BYTES)
    return start


def _holds_results(path: str) -> bool:
    text = json_text(path)
    try:
        return bool(msgspec.json.decode(text, type=_Scores, strict=False).scores)
    except (msgspec.ValidationError, RecursionError):
        return False
    except msgspec.DecodeError:
        return '"scores"' in text or '"names"' in text  # cut off, so it is found and then unreadable
