"""The wheel has everything that an empty folder needs."""

import re
import shutil
import sys
import tomllib
import zipfile

from packaging.requirements import Requirement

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


def test_the_workflows_actions_run_on_a_node_that_github_still_supports(work):
    first_on_node_24 = {"checkout": 5, "setup-python": 6, "cache": 5, "upload-artifact": 6}
    first_on_node_24 |= {"upload-pages-artifact": 5, "deploy-pages": 5}
    work.run("init", "--source", "git+https://example.com/crewrift-gen")
    used = dict(re.findall(r"uses: actions/([\w-]+)@v(\d+)", (work.root / ".github/workflows/pages.yml").read_text()))
    assert used.keys() == first_on_node_24.keys()
    assert [action for action, major in used.items() if int(major) < first_on_node_24[action]] == []


def test_no_dependency_can_jump_to_a_release_that_breaks_it():
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    allowed = {requirement.name: requirement.specifier for requirement in map(Requirement, project["dependencies"])}
    assert "6.5" not in allowed["altair"]
    assert "1.0" not in allowed["httpx"]
    assert "2.0" not in allowed["mkdocs"]


def test_the_demo_writes_only_where_git_ignores_it(work):
    archives = set(
        re.findall(r"crewrift-gen (?:batch|ab) .*?(?:--archive (\S+))?$", (PROJECT / "Makefile").read_text(), re.M)
    )
    assert archives == {"demo"}
    work.spawn("git", "init")
    shutil.copy(PROJECT / ".gitignore", work.root)
    assert work.spawn("git", "check-ignore", "demo/reasons/league.yml", "sample/episodes/league").out.count("\n") == 2
