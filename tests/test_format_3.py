"""Records, a side file, reasons and a staged plan as users stored them in format 3."""

import json
import shutil

import pytest

from tests.support.cli import Workplace
from tests.support.raw_events import QUERIES, RawGame, queried
from tests.support.stored import changed_files, lost_addresses, open_fixture, stored_record, within


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return open_fixture("format-3", tmp_path_factory.mktemp("format-3"))


@pytest.mark.parametrize("name", ["batch", "staged"])
def test_a_record_opens_whole(archive, name):
    stored = stored_record("format-3", name)
    for table in ("stays", "task_attempts"):  # their bytes depend on the zlib at hand, and the next test reads them
        del stored["tables"][table]
    assert within(stored, json.loads(archive.run("show", name, "--json", "-").out))


def test_its_tables_hold_the_raw_events(archive, real):
    raw_games = {folder.name: RawGame(folder) for folder in sorted(real("bug-6").iterdir())[:5]}
    for table in QUERIES:
        stored = queried(archive, table, "--report", "batch")
        assert {name: stored.get(name, []) for name in raw_games} == {
            name: getattr(raw, table)() for name, raw in raw_games.items()
        }


def test_its_pages_keep_their_addresses_and_reading_rewrites_nothing(archive):
    assert lost_addresses("format-3", archive) == []
    assert changed_files("format-3", archive) == []


def test_its_reports_render_with_their_reasons_and_plan(archive):
    batch = archive.page({"kind": "batch", "name": "batch"})
    assert "# A batch stored in format 3" in batch
    assert "Written about, in a model-labelled sentence." in batch
    staged = archive.page({"kind": "ab", "name": "staged"})
    assert "Play the next stage first." in staged
    assert "Striking sooner makes more kills." in staged


def test_its_reports_can_be_analysed_again(archive, tmp_path):
    work = Workplace(shutil.copytree(archive.root, tmp_path / "again"))
    assert work.report("batch", "--name", "batch")["episodes"]["clean"] == 20
    assert work.report("ab", "--name", "staged")["next"] == stored_record("format-3", "staged")["next"]
