"""When memory is freed. Making reports allocates millions of small values, and freeing them early only takes time."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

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
    """For a block that is all that the process does. What it leaves is freed by the system, all at once."""
    global _kept
    _kept = []
    _kept.append(_kept)  # only a search for cycles could free it now
    gc.set_threshold(_ALLOCATIONS_OF_A_COMMAND)
    try:
        yield
    finally:
        gc.freeze()  # spares Python's exit that last search, which would go through SciPy's values too


def keep_to_the_end(value: object) -> None:
    """Within `whole_process`, never free this value. Freeing 20,000 episodes one by one takes 30 ms."""
    if _kept is not None:
        _kept.append(value)
