"""Judging a run by a written plan."""

import re

import pytest

from tests.reports.cases import NEW, check, delta, headline, play

WINS = "primary: [win_rate:crew]\n"


@pytest.fixture
def judged(work, base, cand):
    """Runs `ab` under a plan. Crew wins rise from 25% to 75%, and tasks fall from 6 to 5 a game, give or take 1."""
    work.run("init")
    for arm, policy, wins, tasks in ((base, "crewborg:v70", 5, 6), (cand, NEW, 15, 5)):
        for spread in (-1, 1):
            play(arm, wins, 20 - wins, policy=policy, tasks={0: tasks + spread})
    (work.root / "plans").mkdir(exist_ok=True)

    def run(text, *options, **keywords):
        (work.root / "plans" / "trial.yml").write_text(text)
        return work.report("ab", base, cand, "--plan", "plans/trial.yml", *options, **keywords)

    return run


def guarded(bound):
    """Low-task games rise too, from 0% to 50%, so they need a guard of their own."""
    return f"{WINS}guards:\n  tasks_mean: {{{bound}}}\n  crew_low_tasks_rate: {{at_most: 90%}}\n"


def test_with_no_guard_the_default_test_counts(judged):
    assert judged(WINS)["decision"] == "mixed"


@pytest.mark.parametrize(
    ("bound", "passed", "firm"),
    [
        ("at_least: 4", True, True),
        ("at_least: 5", True, False),
        ("at_least: 5.1", False, False),
        ("at_least: 6", False, True),
        ("max_drop: 2", True, True),
        ("max_drop: 1", True, False),
        ("max_drop: 0.2", False, True),
    ],
)
def test_a_guard_replaces_the_default_test_and_is_judged_on_the_estimate(judged, bound, passed, firm):
    record = judged(guarded(bound), "--gate", status=int(not passed))
    guard = check(record, "tasks_mean", "guard")
    assert (guard["role"], guard["passed"], guard["firm"]) == ("crew", passed, firm)
    assert (record["decision"], delta(record, "tasks_mean")["verdict"]) == ("better" if passed else "mixed", "n/a")


@pytest.mark.parametrize(
    ("bound", "passed", "firm"),
    [
        ("at_most: 6", True, True),
        ("at_most: 4", False, True),
        ("max_rise: 0", True, True),
        ("max_ratio: 1", True, True),
        ("max_ratio: 0.85", True, False),
        ("max_ratio: 0.5", False, True),
        ("moves: down", True, True),
    ],
)
def test_a_guard_on_the_better_side_leaves_the_default_test_in_place(judged, bound, passed, firm):
    record = judged(guarded(bound), "--gate", status=1)
    guard = check(record, "tasks_mean", "guard")
    assert (guard["passed"], guard["firm"]) == (passed, firm)
    assert (record["decision"], delta(record, "tasks_mean")["verdict"]) == ("mixed", "regressed")


def test_a_close_check_says_how_many_episodes_would_settle_it(work, judged):
    record = judged(guarded("max_drop: 1.2"))
    # With a deviation of 1 in each arm, 2.8 standard errors come to 0.2 at 2 × (2.8 / 0.2)² episodes.
    needed = check(record, "tasks_mean", "guard")["episodes_to_settle"]
    assert needed == pytest.approx(392, rel=0.1)
    assert re.search(f"narrowly passed.*about {needed} episodes per arm", work.page(record))


def test_a_failed_guard_without_a_gain_is_worse(judged):
    assert judged("primary: [no_vote_rate:crew]\nguards:\n  win_rate:crew: {at_least: 90%}\n")["decision"] == "worse"


def test_a_ratio_to_a_baseline_of_nothing_allows_no_large_rise(judged):
    record = judged(f"{WINS}guards:\n  crew_low_tasks_rate: {{max_ratio: 9}}\n  no_vote_rate: {{max_ratio: 1.5}}\n")
    assert [check(record, metric, "guard")["passed"] for metric in ("crew_low_tasks_rate", "no_vote_rate")] == [
        False,
        True,
    ]


@pytest.mark.parametrize(("metric", "why"), [("vote_accuracy", "no episode has events"), ("kills_mean", "needs 10")])
def test_a_guard_that_cannot_be_measured_does_not_pass(work, judged, metric, why):
    record = judged(guarded("max_drop: 2") + f"  {metric}: {{at_least: 0.1}}\n", "--gate", status=1)
    assert (record["decision"], check(record, metric, "guard")["passed"]) == ("insufficient", False)
    assert why in headline(work)


@pytest.mark.parametrize(
    ("mechanism", "decision"),
    [
        ("tasks_mean: {moves: down}", "better"),
        ("tasks_mean: {moves: up}", "untested"),
        ("skips_mean: {moves: up}", "untested"),
        ("skips_mean: {at_least: 0.5}", "untested"),
        ("stall_share: {moves: down}", "insufficient"),
    ],
)
def test_a_change_that_did_not_take_effect_is_untested(judged, mechanism, decision):
    record = judged(f"{guarded('max_drop: 2')}mechanism:\n  {mechanism}\n", "--gate", status=int(decision != "better"))
    assert record["decision"] == decision


def test_harm_outranks_a_failed_mechanism_check(judged):
    assert judged(f"{WINS}mechanism:\n  skips_mean: {{moves: up}}\n")["decision"] == "mixed"


def test_the_page_opens_with_the_decision_and_one_table_of_checks(work, judged):
    opening = work.page(judged(f"hypothesis: Slower is safer.\n{guarded('max_drop: 2')}")).partition("\n## ")[0]
    rows = [line.split(" | ") for line in opening.splitlines() if line.startswith("| ")]
    assert [(row[0], row[3]) for row in rows] == [
        ("| Check", "Bound"),
        ("| Win rate as crew *primary*", "a clear rise"),
        ("| Tasks per game as crew *guard*", "a drop of at most 2"),
        ("| Low-task games as crew *guard*", "at most 90%"),
    ]
    assert opening.index("Better.") < opening.index("| Check") < opening.index("Slower is safer.")
    assert "is not committed to git" in opening


@pytest.mark.parametrize(("when", "said"), [("2026-08-01", "before the first"), ("2026-10-01", "only after the first")])
def test_the_page_says_whether_the_plan_was_committed_before_the_games(work, judged, when, said):
    (work.root / "plans" / "trial.yml").write_text(WINS)
    dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{when}T12:00:00Z")
    work.spawn("git", "init", "-q")
    work.spawn("git", "add", "plans")
    work.spawn("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "Plan", env=dates)
    assert f"was committed {said} episode" in work.page(judged(WINS))


@pytest.mark.parametrize("options", [(), ("--planned", 10)])
def test_a_plans_episodes_make_the_run_interim(judged, options):
    assert judged(f"episodes: 80\n{guarded('max_drop: 2')}", *options, "--gate", status=1)["warnings"][0] == "interim"


def test_an_update_keeps_its_plan_and_says_when_it_changed(work, judged, base, cand):
    first = judged(guarded("max_drop: 0.2"))
    assert "has changed" not in work.page(judged(f"# A comment.\n{guarded('max_drop: 0.2')}"))
    (work.root / "plans" / "trial.yml").write_text(guarded("max_drop: 2"))
    kept = work.report("ab", base, cand, "--verdict", "Not yet.")
    assert (kept["name"], kept["arms"][0]["checks"]) == (first["name"], first["arms"][0]["checks"])
    assert "plans/trial.yml has changed since" in work.last.err

    for text, decision in ((guarded("max_drop: 2"), "better"), ("primary: [tasks_mean]\n", "worse")):
        changed = judged(text)
        assert (changed["name"], changed["decision"]) == (first["name"], decision)
        assert "The plan has changed since this report was first made." in work.page(changed)


def test_a_target_beside_a_plan_is_one_more_primary(judged):
    record = judged(guarded("max_drop: 2"), "--target", "no_vote_rate:crew")
    assert (record["target"], record["decision"]) == ("win_rate:crew, no_vote_rate:crew", "noise")
