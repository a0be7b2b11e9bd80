"""Lists of episodes, as the official client prints them, and episodes whose parts were saved apart."""

import gzip
import json
import shutil

import pytest

from generator.sources.loading import load
from tests.sources.helpers import causes, copy, seats_and_wins
from tests.support.games import RIVALS, SUBJECT, download, game, games


def rows(tmp_path, count, wins, **fields):
    """Completed rows with each seat's score, in which the subject wins the first games as crew."""
    made = []
    for number in range(count):
        folder = game(tmp_path / "made", winner="crew" if number < wins else "imposter")
        scores = json.loads((folder / "results.json").read_text())["scores"]
        by_seat = [{"position": slot, "score": score} for slot, score in enumerate(scores)]
        made.append(json.loads((folder / "episode.json").read_text()) | {"participant_scores": by_seat} | fields)
    return made


def save(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text if isinstance(text, str) else json.dumps(text, indent=2), encoding=encoding)
    return path


def results_of(tmp_path, row):
    return next((tmp_path / "made").glob(f"*_{row['id'][5:13]}")) / "results.json"


def read(*folders):
    return load(folders, False, None)


SHAPES = {
    "bare": lambda rows: rows,
    "page": lambda rows: {"entries": rows, "next_cursor": None},
    "request": lambda rows: {"id": "xreq_1", "episode_count": len(rows), "episodes": rows},
    "list of pages": lambda rows: [{"entries": rows[:3]}, {"entries": rows[3:]}],
    "appended pages that overlap": lambda rows: "\n".join(
        json.dumps({"entries": page}, indent=2) for page in (rows[:3], rows[2:])
    ),
    "a row a line": lambda rows: "".join(json.dumps(row) + "\n" for row in rows),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_list_in_one_file_is_a_batch_whether_named_or_found(work, tmp_path, shape):
    file = save(tmp_path / "in/episodes.json", SHAPES[shape](rows(tmp_path, 5, 3)))
    for given in (file, file.parent):
        record = work.report("batch", given)
        assert (record["episodes"]["found"], seats_and_wins(record)[SUBJECT][0]) == (5, (5, 3))
        assert "warning" not in work.last.err


@pytest.mark.parametrize(
    ("name", "encoding"), [("index.json", "utf-8-sig"), ("all.jsonl", "utf-8"), ("a.JSON", "utf-16")]
)
def test_a_list_may_have_any_name_and_encoding(tmp_path, name, encoding):
    save(tmp_path / "in" / name, rows(tmp_path, 2, 1), encoding)
    assert [episode.cause for episode in read(tmp_path / "in").episodes] == [None, None]


def test_one_bad_row_or_a_cut_off_list_is_named(work, tmp_path):
    listed = rows(tmp_path, 3, 1)
    listed[1]["participants"][0]["position"] = 9999
    save(tmp_path / "in/a.json", listed)
    save(tmp_path / "in/b.json", json.dumps(rows(tmp_path, 3, 1))[:-30])
    assert causes(work.report("batch", tmp_path / "in")) == {listed[1]["id"]: "unreadable"}
    assert "a.json: names a seat" in work.last.err
    assert "b.json: is cut off" in work.last.err


def test_the_episode_command_finds_a_listed_episode_by_its_id(work, tmp_path):
    listed = rows(tmp_path, 2, 1)
    save(tmp_path / "in/episodes.json", listed)
    assert listed[0]["id"] in work.run("episode", tmp_path / "in/episodes.json", status=2).err
    assert work.report("episode", tmp_path / "in" / listed[1]["id"])["seats"][0]["policy"] == SUBJECT


@pytest.mark.parametrize("saved_as", ["folder", "{id}.json", "20260901T120000_{id:.16}/results.json", "download"])
def test_a_listed_episode_and_its_own_files_are_one_episode(work, tmp_path, saved_as):
    listed = rows(tmp_path, 4, 3)
    save(tmp_path / "in/episodes.json", listed)
    for row in listed[:3]:
        results = results_of(tmp_path, row)
        if saved_as == "folder":
            copy(results.parent, tmp_path / "in")
        elif saved_as == "download":
            download(tmp_path / "in/files", {row["id"]: {"results.json": results.read_bytes()}})
        else:
            save(tmp_path / "in" / saved_as.format(id=row["id"]), results.read_text())
    episodes = read(tmp_path / "in").episodes
    assert [(e.id, e.cause, e.results_from) for e in sorted(episodes, key=lambda e: e.results_from)] == [
        (e.id, None, "results") for e in episodes if e.id != listed[3]["id"]
    ] + [(listed[3]["id"], None, "rewards")]


@pytest.mark.parametrize("names", [("g{n}.episode.json", "g{n}.json"), ("g{n}/row.json", "g{n}/results.json")])
def test_a_row_saved_beside_its_results_describes_them(tmp_path, names):
    listed = rows(tmp_path, 2, 1)
    for n, row in enumerate(listed):
        save(tmp_path / "in" / names[0].format(n=n), row)
        save(tmp_path / "in" / names[1].format(n=n), results_of(tmp_path, row).read_text())
    assert {(e.id, e.results_from) for e in read(tmp_path / "in").episodes} == {(r["id"], "results") for r in listed}


def test_rows_that_cannot_be_paired_with_nameless_results_do_not_count_twice(work, tmp_path):
    listed = rows(tmp_path, 3, 2)
    save(tmp_path / "in/episodes.json", listed + rows(tmp_path, 1, 0, status="failed"))
    for number, row in enumerate(listed):
        save(tmp_path / f"in/game{number}.json", results_of(tmp_path, row).read_text())
    episodes = work.report("batch", tmp_path / "in")["episodes"]
    assert (episodes["found"], episodes["clean"]) == (4, 3)
    assert "3 completed episodes passed over" in work.last.err


def test_the_row_that_has_ended_counts_whichever_file_holds_it(tmp_path):
    [row] = rows(tmp_path, 1, 1)
    early = row | {"status": "pending", "participant_scores": []}
    save(tmp_path / "in/a-created.json", {"id": "xreq_1", "episode_count": 7, "episodes": [early]})
    save(tmp_path / "in/game/episode.json", early)
    save(tmp_path / "in/m-later.json", [row])
    save(tmp_path / "in/z-early.json", [early])
    loaded = read(tmp_path / "in")
    assert ([(e.cause, e.finished) for e in loaded.episodes], loaded.planned) == ([(None, True)], 7)


def test_a_requests_size_counts_once_however_many_files_state_it(tmp_path):
    game(tmp_path / "in")
    index = {"selection": {"xreq": "xreq_1"}, "watch": {"total": 1, "fetched": 1, "pending": 39}, "episodes": []}
    save(tmp_path / "in/index.json", index)
    assert read(tmp_path / "in").planned == 40
    save(tmp_path / "in/xreq_1.request.json", {"id": "xreq_1", "episode_count": 40})
    save(tmp_path / "in/got.json", {"id": "xreq_1", "episode_count": 40, "status": "completed"})
    save(tmp_path / "in/all-my-requests.json", {"entries": [{"id": "xreq_2", "episode_count": 9, "status": "failed"}]})
    assert read(tmp_path / "in").planned == 40


def test_an_episode_that_a_downloader_gave_up_on_has_ended(tmp_path):
    (game(tmp_path / "in", request={"id": "ereq_1"}) / "results.json").unlink()
    entries = [{"ref_id": id, "exhausted": True} for id in ("ereq_1", "ereq_2")]
    save(tmp_path / "in/index.json", {"watch": {"total": 2, "exhausted": 2}, "episodes": entries})
    save(tmp_path / "in/manifest.jsonl", '{"kind": "selector", "id": "ereq_3", "state": "unavailable"}')
    finished = {episode.id: episode.finished for episode in read(tmp_path / "in").episodes}
    assert finished == {"ereq_1": True, "ereq_2": True, "ereq_3": False}


@pytest.mark.parametrize(
    "events", ["{name}.jsonl.gz", "{name}.events.jsonl.gz", "{name}/events.jsonl.gz", "{id}.jsonl.gz"]
)
def test_events_in_a_folder_of_their_own_go_with_their_episodes(work, recordings, tmp_path, events):
    for recorded in [*sorted((recordings / "ab-base").iterdir())[:4], *sorted((recordings / "faults").iterdir())]:
        folder = copy(recorded, tmp_path / "whole")
        if (folder / "events.jsonl").exists() and (folder / "results.json").exists():
            id = json.loads((folder / "episode.json").read_text())["id"]
            name = events.format(name=folder.name, id=id if id.startswith("ereq_") else folder.name)
            target = tmp_path / "apart/expanded" / name
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(gzip.compress((folder / "events.jsonl").read_bytes()))
            shutil.copytree(folder, tmp_path / "apart/corpus" / folder.name, ignore=shutil.ignore_patterns("events*"))
        else:
            shutil.rmtree(folder)
    whole, apart = (work.report("batch", tmp_path / name, "--name", name) for name in ("whole", "apart"))
    assert whole["episodes"]["timelines"] >= 4
    assert (apart["episodes"], apart["policies"]) == (whole["episodes"], whole["policies"])


def test_an_episode_whose_events_are_found_after_it_counts_and_is_warned_of_once(work, recordings, tmp_path):
    folder = copy(min((recordings / "ab-base").iterdir()), tmp_path / "in/a-results")
    (folder / "events.jsonl").rename(save(tmp_path / f"in/b-events/{folder.name}.jsonl", ""))
    save(folder / "episode.json", json.loads((folder / "episode.json").read_text()) | {"created_at": "01/02/2026"})
    for other in {path.name for path in folder.iterdir()} - {"episode.json", "results.json"}:
        (folder / other).unlink()
    episodes = work.report("batch", tmp_path / "in")["episodes"]
    assert (episodes["found"], episodes["clean"], episodes["timelines"]) == (1, 1, 1)
    assert work.last.err.count("created_at is not a date") == 1


def test_events_under_a_common_name_go_with_the_nearest_episode(recordings, tmp_path):
    for run, recorded in zip("ab", sorted((recordings / "ab-base").iterdir()), strict=False):
        folder = copy(recorded, tmp_path / run / "corpus", "episode-0001")
        (folder / "events.jsonl").rename(save(tmp_path / run / "expanded/episode-0001.jsonl", ""))
    sources = [episode.source for episode in read(tmp_path).episodes]
    assert sorted((s.folder.split("/")[-3], s.events.split("/")[-3]) for s in sources) == [("a", "a"), ("b", "b")]


def test_each_episode_names_its_game(work, tmp_path):
    game(tmp_path / "in", name="a", request={"coworld_name": "crewrift", "coworld_id": "cow_1"})
    game(tmp_path / "in", name="b", request={"coworld_name": "crewrift_prime", "coworld_id": "cow_2"})
    game(tmp_path / "in", name="c", request={"coworld_id": ..., "tags": {"coworld_id": "cow_2"}})
    game(tmp_path / "in", name="d", request={"coworld_id": "cow_3"})
    work.report("batch", tmp_path / "in")
    names = [row["game"] for row in work.query("select game from episodes order by episode_dir")]
    assert names == ["crewrift", "crewrift_prime", "crewrift_prime", None]


@pytest.mark.parametrize(
    ("written", "cause"),
    [("NaN", "no NaN"), ("-Infinity", "or Infinity"), ("// cost", "no comments"), ("'a'", "double quotes")],
)
@pytest.mark.parametrize("file", ["episodes.json", "game/episode.json"])
def test_what_scripts_write_and_json_forbids_is_named_with_its_line(work, tmp_path, file, written, cause):
    game(tmp_path / "in")
    save(tmp_path / "in" / file, f'{{"id": "ereq_1",\n "name": "Zoë",\n "cost_usd": {written}}}')
    warning = work.run("batch", tmp_path / "in").err
    assert (f"{file}: is cut off or is not JSON at line 3" in warning, cause in warning) == (True, True)


def test_another_download_does_not_make_up_for_what_a_request_lacks(work, tmp_path):
    games(tmp_path / "base", 40, winner="imposter")
    new = {"policies": ("crewborg:v71", *RIVALS)}
    [first, *_] = games(tmp_path / "cand/request", 10, **new)
    games(tmp_path / "cand/other", 20, **new)
    copy(first, tmp_path / "cand/other")
    save(tmp_path / "cand/request/xreq_1.request.json", {"id": "xreq_1", "episode_count": 20})
    command = "ab", tmp_path / "base", tmp_path / "cand", "--target", "win_rate:crew", "--gate"
    assert "interim" in work.report(*command, status=1)["warnings"]
    games(tmp_path / "cand/request", 10, **new)
    work.run(*command)
    save(tmp_path / "cand/other/xreq_2.request.json", {"id": "xreq_2", "episode_count": 20})
    work.run(*command)


def test_neither_a_stray_replay_nor_a_size_kept_apart_holds_a_run_back(work, tmp_path):
    games(tmp_path / "base", 20, winner="imposter")
    games(tmp_path / "cand/games", 20, policies=("crewborg:v71", *RIVALS))
    save(tmp_path / "cand/notes/request.json", {"id": "xreq_1", "episode_count": 20})
    save(tmp_path / "cand/funny.replay", "CREWRIFT")
    work.run("ab", tmp_path / "base", tmp_path / "cand", "--target", "win_rate:crew", "--gate")
