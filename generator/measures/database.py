"""The tables in DuckDB: for users' own metrics and for `crewrift-gen query`."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, get_args

import duckdb
import numpy as np

from generator.measures.seats import DERIVED, Seats
from generator.model.tables import ROW_TYPES, columns_of

_SQL_TYPES: dict[object, str] = {bool: "BOOLEAN", int: "BIGINT", float: "DOUBLE"}
_TABLE_IN_SQL = re.compile(r'\b(?:from|join)\s+"?(\w+)', re.IGNORECASE)
_STAR_IN_SQL = re.compile(r"(?:select|[,.])\s*\*", re.IGNORECASE)

KNOWN_WITHOUT_EVENTS = {
    *("episode", "slot", "policy", "role", "won", "lost", "score", "reward", "penalty", "tasks", "kills"),
    *("player_votes", "skips", "missed_votes", "quota", "team_tasks", "team_quota", "team_kills"),
}
"""The columns of `seats` that an episode's results give. Every other one needs its events."""


@dataclass(frozen=True)
class SqlColumn:
    type: str
    meaning: str


@cache
def sql_columns(table: str) -> dict[str, SqlColumn]:
    """A table's columns, apart from `episode`. A stored field that has no description is for pages alone."""
    found = {}
    for row_type in ROW_TYPES[table]:
        for name, field in columns_of(row_type).items():
            if hasattr(field.type, "__metadata__") and name != "episode":
                python_type, about = get_args(field.type)
                sql_type = next((_SQL_TYPES[t] for t in (python_type, *get_args(python_type)) if t in _SQL_TYPES), None)
                found[name] = SqlColumn("TIMESTAMP" if name == "created" else sql_type or "VARCHAR", about.description)
    if table == "seats":
        found |= {name: SqlColumn(_SQL_TYPES[derived.type], derived.meaning) for name, derived in DERIVED.items()}
    return found


class Database:
    """Makes each table when a query first names it.

    `episodes` has every episode but the duplicates. The other tables have clean episodes only, and what comes from
    events is there only for complete timelines: the same rows that every figure is computed from.
    """

    def __init__(self, seats: Seats, *, by_identity: bool = False, only: Collection[str] | None = None) -> None:
        """The column `episode` holds each episode's number in the tables, or its identity if `by_identity`.

        With `only`, those columns of `seats` alone are filled, which is quicker. A query that reads another raises
        InvalidInputException, so it can never take that column for unknown.
        """
        # One thread adds numbers up in one order, so the same episodes always give the same bytes.
        self.connection = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
        self._seats = seats
        self._episodes = episodes = seats.tables.episodes
        self._keys = np.array([row.identity for row in episodes], object) if by_identity else np.arange(len(episodes))
        self._made: set[str] = set()
        self._unfilled = set() if only is None else sql_columns("seats").keys() - only

    def rows(self, sql: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        """Run a query, and return its rows."""
        self.make(*tables_in(sql))
        return self.connection.execute(sql, parameters or None).fetchall()

    def make(self, *tables: str) -> None:
        """Make those of these tables that are not there yet."""
        for table in tables:
            if table not in self._made:
                self._made.add(table)
                arrays = self._seat_arrays() if table == "seats" else self._stored_arrays(table)
                types = {"episode": "VARCHAR" if self._keys.dtype == object else "BIGINT"}
                self.add(table, arrays, types | {name: column.type for name, column in sql_columns(table).items()})

    def add(self, table: str, arrays: dict[str, Any], types: dict[str, str]) -> None:
        """Make a table of NumPy arrays, with these SQL types. NaN is null, and so is a column that has no array."""

        def typed(name: str, sql_type: str) -> str:
            value = name if name in arrays else "NULL"
            if table == "seats" and name in self._unfilled:
                value = "error('this column was not filled')"
            return f"epoch_ms({value}::BIGINT * 1000)" if sql_type == "TIMESTAMP" else f"{value}::{sql_type}"

        self.connection.register(f"_{table}_arrays", arrays)
        selected = ", ".join(f"{typed(name, sql_type)} AS {name}" for name, sql_type in types.items())
        self.connection.execute(f"CREATE VIEW {table} AS SELECT {selected} FROM _{table}_arrays").fetchall()

    def _seat_arrays(self) -> dict[str, Any]:
        seats, arrays = self._seats, {"episode": self._keys[self._seats.episode]}
        for name, column in sql_columns("seats").items():
            if name not in self._unfilled and (name in DERIVED or name in seats.tables.others["seats"]):
                arrays[name] = seats.stored(name, object) if column.type == "VARCHAR" else seats[name]
        return arrays | ({"fate": np.where(seats.has_events, arrays["fate"], None)} if "fate" in arrays else {})  # type: ignore[call-overload]

    def _stored_arrays(self, table: str) -> dict[str, Any]:
        columns = self._seats.tables.columns(table)
        if table == "episodes":
            numbers, counted = np.arange(len(self._episodes)), [row.cause != "duplicate" for row in self._episodes]
        else:
            numbers = np.array(columns["episode"], np.intp)
            needs_no_events = table == "own_metrics"
            counted = [row.cause is None and (needs_no_events or row.timeline == "complete") for row in self._episodes]
        kept = np.array(counted, bool)[numbers]
        return {"episode": self._keys[numbers[kept]]} | {
            name: np.fromiter(columns[name], object if column.type == "VARCHAR" else float, len(kept))[kept]
            for name, column in sql_columns(table).items()
            if name in columns
        }


def words_in(sql: str) -> set[str] | None:
    """The words of a query, among which are the columns that it names. None if it plainly takes whole rows."""
    words = set(re.findall(r"\w+", sql.lower()))
    return None if _STAR_IN_SQL.search(sql) or "select" not in words else words


def tables_in(sql: str) -> list[str]:
    """Those of our tables that a query plainly reads from."""
    return [name for name in map(str.lower, _TABLE_IN_SQL.findall(sql)) if name in ROW_TYPES]
