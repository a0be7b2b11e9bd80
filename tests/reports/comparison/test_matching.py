"""Arms that differ in more than the subject: rosters, settings, time and dead games."""

import random
import shutil
from datetime import timedelta

import pytest

from tests.reports.cases import NEW, OLD, column, delta, headline, play, verdicts
from tests.support.games import RIVALS, START, dead_game, download, game


def die(into, times, culprit, policy=NEW):
    for _ in range(times):
        dead_game(into, culprit, policies=(policy, *RIVALS))


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"rivals": ["newcomer:v1", *RIVALS[1:]]}, "only the candidate met newcomer:v1"),
        ({"rivals": ["rival-a:v2", *RIVALS[1:]]}, "only the baseline met rival-a:v1"),
        ({"rivals": [RIVALS[1], *RIVALS[1:]]}, "rival-b:v1's seats per game went from 1 to 2"),
        ({"request": {"coworld_id": "cow_2"}}, "game version (cow_1 against cow_2)"),
        ({"request": {"game_config": {"killCooldownTicks": 200}}}, "killCooldownTicks (500 against 200)"),
        ({"imposters": (0,)}, "imposters (2 against 1)"),
        ({"results": {"scores": [110, 110, *[6] * 6]}}, "score scheme (win points against reward)"),
        ({"results": {"scores": [1, 1, *[0] * 6]}}, "points for an imposter's win (3 against 1)"),
    ],
)
def test_unlike_arms_show_their_figures_but_get_no_verdict(work, base, cand, change, named):
    play(base, 2, 10, "imposter")
    play(cand, 12, 0, "imposter", policy=NEW, **change)
    record = work.report("ab", base, cand, "--candidate", NEW, "--gate", status=1)
    assert record["decision"] == "confounded"
    assert named in headline(work)
    assert {d["verdict"] for d in record["deltas"]} == {"n/a"}
    assert delta(record, "win_rate", "imposter")["cand"] == 1


@pytest.mark.parametrize(("newcomers", "confounded"), [(0, False), (6, True)])
def test_rotating_rosters_confound_only_beyond_chance(work, base, cand, newcomers, confounded):
    rng, pool = random.Random(1), [f"rival{number}:v1" for number in range(12 + newcomers)]
    for arm, policy, rivals in ((base, OLD, pool[:12]), (cand, NEW, pool[-12:])):
        for _ in range(40):
            play(arm, 1, 0, policy=policy, rivals=rng.sample(rivals, 7))
    assert (work.report("ab", base, cand)["decision"] == "confounded") == confounded


def test_seeds_names_and_seating_are_not_settings(work, base, cand):
    play(base, 6, 6)
    config = {"tasksPerPlayer": 8, "maxGames": 1, "killCooldownTicks": 500, "seed": 7, "slots": [{"role": "crew"}]}
    rivals = [*RIVALS[4::-1], *RIVALS[5:]]
    play(cand, 6, 6, policy=NEW, rivals=rivals, request={"game_config": config}, results={"names": list("abcdefgh")})
    assert work.report("ab", base, cand)["decision"] == "noise"


def test_a_game_without_scores_is_in_no_other_scheme(work, base, cand):
    reward = {"scores": [*[106] * 6, 10, 10]}
    play(base, 10, 0, results=reward)
    play(cand, 10, 0, policy=NEW, results=reward)
    play(cand, 1, 0, policy=NEW, results={"scores": [None] * 8})
    assert work.report("ab", base, cand)["decision"] == "noise"


def test_another_mix_of_roles_is_a_warning(work, base, cand):
    for arm, policy, crew in ((base, OLD, 40), (cand, NEW, 10)):
        play(arm, crew, 0, policy=policy)
        play(arm, 50 - crew, 0, "imposter", policy=policy)
    assert work.report("ab", base, cand)["warnings"] == ["role_mix"]


@pytest.mark.parametrize(("hours", "said"), [(23, None), (30, "30 hours apart"), (240, "10 days apart")])
def test_arms_over_a_day_apart_are_stale_and_fail_the_gate(work, base, cand, hours, said):
    play(base, 0, 12, request={"created_at": START.isoformat()})
    play(cand, 12, 0, policy=NEW, request={"created_at": (START + timedelta(hours=hours)).isoformat()})
    work.report("ab", base, cand, "--gate", status=int(bool(said)))
    assert headline(work).startswith("Stale." if said else "Better.")
    assert not said or (said in work.last.out and "beats" not in headline(work))


@pytest.mark.parametrize("target", ["win_rate", "ops_fail_rate"])
def test_dead_games_that_others_caused_move_nothing_but_warn_of_overload(work, base, cand, target):
    for arm, policy in ((base, OLD), (cand, NEW)):
        play(arm, 6, 9, policy=policy)
        play(arm, 9, 6, "imposter", policy=policy, kills={0: 2})
        die(arm, 2, 0, policy)
    play(cand, 2, 2, policy=NEW)
    play(cand, 3, 2, "imposter", policy=NEW, kills={0: 2})
    calm = work.report("ab", base, cand, "--target", target)
    die(cand, 12, 3)
    play(cand, 0, 12, "imposter", policy=NEW, kills={0: 0}, results={"disconnect_timeout": column(0, 1)})
    play(cand, 0, 6, policy=NEW, results={"connect_timeout": [1] * 8})
    play(cand, 0, 4, policy=NEW, imposters=(), tasks=dict.fromkeys(range(8), 0))
    stormy = work.report("ab", base, cand, "--target", target)
    assert (stormy["deltas"], stormy["decision"]) == (calm["deltas"], "noise")
    assert (calm["warnings"], stormy["warnings"]) == ([], ["overload"])
    assert stormy["arms"][0]["sample"]["excluded"] == {
        "connect_timeout": 20,
        "disconnect_timeout": 12,
        "roles_missing": 4,
    }


def test_cleaning_does_not_hide_a_candidate_that_crashes(work, base, cand):
    play(base, 15, 15)
    play(cand, 9, 9, policy=NEW)
    die(cand, 12, 0)
    record = work.report("ab", base, cand)
    assert (verdicts(record), record["decision"]) == ({("ops_fail_rate", "all"): "regressed"}, "worse")
    assert delta(record, "ops_fail_rate", "all")["cand"] == 12 / 30
    assert "overload" not in record["warnings"]


def test_fewer_crashes_alone_are_better_only_as_the_target(work, base, cand):
    play(base, 9, 9)
    die(base, 12, 0, OLD)
    play(cand, 15, 15, policy=NEW)
    assert work.report("ab", base, cand)["decision"] == "noise"
    assert work.report("ab", base, cand, "--target", "ops_fail_rate")["decision"] == "better"


@pytest.mark.parametrize(("wins", "agree"), [(4, True), (18, False)])
def test_pooled_requests_are_listed_and_must_agree(work, base, cand, wins, agree):
    play(base / "monday", 3, 17)
    play(base / "tuesday", wins, 20 - wins)
    play(cand, 10, 10, policy=NEW)
    record = work.report("ab", base, cand, "--target", "win_rate:crew")
    pools = {pool["name"]: pool["values"][0]["value"] for pool in record["baseline_sample"]["pools"]}
    assert pools == {"monday": 3 / 20, "tuesday": wins / 20}
    assert delta(record, "win_rate")["base"] == (3 + wins) / 40
    assert ("requests_disagree" not in record["warnings"]) == agree


def test_pooled_requests_disagree_only_on_what_they_measured(work, base, cand):
    play(base / "monday", 3, 17)
    play(base / "tuesday", 18, 2)
    play(cand, 10, 10, policy=NEW)
    assert "disagree beyond chance on win rate as crew." in work.page(work.report("ab", base, cand))


def test_one_arm_with_episodes_still_running_is_interim_without_being_told(work, base, cand):
    play(base, 0, 20)
    play(cand, 20, 0, policy=NEW)
    [running] = play(base, 1, 0, request={"status": "running"})
    (running / "results.json").unlink()
    record = work.report("ab", base, cand, "--gate", status=1)
    assert (record["warnings"][0], record["winner"], headline(work)[:11]) == ("interim", None, "Unfinished.")


def failed_without_blame(into, times):
    for folder in play(into, times, 0, policy=NEW, request={"status": "failed"}):
        (folder / "results.json").unlink()


def aborted_with_rewards_only(into, times):
    league = {"round_id": "round_1", "participant_scores": [{"position": slot, "score": 6} for slot in range(8)]}
    for folder in play(into, times, 0, policy=NEW, request=league):
        (folder / "results.json").unlink()


def timed_out_with_one_other(into, times):
    play(into, times, 0, policy=NEW, results={"disconnect_timeout": [1, 1, *[0] * 6]})


@pytest.mark.parametrize("fail", [failed_without_blame, aborted_with_rewards_only, timed_out_with_one_other])
def test_failures_that_may_be_the_candidates_own_close_the_gate(work, base, cand, fail):
    play(base, 5, 25)
    play(cand, 18, 2, policy=NEW)
    fail(cand, 10)
    record = work.report("ab", base, cand, "--gate", status=1)
    assert ("unexplained" in record["warnings"], record["winner"], headline(work)[:13]) == (True, None, "Not complete.")


def test_crashes_in_a_seat_that_no_file_names_close_the_gate(work, base, cand, tmp_path):
    crash = {"error_info.json": b'{"failed_policy_index": 0}', "results.json": "not_produced"}
    for arm, policy, wins, crashes in ((base, OLD, 4, 0), (cand, NEW, 20, 12)):
        episodes = {f"ereq_{arm.name}-crash{number}": crash for number in range(crashes)}
        for number in range(24):
            seating = (policy, *RIVALS) if number % 2 else (RIVALS[0], policy, *RIVALS[1:])
            played = game(tmp_path / "played", policies=seating, winner="crew" if number < wins else "imposter")
            episodes[f"ereq_{arm.name}{number}"] = {"results.json": (played / "results.json").read_bytes()}
        download(arm, episodes)
    record = work.report("ab", base, cand, "--gate", status=1)
    assert (record["decision"], record["warnings"][0]) == ("better", "unexplained")


def test_a_setting_that_only_one_arm_gives_closes_the_gate(work, base, cand):
    play(base, 2, 18)
    play(cand, 18, 2, policy=NEW, request={"game_config": {"tasksPerPlayer": 8, "maxGames": 1}})
    assert work.report("ab", base, cand, "--gate", status=1)["warnings"][0] == "unverified"
    assert "only one arm's settings give killCooldownTicks" in work.last.out


def test_a_winner_is_not_to_be_shipped_before_its_other_role_is_checked(work, base, cand):
    play(base, 2, 18)
    play(cand, 18, 2, policy=NEW)
    assert f"Next: Ship {NEW} once you have checked it as imposter" in work.run("ab", base, cand, "--gate").out


def test_results_known_only_in_part_in_one_arm_close_the_gate(work, base, cand):
    play(base, 2, 18)
    play(cand, 18, 2, policy=NEW, results={"tasks": ...})
    record = work.report("ab", base, cand, "--gate", status=1)
    assert record["warnings"] == ["partial", "unchecked"]
    assert "found for 20 of the baseline's 20 episodes and 0 of the candidate's 20" in work.last.out


def test_events_in_one_arm_only_close_the_gate(work, recordings, cand):
    shutil.copytree(recordings / "ab-cand", cand, ignore=shutil.ignore_patterns("events*", "*replay*"))
    record = work.report("ab", recordings / "ab-base", cand, "--target", "kills_mean", "--gate", status=1)
    assert record["warnings"] == ["partial"]


def test_versions_in_the_same_games_are_compared_as_pairs(work, batch):
    for number in range(20):
        # The games differ a lot, and within each the candidate does one task more three times in four.
        tasks = {0: number % 7, 1: number % 7 + bool(number % 4)}
        game(batch, policies=(OLD, NEW, *RIVALS[:6]), tasks=tasks, winner="crew" if number % 2 else "imposter")
    record = work.report("ab", batch, batch, "--baseline", OLD, "--candidate", NEW, "--target", "tasks_mean")
    assert (record["arms"][0]["shared"], record["episodes"]["found"]) == (20, 20)
    assert verdicts(record) == {("tasks_mean", "crew"): "improved"}
    assert delta(record, "win_rate")["p_raw"] == 1


@pytest.mark.parametrize("without_config", [1, 30])
def test_settings_known_only_from_events_hold_nothing_back(work, recordings, base, cand, without_config):
    for name, arm in (("ab-base", base), ("ab-cand", cand)):
        for folder in sorted((recordings / name).iterdir())[:30]:
            shutil.copytree(folder, arm / folder.name)
    for folder in sorted(cand.iterdir())[:without_config]:
        (folder / "episode.json").unlink()
    assert work.report("ab", base, cand, "--target", "kills_mean", "--gate")["warnings"] == []
