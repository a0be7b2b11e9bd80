"""When memory is freed. Making reports allocates millions of small values, and freeing them early only takes time."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_ALLOCATIONS = 200_000
"""Between two collections. Python's own number is 700. Far more than this would let finished reports pile up."""
_ALLOCATIONS_OF_A_COMMAND = 2_000_000

_kept: list[object] | None = None
"""In a command's own process, what is left for the system to free."""


def collect_rarely() -> None:
    """Make this process search for cycles seldom."""
    gc.set_threshold(_ALLOCATIONS)


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """`collect_rarely` for one block, in a process that is not our own."""
    before = gc.get_threshold()
    collect_rarely()
    try:
        yield
    finally:
        gc.set_threshold(*before)


def free_finished_work() -> None:
    """Free what has become garbage since the last collection. A report's tables are large, and are held in cycles.

    The next report then uses the same memory, which is faster than getting more.
    """
    gc.collect(0)


@contextmanager
def whole_process() -> Iterator[None]:
    """For a block that is all that the process does, and that ends with `sys.exit` after its threads have.

    The process then ends at once, and the system frees what it leaves. Python would first take apart every module,
    which adds about 35 ms to every report.
    """
    global _kept
    _kept = []
    gc.set_threshold(_ALLOCATIONS_OF_A_COMMAND)
    try:
        yield
    except SystemExit as end:
        if isinstance(end.code, int):
            atexit._run_exitfuncs()
            with suppress(OSError):  # output that cannot be written is left for Python's own exit to report
                for stream in filter(None, (sys.stdout, sys.stderr)):
                    stream.flush()
                os._exit(end.code)
        raise


def keep_to_the_end(value: object) -> None:
    """Within `whole_process`, never free this value. Freeing 20,000 episodes one by one takes 30 ms."""
    if _kept is not None:
        _kept.append(value)
