"""The file beside a record that holds its positions, sightings and vents.

It names its episodes by identity, so it stays right beside an older or a newer version of its record, as after an
interrupted run or a merge in git. Whatever it lacks is only unknown.
"""

from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from generator import limits
from generator.errors import BadFile
from generator.files import read_bytes
from generator.model.number_table import Compressed, NumberTable
from generator.model.rows import EpisodeRow
from generator.model.tables import SNAPSHOT_TABLES, Tables, column_names, required_columns
from generator.text import count

SUFFIX = ".positions"


class _SideFile(Struct):
    """Stored as MessagePack."""

    episodes: list[str]
    tables: dict[str, Compressed]


def side_path(record_path: Path) -> Path:
    """Where a record's side file is, if it has one."""
    return record_path.with_suffix(SUFFIX)


def encode(tables: Tables) -> bytes | None:
    """The side file's bytes, or None when no episode has snapshots."""
    from generator.model.combining import take_number_rows  # imports NumPy

    numbers = [number for number, row in enumerate(tables.episodes) if row.snapshots == "yes"]
    if not numbers:
        return None
    compressed = {
        table: take_number_rows(table, [tables.number_table(table)], numbers).compressed(column_names(table))
        for table in SNAPSHOT_TABLES
    }
    return msgspec.msgpack.encode(_SideFile([_name_of(tables.episodes[number]) for number in numbers], compressed))


def with_side_file(tables: Tables, record_path: Path) -> tuple[Tables, BadFile | None]:
    """A record's tables with those of its side file, and what is wrong with that file, if anything.

    An episode whose rows the file cannot give is marked as `lost`, until the file is restored.
    """
    expected = [_name_of(row) if row.snapshots in ("yes", "lost") else None for row in tables.episodes]
    if not any(expected):
        return tables, None
    path, fault = side_path(record_path), "is not the one that was written with its record"
    try:
        identities, stored = _read(path)
    except (BadFile, ValueError, OverflowError, RecursionError):
        identities, stored, fault = [], {}, "is damaged" if path.exists() else "is missing"

    place_of = {identity: place for place, identity in enumerate(identities)}
    places = [place_of.get(identity or "") for identity in expected]
    if [place for place in places if place is not None] == list(range(len(identities))):
        stored = {table: rows.spread_over(places) for table, rows in stored.items()}
    else:
        from generator.model.combining import take_number_rows

        stored = {table: take_number_rows(table, [rows], places) for table, rows in stored.items()}
    episodes, lost = list(tables.episodes), 0
    for number, (identity, place) in enumerate(zip(expected, places, strict=True)):
        if identity:
            episodes[number] = replace(episodes[number], snapshots="lost" if place is None else "yes")
            lost += place is None
    problem = (
        f"{fault}, so the positions, sightings and vents of {count(lost, 'episode')} are unknown. "
        "Restore it from git, or run the report again on its folders"
    )
    return replace(tables, episodes=episodes, long=tables.long | stored), BadFile(path, problem) if lost else None


def _name_of(row: EpisodeRow) -> str:
    """An excluded copy has its original's identity, and may have other snapshots."""
    return f"{row.identity} {row.cause}" if row.cause else row.identity


def _read(path: Path) -> tuple[list[str], dict[str, NumberTable]]:
    """The identities of the file's episodes, and its tables."""
    file = msgspec.msgpack.decode(read_bytes(path, limits.RECORD_BYTES), type=_SideFile)
    tables = {}
    for table in SNAPSHOT_TABLES:
        if table not in file.tables:
            raise ValueError(f"it lacks the table {table}")
        tables[table] = NumberTable.decompressed(file.tables[table], len(file.episodes), required_columns(table))
    return file.episodes, tables
