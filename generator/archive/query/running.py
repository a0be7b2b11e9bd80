"""Running a user's SQL over an archive, and exporting its tables."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import numpy as np

from generator.archive.query.catalog import REPORT_EPISODES, TABLES
from generator.archive.query.pooling import pool
from generator.archive.records import storage
from generator.errors import CrewriftError
from generator.files import write
from generator.measures.database import Database, tables_in
from generator.measures.seats import Seats
from generator.model.tables import ROW_TYPES, Tables
from generator.model.tabulating import tabulate


@dataclass(frozen=True)
class Answer:
    columns: list[str]
    rows: list[tuple[Any, ...]]


def run_query(records: Sequence[Path], sql: str) -> Answer:
    """The result of the last statement in `sql`, over the tables of these records."""
    try:
        try:
            # Decoding is most of a query's time, so first try with only the tables that it plainly names.
            return _answer(_open(records, tables_in(sql) or ROW_TYPES), sql)
        except duckdb.CatalogException:
            return _answer(_open(records, ROW_TYPES), sql)
    except duckdb.Error as error:
        raise CrewriftError(
            f"{error}\n\nThe tables are {', '.join(TABLES)}. `crewrift-gen query` with no SQL lists their columns."
        ) from None


def export_tables(records: Sequence[Path], folder: Path) -> list[Path]:
    """Write a Parquet file for each table, and return their paths."""
    files = {table: folder / f"{table}.parquet" for table in TABLES}
    database = _open(records, ROW_TYPES)
    with TemporaryDirectory() as scratch:  # so that a full disk leaves an earlier export whole
        for table, path in files.items():
            draft = Path(scratch, path.name)
            database.connection.table(table).write_parquet(str(draft))
            write(path, draft.read_bytes(), durable=False)
    return list(files.values())


def _answer(database: Database, sql: str) -> Answer:
    result = database.connection.execute(sql)
    if not result or not result.description:
        raise CrewriftError("The SQL holds no query. Try: SELECT * FROM seats LIMIT 5")
    return Answer([column[0] for column in result.description], result.fetchall())


def _open(records: Sequence[Path], wanted: Collection[str]) -> Database:
    reports = [storage.load_tables(path, {"seats", *wanted}) for path in records]
    tables, identities = pool(reports or [tabulate([])])
    database = Database(Seats(tables), by_identity=True)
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
