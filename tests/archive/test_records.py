"""A record's bytes, size, name and format."""

import json
import re
import shutil
from datetime import UTC, datetime

import pytest

from tests.archive.helpers import flagged, reports
from tests.support.cli import Workplace
from tests.support.games import game


def test_a_second_run_changes_no_byte_in_another_zone_locale_and_folder(work, recordings, tmp_path):
    download = shutil.copytree(recordings / "scenarios", tmp_path / "données d'été")
    flagged(download, "tôt 🚀", when=datetime(2020, 1, 1, 23, 30, tzinfo=UTC))
    work.run("batch", download)
    before = work.files()
    times = {path: (work.root / path).stat().st_mtime_ns for path in before}
    elsewhere = {"TZ": "Pacific/Kiritimati", "LC_ALL": "C", "PYTHONHASHSEED": "7"}
    Workplace(download).spawn("crewrift-gen", "batch", ".", "--archive", work.root, env=elsewhere)
    assert work.files() == before
    assert {path: (work.root / path).stat().st_mtime_ns for path in before} == times

    other = Workplace(tmp_path / "other")
    other.spawn("crewrift-gen", "batch", "../données d'été/", env=elsewhere | {"TZ": "America/Adak"})
    assert other.files() == before
    assert [path for path, data in before.items() if tmp_path.name.encode() in data] == []


def test_a_second_ab_run_changes_no_byte(work, recordings):
    command = "ab", recordings / "ab-base", recordings / "ab-cand", "--verdict", "Ship it.", "--title", "v71"
    work.run(*command)
    before = work.files()
    assert work.run(*command).err == ""
    assert work.files() == before


def test_a_record_takes_under_four_kilobytes_an_episode_when_every_one_is_flagged(work, tmp_path):
    sizes = []
    for _ in range(2):  # the figures are in both, so the difference is the episodes'
        for _ in range(100):
            flagged(tmp_path / "download")
        record = work.report("batch", tmp_path / "download")
        sizes.append((work.root / "content" / "records" / f"{record['name']}.json").stat().st_size)
    assert len(record["flagged"]) == 200
    assert sizes[1] - sizes[0] < 100 * 4000


def test_a_name_is_the_oldest_date_the_subject_the_folder_and_six_digits(work, tmp_path):
    for owner in ("mine", "theirs"):
        game(tmp_path / owner / "Été run", when=datetime(2026, 3, 5, 1, tzinfo=UTC))
        game(tmp_path / owner / "Été run", when=datetime(2026, 3, 4, 23, tzinfo=UTC))
        work.run("batch", tmp_path / owner / "Été run")
    assert [bool(re.fullmatch("2026-03-04-crewborg-Ete-run-[0-9a-f]{6}", name)) for name in reports(work)] == [True] * 2


@pytest.mark.parametrize("name", ["", "../up", "a/b", ".hidden", "index", "two words", "dot.", "x" * 121])
def test_a_name_that_is_no_plain_file_name_is_refused(work, download, name):
    assert "cannot be a report's name" in work.run("batch", download, "--name", name, status=2).err
    assert work.files() == {}


def test_names_may_not_differ_in_case_alone(work, record, download):
    assert "daily" in work.run("batch", download, "--name", "Daily", status=2).err


def test_a_newer_format_is_refused_and_never_overwritten(work, record, download):
    (work.root / "content" / "records" / "daily.json").write_text('{"format": 4, "anything": "else"}')
    before = work.files()
    again = "batch", download, "--name", "daily"
    for command, status in ((again, 2), ((*again, "--replace"), 2), (["render"], 2), (["check"], 1), (["list"], 0)):
        done = work.run(*command, status=status)
        assert re.search("daily.json:1: is in the newer format 4.*Upgrade", done.out + done.err)
    assert work.files() == before


def test_a_record_that_a_formatter_laid_out_is_still_the_same_report(work, record, download):
    path = work.root / "content" / "records" / "daily.json"
    path.write_text(json.dumps(record, indent=2, sort_keys=True), encoding="utf-8-sig", newline="\r\n")
    work.run("check")
    assert work.report("batch", download)["name"] == "daily"


@pytest.mark.parametrize("given", ["one", "one/results.json", "loose.json"])
def test_no_folder_above_those_given_is_named(work, tmp_path, given):
    folder = game(tmp_path / "somebodys-home", name="one")
    (folder.parent / "loose.json").write_bytes((folder / "results.json").read_bytes())
    work.run("batch", folder.parent / given)
    assert [name for name, content in work.files().items() if b"somebodys-home" in content] == []
