"""`crewrift-gen init` and its workflow."""

import json
import re
import shutil
from types import SimpleNamespace

import pytest
import yaml

from generator.archive.scaffold import workflow
from tests.archive.helpers import append, commit, git
from tests.support.cli import Workplace, environment
from tests.support.recordings import PROJECT

PAGES = ".github/workflows/pages.yml"
SOURCE = "git+https://example.com/team/crewrift-gen@v1"


def read(work):
    return yaml.safe_load((work.root / PAGES).read_bytes())


def source(work):
    return read(work)["jobs"]["build"]["env"]["CREWRIFT_GEN_SOURCE"]


@pytest.fixture
def installed(monkeypatch):
    """Sets what pip recorded about where the tool came from."""

    def record(**facts):
        found = SimpleNamespace(read_text=lambda name: json.dumps(facts) if facts else None)
        monkeypatch.setattr(workflow, "distribution", lambda name: found)

    return record


def test_init_adds_what_is_missing_and_overwrites_nothing(work):
    work.run("init", "--source", SOURCE)
    work.run("check", "--strict")
    for path, data in work.files().items():
        (work.root / path).write_bytes(data + b"# mine\n")
    before = work.files()
    assert "nothing was changed" in work.run("init").out
    (work.root / "reasons" / ".gitignore").unlink()
    work.run("init")
    assert {path for path, data in work.files().items() if before[path] != data} == {"reasons/.gitignore"}


def test_a_source_given_later_changes_that_one_line(work):
    work.run("init", "--source", SOURCE)
    append(work.root / PAGES, "# mine\n")
    before = (work.root / PAGES).read_text()
    assert PAGES in work.run("init", "--source", "https://example.com/other.whl").out
    assert (work.root / PAGES).read_text() == before.replace(SOURCE, "https://example.com/other.whl")


def deploys(work, event, branch, default_branch, private, variable):
    """The deploy job's condition, evaluated as Python."""
    condition = read(work)["jobs"]["deploy"]["if"].replace("&&", "and").replace("||", "or").replace("(!", "(not ")
    repository = SimpleNamespace(default_branch=default_branch, private=private)
    github = SimpleNamespace(event_name=event, ref=f"refs/heads/{branch}", event=SimpleNamespace(repository=repository))
    return eval(condition, {"github": github, "vars": SimpleNamespace(CREWRIFT_PUBLISH=variable), "format": str.format})


def test_only_the_default_branch_deploys_and_from_a_private_repository_only_after_opting_in(work):
    work.run("init", "--source", SOURCE)
    assert read(work)[True]["push"] is None  # YAML reads `on` as true
    assert deploys(work, "push", "master", "master", private=False, variable="")
    assert not deploys(work, "push", "main", "master", private=False, variable="")
    assert not deploys(work, "pull_request", "main", "main", private=False, variable="true")
    assert not deploys(work, "workflow_dispatch", "main", "main", private=True, variable="")
    assert deploys(work, "push", "main", "main", private=True, variable="true")


def test_a_workflow_that_publishes_without_asking_is_pointed_out(work):
    (work.root / PAGES).parent.mkdir(parents=True)
    (work.root / PAGES).write_text('env:\n  CREWRIFT_GEN_SOURCE: "."\n')
    assert "would publish a private repository's reports" in work.run("init").err


def test_no_action_is_of_a_major_version_that_runs_on_node_20(work):
    work.run("init", "--source", SOURCE)
    first_on_node_24 = {"checkout": 5, "setup-python": 6, "cache": 5, "upload-artifact": 6}
    first_on_node_24 |= {"upload-pages-artifact": 5, "deploy-pages": 5}
    used = re.findall(r"uses: actions/([\w-]+)@v(\d+)", (work.root / PAGES).read_text())
    assert len(used) >= 5
    assert [name for name, major in used if int(major) < first_on_node_24[name]] == []


def test_this_projects_workflow_is_the_one_that_init_writes(work):
    work.run("init", "--source", ".")
    assert (work.root / PAGES).read_text() == (PROJECT / PAGES).read_text()


def test_another_workflow_of_the_same_name_is_pointed_out(work):
    (work.root / PAGES).parent.mkdir(parents=True)
    (work.root / PAGES).write_text("name: Theirs\n")
    assert "is another workflow" in work.run("init").err
    assert read(work) == {"name": "Theirs"}


def test_only_the_deploy_job_may_write_and_it_runs_none_of_the_repositorys_code(work):
    work.run("init", "--source", SOURCE)
    build, deploy = read(work)["jobs"].values()
    assert (read(work)["permissions"], "permissions" in build) == ({"contents": "read"}, False)
    assert build["steps"][0]["with"] == {"persist-credentials": False, "fetch-depth": 0}
    assert deploy["permissions"] == {"pages": "write", "id-token": "write"}
    assert [step["uses"].split("@")[0] for step in deploy["steps"]] == ["actions/deploy-pages"]
    assert "!= 'pull_request'" in deploy["if"]
    assert not any(word in (work.root / PAGES).read_text() for word in ("secrets.", "pull_request_target"))


def test_the_workflow_is_at_the_top_of_the_repository_and_passes_actionlint(work):
    git(work, "init")
    work.run("init", "--archive", "team: reports", "--source", SOURCE)
    assert read(work)["jobs"]["build"]["defaults"]["run"]["working-directory"] == "team: reports"
    if not shutil.which("actionlint", path=environment()["PATH"]):
        pytest.skip("needs `actionlint` on PATH")
    work.spawn("actionlint", PAGES)


@pytest.mark.parametrize(
    ("url", "expected", "warned"),
    [
        ("https://example.com/t/gen", "https://example.com/t/gen", False),
        ("https://ana:SECRET@example.com/t/gen?token=SECRET", "https://example.com/t/gen", False),
        ("ssh://git@github.com/t/gen", "https://github.com/t/gen", False),
        ("ssh://ana:SECRET@example.com/t/gen", "ssh://example.com/t/gen", True),
        ("file:///gone/gen", "file:///gone/gen", True),
    ],
)
def test_it_installs_the_commit_that_the_user_did_without_a_credential(work, installed, url, expected, warned):
    installed(url=url, vcs_info={"commit_id": "abc123"}, subdirectory="tool")
    error = work.run("init").err
    assert (source(work), "cannot reach" in error) == (f"git+{expected}@abc123#subdirectory=tool", warned)
    assert "SECRET" not in error + (work.root / PAGES).read_text()


def test_a_local_checkout_is_followed_to_its_origin(work, installed, tmp_path):
    checkout = Workplace(tmp_path / "a checkout")
    (checkout.root / "file").touch()
    git(checkout, "init")
    commit(checkout)
    git(checkout, "remote", "add", "origin", "git@github.com:team/gen.git")
    installed(url=checkout.root.as_uri())
    work.run("init")
    assert source(work) == f"git+https://github.com/team/gen.git@{git(checkout, 'rev-parse', 'HEAD').strip()}"


def test_a_wheel_is_copied_into_the_archive(work, installed, tmp_path):
    wheel = tmp_path / "crewrift_gen-1-py3-none-any.whl"
    wheel.write_bytes(b"wheel")
    installed(url=wheel.as_uri())
    work.run("init")
    assert source(work) == f"./tools/{wheel.name}"
    assert (work.root / source(work)).read_bytes() == b"wheel"


def test_an_unknown_origin_is_never_installed_by_name(work, installed):
    installed()
    assert "CREWRIFT_GEN_SOURCE" in work.run("init").err
    assert not source(work)[0].isalnum()


def test_whole_runs_take_turns_so_that_the_newest_commit_deploys_last(work):
    work.run("init")
    path = work.root / PAGES
    settings = yaml.safe_load(path.read_text())
    assert settings["concurrency"] == {"group": "reports-${{ github.ref }}"}
    assert [job for job in settings["jobs"].values() if "concurrency" in job] == []
    path.write_text(path.read_text().replace("\nconcurrency:", "\nenv:"))
    assert "older commit deploy over a newer" in work.run("init").err
