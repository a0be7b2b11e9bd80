"""A/B runs whose files know an episode only in part."""

import json

from tests.support.games import RIVALS, game, games

NEXT = ("crewborg:v71", *RIVALS)


def test_one_version_on_the_same_episode_is_refused_under_either_of_its_ids(work):
    game(work.root / "request", request={"id": "ereq_1", "episode_id": None})
    game(work.root / "both", request={"id": "ereq_1", "episode_id": "game-1"})
    for arms in (("request", "both"), ("both", "request")):
        assert "share 1 episode" in work.run("ab", *arms, "--baseline", "crewborg", status=2).err


def test_a_game_whose_winner_is_unknown_is_not_called_a_draw(work):
    games(work.root / "base", 3, imposters=(0, 7), results={"win": ...})
    games(work.root / "cand", 3, imposters=(0, 7), results={"win": ...}, policies=NEXT)
    drafts = [item["draft"] for item in work.report("ab", "base", "cand", "--target", "kills_mean")["flagged"]]
    assert len(drafts) == 6
    assert all(" as imposter made 1 kill" in draft and "draw" not in draft for draft in drafts)


def test_the_events_config_keeps_private_numbers_out_of_the_record_as_a_game_config_does(work):
    for folder, user, options in (("base", 424242, {}), ("cand", 535353, {"policies": NEXT})):
        row = {"ts": 0, "player": -1, "key": "episode_metadata", "value": {"config": {"user_id": user, "speed": 1}}}
        episode = game(work.root / folder, request={"game_config": ...}, **options)
        (episode / "events.jsonl").write_text(json.dumps(row) + "\n")
    record = work.report("ab", "base", "cand")
    assert record["decision"] == "insufficient"
    assert "424242" not in json.dumps(record)


def test_two_games_of_one_request_row_stay_two_games(work):
    game(work.root / "first", request={"id": "ereq_1", "episode_id": "game-1"})
    game(work.root / "second", request={"id": "ereq_1", "episode_id": "game-2"})
    assert work.report("ab", "first", "second", "--baseline", "crewborg")["decision"] == "insufficient"
