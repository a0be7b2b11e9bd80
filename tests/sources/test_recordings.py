"""The recorded sets against the simulator's own state."""

from collections import Counter

import pytest

from tests.sources.helpers import SETS, causes, facts
from tests.support.recordings import truths

_WIPED_OR_IDLE = {"leave_on_game_over_screen_all": "roles_missing", "all_seats_noop": "no_play"}


def true_cause(truth):
    case = truth["case"] or ""
    if truth["ended_by"] in ("connect_timeout", "disconnect_timeout"):
        return truth["ended_by"]
    return "several_games" if case.startswith("max_games") else _WIPED_OR_IDLE.get(case)


@pytest.mark.parametrize("name", SETS)
def test_causes_seats_and_wins_are_the_true_ones(work, recordings, name):
    record = work.report("batch", recordings / name, "--no-events", "--max-pages", 0)
    truth = truths(recordings, name)
    assert (record["episodes"]["found"], record["episodes"]["clean"]) == (len(truth), SETS[name])
    assert causes(record) == {key: true_cause(game) for key, game in truth.items() if true_cause(game)}

    played = [seat for game in truth.values() if not true_cause(game) for seat in game["seats"]]
    rows = {(label, role): row[role] for label, row in record["policies"].items() for role in ("crew", "imposter")}
    for column, counted in (("seats", played), ("wins", [seat for seat in played if seat["won"]])):
        true = Counter((seat["policy"], seat["role"]) for seat in counted)
        assert Counter({key: row[column] for key, row in rows.items()}) == true


@pytest.mark.parametrize("name", SETS)
def test_fates_rewards_and_votes_are_the_true_ones(work, recordings, name):
    for key, truth in truths(recordings, name).items():
        told = facts(work, recordings / name / key)
        assert (told["episode_dir"], told["complete"]) == (key, truth["expand_exit_status"] == 0)
        if not told["complete"] or true_cause(truth) in ("connect_timeout", "several_games"):
            continue
        fields = "slot", "policy", "role", "fate", "killer_slot", "tick"
        assert [[*map(seat.get, fields), sum(seat["score_breakdown"].values())] for seat in told["seats"]] == [
            [*map(seat.get, fields), seat["reward"]] for seat in truth["seats"]
        ], key
        fields = "votes", "ejected_slot", "caller_slot", "body_slot"
        assert [[*map(m.get, fields)] for m in told["meetings"]] == [[*map(m.get, fields)] for m in truth["meetings"]]
        assert (told["start_tick"], told["end_tick"]) == (truth["playing_start_tick"], truth["game_over_tick"])
