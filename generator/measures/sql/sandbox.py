"""Runs metrics' queries in a process of their own, which is the only way to stop one for certain.

They come from files that others may edit, so none is trusted.
"""

import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, cast

from msgspec import Struct

from generator import limits
from generator.errors import CrewriftError
from generator.measures.sql.schema import Arrays, Reads, Schema, game_tables

_LOG_BYTES_PER_SECOND = 10 * limits.MIB
"""A query gets one more second for this much of the table `log`."""


class BadQuery(CrewriftError):
    """Why a metric's query cannot be used, in words that follow "its query"."""


class Totals(Struct, frozen=True):
    """A query's rows, added up for each seat."""

    arrays: Arrays
    """`episode`, `slot`, `value`, `per` and `tick`, which is that of the seat's row with the highest value."""
    columns: list[str]
    """The names of the query's own columns, in lower case."""
    is_condition: bool
    """Whether its `value` is true or false."""


class Sandbox:
    """The tables in a process that can reach no file, network or extension. Its methods may raise BadQuery."""

    def __init__(self, log_folder: Path) -> None:
        self.log_folder = log_folder
        self._seconds: float = limits.SQL_SECONDS
        self._process: subprocess.Popen[bytes] | None = None

    def reads(self, sql: str) -> Reads:
        """What a query reads. This also checks that it is one SELECT with the columns of a metric."""
        reads: Reads = self._call("reads", sql, seconds=self._seconds)
        return reads

    def fill(self, table: str, arrays: Arrays) -> None:
        self._call("fill", table, arrays)

    def fill_log(self) -> None:
        """Make `log` hold what was copied to `log_folder`. Later queries get the time to read it."""
        self._seconds += sum(path.stat().st_size for path in self.log_folder.iterdir()) // _LOG_BYTES_PER_SECOND
        self._call("fill_log")

    def totals(self, sql: str) -> Totals:
        totals: Totals = self._call("totals", sql, seconds=self._seconds)
        return totals

    def _call(self, method: str, *arguments: object, seconds: float | None = None) -> Any:
        """Have the worker call one of its methods. The first call starts it, with empty tables."""
        if self._process is None:
            # -P keeps the current folder off the module path, where a file named like a library would be run.
            command = [sys.executable, "-P", "-m", "generator.measures.sql.worker", str(self.log_folder)]
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe)
        calls, answers = cast(BinaryIO, self._process.stdin), cast(BinaryIO, self._process.stdout)
        try:
            pickle.dump((method, arguments, seconds), calls)
            calls.flush()
            answer = pickle.load(answers)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            said = self.stop()
            if said.startswith("Traceback"):
                raise CrewriftError(f"The process that runs metrics' SQL failed: {said.splitlines()[-1]}") from None
            memory = f"{limits.SQL_MEMORY_BYTES // limits.MIB:,} MiB"
            raise BadQuery(f"was stopped at the limit of {self._seconds:g} seconds or {memory} of memory.") from None
        if isinstance(answer, BadQuery):
            raise answer
        return answer

    def stop(self) -> str:
        """End the process, and return what it wrote to standard error."""
        process, self._process = self._process, None
        if process is None:
            return ""
        process.kill()
        return process.communicate()[1].decode(errors="replace").strip()


@contextmanager
def open_sandbox() -> Iterator[Sandbox]:
    """A sandbox whose process and copies of logs are gone when the block ends."""
    with TemporaryDirectory(prefix="crewrift-log-") as log_folder:
        sandbox = Sandbox(Path(log_folder))
        try:
            yield sandbox
        finally:
            sandbox.stop()


def metric_tables() -> Schema:
    """The tables that a metric may read: all but the one that holds the metrics' own values."""
    return {table: columns for table, columns in game_tables().items() if table != "own_metrics"}
