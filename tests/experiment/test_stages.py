"""Runs that a plan allows to be judged again as they grow."""

import math
from statistics import NormalDist

import pytest

from generator.stats.stages import bounds
from tests.experiment.gate import delete, failed, gate, plan, said
from tests.reports.cases import NEW, OLD, column, headline, play

STAGED = "episodes: 40\nup_to: 160\nprimary: [win_rate:crew]\n"
BOUNDS = [2.955, 2.559, 2.301, 2.092]
"""For four equal looks that spend 5% × t²."""


def stage(base, cand, base_wins, cand_wins, **options):
    play(base, base_wins, 40 - base_wins)
    return play(cand, cand_wins, 40 - cand_wins, policy=NEW, **options)


def test_four_equal_looks_have_the_published_bounds():
    assert bounds((0.25, 0.5, 0.75, 1)) == pytest.approx(BOUNDS, abs=5e-4)


def test_each_stage_has_its_bound_and_the_last_one_ships(work, base, cand):
    for number in range(1, 5):
        stage(base, cand, 16, 21)
        record = gate(work, base, cand, *plan(work, STAGED), opens=number == 4)
        assert "second_look" not in record["warnings"]
        assert number == 4 or record["next"] == {"action": "continue", "episodes": 40 * (number + 1), "arms": [NEW]}
        assert number == 4 or f"Next: Continue to {40 * (number + 1)} episodes per arm" in work.last.out
    assert [look["episodes"] for look in record["looks"]] == [40, 80, 120, 160]
    assert [look["bound"] for look in record["looks"]] == pytest.approx(BOUNDS, abs=5e-4)
    page = work.page(record).replace("&#34;", '"')
    assert ("| 80 | noise |" in page, "| 2.56 |" in page, '"name":"looks"' in page) == (True, True, True)


def test_a_large_gain_ships_at_the_first_look(work, base, cand):
    stage(base, cand, 10, 30)
    assert gate(work, base, cand, *plan(work, STAGED), opens=True)["looks"][0]["level"] == 0.05 / 16


@pytest.mark.parametrize(("wins", "action"), [(20, "continue"), (19, "stop")])
def test_a_run_stops_when_its_chance_of_winning_is_under_a_tenth(work, base, cand, wins, action):
    stage(base, cand, 20, wins)
    record = gate(work, base, cand, *plan(work, STAGED), opens=False)
    a, b = 21 / 42, (wins + 1) / 42
    z = (b - a) / math.sqrt((a * (1 - a) + b * (1 - b)) / 42)
    chance = NormalDist().cdf((z - BOUNDS[-1] * 0.5) / math.sqrt(0.75))
    assert (record["arms"][0]["chance"], record["next"]["action"]) == (pytest.approx(chance, abs=1e-3), action)


@pytest.mark.parametrize(("wins", "action"), [(23, "continue"), (22, "stop")])
def test_a_second_looks_chance_is_that_of_reaching_its_stricter_level(work, base, cand, wins, action):
    stage(base, cand, 20, wins)
    gate(work, base, cand, "--target", "win_rate:crew", opens=False)
    record = gate(work, base, cand, *plan(work, STAGED), opens=False)
    a, b = 21 / 42, (wins + 1) / 42
    z = (b - a) / math.sqrt((a * (1 - a) + b * (1 - b)) / 42)
    chance = NormalDist().cdf((z - NormalDist().inv_cdf(1 - 0.001 / 2) * 0.5) / math.sqrt(0.75))
    assert "second_look" in record["warnings"]
    assert (record["arms"][0]["chance"], record["next"]["action"]) == (pytest.approx(chance, abs=1e-3), action)


def test_a_run_stops_at_up_to_and_more_is_a_second_look(work, base, cand):
    rules = plan(work, STAGED.replace("160", "40"))
    stage(base, cand, 15, 22)
    assert gate(work, base, cand, *rules, opens=False)["next"]["action"] == "stop"
    stage(base, cand, 15, 22)
    assert "second_look" in gate(work, base, cand, *rules, opens=False)["warnings"]


@pytest.mark.parametrize("first", [STAGED.replace("up_to: 160\n", ""), STAGED.replace("160", "400")])
def test_giving_or_changing_up_to_after_a_look_is_a_second_look(work, base, cand, first):
    stage(base, cand, 15, 22)
    gate(work, base, cand, *plan(work, first), opens=False)
    stage(base, cand, 15, 24)
    assert "second_look" in gate(work, base, cand, *plan(work, STAGED.replace("160", "80")), opens=False)["warnings"]


def test_a_stage_that_drops_some_losses_is_a_second_look(work, base, cand):
    losses = stage(base, cand, 15, 22)[22:]
    gate(work, base, cand, *plan(work, STAGED), opens=False)
    delete(losses[:4])
    stage(base, cand, 15, 22)
    assert "second_look" in gate(work, base, cand, *plan(work, STAGED), "--replace", opens=False)["warnings"]


def test_a_harm_at_the_looks_level_stops_the_run(work, base, cand):
    stage(base, cand, 15, 22, tasks={0: 3})
    assert gate(work, base, cand, *plan(work, STAGED), opens=False)["next"]["action"] == "stop"


def test_a_harm_at_five_percent_keeps_an_early_gain_from_shipping(work, base, cand):
    play(base, 10, 30)
    play(cand, 32, 0, policy=NEW)
    play(cand, 0, 8, policy=NEW, results={"vote_timeout": column(1)})
    record = gate(work, base, cand, *plan(work, STAGED), opens=False)
    assert (record["decision"], failed(record), record["next"]["action"]) == ("better", ["decided_once"], "continue")
    assert "too early to rule out a harm in games with a missed vote as crew" in said(work)


@pytest.mark.parametrize(("bound", "opens"), [(5, False), (15, True)])
def test_an_early_winner_needs_a_guards_interval_to_exclude_twice_its_bound(work, base, cand, bound, opens):
    stage(base, cand, 20, 20, tasks={0: 8})  # the change in wins is 0, give or take 21 points
    rules = f"episodes: 40\nup_to: 160\nprimary: [tasks_mean]\nguards:\n  win_rate: {{max_drop: {bound}%}}\n"
    assert gate(work, base, cand, *plan(work, rules), opens=opens)["next"]["action"] == (
        "ship" if opens else "continue"
    )


def test_a_sweep_whose_best_arm_narrowly_failed_a_guard_continues_with_the_arms_that_can_win(work, tmp_path):
    base, weaker, best, hopeless = folders = [tmp_path / name for name in ("base", "weaker", "best", "hopeless")]
    rules = plan(work, f"{STAGED}guards:\n  no_vote_rate: {{max_rise: 10%}}\n")

    def play_stage(missed):
        play(base, 8, 32)
        play(weaker, 28, 12, policy=NEW)
        play(best, 35, 5 - missed, policy="crewborg:v72")
        play(best, 0, missed, policy="crewborg:v72", results={"vote_timeout": column(1)})

    play_stage(missed=5)
    play(hopeless, 4, 36, policy="crewborg:v73")
    record = gate(work, *folders, *rules, opens=False)
    assert record["next"] == {"action": "continue", "episodes": 80, "arms": [NEW, "crewborg:v72"]}
    assert "the guard on games with a missed vote as crew narrowly failed (+12.5 points" in work.last.out
    assert headline(work).startswith("No winner yet")

    play_stage(missed=0)
    record = gate(work, base, weaker, best, *rules, opens=True)
    wins = next(delta for delta in record["deltas"] if delta["target"])
    assert (record["winner"], record["baseline"], wins["p"]) == ("crewborg:v72", OLD, pytest.approx(3 * wins["p_raw"]))


@pytest.mark.parametrize(
    ("text", "problem"), [("up_to: 90\n", "needs `episodes`"), ("episodes: 99\nup_to: 90\n", "under the 99")]
)
def test_up_to_needs_a_first_look_that_is_no_larger(work, base, cand, text, problem):
    assert problem in work.run("ab", base, cand, *plan(work, text), status=2).err


def test_a_stage_that_only_one_arm_has_played_is_under_way_and_no_second_look(work, base, cand):
    rules = plan(work, STAGED)
    stage(base, cand, 16, 21)
    work.run("batch", base, "--name", "stored")
    gate(work, "report:stored", cand, *rules, opens=False)
    play(cand, 21, 19, policy=NEW)
    record = gate(work, "report:stored", cand, *rules, opens=False)
    assert record["next"] == {"action": "continue", "episodes": 80, "arms": [NEW]}
    assert "second_look" not in record["warnings"]
    play(base, 16, 24)
    work.run("batch", base, "--name", "stored")
    record = gate(work, "report:stored", cand, *rules, opens=False)
    assert [(look["episodes"], look["second"]) for look in record["looks"]] == [(40, False), (80, False)]


def test_one_more_game_in_one_arm_does_not_ship_an_early_winner(work, base, cand):
    stage(base, cand, 20, 20, tasks={0: 8})
    rules = plan(work, "episodes: 40\nup_to: 160\nprimary: [tasks_mean]\nguards:\n  win_rate: {max_drop: 5%}\n")
    gate(work, base, cand, *rules, opens=False)
    play(cand, 1, 0, policy=NEW, tasks={0: 8})
    assert "too_early" in gate(work, base, cand, *rules, opens=False)["warnings"]


def test_an_arm_that_a_sweep_dropped_is_no_second_look_and_gets_no_new_chance(work, tmp_path):
    base, good, dropped = folders = [tmp_path / name for name in ("base", "good", "dropped")]
    play(dropped, 10, 30, policy="crewborg:v72")
    for _ in range(2):
        stage(base, good, 14, 21)
        gate(work, *folders, *plan(work, STAGED), opens=False)
    record = gate(work, *folders, *plan(work, STAGED), opens=False)
    arm = record["arms"][1]
    assert ("second_look" in arm["warnings"], arm["action"], arm["look"]["level"]) == (False, "stop", 0.001)
    assert record["next"] == {"action": "continue", "episodes": 120, "arms": [NEW]}
