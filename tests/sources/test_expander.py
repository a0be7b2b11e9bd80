"""Getting events from replays, with a stand-in for the game's program."""

import os
import shutil
import subprocess

import pytest

from generator.sources.replays import expander
from generator.workers import cores
from tests.sources.helpers import LOST_AS_CREW, copy, facts, save_rows, whole_game
from tests.support.cli import Workplace
from tests.support.expander import StandIn
from tests.support.games import game


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return StandIn(tmp_path / "game tools")


def replayed(stand_in, into, **answer):
    return stand_in.take_events(save_rows(game(into), whole_game()), **answer)


def configure(work, setting):
    work.run("init")
    config = work.root / "mkdocs.yml"
    config.write_text(config.read_text().replace("  crewrift:\n", f"  crewrift:\n    {setting}\n"))


def timelines(work, *args, **options):
    return work.report("batch", *args, **options)["episodes"]["timelines"]


def example(stand_in, recordings, name, into):
    stand_in.learn_example(recordings / "expander-examples" / name)
    into.mkdir(exist_ok=True)
    shutil.copy(recordings / "expander-examples" / name / "replay.json", into)
    return into


@pytest.mark.parametrize("name", ["replay.json", "replay", "replay.json.z"])
def test_a_replay_gives_the_same_facts_as_its_events(work, stand_in, recordings, tmp_path, name):
    folder = stand_in.take_events(copy(recordings / LOST_AS_CREW, tmp_path))
    (folder / "replay.json").rename(folder / name)
    assert facts(work, folder, "--expand-replay", stand_in.program) == facts(work, recordings / LOST_AS_CREW)


@pytest.mark.parametrize("named", ["ereq_1.json", "ereq_1.replay"])
def test_bare_results_go_with_the_replay_of_their_name(work, stand_in, tmp_path, named):
    folder = replayed(stand_in, tmp_path)
    (folder / "episode.json").unlink()
    (folder / "results.json").rename(folder / "ereq_1.json")
    (folder / "replay.json").rename(folder / "ereq_1.replay")
    told = facts(work, folder / named, "--expand-replay", stand_in.program)
    assert (told["excluded"], told["complete"]) == (None, True)
    assert timelines(work, folder, "--expand-replay", stand_in.program) == 1


def test_the_option_beats_the_setting_which_beats_path(work, stand_in, tmp_path):
    in_setting, in_option = StandIn(tmp_path / "setting"), StandIn(tmp_path / "option")
    folder = replayed(stand_in, tmp_path / "in")
    path = {"PATH": f"{stand_in.folder}{os.pathsep}{os.environ['PATH']}"}
    assert timelines(work, folder, env=path) == 1
    configure(work, "expand_replay: ../setting/expand_replay")
    work.run("episode", folder, env=path)
    work.run("episode", folder, "--expand-replay", in_option.program, env=path)
    # The two that were taught nothing fail, and so are tried again without snapshots.
    assert [len(program.runs) for program in (stand_in, in_setting, in_option)] == [1, 2, 2]


def test_a_named_program_that_cannot_be_run_is_an_error(work, tmp_path):
    assert "not a program" in work.run("batch", game(tmp_path), "--expand-replay", "./absent", status=2).err


def test_output_is_cached_outside_the_episodes_until_the_program_changes(work, stand_in, tmp_path):
    folder = replayed(stand_in, tmp_path / "in")
    moved = copy(folder, tmp_path / "moved")
    assert [timelines(work, place, "--expand-replay", stand_in.program) for place in (folder, moved)] == [1, 1]
    assert len(stand_in.runs) == len(list((tmp_path / "cache").rglob("events/*"))) == 1
    assert sorted(os.listdir(folder)) == ["episode.json", "replay.json", "results.json"]
    stand_in.program.write_text(stand_in.program.read_text() + "# rebuilt\n")
    work.run("episode", folder, "--expand-replay", stand_in.program)
    assert len(stand_in.runs) == 2


def test_a_damaged_cache_entry_is_made_again(work, stand_in, recordings, tmp_path):
    folder = stand_in.take_events(copy(recordings / LOST_AS_CREW, tmp_path))
    expected = facts(work, folder, "--expand-replay", stand_in.program)
    [entry] = (tmp_path / "cache").rglob("events/*")
    entry.write_bytes(entry.read_bytes()[:-100])
    assert [facts(work, folder, "--expand-replay", stand_in.program) for _ in range(2)] == [expected] * 2
    assert len(stand_in.runs) == 2


def test_a_batch_that_is_larger_than_the_cache_loses_nothing(work, stand_in, tmp_path, monkeypatch):
    monkeypatch.setattr(expander, "CACHE_BYTES", 500)
    for _ in range(4):
        replayed(stand_in, tmp_path / "in")
    assert timelines(work, tmp_path / "in", "--expand-replay", stand_in.program) == 4
    assert 0 < sum(entry.stat().st_size for entry in (tmp_path / "cache").rglob("events/*")) <= 500


def test_a_cache_that_cannot_be_written_changes_nothing(work, stand_in, tmp_path):
    (tmp_path / "cache").touch()
    assert timelines(work, replayed(stand_in, tmp_path / "in"), "--expand-replay", stand_in.program) == 1
    assert "warning" not in work.last.err


@pytest.mark.skipif(cores() == 1, reason="one core runs one replay at a time")
def test_replays_are_expanded_side_by_side(work, stand_in, tmp_path):
    configure(work, "expand_seconds: 30")
    for _ in range(2):
        replayed(stand_in, tmp_path / "in", company=2)
    assert timelines(work, tmp_path / "in", "--expand-replay", stand_in.program) == 2


def test_a_run_past_the_time_limit_is_ended_and_not_cached(work, stand_in, tmp_path):
    configure(work, "expand_seconds: 1")
    assert timelines(work, replayed(stand_in, tmp_path / "in", company=2), "--expand-replay", stand_in.program) == 0
    assert "time limit of 1 s" in work.last.err
    assert list((tmp_path / "cache").rglob("events/*")) == []
    for pid in stand_in.runs if shutil.which("ps") else ():
        state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
        assert state.strip()[:1] in ("", "Z")


@pytest.mark.parametrize("name", ["gzip", "zlib"])
def test_a_compressed_replay_alone_tells_the_game(work, stand_in, recordings, tmp_path, name):
    told = facts(work, example(stand_in, recordings, name, tmp_path / "in"), "--expand-replay", stand_in.program)
    assert (told["complete"], len(told["seats"])) == (True, 8)


@pytest.mark.parametrize("name", ["disconnect", "old-expander", "old-time-limit-replay-new-expander"])
def test_a_hash_failure_gives_a_partial_timeline_and_both_causes(work, stand_in, recordings, tmp_path, name):
    folder = example(stand_in, recordings, f"mismatch-{name}", tmp_path / "in")
    told = facts(work, folder, "--expand-replay", stand_in.program)
    assert (told["complete"], told["hash_failed"]) == (False, True)
    assert all(words in work.last.out for words in ("Partial timeline", "game version", "disconnect"))


@pytest.mark.parametrize(
    ("name", "said"),
    [("not-a-replay", "magic does not match"), ("truncated", "truncated at byte"), ("truncated-zlib", "ZippyError")],
)
def test_a_failure_is_quoted_to_the_user_alone_and_stops_nothing(work, stand_in, recordings, tmp_path, name, said):
    example(stand_in, recordings, name, game(tmp_path / "in", results={"vote_timeout": [1] * 8}))
    replayed(stand_in, tmp_path / "in")
    assert timelines(work, tmp_path / "in", "--expand-replay", stand_in.program) == 1
    assert work.last.err.count(said) == 1
    assert not any(said.encode() in content for content in work.files().values())


def test_rows_before_a_crash_are_not_taken_for_a_timeline(work, stand_in, tmp_path):
    folder = replayed(stand_in, tmp_path / "in", exit_status=139)
    assert not facts(work, folder, "--expand-replay", stand_in.program)["complete"]
    assert "status 139" in work.last.err
    assert "could not be expanded" in work.last.out


def test_an_events_file_spares_the_run_and_no_events_spares_both(work, stand_in, tmp_path):
    save_rows(replayed(stand_in, tmp_path / "in"), whole_game())
    path = {"PATH": f"{stand_in.folder}{os.pathsep}{os.environ['PATH']}"}
    assert timelines(work, tmp_path / "in", env=path) == 1
    replayed(stand_in, tmp_path / "in")
    work = Workplace(tmp_path / "new archive")  # an update would keep the first run's timeline
    record = work.report("batch", tmp_path / "in", "--no-events", env=path)
    assert (record["episodes"]["clean"], record["episodes"]["timelines"], stand_in.runs) == (2, 0, [])
    assert "--expand-replay" in work.page(record)
