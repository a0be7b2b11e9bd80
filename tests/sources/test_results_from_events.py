"""Events stand in for missing results, and are refused beside another game's."""

import gzip
import json
import shutil
from collections import Counter

import pytest
from msgspec.structs import replace

from generator import limits
from generator.sources.loading import load
from tests.sources.helpers import (
    LOST_AS_CREW,
    SETS,
    case,
    causes,
    copy,
    edit,
    facts,
    read_rows,
    row,
    save_rows,
    seats,
    whole_game,
    write_rows,
)
from tests.support.expander import StandIn
from tests.support.games import game
from tests.support.recordings import truths

SUBJECT = "--policy", "crewborg:v70", "--max-pages", 0


def without(recorded, into, *names):
    return shutil.copytree(recorded, into, ignore=shutil.ignore_patterns(*names))


def figures(record):
    return {label: (policy["crew"], policy["imposter"]) for label, policy in record["policies"].items()}


def test_a_league_without_results_gives_the_figures_that_it_gives_with_them(work, recordings, tmp_path):
    whole = work.report("batch", recordings / "league", *SUBJECT, "--name", "whole")
    rebuilt = work.report(
        "batch",
        without(recordings / "league", tmp_path / "in", "results.json"),
        *SUBJECT,
        "--archive",
        tmp_path / "other",
    )
    assert rebuilt["episodes"]["clean"] == 112
    assert figures(rebuilt) == figures(whole)
    # A disconnect only breaks the replay's hash, as another version of the game would.
    untold = {"disconnect_timeout": "no_winner"}
    assert causes(rebuilt) == {key: untold.get(cause, cause) for key, cause in causes(whole).items()}


@pytest.mark.parametrize("name", ["league-reward", "scenarios"])
def test_old_and_unusual_events_alone_give_the_engines_results(recordings, tmp_path, name):
    alone = load([without(recordings / name, tmp_path / "in", "*.json")], True, None).episodes
    rebuilt = {episode.source.name: episode for episode in alone if episode.cause is None}
    written = {e.source.name: e for e in load([recordings / name], False, None).episodes if e.cause is None}
    assert len(rebuilt) == SETS[name]
    for key, episode in written.items():
        assert (rebuilt[key].roles, rebuilt[key].wins) == (episode.roles, episode.wins)
        assert rebuilt[key].results == replace(episode.results, scores=(None,) * len(episode.roles))


def test_a_folder_of_bare_replays_is_a_batch(work, recordings, tmp_path):
    stand_in, true_games = StandIn(tmp_path / "tools"), dict(list(truths(recordings, "ab-base").items())[:4])
    (tmp_path / "in").mkdir()
    for key in true_games:
        replay = tmp_path / "in" / f"{key}.replay"
        replay.write_bytes(b"CREWRIFT" + key.encode())
        stand_in.teach(replay, (recordings / "ab-base" / key / "events.jsonl").read_bytes())
    record = work.report("batch", tmp_path / "in", *SUBJECT, "--expand-replay", stand_in.program)
    true = Counter((seat["policy"], seat["role"]) for truth in true_games.values() for seat in truth["seats"])
    assert record["episodes"]["clean"] == 4
    assert seats(record) == {label: (true[label, "crew"], true[label, "imposter"]) for label, _ in true}


@pytest.mark.parametrize("name", ["connect_timeout_subject", "connect_timeout_two", "connect_timeout_all"])
def test_the_seats_that_never_joined_are_blamed(recordings, tmp_path, name):
    folder, truth = case(recordings, name)
    [episode] = load([without(folder, tmp_path / "in", "results.json")], True, None).episodes
    culprits = tuple(seat["slot"] for seat in truth["seats"] if seat["fate"] == "never_connected")
    assert (episode.cause, episode.at_fault) == ("connect_timeout", culprits)


def test_events_that_stop_early_give_no_results(work, recordings, tmp_path):
    folder = without(recordings / LOST_AS_CREW, tmp_path / "in", "results.json", "episode.json")
    assert facts(work, write_rows(folder, read_rows(folder)[:-1]))["excluded"] == "no_results"


def test_events_correct_the_winners_that_a_large_reward_suggests(work, tmp_path):
    """Crew win, but an imposter's five kills give it a winner's reward, and a crewmate's penalties a loser's."""
    rewards = [100, 100, 100, 100, 100, 40, 0, 50]
    request = {"participant_scores": [{"position": slot, "score": score} for slot, score in enumerate(rewards)]}
    folder = game(tmp_path, request=request)
    (folder / "results.json").unlink()
    rows = [row(100, "player_manifest", slot, role="crew" if slot < 6 else "imposter") for slot in range(8)]
    rows += [row(200, "completed_task", 0), *(row(300, "score", slot, amount=n) for slot, n in enumerate(rewards))]
    *rows, _ = whole_game(*rows)
    told = facts(work, write_rows(folder, [*rows, row(9000, "trace_complete", complete=True, outcome="crew")]))
    assert [seat["won"] for seat in told["seats"]] == [True] * 6 + [False] * 2


@pytest.mark.parametrize(
    ("column", "change", "difference"),
    [
        ("kills", lambda kills: [0] * 8, "other kills"),
        ("tasks", lambda tasks: [max(0, done - 1) for done in tasks], "other tasks"),
        ("tasks", lambda tasks: [8 if done else 0 for done in tasks], "other tasks"),
        ("win", lambda wins: [not won for won in wins], "another winner"),
    ],
)
def test_another_games_events_give_a_warning_and_no_timeline(work, recordings, tmp_path, column, change, difference):
    folder = copy(recordings / LOST_AS_CREW, tmp_path / "in")
    stated = json.loads((folder / "results.json").read_text())[column]
    edit(folder / "results.json", **{column: change(stated)})
    episodes = work.report("batch", folder)["episodes"]
    assert (episodes["clean"], episodes["timelines"], episodes["partial_timelines"]) == (1, 0, 0)
    assert f"events.jsonl: gives {difference} than the episode's results" in work.last.err
    assert {seat["killer_slot"] for seat in facts(work, folder)["seats"]} == {None}


def test_a_partial_timeline_may_have_fewer_kills_than_the_results_but_not_more(work, tmp_path):
    rows = whole_game(row(150, "kill", 7, victim_slot=0))[:2]
    write_rows(game(tmp_path / "in", kills={7: 2}), rows)
    write_rows(game(tmp_path / "in", kills={7: 0}), rows)
    assert work.report("batch", tmp_path / "in")["episodes"]["partial_timelines"] == 1
    assert work.last.err.count("not this game's") == 1


def compressed(folder, cut=None):
    (folder / "events.jsonl.gz").write_bytes(gzip.compress((folder / "events.jsonl").read_bytes())[:cut])
    (folder / "events.jsonl").unlink()
    return folder


def test_gzipped_events_are_read_like_plain_ones(work, recordings, tmp_path):
    assert facts(work, compressed(copy(recordings / LOST_AS_CREW, tmp_path))) == facts(work, recordings / LOST_AS_CREW)


def test_a_gzip_file_that_is_cut_off_is_named(work, recordings, tmp_path):
    assert not facts(work, compressed(copy(recordings / LOST_AS_CREW, tmp_path), cut=500))["complete"]
    assert "events.jsonl.gz: is not a whole gzip file" in work.last.err


def test_gzipped_events_have_the_size_limit_of_plain_ones(work, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "EVENTS_BYTES", limits.MIB)
    folder = compressed(save_rows(game(tmp_path), whole_game(*[row(200, "note", text="x" * 1000)] * 1100)))
    assert not facts(work, folder)["complete"]
    assert "expands past the limit of 1 MiB" in work.last.err


def test_events_give_the_roles_and_wins_that_the_game_wiped_from_its_results(work, recordings):
    folder, truth = case(recordings, "leave_on_game_over_screen_all")
    assert work.report("batch", folder)["episodes"]["clean"] == 1
    assert work.query("select role, won, score from seats order by slot") == [
        {"role": seat["role"], "won": seat["won"], "score": None} for seat in truth["seats"]
    ]


def test_wiped_results_stay_excluded_beside_events_with_fewer_tasks(work, recordings, tmp_path):
    folder = copy(case(recordings, "leave_on_game_over_screen_all")[0], tmp_path / "in")
    results = json.loads((folder / "results.json").read_text())
    results["tasks"][0] += 1
    (folder / "results.json").write_text(json.dumps(results))
    error = work.run("batch", folder, status=2).err
    assert "other tasks" in error
    assert "roles missing (1)" in error


def test_an_update_gains_and_keeps_the_result_that_events_gave_a_wiped_game(work, recordings, tmp_path):
    copy(recordings / LOST_AS_CREW, tmp_path / "in")
    copy(case(recordings, "leave_on_game_over_screen_all")[0], tmp_path / "in")
    runs = [["--no-events"], [], ["--no-events"]]
    assert [work.report("batch", tmp_path / "in", *options)["episodes"]["clean"] for options in runs] == [1, 2, 2]
