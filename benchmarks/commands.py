"""`batch`, `ab`, `list` and `--help`."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.inputs import deal
from benchmarks.timing import Cost, Result, event_loop, imports, paired, read_loop, run
from tests.support.cli import Workplace


def fresh(scratch: Path, *args: object) -> Cost:
    """A command in an empty folder."""
    shutil.rmtree(scratch / "fresh", ignore_errors=True)
    return run(scratch / "fresh", "crewrift-gen", *args)


def large(recordings: Path, scratch: Path, seed: int) -> Iterator[Result]:
    for shape, base_set, cand_set, most in (
        ("league", "league", "league", 1.5),
        ("request", "ab-base", "ab-cand", 1.2),
    ):
        base = deal(recordings / base_set, scratch / shape / "base", 10_000, seed)
        cand = deal(recordings / cand_set, scratch / shape / "cand", 10_000, seed + 1, version=71)
        ours, loop = paired(lambda: fresh(scratch, "batch", base), lambda: read_loop(scratch, base))  # noqa: B023
        yield Result(f"`batch`, 10,000 {shape}-shaped episodes", ours.seconds, loop.seconds, 2)
        yield Result("… its memory, against 300 MB", ours.megabytes, 300, 1, "MB")
        ours, loop = paired(lambda: fresh(scratch, "ab", base, cand), lambda: read_loop(scratch, base, cand))  # noqa: B023
        yield Result(f"`ab`, 10,000 {shape}-shaped episodes an arm", ours.seconds, loop.seconds, most)
    base, limit = scratch / "league" / "base", deal(recordings / "league", scratch / "limit", 50_000, seed + 2)
    big, small = paired(lambda: fresh(scratch, "batch", limit), lambda: fresh(scratch, "batch", base), rounds=3)
    yield Result("`batch`, 50,000 episodes, against 10,000", big.seconds, small.seconds, 5.5)
    yield Result("… its memory", big.megabytes, small.megabytes, 5.5, "MB")


def events(recordings: Path, scratch: Path, seed: int) -> Iterator[Result]:
    batch = deal(recordings / "league", scratch / "batch", 100, seed, events=True)
    told, untold, loop = paired(
        lambda: fresh(scratch, "batch", batch),
        lambda: fresh(scratch, "batch", batch, "--no-events"),
        lambda: event_loop(scratch, batch),
    )
    yield Result("What events add to a batch of 100", told.seconds - untold.seconds, loop.seconds, 2)


def fill(recordings: Path, scratch: Path, seed: int, reports: range) -> Workplace:
    """An archive of reports on 100 episodes with events: four batches, then an A/B run, and so on."""
    work = Workplace(scratch / "archive")
    for number in reports:
        downloads, own_seed, version = scratch / "downloads", seed + 10 + 2 * number, 70 + number // 5
        if number % 5 == 4:
            base = deal(recordings / "ab-base", downloads / "base", 100, own_seed, events=True, version=version)
            cand = deal(recordings / "ab-cand", downloads / "cand", 100, own_seed + 1, events=True, version=version + 1)
            work.run("ab", base, cand, "--target", "kills_mean")
        else:
            work.run(
                "batch", deal(recordings / "league", downloads / "league", 100, own_seed, events=True, version=version)
            )
        shutil.rmtree(downloads)
    return work


def small(recordings: Path, scratch: Path, seed: int) -> Iterator[Result]:
    work = fill(recordings, scratch, seed, range(200))

    def added(*args: object) -> Cost:
        cost = run(work.root, "crewrift-gen", *args)
        work.run("rm", (scratch / "output.log").read_text().split("/")[-2])
        return cost

    for told in (False, True):
        sets = ("league", "ab-base", "ab-cand")
        batch, base, cand = (
            deal(recordings / s, scratch / f"{s}{told}", 100, seed + n, events=told) for n, s in enumerate(sets)
        )
        costs = paired(lambda: added("batch", batch), lambda: added("ab", base, cand), lambda: imports(scratch))  # noqa: B023
        for command, cost in zip(("batch", "ab"), costs, strict=False):
            what = f"`{command}`, 100 episodes {'with' if told else 'without'} events, into 200 reports"
            yield Result(what, cost.seconds, costs[2].seconds, 2)
    usage, listing, start = paired(
        lambda: run(work.root, "crewrift-gen", "--help"),
        lambda: run(work.root, "crewrift-gen", "list"),
        lambda: imports(scratch),
    )
    yield Result("`--help`", usage.seconds, start.seconds, 0.5)
    yield Result("`list`, 200 reports", listing.seconds, start.seconds, 1)
