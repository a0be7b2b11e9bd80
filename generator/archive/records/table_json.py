"""Tables as JSON: an array for each named column."""

from collections.abc import Mapping
from functools import cache
from itertools import repeat
from typing import Annotated, Any, Generic, TypeVar

import msgspec

from generator.model.episode import Setting
from generator.model.rows import EpisodeRow
from generator.model.tables import ROW_TYPES, Columns, Tables, columns_of

T = TypeVar("T")
_Index = Annotated[int, msgspec.Meta(ge=0)]


class _Repeated(msgspec.Struct, Generic[T]):
    """A column of text that repeats. Each distinct value stands once, and each row has its index."""

    values: list[T]
    indexes: list[_Index]


def encode_table(columns: Columns) -> bytes:
    """A column in which nothing is known is left out."""
    encoded: dict[str, object] = {}
    for name, values in columns.items():
        known = next((value for value in values if value is not None), None)
        if isinstance(known, str) and 2 * len(distinct := dict.fromkeys(values)) <= len(values):
            index_of = {value: index for index, value in enumerate(distinct)}
            encoded[name] = _Repeated(list(distinct), list(map(index_of.__getitem__, values)))
        elif known is not None or name == "episode":
            encoded[name] = values
    return msgspec.json.encode(encoded)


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


def decode_tables(
    texts: Mapping[str, msgspec.Raw], arms: list[list[int]], settings: dict[int, Mapping[str, Setting]]
) -> Tables:
    """A table that `texts` lacks is empty. Raises ValueError or LookupError if the tables are damaged."""
    others = {table: decode_table(table, texts.get(table, b'{"episode":[]}')) for table in ROW_TYPES}
    columns = others.pop("episodes")
    episodes = list(map(EpisodeRow, *(columns.get(name) or repeat(None) for name in columns_of(EpisodeRow))))
    if any(max(numbers, default=0) >= len(episodes) for numbers in [*arms, *(t["episode"] for t in others.values())]):
        raise ValueError("it refers to episodes that it lacks")
    return Tables(episodes, arms, others, settings)
