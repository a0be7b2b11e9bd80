"""A policy's page counts each episode once."""

import re
import shutil

from tests.archive.helpers import arm
from tests.support.games import game, games


def seats(work, version="crewborg:v70"):
    """Its games as crew and as imposter, from the table of versions."""
    page = (work.root / "content" / "policies" / "crewborg.md").read_text(encoding="utf-8")
    return tuple(map(int, re.search(rf"^\| {version} \| \d+ \*\((\d+), (\d+)\)", page, re.MULTILINE).groups()))


def test_overlapping_reports_count_each_episode_once(work, record, download, tmp_path):
    work.run("batch", download, "--policy", "rival-a")
    games(tmp_path / "later", 4)
    shutil.copytree(download / "first", tmp_path / "later" / "renamed")
    work.run("batch", tmp_path / "later")
    work.run("batch", download, tmp_path / "later", "--name", "pool")
    work.run("render")
    assert seats(work) == (1 + 4, 2)


def test_an_arm_that_is_also_a_batch_counts_once_and_its_decision_is_listed(work, tmp_path):
    arm(tmp_path / "base", 70, 3), arm(tmp_path / "cand", 71, 4)
    work.run("batch", tmp_path / "cand")
    work.run("ab", tmp_path / "base", tmp_path / "cand")
    work.run("render")
    assert (seats(work), seats(work, "crewborg:v71")) == ((3, 0), (4, 0))
    assert "insufficient" in (work.root / "content" / "policies" / "crewborg.md").read_text(encoding="utf-8")


def test_once_rendered_history_follows_new_and_removed_reports(work, record, tmp_path):
    work.run("render")
    games(tmp_path / "later", 4)
    work.run("batch", tmp_path / "later")
    assert seats(work) == (5, 2)
    work.run("rm", "daily")
    assert seats(work) == (4, 0)


def test_an_episode_known_by_either_of_its_ids_counts_once(work, tmp_path):
    game(tmp_path / "early", request={"id": "ereq_1", "episode_id": None})
    game(tmp_path / "full", request={"id": "ereq_1", "episode_id": "game-1"})
    game(tmp_path / "league", request={"id": "game-1", "episode_id": None})
    for name in ("early", "full", "league"):
        work.run("batch", tmp_path / name, "--name", name)
    work.run("render")
    assert seats(work) == (1, 0)
