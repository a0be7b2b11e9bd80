"""A limit on memory that holds where DuckDB's own does not: in its parser, its planner and its lists."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from generator import limits


@contextmanager
def memory_limit() -> Iterator[None]:
    """Make allocations fail once the block has added `SQL_MEMORY_BYTES`. Only Linux enforces this."""
    if sys.platform != "linux":
        yield
        return
    import resource

    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * os.sysconf("SC_PAGE_SIZE")
    before, most = resource.getrlimit(resource.RLIMIT_AS)
    if before == resource.RLIM_INFINITY or before > in_use + limits.SQL_MEMORY_BYTES:
        resource.setrlimit(resource.RLIMIT_AS, (in_use + limits.SQL_MEMORY_BYTES, most))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a failed allocation can abort, and memory may hold logs
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, (before, most))
