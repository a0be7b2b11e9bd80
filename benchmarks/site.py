"""`mkdocs build` and `mkdocs serve` on large archives, beside an archive of one report and beside the released version.

`python -m benchmarks.site --reports 10 20` runs it at other sizes.
"""

import argparse
import json
import random
import re
import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.inputs import deal
from benchmarks.released import released_bin
from benchmarks.timing import Result, run
from tests.support.browser import Visitor
from tests.support.cli import BIN
from tests.support.recordings import PROJECT, unpack
from tests.support.serving import mkdocs_serve, static_site

SIZES = (100, 400)
ROUNDS = 3
_CYCLE = 5
"""An archive has four batches, then an A/B run, and so on."""
_ID_START = re.compile(rb"(?<![0-9a-f])[0-9a-f]{8}(?=-[0-9a-f]{4}-)|(?<=\d_)[0-9a-f]{8}\b")


@dataclass(frozen=True)
class Bench:
    """An archive, with the version of crewrift-gen that makes and builds it, and its own cache."""

    programs: Path
    folder: Path
    recordings: Path
    seed: int

    @property
    def root(self) -> Path:
        return self.folder / "archive"

    @property
    def env(self) -> dict[str, str]:
        """Our programs run this checkout's code, whichever is installed, and the release's run their own."""
        code = str(PROJECT) if self.programs == BIN else ""
        return {"XDG_CACHE_HOME": str(self.folder / "cache"), "PYTHONPATH": code}

    def seconds(self, program: str, *args: object) -> float:
        settings = (f"{name}={value}" for name, value in self.env.items())
        return run(self.root, "env", *settings, self.programs / program, *args).seconds

    def size(self) -> int:
        return len(list(self.root.glob("content/records/*.json")))

    def add_report(self, *, batch: bool = True) -> None:
        """Report on 100 new episodes an arm, with events."""
        number, downloads = self.size(), self.folder / "downloads"
        sets = ["league"] if batch else ["ab-base", "ab-cand"]
        arms = [
            deal(self.recordings / name, downloads / name, 100, self.seed + 2 * number + arm, events=True)
            for arm, name in enumerate(sets)
        ]
        command = ["batch", *arms] if batch else ["ab", *arms, "--target", "kills_mean"]
        self.seconds("crewrift-gen", *command, "--name", _name(number))
        shutil.rmtree(downloads)

    def grow(self, size: int) -> None:
        """Make the first reports with the command, and the rest as copies with other ids and versions."""
        for number in range(self.size(), size):
            if number < _CYCLE:
                self.add_report(batch=number != _CYCLE - 1)
            else:
                self._copy_report(number)

    def _copy_report(self, number: int) -> None:
        source, rng = _name(number % _CYCLE), random.Random(self.seed + number)
        mask, later = rng.getrandbits(32), number // _CYCLE

        def changed(data: bytes) -> bytes:
            data = _ID_START.sub(lambda id: b"%08x" % (int(id[0], 16) ^ mask), data)
            data = re.sub(rb"crewborg:v(\d+)", lambda name: b"crewborg:v%d" % (int(name[1]) + later), data)
            data = re.sub(rb'(?<=marks":)\[[\d,]*]', lambda marks: _other_marks(marks[0], mask), data)
            return data.replace(source.encode(), _name(number).encode())

        for pattern in (f"content/records/{source}.json", f"reasons/{source}.yml", f"content/*/{source}/*"):
            for file in self.root.glob(pattern):
                copy = self.root / changed(bytes(file.relative_to(self.root))).decode()
                copy.parent.mkdir(exist_ok=True)
                copy.write_bytes(changed(file.read_bytes()))

    def build(self) -> float:
        return self.seconds("mkdocs", "build", "--strict", "-q")

    def build_as_fresh_clone(self) -> float:
        """Build with no cache, no earlier site and no rendered pages."""
        for folder in (self.folder / "cache", self.root / "site"):
            shutil.rmtree(folder, ignore_errors=True)
        rendered = [self.root / "content" / name for name in ("batches", "ab")]
        aside = [Path(shutil.move(folder, self.folder)) for folder in rendered]
        seconds = self.build()
        for folder in aside:
            shutil.move(folder, self.root / "content")
        return seconds

    def serve(self) -> tuple[float, float]:
        """The seconds until `serve` gives its home page, and from saving a reason until its page shows it."""
        starts, saves = [], []
        reasons, page = self.root / "reasons" / f"{_name(0)}.yml", f"batches/{_name(0)}/"
        stubs = reasons.read_text()
        for _ in range(ROUNDS):
            start = time.perf_counter()
            with mkdocs_serve(self.root, patience=600, env=self.env) as server:
                starts.append(time.perf_counter() - start)
                server.get(page)
                for _ in range(ROUNDS):
                    time.sleep(random.uniform(0.5, 1))  # MkDocs looks for changes every half second
                    sentence, start = f"Sentence {time.time_ns()}.", time.perf_counter()
                    reasons.write_text(stubs.replace('": |-\n', f'": |-\n  {sentence}\n', 1))
                    server.wait_for(page, sentence)
                    saves.append(time.perf_counter() - start)
        reasons.write_text(stubs)
        return statistics.median(starts), statistics.median(saves)

    def downloads(self) -> tuple[float, float]:
        """Uncompressed kilobytes to open a batch's page, and the most that any of several searches then adds."""
        episode = json.loads((self.root / "content" / "records" / f"{_name(0)}.json").read_bytes())["flagged"][0]
        queries = "crewborg:v70", episode["episode_id"], "killed in storage deck", "the crew lost with all its tasks"
        responses, added = [], []
        with sync_playwright() as playwright, static_site(self.root / "site") as address:
            visitor = Visitor(playwright.chromium.launch(executable_path=shutil.which("chromium")))
            visitor.page.on("response", lambda response: responses.append(int(response.headers["content-length"])))
            page = f"{address}batches/{_name(0)}/"
            visitor.open(page)
            opened = sum(responses)
            for query in queries:
                responses.clear()
                if not visitor.search(page, query, whole_list=False):
                    raise SystemExit(f"A search for {query} found nothing.")
                added.append(sum(responses) - opened)  # the visitor keeps nothing, so it loads the page again
        return opened / 1000, max(added) / 1000

    def kilobytes_per_report(self) -> float:
        return sum(path.stat().st_size for path in self.root.glob("site/**/*") if path.is_file()) / 1000 / self.size()


def _name(number: int) -> str:
    return f"report-{number:04}"


def _other_marks(marks: bytes, mask: int) -> bytes:
    """A record's checksums of its episodes, changed so that the copy shares no episode with its source."""
    return re.sub(rb"\d+", lambda mark: b"%d" % (int(mark[0]) ^ mask), marks)


def site(
    recordings: Path, scratch: Path, seed: int, sizes: tuple[int, int] = SIZES, released: Path | None = None
) -> Iterator[Result]:
    """`released` is the folder of the released version's programs. It builds only at the smaller size."""
    single, ours, old = (
        Bench(programs, scratch / name, recordings, seed)
        for programs, name in ((BIN, "single"), (BIN, "ours"), (released or released_bin(), "released"))
    )
    single.grow(1)
    single.build()
    first_page, saved_reason = single.serve()
    for size, most_for_first_page in zip(sizes, (2.5, 4), strict=True):
        ours.grow(size)
        at = f"at {size} reports"
        if size == sizes[0]:
            old.grow(size)
            # The released version keeps no pages, so its every build is this one but for 4 s of compiling charts.
            before = old.build_as_fresh_clone()
            yield Result(
                f"`mkdocs build` in a fresh clone {at}, against 0.1.0", ours.build_as_fresh_clone(), before, 1 / 3
            )
            ours.add_report()
            yield Result("… again after one new report", ours.build(), before, 1 / 10)
        else:
            ours.build()
            ours.add_report()
        opened, searched = ours.downloads()
        yield Result(f"Downloaded to open a batch's page {at}", opened, 1600, 1, "KB")
        yield Result("… and for a search", searched, 1000, 1, "KB")
        yield Result(f"The site's size for each report {at}", ours.kilobytes_per_report(), 1000, 1, "KB")
        start, save = ours.serve()
        yield Result(f"`mkdocs serve` to its first page {at}, against one", start, first_page, most_for_first_page)
        yield Result("… a saved reason, until its page shows it", save, saved_reason, 2)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time the site at two sizes of archive.")
    parser.add_argument("--reports", type=int, nargs=2, default=SIZES, metavar=("SMALLER", "LARGER"))
    parser.add_argument("--released", type=Path, metavar="BIN", help="default: install the released version")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as top:
        inputs = unpack(Path(top, "recordings"), ["episodes"])
        for result in site(inputs, Path(top), arguments.seed, arguments.reports, arguments.released):
            print(result.row(), flush=True)
