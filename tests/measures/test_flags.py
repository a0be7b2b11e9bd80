"""Each flag's rule, and the sentences drafted from them."""

import re
from statistics import median

import pytest

from tests.reports.cases import OLD, column, flags, names, play, with_flag
from tests.support.games import dead_game, game, games
from tests.support.recordings import truths


def rewarded(into, reward, *, won=True, times=1, **options):
    """As crew, with six tasks unless told otherwise."""
    results = {"scores": [reward, *[100 * won + 6] * 5, *[110 - 100 * won] * 2], **options.pop("results", {})}
    return games(into, times, winner="crew" if won else "imposter", results=results, **options)


def test_nearly_won_is_85_percent_of_the_teams_tasks(work, batch):
    def lost(tasks, **options):
        return game(batch, winner="imposter", tasks=dict(enumerate(tasks)), **options)

    twelve, five = ({"game_config": {"tasksPerPlayer": quota}} for quota in (12, 10))
    near = [lost([1, 8, 8, 8, 8, 8]), lost([1, *[10] * 5], request=five)]
    lost([0, 8, 8, 8, 8, 8])
    lost([7, 0, 0, 0, 0, 0])
    lost([7] * 6, request=twelve)
    game(batch, tasks=dict.fromkeys(range(6), 8))
    assert with_flag(work.report("batch", batch), "crew_lost_nearly_won") == names(near)


@pytest.mark.parametrize(("done", "quota", "low"), [(4, 8, 1), (5, 8, 0), (4, 4, 0), (6, 12, 1), (4, None, 1)])
def test_low_tasks_are_half_of_the_games_own_quota_and_flag_nothing_alone(work, batch, done, quota, low):
    config = {"game_config": {"tasksPerPlayer": quota} if quota else None}
    game(batch, tasks=dict.fromkeys(range(6), done), request=config)
    record = work.report("batch", batch)
    assert (record["flag_counts"]["crew_low_tasks"], record["flagged"]) == (low, [])


def test_a_win_without_kills_is_about_the_whole_team(work, batch):
    [by_votes] = play(batch, 1, 0, "imposter", kills={0: 0, 1: 0})
    carried, lost = play(batch, 1, 1, "imposter", kills={0: 0, 1: 3})
    play(batch, 1, 1, "imposter", kills={0: 1, 1: 0})
    assert flags(work.report("batch", batch)) == {
        by_votes.name: ["imposter_won_no_kills", "imposter_no_kills"],
        carried.name: ["imposter_no_kills"],
        lost.name: ["imposter_no_kills", "imposter_lost"],
    }


def test_a_draft_does_not_say_the_same_thing_twice(work, batch):
    play(batch, 1, 0, "imposter", kills={0: 0, 1: 0})
    draft = work.report("batch", batch)["flagged"][0]["draft"]
    assert draft.startswith(f"{OLD} as imposter won although no imposter killed anyone. ")


def test_a_draft_tells_the_seats_of_one_policy_apart(work, batch):
    play(batch, 1, 0, "imposter", held=2, kills={0: 0, 1: 2})
    play(batch, 1, 0, held=6, rivals=["twin:v1"] * 2, results={"vote_timeout": column(1)})
    drafts = " ".join(item["draft"] for item in work.report("batch", batch)["flagged"])
    assert "made no kill while its other seat made 2." in drafts
    assert "The crew won either by ejecting every imposter or on the time limit" in drafts
    assert "Both imposters were twin:v1." in drafts


def test_only_the_subjects_missed_votes_are_flagged(work, batch):
    missed = game(batch, results={"vote_timeout": column(2), "vote_skip": column(1)})
    game(batch, results={"vote_timeout": column(0, 1)})
    record = work.report("batch", batch)
    assert flags(record) == {missed.name: ["no_vote_penalty"]}
    assert "missed 2 of its 3 votes" in record["flagged"][0]["draft"]


def test_a_leak_is_two_points_beyond_missed_votes(work, batch):
    late = {"vote_timeout": column(1)}
    leaks = rewarded(batch, 104) + rewarded(batch, 94, results=late)
    rewarded(batch, 105)
    rewarded(batch, 96, results=late)
    assert with_flag(work.report("batch", batch), "penalty_leak") == names(leaks)


def test_faultless_games_in_win_points_are_not_flagged(work, batch):
    play(batch, 30, 70)
    record = work.report("batch", batch)
    assert record["flagged"] == []
    assert [record["flag_counts"][key] for key in ("penalty_leak", "score_low", "score_high")] == [None] * 3


def test_an_outlier_is_found_when_every_other_reward_is_the_same(work, batch):
    rewarded(batch, 108, times=29, tasks={0: 8})
    odd = rewarded(batch, -40, tasks={0: 8})
    assert with_flag(work.report("batch", batch), "score_low") == names(odd)


def test_a_win_is_no_outlier_but_a_high_reward_among_wins_is(work, batch):
    rewarded(batch, 106, times=30)
    rewarded(batch, 6, won=False, times=70)
    high = rewarded(batch, 108, tasks={0: 8})
    assert flags(work.report("batch", batch)) == {high[0].name: ["score_high"]}


def test_a_timeout_names_whose_seat_it_was(work, batch):
    game(batch)
    dead_game(batch, 3)
    game(batch, results={"disconnect_timeout": column(1)})
    assert [(item["flags"], item["draft"].partition(",")[0]) for item in work.report("batch", batch)["flagged"]] == [
        (["operational_failure"], f"{OLD} (seat 0) disconnected and timed out"),
        (["operational_failure"], "rival-c:v1 (seat 3) never connected"),
    ]


def test_a_thrown_teammate_equals_the_truth(league, recordings):
    thrown = {
        folder
        for folder, truth in truths(recordings, "league").items()
        for seat in truth["seats"]
        for meeting in truth["meetings"]
        if (seat["policy"], seat["role"]) == (OLD, "crew")
        and meeting["ejected_slot"] not in (None, seat["slot"])
        and meeting["votes"].get(str(seat["slot"])) == meeting["ejected_slot"]
        and truth["seats"][meeting["ejected_slot"]]["role"] == "crew"
    }
    assert with_flag(league, "threw_teammate") == thrown - with_flag(league, "operational_failure") != set()


def test_an_unusual_game_names_the_feature_and_its_median(league, recordings):
    games = truths(recordings, "league")
    as_crew = [
        folder
        for folder, truth in games.items()
        if truth["outcome"] != "draw" and any((s["policy"], s["role"]) == (OLD, "crew") for s in truth["seats"])
    ]
    longest = max(as_crew, key=lambda folder: games[folder]["playing_ticks"])
    item = next(item for item in league["flagged"] if item["episode_dir"] == longest)
    [mark] = [mark for mark in item["marks"] if mark["flag"] == "unusual_profile"]
    assert (mark["feature"], mark["value"]) == ("length", pytest.approx(games[longest]["playing_ticks"], abs=10))
    assert mark["median"] == pytest.approx(median(games[folder]["playing_ticks"] for folder in as_crew), rel=0.05)


def test_drafts_name_the_policy_and_role_and_differ(league):
    drafts = [item["draft"] for item in league["flagged"] if "operational_failure" not in item["flags"]]
    assert all(re.fullmatch(rf"{OLD} as (crew|imposter) .*\d.*\.", draft) for draft in drafts)
    assert len(set(drafts)) >= 0.95 * len(drafts) > 40
