"""Which episodes count."""

import itertools
import json

import pytest

from tests.sources.helpers import causes, copy, edit, row, save_rows, whole_game
from tests.support.games import SUBJECT, dead_game, game

FIRST_SEAT = [1] + [0] * 7
FAULTS = {
    "connect_timeout": ({"connect_timeout": FIRST_SEAT}, {}),
    "disconnect_timeout": ({"disconnect_timeout": FIRST_SEAT}, {}),
    "failed_status": ({}, {"status": "failed"}),
    "roles_missing": ({"crew": [0] * 8}, {}),
    "no_play": ({"tasks": [0] * 8, "kills": [0] * 8}, {}),
    "several_games": ({}, {"game_config": {"maxGames": 2}}),
}
"""In the order of the rule: what gives each cause in results.json and in episode.json."""


@pytest.fixture
def batch(tmp_path):
    """A folder with one clean episode, so that there is a report."""
    return game(tmp_path / "in", name="clean").parent


def test_the_first_cause_that_applies_is_given(work, batch):
    expected = {}
    for first, second in itertools.combinations_with_replacement(FAULTS, 2):
        results, request = (a | b for a, b in zip(FAULTS[first], FAULTS[second], strict=True))
        expected[game(batch, results=results, request=request).name] = first
    assert causes(work.report("batch", batch)) == expected


def test_unreadable_and_duplicate_come_before_the_rest(work, batch):
    dead = dead_game(batch, 0, name="dead")
    copy(dead, batch, "later copy")
    (copy(dead, batch, "waiting") / "results.json").unlink()
    (copy(batch / "waiting", batch, "broken") / "episode.json").write_text("{")
    expected = {"dead": "connect_timeout", "later copy": "duplicate", "waiting": "duplicate", "broken": "unreadable"}
    record = work.report("batch", batch)
    assert causes(record) == expected
    assert record["policies"][SUBJECT]["ops_failures"] == 1
    assert "broken/episode.json: is cut off" in work.last.err


def test_several_games_show_in_three_ways(work, batch):
    game(batch, name="imposter with tasks", tasks={7: 1})
    game(batch, name="over the config", tasks={0: 9})
    game(batch, name="over a quoted number", request={"game_config": {"tasksPerPlayer": "5"}})
    quota = row(0, "episode_metadata", config={"tasks_per_player": 8})
    unknown = {"tasks": {0: 9}, "request": {"game_config": ...}}
    save_rows(game(batch, name="over the events", **unknown), [quota, *whole_game()])
    game(batch, name="quota unknown", **unknown)
    excluded = ["imposter with tasks", "over the config", "over a quoted number", "over the events"]
    assert causes(work.report("batch", batch)) == dict.fromkeys(excluded, "several_games")


def test_a_failure_shows_in_the_status_or_in_error_info(work, batch):
    game(batch, name="cancelled", request={"status": "Cancelled"})
    for name, status in (("recorded", ...), ("retried", "completed")):
        (game(batch, name=name, request={"status": status}) / "error_info.json").write_text('{"error_type": "x"}')
    assert causes(work.report("batch", batch)) == {"cancelled": "failed_status", "recorded": "failed_status"}


def test_a_crash_without_results_counts_against_the_blamed_seat(work, batch):
    (game(batch, request={"status": "failed", "failed_agent_index": 0}) / "results.json").unlink()
    assert work.report("batch", batch)["policies"][SUBJECT]["ops_failures"] == 1


@pytest.mark.parametrize("order", list(itertools.permutations("abc")))
def test_one_game_counts_once_under_any_of_its_ids(work, batch, order):
    ids = [{"id": "ereq_1", "episode_id": "3333"}, {"id": "3333"}, {"id": "ereq_1"}]
    for name, known in zip(order, ids, strict=True):
        game(batch, name=name, request={"episode_id": ..., "created_at": ...} | known)
    assert list(causes(work.report("batch", batch)).values()) == ["duplicate"] * 2


def test_the_copy_with_events_is_the_one_that_counts(work, batch):
    save_rows(copy(batch / "clean", batch, "with events"), whole_game())
    assert causes(work.report("batch", batch)) == {"clean": "duplicate"}


def test_without_an_id_a_copy_has_the_same_results_and_folder_name(work, batch):
    (batch / "clean/episode.json").unlink()
    results = copy(batch / "clean", batch / "again") / "results.json"
    results.write_text(json.dumps(json.loads(results.read_text()), indent=2))
    copy(batch / "clean", batch, "another game that ended alike")
    assert causes(work.report("batch", batch)) == {"clean": "duplicate"}


def test_an_absent_column_is_unknown_and_not_zero(work, batch):
    edit(batch / "clean/results.json", vote_skip=[2] * 8)
    game(batch, results={"tasks": ..., "kills": None, "vote_skip": ..., "connect_timeout": ..., "crew": ...})
    game(batch, results={"tasks": [None] * 8, "kills": [0] * 8, "vote_skip": [None] * 8})
    crew = work.report("batch", batch)["policies"][SUBJECT]["crew"]
    assert (crew["seats"], crew["metrics"]["tasks_mean"]["value"], crew["metrics"]["skips_mean"]["value"]) == (3, 6, 2)


def test_an_absent_win_column_is_not_a_loss(work, batch):
    game(batch, results={"win": ...})
    assert work.report("batch", batch)["policies"][SUBJECT]["crew"]["metrics"]["win_rate"]["value"] == 1


def test_results_of_scores_alone_have_no_roles(work, batch):
    (game(batch, name="scores") / "results.json").write_text('{"scores": [0.5, 0, 0, 0, 0, 0, 0, 0]}')
    assert causes(work.report("batch", batch)) == {"scores": "roles_missing"}


@pytest.mark.parametrize(
    ("results", "problem"),
    [
        ({"tasks": [1] * 7}, "has 8 scores but 7 values of tasks"),
        ({"kills": [-1] * 8}, "$.kills[0]"),
        ({"tasks": [1.5] * 8}, "$.tasks[0]"),
        ({"scores": ...}, "`scores`"),
    ],
)
def test_malformed_results_are_named_and_stop_nothing(work, batch, results, problem):
    game(batch, name="bad", results=results)
    assert causes(work.report("batch", batch)) == {"bad": "unreadable"}
    assert "bad/results.json" in work.last.err
    assert problem in work.last.err


def test_nothing_usable_is_an_error_that_says_what_was_found(work, tmp_path):
    assert "does not exist" in work.run("batch", tmp_path / "in", status=2).err
    (tmp_path / "in").mkdir()
    (tmp_path / "in/notes.txt").touch()
    assert "1 other file" in work.run("batch", tmp_path / "in", status=2).err
    dead_game(tmp_path / "in", 1)
    (game(tmp_path / "in") / "results.json").unlink()
    error = work.run("batch", tmp_path / "in", status=2).err
    assert "2 episodes found" in error
    assert "no results (1) and connect timeout (1)" in error
    assert work.files() == {}


def test_an_unknown_policy_is_an_error_that_lists_the_known(work, batch):
    assert SUBJECT in work.run("batch", batch, "--policy", "nobody", status=2).err
