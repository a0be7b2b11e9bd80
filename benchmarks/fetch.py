"""`fetch` with its default number of downloads at once, against one request at a time."""

import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import Result
from tests.support.cli import Workplace
from tests.support.observatory import Observatory

EPISODES = 100
LATENCY_SECONDS = 0.05


def downloads(recordings: Path, scratch: Path, seed: int) -> Iterator[Result]:
    """Whole processes, against the stand-in server."""
    work = Workplace(scratch / "fetch")
    with Observatory(latency=LATENCY_SECONDS) as platform:
        platform.add_request("xreq_benchmark", recordings / "league", EPISODES)

        def seconds(out: str, *options: str) -> float:
            source = ["--xreq", "xreq_benchmark", "--server", platform.url]
            start = time.perf_counter()
            done = work.spawn("crewrift-gen", "fetch", *source, "--out", out, *options, env=platform.env)
            elapsed = time.perf_counter() - start
            assert f"({EPISODES} downloaded" in done.out, done.out
            return elapsed

        label = f"fetch {EPISODES} episodes at {LATENCY_SECONDS * 1000:.0f} ms a request, against --jobs 1"
        yield Result(label, seconds("parallel"), seconds("serial", "--jobs", "1"), 0.25)
