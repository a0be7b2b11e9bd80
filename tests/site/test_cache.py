"""The cache of finished pages only ever saves time."""

import random
import shutil
from concurrent.futures import ThreadPoolExecutor

from tests.support.games import game
from tests.support.recordings import PROJECT

SEED = 14


class Changes:
    """Each public method changes something that the site is made from, or the cache."""

    def __init__(self, work, program, cache, rng):
        self._work, self._program, self._cache, self._rng = work, program, cache, rng

    def reason(self):
        name = self._any_report()
        _append(self._work.root / "reasons" / f"{name}.yml", f"  Lost its way {self._rng.random()} times.\n")

    def title(self):
        name = self._any_report()
        self._work.run("batch", self._work.root.parent / name, "--name", name, "--title", f"Week {self._rng.random()}")

    def image(self):
        (self._work.root / "plot.png").write_bytes(self._rng.randbytes(8))

    def record(self):
        name = self._any_report()
        game(self._work.root.parent / name, winner="imposter")
        self._work.run("batch", self._work.root.parent / name, "--name", name)

    def template(self):
        override = self._work.root / "site_templates" / "episode" / "page.md.j2"
        override.parent.mkdir(exist_ok=True)
        override.write_text(f"# {{{{ entry.row.dir }}}} {self._rng.random()}\n")

    def setting(self):
        _append(self._work.root / "mkdocs.yml", "    full_reports: 1\nrepo_url: https://example.com/reports\n")

    def addresses(self):
        config = self._work.root / "mkdocs.yml"
        config.write_text(f"use_directory_urls: false\n{config.read_text()}")

    def rm(self):
        self._work.run("rm", self._any_report())

    def upgrade(self):
        _append(self._program / "generator" / "site" / "markup.py", '\nto_html = lambda text: "<p>Upgraded</p>"\n')

    def damage(self):
        for path in (path for path in self._cache.rglob("*") if path.is_file()):
            data, at = path.read_bytes(), self._rng.randrange(path.stat().st_size + 1)
            path.write_bytes(self._rng.choice([data[:at], data[:at] + b"\xff\0" + data[at + 2 :]]))

    def _any_report(self):
        return self._rng.choice(sorted(path.stem for path in self._work.root.glob("content/records/*.json")))


def _append(path, text):
    path.write_text(path.read_text() + text)


def build(work, site, cache, **env):
    work.spawn("mkdocs", "build", "--strict", "-d", site, env={"XDG_CACHE_HOME": str(cache), **env})
    files = (path for path in site.rglob("*") if path.is_file() and not path.name.startswith("sitemap"))  # it is dated
    return {path.relative_to(site): path.read_bytes() for path in files}


def test_after_any_change_a_build_with_the_cache_equals_one_without(work, tmp_path):
    for name in ("first", "second", "third"):
        game(tmp_path / name, kills={0: 0}, imposters=(0, 7))
        work.run("batch", tmp_path / name, "--name", name)
        reasons = work.root / "reasons" / f"{name}.yml"
        reasons.write_text(f'summary: "![A plot](plot.png)"\n{reasons.read_text()}')
    (work.root / "plot.png").write_bytes(b"first")
    program, kept, emptied = tmp_path / "program", tmp_path / "kept", tmp_path / "emptied"
    for package in ("generator", "site_templates"):
        shutil.copytree(PROJECT / package, program / package)
    rng = random.Random(SEED)
    changes = Changes(work, program, kept, rng)
    steps = ["reason", "title", "image", "record", "setting", "addresses", "rm", "damage"]
    rng.shuffle(steps)
    steps += ["template", "upgrade"]  # they replace whole pages, and would hide a later change to those

    def build_with(cache):
        return build(work, cache.with_suffix(".site"), cache, PYTHONPATH=str(program))

    before = build_with(kept)
    shutil.copytree(kept, emptied)
    for step in steps:
        getattr(changes, step)()
        shutil.rmtree(emptied / "crewrift-gen" / "pages")  # the chart script stays, as it takes seconds to make
        shutil.rmtree(emptied.with_suffix(".site"), ignore_errors=True)
        with ThreadPoolExecutor() as pool:
            with_cache, without = pool.map(build_with, (kept, emptied))
        assert [path for path in with_cache | without if with_cache.get(path) != without.get(path)] == [], step
        assert (with_cache == before) == (step == "damage"), step
        before = with_cache


def test_a_build_makes_only_the_reports_that_changed(two_reports, tmp_path):
    def entries():
        return {
            path: path.stat().st_ino for path in (cache / "crewrift-gen" / "pages").rglob("[!.]*") if path.is_file()
        }

    cache = tmp_path / "cache"
    build(two_reports, tmp_path / "site", cache)
    before = entries()
    page = tmp_path / "site" / "batches" / "second" / "index.html"
    written = page.stat().st_mtime_ns
    (page.parent / "stale" / "deep").mkdir(parents=True)
    (page.parent / "stale" / "deep" / "index.html").touch()
    _append(two_reports.root / "reasons" / "first.yml", "  Stood in the vent.\n")
    build(two_reports, tmp_path / "site", cache)
    assert page.stat().st_mtime_ns == written
    assert not (page.parent / "stale").exists()
    assert (len(before), len(entries().items() - before.items())) == (2, 1)


def test_two_builds_can_share_an_empty_cache_and_their_workers_make_the_same_pages(two_reports, tmp_path):
    records = two_reports.root / "content" / "records"
    for number in range(8):  # enough to start worker processes
        shutil.copy(records / "first.json", records / f"copy-{number}.json")
    with ThreadPoolExecutor() as pool:
        one, other = pool.map(lambda name: build(two_reports, tmp_path / name, tmp_path / "cache"), ("one", "other"))
    assert one == other
    assert sum(path.match("batches/*/first-game/index.html") for path in one) == 9


def test_a_side_file_is_not_published_and_its_loss_is_named_despite_the_cache(work, real):
    work.run("batch", real("live"), "--name", "live")
    side_file = work.root / "content" / "records" / "live.positions"
    work.spawn("mkdocs", "build", "--strict")
    assert (side_file.exists(), list((work.root / "site").rglob("*.positions"))) == (True, [])
    side_file.write_bytes(b"damaged")
    assert "live.positions" in work.spawn("mkdocs", "build").err
    assert "error: content/records/live.positions" in work.run("check", status=1).out
