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


def table_to_store(table: str, columns: Columns) -> dict[str, object]:
    """Its JSON is what `decode_table` reads. A column in which nothing is known is left out."""
    encoded: dict[str, object] = {}
    for name, values in columns.items():
        if values == [None] * len(values) and name != "episode":
            continue
        if column_type(table, name)[0] is str and _repeats(values):
            index_of: defaultdict[object, int] = defaultdict(count().__next__)
            indexes = list(map(index_of.__getitem__, values))
            encoded[name] = _Repeated(list(index_of), indexes)
        else:
            encoded[name] = values
    return encoded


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


def tables_to_store(tables: Tables) -> Iterator[tuple[str, object]]:
    """The name of each table that a record holds, and the value whose JSON it holds."""
    for table in ("episodes", *LIST_TABLES):
        columns = tables.columns(table)
        in_order = {name: columns[name] for name in ("episode", *column_names(table)) if name in columns}
        yield table, table_to_store(table, in_order)
    for table in _NUMBER_TABLES_IN_RECORD:
        yield table, tables.number_table(table).compressed(column_names(table))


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
