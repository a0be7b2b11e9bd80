"""The wheel has everything that an empty folder needs."""

import sys
import zipfile

from tests.support.games import games
from tests.support.recordings import PROJECT


def test_the_wheel_alone_reports_and_builds_in_an_empty_folder(work, tmp_path):
    work.spawn(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=PROJECT)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
    env = {"PYTHONPATH": str(tmp_path / "installed")}  # which comes before the editable install
    where = "import generator, site_templates; print(generator.__file__, site_templates.__file__)"
    assert work.spawn(sys.executable, "-c", where, env=env).out.count(str(tmp_path / "installed")) == 2

    games(tmp_path / "games", 3)
    work.spawn("crewrift-gen", "batch", tmp_path / "games", "--name", "first", env=env)
    work.spawn("crewrift-gen", "init", env=env)
    work.spawn("mkdocs", "build", "--strict", env=env)
    site = work.root / "site"
    assert "won 3 of 3 as crew" in (site / "batches" / "first" / "index.html").read_text(encoding="utf-8")
    assert {"style.css", "page.js", "search.js"} <= {path.name for path in (site / "assets" / "crewrift").iterdir()}
