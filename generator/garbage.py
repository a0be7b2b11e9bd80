"""Making reports allocates millions of small values and few cycles, so frequent collections only rescan them."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS = 200_000
"""Between two collections. Python's own number is 700. Far more than this would let finished reports pile up."""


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
