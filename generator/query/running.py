"""Running a user's SQL over reports and folders, and exporting their tables."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
from msgspec import Struct

from generator import limits
from generator.archive.records import storage
from generator.errors import BadFile, CrewriftError, Warn
from generator.files import read_bytes, write
from generator.measures.sql.database import Database
from generator.measures.sql.schema import Reads, stored_tables_for
from generator.model.tabulating import tabulate
from generator.query import gaps
from generator.query.catalog import TABLES, query_tables
from generator.query.pool import PooledEpisodes, PoolPart
from generator.query.statements import ONLY_READS, check_statements, may_reach_files
from generator.sources.logs.telemetry import SeatLog, copy_telemetry
from generator.text import count

_EXPORT_MARK = "crewrift-gen query --export"
"""In the metadata of each Parquet file that we write."""


class Answer(Struct, frozen=True):
    columns: list[str]
    rows: list[tuple[Any, ...]]
    bias: str | None = None
    """Why the rows may not speak for all of a report's episodes."""


@contextmanager
def _ended_by_ctrl_c() -> Iterator[None]:
    """DuckDB turns Ctrl-C into an error of its own, which would print a traceback."""
    try:
        yield
    except RuntimeError as error:
        raise KeyboardInterrupt if str(error) == "Query interrupted" else error from None


@_ended_by_ctrl_c()
def run_query(records: Sequence[Path], folders: PoolPart | None, sql: str, seconds: float, warn: Warn) -> Answer:
    """The result of the last statement in `sql`, over the episodes of these records and folders.

    Only the tables and columns that it reads are loaded. It is stopped once it has run for `seconds`.
    """
    try:
        check_statements(sql)
        with TemporaryDirectory(prefix="crewrift-log-") as log_folder:
            database = Database(query_tables(), Path(log_folder), reaches_files=may_reach_files(sql))
            reads = database.reads(sql)
            pool = _fill(database, reads, records, folders, warn)
            with _time_limit(database, seconds), database.read_only() as connection:
                result = connection.execute(sql)
                answer = Answer([column[0] for column in result.description], result.fetchall(), gaps.bias(pool, reads))
    except (duckdb.PermissionException, duckdb.TransactionException) as error:
        raise CrewriftError(f"{ONLY_READS} Only a plain SELECT may read your own files.\n\n{error}") from None
    except MemoryError:
        raise CrewriftError("The query was stopped, because it took too much memory.") from None
    except duckdb.Error as error:
        raise CrewriftError(
            f"{error}\n\nThe tables are {', '.join(TABLES)}. `crewrift-gen query` with no SQL lists their columns."
        ) from None
    for shortfall in gaps.shortfalls(pool, reads):
        warn(shortfall)
    return answer


@_ended_by_ctrl_c()
def export_tables(records: Sequence[Path], folders: PoolPart | None, folder: Path, warn: Warn) -> list[Path]:
    """Write a Parquet file for each table but `log`, and return their paths. Only earlier exports are replaced."""
    files = {table: folder / f"{table}.parquet" for table in TABLES if table != "log"}
    for path in files.values():
        if path.is_file() and _EXPORT_MARK.encode() not in read_bytes(path, limits.RECORD_BYTES):
            raise BadFile(path, "is not an earlier export, so it is left as it is. Export to another folder")
    with TemporaryDirectory() as scratch:  # so that a full disk leaves an earlier export whole
        database = Database(query_tables(), Path(scratch), reaches_files=True)
        everything = Reads({table: set(query_tables()[table]) for table in files}, None)
        if bias := gaps.bias(_fill(database, everything, records, folders, warn), everything):
            warn(bias)
        for table, path in files.items():
            draft = Path(scratch, path.name)
            copy = f"COPY {table} TO ? (FORMAT parquet, KV_METADATA {{written_by: '{_EXPORT_MARK}'}})"
            database.connection.execute(copy, [str(draft)])
            write(path, draft.read_bytes(), durable=False)
    return list(files.values())


def _fill(
    database: Database, reads: Reads, records: Sequence[Path], folders: PoolPart | None, warn: Warn
) -> PooledEpisodes:
    """Load what is read into the database's empty tables."""
    wanted = stored_tables_for(reads)
    parts = [PoolPart(storage.load_tables(path, wanted, warn), path) for path in records if reads.columns]
    pool = PooledEpisodes([folders, *parts] if folders else parts or [PoolPart(tabulate([]))])
    for table, columns in reads.columns.items():
        if table != "log":
            database.fill(table, pool.arrays(table, columns))
        elif folders:
            _fill_log(database, reads, pool, warn)
        else:
            warn("The table log is empty, since no report stores logs. Name the episodes' folders with --episodes.")
    return pool


def _fill_log(database: Database, reads: Reads, pool: PooledEpisodes, warn: Warn) -> None:
    folders, identities = pool.parts[0], pool.identities[0]
    seats = zip(folders.seats.episode.tolist(), folders.seats.slot.tolist(), strict=True)
    logs = [SeatLog(identities[number], slot, folders.sources[number]) for number, slot in seats]
    if not any(copy_telemetry(logs, reads.log_events, database.log_folder, warn)):
        warn(f"The table log is empty, since none of the {count(len(logs), 'seat')} has a whole log with telemetry.")
    database.fill_log()


@contextmanager
def _time_limit(database: Database, seconds: float) -> Iterator[None]:
    """Stop the query in this block when its time is up."""
    timer = threading.Timer(seconds, database.connection.interrupt)
    timer.start()
    try:
        yield
    except duckdb.InterruptException:
        raise CrewriftError(f"The query was stopped after {seconds:g} seconds. Allow more with --seconds.") from None
    finally:
        timer.cancel()
