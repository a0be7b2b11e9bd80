"""Tables as JSON: an array for each named column, or for a long table its compressed bytes in base 64."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import count, repeat
from typing import Annotated, Any, Generic, TypeVar

import msgspec

from generator.model.number_table import Compressed, NumberTable
from generator.model.rows import EpisodeRow
from generator.model.tables import (
    LIST_TABLES,
    NUMBER_TABLES,
    ROW_TYPES,
    SNAPSHOT_TABLES,
    Columns,
    Tables,
    column_names,
    column_type,
    columns_of,
    required_columns,
)

T = TypeVar("T")
_NUMBER_TABLES_IN_RECORD = [table for table in NUMBER_TABLES if table not in SNAPSHOT_TABLES]
_ROWS_THAT_TELL = 2_000
_Index = Annotated[int, msgspec.Meta(ge=0)]


class _Repeated(msgspec.Struct, Generic[T]):
    """A column of text that repeats. Each distinct value stands once, and each row has its index."""

    values: list[T]
    indexes: list[_Index]


def encode_tables(tables: Tables) -> Iterator[bytes]:
    """The JSON of the tables that a record holds, in pieces: an object with a line for each table."""
    for place, table in enumerate(("episodes", *LIST_TABLES, *_NUMBER_TABLES_IN_RECORD)):
        yield b"%s\n%s:" % (b"," if place else b"{", msgspec.json.encode(table))
        if table in NUMBER_TABLES:
            yield msgspec.json.encode(tables.number_table(table).compressed(column_names(table)))
        else:
            yield from encode_table(tables, table)
    yield b"}"


def encode_table(tables: Tables, table: str) -> Iterator[bytes]:
    """What `decode_table` reads, a column at a time. A column in which nothing is known is left out."""
    yield b'{"episode":' + msgspec.json.encode(tables.column(table, "episode"))
    for name in column_names(table):
        if name == "episode" or (table in LIST_TABLES and name not in tables.others[table]):
            continue
        values = tables.column(table, name)
        if values != [None] * len(values):
            is_repeated = column_type(table, name)[0] is str and _repeats(values)
            yield b",%s:" % msgspec.json.encode(name)
            yield msgspec.json.encode(_as_repeated(values) if is_repeated else values)
    yield b"}"


def _as_repeated(texts: list[str | None]) -> _Repeated[str | None]:
    """The distinct values stand in order of first appearance, as in every stored record."""
    index_of: defaultdict[str | None, int] = defaultdict(count().__next__)
    indexes = list(map(index_of.__getitem__, texts))
    return _Repeated(list(index_of), indexes)


def _repeats(texts: list[str | None]) -> bool:
    """Whether a column has each value twice or more, on average. Its first rows tell."""
    first = texts[:_ROWS_THAT_TELL]
    return 2 * len(set(first)) <= len(first)


@cache
def _decoder(table: str) -> "msgspec.json.Decoder[Any]":
    types: dict[str, Any] = {"episode": _Index}
    for row_type in ROW_TYPES[table]:
        types |= {name: field.type for name, field in columns_of(row_type).items()}
    fields = [(name, list[type] | _Repeated[type] | None, None) for name, type in types.items()]  # type: ignore[valid-type]
    return msgspec.json.Decoder(msgspec.defstruct(table, fields))


def decode_table(table: str, text: bytes | msgspec.Raw) -> Columns:
    """Raises ValueError or LookupError if the table is damaged."""
    columns = {
        name: list(map(column.values.__getitem__, column.indexes)) if isinstance(column, _Repeated) else column
        for name, column in msgspec.structs.asdict(_decoder(table).decode(text)).items()
        if column is not None
    }
    if {len(column) for column in columns.values()} != {len(columns["episode"])}:
        raise ValueError(f"the columns of the table {table} differ in length")
    return columns


def decode_tables(texts: Mapping[str, msgspec.Raw], arms: list[list[int]]) -> Tables:
    """A table that `texts` lacks is empty. Raises ValueError or LookupError if the tables are damaged."""
    others = {table: decode_table(table, texts.get(table, b'{"episode":[]}')) for table in ("episodes", *LIST_TABLES)}
    columns = others.pop("episodes")
    episodes = list(map(EpisodeRow, *(columns.get(name) or repeat(None) for name in columns_of(EpisodeRow))))
    if any(max(numbers, default=0) >= len(episodes) for numbers in [*arms, *(t["episode"] for t in others.values())]):
        raise ValueError("it refers to episodes that it lacks")
    long = {}
    for table in _NUMBER_TABLES_IN_RECORD:
        stored = msgspec.json.decode(texts.get(table, b"{}"), type=Compressed)
        long[table] = NumberTable.decompressed(stored, len(episodes), required_columns(table))
    return Tables(episodes, arms, others, long=long)
