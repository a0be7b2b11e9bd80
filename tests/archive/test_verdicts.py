"""A person's verdict does not stand unremarked over a decision that has turned."""

import pytest

from tests.archive.helpers import append, git, written
from tests.support.games import RIVALS, games

REMARK = "written when the decision was"


@pytest.fixture
def grow(work, tmp_path):
    """Adds games to each arm, of which the candidate wins none, and reports."""

    def run(count, *flags):
        games(tmp_path / "base", count, policies=("crewborg:v70", *RIVALS))
        games(tmp_path / "cand", count, policies=("crewborg:v71", *RIVALS), winner="imposter")
        return work.report("ab", tmp_path / "base", tmp_path / "cand", *flags)

    return run


@pytest.fixture
def turned(work, grow):
    first = grow(2)
    append(work.reasons(first), "verdict: Ship v71.\n")
    record = grow(30)
    assert (first["decision"], record["decision"]) == ("insufficient", "worse")
    return record


def test_the_terminal_the_page_and_check_say_so_and_no_word_is_lost(work, grow, turned):
    assert f"{REMARK} `insufficient`, and it is now `worse`" in work.last.out
    assert REMARK in work.page(turned)
    grow(1)
    assert f"{REMARK} `insufficient`" in work.run("check", status=1).out
    assert written(work.reasons(turned)) == {"verdict": "Ship v71."}


def test_rewriting_it_needs_no_episodes(work, turned):
    path = work.reasons(turned)
    path.write_text(path.read_text().replace("Ship v71.", "Do not ship."))
    work.run("check")
    work.run("render")
    assert REMARK not in work.page(turned)


def test_giving_it_again_confirms_it(work, grow, turned):
    assert REMARK not in work.page(grow(0, "--verdict", "Ship v71."))
    work.run("check")


def test_the_run_that_turns_the_decision_cannot_confirm_it(work, grow):
    grow(2, "--verdict", "Ship v71.")
    grow(30, "--verdict", "Ship v71.")
    work.run("check", status=1)


def test_a_verdict_stands_while_the_decision_does(work, grow):
    grow(30, "--verdict", "Do not ship.")
    assert REMARK not in work.page(grow(5))
    work.run("check")


def test_another_winner_of_a_sweep_is_another_decision(work, tmp_path):
    def play(version, won, lost):
        for winner, count in (("crew", won), ("imposter", lost)):
            games(tmp_path / f"v{version}", count, policies=(f"crewborg:v{version}", *RIVALS), winner=winner)

    command = "ab", tmp_path / "v70", tmp_path / "v71", tmp_path / "v72", "--target", "win_rate:crew"
    play(70, 2, 28), play(71, 28, 2), play(72, 24, 6)
    assert work.report(*command, "--verdict", "Ship v71.")["winner"] == "crewborg:v71"
    play(71, 10, 10), play(72, 20, 0)
    assert work.report(*command)["winner"] == "crewborg:v72"
    assert "`better for crewborg:v71`, and it is now `better for crewborg:v72`" in work.run("check", status=1).out


@pytest.mark.parametrize(("first", "then", "status"), [(20, 40, 1), (40, 20, 0)])
def test_holding_back_a_better_run_outdates_its_verdict_and_finishing_it_does_not(work, tmp_path, first, then, status):
    games(tmp_path / "base", 20, winner="imposter")
    games(tmp_path / "cand", 20, policies=("crewborg:v71", *RIVALS))
    command = "ab", tmp_path / "base", tmp_path / "cand", "--target", "win_rate:crew", "--planned"
    assert work.report(*command, first, "--verdict", "Ship v71.")["decision"] == "better"
    assert work.report(*command, then)["decision"] == "better"
    assert ("`better`, and it is now `better, interim`" in work.run("check", status=status).out) == bool(status)


def commit(work, when):
    git(work, "add", "-A")
    work.spawn("git", "commit", "-m", "Change", env={"GIT_AUTHOR_DATE": f"{1_800_000_000 + when} +0000"})


def type_verdict(path, text):
    path.write_text(f"verdict: {text}\n{path.read_text()}")


@pytest.mark.parametrize(("given", "joined"), [("typed", "merge"), ("typed", "rebase"), ("option", "squash")])
def test_a_verdict_from_one_branch_is_outdated_by_the_decision_of_another(work, grow, given, joined):
    git(work, "init", "-b", "main")
    first = grow(2, "--title", "Faster")
    commit(work, 0)
    git(work, "switch", "-c", "words")
    if given == "typed":
        type_verdict(work.reasons(first), "Ship v71.")
    else:
        grow(0, "--verdict", "Ship v71.")
    commit(work, 1)
    git(work, "switch", "main")
    grow(30)
    git(work, "checkout", "--", "reasons")
    commit(work, 2)

    if joined == "merge":
        git(work, "merge", "--no-edit", "words")
    elif joined == "rebase":
        git(work, "rebase", "main", "words")
    else:
        git(work, "merge", "--squash", "words")
        commit(work, 3)
    assert f"{REMARK} `insufficient`, and it is now `worse`" in work.run("check", status=1).out
    assert "Outdated" in work.run("list").out
    assert REMARK in work.page(grow(1))

    assert REMARK not in work.page(grow(0, "--verdict", "Ship v71."))
    commit(work, 4)
    work.run("check")


def test_a_verdict_that_is_typed_after_the_turn_stands_before_and_after_its_commit(work, grow):
    git(work, "init", "-b", "main")
    grow(2)
    commit(work, 0)
    type_verdict(work.reasons(grow(30)), "Do not ship.")
    work.run("check")
    commit(work, 1)
    work.spawn("crewrift-gen", "check")


@pytest.mark.parametrize("pasted", ["verdict:\xa0Ship v71.\n", "verdict:\xa0|-\n\xa0\xa0Ship v71.\n"])
def test_a_verdict_that_is_pasted_with_no_break_spaces_is_read(work, grow, pasted):
    append(work.reasons(grow(2)), pasted)
    assert "Ship v71." in work.page(grow(1))
