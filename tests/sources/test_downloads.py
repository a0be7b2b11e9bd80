"""Episodes that a manifest or an index lists: crashed, still to come, or spread over many folders."""

import json
import os

import pytest

from generator.model.episode import UNKNOWN_POLICY
from generator.sources.loading import load
from tests.sources.helpers import LOST_AS_CREW
from tests.support.games import RIVALS, SUBJECT, download, game

CRASH = {"error_info.json": b'{"error_type": "player_error", "failed_policy_index": 0}', "results.json": "not_produced"}


def played(tmp_path, **options):
    return {"results.json": (game(tmp_path / "made", **options) / "results.json").read_bytes()}


def read(folder):
    return {episode.id or episode.source.name: episode for episode in load([folder], False, None).episodes}


def test_crashes_that_only_a_manifest_records_count_against_the_candidate(work, recordings, tmp_path):
    for arm, crashes in (("base", 0), ("cand", 40)):
        results = (recordings / f"ab-{arm}").glob("*/results.json")
        episodes = {f"ereq_{path.parent.name}": {"results.json": path.read_bytes()} for path in results}
        download(tmp_path / arm, episodes | {f"ereq_crash{number}": CRASH for number in range(crashes)})
    record = work.report("batch", tmp_path / "cand")
    assert (record["episodes"]["found"], record["policies"]["crewborg:v71"]["ops_failures"]) == (120, 40)
    record = work.report("ab", tmp_path / "base", tmp_path / "cand", "--gate", status=1)
    [failures] = [delta for delta in record["deltas"] if "ops" in delta["metric"]]
    assert (failures["base"], failures["cand"], failures["verdict"]) == (0, pytest.approx(40 / 120), "regressed")


def test_a_crash_is_blamed_on_a_policy_only_where_the_other_games_agree_on_the_seat(work, tmp_path):
    seatings = {"pinned": [SUBJECT, *reversed(RIVALS)], "rotating": [*RIVALS, SUBJECT]}
    for name, policies in seatings.items():
        games = {"ereq_1": played(tmp_path), "ereq_2": played(tmp_path, policies=policies)}
        download(tmp_path / name, games | {"ereq_3": CRASH})
    crashes = [read(tmp_path / name)["ereq_3"] for name in seatings]
    assert [[crash.policies[slot] for slot in crash.at_fault] for crash in crashes] == [[SUBJECT], [UNKNOWN_POLICY]]
    work.report("batch", tmp_path / "rotating")
    assert "whose policy no file names" in work.last.err


def test_an_episode_is_unfinished_exactly_while_its_results_may_come(tmp_path):
    states = {"pending": False, "failed": False, "unavailable": False, "not_produced": True}
    download(tmp_path / "in", {state: {"results.json": state} for state in [*states, "late"]} | {"crash": CRASH})
    paths = download(tmp_path / "in", {id: played(tmp_path) for id in ("late", "cut off", "malformed", "deleted")})
    os.truncate(paths["cut off", "results.json"], 50)
    paths["malformed", "results.json"].write_text('{"scores": "none"}')
    paths["deleted", "results.json"].unlink()
    expected = states | {"late": True, "crash": True, "cut off": False, "malformed": True, "deleted": False}
    assert {id: episode.finished for id, episode in read(tmp_path / "in").items()} == expected


def test_receipts_tie_the_files_that_an_interrupted_manifest_lacks(tmp_path):
    download(tmp_path / "in", {"ereq_1": played(tmp_path) | {"replay.replay": b"CREWRIFT"}})
    (tmp_path / "in/manifest.jsonl").unlink()
    [(id, episode)] = read(tmp_path / "in").items()
    assert (id, episode.cause, bool(episode.source.replay)) == ("ereq_1", None, True)


def test_a_download_reads_alike_when_the_shell_lists_its_contents(work, tmp_path):
    download(tmp_path / "in", {"ereq_1": played(tmp_path), "ereq_2": played(tmp_path), "ereq_3": CRASH})
    episodes = work.report("batch", *sorted((tmp_path / "in").iterdir()))["episodes"]
    assert (episodes["found"], episodes["clean"]) == (3, 2)


def test_any_folder_of_a_download_leads_to_the_episodes_events_and_log(work, recordings, tmp_path):
    files = {name: (recordings / LOST_AS_CREW / name).read_bytes() for name in ("results.json", "events.jsonl")}
    files["policy_agent_3.log"] = b'{"tick": 8763, "event": "domain.player_died", "data": {}}\n'
    paths = download(tmp_path / "in", {"ereq_1": files, "ereq_2": played(tmp_path)})
    for name in files:
        assert "tick 8763 domain.player_died" in work.run("episode", paths["ereq_1", name].parent).out


def test_an_index_shows_the_episodes_that_are_not_here_yet(tmp_path):
    game(tmp_path / "script", name="here", request={"id": "ereq_1"})
    listed = [{"ref_id": "ereq_1", "dir": "here"}, {"ref_id": "ereq_2", "dir": "elsewhere/not here"}]
    (tmp_path / "script/index.json").write_text(json.dumps({"episodes": listed, "watch": {"total": 9, "pending": 7}}))
    assert {id: e.finished for id, e in read(tmp_path / "script").items()} == {"ereq_1": True, "ereq_2": False}
    assert load([tmp_path / "script"], False, None).planned == 9

    (tmp_path / "client").mkdir()
    listed = [{"episode_request_id": status, "status": status, "local_path": None} for status in ("running", "failed")]
    (tmp_path / "client/index.json").write_text(json.dumps(listed))
    assert {id: e.finished for id, e in read(tmp_path / "client").items()} == {"running": False, "failed": True}
