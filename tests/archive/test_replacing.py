"""--name on a different report."""

import shutil

from tests.archive.helpers import append, fill, flagged, id_of, is_about, pages_saying, retired, written

REPLACE = "--name", "daily", "--replace"


def test_a_different_report_needs_replace(work, record, download, tmp_path):
    flagged(tmp_path / "other")
    before = work.files()
    assert "has mostly other episodes" in work.run("batch", tmp_path / "other", "--name", "daily", status=2).err
    assert "is about crewborg" in work.run("batch", download, "--name", "daily", "--policy", "rival-a", status=2).err
    assert work.files() == before


def test_only_the_reasons_that_lose_their_episode_are_retired(work, record, reasons, download):
    fill(reasons, "first", "Goes.")
    fill(reasons, "second", "Stays.")
    append(reasons, "verdict: Holds.\n")
    shutil.rmtree(download / "first")
    assert "reasons/retired/daily.yml" in work.run("batch", download, *REPLACE).err
    assert written(reasons) == {"second": "Stays.", "verdict": "Holds."}
    assert written(work.root / "reasons" / "retired" / "daily.yml") == {"first": "Goes."}
    assert not (work.folder(record) / "first.md").exists()
    work.run("check")


def test_no_word_passes_to_another_game_in_a_folder_of_the_same_name(work, record, reasons, tmp_path):
    for day in ("Monday", "Tuesday"):
        fill(reasons, "first", f"{day} game.")
        append(reasons, f"verdict: {day} verdict.\n")
        flagged(tmp_path / day, "first")
        work.run("batch", tmp_path / day, *REPLACE)
        assert written(reasons) == {}
        assert pages_saying(work, record, "game.\n") == pages_saying(work, record, f"{day} game") == []
    assert all(f"{day} {what}." in retired(work) for day in ("Monday", "Tuesday") for what in ("game", "verdict"))


def test_no_word_passes_from_an_unreadable_episode_to_its_namesake(work, download, tmp_path):
    (download / "first" / "episode.json").write_text("{")
    (work.root / "given.yml").write_text("first: Broken download.")
    record = work.report("batch", download, "--name", "daily", "--reasons", "given.yml")
    flagged(tmp_path / "other", "first")
    work.run("batch", tmp_path / "other", *REPLACE)
    assert written(work.reasons(record)) == {}
    assert "Broken download." in retired(work)


def test_a_comment_on_an_empty_stub_is_retired_too(work, reasons, tmp_path):
    text = reasons.read_text().replace('"first": |-', '# ask Ana · Bo\n"first": |-')
    reasons.write_text(text.replace('"second": |-', '"second": |- # watch twice'))
    flagged(tmp_path / "other")
    work.run("batch", tmp_path / "other", *REPLACE)
    assert "ask Ana" in retired(work)
    assert "watch twice" in retired(work)


def test_a_note_typed_into_a_stubs_comment_is_retired(work, reasons, download):
    reasons.write_text(reasons.read_text().replace(" · https", " ASK AGAIN · https", 1))
    for name in ("first", "second"):
        shutil.rmtree(download / name)
    work.run("batch", download, *REPLACE)
    assert (retired(work).count("ASK AGAIN"), retired(work).count(": |-")) == (1, 1)


def test_a_comment_indented_below_a_reason_is_retired_with_it(work, reasons, download):
    reasons.write_text("second: |-\n  Stays.\nfirst: Goes.\n\n  # with this\nquiet: Too.\n")
    shutil.rmtree(download / "first")
    work.run("batch", download, *REPLACE)
    assert reasons.read_text() == "second: |-\n  Stays.\nquiet: Too.\n"
    assert retired(work) == "first: Goes.\n\n  # with this\n"


def test_empty_stubs_leave_no_trace(work, reasons, tmp_path):
    flagged(tmp_path / "other")
    work.run("batch", tmp_path / "other", *REPLACE)
    work.run("batch", tmp_path / "other", "--name", "fresh")
    assert reasons.read_text() == reasons.with_stem("fresh").read_text()
    assert retired(work) == ""


def test_over_a_broken_record_a_reason_stays_only_if_its_key_holds_the_id(work, record, reasons, download):
    named = download / f"0650_{id_of(download / 'quiet')[5:13]}"
    (download / "quiet").rename(named)
    fill(reasons, "first", "Might be another game.")
    append(reasons, f"{named.name}: By folder.\n{id_of(download / 'second')}: By id.\n")
    (work.root / "content" / "records" / "daily.json").write_text("<<<<<<< HEAD\n")
    assert "does not load" in work.run("batch", download, "--name", "daily", status=2).err
    work.run("batch", download, *REPLACE)
    assert is_about(work, record, "By folder.", id_of(named))
    assert is_about(work, record, "By id.", id_of(download / "second"))
    assert "Might be another game." in retired(work)
