"""The gate's third condition: one rule for the roster, the game, its settings and the time."""

from datetime import timedelta

import pytest

from tests.experiment.gate import WINS, delete, failed, gate, said
from tests.reports.cases import NEW, OLD, delta, headline, play
from tests.support.games import RIVALS, START, game

OTHER = {
    "roster": {"rivals": ["newcomer:v1", *RIVALS[1:]]},
    "version": {"request": {"coworld_id": "cow_2"}},
    "setting": {"request": {"game_config": {"tasksPerPlayer": 8, "maxGames": 1, "killCooldownTicks": 200}}},
    "imposter count": {"imposters": (7,)},
    "time": {"when": START - timedelta(weeks=10)},
}


@pytest.mark.parametrize("other", OTHER)
@pytest.mark.parametrize("strays", [1, 4, 5])
def test_up_to_a_tenth_is_left_out_and_more_is_refused(work, base, cand, other, strays):
    play(base, 10, 30)
    play(cand, 27, 9, policy=NEW)
    play(cand, strays, 0, policy=NEW, **OTHER[other])
    record = gate(work, base, cand, *WINS, "--candidate", NEW, opens=strays < 5)
    if strays < 5:
        assert (record["arms"][0]["left_out"], delta(record, "win_rate")["change"]) == ([0, strays], pytest.approx(0.5))
    else:
        assert "alike" in failed(record)
        assert record["decision"] == ("better" if other == "time" else "confounded")


def test_another_game_is_confounded(work, base, cand):
    play(base, 5, 15, request={"coworld_name": "crewrift"})
    play(cand, 18, 2, policy=NEW, request={"coworld_name": "crewrift_prime"})
    assert gate(work, base, cand, opens=False)["decision"] == "confounded"
    assert "game (crewrift against crewrift_prime)" in said(work)


@pytest.mark.parametrize("old_in_candidate", [0, 1])
def test_a_baseline_of_which_almost_half_is_old_is_stale(work, base, cand, old_in_candidate):
    old = play(base, 1, 26, **OTHER["time"])
    play(base, 17, 16)
    play(cand, 30, 30, policy=NEW)
    play(cand, old_in_candidate, 0, policy=NEW, **OTHER["time"])
    record = gate(work, base, cand, *WINS, opens=False)
    assert (record["warnings"][0], failed(record), headline(work)[:6]) == ("stale", ["alike"], "Stale.")
    assert "27 games of the baseline" in said(work)
    delete(old)
    assert failed(gate(work, base, cand, *WINS, "--replace", opens=False)) == []


def test_a_trickle_of_games_does_not_join_an_old_baseline_to_todays_run(work, base, cand):
    play(base, 8, 32, when=START - timedelta(hours=23 * 6))
    for days in range(6):
        play(base, 0, 1, when=START - timedelta(hours=23 * days))
    play(cand, 30, 10, policy=NEW)
    assert gate(work, base, cand, *WINS, opens=False)["warnings"][0] == "stale"


def test_arms_that_ran_together_on_two_days_are_compared_within_each(work, base, cand):
    for arm, policy, (easy, hard) in ((base, OLD, (20, 60)), (cand, NEW, (60, 20))):
        play(arm, easy * 9 // 10, easy // 10, policy=policy, **OTHER["time"])
        play(arm, hard // 10, hard * 9 // 10, policy=policy)
    record = gate(work, base, cand, *WINS, opens=False)
    assert (record["decision"], failed(record), delta(record, "win_rate")["change"]) == ("noise", [], pytest.approx(0))


@pytest.mark.parametrize("held", [8, 7])
def test_self_play_has_no_winner(work, base, cand, held):
    for arm, policy, kills in ((base, OLD, 1), (cand, NEW, 2)):
        for number in range(20):
            winner = "crew" if number % 2 else "imposter"
            game(arm, policies=(*RIVALS[: 8 - held], *[policy] * held), winner=winner, kills={6: kills, 7: kills})
    record = gate(work, base, cand, "--target", "kills_mean", opens=False)
    assert (record["decision"], record["warnings"], failed(record)) == ("better", ["self_play"], ["alike"])


def test_a_whole_side_of_one_version_is_no_self_play(work, base, cand):
    play(base, 5, 15, held=6)
    play(cand, 18, 2, held=6, policy=NEW)
    gate(work, base, cand, *WINS, opens=True)


def test_games_without_a_counterpart_may_be_taken_out_again(work, base, cand):
    play(base, 8, 22)
    play(cand, 18, 12, policy=NEW)
    others = play(cand, 10, 10, policy=NEW, **OTHER["roster"])
    assert gate(work, base, cand, *WINS, "--candidate", NEW, opens=False)["decision"] == "confounded"
    delete(others)
    assert gate(work, base, cand, *WINS, "--candidate", NEW, "--replace", opens=True)["warnings"] == ["unchecked"]


def test_several_names_of_one_build_are_one_arm(work, base, cand):
    play(base, 4, 11)
    play(base, 4, 11, policy="old-copy:v1")
    play(cand, 9, 6, policy=NEW)
    play(cand, 9, 6, policy="new-copy:v3")
    named = "--baseline", f"{OLD},old-copy", "--candidate", f"{NEW}, new-copy:v3"
    for options in (named, ()):  # an update keeps the names
        record = gate(work, base, cand, *WINS, *options, opens=True)
        wins = delta(record, "win_rate")
        assert (record["winner"], wins["base"], wins["cand"], wins["n_cand"]) == (NEW, 8 / 30, 18 / 30, 30)
    assert f"{NEW} also played as new-copy:v3" in work.page(record)
    assert "absent did not play" in work.run("ab", base, cand, "--candidate", f"{NEW},absent", status=2).err
    assert "| better against crewborg:v70" in work.run("show", "--policy", "new-copy").out
    assert "| the baseline" in work.run("show", "--policy", "old-copy").out
