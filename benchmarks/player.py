"""The player in an episode's page: its frame rate on a slow processor, and what it adds to the site.

`python -m benchmarks.player` runs it alone. `--games DIR` takes a folder of real games in place of the bundled ones.
"""

import argparse
import json
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.timing import Result, run
from tests.support.browser import Visitor
from tests.support.cli import BIN
from tests.support.player import Player
from tests.support.recordings import unpack_real
from tests.support.serving import static_site

PAGES = 50
SLOWDOWN = 4
SECONDS = 10
"""Of playing, for each frame rate."""
_SETS = ("bug-2", "bug-1", "bug-5", "sound")
"""The bundled sets that make up a batch of 100 games."""
_SCREENS: dict[str, dict[str, object]] = {
    "1280 px": {},
    "375 px": {"viewport": {"width": 375, "height": 720}, "device_scale_factor": 2, "is_mobile": True},
}
_COUNT_FRAMES = """async seconds => {
    const frame = () => new Promise(requestAnimationFrame);
    const first = await frame();
    let frames = 1;
    while (await frame() - first < 1000 * seconds) frames++;
    return frames;
}"""


def player(_recordings: Path, scratch: Path, _seed: int, games: Path | None = None) -> Iterator[Result]:
    """A batch with positions and 50 episode pages is built, and its first page is played."""
    folders = [games] if games else [unpack_real(scratch / "real", name) for name in _SETS]
    archive, batch = (
        scratch / "archive",
        [BIN / "crewrift-gen", "batch", *folders, "--policy", "mybot", "--name", "real"],
    )
    run(archive, BIN / "crewrift-gen", "init")
    empty = _built_kilobytes(archive)
    run(archive, *batch)
    # A sound policy has few games worth a page, so reasons make up the number.
    paged = {page.stem for page in archive.glob("content/batches/real/*.md")} - {"index"}
    others = sorted({game.name for folder in folders for game in folder.iterdir()} - paged)[
        : max(PAGES - len(paged), 0)
    ]
    (scratch / "reasons.yml").write_text(json.dumps({name: f"Game {n}." for n, name in enumerate(others)}))
    run(archive, *batch, "--reasons", scratch / "reasons.yml")
    yield Result(f"A batch with positions and {PAGES} episode pages", _built_kilobytes(archive) - empty, 1300, 1, "KB")

    scripts = [path for path in (archive / "site/assets/crewrift/replay").iterdir() if path.suffix == ".js"]
    yield Result("The player's scripts", sum(script.stat().st_size for script in scripts) / 1000, 30, 1, "KB")

    with sync_playwright() as playwright, static_site(archive / "site") as address:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for screen, options in _SCREENS.items():
            page = Visitor(browser, **options).open(f"{address}batches/real/{min(paged)}/?t=0")
            work = f"1,000 frames of the player at {screen}, CPU slowed {SLOWDOWN} times, against 50 per second"
            yield Result(work, 1000 / _frames_per_second(page), 1000 / 50, 1)
            page.context.close()


def _built_kilobytes(archive: Path) -> float:
    """The size of the built site, without the charts' library, which all reports share."""
    run(archive, BIN / "mkdocs", "build", "--strict", "-q")
    files = (path for path in archive.glob("site/**/*") if path.is_file() and path.name != "charts.js")
    return sum(path.stat().st_size for path in files) / 1000


def _frames_per_second(page: Page) -> float:
    """From the start of play, when every seat is alive and on the move."""
    shown = Player(page)
    page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": SLOWDOWN})
    start = shown.tick
    shown.button("Play").click()
    frames = page.evaluate(_COUNT_FRAMES, SECONDS)
    if shown.tick < start + 20 * SECONDS:
        raise SystemExit("The player did not keep time.")
    return frames / SECONDS


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Measure the player's frame rate and size.")
    parser.add_argument("--games", type=Path, metavar="DIR", help="games of `mybot` with snapshots")
    games_given = parser.parse_args().games
    with tempfile.TemporaryDirectory() as top:
        for result in player(Path(top), Path(top), 0, games_given and games_given.resolve()):
            print(result.row(), flush=True)
