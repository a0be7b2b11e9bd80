"""The gate's first condition: the run is finished, and neither arm lost more of its episodes than the other."""

import json

import pytest

from tests.experiment.gate import WINS, delete, failed, gate, plan, request_of, said, without_results
from tests.reports.cases import NEW, OLD, delta, play
from tests.support.games import RIVALS, dead_game, download, game


def ahead_by_its_losses(base, cand):
    """Both win 20 games. Returns the candidate's 30 losses, of which the last 20 make the difference."""
    play(base, 20, 30)
    return play(cand, 20, 30, policy=NEW)[20:]


def test_games_that_die_with_every_seat_timed_out_are_lost(work, base, cand):
    play(base, 20, 30)
    play(cand, 24, 6, policy=NEW)
    play(cand, 0, 20, policy=NEW, results={"connect_timeout": [1] * 8})
    record = gate(work, base, cand, *WINS, opens=False)
    assert (record["decision"], failed(record), record["warnings"][0]) == ("better", ["complete"], "overload")
    for text in (said(work), work.page(record)):
        assert "baseline lost 0 of 50 episodes and the candidate 20 of 50" in text


@pytest.mark.parametrize("options", [("--replace",), ("--name", "again"), ("--replace", "--planned", 30)])
def test_hung_episodes_are_still_lost_once_their_folders_are_removed(work, base, cand, options):
    play(base, 10, 40)
    play(cand, 27, 3, policy=NEW)
    hung = without_results(cand / "stuck", 20, NEW, "running")
    assert gate(work, base, cand, *WINS, opens=False)["next"] == {"action": "continue", "episodes": 50, "arms": [NEW]}
    delete(hung)
    record = gate(work, base, cand, *WINS, *options, opens=False)
    assert "complete" in failed(record)
    assert "lost 0 of 50 episodes and the candidate 20 of 50" in work.page(record)


@pytest.mark.parametrize("first", ["ab", "batch", "batch, replaced"])
def test_deleted_losses_are_lost_whichever_report_saw_them(work, base, cand, first):
    losses = ahead_by_its_losses(base, cand)
    work.run(*(("ab", base, cand, *WINS) if first == "ab" else ("batch", cand, "--policy", "crewborg")))
    delete(losses[2:])
    if first == "batch, replaced":
        work.run("batch", cand, "--policy", "crewborg", "--replace")
    renamed = cand.rename(cand.with_name("fresh"))
    record = gate(work, base, renamed, *WINS, "--name", "new", opens=False)
    assert (record["arms"][0]["sample"]["deleted"], "complete" in failed(record)) == (28, True)


def test_deleting_the_baselines_wins_is_noticed_against_a_new_candidate(work, base, cand, tmp_path):
    wins = play(base, 25, 25)[:25]
    play(cand, 25, 25, policy=NEW)
    work.run("ab", base, cand)
    delete(wins[:22])
    play(tmp_path / "next", 25, 25, policy="crewborg:v72")
    assert failed(gate(work, base, tmp_path / "next", *WINS, opens=False)) == ["complete"]


def test_deleting_as_many_games_from_both_arms_does_not_even_it_out(work, base, cand):
    wins, losses = play(base, 25, 25)[:15], play(cand, 25, 25, policy=NEW)[35:]
    work.run("ab", base, cand, *WINS)
    delete(wins + losses)
    record = gate(work, base, cand, *WINS, "--replace", opens=False)
    assert (record["decision"], record["warnings"][0]) == ("better", "deleted")
    assert "counting 30 that an earlier report saw" in said(work)


@pytest.mark.parametrize("first", ["batch", "ab"])
def test_one_whole_request_of_a_baseline_may_be_used_alone(work, base, cand, tmp_path, first):
    for day in ("morning", "evening"):
        play(base / day, 8, 22)
    play(tmp_path / "other", 16, 44, policy="crewborg:v69")
    work.run(*(("ab", base, tmp_path / "other") if first == "ab" else ("batch", base, "--policy", "crewborg")))
    play(cand, 18, 12, policy=NEW)
    gate(work, base / "evening", cand, *WINS, opens=True)


def test_a_candidate_may_not_drop_a_request_that_it_was_judged_on(work, base, cand):
    play(base, 24, 36)
    play(cand / "lucky", 28, 2, policy=NEW)
    play(cand / "unlucky", 0, 30, policy=NEW)
    work.run("ab", base, cand, *WINS)
    assert failed(gate(work, base, cand / "lucky", *WINS, "--name", "new", opens=False)) == ["complete"]


def test_losses_without_ids_are_counted_although_their_results_are_equal(work, base, cand):
    play(base, 20, 30)
    folders = [
        *play(cand, 20, 0, policy=NEW),
        *(play(cand, 0, 1, policy=NEW, tasks={1: n % 8, 2: n // 8})[0] for n in range(30)),
    ]
    for folder in folders[20:]:
        (folder / "episode.json").unlink()
    work.run("ab", base, cand, *WINS)
    delete(folders[22:])
    assert "complete" in failed(gate(work, base, cand, *WINS, "--name", "new", opens=False))


def test_a_run_of_which_most_games_died_is_not_complete(work, base, cand):
    for arm, policy, wins in ((base, OLD, 1), (cand, NEW, 12)):
        play(arm, wins, 12 - wins, policy=policy)
        without_results(arm, 48, policy, "failed")
    record = gate(work, base, cand, *plan(work, "episodes: 60\nprimary: [win_rate]\n"), opens=False)
    assert (failed(record), record["warnings"][0], record["next"]["episodes"]) == (["complete"], "interim", 60 + 18)
    assert "each arm needs 30 clean episodes, half of its size, and they have 12 and 12" in said(work)


def test_episodes_that_are_only_in_a_manifest_are_lost(work, base, cand, tmp_path):
    for arm, policy, wins in ((base, OLD, 1), (cand, NEW, 14)):
        episodes = {f"ereq_{arm.name}-none{number}": {"results.json": "not_produced"} for number in range(35)}
        for number in range(15):
            played = game(
                tmp_path / "played", policies=(policy, *RIVALS), winner="crew" if number < wins else "imposter"
            )
            episodes[f"ereq_{arm.name}{number}"] = {"results.json": (played / "results.json").read_bytes()}
        download(arm, episodes)
    record = gate(work, base, cand, *WINS, opens=False)
    assert (failed(record), record["arms"][0]["sample"]["lost"]) == (["complete"], 35)


def test_episodes_that_were_requested_and_never_downloaded_are_lost(work, base, cand):
    play(base, 10, 30)
    play(cand, 36, 4, policy=NEW)
    request_of(cand, 80)
    record = gate(work, base, cand, *WINS, "--planned", 40, opens=False)
    assert (failed(record), record["arms"][0]["sample"]["lost"]) == (["complete"], 40)


@pytest.mark.parametrize("options", [(), ("--replace",), ("--name", "again")])
def test_a_requests_size_is_not_forgotten_with_its_file(work, base, cand, options):
    play(base, 8, 22)
    play(cand, 18, 12, policy=NEW)
    files = [request_of(arm, 80) for arm in (base, cand)]
    gate(work, base, cand, *WINS, opens=False)
    for file in files:
        file.unlink()
    record = gate(work, base, cand, *WINS, *options, opens=False)
    assert (record["warnings"][0], record["next"]["episodes"]) == ("interim", 80)


def test_a_running_episode_beyond_a_met_plan_holds_nothing_back(work, base, cand):
    play(base, 8, 22)
    play(cand, 18, 12, policy=NEW)
    without_results(cand, 1, NEW, "running")
    gate(work, base, cand, *WINS, "--planned", 30, opens=True)


def test_one_hung_episode_may_be_removed(work, base, cand):
    play(base, 8, 22)
    play(cand, 18, 11, policy=NEW)
    hung = without_results(cand, 1, NEW, "running")
    request_of(cand, 30)
    gate(work, base, cand, *WINS, opens=False)
    assert f"download the results of {hung[0].name}, or delete what is stuck" in said(work)
    delete(hung)
    assert "second_look" not in gate(work, base, cand, *WINS, "--replace", opens=True)["warnings"]


def test_games_that_both_arms_lost_alike_hold_nothing_back(work, base, cand):
    for arm, policy, wins, failures in ((base, OLD, 8, 9), (cand, NEW, 22, 6)):
        play(arm, wins, 35 - wins, policy=policy)
        without_results(arm, failures, policy, "failed")
        for _ in range(15 - failures):
            dead_game(arm, 3, policies=(policy, *RIVALS))
    gate(work, base, cand, *WINS, "--planned", 50, opens=True)


def test_the_subjects_own_failures_are_a_harm_by_fishers_exact_test(work, base, cand):
    play(base, 20, 60)
    play(cand, 50, 23, policy=NEW)
    for _ in range(7):
        dead_game(cand, 0, policies=(NEW, *RIVALS))
    record = gate(work, base, cand, *WINS, opens=False)
    crashes = delta(record, "ops_fail_rate", "all")
    all_in_one_arm = (80 * 79 * 78 * 77 * 76 * 75 * 74) / (160 * 159 * 158 * 157 * 156 * 155 * 154)
    assert (record["decision"], crashes["verdict"], failed(record)) == ("mixed", "regressed", [])
    assert crashes["p"] == pytest.approx(2 * all_in_one_arm)


def test_a_baseline_that_another_experiment_extended_is_still_whole_as_it_was(work, base, cand, tmp_path):
    play(base / "first", 8, 22)
    play(cand, 18, 12, policy=NEW)
    gate(work, base / "first", cand, *WINS, opens=True)
    play(base / "second", 8, 22)
    play(tmp_path / "next", 16, 44, policy="crewborg:v72")
    gate(work, base, tmp_path / "next", *WINS, opens=False)
    gate(work, base / "first", cand, *WINS, opens=True)


def test_the_site_publishes_the_conditions_and_what_to_do_next(work, base, cand):
    play(base, 8, 22)
    play(cand, 18, 12, policy=NEW)
    record = gate(work, base, cand, *WINS, opens=True)
    work.spawn("mkdocs", "build", "--quiet")
    public = json.loads((work.root / "site" / "records" / f"{record['name']}.json").read_text())
    assert public["next"] == {"action": "ship", "episodes": None, "arms": [NEW]}
    assert [(each["name"], each["met"]) for each in public["arms"][0]["conditions"]] == [
        (name, True) for name in ("complete", "measured", "alike", "decided_once")
    ]
    assert [(look["episodes"], look["decision"], look["level"]) for look in public["looks"]] == [(30, "better", 0.05)]
