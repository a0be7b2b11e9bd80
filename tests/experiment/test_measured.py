"""The gate's second condition: checks and gains rest on enough episodes, and harm is looked for at any size."""

import json
import math
import shutil

import pytest

from tests.experiment.gate import WINS, failed, gate, plan, said, write_log
from tests.reports.cases import NEW, OLD, check, column, delta, headline, play

ERRORS = "primary: [win_rate]\nguards:\n  errors: {at_most: 0.5}\nmetrics:\n  errors: {log_event: llm_error%s}\n"


def with_a_gain(base, cand, **options):
    return play(base, 8, 22), play(cand, 24, 6, policy=NEW, **options)


def copied(recordings, tmp_path, games=None, with_events=None):
    """The recorded A/B run, or its first games, with events only in the first `with_events` of them."""
    for name in ("ab-base", "ab-cand"):
        for number, folder in enumerate(sorted((recordings / name).iterdir())[:games]):
            dropped = ["*replay*"] + ["events*"] * (with_events is not None and number >= with_events)
            shutil.copytree(folder, tmp_path / name / folder.name, ignore=shutil.ignore_patterns(*dropped))
    return tmp_path / "ab-base", tmp_path / "ab-cand"


@pytest.mark.parametrize(("in_base", "in_cand"), [(30, 12), (30, 18), (12, 12)])
def test_a_guard_does_not_pass_on_the_logs_that_happen_to_be_there(work, base, cand, in_base, in_cand):
    for folders, logs in zip(with_a_gain(base, cand), (in_base, in_cand), strict=True):
        for number, folder in enumerate(folders[:logs]):
            write_log(folder, ["domain.start", *["domain.llm_error"] * (number == 0)])
    record = gate(work, base, cand, *plan(work, ERRORS % ""), opens=False)
    guard = check(record, "errors", "guard")
    assert (record["decision"], failed(record), guard["passed"], guard["measured"]) == (
        "insufficient",
        ["measured"],
        False,
        False,
    )
    assert f"found for {in_base} of the baseline's 30 episodes and {in_cand} of the candidate's 30" in said(work)


def test_logs_that_the_platform_cut_are_missing(work, base, cand):
    of_base, of_cand = with_a_gain(base, cand)
    for folder in of_base + of_cand[:4]:
        write_log(folder, ["domain.start", "domain.llm_error"][: 1 + (folder is of_cand[0])])
    for folder in of_cand[4:]:
        write_log(folder, ["domain.llm_error"] * 10_000, first_tick=2_000)
    assert gate(work, base, cand, *plan(work, ERRORS % ""), opens=False)["decision"] == "insufficient"


def test_events_in_two_games_do_not_pass_a_guard(work, recordings, tmp_path):
    rules = plan(work, "primary: [kills_mean]\nguards:\n  ejected_rate:imposter: {max_rise: 5%}\n")
    record = gate(work, *copied(recordings, tmp_path, with_events=2), *rules, opens=False)
    assert (record["decision"], check(record, "ejected_rate", "guard")["measured"]) == ("insufficient", False)


def test_values_that_only_the_best_games_have_are_no_gain(work, base, cand):
    for arm, policy in ((base, OLD), (cand, NEW)):
        for number, folder in enumerate(play(arm, 24, 24, policy=policy)):
            if arm is base or number % 4 == 3:
                (folder / "metrics.json").write_text(json.dumps({"good": [number % 4] * 8}))
    record = gate(
        work, base, cand, *plan(work, "primary: [good]\nmetrics:\n  good: {direction: higher}\n"), opens=False
    )
    assert (record["decision"], delta(record, "good")["verdict"]) == ("insufficient", "n/a")


@pytest.mark.parametrize("may_be_zero", [False, True])
def test_an_event_that_was_renamed_is_no_gain_unless_it_may_be_zero(work, base, cand, may_be_zero):
    for arm, policy, event in ((base, OLD, "domain.stuck"), (cand, NEW, "domain.nav_stuck")):
        for number, folder in enumerate(play(arm, 10, 10, policy=policy)):
            write_log(folder, ["domain.start", *[event] * (2 + number % 3)])
    declared = f"{{log_event: stuck, direction: lower, may_be_zero: {str(may_be_zero).lower()}}}"
    record = gate(
        work, base, cand, *plan(work, f"primary: [stuck]\nmetrics:\n  stuck: {declared}\n"), opens=may_be_zero
    )
    assert (record["decision"], "may_be_zero" in said(work)) == (
        ("better", False) if may_be_zero else ("insufficient", True)
    )


def test_a_misspelt_event_passes_no_guard_and_correcting_it_is_no_second_look(work, base, cand):
    for folders in (play(base, 8, 22), play(cand, 18, 12, policy=NEW)):
        for number, folder in enumerate(folders):
            write_log(folder, ["domain.start", *["domain.llm_error"] * (number % 10 == 0)])
    gate(work, base, cand, *plan(work, ERRORS % "s"), opens=False)
    assert "may_be_zero" in said(work)
    assert "second_look" not in gate(work, base, cand, *plan(work, ERRORS % ""), opens=True)["warnings"]


def test_a_misspelt_value_passes_no_guard(work, recordings):
    text = "primary: [kills_mean]\nguards:\n  out: {at_most: 5%}\nmetrics:\n  out: {sql: \"fate = 'Ejected'\"}\n"
    record = gate(work, recordings / "ab-base", recordings / "ab-cand", *plan(work, text), opens=False)
    assert (record["decision"], "may_be_zero" in said(work)) == ("insufficient", True)


def test_a_metric_that_is_always_zero_can_still_fail(work, base, cand):
    with_a_gain(base, cand)
    text = "primary: [win_rate]\nmechanism:\n  ten: {at_least: 10%}\nmetrics:\n  ten: {sql: tasks = 10}\n"
    assert gate(work, base, cand, *plan(work, text), opens=False)["decision"] == "untested"


def test_a_guard_on_the_wrong_side_hides_no_harm(work, base, cand):
    with_a_gain(base, cand, results={"vote_timeout": column(2)})
    record = gate(
        work, base, cand, *plan(work, "primary: [win_rate]\nguards:\n  no_vote_rate: {max_drop: 5%}\n"), opens=False
    )
    assert (record["decision"], delta(record, "no_vote_rate")["verdict"]) == ("mixed", "regressed")


@pytest.mark.parametrize(("missed", "opens"), [(1, True), (2, True), (3, False)])
def test_a_ratio_takes_a_baseline_of_none_for_one(work, base, cand, missed, opens):
    play(base, 8, 22)
    play(cand, 24, 6 - missed, policy=NEW)
    play(cand, 0, missed, policy=NEW, results={"vote_timeout": column(1)})
    record = gate(
        work, base, cand, *plan(work, "primary: [win_rate]\nguards:\n  no_vote_rate: {max_ratio: 2x}\n"), opens=opens
    )
    assert check(record, "no_vote_rate", "guard")["value"] == pytest.approx(missed)


def test_a_collapse_in_a_role_with_few_games_is_a_harm(work, base, cand):
    with_a_gain(base, cand)
    play(base, 11, 1, "imposter")
    play(cand, 0, 5, "imposter", policy=NEW)
    record = gate(work, base, cand, *WINS, opens=False)
    wins = delta(record, "win_rate", "imposter")
    # All five of the candidate's games would have to come from the six that were lost.
    assert (record["decision"], wins["verdict"]) == ("mixed", "regressed")
    assert wins["p_raw"] == pytest.approx(2 * math.comb(6, 5) / math.comb(17, 5))


def test_a_gain_in_a_role_with_few_games_is_none(work, base, cand):
    play(base, 1, 29, "imposter")
    play(cand, 9, 0, "imposter", policy=NEW)
    assert gate(work, base, cand, "--target", "win_rate:imposter", opens=False)["decision"] == "insufficient"


@pytest.mark.parametrize(("bound", "opens"), [(None, False), ("max_drop: 5%", False), ("max_drop: 70%", True)])
def test_a_collapse_against_one_roster_is_a_harm(work, base, cand, bound, opens):
    top = [f"top{number}:v1" for number in range(7)]
    for arm, policy, easy, hard, tasks in ((base, OLD, 20, 21, 5), (cand, NEW, 55, 3, 7)):
        play(arm, easy, 70 - easy, policy=policy, tasks={0: tasks})
        play(arm, hard, 30 - hard, policy=policy, rivals=top, tasks={0: tasks})
    rules = plan(work, f"primary: [tasks_mean]\nguards:\n  win_rate: {{{bound}}}\n") if bound else WINS
    record = gate(work, base, cand, *rules, opens=opens)
    assert record["decision"] == ("better" if opens else "mixed")
    assert opens or "win rate as crew fell from 70% to 10% against one roster (top0:v1" in headline(work)


def test_nothing_got_worse_names_what_was_not_checked(work, recordings):
    league, named = recordings / "league", ("--baseline", "crewborg", "--candidate", "hothead")
    record = work.report("ab", league, league, *named, "--target", "kills_mean", "--no-events")
    for text in (headline(work), work.page(record)):
        assert "Not checked: votes, ejections and deaths (for lack of events)" in text


def test_one_ejection_in_six_games_fails_no_guard(work, recordings, tmp_path):
    rules = plan(work, "episodes: 80\nprimary: [kills_mean]\nguards:\n  ejected_rate:imposter: {max_rise: 15%}\n")
    record = gate(work, *copied(recordings, tmp_path, games=12), *rules, opens=False)
    assert (record["decision"], record["next"]["action"]) == ("insufficient", "continue")


def test_an_unfinished_run_is_behind_and_does_not_fall_short(work, base, cand):
    play(base, 20, 0)
    play(cand, 0, 20, policy=NEW)
    record = gate(work, base, cand, *WINS, "--planned", 80, opens=False)
    assert headline(work).startswith(f"Unfinished. {NEW} is behind {OLD} so far")
    assert record["next"]["action"] == "stop"


def test_a_run_says_when_no_gain_could_be_detected(work, base, cand):
    play(base, 9, 3)
    play(cand, 9, 3, policy=NEW)
    record = gate(work, base, cand, *WINS, opens=False)
    assert delta(record, "win_rate")["detectable"] > 0.25
    assert "this run could detect no gain, however large" in headline(work)


def test_an_event_that_only_one_role_has_needs_no_may_be_zero(work, base, cand):
    for into, policy, wins in ((base, OLD, 8), (cand, NEW, 22)):
        for number, folder in enumerate(play(into, wins, 30 - wins, policy=policy)):
            write_log(folder, ["domain.start", *["domain.llm_error"] * (number % 10 == 0)])
        for folder in play(into, 6, 6, "imposter", policy=policy):
            write_log(folder, ["domain.start"])
    text = "primary: [win_rate:crew]\nguards:\n  errors: {at_most: 0.5}\nmetrics:\n  errors: {log_event: llm_error}\n"
    record = gate(work, base, cand, *plan(work, text), opens=True)
    guards = [check for check in record["arms"][0]["checks"] if check["kind"] == "guard"]
    assert [(check["role"], check["passed"]) for check in guards] == [("crew", True), ("imposter", True)]
