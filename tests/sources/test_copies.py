"""A game counts once, however it was saved again."""

import json
import random
import shutil

import pytest

from generator.sources.loading import load
from generator.sources.sameness import game_ids
from tests.sources.helpers import LOST_AS_CREW, causes, copy, seats
from tests.support.games import SUBJECT, game


def request_id(folder):
    return json.loads((folder / "episode.json").read_text())["id"]


def bare(folder):
    (folder / "episode.json").unlink()
    return folder


def counts(record):
    return record["episodes"]["clean"], list(causes(record).values())


def test_results_saved_again_under_the_requests_id_count_once(work, recordings, tmp_path):
    for recorded in sorted((recordings / "ab-base").iterdir())[:30]:
        folder = copy(recorded, tmp_path / "in")
        shutil.copy(folder / "results.json", tmp_path / "in" / f"{request_id(folder)}.json")
    assert counts(work.report("batch", tmp_path / "in", "--no-events")) == (30, ["duplicate"] * 30)
    assert "warning" not in work.last.err


@pytest.mark.parametrize(
    "name", ["a (1)", "a(2)", "a copy", "a copy 2", "a - Copy", "a - Copy (2)", "a (copy)", "Copy of a"]
)
def test_a_file_or_folder_that_is_named_as_a_copy_counts_once(work, tmp_path, name):
    folder = bare(game(tmp_path / "folders", name="a"))
    copy(folder, folder.parent, name)
    (tmp_path / "files").mkdir()
    for stem in ("a", name):
        shutil.copy(folder / "results.json", tmp_path / "files" / f"{stem}.json")
    for batch in ("folders", "files"):
        assert causes(work.report("batch", tmp_path / batch)) == {name: "duplicate"}
        assert "counted once" in work.last.err


@pytest.mark.parametrize("target", ["g/results (1).json", "renamed.json", "g/results.json"])
def test_a_copy_without_the_id_is_known_by_its_results_in_another_arm_too(tmp_path, target):
    original = game(tmp_path / "base", name="g")
    (tmp_path / "cand" / target).parent.mkdir(parents=True)
    shutil.copy(original / "results.json", tmp_path / "cand" / target)
    episodes = [load([tmp_path / arm], False, None).episodes[0] for arm in ("base", "cand")]
    assert len(set(game_ids(episodes))) == 1


def test_a_copy_has_its_originals_identity_in_a_report_of_its_own(tmp_path):
    folder = game(tmp_path / "made")
    names = ["a", "a (1)", f"{request_id(folder)} (1)"]
    files = [shutil.copy(folder / "results.json", tmp_path / f"{name}.json") for name in names]
    first, second, third = (load([file], False, None).episodes[0].identity for file in files)
    assert (first, third) == (second, request_id(folder))


def test_games_that_ended_alike_count_and_get_a_message_unless_their_ids_differ(work, tmp_path):
    folders = [game(tmp_path / "in", name=name) for name in ("monday", "tuesday")]
    assert counts(work.report("batch", tmp_path / "in")) == (2, [])
    assert "warning" not in work.last.err
    for folder in folders:
        bare(folder)
    assert counts(work.report("batch", tmp_path / "in")) == (2, [])
    assert "Delete any duplicates" in work.last.err


def test_the_same_events_make_a_renamed_folder_a_copy(work, recordings, tmp_path):
    for name in ("monday", "tuesday"):
        bare(copy(recordings / LOST_AS_CREW, tmp_path / "in", name))
    assert causes(work.report("batch", tmp_path / "in")) == {"tuesday": "duplicate"}


def test_results_saved_apart_from_their_episode_json_take_its_seats(work, tmp_path):
    folder = game(tmp_path / "in", results={"names": list("abcdefgh")})
    (folder / "results.json").rename(tmp_path / "in" / f"{request_id(folder)}.json")
    assert seats(work.report("batch", tmp_path / "in"))[SUBJECT] == (1, 0)
    assert all(episode.finished for episode in load([tmp_path / "in"], False, None).episodes)


@pytest.mark.parametrize("target", ["{name}/results.json", "{name} (1).json", "{id}.json"])
def test_a_copy_without_the_id_counts_once_in_another_report(work, recordings, tmp_path, target):
    recorded = recordings / LOST_AS_CREW
    saved = tmp_path / "bare" / target.format(name=recorded.name, id=request_id(recorded))
    saved.parent.mkdir(parents=True)
    shutil.copy(recorded / "results.json", saved)
    work.report("batch", tmp_path / "bare")
    work.report("batch", recorded, "--name", "whole")
    assert work.query("select episode_id from episodes") == [{"episode_id": request_id(recorded)}]


def test_a_common_name_does_not_make_a_copy_in_another_report(work, tmp_path):
    game(tmp_path / "monday", name="episode-0001")
    bare(game(tmp_path / "tuesday", name="episode-0001", winner="imposter"))
    for day in ("monday", "tuesday"):
        work.report("batch", tmp_path / day)
    assert len(work.query("from episodes")) == 2


@pytest.mark.parametrize(
    "names",
    [("episode.json", "results (1).json"), ("episode (2).json", "results (2).json"), ("Episode.JSON", "results.json")],
)
def test_files_that_a_browser_numbered_still_make_their_episode(work, tmp_path, names):
    folder = game(tmp_path / "in", results={"names": list("abcdefgh")})
    for usual, saved in zip(("episode.json", "results.json"), names, strict=True):
        (folder / usual).rename(folder / saved)
    record = work.report("batch", tmp_path / "in")
    assert (counts(record), seats(record)[SUBJECT]) == ((1, []), (1, 0))


def test_numbered_results_beside_an_episodes_own_are_a_copy_or_another_game(work, tmp_path):
    folder = game(tmp_path / "in")
    shutil.copy(folder / "results.json", folder / "results (1).json")
    shutil.copy(game(tmp_path / "other", winner="imposter") / "results.json", folder / "results (2).json")
    assert counts(work.report("batch", tmp_path / "in")) == (2, ["duplicate"])


def save_results(folder, all_results):
    """Each as a folder of its own, under a name that says nothing."""
    for number, results in enumerate(all_results):
        (folder / f"{folder.name}{number * 37}").mkdir(parents=True)
        (folder / f"{folder.name}{number * 37}" / "results.json").write_text(json.dumps(results))


def recorded_results(folder, games):
    return [json.loads(path.read_text()) for path in sorted(folder.glob("*/results.json"))[:games]]


def test_a_backup_under_unrelated_names_does_not_make_a_gain(work, recordings, tmp_path):
    for arm, label, wins in (("base", "bot:v1", 15), ("cand", "bot:v2", 22)):
        played = recorded_results(recordings / f"ab-{arm}", 80)
        played = [results for results in played if results["crew"][0]]
        for number, results in enumerate(played):
            results["names"] = [label, *"abcdefg"]
            results["win"] = results["scores"] = results["crew" if number < wins else "imposter"]
        save_results(tmp_path / arm / "run", played)
        save_results(tmp_path / arm / "old", reversed(played))
    record = work.report("ab", tmp_path / "base", tmp_path / "cand", "--target", "win_rate:crew", "--gate", status=None)
    assert (record["decision"], work.last.status != 0) == ("noise", True)
    assert work.query("select count(*) as games from episodes where cause is null") == [{"games": 80}]


@pytest.mark.parametrize("backups", [[30], [30, 30], [20], [30, 12], [30, 20]], ids=str)
def test_whole_and_partial_backups_count_once(work, recordings, tmp_path, backups):
    played = recorded_results(recordings / "ab-base", 30)
    for name, games in zip("abc", [30, *backups], strict=False):
        save_results(tmp_path / "in" / name, played[:games])
    assert counts(work.report("batch", tmp_path / "in")) == (30, ["duplicate"] * sum(backups))


def test_a_backup_of_games_with_ids_counts_once(work, recordings, tmp_path):
    for recorded in sorted((recordings / "ab-base").iterdir())[:20]:
        copy(recorded, tmp_path / "in")
    save_results(tmp_path / "in" / "old", recorded_results(recordings / "ab-base", 20))
    assert counts(work.report("batch", tmp_path / "in", "--no-events")) == (20, ["duplicate"] * 20)


def test_two_games_that_ended_alike_both_count_in_a_batch_with_a_backup(work, recordings, tmp_path):
    played = recorded_results(recordings / "ab-base", 20)
    for name in ("run", "old"):
        save_results(tmp_path / "in" / name, [*played, played[0]])
    assert counts(work.report("batch", tmp_path / "in")) == (21, ["duplicate"] * 21)


@pytest.mark.parametrize("varied", ["winner", "seating", "one seat", "kills"])
@pytest.mark.parametrize("games", [12, 40, 300])
def test_games_that_often_end_alike_by_chance_all_count(tmp_path, varied, games):
    random_numbers = random.Random(games)
    played = []
    for _ in range(games):
        imposter = [0] * 6 + [1] * 2
        if varied == "seating":
            random_numbers.shuffle(imposter)
        winners = random_numbers.randint(0, 1)
        win = [int(side == winners) for side in imposter]
        tasks = [8 * (1 - side) for side in imposter]
        tasks[0] -= random_numbers.randint(0, 8) * (varied == "one seat")
        kills = [side * (random_numbers.randint(0, 3) if varied == "kills" else 1) for side in imposter]
        played.append({"scores": win, "win": win, "imposter": imposter, "tasks": tasks, "kills": kills})
    save_results(tmp_path / "in", played)
    assert [episode.cause for episode in load([tmp_path / "in"], False, None).episodes] == [None] * games
