"""New tables from the rows of chosen episodes of other tables."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from generator.model.counts import SeatCounts
from generator.model.number_table import NULL, NumberTable
from generator.model.rows import EpisodeRow
from generator.model.tables import LIST_TABLES, NUMBER_TABLES, Columns, Tables, column_names, column_type
from generator.model.timeline import TIMELINE_COLUMNS

EVENT_FIELDS = (
    "timeline", "start_tick", "end_tick", "ended_by", "kill_cooldown", "snapshots", "position_ticks", "map", "detail",
)  # fmt: skip
"""The fields of `EpisodeRow` that come from an episode's events."""
_SEAT_COLUMNS_FROM_EVENTS = (*TIMELINE_COLUMNS["seats"], *SeatCounts.__struct_fields__)
"""Formats 1 and 2 stored the counts, which are now worked out from the other tables."""

Chosen = Sequence[int | None]
"""For each episode of new tables, the episode whose rows it takes, or None for no rows.

The episodes of several tables are numbered through: those of the second follow those of the first.
"""


def take(parts: Sequence[Tables], chosen: Sequence[int], arms: list[list[int]] | None = None) -> Tables:
    """The `chosen` episodes of these tables, with all their rows, in that order. Without `arms` they are one arm."""
    all_episodes = [row for part in parts for row in part.episodes]
    episodes = [all_episodes[number] for number in chosen]
    return assemble(parts, episodes, [list(range(len(chosen)))] if arms is None else arms, chosen, {})


def assemble(
    parts: Sequence[Tables],
    episodes: list[EpisodeRow],
    arms: list[list[int]],
    chosen: Chosen,
    exceptions: Mapping[str, Chosen],
) -> Tables:
    """Tables for these episodes, whose rows are those of the `chosen` episodes of the parts.

    `exceptions` makes another choice for a table, such as `kills`, or for a column, such as `seats.policy`. A column's
    choice must give each episode as many rows as its table's does.
    """
    settings, maps = {row.settings for row in episodes}, {row.map for row in episodes}
    long = {}
    for table in NUMBER_TABLES:
        long[table] = take_number_rows(
            table, [part.number_table(table) for part in parts], exceptions.get(table, chosen)
        )
    return Tables(
        episodes,
        arms,
        {table: _take_list_rows(table, parts, exceptions.get(table, chosen), exceptions) for table in LIST_TABLES},
        {checksum: each for part in parts for checksum, each in part.settings.items() if checksum in settings},
        {checksum: each for part in parts for checksum, each in part.maps.items() if checksum in maps},
        long,
    )


def event_sources(chosen: Chosen) -> dict[str, Chosen]:
    """The `exceptions` of `assemble` that take all that events give from these episodes."""
    tables = [table for table in (*LIST_TABLES, *NUMBER_TABLES) if table not in ("seats", "own_metrics")]
    return dict.fromkeys([*tables, *(f"seats.{name}" for name in _SEAT_COLUMNS_FROM_EVENTS)], chosen)


def without_events(tables: Tables) -> Tables:
    """The same tables, as if no episode had events."""
    episodes = [replace(row, **dict.fromkeys(EVENT_FIELDS)) for row in tables.episodes]
    seats = {name: values for name, values in tables.others["seats"].items() if name not in _SEAT_COLUMNS_FROM_EVENTS}
    others: dict[str, Columns] = {table: {"episode": []} for table in LIST_TABLES}
    others |= {"seats": seats, "own_metrics": tables.others["own_metrics"]}
    return Tables(episodes, tables.arms, others, tables.settings)


def _take_list_rows(table: str, parts: Sequence[Tables], chosen: Chosen, exceptions: Mapping[str, Chosen]) -> Columns:
    """One of the `LIST_TABLES`, as in `assemble`."""
    all_sizes: list[int] = []
    for part in parts:
        all_sizes += np.bincount(part.array(table, "episode"), minlength=len(part.episodes)).tolist()
    sizes = [0 if number is None else all_sizes[number] for number in chosen]
    columns: Columns = {"episode": np.arange(len(chosen)).repeat(sizes).tolist()}
    rows_for: dict[int, list[int]] = {}  # most columns share one choice, which is worked out once
    for name in column_names(table):
        if any(name in part.others[table] for part in parts):
            choice = exceptions.get(f"{table}.{name}", chosen)
            if id(choice) not in rows_for:
                rows_for[id(choice)] = _row_indexes(all_sizes, choice).tolist()
            values = list(chain.from_iterable(part.column(table, name) for part in parts))
            columns[name] = list(map(values.__getitem__, rows_for[id(choice)]))
    return columns


def take_number_rows(table: str, parts: Sequence[NumberTable], chosen: Chosen) -> NumberTable:
    """One of the `NUMBER_TABLES`, for the `chosen` episodes."""
    all_sizes = list(chain.from_iterable(part.sizes for part in parts))
    sizes = [0 if number is None else all_sizes[number] for number in chosen]
    if not any(sizes):
        return NumberTable(sizes, {})

    rows = _row_indexes(all_sizes, chosen)
    columns, texts = {}, sorted({text for part in parts for text in part.texts})
    for name in column_names(table):
        pieces = [part.codes(name) for part in parts]
        if column_type(table, name)[0] is str:
            new_codes = [np.array([*map(texts.index, part.texts), NULL], np.int32) for part in parts]
            pieces = [new[old] for new, old in zip(new_codes, pieces, strict=True)]
        columns[name] = np.concatenate(pieces)[rows]
    return with_used_texts(table, sizes, columns, texts)


def _row_indexes(sizes: Sequence[int], chosen: Chosen) -> NDArray[np.intp]:
    """The indexes of the chosen episodes' rows, in a table whose episodes have these numbers of rows."""
    numbers = np.array([number for number in chosen if number is not None], np.intp)
    all_sizes = np.array(sizes, np.intp)
    old_starts, taken = (all_sizes.cumsum() - all_sizes)[numbers], all_sizes[numbers]
    new_starts = taken.cumsum() - taken
    return np.arange(taken.sum()) + (old_starts - new_starts).repeat(taken)  # type: ignore[no-any-return]


def with_used_texts(table: str, sizes: Sequence[int], columns: dict[str, Any], texts: Sequence[str]) -> NumberTable:
    """A table whose texts are just those that its rows use, sorted, so that the same rows give the same bytes."""
    text_columns = [name for name in columns if column_type(table, name)[0] is str]
    is_used = np.zeros(len(texts) + 1, bool)
    for name in text_columns:
        is_used[columns[name]] = True
    used = sorted({text for text, in_use in zip(texts, is_used.tolist(), strict=False) if in_use})
    code_of = {text: code for code, text in enumerate(used)}
    new_codes = np.array([*(code_of.get(text, NULL) for text in texts), NULL], np.int32)
    return NumberTable(sizes, columns | {name: new_codes[columns[name]] for name in text_columns}, used)
