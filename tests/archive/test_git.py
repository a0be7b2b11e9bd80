"""The archive in a repository."""

import pytest

from tests.archive.helpers import append, commit, fill, flagged, git, reports
from tests.support.cli import Workplace


def test_git_holds_records_and_reasons_and_no_rendered_file(work, record):
    git(work, "init")
    work.run("render")
    commit(work)
    visible = [path for path in git(work, "ls-files").split() if not path.split("/")[-1].startswith(".git")]
    assert visible == ["content/records/daily.json", "mkdocs.yml", "reasons/daily.yml"]
    marks = git(work, "check-attr", "linguist-generated", "content/records/daily.json", "reasons/daily.yml")
    assert [line.split()[-1] for line in marks.splitlines()] == ["true", "unspecified"]


def test_two_branches_that_each_add_a_first_report_merge_cleanly(work, tmp_path):
    git(work, "init", "-b", "main")
    git(work, "commit", "--allow-empty", "-m", "Start")
    for branch in ("ana", "bo"):
        git(work, "switch", "-c", branch, "main")
        flagged(tmp_path / branch / "download", "one")
        fill(work.reasons(work.report("batch", tmp_path / branch / "download")), "one", f"By {branch}.")
        commit(work)
    git(work, "merge", "ana", "-m", "Merge")
    assert len(reports(work)) == 2
    work.run("check", "--strict")
    work.run("render")
    assert git(work, "status", "--porcelain") == ""


@pytest.mark.parametrize("branch", ["main", "master"])
def test_an_edit_link_leads_to_the_reasons_file_within_the_repository(work, download, branch):
    git(work, "init", "-b", branch)
    git(work, "commit", "--allow-empty", "-m", "Start")
    inner = Workplace(work.root / "our #1 reports")
    record = inner.report("batch", download, "--name", "daily")
    append(inner.root / "mkdocs.yml", "repo_url: https://github.com/team/repo.git\n")
    inner.run("render")
    assert f"https://github.com/team/repo/edit/{branch}/our%20%231%20reports/reasons/daily.yml" in inner.page(
        record, "first"
    )
