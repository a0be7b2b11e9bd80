"""Which runs update a report."""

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


def test_every_run_says_on_standard_output_whether_it_created_or_updated(work, download):
    assert "\nCreated the report daily.\n" in work.run("batch", download, "--name", "daily").out
    assert "\nUpdated the report daily.\n" in work.run("batch", download).out
    games(download, 2)
    assert "\nUpdated the report daily, with 2 new episodes.\n" in work.run("batch", download).out


def test_a_parent_folder_is_another_report_and_the_near_match_can_be_updated_as_told(work, tmp_path):
    games(tmp_path / "dl" / "july", 3), games(tmp_path / "dl" / "august", 2)
    work.run("batch", tmp_path / "dl" / "july", "--name", "july", "--title", "July field")
    july = work.files()["content/records/july.json"]
    whole = work.report("batch", tmp_path / "dl")
    assert (len(reports(work)), work.files()["content/records/july.json"]) == (2, july)
    assert "July field" not in work.page(whole)
    said = "Near match: july has 3 of these episodes, but was made from july. To update it, run again with --name july."
    assert said in work.last.out
    assert work.report("batch", tmp_path / "dl", "--name", "july")["episodes"]["found"] == 5


@pytest.mark.parametrize("at_first", [["mon"], ["mon", "tue"]])
def test_a_growing_folder_updates_its_report_whatever_was_made_of_its_parts(work, tmp_path, at_first):
    for day in at_first:
        games(tmp_path / "week" / day, 2)
    week = work.report("batch", tmp_path / "week")["name"]
    work.run("batch", tmp_path / "week" / "mon")
    for day in ("wed", "thu"):
        games(tmp_path / "week" / day, 2)
        assert work.report("batch", tmp_path / "week")["name"] == week
    assert len(reports(work)) == len(at_first)


def test_a_report_follows_its_folder_when_that_is_renamed(work, record, download):
    renamed = download.rename(download.with_name("renamed"))
    work.run("batch", renamed)
    game(renamed)
    assert (work.report("batch", renamed)["episodes"]["found"], reports(work)) == (4, ["daily"])


def test_a_rolling_folder_with_mostly_other_games_gets_a_new_report(work, record, download):
    for name in ("first", "second"):
        shutil.rmtree(download / name)
    games(download, 2)
    assert work.report("batch", download)["episodes"]["found"] == 3
    assert "daily has 1 of these episodes, but has mostly other episodes. To replace it" in work.last.out


def test_naming_the_only_version_is_the_same_subject_but_one_of_two_is_not(work, record, download):
    assert work.report("batch", download, "--policy", "crewborg:v70")["name"] == "daily"
    arm(download, 71)
    assert work.report("batch", download, "--policy", "crewborg:v71")["name"] != "daily"
    assert "but is about crewborg:v70" in work.last.out


@pytest.mark.parametrize("subject", [[], ["--policy", "Player1"]])
def test_a_report_on_bare_results_is_updated_when_episode_json_files_arrive(work, tmp_path, subject):
    names = {"names": [f"Player{n}" for n in range(1, 9)]}
    folders = [game(tmp_path / "download", results=names, tasks={1: n}) for n in range(3)]
    for folder in folders:
        (folder / "episode.json").rename(folder / ".later")
    (work.root / "given.yml").write_text(f"{folders[1].name}: Seen early.")
    first = work.report("batch", tmp_path / "download", "--reasons", "given.yml", *subject)
    for folder in folders:
        (folder / ".later").rename(folder / "episode.json")
    second = work.report("batch", tmp_path / "download")
    assert (reports(work), second["subject"], second["episodes"]["found"]) == ([first["name"]], "crewborg", 3)
    assert is_about(work, second, "Seen early.", id_of(folders[1]))


def test_an_update_keeps_the_subject_and_the_page_limit(work, download):
    work.run("batch", download, "--policy", "rival-g", "--max-pages", 0)
    again = work.report("batch", download)
    assert (again["subject"], again["max_pages"], len(reports(work))) == ("rival-g", 0, 1)
    assert "It is still about rival-g." in work.last.out


def test_an_interim_run_stays_interim_when_run_again_to_add_a_verdict(work, recordings):
    command = "ab", recordings / "ab-base", recordings / "ab-cand", "--gate"
    first = work.report(*command, "--planned", 200, "--target", "kills_mean", status=1)
    for flags in ([], ["--replace"]):
        again = work.report(*command, "--verdict", "Wait.", *flags, status=1)
        assert (again["name"], again["target"], "interim" in again["warnings"]) == (first["name"], "kills_mean", True)


def test_another_target_is_another_report_that_names_the_first(work, tmp_path):
    arm(tmp_path / "base", 70), arm(tmp_path / "cand", 71)
    command = "ab", tmp_path / "base", tmp_path / "cand"
    work.run(*command, "--target", "kills_mean", "--name", "kills")
    said = work.run(*command, "--target", "tasks_mean").out
    assert "but has the target kills_mean. To update it, run again with --name kills." in said
    assert "Choose one with --name" in work.run(*command, status=2).err
    assert work.report(*command, "--target", "win_rate", "--name", "kills")["target"] == "win_rate"
    assert len(reports(work)) == 2


def test_a_fresh_candidate_arm_against_the_same_baseline_is_a_new_report(work, tmp_path):
    arm(tmp_path / "base", 70, 6)
    for _ in range(2):
        shutil.rmtree(tmp_path / "cand", ignore_errors=True)
        arm(tmp_path / "cand", 71)
        assert work.report("ab", tmp_path / "base", tmp_path / "cand")["episodes"]["found"] == 9
    assert len(reports(work)) == 2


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


@pytest.mark.parametrize(
    ("versions", "said"),
    [
        ((70, 72, 71), "has 9 of these episodes, but has them in other arms."),
        ((70, 72), "has 6 of these episodes, but compares crewborg:v70, crewborg:v71 and crewborg:v72."),
        ((70, 73, 71, 72), "has 9 of these episodes, but compares crewborg:v70, crewborg:v71 and crewborg:v72."),
        ((70, 73), None),
    ],
)
def test_a_sweep_with_other_candidates_names_the_one_that_it_shares_some_with(work, tmp_path, versions, said):
    for version in range(70, 74):
        arm(tmp_path / f"v{version}", version)
    work.run("ab", tmp_path / "v70", tmp_path / "v71", tmp_path / "v72", "--name", "sweep")
    out = work.run("ab", *(tmp_path / f"v{version}" for version in versions)).out
    assert len(reports(work)) == 2
    assert f"Near match: sweep {said}" in out if said else "Near match" not in out


@pytest.mark.parametrize("lines", [slice(0, 1), slice(3, 4), slice(None)], ids=["head", "body", "whole"])
def test_a_record_in_a_merge_conflict_stops_its_update(work, record, download, lines):
    path = work.root / "content" / "records" / "daily.json"
    text = path.read_text(encoding="utf-8").splitlines(keepends=True)
    text[lines] = ["<<<<<<< HEAD\n", *text[lines], "=======\n", *text[lines], ">>>>>>> other\n"]
    path.write_text("".join(text), encoding="utf-8")
    game(download)
    assert "records/daily.json" in work.run("batch", download, status=2).err
    assert reports(work) == ["daily"]


def test_a_broken_record_of_other_episodes_stops_no_run(work, record, tmp_path):
    path = work.root / "content" / "records" / "daily.json"
    path.write_bytes(b"<<<<<<< HEAD\n" + path.read_bytes())
    games(tmp_path / "other", 2)
    assert "Created" in work.run("batch", tmp_path / "other").out


def test_a_record_whose_body_is_cut_short_only_warns_a_run_on_other_episodes(work, tmp_path):
    games(tmp_path / "first", 3)
    games(tmp_path / "second", 3)
    work.run("batch", tmp_path / "first", "--name", "first")
    record = work.root / "content" / "records" / "first.json"
    record.write_text(record.read_text().partition("\n")[0] + "\n")
    done = work.run("batch", tmp_path / "second")
    assert ("Created the report" in done.out, "first.json" in done.err) == (True, True)
