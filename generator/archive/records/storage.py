"""Records as files: one JSON object, with a line for each key and for each table."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import asdict, replace

from generator import limits
from generator.archive.layout import REPORT_FOLDERS, Archive, is_plain_name
from generator.archive.records import format_1, format_2, side_file
from generator.archive.records.schema import FORMAT, Head, Record, Requests, Stored
from generator.archive.records.table_json import decode_tables, encode_tables
from generator.errors import BadFile, NewerFormat, Warn
from generator.files import read_bytes, write, write_pieces
from generator.measures.figures import Figures
from generator.model.episode import Setting
from generator.model.tables import ROW_TYPES, SNAPSHOT_TABLES, Tables
from generator.model.timeline import GameMap

Schemas = Mapping[str, type[Figures]]
"""The type of each kind of report's figures."""

_EPISODES_BEGIN = b',\n"arm_episodes":'


class _Version(Struct):
    format: int


class _Tables(Struct):
    tables: dict[str, Raw]
    arm_episodes: list[list[Annotated[int, msgspec.Meta(ge=0)]]]
    settings: dict[int, Mapping[str, Setting]] = {}
    game_maps: dict[int, GameMap] = {}

    def decoded(self) -> Tables:
        tables = decode_tables(self.tables, self.arm_episodes)
        return replace(tables, settings=self.settings, maps=self.game_maps)


class _Stored(_Tables):
    links: dict[str, str] = {}
    maps: list[GameMap] = []
    details: dict[str, format_2.Details] = {}
    """Only format 2 has `maps` and `details`."""
    aliases: dict[str, int] = {}
    requests: list[Requests] = []


def encode(record: Record) -> bytes:
    """A record as its file holds it."""
    return b"".join(_pieces(record))


def _pieces(record: Record) -> Iterator[bytes]:
    """The head, then the figures, then the episodes, so that a reader can stop when it has what it needs."""
    tables, rest = record.stored.tables, asdict(record.stored)
    del rest["tables"], rest["problem"]
    rest["settings"], rest["game_maps"] = dict(sorted(tables.settings.items())), dict(sorted(tables.maps.items()))
    yield msgspec.json.encode(replace(record.head, format=FORMAT)).removesuffix(b"}")
    for key, value in (asdict(record.figures) | {"arm_episodes": tables.arms} | rest).items():
        yield f',\n"{key}":'.encode() + msgspec.json.encode(value)
    yield b',\n"tables":'
    yield from encode_tables(tables)
    yield b"}\n"


def save(record: Record, path: Path) -> None:
    """Write a record, and its side file if it has positions. An interruption between the two leaves both usable."""
    side_path, side_bytes = side_file.side_path(path), side_file.encode(record.stored.tables)
    if side_bytes:
        write(side_path, side_bytes)
    write_pieces(path, _pieces(record))
    if not side_bytes and all(row.snapshots != "lost" for row in record.stored.rows):
        side_path.unlink(missing_ok=True)


def remove(path: Path) -> None:
    """Delete a record and its side file."""
    path.unlink(missing_ok=True)
    side_file.side_path(path).unlink(missing_ok=True)


def load(path: Path, schemas: Schemas | None = None) -> Record:
    """A whole record. Without `schemas`, its figures are only those that every kind of report has."""
    with _reading(path) as data:
        front = _without_episodes(data)
        head = _head(front, path)
        figures = _figures(front, head, schemas)
        stored = _stored(data, head.format, path)
        numbers = {item.row for item in figures.listed} | set(stored.aliases.values())
        if any(not 0 <= number < len(stored.rows) for number in numbers):
            raise ValueError("it refers to episodes that it lacks")
        return Record(head, figures, stored)


def load_figures(path: Path, schemas: Schemas) -> Figures:
    """A record's figures, with its episodes left undecoded."""
    with _reading(path) as data:
        front = _without_episodes(data)
        return _figures(front, _head(front, path), schemas)


def load_tables(path: Path, wanted: Collection[str] = ROW_TYPES, warn: Warn | None = None) -> Tables:
    """A record's tables. Those that are not `wanted` may be left empty, which is quicker.

    The side file is read only if one of its tables is wanted, and `warn` is told if it is missing or damaged.
    """
    version = load_head(path).format
    if version == 1 or (version == 2 and not {"stays", "chats"}.isdisjoint(wanted)):
        return load(path).stored.tables
    with _reading(path) as data:
        unwanted = ROW_TYPES.keys() - {"episodes", "settings", *wanted, *(["seats"] if version == 2 else [])}
        file = msgspec.json.decode(_without_figures(data, {"details", *unwanted}), type=_Tables)
        tables = replace(
            file, tables={name: text for name, text in file.tables.items() if name not in unwanted}
        ).decoded()
        if version == 2:
            tables = format_2.upgrade_episodes(tables)
    if not set(SNAPSHOT_TABLES).isdisjoint(wanted):
        tables, problem = side_file.with_side_file(tables, path)
        if problem and warn:
            warn(str(problem))
    return tables


def load_head(path: Path) -> Head:
    """A record's first line."""
    try:
        with path.open("rb") as stream:
            return _head(stream.readline(limits.RECORD_BYTES).rstrip().removesuffix(b",") + b"}", path)
    except (ValueError, RecursionError, OSError):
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
    """By their last games, and of two that end together the one that was judged later first."""
    return sorted(found, key=lambda head: (-(head.card.last or 0), -head.card.sequence, head.name))


@contextmanager
def _reading(path: Path) -> Iterator[bytes]:
    """Gives the file's bytes, and turns any failure to decode them into an error that names the file and the line."""
    data = read_bytes(path, limits.RECORD_BYTES).removeprefix(b"\xef\xbb\xbf")
    try:
        yield data
    except (ValueError, LookupError, OverflowError, RecursionError) as error:
        place = re.search(r"\(byte (\d+)\)", str(error))
        problem = f"does not load: {error}. Restore it from git, or remove it with `crewrift-gen rm`"
        raise BadFile(path, problem, data.count(b"\n", 0, int(place[1]) if place else 0) + 1) from None


def _without_episodes(data: bytes) -> bytes:
    """The head and the figures as a JSON object, or the whole record if a formatter has laid it out otherwise."""
    end = data.find(_EPISODES_BEGIN)
    return data if end < 0 else data[:end] + b"}"


def _without_figures(data: bytes, unwanted: Iterable[str]) -> bytes:
    """The rest of the record as a JSON object, less the lines of the `unwanted` keys.

    It is the whole record if a formatter has laid it out otherwise.
    """
    start = data.find(_EPISODES_BEGIN)
    if start < 0:
        return data
    openings = tuple(f'"{key}":{{'.encode() for key in unwanted)
    lines = BytesIO(data[start + 1 :])
    return b"".join([b"{", *(line for line in lines if not (line.startswith(openings) and line.endswith(b"},\n")))])


def _head(data: bytes, path: Path) -> Head:
    version = msgspec.json.decode(data, type=_Version).format
    if version > FORMAT:
        problem = f"is in the newer format {version}, and this release reads {FORMAT}. Upgrade crewrift-gen"
        raise NewerFormat(path, problem, 1)
    if not is_plain_name(path.stem):
        raise BadFile(path, "needs a name of letters, digits, dots, dashes and underscores", 1)
    head = msgspec.json.decode(data, type=Head)
    if head.kind not in REPORT_FOLDERS:
        raise NewerFormat(path, f"is a kind of report, {head.kind}, that this release lacks. Upgrade crewrift-gen", 1)
    return replace(head, name=path.stem)  # renaming the file renames the report


def _figures(data: bytes, head: Head, schemas: Schemas | None) -> Figures:
    schema = schemas[head.kind] if schemas else Figures
    if head.format == 1:
        return msgspec.convert(schema.upgrade_format_1(msgspec.json.decode(data)), schema)
    return msgspec.json.decode(data, type=schema)


def _stored(data: bytes, version: int, path: Path) -> Stored:
    if version == 1:
        return format_1.upgrade_stored(data)
    file = msgspec.json.decode(data, type=_Stored)
    tables = file.decoded()
    if version == 2:
        tables = format_2.upgrade_tables(format_2.upgrade_episodes(tables), file.details, file.maps)
    tables, problem = side_file.with_side_file(tables, path)
    return Stored(tables, file.links, file.aliases, file.requests, problem)
