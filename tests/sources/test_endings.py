"""Why each game ended, against the engine's own word."""

import pytest

from generator.sources.loading import load
from tests.sources.helpers import SETS
from tests.support.recordings import planted_truth, truths

ENDINGS = {"tasks_done", "imposters_ejected", "imposter_parity", "time_limit"}


@pytest.mark.parametrize("name", SETS)
def test_endings_are_the_true_ones(recordings, name):
    true_games = truths(recordings, name)
    for episode in load([recordings / name], True, None).episodes:
        truth = true_games[episode.source.name]
        if episode.cause != "several_games":  # its events are of the first game, and its truth of the last
            told = truth["ended_by"] in ENDINGS and truth["expand_exit_status"] == 0
            assert episode.timeline.ended_by == (truth["ended_by"] if told else None)


def test_so_are_those_of_games_with_planted_faults(planted):
    for name in ("case-01", "case-05", "case-13"):
        true_games = planted_truth(planted, name)["episodes"]
        told = {each.source.name: each.timeline.ended_by for each in load([planted / name], True, None).episodes}
        spelled = {"tasks": "tasks_done"}
        assert told == {name: spelled.get(game["ended_by"], game["ended_by"]) for name, game in true_games.items()}
