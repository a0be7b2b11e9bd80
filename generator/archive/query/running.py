"""Running a user's SQL over an archive, and exporting its tables."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import numpy as np

from generator import limits
from generator.archive.query.catalog import REPORT_EPISODES, TABLES
from generator.archive.query.pooling import pool
from generator.archive.records import storage
from generator.errors import BadFile, CrewriftError
from generator.files import read_bytes, write
from generator.measures.database import Database, tables_in, words_in
from generator.measures.seats import Seats
from generator.model.tables import ROW_TYPES, Tables
from generator.model.tabulating import tabulate

_EXPORT_MARK = "crewrift-gen query --export"
"""In the metadata of each Parquet file that we write."""
_WRITES_FILES = (duckdb.StatementType.COPY, duckdb.StatementType.EXPORT)
"""DuckDB would replace whatever is at the path, a record or a reason included."""


@dataclass(frozen=True)
class Answer:
    columns: list[str]
    rows: list[tuple[Any, ...]]


def run_query(records: Sequence[Path], sql: str) -> Answer:
    """The result of the last statement in `sql`, over the tables of these records."""
    try:
        # Loading is most of a query's time, so first try with only the tables and columns that it plainly names.
        # Several statements get everything at once, because a second try would repeat the earlier ones.
        if ";" not in sql.strip().removesuffix(";"):
            with suppress(duckdb.CatalogException, duckdb.InvalidInputException):
                return _answer(_open(records, tables_in(sql) or ROW_TYPES, words_in(sql)), sql)
        return _answer(_open(records, ROW_TYPES), sql)
    except duckdb.Error as error:
        raise CrewriftError(
            f"{error}\n\nThe tables are {', '.join(TABLES)}. `crewrift-gen query` with no SQL lists their columns."
        ) from None


def export_tables(records: Sequence[Path], folder: Path) -> list[Path]:
    """Write a Parquet file for each table, and return their paths. Only earlier exports are replaced."""
    files = {table: folder / f"{table}.parquet" for table in TABLES}
    for path in files.values():
        if path.is_file() and _EXPORT_MARK.encode() not in read_bytes(path, limits.RECORD_BYTES):
            raise BadFile(path, "is not an earlier export, so it is left as it is. Export to another folder")
    database = _open(records, ROW_TYPES)
    with TemporaryDirectory() as scratch:  # so that a full disk leaves an earlier export whole
        for table, path in files.items():
            draft = Path(scratch, path.name)
            copy = f"COPY {table} TO ? (FORMAT parquet, KV_METADATA {{written_by: '{_EXPORT_MARK}'}})"
            database.connection.execute(copy, [str(draft)])
            write(path, draft.read_bytes(), durable=False)
    return list(files.values())


def _answer(database: Database, sql: str) -> Answer:
    if any(statement.type in _WRITES_FILES for statement in database.connection.extract_statements(sql)):
        raise CrewriftError("A query writes no file. To save its result, add `--format csv > FILE`, or use --export.")
    result = database.connection.execute(sql)
    if not result or not result.description:
        raise CrewriftError("The SQL holds no query. Try: SELECT * FROM seats LIMIT 5")
    return Answer([column[0] for column in result.description], result.fetchall())


def _open(records: Sequence[Path], wanted: Collection[str], seat_columns: Collection[str] | None = None) -> Database:
    reports = [storage.load_tables(path, {"seats", *wanted}) for path in records]
    tables, identities = pool(reports or [tabulate([])])
    database = Database(Seats(tables), by_identity=True, only=seat_columns)
    database.make(*wanted)
    _add_report_episodes(database, records, reports, identities)
    return database


def _add_report_episodes(
    database: Database, records: Sequence[Path], reports: Sequence[Tables], identities: Sequence[list[str]]
) -> None:
    rows = [
        (path.stem, arm, identity)
        for path, tables, own in zip(records, reports, identities, strict=False)
        for arm, numbers in enumerate(tables.arms)
        for identity in dict.fromkeys(own[number] for number in numbers)
    ]
    arrays = {
        name: np.array([row[index] for row in rows], object if column.type == "VARCHAR" else float)
        for index, (name, column) in enumerate(REPORT_EPISODES.items())
    }
    database.add("report_episodes", arrays, {name: column.type for name, column in REPORT_EPISODES.items()})
