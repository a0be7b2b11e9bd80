"""`episode` with a name or an id in place of a path."""

import json
import re
import shutil

import pytest

from tests.sources.helpers import LOST_AS_CREW, copy, facts
from tests.support.games import game

NAME = LOST_AS_CREW.rpartition("/")[2]


@pytest.fixture
def folder(work, recordings):
    """An episode with a log, in a download beside the archive, which has a report on it."""
    folder = copy(recordings / LOST_AS_CREW, work.root.parent / "monday")
    (folder / "logs").mkdir()
    (folder / "logs/policy_agent_3.log").write_text("[6:04] fleeing\n")
    work.run("batch", folder.parent, "--policy", "crewborg", "--name", "first")
    return folder


def test_with_its_folder_gone_the_archive_tells_the_same_game(work, folder):
    from_files, told = facts(work, folder, "--policy", "crewborg"), work.last.out
    episode_id = json.loads((folder / "episode.json").read_text())["id"]
    shutil.rmtree(folder.parent)
    for name in (NAME, episode_id, folder, f"{NAME[:-3]}…", NAME[-8:]):
        assert facts(work, name) == from_files
    note = "Told from the report first. For the policy's log lines, give the path of the episode's folder.\n\n"
    assert note in work.last.out
    assert work.last.out.replace(note, "").strip() == told.partition("## Logs")[0].strip()


def test_a_name_finds_the_logs_while_the_folder_is_at_hand(work, folder):
    assert "[6:04] fleeing" in work.run("episode", NAME).out
    moved = shutil.move(folder.parent, work.root.parent / "elsewhere")
    assert "fleeing" not in work.run("episode", NAME).out
    assert "[6:04] fleeing" in work.run("episode", moved / NAME[-8:]).out


def test_another_game_under_the_same_folder_name_lends_no_logs(work, folder):
    (folder / "episode.json").write_text((folder / "episode.json").read_text().replace("1027c4d1", "ffffffff"))
    (folder / "episode.json").write_text(re.sub(r'("episode_id": ")\w', r"\1z", (folder / "episode.json").read_text()))
    assert "Told from the report first" in work.run("episode", NAME).out


@pytest.mark.parametrize("command", ["batch league", "ab ab-base ab-cand --target kills_mean"])
def test_every_episode_that_a_summary_names_can_be_told(work, recordings, command):
    words = [recordings / word if (recordings / word).is_dir() else word for word in command.split()]
    names = set(re.findall(r"\d{8}T\d{4}_\w{8}", work.run(*words).out))
    assert names
    for name in names:
        assert re.match(rf"# (crewborg:v7\d \w+ as \w+ in|Excluded episode) {name}\n", work.run("episode", name).out)


def test_a_name_of_two_games_asks_for_an_id(work, tmp_path):
    for day in ("monday", "tuesday"):
        game(tmp_path / day, name="first", request={"id": f"ereq_{day}", "episode_id": None})
        work.run("batch", tmp_path / day, "--name", day)
    error = work.run("episode", "first", status=2).err
    assert "first could mean 2 episodes. Give one of ereq_monday (in monday) and ereq_tuesday (in tuesday)." in error
    assert facts(work, "ereq_tuesday")["episode_id"] == "ereq_tuesday"


def test_a_name_of_no_episode_is_an_error_that_says_where_it_looked(work, folder):
    assert "archive has an episode of that name or id" in work.run("episode", "absent", status=2).err
    assert "`crewrift-gen show first`" in work.run("episode", "first", status=2).err
