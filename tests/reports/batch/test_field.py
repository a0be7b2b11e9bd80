"""The field holds no seat that played against the subject, and for wins no teammate either."""

import pytest

from tests.reports.cases import NEW, OLD, column, found, play, value
from tests.support.games import RIVALS, game, games


def field(record, metric, role="crew"):
    return record["field"][role]["metrics"][metric]


def test_a_weak_imposter_does_not_make_its_crew_play_look_weak(work, batch):
    play(batch, 20, 20, tasks=dict.fromkeys(range(6), 5))
    play(batch, 0, 40, "imposter", tasks=dict.fromkeys(range(2, 8), 8))  # the crew that it met had it easy
    play(batch, 20, 20, policy="other:v1", tasks=dict.fromkeys(range(6), 5))
    record = work.report("batch", batch, "--policy", OLD)
    assert (field(record, "tasks_mean")["value"], field(record, "tasks_mean")["over"]) == (5, 40 * 5 + 40 * 6)
    assert (field(record, "win_rate")["value"], field(record, "win_rate")["episodes"]) == (0.5, 40)
    assert found(record) == [("imposter", "win_rate", False)]
    assert "won 20 of 40 as crew (50%), which may differ from the field's 50% only by chance" in work.page(record)
    assert "won 0 of 40 as imposter (0%), below the field's 50%" in work.page(record)


@pytest.mark.parametrize(("imposter_wins", "total"), [(4, 0.5), (24, None)])
def test_a_subject_in_every_game_is_tested_on_whether_its_win_rates_add_up(work, batch, imposter_wins, total):
    play(batch, 16, 24)
    play(batch, imposter_wins, 40 - imposter_wins, "imposter")
    record = work.report("batch", batch, "--policy", OLD)
    findings = [(f["role"], f["metric"], f["value"], f["field"], f["good"]) for f in record["findings"]]
    assert findings == ([("all", "win_rate", pytest.approx(total), 1, False)] if total else [])
    below = "An average policy's two win rates add up to 100%, and its own add up to 50%."
    assert (below if total else "an average policy could well have done the same") in work.page(record)


def test_draws_do_not_count_against_the_sum_of_its_win_rates(work, batch):
    for role, imposters in (("crew", (6, 7)), ("imposter", (0, 1))):
        play(batch, 10, 10, role)
        games(batch, 60, imposters=imposters, winner=None)
    record = work.report("batch", batch, "--policy", OLD)
    assert record["findings"] == []
    assert record["versions"][0]["win_sum"]["value"] == 1


def test_a_subject_pinned_to_crew_has_no_field_for_its_wins_but_has_one_for_its_tasks(work, batch):
    play(batch, 6, 24, tasks={0: 5})
    record = work.report("batch", batch, "--policy", OLD)
    assert field(record, "win_rate")["value"] is None
    assert found(record) == [("crew", "tasks_mean", False)]
    assert "It sat in every game, so there is no field to compare its wins with." in work.last.out


def test_self_play_has_no_field(work, batch):
    for winner in ("crew", "imposter") * 10:
        game(batch, policies=[OLD] * 8, winner=winner)
    record = work.report("batch", batch)
    assert record["findings"] == []
    assert "As crew and as imposter, there is no field to compare it with." in work.last.out
    assert "could have found" not in work.page(record)


@pytest.mark.parametrize("options", [("--policy", "crewborg"), ("--policy", OLD)])
def test_the_subjects_other_versions_are_never_in_the_field(work, batch, options):
    play(batch, 12, 0)
    play(batch, 12, 0, policy=NEW, tasks={0: 0})
    play(batch, 3, 9, policy="other:v1")
    record = work.report("batch", batch, *options)
    assert (field(record, "win_rate")["value"], field(record, "tasks_mean")["value"]) == (0.25, 6)


def test_a_gap_that_only_its_games_against_itself_make_is_no_finding(work, batch):
    play(batch, 15, 15)
    both_sides = [OLD, *RIVALS[:6], OLD]
    games(batch, 60, policies=both_sides, tasks=dict.fromkeys(range(6), 7))  # its own imposter lets every crewmate work
    record = work.report("batch", batch, "--policy", OLD)
    assert (value(record, "tasks_mean"), field(record, "tasks_mean")["value"]) == (pytest.approx(20 / 3), 6)
    assert record["findings"] == []


def test_intervals_stay_within_what_is_possible(work, batch):
    play(batch, 39, 0, tasks={0: 8})
    play(batch, 0, 1, tasks={0: 7}, results={"vote_timeout": column(1)})
    metrics = work.report("batch", batch)["policies"][OLD]["crew"]["metrics"]
    assert metrics["missed_votes_mean"]["ci"][0] >= 0
    assert (metrics["tasks_mean"]["ci"][1], metrics["score_mean"]["ci"][1]) == (8, 1)
