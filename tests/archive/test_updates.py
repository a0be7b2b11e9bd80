"""Which runs update a report, and what an update keeps."""

import json
import shutil

import pytest

from tests.archive.helpers import NO_ID, append, arm, fill, flagged, id_of, is_about, reports, written
from tests.support.games import game, games


def test_a_growing_download_updates_its_report_and_keeps_its_reasons(work, record, reasons, download):
    fill(reasons, "first", "Hid all game.")
    before = reasons.read_bytes()
    flagged(download, "third")
    grown = work.report("batch", download)
    assert (grown["name"], grown["episodes"]["found"]) == ("daily", 4)
    assert reasons.read_bytes().startswith(before)
    assert reasons.read_text().count('": |-\n') == 3
    assert is_about(work, grown, "Hid all game.", id_of(download / "first"))


@pytest.mark.parametrize(
    "so_far",
    [
        {"results.json": None},
        {"results.json": None, "episode.json": '{"id": "ID", "status": "running"}'},
        {"results.json": '{"scores": [1, '},
        {"results.json": None, "episode.json": '{"id": "ere'},
        {"episode.json": None},
    ],
    ids=["no results", "no episode id", "half its results", "half its request", "no request"],
)
def test_an_unfinished_episode_is_the_same_one_once_it_has_arrived(work, download, so_far):
    late = flagged(download, "late")
    id, whole = id_of(late), {path: path.read_bytes() for path in late.iterdir()}
    for name, text in so_far.items():
        (late / name).write_text(text.replace("ID", id)) if text else (late / name).unlink()
    (work.root / "given.yml").write_text("late: Seen live.")
    first = work.report("batch", download, "--reasons", "given.yml")
    for path, data in whole.items():
        path.write_bytes(data)
    second = work.report("batch", download)
    assert (reports(work), second["episodes"]["clean"]) == ([first["name"]], 4)
    assert is_about(work, second, "Seen live.", id)
    work.run("check")


@pytest.mark.parametrize("request_", [None, NO_ID], ids=["ids", "no ids"])
def test_a_folder_reused_for_other_games_gets_a_report_of_its_own(work, tmp_path, request_):
    flagged(tmp_path / "today", "episode_1", request=request_, tasks={1: 1})
    (work.root / "given.yml").write_text("episode_1: Monday's.")
    monday = work.report("batch", tmp_path / "today", "--reasons", "given.yml")
    shutil.rmtree(tmp_path / "today")
    flagged(tmp_path / "today", "episode_1", request=request_, tasks={1: 2})
    tuesday = work.report("batch", tmp_path / "today")
    assert len(reports(work)) == 2
    assert (list(written(work.reasons(monday)).values()), written(work.reasons(tuesday))) == (["Monday's."], {})


def test_a_run_that_lacks_one_episode_is_another_report(work, record, download):
    shutil.rmtree(download / "quiet")
    games(download, 2)
    assert work.report("batch", download)["name"] != "daily"


@pytest.mark.parametrize("flags", [[], ["--replace"]])
def test_the_first_episodes_of_a_grown_report_get_a_name_of_their_own(work, download, flags):
    first = work.report("batch", download)["name"]
    later = game(download)
    work.run("batch", download)
    grown = work.files()[f"content/records/{first}.json"]
    shutil.rmtree(later)
    names = {work.report("batch", download, *flags)["name"] for _ in range(2)}
    assert reports(work) == sorted([first, *names])
    assert (len(reports(work)), work.files()[f"content/records/{first}.json"]) == (2, grown)


def test_another_subject_is_another_report(work, record, download):
    assert work.report("batch", download, "--policy", "rival-a")["name"] != "daily"
    assert work.report("batch", download)["name"] == "daily"


def test_a_pool_of_two_reports_is_a_third_however_often_it_is_run(work, tmp_path):
    for day in ("monday", "tuesday"):
        games(tmp_path / "week" / day, 2)
        work.run("batch", tmp_path / "week" / day, "--name", day)
    pool = work.report("batch", tmp_path / "week")["name"]
    assert work.report("batch", tmp_path / "week" / "tuesday", tmp_path / "week" / "monday")["name"] == pool
    assert work.report("batch", tmp_path / "week" / "monday")["name"] == "monday"
    assert reports(work) == sorted([pool, "monday", "tuesday"])


def test_an_ab_run_is_updated_only_by_the_same_arms_and_target(work, tmp_path):
    base, cand = tmp_path / "base", tmp_path / "cand"
    arm(base, 70), arm(cand, 71)
    name = work.report("ab", base, cand)["name"]
    arm(base, 70), arm(cand, 71)
    assert work.report("ab", base, cand)["name"] == name
    work.run("ab", cand, base)
    work.run("ab", base, cand, "--target", "kills_mean")
    work.run("batch", base, cand)
    assert len(reports(work)) == 4


def test_swapping_two_arms_of_one_version_is_another_report(work, tmp_path):
    arm(tmp_path / "a", 70), arm(tmp_path / "b", 70)
    same = "--baseline", "crewborg:v70", "--candidate", "crewborg:v70"
    for order in ("ab", "ba", "ab"):
        work.run("ab", *(tmp_path / folder for folder in order), *same)
    assert len(reports(work)) == 2


def test_stored_timelines_outlive_their_events(work, recordings, tmp_path):
    download = shutil.copytree(recordings / "scenarios", tmp_path / "scenarios")
    first = work.report("batch", download)
    assert first["timelines"]
    assert work.report("batch", download, "--no-events")["timelines"] == first["timelines"]
    for events in download.rglob("events.jsonl*"):
        events.write_bytes(events.read_bytes()[:3000])
    again = work.report("batch", download)
    complete = {id: told for id, told in first["timelines"].items() if told["timeline"].get("complete", True)}
    assert complete
    assert {id: again["timelines"][id] for id in complete} == complete


def test_stored_links_outlive_their_source(work, record, download):
    minted, links = "https://viewer.example.com/watch/1", {f["episode_dir"]: f["viewer_url"] for f in record["flagged"]}
    record["links"] = {id_of(download / "second", "episode_id"): minted}
    (work.root / "content" / "records" / "daily.json").write_text(json.dumps(record))
    request = download / "first" / "episode.json"
    request.write_text(json.dumps(json.loads(request.read_text()) | {"replay_url": None}))
    again = {item["episode_dir"]: item["viewer_url"] for item in work.report("batch", download)["flagged"]}
    assert "replays.example.com" in links["first"]
    assert again == {"first": links["first"], "second": minted}


def test_reasons_without_their_record_are_taken_with_a_warning(work, reasons, download):
    append(reasons, "quiet: From before.\n")
    (work.root / "content" / "records" / "daily.json").unlink()
    assert "was there before this report" in work.run("batch", download, "--name", "daily").err
    assert written(reasons) == {"quiet": "From before."}
