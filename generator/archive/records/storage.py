"""Records as files: one JSON object, a key a line."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import asdict, replace

from generator import limits
from generator.archive.layout import Archive, is_plain_name
from generator.archive.records.schema import FORMAT, Head, Record, Row, Stored
from generator.errors import BadFile, NewerFormat, Warn
from generator.files import read_bytes
from generator.measures.figures import AbFigures, BatchFigures

T = TypeVar("T")


class _Version(msgspec.Struct):
    format: int


class _Table(msgspec.Struct):
    names: list[str]
    rows: list[Row]


def encode(record: Record) -> bytes:
    fields = asdict(record.figures) | asdict(record.stored)
    lines = [msgspec.json.encode({key: value})[1:-1] for key, value in fields.items()]
    return b",\n".join([msgspec.json.encode(record.head)[:-1], *lines]) + b"}\n"


def load(path: Path) -> Record:
    data = _read(path)
    head = _head(data, path)
    figures = _decode(data, BatchFigures, path) if head.kind == "batch" else _decode(data, AbFigures, path)
    stored = _decode(data, Stored, path)
    references = [
        ({code for row in stored.rows for code in row.policies}, len(stored.names)),
        ({item.row for item in figures.flagged} | set(stored.aliases.values()), len(stored.rows)),
        ({told.map for told in stored.timelines.values() if told.map is not None}, len(stored.maps)),
    ]
    if any(not 0 <= index < size for indexes, size in references for index in indexes):
        raise BadFile(path, "does not load: it refers to episodes or policies that it lacks. Restore it from git", 1)
    return Record(head, figures, stored)


def load_stored(path: Path) -> Stored:
    """The episodes alone, with the timelines left undecoded."""
    table = _decode(_read(path), _Table, path)
    return Stored(table.names, table.rows)


def load_head(path: Path) -> Head:
    try:
        with path.open("rb") as stream:
            return _head(stream.readline(limits.RECORD_BYTES).rstrip().removesuffix(b",") + b"}", path)
    except (BadFile, OSError):
        return load(path).head  # a formatter has laid it out otherwise, or this says what is wrong


def heads(archive: Archive, warn: Warn) -> list[Head]:
    """Every report that loads, the latest first."""
    found = []
    for path in archive.record_paths():
        try:
            found.append(load_head(path))
        except BadFile as error:
            warn(str(error))
    return latest_first(found)


def latest_first(found: Iterable[Head]) -> list[Head]:
    return sorted(found, key=lambda head: (-(head.card.last or 0), head.name))


def _read(path: Path) -> bytes:
    return read_bytes(path, limits.RECORD_BYTES).removeprefix(b"\xef\xbb\xbf")


def _head(data: bytes, path: Path) -> Head:
    version = _decode(data, _Version, path).format
    if version > FORMAT:
        problem = f"is in the newer format {version}, and this release reads {FORMAT}. Upgrade crewrift-gen"
        raise NewerFormat(path, problem, 1)
    if not is_plain_name(path.stem):
        raise BadFile(path, "needs a name of letters, digits, dots, dashes and underscores", 1)
    return replace(_decode(data, Head, path), name=path.stem)  # renaming the file renames the report


def _decode(data: bytes, type: type[T], path: Path) -> T:
    try:
        return msgspec.json.decode(data, type=type)
    except (ValueError, RecursionError) as error:
        place = re.search(r"\(byte (\d+)\)", str(error))
        problem = f"does not load: {error}. Restore it from git, or remove it with `crewrift-gen rm`"
        raise BadFile(path, problem, data.count(b"\n", 0, int(place[1]) if place else 0) + 1) from None
