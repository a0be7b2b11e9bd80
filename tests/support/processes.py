"""Running the command line, and jobs, in other processes."""

import sys


def command_line(start_method):
    """The start of a command like `crewrift-gen` whose workers start by this method, even for two episodes."""
    script = (
        f"import multiprocessing; multiprocessing.set_start_method({start_method!r})\n"
        "from generator.sources import loading; loading.CHUNK_WORK = 0; loading.cores = lambda: 2\n"
        "from generator.cli.main import main; main()"
    )
    return [sys.executable, "-c", script]


def churn(job):
    """Write, read and trim a cache many times, and return all that was read. Workers must be able to import this."""
    cache, data = job
    seen = set()
    for turn in range(100):
        cache.put(bytes([turn % 3]), data)
        seen |= {cache.get(bytes([key])) for key in range(3)}
        cache.trim()
    return seen
