"""An episode is found by any trace of it, and what cannot be read is named."""

import gzip
import json
import shutil
import zlib

import pytest

from generator.sources.folders.discovery import find_episodes
from generator.sources.loading import load
from tests.sources.helpers import LOST_AS_CREW, causes, copy
from tests.support.games import game

REPLAY = b"CREWRIFT\3\0\xff\xfe"
EVENTS = b'{"ts": 0, "player": -1, "key": "phase", "value": {}}\n'


def found(root, files):
    """Write the files, and return each episode's name with the names of its replay and its events."""
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    sources = find_episodes([root], pytest.fail).sources
    return {s.name: [path.rpartition("/")[2] for path in (s.replay, s.events) if path] for s in sources}


def test_a_folder_with_only_events_or_a_replay_is_an_episode(tmp_path):
    files = {"a/events.jsonl": EVENTS, "a/events-snapshots.jsonl": EVENTS, "b/events.jsonl.gz": gzip.compress(EVENTS)}
    files |= {"c/replay": REPLAY, "d/episode.json": b"{}", "d/game.bitreplay": REPLAY, "d/artifacts/events.jsonl": b""}
    expected = {"a": ["events.jsonl"], "b": ["events.jsonl.gz"], "c": ["replay"], "d": ["game.bitreplay"]}
    assert found(tmp_path, files) == expected


def test_results_under_another_name_go_with_the_folders_replay(tmp_path):
    assert found(tmp_path, {"run/out.json": b'{"scores": [1]}', "run/replay": REPLAY}) == {"out": ["replay"]}


def test_bare_replays_and_events_are_known_by_content_and_joined_by_name(tmp_path):
    files = {"a.json": REPLAY, "b.json.z": zlib.compress(REPLAY), "c.gz": gzip.compress(REPLAY), "d": REPLAY}
    files |= {"d.events.jsonl": EVENTS, "notes.jsonl": b'{"note": 1}\n', "notes.txt": b"hello"}
    expected = {"a": ["a.json"], "b": ["b.json.z"], "c": ["c.gz"], "d": ["d", "d.events.jsonl"]}
    assert found(tmp_path, files) == expected


@pytest.mark.parametrize("command", ["batch", "episode"])
@pytest.mark.parametrize("name", ["game.bitreplay", "game.json", "game"])
def test_a_bare_replay_asks_for_the_expander(work, tmp_path, command, name):
    (tmp_path / name).write_bytes(REPLAY)
    error = work.run(command, tmp_path / name, status=2).err
    assert ("--expand-replay" in error, "UTF-8" in error) == (True, False)


@pytest.mark.parametrize("form", ["zip", "gztar", "xztar"])
def test_an_archive_is_to_be_unpacked_whether_named_or_found(work, tmp_path, form):
    game(tmp_path / "in")
    archive = shutil.make_archive(tmp_path / "in/more", form, game(tmp_path / "packed").parent)
    assert "unpack it" in work.run("batch", archive, status=2).err
    assert work.report("batch", tmp_path / "in")["episodes"]["found"] == 1
    assert f"{archive}: is an archive" in work.last.err


def test_compressed_events_are_read(work, recordings, tmp_path):
    events = copy(recordings / LOST_AS_CREW, tmp_path / "in") / "events.jsonl"
    events.with_suffix(".jsonl.gz").write_bytes(gzip.compress(events.read_bytes()))
    events.unlink()
    assert work.report("batch", tmp_path / "in")["episodes"]["timelines"] == 1


def local_runs(into, crashed):
    for number in range(6):
        folder = game(into, name=f"episode-{number:04}", tasks=dict.fromkeys(range(6), 2), kills={6: number})
        (folder / "episode.json").unlink()
        (folder / "config.json").write_text(json.dumps({"tasksPerPlayer": 2, "tokens": ["FAKE"] * 8}))
        (folder / "logs").mkdir()
        if number in crashed:
            (folder / "results.json").unlink()
    return into


def test_local_runs_take_their_quota_from_the_config_and_a_crashed_one_is_found(work, tmp_path):
    record = work.report("batch", local_runs(tmp_path / "in", [5]))
    assert (record["episodes"]["found"], causes(record)) == (6, {"episode-0005": "no_results"})
    assert {episode.tasks_per_player for episode in load([tmp_path / "in"], False, None).episodes} == {2}
    assert not any(b"FAKE" in content for content in work.files().values())


def test_a_local_run_without_results_has_ended_if_a_later_one_began(tmp_path):
    episodes = load([local_runs(tmp_path / "in", [2, 5])], False, None).episodes
    assert [episode.source.name for episode in episodes if not episode.finished] == ["episode-0005"]


def test_other_programs_configs_and_logs_make_no_episode(tmp_path):
    assert found(tmp_path, {"config.json": b'{"debug": true}', "logs/server.log": b"", "index.json": b"7"}) == {}


def test_a_game_won_by_votes_alone_is_clean(work, tmp_path):
    game(tmp_path / "in", results={"tasks": [0] * 8, "kills": [0] * 8, "vote_players": [1] * 8})
    assert work.report("batch", tmp_path / "in")["episodes"]["clean"] == 1
