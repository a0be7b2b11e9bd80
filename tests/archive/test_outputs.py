"""`--json` and `--out` replace earlier outputs and nothing else."""

import json

import pytest

from tests.archive.helpers import arm
from tests.support.cli import Workplace

OWN = {
    "given.json": '{"first": "Mine."}',
    "finding.md": "# Mine",
    "notes.json": '[{"name": "mine"}]',
    "run/config.json": '{"tasksPerPlayer": 2}',
    "run/ereq_1.json": '{"scores": [1, 0]}',
    "page.html": "<p>Mine</p>",
    "list.interesting.json": '{"mine": 1}',
}


@pytest.fixture
def before(work, record):
    for name, text in OWN.items():
        (work.root / name).parent.mkdir(exist_ok=True)
        (work.root / name).write_text(text)
    return work.files()


@pytest.mark.parametrize("target", [*OWN, "reasons/daily.yml", "content/records/daily.json", "mkdocs.yml"])
def test_json_never_replaces_an_input_or_a_persons_file(work, before, download, target):
    for command in (["batch", download, "--title", "New"], ["episode", download / "first"]):
        assert target in work.run(*command, "--json", target, status=2).err
    assert work.files() == before


@pytest.mark.parametrize("target", ["page.html", "list.html"])
def test_an_export_never_replaces_a_persons_page_or_list(work, before, download, target):
    for command in (["batch", download, "--title", "New"], ["export", "daily"]):
        assert "left as it is" in work.run(*command, "--out", target, status=2).err
    assert work.files() == before


def test_json_never_replaces_the_finding_that_it_was_given(work, tmp_path):
    arm(tmp_path / "base", 70), arm(tmp_path / "cand", 71)
    (work.root / "finding.md").write_text("Mine.")
    work.run("ab", tmp_path / "base", tmp_path / "cand", "--finding", "finding.md", "--json", "finding.md", status=2)
    assert work.files() == {"finding.md": b"Mine."}


def test_json_never_replaces_another_archives_record_even_through_a_link(work, before, download, tmp_path):
    other = Workplace(tmp_path / "other")
    (other.root / "link.json").symlink_to(work.root / "content" / "records" / "daily.json")
    other.run("batch", download, "--json", "link.json", status=2)
    assert work.files() == before


def test_an_earlier_output_or_an_empty_file_is_replaced(work, record, download):
    (work.root / "out.json").touch()
    work.run("episode", download / "first", "--json", "out.json")
    for title in ("Earlier", "Later"):
        work.run("batch", download, "--json", "out.json", "--out", "out.html", "--title", title)
    assert json.loads((work.root / "out.json").read_text())["name"] == "daily"
    assert "<title>Later</title>" in (work.root / "out.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("dash", ["-", "/dev/stdout"])
def test_a_dash_prints_the_json_and_nothing_else(work, download, dash):
    done = work.run("batch", download, "--name", "daily", "--json", dash)
    assert json.loads(done.out)["episodes"]["found"] == 3
    assert "reasons/daily.yml" in done.err
    assert len(json.loads(work.run("episode", download / "first", "--json", dash).out)["seats"]) == 8
    assert not (work.root / "-").exists()


def test_an_export_of_the_tables_replaces_an_earlier_one_but_not_a_persons_table(work, record):
    for _ in range(2):
        work.run("query", "--export", "tables")
    (work.root / "tables" / "kills.parquet").write_bytes(b"PAR1 mine")
    assert "kills.parquet: is not an earlier export" in work.run("query", "--export", "tables", status=2).err
    assert (work.root / "tables" / "kills.parquet").read_bytes() == b"PAR1 mine"
