"""Whether git holds a plan's very text from before the first episode."""

from datetime import UTC, datetime

import pytest

from generator.archive.layout import Archive
from generator.archive.plans.reading import read_plan
from tests.archive.helpers import git
from tests.support.cli import Workplace
from tests.support.games import RIVALS, games

TEXT = "hypothesis: Hunt sooner – much sooner.\nprimary: [kills_mean]\n"
EARLY, GAMES, LATE = 1_800_000_000, 1_800_001_000, 1_800_002_000


def commit(work, when, *options):
    git(work, "add", "-A")
    dates = {"GIT_COMMITTER_DATE": f"{when} +0000", "GIT_AUTHOR_DATE": f"{when} +0000"}
    work.spawn("git", "commit", "--allow-empty", "-m", "Change", *options, env=dates)


def provenance(path, first_episode=GAMES):
    return read_plan(Archive.locate(path.parent), path).provenance(first_episode)


@pytest.fixture
def plan(work):
    """A plan in a repository with no commit yet."""
    git(work, "init", "-b", "main")
    path = work.root / "plans" / "hunt.yml"
    path.parent.mkdir()
    path.write_bytes(TEXT.encode())
    return path


@pytest.mark.parametrize(("when", "expected"), [(EARLY, "before"), (GAMES, "after"), (LATE, "after")])
def test_the_commit_is_set_against_the_first_episode(work, plan, when, expected):
    commit(work, when)
    assert (provenance(plan), provenance(plan, None)) == (expected, "unknown")


def test_a_plan_that_no_commit_holds_was_never_committed(work, plan, tmp_path):
    git(work, "add", "-A")
    assert provenance(plan) == "never"
    outside = tmp_path / "outside.yml"
    outside.write_bytes(TEXT.encode())
    assert provenance(outside) == "never"
    assert read_plan(Archive.locate(work.root), outside).name == "outside.yml"


@pytest.mark.parametrize("options", [(), ("--amend",)])
def test_an_edit_makes_it_another_plan(work, plan, options):
    commit(work, EARLY)
    plan.write_bytes(TEXT.replace("kills_mean", "win_rate").encode())
    assert provenance(plan) == "never"
    commit(work, LATE, *options)
    assert provenance(plan) == "after"


def test_a_rename_and_other_line_ends_change_nothing(work, plan):
    commit(work, EARLY)
    moved = plan.rename(work.root / "renamed [1].yaml")
    moved.write_bytes(TEXT.replace("\n", "\r\n").encode("utf-8-sig"))
    assert provenance(moved) == "before"
    commit(work, LATE)
    assert provenance(moved) == "before"


def test_a_branch_counts_after_it_is_squashed_into_main(work, plan):
    plan.unlink()
    commit(work, EARLY - 1)
    git(work, "switch", "-c", "proposal")
    plan.write_bytes(TEXT.encode())
    commit(work, EARLY)
    git(work, "switch", "main")
    git(work, "merge", "--squash", "proposal")
    commit(work, LATE)
    assert provenance(plan) == "before"
    git(work, "branch", "-D", "proposal")
    assert provenance(plan) == "after"


@pytest.mark.parametrize(("newest", "expected"), [(EARLY + 1, "before"), (LATE, "unknown")])
def test_a_shallow_clone_never_calls_a_plan_late(work, plan, tmp_path, newest, expected):
    commit(work, EARLY)
    commit(work, newest)
    clone = Workplace(tmp_path / "clone")
    git(clone, "clone", "--depth", "1", work.root.as_uri(), ".")
    assert provenance(clone.root / "plans" / "hunt.yml") == expected


LOOSE = TEXT + "guards:\n  win_rate: {max_drop: 30%}\n"


@pytest.mark.parametrize("committed_again", [False, True])
def test_a_draft_that_is_restored_after_the_games_was_not_the_plan(work, plan, tmp_path, committed_again):
    plan.write_bytes(LOOSE.encode())
    commit(work, EARLY)
    plan.write_bytes(TEXT.encode())
    commit(work, EARLY + 1)
    for arm, policy in (("base", "crewborg:v70"), ("cand", "crewborg:v71")):
        games(tmp_path / arm, 2, policies=(policy, *RIVALS), when=datetime.fromtimestamp(GAMES, UTC))
    command = "ab", tmp_path / "base", tmp_path / "cand", "--plan", plan
    assert "was committed before the first episode" in work.page(work.report(*command))

    plan.write_bytes(LOOSE.encode())
    if committed_again:
        commit(work, LATE)
    page = work.page(work.report(*command))
    assert "is not the text that its file held when the games began" in page
    assert "was committed before" not in page


def test_a_text_that_is_changed_after_the_games_and_changed_back_is_the_plan(work, plan):
    for when, text in ((EARLY, TEXT), (LATE, LOOSE), (LATE + 1, TEXT)):
        plan.write_bytes(text.encode())
        commit(work, when)
    assert provenance(plan) == "before"


def test_a_copy_of_an_earlier_plan_has_a_history_of_its_own(work, plan):
    commit(work, EARLY)
    copy = plan.with_name("this month.yml")
    copy.write_bytes(TEXT.encode())
    assert provenance(copy) == "never"
    commit(work, LATE)
    assert (provenance(copy), provenance(plan)) == ("after", "before")


def test_an_earlier_plan_that_is_moved_over_this_one_was_not_the_plan(work, plan):
    old = plan.with_name("last month.yml")
    old.write_bytes(LOOSE.encode())
    commit(work, EARLY - 1)
    old.replace(plan)
    commit(work, LATE)
    assert provenance(plan) == "after"


def test_a_plan_that_was_deleted_before_the_games_does_not_come_back_as_theirs(work, plan):
    commit(work, EARLY)
    plan.unlink()
    commit(work, EARLY + 1)
    revived = plan.with_name("revived.yml")
    revived.write_bytes(TEXT.encode())
    assert provenance(revived) == "replaced"


def test_an_older_draft_on_another_branch_is_not_the_plan_and_a_newer_one_changes_nothing(work, plan):
    commit(work, EARLY)
    git(work, "switch", "-c", "draft")
    plan.write_bytes(LOOSE.encode())
    commit(work, EARLY + 1)
    git(work, "switch", "main")
    assert provenance(plan) == "before"
    plan.write_bytes(f"{TEXT}episodes: 100\n".encode())
    commit(work, EARLY + 2)
    git(work, "checkout", "draft", "--", plan)
    assert provenance(plan) == "replaced"
