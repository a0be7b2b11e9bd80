"""The commands that make, list and query reports."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.inputs import deal
from benchmarks.released import LAST_RELEASE, released_bin
from benchmarks.timing import Cost, Result, events_loop, paired, read_loop, run
from tests.support.cli import BIN, Workplace
from tests.support.recordings import unpack_real

GROUPED_QUERY = "SELECT policy, role, count(*), avg(won::INT), avg(kills) FROM seats GROUP BY ALL"
JOINED_QUERY = """
    SELECT policy, room, count(*) FROM kills JOIN seats ON seats.episode = kills.episode AND slot = victim_slot
    GROUP BY ALL"""


def fresh(scratch: Path, *args: object, programs: Path = BIN) -> Cost:
    """A command in an empty folder."""
    shutil.rmtree(scratch / "fresh", ignore_errors=True)
    return run(scratch / "fresh", programs / "crewrift-gen", *args)


def against_release(scratch: Path, work: str, most: float | None, *args: object, rounds: int = 5) -> Result:
    ours, released = paired(
        lambda: fresh(scratch, *args), lambda: fresh(scratch, *args, programs=released_bin(LAST_RELEASE)), rounds=rounds
    )
    return Result(f"{work}, against 0.2.0", ours.seconds, released.seconds, most)


def small(recordings: Path, scratch: Path, seed: int) -> Iterator[Result]:
    """One request's worth of episodes."""
    for events in (False, True):
        batch, base, cand = (
            deal(recordings / name, scratch / f"{name}-{events}", 100, seed + n, events=events)
            for n, name in enumerate(("league", "ab-base", "ab-cand"))
        )
        size = f"100 episodes {'with' if events else 'without'} events"
        yield against_release(scratch, f"`batch`, {size}", 2.2 if events else None, "batch", batch, rounds=9)
        yield against_release(scratch, f"`ab`, {size} per arm", None, "ab", base, cand, rounds=9)
    real = deal(unpack_real(scratch / "real", "bug-2"), scratch / "snapshots", 100, seed, events=True)
    ours, loop = paired(lambda: fresh(scratch, "batch", real, "--policy", "mybot"), lambda: events_loop(scratch, real))
    yield Result("`batch`, 100 games with snapshots, against a `json.loads` loop", ours.seconds, loop.seconds, 1.5)
    yield against_release(scratch, "`episode`", None, "episode", min(batch.iterdir()))
    yield against_release(scratch, "`--help`", None, "--help")


def large(recordings: Path, scratch: Path, seed: int) -> Iterator[Result]:
    timed = deal(recordings / "league", scratch / "timed", 5_000, seed, events=True)
    yield against_release(scratch, "`batch`, 5,000 episodes with events", 2, "batch", timed)
    league = deal(recordings / "league", scratch / "league", 10_000, seed + 1)
    yield against_release(scratch, "`batch`, 10,000 league episodes", 1.1, "batch", league, rounds=9)
    base = deal(recordings / "ab-base", scratch / "base", 10_000, seed + 2)
    yield against_release(scratch, "`batch`, 10,000 request episodes", 1.1, "batch", base, rounds=9)
    cand = deal(recordings / "ab-cand", scratch / "cand", 10_000, seed + 3)
    ours, loop = paired(lambda: fresh(scratch, "ab", base, cand), lambda: read_loop(scratch, base, cand), rounds=9)
    yield Result("`ab`, 10,000 episodes per arm, against a plain reading loop", ours.seconds, loop.seconds, 1.2)

    ours, loop = paired(lambda: fresh(scratch, "batch", league), lambda: read_loop(scratch, league), rounds=3)
    yield Result("`batch`, 10,000 league episodes, against a plain reading loop", ours.seconds, loop.seconds, None)
    limit = deal(recordings / "league", scratch / "limit", 50_000, seed + 4)
    [most] = paired(lambda: fresh(scratch, "batch", limit), rounds=1)
    yield Result("`batch`, 50,000 episodes, against 10,000", most.seconds, ours.seconds, 5.5)
    yield Result("… its memory", most.megabytes, ours.megabytes, 5.5, "MB")


def archive(recordings: Path, scratch: Path, seed: int) -> Iterator[Result]:
    """Commands in an archive of 100 reports, each against a batch of 100 with events in an empty folder."""
    work = Workplace(scratch / "archive")
    for number in range(100):
        episodes = deal(recordings / "league", scratch / "download", 100, seed + number, events=True, version=number)
        work.run("batch", episodes, "--name", f"report-{number}")
        shutil.rmtree(episodes)
    batch = deal(recordings / "league", scratch / "batch", 100, seed + 100, events=True)
    arms = [deal(recordings / f"sweep-v8{n}", scratch / f"arm-{n}", 100, seed + n, events=True) for n in range(5)]
    here = partial(run, work.root, BIN / "crewrift-gen")

    def added(*args: object) -> Cost:
        cost = here(*args, "--name", "added")
        work.run("rm", "added")
        return cost

    commands = {
        "A grouped `query` over 100 reports": (partial(here, "query", GROUPED_QUERY), 1),
        "A `query` with a join over 100 reports": (partial(here, "query", JOINED_QUERY), None),
        "`batch`, 100 episodes into 100 reports": (partial(added, "batch", batch), None),
        "`ab`, a sweep of five arms of 100": (partial(added, "ab", *arms, "--target", "kills_mean"), None),
        "`list`, 100 reports": (partial(here, "list"), None),
        "`show`": (partial(here, "show", "report-0"), None),
        "`plan --from`": (lambda: _planned(work, here), None),
        "`check`, 100 reports": (partial(here, "check"), None),
    }
    for name, (command, most) in commands.items():
        ours, baseline = paired(command, lambda: fresh(scratch, "batch", batch))
        yield Result(f"{name}, against a batch of 100", ours.seconds, baseline.seconds, most)


def _planned(work: Workplace, here: partial[Cost]) -> Cost:
    cost = here("plan", "next", "--from", "report-0")
    (work.root / "plans" / "next.yml").unlink()
    return cost
