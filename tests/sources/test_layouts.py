"""Every shape of episode.json, and every layout that a downloader writes."""

import json
import shutil

import pytest

from tests.sources.helpers import LOST_AS_CREW, copy, edit, facts, seats
from tests.support.games import RIVALS, SUBJECT, game

NAMES = ["Ann", "Ann (2)", "Bo", "Baseline (1)", "Baseline (2)", "Cy", "Di", "Ed"]


def policies(work, folder):
    return [seat["policy"] for seat in facts(work, folder)["seats"]]


def bare(tmp_path, target, **options):
    """Only the results of a new game, at `target`."""
    target.parent.mkdir(parents=True, exist_ok=True)
    return shutil.move(game(tmp_path / "made", **options) / "results.json", target)


def test_participants_sit_at_their_position_and_people_stay_nameless(work, tmp_path):
    participants = [
        {"position": 7, "kind": "policy", "policy_name": "alpha", "version": 3, "player_name": "Ed"},
        {"position": 1, "kind": "human", "user_id": "u1", "name": "Ann"},
        {"position": 3, "policy_name": "alpha", "version": 3, "is_filler": True},
        {"position": 4, "policy_name": "beta", "version": 0, "is_seed": True},
        {"position": 0, "label": "gamma:v2"},
    ]
    folder = game(tmp_path, results={"names": NAMES}, request={"participants": participants})
    assert policies(work, folder) == ["gamma:v2", "human", "Bo", "alpha:v3", "beta:v0", "Cy", "Di", "alpha:v3"]


def test_a_recorded_episode_seats_by_agent_id_and_only_then_by_position(work, tmp_path):
    entries = [
        {"position": 0, "policy": {"name": "alpha", "version": 3}, "agents": [{"agent_id": 6}, {"agent_id": 1}]},
        {"position": 1, "policy": {"name": "beta", "version": 9}, "agents": [{"agent_id": 0}]},
        {"position": 2, "policy": {"name": "gamma", "version": 1}, "agents": [{"reward": 1}]},
        {"position": -1, "policy": {"id": "0000", "name": None, "version": None}, "agents": [{"agent_id": 7}]},
    ]
    folder = game(tmp_path, results={"names": NAMES}, request={"participants": [], "policy_results": entries})
    assert policies(work, folder) == ["beta:v9", "alpha:v3", "gamma:v1", "Baseline", "Baseline", "Cy", "alpha:v3", "Ed"]


def test_a_search_row_gives_its_inline_results_but_not_its_policies(work, tmp_path):
    folder = game(tmp_path / "in", results={"names": NAMES})
    results = json.loads((folder / "results.json").read_text())
    (folder / "results.json").unlink()
    search_row = {"episode_id": "3333", "tags": {}, "results": results, "policies": [{"name": "alpha", "version": 3}]}
    (folder / "episode.json").write_text(json.dumps(search_row))
    record = work.report("batch", folder)
    assert seats(record) == {"Ann": (2, 0), "Baseline": (2, 0), "Bo": (1, 0), "Cy": (1, 0), "Di": (0, 1), "Ed": (0, 1)}


def test_a_list_summary_leaves_the_seats_their_display_names(work, tmp_path):
    folder = game(tmp_path, request={"participants": ..., "policy_version_ids": list("abcdefgh")})
    assert policies(work, folder) == [SUBJECT, *RIVALS]


def test_a_seat_with_no_name_at_all_goes_by_its_number(work, tmp_path):
    assert policies(work, bare(tmp_path, tmp_path / "r.json", results={"names": ...}))[7] == "seat 7"


def test_a_downloaders_own_files_are_not_episodes(work, tmp_path):
    folder = game(tmp_path / "in")
    for name in ("download.json", "episode_request.json", "policy_logs_checked.json", "artifact_status.json"):
        (folder / name).write_text('{"scores": [1]}')
    (tmp_path / "in/index.json").write_text('[{"episode_request_id": "ereq_1"}]')
    (tmp_path / "in/watch_state.json").write_text('{"ereq_1": 2}')
    (tmp_path / "in/row.json").write_text('{"id": "ereq_1", "scores": [{"policy_version_id": "a", "score": 1}]}')
    assert work.report("batch", tmp_path / "in")["episodes"]["found"] == 1
    assert "warning" not in work.last.err


def test_run_episode_folders_count_under_their_names(work, tmp_path):
    for number in (1, 2):
        folder = tmp_path / f"in/episode-000{number}"
        bare(tmp_path, folder / "results.json", policies=[f"Player{slot}:v1" for slot in range(8)])
        (folder / "config.json").write_text('{"tokens": ["FAKE"], "scores": [1]}')
        (folder / "replay").write_bytes(b"CREWRIFT\xff")
    record = work.report("batch", tmp_path / "in")
    assert (record["episodes"]["found"], seats(record)["Player0:v1"]) == (2, (2, 0))


@pytest.mark.parametrize("first", ["a.json", "results.json"])
def test_bare_results_count_under_any_name(work, tmp_path, first):
    for tasks, name in enumerate((first, "results (1).json", "ereq_2.JSON")):
        bare(tmp_path, tmp_path / "in" / name, tasks={0: tasks})
    assert work.report("batch", tmp_path / "in")["episodes"]["clean"] == 3


def test_a_file_that_is_named_counts_whatever_its_suffix(work, tmp_path):
    assert work.report("batch", bare(tmp_path, tmp_path / "out.txt"))["episodes"]["clean"] == 1


def test_a_download_manifest_joins_an_episodes_files_after_a_move(work, tmp_path, recordings):
    lines = []
    for sha, file in (("aa11", "results.json"), ("bb22", "events.jsonl")):
        (tmp_path / "in" / sha).mkdir(parents=True)
        shutil.copy(recordings / LOST_AS_CREW / file, tmp_path / "in" / sha)
        (tmp_path / "in" / sha / "download.json").write_text("{}")
        lines.append({"episode_request_id": "ereq_1", "path": f"/elsewhere/{sha}/{file}", "state": "ready"})
    lines.append({"episode_request_id": "ereq_2", "path": None, "state": "pending"})
    (tmp_path / "in/manifest.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines) + '{"episode_req')
    record = work.report("batch", tmp_path / "in")
    assert [record["episodes"][key] for key in ("found", "clean", "timelines")] == [2, 1, 1]
    assert record["flagged"][0]["viewer_url"].endswith("episode-request:ereq_1")


def test_folders_are_pooled_at_any_depth_and_read_once(work, tmp_path):
    game(tmp_path / "in/a/b/c", name="same")
    game(tmp_path / "in/d", name="same")
    game(tmp_path / "other")
    record = work.report("batch", tmp_path / "in", tmp_path / "in/d", tmp_path / "other")
    assert (record["episodes"]["found"], record["episodes"]["clean"]) == (3, 3)


def test_episode_folders_are_only_read(work, tmp_path, recordings):
    folder = copy(recordings / LOST_AS_CREW, tmp_path / "in")
    edit(folder / "episode.json", status="completed")
    before = {path: path.stat().st_mtime_ns for path in (tmp_path / "in").rglob("*")}
    work.run("batch", folder)
    work.run("episode", folder)
    assert {path: path.stat().st_mtime_ns for path in (tmp_path / "in").rglob("*")} == before
