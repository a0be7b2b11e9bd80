"""Verdicts, the decision and the gate."""

import json
import shutil
from statistics import NormalDist

import pytest

from tests.reports.cases import NEW, OLD, column, delta, headline, play, verdicts
from tests.support.games import RIVALS, dead_game


def test_hunting_sooner_is_better_and_the_crews_luck_is_noise(work, recordings):
    record = work.report("ab", recordings / "ab-base", recordings / "ab-cand", "--target", "kills_mean", "--gate")
    assert (record["baseline"], record["candidate"], record["decision"], record["warnings"]) == (OLD, NEW, "better", [])
    kills, wins = delta(record, "kills_mean", "imposter"), delta(record, "win_rate")
    assert (kills["base"], kills["cand"], kills["verdict"]) == (
        pytest.approx(41 / 40),
        pytest.approx(82 / 40),
        "improved",
    )
    assert (wins["base"], wins["cand"], wins["n_base"], wins["verdict"]) == (8 / 40, 14 / 40, 40, "noise")
    assert not [key for key in verdicts(record) if key[1] == "crew"]


@pytest.mark.parametrize(
    ("wins", "tasks", "target", "decision"),
    [
        (18, 6, "win_rate:crew", "better"),
        (18, 6, None, "better"),
        (18, 5, "win_rate:crew", "mixed"),
        (18, 5, None, "mixed"),
        (9, 5, "win_rate:crew", "worse"),
        (0, 7, "win_rate:crew", "worse"),
        (9, 6, "win_rate:crew", "noise"),
        (9, 6, None, "noise"),
        (9, 7, "win_rate:crew", "noise"),
        (18, 6, "kills_mean", "insufficient"),
        (18, 5, "kills_mean", "worse"),
    ],
)
def test_the_decision_and_the_gate(work, base, cand, wins, tasks, target, decision):
    play(base, 8, 12)
    play(cand, wins, 20 - wins, policy=NEW, tasks={0: tasks})
    aim = ("--target", target) if target else ()
    record = work.report("ab", base, cand, *aim, "--gate", status=int(decision != "better"))
    assert record["decision"] == decision
    assert headline(work).startswith(f"{decision.capitalize()}. ")
    assert (f"the decision is {decision}" in work.last.err) == (decision != "better")


def test_three_wins_against_three_losses_get_values_but_no_test(work, base, cand):
    play(base, 3, 0)
    play(cand, 0, 3, policy=NEW)
    record = work.report("ab", base, cand)
    wins = delta(record, "win_rate")
    assert (wins["base"], wins["cand"], wins["ci"], wins["p"], wins["verdict"]) == (1, 0, None, None, "n/a")
    assert record["decision"] == "insufficient"


@pytest.mark.parametrize("held", [1, 6])
def test_more_seats_in_the_same_games_add_no_certainty(work, base, cand, held):
    play(base, 9, 21, held=held)
    play(cand, 13, 17, held=held, policy=NEW)
    wins = delta(work.report("ab", base, cand, "--target", "win_rate:crew"), "win_rate")
    assert (wins["n_base"], wins["p"], wins["verdict"]) == (30, pytest.approx(0.2976, abs=5e-5), "noise")


def test_both_imposter_seats_count_as_one_game(work, base, cand):
    play(base, 20, 20, "imposter", held=2)
    play(cand, 30, 10, "imposter", held=2, policy=NEW)
    wins = delta(work.report("ab", base, cand), "win_rate", "imposter")
    a, b = 21 / 42, 31 / 42
    half = 1.96 * ((a * (1 - a) + b * (1 - b)) / 42) ** 0.5
    assert (wins["n_base"], wins["n_cand"], wins["ci"]) == (
        40,
        40,
        pytest.approx([b - a - half, b - a + half], abs=1e-4),
    )


def test_a_constant_drop_is_a_regression(work, base, cand):
    play(base, 20, 20, tasks={0: 8})
    play(cand, 20, 20, tasks={0: 5}, policy=NEW)
    record = work.report("ab", base, cand)
    assert verdicts(record) == {("tasks_mean", "crew"): "regressed"}
    assert delta(record, "tasks_mean")["ci"] == pytest.approx([-3.0704, -2.9296], abs=5e-5)


def test_a_target_without_a_role_shows_the_broken_role_and_no_penalty_is_invented(work, base, cand):
    for arm, policy, crew, imposter in ((base, OLD, 7, 35), (cand, NEW, 6, 20)):
        play(arm, crew, 30 - crew, policy=policy)
        play(arm, imposter, 50 - imposter, "imposter", policy=policy)
    record = work.report("ab", base, cand, "--target", "win_rate")
    assert verdicts(record) == {("win_rate", "imposter"): "regressed"}
    assert "win rate as imposter fell from 70% to 40%" in headline(work)
    imposter = delta(record, "win_rate", "imposter")
    assert (imposter["p"], delta(record, "win_rate")["target"]) == (pytest.approx(2 * imposter["p_raw"]), True)
    assert "penalty_mean" not in {d["metric"] for d in record["deltas"]}


def test_an_imposter_only_run_leads_with_the_imposter_and_names_the_crew_as_unchecked(work, base, cand):
    play(base, 10, 10, "imposter")
    play(cand, 12, 8, "imposter", policy=NEW)
    record = work.report("ab", base, cand, "--target", "win_rate")
    assert "win rate as imposter went from 50% to 60% (95% interval" in headline(work)
    assert record["warnings"] == ["unchecked"]
    assert "The crew role is unchecked" in work.page(record)


def test_lost_when_nearly_won_gets_a_verdict_only_as_the_target(work, base, cand):
    play(base, 0, 20, tasks=dict.fromkeys(range(1, 6), 8))
    play(cand, 0, 20, policy=NEW)
    record = work.report("ab", base, cand)
    nearly = delta(record, "crew_lost_nearly_won_rate")
    assert (nearly["base"], nearly["cand"], nearly["verdict"], record["decision"]) == (1, 0, "n/a", "noise")
    assert work.report("ab", base, cand, "--target", "crew_lost_nearly_won_rate")["decision"] == "better"


def test_a_lucky_small_run_is_noise_among_all_the_tests_and_flat_when_pooled(work, base, cand):
    play(base / "first", 6, 9, "imposter")
    play(cand / "first", 15, 4, "imposter", policy=NEW)
    record = work.report("ab", base, cand)
    assert delta(record, "win_rate", "imposter")["p_raw"] < 0.05
    assert record["decision"] == "noise"
    play(base / "second", 17, 8, "imposter")
    play(cand / "second", 12, 13, "imposter", policy=NEW)
    assert work.report("ab", base, cand, "--target", "win_rate:imposter")["decision"] == "noise"


@pytest.mark.parametrize(("missed", "watch"), [(6, False), (8, True)])
def test_an_adverse_move_that_fails_the_correction_is_at_most_a_watch_note(work, base, cand, missed, watch):
    for arm, policy, wins, late in ((base, OLD, 8, 1), (cand, NEW, 28, missed)):
        play(arm, 0, late, policy=policy, results={"vote_timeout": column(1)})
        play(arm, wins, 40 - wins - late, policy=policy)
    record = work.report("ab", base, cand, "--target", "win_rate:crew")
    votes = delta(record, "no_vote_rate")
    assert (votes["verdict"], votes["watch"], record["decision"]) == ("noise", watch, "better")


def test_an_interim_run_needs_stronger_evidence_and_counts_no_running_game_as_failed(work, base, cand):
    play(base, 8, 22)
    play(cand, 18, 12, policy=NEW)
    for folder in play(cand, 4, 0, policy=NEW, request={"status": "running"}):
        (folder / "results.json").unlink()
    run = "ab", base, cand, "--target", "win_rate:crew", "--planned"
    early = work.report(*run, 34)
    assert (early["decision"], early["warnings"][0]) == ("noise", "interim")
    assert "30 of 34" in work.last.out
    assert (delta(early, "ops_fail_rate", "all")["cand"], early["arms"][0]["sample"]["dead_by_others"]) == (0, 0)


def test_a_fetched_request_plans_the_run_and_an_interim_better_fails_the_gate(work, base, cand):
    play(base, 0, 20)
    play(cand, 20, 0, policy=NEW)
    (cand / "xreq_1.request.json").write_text(json.dumps({"id": "xreq_1", "episode_count": 50}))
    record = work.report("ab", base, cand, "--gate", status=1)
    assert headline(work).startswith(f"Unfinished. {NEW} is ahead of {OLD} so far")
    assert (record["decision"], record["winner"]) == ("better", None)


def cancel(arm, policy, times):
    for folder in play(arm, times, 0, policy=policy, request={"status": "cancelled"}):
        (folder / "results.json").unlink()


def list_as_cancelled(arm, policy, times):
    entries = [{"episode_request_id": f"ereq_{arm.name}_{n}", "status": "cancelled"} for n in range(times)]
    (arm / "index.json").write_text(json.dumps(entries))


def cut_short(base, cand, stop, cancelled):
    """8 of 30 against 18 of 30 has a p of about 0.01: enough for a finished run, and not for an early look."""
    play(base, 8, 22)
    play(cand, 18, 12, policy=NEW)
    stop(base, OLD, cancelled)
    stop(cand, NEW, cancelled)
    return "ab", base, cand, "--target", "win_rate:crew", "--gate"


@pytest.mark.parametrize("stop", [cancel, list_as_cancelled])
@pytest.mark.parametrize("options", [(), ("--planned", 80)])
def test_cancelling_a_run_while_it_is_ahead_does_not_finish_it(work, base, cand, stop, options):
    record = work.report(*cut_short(base, cand, stop, 50), *options, status=1)
    assert (record["decision"], record["warnings"][0], record["winner"]) == ("noise", "interim", None)
    said = " ".join(work.last.out.split())
    assert "30 of 80 episodes have finished" in said
    assert "not counting 100 that were cancelled or deleted; to meet that, play replacements" in said
    assert "Next: Continue to 80 episodes per arm" in said
    assert work.query("SELECT count(*) AS n FROM episodes WHERE cancelled") == [{"n": 100}]


@pytest.mark.parametrize("options", [(), ("--planned", 40)])
def test_a_cancelled_run_is_finished_by_replacements(work, base, cand, options):
    run = cut_short(base, cand, cancel, 10)
    work.report(*run, status=1)
    play(base, 3, 7)
    play(cand, 6, 4, policy=NEW)
    assert work.report(*run, *options)["winner"] == NEW


@pytest.mark.parametrize("options", [(), ("--replace",), ("--name", "other")])
def test_a_cancelled_run_stays_unfinished_once_its_empty_folders_are_deleted(work, base, cand, options):
    run = cut_short(base, cand, cancel, 50)
    work.report(*run, status=1)
    for folder in [*base.iterdir(), *cand.iterdir()]:
        if not (folder / "results.json").exists():
            shutil.rmtree(folder)
    assert work.report(*run, *options, status=1)["warnings"][0] == "interim"


@pytest.mark.parametrize(("cancelled", "planned"), [(1, 31), (50, 30)])
def test_cancelled_episodes_that_are_few_or_beyond_the_plan_hold_nothing_back(work, base, cand, cancelled, planned):
    assert work.report(*cut_short(base, cand, cancel, cancelled), "--planned", planned)["winner"] == NEW


def test_what_a_run_could_detect_comes_from_its_clean_games(work, base, cand):
    for arm, policy in ((base, OLD), (cand, NEW)):
        play(arm, 10, 10, policy=policy)
        for _ in range(17):
            dead_game(arm, 3, policies=(policy, *RIVALS))
    record = work.report("ab", base, cand, "--target", "win_rate:crew")
    wins, detectable = delta(record, "win_rate"), 2.8 * (2 * 0.25 / 22) ** 0.5
    assert (record["arms"][0]["sample"]["found"], record["arms"][0]["sample"]["clean"]) == (37, 20)
    assert wins["detectable"] == pytest.approx(detectable, rel=1e-3)
    assert wins["episodes_for_smaller"] == pytest.approx(20 * (detectable / wins["smaller"]) ** 2, rel=0.05)


@pytest.mark.parametrize(
    ("options", "level"),
    [
        (("--target", "win_rate:crew", "--planned", 40), 0.001),
        ((), 0.05 / 4),  # crew wins, tasks, low tasks and missed votes share the budget
        (("--planned", 40), 0.001 / 4),
    ],
)
def test_what_a_run_could_detect_follows_the_level_that_it_was_tested_at(work, base, cand, options, level):
    play(base, 10, 10)
    play(cand, 10, 10, policy=NEW)
    errors = NormalDist().inv_cdf(1 - level / 2) + NormalDist().inv_cdf(0.8)
    wins = delta(work.report("ab", base, cand, *options), "win_rate")
    assert wins["detectable"] == pytest.approx(errors * (2 * 0.25 / 22) ** 0.5)


def test_the_effect_is_in_pooled_standard_deviations(work, base, cand):
    for arm, policy, low in ((base, OLD, 4), (cand, NEW, 5)):
        for tasks in (low, low + 2):
            play(arm, 5, 0, policy=policy, tasks={0: tasks})
    assert delta(work.report("ab", base, cand), "tasks_mean")["effect"] == pytest.approx(1 / (10 / 9) ** 0.5)


def test_a_target_that_no_episode_measures_does_not_ask_for_more_episodes(work, base, cand):
    play(base, 6, 6)
    play(cand, 6, 6, policy=NEW)
    assert work.report("ab", base, cand, "--target", "penalty_mean")["decision"] == "insufficient"
    assert "is unknown, since no episode has" in headline(work)


def test_a_target_that_needs_events_is_refused_without_them(work, base, cand):
    play(base, 6, 6)
    play(cand, 6, 6, policy=NEW)
    assert "killed_rate needs events" in work.run("ab", base, cand, "--target", "killed_rate", status=2).err
    assert not list(work.root.iterdir())


@pytest.mark.parametrize(("tasks", "decision"), [(7, "better"), (6, "noise"), (5, "mixed")])
def test_a_second_target_must_improve_too(work, base, cand, tasks, decision):
    play(base, 4, 16)
    play(cand, 18, 2, policy=NEW, tasks={0: tasks})
    record = work.report("ab", base, cand, "--target", "win_rate:crew", "--target", "tasks_mean")
    assert (record["target"], record["decision"]) == ("win_rate:crew, tasks_mean", decision)
    assert f"# {NEW} against {OLD}, on win_rate:crew, tasks_mean" in work.page(record)


def test_a_regression_in_an_event_metric_counts(work, recordings):
    league = recordings / "league"
    named = "--baseline", "crewborg", "--candidate", "hothead", "--target", "kills_mean"
    record = work.report("ab", league, league, *named, "--gate", status=1)
    accuracy = delta(record, "vote_accuracy")
    assert (record["decision"], accuracy["verdict"]) == ("mixed", "regressed")
    assert (round(accuracy["base"], 2), round(accuracy["cand"], 2)) == (0.83, 0.43)
    assert "**Regressed:** vote accuracy as crew went from 83% to 43%" in work.page(record)


def test_a_rerun_to_add_a_verdict_is_still_interim(work, base, cand):
    play(base, 0, 20)
    play(cand, 20, 0, policy=NEW)
    first = work.report("ab", base, cand, "--planned", 80, "--target", "win_rate:crew")
    again = work.report("ab", base, cand, "--verdict", "Promising.", "--gate", status=1)
    assert (again["name"], again["target"], again["warnings"][0]) == (first["name"], "win_rate:crew", "interim")
    assert "beats" not in work.page(again)


@pytest.mark.parametrize(("first", "second"), [(2, 18), (18, 2)])
def test_one_version_against_itself_is_chance_or_drift(work, base, cand, first, second):
    play(base, first, 20 - first)
    play(cand, second, 20 - second)
    record = work.report("ab", base, cand, "--baseline", OLD, "--candidate", OLD, "--gate", status=1)
    assert (record["decision"], record["winner"], verdicts(record)) == ("noise", None, {})
    assert "by chance or drift" in headline(work)


def test_in_self_play_a_gain_for_one_side_is_a_loss_for_the_other(work, base, cand):
    play(base, 14, 26, held=8)
    play(cand, 24, 16, held=8, policy=NEW)
    record = work.report("ab", base, cand, "--target", "win_rate:crew")
    assert verdicts(record) == {("win_rate", "crew"): "improved", ("win_rate", "imposter"): "regressed"}


@pytest.mark.parametrize(
    ("target", "cure"), [("kils", "kills_mean"), ("kills_mean:crew", "applies to imposter"), ("win_rate:x", "crew and")]
)
def test_a_wrong_target_lists_what_there_is(work, base, cand, target, cure):
    play(base, 1, 0)
    play(cand, 1, 0, policy=NEW)
    assert cure in work.run("ab", base, cand, "--target", target, status=2).err


def test_a_metric_with_no_better_side_is_a_target_once_it_is_given_one(work, base, cand):
    play(base, 6, 6)
    play(cand, 6, 6, policy=NEW, results={"vote_skip": column(2)})
    assert "--target skips_mean:lower" in work.run("ab", base, cand, "--target", "skips_mean", status=2).err
    assert "leave out `:lower`" in work.run("ab", base, cand, "--target", "win_rate:lower", status=2).err
    assert work.report("ab", base, cand, "--target", "skips_mean:crew:higher")["decision"] == "better"
    assert work.report("ab", base, cand, "--target", "skips_mean:lower")["decision"] == "worse"


def test_each_arm_offers_its_best_and_worst_game(work, base, cand):
    expected = {}
    for number, (arm, policy) in enumerate(((base, OLD), (cand, NEW))):
        for kind, kills in (("worst", 0), ("typical", 2), ("best", 4)):
            expected[number, kind] = play(arm, 1, 0, "imposter", policy=policy, kills={0: kills})[0]
    picks = work.report("ab", base, cand, "--target", "kills_mean")["flagged"]
    assert {(p.get("arm", 0), p["pick"]): p["episode_dir"] for p in picks} == {k: f.name for k, f in expected.items()}
    assert picks[0]["draft"].startswith(f"{OLD} as imposter made 4 kills")


def test_the_baselines_games_in_one_folder_do_not_finish_the_candidates_arm(work, batch):
    play(batch, 0, 40)
    play(batch, 12, 0, policy=NEW)
    work.report("ab", batch, batch, "--baseline", OLD, "--candidate", NEW, "--planned", 40, "--gate", status=1)
    assert "40 of 40 episodes have finished in the baseline and 12 of 40 in the candidate" in work.last.out
