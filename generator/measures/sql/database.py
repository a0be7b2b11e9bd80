"""The tables in DuckDB. They start empty, and the caller fills what DuckDB's own plan says that a query reads."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import duckdb

from generator.measures.sql.memory import memory_limit
from generator.measures.sql.schema import Arrays, Reads, Schema

_SETTINGS = {
    "autoinstall_known_extensions": False,
    "temp_directory": "",
    # With both off, a division by zero is null. Otherwise it is an error, or NaN, which is greater than any number.
    "ieee_floating_point_ops": False,
    "error_on_division_by_zero": False,
}
_DOMAINS = {"ln": "x > 0", "log2": "x > 0", "log10": "x > 0", "sqrt": "x >= 0"}
"""With the settings above, these would fail on one seat's 0 and so lose every seat. They give null there instead."""
_PLANNING_STEPS = {"expression_rewriter", "cte_inlining", "filter_pushdown", "unused_columns"}
"""The optimisers that show what a query reads. Some others would see that the tables are empty, and drop them."""

Node = dict[str, Any]


class Database:
    """A division by zero gives null here, and no query can change a setting."""

    def __init__(
        self, schema: Schema, log_folder: Path, *, reaches_files: bool, memory_bytes: int | None = None
    ) -> None:
        """`log_folder` is where `copy_telemetry` writes.

        Unless it `reaches_files`, no query can read or write any other file, use the network or load an extension.
        """
        self._schema = schema
        self.log_folder = log_folder
        self._no_files = {
            "allowed_directories": [str(log_folder)],
            "autoload_known_extensions": False,
            "enable_external_access": False,
        }
        memory = {"memory_limit": f"{memory_bytes}B"} if memory_bytes else {}
        self.connection = self._connect(memory if reaches_files else memory | self._no_files)

    def _connect(self, settings: Mapping[str, object]) -> duckdb.DuckDBPyConnection:
        # One thread adds numbers up in one order, so the same episodes always give the same bytes.
        connection = duckdb.connect(config={"threads": 1})
        for name, value in {**_SETTINGS, **settings, "lock_configuration": True}.items():
            connection.execute(f"SET {name} = ?", [value])
        for name, domain in _DOMAINS.items():
            connection.execute(f"CREATE MACRO {name}(x) AS system.main.{name}(CASE WHEN {domain} THEN x END)")
        connection.execute(
            "CREATE MACRO log(x) AS log10(x), (base, x) AS system.main.log(base, CASE WHEN x > 0 THEN x END)"
        )
        for table, columns in self._schema.items():
            typed = ", ".join(f'"{name}" {column.type}' for name, column in columns.items())
            connection.execute(f"CREATE TABLE {table} ({typed})")
        return connection

    @cached_property
    def _planner(self) -> duckdb.DuckDBPyConnection:
        optimisers = {name for (name,) in self.connection.execute("FROM duckdb_optimizers()").fetchall()}
        return self._connect({"disabled_optimizers": ",".join(optimisers - _PLANNING_STEPS), **self._no_files})

    def reads(self, sql: str) -> Reads:
        """The tables and columns that a query reads, however it names them. Nothing is run.

        Raises MemoryError if planning it runs away, which no interrupt would stop.
        """
        serialize = "SELECT json_serialize_plan(?, optimize := true)"
        with memory_limit():
            plan = json.loads(self._planner.execute(serialize, [sql]).fetchall()[0][0])
        if plan.get("error_type") == "out of memory":
            raise MemoryError
        if plan["error"]:
            # A PIVOT has no plan until its table is filled, nor has a query of the user's own files. It gets the whole
            # of each table that it names. So does bad SQL, which gives its message when it is run.
            named = self._schema.keys() & set(re.findall(r"\w+", sql.lower()))
            return Reads({table: set(self._schema[table]) for table in sorted(named)}, None)

        scans = [node for node in nodes_of(plan) if node.get("type") == "LOGICAL_GET"]
        return Reads.of_all(_reads_of(scan) for scan in scans if "table" in scan.get("function_data", {}))

    def fill(self, table: str, arrays: Arrays) -> None:
        """Add rows to a table. The columns that `arrays` lacks are null."""
        values = []
        for name in arrays:
            is_time = self._schema[table][name].type == "TIMESTAMP"
            values.append(f'epoch_ms("{name}"::BIGINT * 1000) AS "{name}"' if is_time else f'"{name}"')
        self.connection.register("arrays", arrays)
        self.connection.execute(f"INSERT INTO {table} BY NAME SELECT {', '.join(values)} FROM arrays").fetchall()
        self.connection.unregister("arrays")

    def fill_log(self) -> None:
        """Make `log` read the files of the log folder. They are streamed, because logs can be larger than memory."""
        if any(self.log_folder.iterdir()):
            files = duckdb.ConstantExpression(str(self.log_folder / "*"))
            types = "{episode: 'VARCHAR', slot: 'BIGINT', tick: 'BIGINT', event: 'VARCHAR', data: 'VARCHAR'}"
            self.connection.execute(
                "DROP TABLE log; CREATE VIEW log AS SELECT * REPLACE (TRY_CAST(data AS JSON) AS data) "
                f"FROM read_ndjson({files}, columns = {types}, hive_partitioning = false)"
            )

    @contextmanager
    def read_only(self) -> Iterator[duckdb.DuckDBPyConnection]:
        """The connection, on which no query can now change a table. Even a SELECT can hold an INSERT, in a WITH."""
        self.connection.execute("BEGIN TRANSACTION READ ONLY")
        try:
            yield self.connection
        finally:
            self.connection.rollback()


def nodes_of(tree: object) -> Iterator[Node]:
    """Every object within one of DuckDB's syntax trees or plans, outermost first."""
    if isinstance(tree, dict):
        yield tree
    for part in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ():
        yield from nodes_of(part)


def _reads_of(scan: Node) -> Reads:
    """What one scan of a table reads."""
    names = dict(enumerate(scan["names"]))
    scanned = [names.get(column["index"]) for column in scan["column_indexes"]]  # a count scans only the row ids
    filters = {scanned[each["key"]]: each["value"] for each in scan["table_filters"].get("filters", ())}
    return Reads(
        {scan["function_data"]["table"]: set(filter(None, scanned))}, _passing_values(filters.get("event", {}))
    )


def _passing_values(condition: Node) -> set[str] | None:
    """The only values that can pass a scan's filter on a column, or None unless it is made of `=`, `IN` and `OR`."""
    kind = condition.get("filter_type", "")
    if condition.get("comparison_type") == "COMPARE_EQUAL":
        return {condition["constant"]["value"]}
    if kind.endswith("IN_FILTER"):
        return {constant["value"] for constant in condition["values"]}
    if kind.endswith("OPTIONAL_FILTER"):
        return _passing_values(condition["child_filter"])
    if kind.endswith("CONJUNCTION_OR"):
        parts = [_passing_values(part) for part in condition["child_filters"]]
        return None if None in parts else set().union(*filter(None, parts))
    return None
