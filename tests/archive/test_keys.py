"""Stubs, and which episode a key means."""

import re
import shutil
import unicodedata
from datetime import timedelta

import pytest
import yaml

from tests.archive.helpers import NO_ID, append, fill, flagged, id_of, is_about, pages_saying, written
from tests.support.games import START, dead_game, game


def keys(path):
    return list(yaml.safe_load(path.read_bytes()))


def test_each_shortlisted_episode_gets_an_empty_stub_under_its_facts(reasons):
    assert yaml.safe_load(reasons.read_text()) == {"first": "", "second": ""}
    facts = r'^# imposter_no_kills.* · crewborg:v70 as imposter.* · https://\S+\n"first": \|-$'
    assert re.search(facts, reasons.read_text(), re.MULTILINE)


@pytest.mark.parametrize("kind", ["id", "episode_id"])
def test_a_key_may_be_either_id_and_then_gets_no_second_stub(work, record, reasons, download, kind):
    key = id_of(download / "first", kind)
    reasons.write_text(f"{key}: By id.\n")
    work.run("batch", download)
    assert keys(reasons) == [key, "second"]
    assert is_about(work, record, "By id.", id_of(download / "first"))


def test_sentences_under_both_the_folder_and_the_id_are_both_shown(work, record, reasons, download):
    fill(reasons, "first", "One.")
    append(reasons, f"{id_of(download / 'first')}: Two.\n")
    work.run("batch", download)
    assert is_about(work, record, "One. Two.", id_of(download / "first"))


def test_any_folder_name_makes_a_key_of_its_own(work, tmp_path):
    names = ["20260627_0729", "0123", "2026-06-27", "no", "title", "index", 'a: "b" #c\\', " pad ", "Été 🚀", "A", "a"]
    ids = [id_of(flagged(tmp_path / "download", name)) for name in names]
    (work.root / "given.yml").write_text("".join(f"{id}: Sentence {n}.\n" for n, id in enumerate(ids)))
    record = work.report("batch", tmp_path / "download", "--reasons", "given.yml")
    assert [type(key) for key in keys(work.reasons(record))] == [str] * len(names)
    assert all(is_about(work, record, f"Sentence {n}.", id) for n, id in enumerate(ids))
    work.run("check", "--strict")


def test_accents_match_however_they_are_composed(work, tmp_path):
    id = id_of(game(tmp_path / "download", name=unicodedata.normalize("NFD", "été")))
    for form in ("NFC", "NFD"):
        (work.root / "given.yml").write_text(f"{unicodedata.normalize(form, 'été')}: {form}.", encoding="utf-8")
        assert is_about(work, work.report("batch", tmp_path / "download", "--reasons", "given.yml"), f"{form}.", id)


def test_a_repeated_folder_name_is_never_guessed(work, tmp_path):
    ids = [id_of(flagged(tmp_path / "pool" / str(day), "one", when=START + timedelta(day))) for day in (0, 1)]
    record = work.report("batch", tmp_path / "pool")
    stubs = keys(work.reasons(record))
    assert [bool(re.fullmatch("one@[0-9a-f]{6}", key)) for key in stubs] == [True, True]
    fill(work.reasons(record), stubs[1], "The later.")
    append(work.reasons(record), "one: Which?\n")
    assert "names 2 episodes" in work.run("render").err
    assert is_about(work, record, "The later.", ids[1])
    assert pages_saying(work, record, "Which?") == []


@pytest.mark.parametrize("request_", [None, NO_ID], ids=["ids", "no ids"])
def test_a_key_keeps_its_episode_when_a_namesake_arrives(work, tmp_path, request_):
    flagged(tmp_path / "pool" / "monday", "one", request=request_, tasks={1: 1})
    record = work.report("batch", tmp_path / "pool")
    work.reasons(record).write_text("one: Written on Monday.\n")
    policies = ["crewborg:v70", *(f"newcomer-{n}:v1" for n in range(7))]
    flagged(tmp_path / "pool" / "tuesday", "one", request=request_, policies=policies)
    for _ in range(2):
        assert work.run("batch", tmp_path / "pool").err == ""
        assert is_about(work, record, "Written on Monday.", "rival-c")
    (work.root / "given.yml").write_text("one: Written on Tuesday.")
    assert "names 2 episodes" in work.run("batch", tmp_path / "pool", "--reasons", "given.yml").err
    assert written(work.reasons(record)) == {"one": "Written on Monday."}


def test_reasons_follow_their_episodes_when_folders_are_renumbered(work, record, reasons, download):
    first, quiet = id_of(download / "first"), id_of(download / "quiet")
    fill(reasons, "first", "About the first.")
    (download / "quiet").rename(download / "middle")
    work.run("batch", download)
    append(reasons, "middle: About the quiet one.\n")
    for old, new in (("first", "a"), ("middle", "b"), ("second", "first")):
        (download / old).rename(download / new)
    flagged(download, "middle")
    work.run("batch", download)
    assert is_about(work, record, "About the first.", first)
    assert is_about(work, record, "About the quiet one.", quiet)
    work.run("check")


@pytest.mark.parametrize("removed", ["copy", "quiet"])
def test_a_reason_on_either_copy_of_an_episode_stays_with_it(work, record, reasons, download, removed):
    id = id_of(shutil.copytree(download / "quiet", download / "copy"))
    work.run("batch", download)
    append(reasons, "copy: Here.\nquiet: There.\n")
    shutil.rmtree(download / removed)
    assert work.run("batch", download).err == ""
    assert is_about(work, record, "Here. There.", id)


def test_an_annotated_episode_has_a_page_and_a_place_beyond_the_cap(work, download):
    dead, pending = dead_game(download, 3, name="dead"), game(download, name="pending")
    (pending / "results.json").unlink()
    (work.root / "given.yml").write_text("quiet: Look at quiet.\ndead: Look at dead.\npending: Look at pending.\n")
    record = work.report("batch", download, "--max-pages", 0, "--reasons", "given.yml")
    assert {path.stem for path in work.folder(record).glob("*.md")} == {"index", "quiet", "dead", "pending"}
    shortlist = work.page(record).split("\n## Episodes to watch")[1].split("\n## ")[0]
    for folder in (download / "quiet", dead, pending):
        assert is_about(work, record, f"Look at {folder.name}.", id_of(folder))
        assert f"Look at {folder.name}." in shortlist


def test_an_episode_annotated_after_its_folder_is_gone_gets_a_page(work, record, reasons, download):
    id = id_of(download / "quiet")
    shutil.rmtree(download)
    append(reasons, "quiet: Remembered later.\n")
    work.run("render")
    assert is_about(work, record, "Remembered later.", id)
    assert "Remembered later." in work.page(record)


def test_an_annotated_episode_beyond_the_cap_has_a_page(work, recordings):
    folder = min((recordings / "scenarios").glob("*/events.jsonl*")).parent
    (work.root / "given.yml").write_text(f'"{folder.name}": Look.')
    record = work.report("batch", recordings / "scenarios", "--max-pages", 0, "--reasons", "given.yml")
    assert sorted(page.stem for page in work.folder(record).glob("*.md")) == [folder.name, "index"]
