"""`mkdocs build` and `mkdocs serve`."""

import os
import shutil
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.commands import fill
from benchmarks.timing import Cost, Result, run
from tests.support.cli import Workplace
from tests.support.serving import mkdocs_serve

STOCK = "site_name: Stock\ndocs_dir: content\ntheme:\n  name: material\n"


def _grow(recordings: Path, scratch: Path, seed: int, pages: int) -> tuple[Workplace, int]:
    work, have = Workplace(scratch / "archive"), 0
    while have < pages:
        done = len(list(work.root.glob("content/records/*.json")))
        fill(recordings, scratch, seed, range(done, done + max(1, (pages - have) // 60)))
        have = len(list(work.root.glob("content/**/*.md")))
    return work, have


def _clone(work: Workplace, into: Path) -> Path:
    shutil.rmtree(into, ignore_errors=True)
    for args in (
        ["init", "-q"],
        ["add", "-A"],
        ["commit", "-qm", "Reports", "--allow-empty"],
        ["clone", "-q", ".", into],
    ):
        work.spawn("git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid", *args)
    return into


def _cold_build(clone: Path) -> tuple[Cost, float]:
    """With no cached chart script, as on a runner. Also the site's megabytes."""
    shutil.rmtree(Path(os.environ["XDG_CACHE_HOME"]) / "crewrift-gen", ignore_errors=True)
    cost = run(clone, "mkdocs", "build", "--strict", "-q")
    return cost, sum(path.stat().st_size for path in (clone / "site").rglob("*") if path.is_file()) / 1e6


def _edits(clone: Path) -> Iterator[float]:
    """Seconds from saving a reason until its page and the search index both have it."""
    reasons = sorted(clone.glob("reasons/*-league-*.yml"))
    with mkdocs_serve(clone, patience=600) as server:
        for number, path in enumerate(reasons[:3]):
            sentence, page = f"Benchmark sentence {number}.", f"batches/{path.stem}/"
            start = time.perf_counter()
            path.write_text(path.read_text().replace('": |-\n', f'": |-\n  {sentence}\n', 1))
            server.wait_for(page, sentence)
            yield time.perf_counter() - start
            index = server.get("search/search_index.json")
            if sentence not in index or reasons[-1].stem not in index:
                raise SystemExit("The search index lost pages.")


def site(recordings: Path, scratch: Path, seed: int) -> Iterator[Result]:
    work, pages = _grow(recordings, scratch, seed, 2_000)
    clone = _clone(work, scratch / "clone")
    ours, size = _cold_build(clone)
    yield Result(
        f"A reason saved under `serve`, against a build of {pages:,} pages",
        statistics.median(_edits(clone)),
        ours.seconds,
        1 / 3,
    )

    run(clone, "crewrift-gen", "render")
    (clone / "mkdocs.yml").write_text(STOCK)  # with no nav given, every page is in it
    yield Result(
        f"`mkdocs build`, {pages:,} pages, against stock Material",
        ours.seconds,
        run(clone, "mkdocs", "build", "-q").seconds,
        0.25,
    )

    work, more = _grow(recordings, scratch, seed, 10 * pages - 20)
    big, big_size = _cold_build(_clone(work, clone))
    yield Result(f"`mkdocs build`, {more:,} pages, against {pages:,}", big.seconds, ours.seconds, 11)
    yield Result("… the site's size", big_size, size, 11, "MB")
    yield Result("… against GitHub Pages' 1 GB", big_size, 1000, 1, "MB")
