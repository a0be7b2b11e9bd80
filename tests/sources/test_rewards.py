"""Games that come with no results, only each seat's reward."""

import json
import shutil
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from generator.sources.folders.rewards import Rewards, results_of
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
        ({"round_id": None}, None, True),
        ({"status": "running"}, "no_results", False),
        ({"status": "something new"}, "no_results", False),
        ({"status": "failed"}, "no_results", True),
    ],
)
def test_a_completed_game_is_finished_with_its_rewards(tmp_path, request_fields, cause, finished):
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
    assert league_game("aacdefgh").cause == "no_winner"


PINNED = {"imposterCount": 2, "slots": [{"role": "crew"}] * 6 + [{"role": "imposter"}] * 2}
CREW_WON = [108, 107, 108, 106, 108, 108, 20, 0]
IMPOSTERS_WON = [3, 5, 8, 7, 4, 3, 130, 110]


def test_a_winner_with_many_missed_votes_keeps_its_role_and_its_win(work, tmp_path):
    for rewards, games in (([48, *CREW_WON[1:]], 3), ([-57, *IMPOSTERS_WON[1:]], 2), (CREW_WON, 4)):
        for _ in range(games):
            rewards_only(tmp_path / "in", rewards)
    assert seats_and_wins(work.report("batch", tmp_path / "in"))[SUBJECT] == [(9, 7), (0, 0)]


@pytest.mark.parametrize(
    ("rewards", "config", "roles"),
    [
        ([28, *CREW_WON[1:]], {}, ""),
        ([28, *CREW_WON[1:]], {"imposterCount": 2}, ""),
        ([28, *CREW_WON[1:]], {"slots": [{"role": "crew"}]}, "ccccccii"),
        ([-12, *CREW_WON[1:]], PINNED, "ccccccii"),
        ([*IMPOSTERS_WON[:7], 30], {}, "ccccccii"),
        ([*IMPOSTERS_WON[:7], 10], {}, ""),
        ([*IMPOSTERS_WON[:7], 10], {"tasksPerPlayer": 8}, "ccccccii"),
        ([*IMPOSTERS_WON[:7], 0], PINNED, "ccccccii"),
        ([8, 8, 8, 3, 8, 8, 30, 10], PINNED, ""),
        ([108] * 7 + [50], {"imposterCount": 1}, "ccccccci"),
        (CREW_WON, {"slots": [{"role": "imposter"}]}, ""),
        ([3, 3, 0, 0, 0, 0, 0, 0], PINNED, ""),
    ],
    ids=str,
)
def test_the_config_settles_what_penalties_hide_and_the_rest_is_excluded(tmp_path, rewards, config, roles):
    episode = read(rewards_only(tmp_path, rewards, game_config=config))
    assert (episode.roles, episode.cause) == (roles, None if roles else "no_winner")


@given(st.data())
def test_additive_rewards_never_give_a_wrong_role_or_winner(data):
    imposters = data.draw(st.sets(st.integers(0, 7), min_size=2, max_size=2))
    roles = ["imposter" if slot in imposters else "crew" for slot in range(8)]
    winner = data.draw(st.sampled_from(["crew", "imposter", None]))
    careless = data.draw(st.integers(0, 7))
    rewards = []
    for slot, role in enumerate(roles):
        earned = data.draw(st.integers(0, 8)) if role == "crew" else 10 * data.draw(st.integers(0, 2))
        rewards.append(100 * (role == winner) + earned - data.draw(st.integers(0, 99 if slot == careless else 20)))
    pinned = {slot: roles[slot] for slot in data.draw(st.sampled_from([[], [careless], range(8)]))}
    settings = data.draw(st.sampled_from([{}, {"imposterCount": 2, "tasksPerPlayer": 8}]))
    means = {(slot,): reward for slot, reward in enumerate(rewards)}
    if results := results_of(Rewards(tuple(rewards), means, pinned), settings):
        assert list(results.imposter) == [role == "imposter" for role in roles]
        assert list(results.win) == [role == winner for role in roles]
    else:
        assert not (pinned and winner)


@pytest.mark.parametrize("scheme", [(CREW_WON, IMPOSTERS_WON), ([1] * 6 + [0] * 2, [0] * 6 + [3] * 2)], ids=str)
@pytest.mark.parametrize("scores", ["by seat", "by policy"])
def test_requests_with_scores_and_no_results_open_the_gate(work, tmp_path, scheme, scores):
    for arm, version, wins in (("base", 1, 6), ("cand", 2, 24)):
        seats = [{"policy_name": "bot", "version": version, "policy_version_id": "own"}]
        seats += [{"policy_name": "rival", "version": 1, "policy_version_id": "rival"}] * 7
        seats = [seat | {"position": slot} for slot, seat in enumerate(seats)]
        for number in range(30):
            rewards = scheme[number >= wins]
            means = {"rival": fmean(rewards[1:]), "own": rewards[0]}
            by_policy = [{"policy_version_id": id, "score": mean} for id, mean in means.items()]
            fields = {"participants": seats, "scores": by_policy, "game_config": PINNED, "round_id": None}
            rewards_only(tmp_path / arm, rewards if scores == "by seat" else [], **fields)
    record = work.report("ab", tmp_path / "base", tmp_path / "cand", "--target", "win_rate:crew", "--gate")
    [wins] = [delta for delta in record["deltas"] if (delta["metric"], delta["role"]) == ("win_rate", "crew")]
    assert (record["decision"], wins["base"], wins["cand"]) == ("better", 6 / 30, 24 / 30)


def test_scores_that_repeat_a_policy_seat_by_seat_are_the_seats_own(real, tmp_path):
    for folder in sorted(real("sound").iterdir())[:6]:
        results = json.loads((folder / "results.json").read_text())
        episode = read(episode_files_alone(folder, tmp_path / folder.name))
        assert episode.roles == "".join("ci"[imposter] for imposter in results["imposter"])


def test_games_with_rewards_alone_are_not_called_too_few(work, tmp_path):
    for _ in range(30):
        rewards_only(tmp_path / "games", [*[108] * 6, 10, 0])
    assert "too few of its games have a results file" in work.run("batch", tmp_path / "games").out
