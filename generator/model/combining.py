"""New tables from the rows of chosen episodes of other tables."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from generator.model.number_table import NULL, NumberTable
from generator.model.rows import EpisodeRow
from generator.model.tables import LIST_TABLES, NUMBER_TABLES, Columns, Tables, column_names, column_type


def take(parts: Sequence[Tables], chosen: Sequence[int], arms: list[list[int]] | None = None) -> Tables:
    """The `chosen` episodes of these tables, with all their rows, in that order. Without `arms` they are one arm.

    The parts' episodes are numbered through: those of the second part follow those of the first.
    """
    all_episodes: list[EpisodeRow] = [row for part in parts for row in part.episodes]
    episodes = [all_episodes[number] for number in chosen]
    settings, maps = {row.settings for row in episodes}, {row.map for row in episodes}
    return Tables(
        episodes,
        [list(range(len(chosen)))] if arms is None else arms,
        {table: take_list_rows(table, parts, chosen) for table in LIST_TABLES},
        {checksum: each for part in parts for checksum, each in part.settings.items() if checksum in settings},
        {checksum: each for part in parts for checksum, each in part.maps.items() if checksum in maps},
        {
            table: take_number_rows(table, [part.number_table(table) for part in parts], chosen)
            for table in NUMBER_TABLES
        },
    )


def join(parts: Sequence[Tables]) -> Tables:
    """All the episodes of these tables, one part after another, as one arm."""
    return take(parts, range(sum(len(part.episodes) for part in parts)))


def take_list_rows(table: str, parts: Sequence[Tables], chosen: Sequence[int | None]) -> Columns:
    """One of the `LIST_TABLES`, for the `chosen` episodes as in `take`. None is an episode with no rows."""
    all_sizes: list[int] = []
    for part in parts:
        all_sizes += np.bincount(part.array(table, "episode"), minlength=len(part.episodes)).tolist()
    sizes = [0 if number is None else all_sizes[number] for number in chosen]
    rows = row_indexes(all_sizes, chosen)
    takes_all = np.array_equal(rows, np.arange(sum(all_sizes)))
    indexes = [] if takes_all else rows.tolist()
    columns: Columns = {"episode": np.arange(len(chosen)).repeat(sizes).tolist()}
    for name in column_names(table):
        if any(name in part.others[table] for part in parts):
            values = list(chain.from_iterable(part.column(table, name) for part in parts))
            columns[name] = values if takes_all else list(map(values.__getitem__, indexes))
    return columns


def take_number_rows(table: str, parts: Sequence[NumberTable], chosen: Sequence[int | None]) -> NumberTable:
    """One of the `NUMBER_TABLES`, for the `chosen` episodes as in `take`. None is an episode with no rows."""
    all_sizes = list(chain.from_iterable(part.sizes for part in parts))
    sizes = [0 if number is None else all_sizes[number] for number in chosen]
    if not any(sizes):
        return NumberTable(sizes, {})

    rows = row_indexes(all_sizes, chosen)
    columns, texts = {}, sorted({text for part in parts for text in part.texts})
    for name in column_names(table):
        pieces = [part.codes(name) for part in parts]
        if column_type(table, name)[0] is str:
            new_codes = [np.array([*map(texts.index, part.texts), NULL], np.int32) for part in parts]
            pieces = [new[old] for new, old in zip(new_codes, pieces, strict=True)]
        columns[name] = np.concatenate(pieces)[rows]
    return with_used_texts(table, sizes, columns, texts)


def row_indexes(sizes: Sequence[int], chosen: Sequence[int | None]) -> NDArray[np.intp]:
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
