"""The sandbox's process. It reads pickled calls of a `Worker`'s methods, and writes a pickled answer to each."""

import faulthandler
import pickle
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

import duckdb
import numpy as np

from generator import limits
from generator.measures.sql.database import Database
from generator.measures.sql.memory import memory_limit
from generator.measures.sql.sandbox import BadQuery, Totals, metric_tables
from generator.measures.sql.schema import Reads
from generator.sources.redaction import redact
from generator.text import listing

_NUMBER_TYPE = re.compile(r'"?NULL"?|BOOLEAN|U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(.*\)')
_TOTALS = """
    WITH numbers AS (
        SELECT episode::VARCHAR AS episode, slot::DOUBLE AS slot, value::DOUBLE AS value,
               {per}::DOUBLE AS per, {tick}::DOUBLE AS tick
        FROM metric_rows
    )
    SELECT episode, slot,
           sum(value) FILTER (is_known) AS value,
           sum(per) FILTER (is_known) AS per,
           floor(arg_min(tick, (-value, tick)) FILTER (is_known AND tick BETWEEN 0 AND 1e9)) AS tick
    FROM (SELECT *, isfinite(value) AND isfinite(per) AS is_known FROM numbers)
    WHERE episode IS NOT NULL AND slot IS NOT NULL
    GROUP BY episode, slot
"""


class Worker(Database):
    def reads(self, sql: str) -> Reads:
        self._column_types(sql)
        return super().reads(sql)

    def totals(self, sql: str) -> Totals:
        self.connection.execute("SELECT setseed(0)").fetchall()  # so that random() too gives the same report each time
        types = self._column_types(sql)
        adding_up = _TOTALS.format(per="per" if "per" in types else 1, tick="tick" if "tick" in types else "NULL")
        self.connection.execute(f"CREATE OR REPLACE TEMP VIEW metric_rows AS {sql}")
        with self.read_only() as connection:
            found = connection.execute(adding_up).fetchnumpy()
        arrays = {name: np.ma.filled(values, np.nan) for name, values in found.items()}
        return Totals(arrays, list(types), is_condition=types["value"] == "BOOLEAN")

    def _column_types(self, sql: str) -> dict[str, str]:
        """The types of the query's columns, without running it. Raises BadQuery unless it has the form of a metric."""
        if [each.type for each in self.connection.extract_statements(sql)] != [duckdb.StatementType.SELECT]:
            raise BadQuery("must be one SELECT.")
        rows = self.connection.sql(sql)
        types = {name.lower(): str(sql_type) for name, sql_type in zip(rows.columns, rows.types, strict=True)}
        if missing := [name for name in ("episode", "slot", "value") if name not in types]:
            raise BadQuery(
                f"lacks {listing(missing)}. A metric's columns are episode, slot and value, and it may add per and "
                "tick. Name one with AS, as in `voter_slot AS slot`."
            )
        for name in ("slot", "value", "per", "tick"):
            if name in types and not _NUMBER_TYPE.fullmatch(types[name]):
                raise BadQuery(f"gives {types[name]} as its {name}, which must be a number or a condition.")
        return types


def main() -> None:
    worker = Worker(metric_tables(), Path(sys.argv[1]), reaches_files=False, memory_bytes=limits.SQL_MEMORY_BYTES)
    with suppress(EOFError, MemoryError, duckdb.OutOfMemoryException):
        while True:
            method, arguments, seconds = pickle.load(sys.stdin.buffer)
            try:
                with _limited(seconds) if seconds else nullcontext():
                    answer = getattr(worker, method)(*arguments)
            except BadQuery as error:
                answer = error
            except duckdb.OutOfMemoryException:
                raise
            except (duckdb.Error, RecursionError) as error:
                # The message may quote a value from a log.
                answer = BadQuery("failed. " + "\n".join(map(redact, str(error).strip().splitlines())))
            pickle.dump(answer, sys.stdout.buffer)
            sys.stdout.buffer.flush()


@contextmanager
def _limited(seconds: float) -> Iterator[None]:
    """End this process if the block takes too long, or on Linux if it takes too much memory."""
    # This timer works from a thread of its own, even when DuckDB is too busy to notice an interrupt.
    faulthandler.dump_traceback_later(seconds, exit=True)
    try:
        with memory_limit():
            yield
    finally:
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    main()
