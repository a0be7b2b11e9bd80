"""A kill, a full disk, and two runs at once."""

import itertools
import json
import os
import resource
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.archive.helpers import append, fill, flagged, git, pages_saying, reports, retired, written
from tests.support.cli import Workplace

# Libraries may have started threads in this process, but the child needs none of them.
pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning")


def killed_at(step, work, *args):
    """Run a command in a copy of this process, which is killed just before it renames or deletes its `step`th file."""
    if not (child := os.fork()):
        steps = itertools.count(1)

        def dying(real):
            def call(path, *rest, **options):
                if os.path.exists(path) and next(steps) == step:
                    os.kill(os.getpid(), signal.SIGKILL)
                return real(path, *rest, **options)

            return call

        os.replace, os.unlink, status = dying(os.replace), dying(os.unlink), 1
        try:
            status = work.run(*args).status
        finally:
            os._exit(status)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return status != 0


def each_kill(work, *args):
    """Yields the archive as each possible kill leaves it, and then holds that the next run mends it."""
    whole = Workplace(shutil.copytree(work.root, work.root.with_name("whole")))
    whole.run(*args)
    for step in itertools.count(1):
        copy = Workplace(shutil.copytree(work.root, work.root.with_name(f"step{step}")))
        if not killed_at(step, copy, *args):
            assert step > 5
            return
        for path in copy.root.glob("content/records/*.json"):
            json.loads(path.read_bytes())
        yield copy
        copy.run(*args)
        assert copy.files() == whole.files()
        assert list(copy.root.rglob("*.partial")) == []


def test_a_first_run_killed_at_any_step_is_mended_by_the_next(work, download):
    Workplace(work.root.with_name("warm")).run("batch", download)  # so that filling the user's cache is no step
    assert list(each_kill(work, "batch", download, "--title", "First"))


def test_an_update_killed_at_any_step_loses_no_reason_and_leaves_nothing_to_commit(work, reasons, download):
    git(work, "init", "--template=")
    fill(reasons, "first", "By hand.")
    flagged(download, "third")
    for left in each_kill(work, "batch", download, "--title", "New"):
        assert written(left.root / "reasons" / "daily.yml")["first"] == "By hand."
        assert "partial" not in git(left, "status", "--porcelain", "--untracked-files=all")


def test_a_replacement_killed_at_any_step_neither_loses_a_reason_nor_misplaces_it(work, record, reasons, tmp_path):
    fill(reasons, "first", "By hand.")
    flagged(tmp_path / "other", "first")
    for left in each_kill(work, "batch", tmp_path / "other", "--name", "daily", "--replace"):
        in_place = "By hand." in left.reasons(record).read_text()
        assert in_place or "By hand." in retired(left)
        if in_place:
            assert json.loads(left.files()["content/records/daily.json"])["episodes"]["found"] == 3
    assert pages_saying(left, record, "By hand.") == []


def test_rm_killed_at_any_step_loses_no_reason(work, record, reasons):
    fill(reasons, "first", "By hand.")
    for step in itertools.count(1):
        left = Workplace(shutil.copytree(work.root, work.root.with_name(f"step{step}")))
        if not killed_at(step, left, "rm", "daily"):
            break
        left.run("check")
        left.run("rm", "daily", status=0 if reports(left) else 2)
        assert retired(left).count("By hand.") == 1


@pytest.mark.parametrize(("room", "file"), [(4_000, "daily.json"), (200_000, "daily.yml")])
def test_a_full_disk_is_reported_and_loses_nothing(work, reasons, download, room, file):
    append(reasons, f"quiet: {'word ' * 50_000}\n")
    flagged(download, "third")
    before = reasons.read_bytes()

    def full():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    error = work.spawn("crewrift-gen", "batch", download, status=2, preexec_fn=full).err
    assert f"{file}: cannot be written" in error
    assert (reasons.read_bytes(), list(work.root.rglob("*.partial"))) == (before, [])
    work.run("check")
    assert work.report("batch", download)["episodes"]["found"] == 4


def test_runs_at_once_into_a_new_folder_keep_every_report_and_reason(work, download, tmp_path):
    flagged(tmp_path / "other")
    commands = [["batch", tmp_path / "other", "--name", "other"]]
    for key in ("first", "second", "quiet"):
        (tmp_path / f"{key}.yml").write_text(f"{key}: About {key}.")
        commands.append(["batch", download, "--reasons", tmp_path / f"{key}.yml"])
    with ThreadPoolExecutor(4) as pool:
        errors = list(pool.map(lambda command: work.spawn("crewrift-gen", *command).err, commands))
    assert sum("Created an archive" in error for error in errors) == 1
    name, other = reports(work)
    assert written(work.root / "reasons" / f"{name}.yml") == {k: f"About {k}." for k in ("first", "second", "quiet")}
    index = (work.root / "content" / "batches" / "index.md").read_text(encoding="utf-8")
    assert name in index
    assert f"{other}/" in index
