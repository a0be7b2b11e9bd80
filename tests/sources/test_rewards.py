"""Games that come with no results, only each seat's reward."""

import shutil

import pytest

from generator.sources.loading import load
from tests.sources.helpers import causes, seats_and_wins
from tests.support.games import SUBJECT, game
from tests.support.recordings import truths


def rewards_only(into, rewards, name=None, **request):
    scores = [{"position": slot, "score": reward} for slot, reward in enumerate(rewards)]
    folder = game(into, name=name, request={"participant_scores": scores, "round_id": "round_1"} | request)
    (folder / "results.json").unlink()
    return folder


def read(folder):
    [episode] = load([folder], False, None).episodes
    return episode


def episode_files_alone(recorded, into):
    return shutil.copytree(recorded, into, ignore=shutil.ignore_patterns("results.json", "events*", "replay*"))


def test_a_league_of_rewards_alone_has_the_seats_and_wins_of_its_results(work, recordings, tmp_path):
    whole = work.report("batch", recordings / "league", "--no-events", "--name", "whole")
    record = work.report("batch", episode_files_alone(recordings / "league", tmp_path / "in"), "--name", "rewards")
    assert (record["episodes"]["clean"], set(causes(record).values())) == (112, {"no_winner"})
    assert seats_and_wins(record) == seats_and_wins(whole)
    assert not (record["policies"][SUBJECT]["crew"]["metrics"].get("tasks_mean") or {}).get("value")


@pytest.mark.parametrize("name", ["league", "league-reward", "league-win01"])
def test_rewards_give_the_true_roles_and_winner_in_every_scoring_scheme(recordings, tmp_path, name):
    truth = truths(recordings, name)
    for episode in load([episode_files_alone(recordings / name, tmp_path / "in")], False, None).episodes:
        true = truth[episode.source.name]
        roles = [seat["role"] for seat in true["seats"]]
        if true["outcome"] == "draw":
            assert (episode.cause, episode.wins) == ("no_winner", "")
        else:
            assert episode.roles == "".join(role[0] for role in roles)
            assert episode.wins == "".join(str(int(role == true["outcome"])) for role in roles)
            assert (episode.cause, episode.results_from, episode.results.kills) == (None, "rewards", None)
        assert episode.finished


@pytest.mark.parametrize(
    "rewards",
    [
        [0] * 8,
        [1] * 8,
        [1] * 4 + [0] * 4,
        [3] * 6 + [0] * 2,
        [1, 3, 0, 0, 0, 0, 0, 0],
        [8, 7, 20, -16, -2, 10, 8, 8],
        [50, 4, 3, -100, 2, 2, 1, 0],
        [230, 220, 8, 8, 8, 8, 8, 8],
        [3, 3, 0, 0, 0, 0, 0, None],
        [3, 3, 0, 0, 0, 0, 0],
    ],
    ids=str,
)
def test_rewards_that_cannot_be_two_sides_of_one_game_are_excluded(tmp_path, rewards):
    assert read(rewards_only(tmp_path, rewards)).cause == "no_winner"


def test_the_smaller_side_must_be_as_large_as_the_config_says(tmp_path):
    lone_winner = [3, 0, 0, 0, 0, 0, 0, 0]
    assert read(rewards_only(tmp_path, lone_winner, game_config={"imposterCount": 1})).roles == "iccccccc"
    assert read(rewards_only(tmp_path, lone_winner, game_config={"imposterCount": 2})).cause == "no_winner"


def test_a_timeout_in_the_additive_reward_is_blamed_on_its_seat(work, tmp_path):
    game(tmp_path / "in")
    rewards_only(tmp_path / "in", [-100, 4, 3, 2, 2, 2, 10, 0])
    assert work.report("batch", tmp_path / "in")["policies"][SUBJECT]["ops_failures"] == 1


@pytest.mark.parametrize(
    ("request_fields", "cause", "finished"),
    [
        ({}, None, True),
        ({"round_id": None}, None, False),
        ({"status": "running"}, "no_results", False),
        ({"status": "something new"}, "no_results", False),
        ({"status": "failed"}, "no_results", True),
    ],
)
def test_only_a_league_game_is_finished_with_its_rewards(tmp_path, request_fields, cause, finished):
    episode = read(rewards_only(tmp_path, [3, 3, 0, 0, 0, 0, 0, 0], **request_fields))
    assert (episode.cause, episode.finished) == (cause, finished)


def test_a_recorded_episode_without_agent_ids_gives_rewards_by_position(tmp_path):
    entries = [{"position": n, "policy": {"name": f"p{n}"}, "avg_reward": 3 * (n < 2)} for n in reversed(range(8))]
    assert read(rewards_only(tmp_path, [], participants=..., policy_results=entries)).roles == "iicccccc"


def test_a_policys_score_is_no_seats_when_it_had_two(tmp_path):
    def league_game(versions):
        seats = [{"position": n, "policy_name": id, "policy_version_id": id} for n, id in enumerate(versions)]
        scores = [{"policy_version_id": id, "score": 3 * (id in "gh")} for id in sorted(set(versions), reverse=True)]
        return read(rewards_only(tmp_path, [], participants=seats, scores=scores))

    assert league_game("abcdefgh").roles == "ccccccii"
    assert league_game("aacdefgh").cause == "no_results"
