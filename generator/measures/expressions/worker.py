"""The process in which expressions run. It reads a pickled Job, and writes a pickled Outcome for each expression."""

import faulthandler
import os
import pickle
import re
import sys
from pathlib import Path

import duckdb
import numpy as np

from generator import limits
from generator.errors import CrewriftError
from generator.measures.database import Database
from generator.measures.expressions.rules import check_expression
from generator.measures.expressions.sandbox import TOO_MUCH, Expression, Job, Outcome, Values
from generator.measures.seats import Seats

_SETTINGS = {
    "temp_directory": "''",
    "memory_limit": f"'{limits.SQL_MEMORY_BYTES}B'",
    "autoload_known_extensions": "false",
    "enable_external_access": "false",
    "lock_configuration": "true",
}
"""A second line of defence, behind the rules: no file, no network, no extension, and no way to turn these on."""
_NUMBER_TYPE = re.compile(r"BOOLEAN|U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(.*\)")


def main() -> None:
    job: Job = pickle.load(sys.stdin.buffer)
    connection = locked_down(Database(Seats(job.tables), by_identity=True))
    _limit_memory()
    for expression in job.expressions:
        # This timer ends the process from a thread of its own, even when DuckDB is too busy to notice an interrupt.
        faulthandler.dump_traceback_later(job.seconds, exit=True)
        outcome = _outcome(connection, expression)
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(outcome, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def locked_down(database: Database) -> duckdb.DuckDBPyConnection:
    """The database's connection, which can now read `seats` and nothing else."""
    database.make("seats")
    for name, value in _SETTINGS.items():
        database.connection.execute(f"SET {name} = {value}")
    return database.connection


def _limit_memory() -> None:
    """DuckDB's own limit leaves out what its parser and planner use. Only Linux enforces this one."""
    if sys.platform == "linux":
        import resource

        in_use = int(Path("/proc/self/statm").read_text().split()[0]) * os.sysconf("SC_PAGE_SIZE")
        _, most = resource.getrlimit(resource.RLIMIT_AS)
        if most == resource.RLIM_INFINITY or most > in_use + limits.SQL_MEMORY_BYTES:
            resource.setrlimit(resource.RLIMIT_AS, (in_use + limits.SQL_MEMORY_BYTES, most))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _outcome(connection: duckdb.DuckDBPyConnection, expression: Expression) -> Outcome:
    try:
        return _evaluate(connection, expression)
    except CrewriftError as error:
        return str(error)
    except (duckdb.OutOfMemoryException, MemoryError):
        return TOO_MUCH
    except RecursionError:
        return "nests too deeply."
    except duckdb.Error as error:
        return f"cannot be worked out: {str(error).splitlines()[0]}"


def _evaluate(connection: duckdb.DuckDBPyConnection, expression: Expression) -> Values:
    check_expression(connection, expression.text)
    # Only the role's seats are worked out, so that the others cannot make it fail. The line feed ends any comment.
    applies = f"role = '{expression.role}'" if expression.role else "true"
    value = f"CASE WHEN {applies} THEN ({expression.text}\n) END"
    sql_type = connection.execute(f"DESCRIBE SELECT {value} FROM seats").fetchall()[0][1]
    if not _NUMBER_TYPE.fullmatch(sql_type):
        raise CrewriftError(f"gives {sql_type}, where a metric needs a number or a condition.")
    numbers = connection.execute(f"SELECT coalesce(({value})::DOUBLE, 'NaN') AS v FROM seats").fetchnumpy()["v"]
    return Values(np.where(np.isfinite(numbers), numbers, np.nan), is_condition=sql_type == "BOOLEAN")


if __name__ == "__main__":
    main()
