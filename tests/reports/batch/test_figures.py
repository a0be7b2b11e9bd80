"""A batch's counts and metrics."""

import shutil
from collections import Counter, defaultdict
from statistics import mean

import pytest

from tests.reports.cases import OLD, column, play, value
from tests.support.games import RIVALS, dead_game, game, games
from tests.support.recordings import truths


def clean_truths(recordings, name, record):
    excluded = {item["episode_dir"] for item in record["episodes"]["excluded"]}
    return [truth for folder, truth in truths(recordings, name).items() if folder not in excluded]


def expected_metrics(games):
    """Each metric's values, by policy and role."""
    values = defaultdict(list)
    for truth in games:
        seats = truth["seats"]
        for seat in seats:
            slot, crew = seat["slot"], seat["role"] == "crew"
            votes = [m["votes"][str(slot)] for m in truth["meetings"] if str(slot) in m["votes"]]
            penalty = 100 * seat["won"] + seat["tasks"] + 10 * seat["kills"] - seat["reward"]
            found = {
                "win_rate": [seat["won"]],
                "no_vote_rate": ["timeout" in votes],
                "missed_votes_mean": [votes.count("timeout")],
                "skips_mean": [votes.count("skip")],
                "penalty_mean": [penalty],
                "ejected_rate": [seat["fate"] == "ejected"],
                "meetings_called_mean": [sum(m["caller_slot"] == slot for m in truth["meetings"])],
            }
            if crew:
                found |= {
                    "tasks_mean": [seat["tasks"]],
                    "crew_low_tasks_rate": [seat["tasks"] <= 4],
                    "killed_rate": [seat["fate"] == "killed"],
                    "vote_accuracy": [seats[vote]["role"] == "imposter" for vote in votes if isinstance(vote, int)],
                    "idle_penalty_mean": [penalty - 10 * votes.count("timeout")],
                }
            else:
                found |= {"kills_mean": [seat["kills"]], "imposter_no_kills_rate": [seat["kills"] == 0]}
            for metric, more in found.items():
                values[seat["policy"], seat["role"], metric] += more
    return values


@pytest.mark.parametrize(("name", "clean"), [("league", 112), ("league-reward", 78), ("league-win01", 22)])
def test_every_policys_metrics_equal_the_truth(work, recordings, name, clean):
    record = work.report("batch", recordings / name, "--max-pages", 0)
    assert record["episodes"]["clean"] == clean
    expected = {k: mean(v) for k, v in expected_metrics(clean_truths(recordings, name, record)).items() if v}
    assert {(p, role, metric): value(record, metric, role, p) for p, role, metric in expected} == pytest.approx(
        expected
    )


def test_durations_are_ticks_of_play_without_meetings(league, recordings):
    alive, first_kills = [], []
    for truth in clean_truths(recordings, "league", league):

        def played(tick, truth=truth):
            paused = sum(min(tick, m["end_tick"]) - m["call_tick"] for m in truth["meetings"] if m["call_tick"] < tick)
            return tick - truth["playing_start_tick"] - paused

        for seat in (seat for seat in truth["seats"] if seat["policy"] == OLD):
            if seat["role"] == "crew":
                alive.append(played(seat.get("tick", truth["game_over_tick"])))
            elif kills := [other["tick"] for other in truth["seats"] if other.get("killer_slot") == seat["slot"]]:
                first_kills.append(played(min(kills)))
    assert value(league, "ticks_alive_mean") == pytest.approx(mean(alive), abs=2)
    assert value(league, "first_kill_ticks_mean", "imposter") == pytest.approx(mean(first_kills), abs=2)


def test_matchups_equal_the_truth(league, recordings):
    played, won = Counter(), Counter()
    for truth in clean_truths(recordings, "league", league):
        sides = {(seat["policy"], seat["role"]) for seat in truth["seats"]}
        pairs = [(own, role, other) for own, role in sides for other, its in sides if its != role]
        played.update(pairs)
        won.update(pair for pair in pairs if pair[1] == truth["outcome"])
    found = {(m["policy"], m["role"], m["opponent"]): (m["wins"], m["games"]) for m in league["matchups"]}
    assert found == {pair: (won[pair], played[pair]) for pair in played}


def test_six_seats_against_two_are_still_ten_games(work, batch):
    play(batch, 0, 10, held=6, rivals=["rival-a:v1"] * 2)
    record = work.report("batch", batch)
    assert record["episodes"]["clean"] == 10
    assert record["matchups"] == [
        {"policy": OLD, "role": "crew", "opponent": "rival-a:v1", "wins": 0, "games": 10},
        {"policy": "rival-a:v1", "role": "imposter", "opponent": OLD, "wins": 10, "games": 10},
    ]
    crew = record["policies"][OLD]["crew"]
    assert (crew["seats"], crew["metrics"]["win_rate"]["ci"]) == (
        60,
        pytest.approx([0, 1.96**2 / (10 + 1.96**2)], abs=1e-4),
    )


def test_two_rosters_add_up(work, batch):
    games(batch, 5)
    games(batch, 5, policies=[f"other{number}:v1" for number in range(8)])
    assert work.report("batch", batch)["episodes"]["clean"] == 10


def test_dead_games_count_for_ops_alone_and_blame_the_seat_that_failed(work, batch):
    games(batch, 10)
    for _ in range(5):
        dead_game(batch, 1)
        game(batch, imposters=(), winner=None, tasks=dict.fromkeys(range(8), 0))
    policies = work.report("batch", batch)["policies"]
    for label, failures in ((OLD, 0), (RIVALS[0], 5)):
        policy = policies[label]
        assert (policy["crew"]["seats"], policy["crew"]["wins"], policy["ops_failures"]) == (10, 10, failures)
        assert policy["ops"]["value"] == failures / 20


def test_a_copy_a_cut_file_and_a_missing_file_add_no_game(work, batch):
    good, cut, missing = games(batch, 3)
    shutil.copytree(good, batch / "copy")
    (cut / "results.json").write_text('{"scores": [1,')
    (missing / "results.json").unlink()
    record = work.report("batch", batch)
    assert (record["episodes"]["found"], record["policies"][OLD]["crew"]["seats"]) == (4, 1)
    assert {item["cause"] for item in record["episodes"]["excluded"]} == {"duplicate", "unreadable", "no_results"}


def test_a_draw_is_neither_won_nor_lost(work, batch):
    game(batch, winner=None, tasks=dict.fromkeys(range(6), 7))
    game(batch, winner=None, imposters=(0, 1))
    record = work.report("batch", batch)
    assert (value(record, "win_rate"), value(record, "win_rate", "imposter")) == (0, 0)
    assert (record["flag_counts"]["crew_lost_nearly_won"], record["flag_counts"]["imposter_lost"]) == (0, 0)


@pytest.mark.parametrize(("points", "rewards", "scheme", "score"), [(3, 2, "win_points", 1), (2, 3, "reward", 104)])
def test_win_points_and_rewards_are_never_averaged(work, batch, points, rewards, scheme, score):
    games(batch, points)
    games(batch, rewards, results={"scores": [*[104] * 6, 10, 10]})
    games(batch, 2, results={"scores": [None] * 8})
    record = work.report("batch", batch)
    assert (record["score_scheme"], value(record, "score_mean"), value(record, "penalty_mean")) == (scheme, score, 2)
    assert "leaves out 2 episodes" in work.page(record)


def test_an_absent_column_or_a_null_is_unknown_and_not_zero(work, batch):
    game(batch, tasks={0: 8}, results={"vote_timeout": ...})
    game(batch, results={"tasks": [None, 6, 6, 6, 6, 6, 0, 0], "vote_timeout": ...})
    game(batch, results={"tasks": ..., "vote_timeout": ...})
    record = work.report("batch", batch)
    assert (value(record, "tasks_mean"), value(record, "crew_low_tasks_rate")) == (8, 0)
    assert (value(record, "no_vote_rate"), record["flag_counts"]["no_vote_penalty"]) == (None, None)


def test_a_fault_in_one_seat_shows_by_seat(work, batch):
    for slot in range(6):
        policies = [*RIVALS[:slot], OLD, *RIVALS[slot:]]
        games(batch, 2, policies=policies, tasks={slot: 0 if slot == 4 else 7})
        if slot == 2:
            dead_game(batch, slot, policies=policies)
    by_seat = work.report("batch", batch)["versions"][0]["by_seat"]
    assert [seat["tasks"]["value"] for seat in by_seat] == [7, 7, 7, 7, 0, 7]
    assert [seat["ops"]["value"] for seat in by_seat] == [0, 0, 1 / 3, 0, 0, 0]


def test_imposter_results_by_partner_and_by_kills(work, batch):
    play(batch, 3, 1, "imposter", kills={0: 2})
    play(batch, 0, 2, "imposter", imposters=(0, 2))
    version = work.report("batch", batch)["versions"][0]
    for breakdown, keys in (("by_partner", RIVALS[:2]), ("by_kills", [2, 1])):
        assert {key: (e["total"], e["over"]) for key, e in version[breakdown]} == {keys[0]: (3, 4), keys[1]: (0, 2)}


def test_distributions_give_the_median_mean_and_range(work, batch):
    for tasks in (1, 6, 8):
        game(batch, tasks={0: tasks}, results={"vote_skip": column(2)})
    page = work.page(work.report("batch", batch, "--policy", "crewborg"))
    assert "Tasks over 3 seats as crew: median 6, mean 5.00, from 1 to 8." in page
