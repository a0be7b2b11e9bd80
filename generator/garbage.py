"""Making reports allocates millions of small values and few cycles, so frequent collections only rescan them."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS = 200_000
"""Between two collections. Python's own number is 700. Far more than this would let finished reports pile up."""


def collect_rarely() -> None:
    """Make this process search for cycles seldom."""
    gc.set_threshold(_ALLOCATIONS)


def free_finished_work() -> None:
    """Free what has become garbage since the last collection. A report's tables are large, and are held in cycles.

    The next report then uses the same memory, which is faster than getting more.
    """
    gc.collect(0)


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """`collect_rarely` for one block, in a process that is not our own."""
    before = gc.get_threshold()
    collect_rarely()
    try:
        yield
    finally:
        gc.set_threshold(*before)
