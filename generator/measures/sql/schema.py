"""The tables as SQL sees them: their columns, where each comes from, and their values. It does not load DuckDB."""

from collections.abc import Collection, Iterable, Mapping
from functools import cache
from typing import Any, get_args

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from generator.measures.counts import COUNTED_FROM, COUNTS, moments_table
from generator.measures.seats import DERIVED, Seats
from generator.model.tables import ROW_TYPES, SNAPSHOT_TABLES, Tables, columns_of
from generator.stats.estimates import Mask

Arrays = dict[str, NDArray[Any]]
"""A table's values by column. In a column of numbers, NaN is null."""


class SqlColumn(Struct, frozen=True):
    type: str
    meaning: str


Schema = Mapping[str, Mapping[str, SqlColumn]]
"""Each table's columns, by name."""


class Reads(Struct, frozen=True):
    """What a query reads."""

    columns: dict[str, set[str]]
    """For each table that it reads, the columns. A query that only counts rows reads none."""
    log_events: set[str] | None
    """The only events of `log` that can matter to it, or None if any can."""

    @staticmethod
    def of_all(queries: Iterable["Reads"]) -> "Reads":
        """What several queries read between them."""
        columns: dict[str, set[str]] = {}
        events: set[str] | None = set()
        for reads in queries:
            for table, names in reads.columns.items():
                columns.setdefault(table, set()).update(names)
            if "log" in reads.columns:
                events = None if events is None or reads.log_events is None else events | reads.log_events
        return Reads(columns, events)


EPISODE = SqlColumn("VARCHAR", "The episode's identity, by which the tables join")
_LOG = {
    "episode": EPISODE,
    "slot": SqlColumn("BIGINT", "The seat whose telemetry it is"),
    "tick": SqlColumn("BIGINT", "The line's tick; null if it has none"),
    "event": SqlColumn("VARCHAR", "The line's event, such as domain.meeting_decision"),
    "data": SqlColumn("JSON", "The line's data, or the whole line if it has none. Read a field with (data->>'name')"),
}
_SQL_TYPES: dict[object, str] = {bool: "BOOLEAN", int: "BIGINT", float: "DOUBLE"}
_SEATS_FROM_RESULTS = {
    *("episode", "slot", "policy", "role", "won", "lost", "score", "reward", "penalty", "tasks", "kills"),
    *("player_votes", "skips", "missed_votes", "quota", "team_tasks", "team_quota", "team_kills"),
}
_WORKED_OUT = {*COUNTS, "penalty"}
"""The columns of `seats` that come from other tables."""
_EPISODES_FROM_EVENTS = {"ended_by", "start_tick", "end_tick"}
_COMES_WITH = {
    ("votes", "tick"): "task_attempts",  # records before format 3 have neither
    **{(table, column): "positions" for table in ("kills", "meetings") for column in ("x", "y")},
}
"""The columns that an episode may lack though it has their rows, each with a table that it then lacks too."""


@cache
def game_tables() -> Schema:
    """Every table that describes games."""
    tables = {}
    for table, row_types in ROW_TYPES.items():
        tables[table] = {"episode": EPISODE}
        for row_type in row_types:
            tables[table] |= _described_columns(row_type)
    for name, derived in DERIVED.items():
        tables["seats"][name] = SqlColumn(_SQL_TYPES[derived.type], derived.meaning)
    tables["seats"]["tasks_given"] = tables["seats"].pop("tasks_given")  # so that older columns keep their places
    return tables | {"log": _LOG}


def _described_columns(row_type: type[Struct]) -> dict[str, SqlColumn]:
    """A stored field that has no description is for pages alone."""
    columns = {}
    for name, field in columns_of(row_type).items():
        if hasattr(field.type, "__metadata__") and name != "episode":
            python_type, meta = get_args(field.type)
            sql_type = next((_SQL_TYPES[t] for t in (python_type, *get_args(python_type)) if t in _SQL_TYPES), None)
            columns[name] = SqlColumn("TIMESTAMP" if name == "created" else sql_type or "VARCHAR", meta.description)
    return columns


def source_of(tables: Tables, table: str, columns: Collection[str]) -> tuple[str, Mask]:
    """What an episode needs for these columns of a stored table: its plain name, and by number whether each has it."""
    from_results = {"seats": _SEATS_FROM_RESULTS, "episodes": game_tables()["episodes"].keys() - _EPISODES_FROM_EVENTS}
    if table == "own_metrics" or (table in from_results and from_results[table].issuperset(columns)):
        return "results", np.ones(len(tables.episodes), bool)
    if table == "settings":
        return "settings", np.array(tables.known(table), bool)
    if table in from_results:
        return "events", np.array([row.timeline == "complete" for row in tables.episodes], bool)
    table = next((_COMES_WITH[table, name] for name in columns if (table, name) in _COMES_WITH), table)
    return "snapshots" if table in SNAPSHOT_TABLES else "events", np.array(tables.known(table), bool)


def stored_tables_for(reads: Reads) -> set[str]:
    """The tables of a record from which `table_arrays` makes what is read."""
    is_worked_out = "moments" in reads.columns or not _WORKED_OUT.isdisjoint(reads.columns.get("seats", ()))
    return {"seats", *reads.columns, *(COUNTED_FROM if is_worked_out else ())}


def table_arrays(seats: Seats, table: str, columns: Collection[str]) -> Arrays:
    """Some columns of a stored table, and `episode`, which here holds the episodes' numbers.

    `episodes` has every episode but the duplicates. The other tables have only the clean episodes that have their
    source: the same rows that every figure is computed from.
    """
    tables = seats.tables
    is_text = {name: game_tables()[table][name].type == "VARCHAR" for name in columns if name != "episode"}
    if table == "seats":
        arrays = {name: seats.stored(name, object) if text else seats[name] for name, text in is_text.items()}
        if "fate" in arrays:
            arrays["fate"] = np.where(seats.has_events, arrays["fate"], np.array(None))
        return arrays | {"episode": seats.episode}

    if table == "moments":
        moments = moments_table(seats)
        arrays = {name: np.array(moments[name], object if text else float) for name, text in is_text.items()}
        return arrays | {"episode": np.array(moments["episode"], np.intp)}

    if table == "episodes":
        numbers = np.arange(len(tables.episodes))
        kept = np.array([row.cause != "duplicate" for row in tables.episodes], bool)
    else:
        numbers = tables.array(table, "episode")
        is_clean = np.array([row.cause is None for row in tables.episodes], bool)
        kept = (is_clean & np.array(tables.known(table), bool))[numbers]
    return {"episode": numbers[kept]} | {name: tables.array(table, name)[kept] for name in is_text}
