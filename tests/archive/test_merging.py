"""An update never leaves less than there was."""

import json
import random
import shutil

import pytest

from tests.archive.helpers import NO_ID, append, arm, fill, flagged, id_of, is_about, reports, retired
from tests.sources.helpers import row, whole_game, write_rows
from tests.support.games import game, games
from tests.support.recordings import PROJECT, truths
from tests.support.stored import lost_addresses, open_fixture, stored_record


def copied(source, target, count):
    for folder in sorted(source.iterdir())[:count]:
        shutil.copytree(folder, target / folder.name)
    return target


def delete(folder, pattern, keep=0):
    for path in sorted(folder.glob(pattern))[keep:]:
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def cut_events(folder):
    for path in folder.glob("*/events.jsonl"):
        path.write_bytes(path.read_bytes()[:3000])


LOSSES = {
    "events": lambda folder: delete(folder, "*/events.jsonl"),
    "half of each events file": cut_events,
    "results": lambda folder: delete(folder, "*/results.json", keep=5),
    "results and events": lambda folder: [delete(folder, f"*/{f}", keep=5) for f in ("results.json", "events.jsonl")],
    "episode.json": lambda folder: delete(folder, "*/episode.json", keep=5),
    "folders": lambda folder: delete(folder, "*", keep=5),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_a_comparison_is_the_same_after_its_folders_lose_something(work, recordings, tmp_path, loss):
    arms = [copied(recordings / name, tmp_path / name, 30) for name in ("ab-base", "ab-cand")]
    first = work.report("ab", *arms, "--target", "kills_mean")
    for folder in arms:
        LOSSES[loss](folder)
    again = work.report("ab", *arms)
    assert [key for key in first if again[key] != first[key]] == []
    assert "Kept from its record" in work.last.out


def test_a_batch_is_the_same_without_events_unless_it_is_replaced(work, recordings):
    first = work.report("batch", recordings / "scenarios")
    assert first["tables"]["stays"]
    again = work.report("batch", recordings / "scenarios", "--no-events")
    assert [key for key in first if again[key] != first[key]] == []
    less = work.report("batch", recordings / "scenarios", "--no-events", "--replace")
    assert (reports(work), less["episodes"]["timelines"]) == ([first["name"]], 0)


def test_a_deleted_episode_stays_with_its_reason_beside_new_ones(work, reasons, download):
    id = id_of(download / "first")
    fill(reasons, "first", "Hid all game.")
    shutil.rmtree(download / "first")
    game(download)
    record = work.report("batch", download)
    assert (record["name"], record["episodes"]["clean"]) == ("daily", 4)
    assert "Kept from its record: 1 episode that the folders no longer hold." in work.last.out
    assert is_about(work, record, "Hid all game.", id)
    assert work.report("batch", download, "--replace")["episodes"]["clean"] == 3
    assert "Hid all game." in retired(work)


def test_a_renamed_game_without_an_id_is_not_counted_twice(work, tmp_path):
    folders = [game(tmp_path / "local", request=NO_ID, tasks={1: n}) for n in range(3)]
    work.run("batch", tmp_path / "local")
    folders[0].rename(tmp_path / "local" / "renamed")
    assert work.report("batch", tmp_path / "local")["episodes"]["found"] == 3


def test_a_deleted_local_run_that_crashed_is_still_found(work, tmp_path):
    game(tmp_path / "local", name="episode-0001", request=NO_ID)
    (tmp_path / "local" / "episode-0002" / "logs").mkdir(parents=True)
    (tmp_path / "local" / "episode-0002" / "logs" / "game.stdout.log").write_text("listening")
    (tmp_path / "local" / "episode-0002" / "config.json").write_text('{"tasksPerPlayer": 8}')
    assert work.report("batch", tmp_path / "local")["episodes"]["found"] == 2
    shutil.rmtree(tmp_path / "local" / "episode-0002")
    assert work.report("batch", tmp_path / "local")["episodes"]["found"] == 2


def test_a_game_that_turns_out_to_be_a_copy_counts_once(work, tmp_path):
    download = tmp_path / "download"
    games(download, 3, tasks={1: 1})
    bare = game(download / "bare", name="one", tasks={1: 2})
    (bare / "episode.json").unlink()
    work.run("batch", download)
    for name in ("one", "alike"):
        game(download / "full", name=name, tasks={1: 2})
    game(download / "more", name="one", tasks={1: 2})
    assert work.report("batch", download)["episodes"]["clean"] == 6


def test_corrected_results_win_over_the_record(work, record, download):
    path = download / "quiet" / "results.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"tasks": [1, 6, 6, 6, 6, 6, 0, 0]}))
    assert work.report("batch", download)["tables"]["seats"]["tasks"].count(1) == 1


def test_a_reason_on_a_deleted_folder_that_held_no_episode_is_retired(work, reasons, download):
    junk = download / "junk"
    junk.mkdir()
    (junk / "episode.json").write_text("{")
    work.run("batch", download)
    append(reasons, "junk: A broken download.\n")
    shutil.rmtree(junk)
    assert work.report("batch", download)["episodes"]["found"] == 3
    assert "A broken download." in retired(work)
    work.run("check")


@pytest.mark.parametrize("lost", ["first/metrics.json", "first"])
def test_an_update_keeps_the_values_of_a_deleted_metrics_json(work, download, lost):
    (work.root / "mkdocs.yml").write_text(
        "docs_dir: content\nextra: {crewrift: {metrics: {follows: {direction: lower}, escapes: {}}}}"
    )
    for folder in download.iterdir():
        escapes = {"num": [1, None, *[0] * 6], "den": [4] * 8}
        (folder / "metrics.json").write_text(json.dumps({"follows": [len(folder.name)] * 8, "escapes": escapes}))
    work.run("batch", download)
    before = work.files()
    delete(download, lost)
    work.run("batch", download)
    assert work.files() == before


def test_deleting_the_games_with_other_settings_does_not_make_a_comparison_look_fair(work, tmp_path):
    arm(tmp_path / "base", 70), arm(tmp_path / "cand", 71)
    odd = game(tmp_path / "base", request={"game_config": {"killCooldownTicks": 100}})
    assert work.report("ab", tmp_path / "base", tmp_path / "cand")["decision"] == "confounded"
    shutil.rmtree(odd)
    assert work.report("ab", tmp_path / "base", tmp_path / "cand")["decision"] == "confounded"


def test_a_format_1_report_is_updated_by_the_same_rule_and_never_loses_its_event_figures(work, recordings, tmp_path):
    work.run("init")
    shutil.copytree(PROJECT / "tests" / "fixtures" / "format-1", work.root, dirs_exist_ok=True)
    [folder] = json.loads((work.root / "content" / "records" / "batch.json").read_bytes())["card"]["folders"]
    for name in list(truths(recordings, "league"))[:14]:
        shutil.copytree(recordings / "league" / name, tmp_path / folder / name)
    before = work.files()
    assert "used the events of" in work.run("batch", tmp_path / folder, "--no-events", status=2).err
    assert work.files() == before
    record = work.report("batch", tmp_path / folder)
    assert (record["name"], record["format"], record["episodes"]["found"]) == ("batch", 3, 14)
    assert "The crew fell one task short." in work.page(record, "20260810T0650_1027c4d1")


def test_a_format_1_report_is_updated_though_it_declared_a_metric_that_no_episode_had(work, recordings, tmp_path):
    (work.root / "mkdocs.yml").write_text("docs_dir: content\nextra: {crewrift: {metrics: {follows: {}}}}")
    shutil.copytree(PROJECT / "tests" / "fixtures" / "format-1", work.root, dirs_exist_ok=True)
    path = work.root / "content" / "records" / "batch.json"
    stored = path.read_text(encoding="utf-8")
    download = tmp_path / json.loads(stored)["card"]["folders"][0]
    for name in list(truths(recordings, "league"))[:12]:
        shutil.copytree(recordings / "league" / name, download / name)

    def store_follows(episodes):
        """Add the metric to the record as the first release did, with a figure from this many episodes."""
        record = json.loads(stored)
        record["metrics"]["follows"] = record["metrics"]["tasks_mean"]
        estimate = {"value": 1.0 if episodes else None, "ci": None, "episodes": episodes}
        record["policies"]["crewborg:v70"]["crew"]["metrics"]["follows"] = estimate
        first_line, _ = stored.split("\n", 1)
        rest = {key: value for key, value in record.items() if key not in ("format", "kind", "name", "card")}
        path.write_text(f"{first_line}\n{json.dumps(rest)[1:]}", encoding="utf-8")

    store_follows(episodes=3)
    assert "used the metrics.json of 3 episodes" in work.run("batch", download, status=2).err
    store_follows(episodes=0)
    assert "Updated the report batch" in work.run("batch", download).out


def test_an_exclusion_that_only_the_events_showed_stays_without_them(work, download):
    folder = game(download, tasks={1: 12}, request={"game_config": None})
    write_rows(folder, whole_game(row(0, "episode_metadata", config={"tasks_per_player": 8}))[:-2])
    first = work.report("batch", download)
    assert [item["cause"] for item in first["episodes"]["excluded"]] == ["several_games"]
    assert work.report("batch", download, "--no-events") == first


def test_a_requests_size_is_not_forgotten_with_its_file(work, tmp_path):
    arm(tmp_path / "base", 70), arm(tmp_path / "cand", 71)
    (tmp_path / "cand" / "request.json").write_text(json.dumps({"id": "xreq_1", "episode_count": 5}))
    first = work.report("ab", tmp_path / "base", tmp_path / "cand")
    (tmp_path / "cand" / "request.json").unlink()
    assert "interim" in first["warnings"]
    assert work.report("ab", tmp_path / "base", tmp_path / "cand") == first


@pytest.mark.parametrize("replace", [[], ["--replace"]])
def test_an_episode_keeps_its_page_until_fewer_pages_are_asked_for(work, download, replace):
    def pages():
        return {page.stem for page in work.folder(record).glob("*.md")} - {"index"}

    record = work.report("batch", download, "--max-pages", 2)
    assert pages() == {"first", "second"}
    for name in ("worse", "worst"):
        flagged(download, name, winner="crew", results={"vote_timeout": [3] + [0] * 7})
    work.run("batch", download, *replace)
    assert pages() == {"first", "second", "worse", "worst"}
    work.run("batch", download, "--max-pages", 1)
    assert len(pages()) == 1


@pytest.mark.parametrize(("fixture", "source"), [("format-1", "league"), ("format-2", "case-01")])
def test_an_old_report_that_is_run_again_keeps_every_address(recordings, planted, tmp_path, fixture, source):
    work = open_fixture(fixture, tmp_path)
    download = tmp_path / stored_record(fixture, "batch")["card"]["folders"][0]
    for episode in work.query("SELECT episode_dir FROM episodes", "--report", "batch"):
        name = episode["episode_dir"]
        shutil.copytree((recordings if source == "league" else planted) / source / name, download / name)
    said = work.run("batch", download).out
    assert ("Updated the report batch" in said, "Kept from" in said) == (True, False)
    assert lost_addresses(fixture, work) == []


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", ["scenarios", "faults", "league-reward"])
def test_losing_any_files_changes_no_byte(work, recordings, tmp_path, name, seed):
    download, random_numbers = copied(recordings / name, tmp_path / name, 12), random.Random(seed)
    work.run("batch", download, "--name", "r", "--max-pages", 0)
    before = work.files()
    for path in sorted(download.glob("*/*"))[8:]:
        if random_numbers.random() < 0.4:
            path.unlink()
    work.run("batch", download, "--name", "r")
    assert work.files() == before
