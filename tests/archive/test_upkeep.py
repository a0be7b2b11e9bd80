"""`list`, `rm` and `render`."""

import shutil
import sys
from datetime import timedelta

import pytest

from tests.archive.helpers import append, arm, fill, reports, retired
from tests.support.games import START, game


def test_list_shows_the_latest_first_with_written_titles(work, record, tmp_path):
    game(tmp_path / "later", when=START + timedelta(days=2))
    work.run("batch", tmp_path / "later", "--name", "later", "--title", "A | B\nC")
    arm(tmp_path / "base", 70), arm(tmp_path / "cand", 71)
    work.run("ab", tmp_path / "base", tmp_path / "cand", "--name", "trial")
    rows = [[cell.strip() for cell in line[1:-1].split(" | ")] for line in work.run("list").out.splitlines()[2:]]
    assert rows[0] == ["later", "batch", "2026-09-03", "1 of 1", "", "A \\| B C", ""]
    assert ["trial", "ab", "2026-09-01", "6 of 6", "insufficient", "crewborg:v71 against crewborg:v70", ""] in rows
    assert len(rows) == 3


def test_list_imports_no_slow_library(work, record):
    done = work.spawn(sys.executable, "-X", "importtime", "-c", "from generator.cli.main import main; main()", "list")
    imported = {line.split("|")[-1].strip() for line in done.err.splitlines()}
    assert "msgspec" in imported
    assert not imported & {"numpy", "scipy", "jinja2", "altair", "httpx", "mkdocs"}


@pytest.mark.parametrize("words", ["quiet: A sentence.\n", "# a comment · of mine\n", "quiet: #3\n", "a: b: broken\n"])
def test_rm_retires_whatever_a_person_wrote_and_leaves_check_passing(work, record, reasons, words):
    append(reasons, words)
    text = reasons.read_text()
    assert "reasons/retired/daily.yml" in work.run("rm", "daily").out
    assert retired(work) == text
    assert [path for path, data in work.files().items() if "daily" in path or b"daily" in data] == [
        "reasons/retired/daily.yml"
    ]
    assert not work.folder(record).exists()
    work.run("check", "--strict")


@pytest.mark.parametrize(
    ("old", "new"), [(" · https", " ASK · https"), ("# imposter", "# ASK imposter"), ('\n"', 'ASK\n"')]
)
def test_rm_retires_a_note_typed_into_a_stubs_comment(work, reasons, old, new):
    reasons.write_text(reasons.read_text().replace(old, new, 1))
    work.run("rm", "daily")
    assert "ASK" in retired(work)


def test_rm_retires_no_empty_stubs(work, reasons):
    reasons.write_text(reasons.read_text(), encoding="utf-8-sig", newline="\r\n")
    work.run("rm", "content/records/daily.json")
    assert (reports(work), retired(work), reasons.exists()) == ([], "", False)
    assert "No reports yet" in work.run("list").out


def test_a_name_retired_twice_keeps_both(work, download):
    for sentence in ("Earlier.", "Later."):
        fill(work.reasons(work.report("batch", download, "--name", "daily")), "first", sentence)
        work.run("rm", "daily")
    assert "Earlier." in retired(work)
    assert "Later." in retired(work)


def test_rm_of_an_unknown_name_suggests_one_and_removes_nothing(work, record):
    before = work.files()
    assert "Did you mean daily?" in work.run("rm", "dail", status=2).err
    for path in ("reasons/daily.yml", "content/batches/daily/index.md"):
        assert "Did you mean daily?" in work.run("rm", path, status=2).err
    work.run("rm", "../../mkdocs.yml", status=2)
    assert work.files() == before


def test_rm_removes_a_record_that_does_not_load(work, record):
    (work.root / "content" / "records" / "daily.json").write_text("{")
    work.run("rm", "daily")
    work.run("check", "--strict")


def test_render_makes_every_page_again_from_records_and_reasons(work, record, download):
    from_batch = work.files()
    shutil.rmtree(download)
    shutil.rmtree(work.root / "content" / "batches")
    work.run("render")
    assert from_batch.items() <= work.files().items()
    assert "content/policies/crewborg.md" in work.files()


def test_render_deletes_the_pages_of_a_record_that_is_gone(work, record, reasons):
    (work.root / "content" / "records" / "daily.json").unlink()
    work.run("render")
    assert not work.folder(record).exists()
    assert reasons.exists()


def test_no_command_touches_a_file_that_the_renderer_did_not_write(work, record, download):
    table = (work.folder(record) / "table.csv").read_bytes()
    own = {
        "content/index.md": b"# Mine",
        "content/notes.md": b"Mine",
        "content/batches/daily/first.md": b"Mine",
        "content/batches/daily/copy.md": work.page(record, "second").encode(),
        "content/batches/daily/empty.txt": b"",
        "content/policies/table.csv": table,
    }
    for path, data in own.items():
        (work.root / path).parent.mkdir(exist_ok=True)
        (work.root / path).write_bytes(data)
    assert "first.md is your own file" in work.run("batch", download).err
    work.run("render")
    work.run("rm", "daily")
    assert own.items() <= work.files().items()
