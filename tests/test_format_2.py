"""Records, reasons and a plan as users stored them in format 2."""

import json
import re

import pytest

from tests.support.recordings import planted_truth
from tests.support.stored import changed_files, lost_addresses, open_fixture, stored_record, within


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return open_fixture("format-2", tmp_path_factory.mktemp("format-2"))


@pytest.mark.parametrize("name", ["batch", "sweep"])
def test_a_record_opens_whole(archive, name):
    upgraded = stored_record("format-2", name) | {"format": 3}
    del upgraded["maps"], upgraded["details"]  # they have become tables
    assert within(upgraded, json.loads(archive.run("show", name, "--json", "-").out))


def test_its_pages_keep_their_addresses_and_reading_rewrites_nothing(archive):
    assert lost_addresses("format-2", archive) == []
    assert changed_files("format-2", archive) == []


def test_its_tables_hold_the_engines_truth(archive, planted):
    truth = planted_truth(planted, "case-01")["episodes"]
    sql = "SELECT episode_dir, ended_by, fate, ghost_tasks FROM seats JOIN episodes USING (episode) WHERE slot = 0"
    assert [tuple(row.values()) for row in archive.query(f"{sql} ORDER BY 1", "--report", "batch")] == [
        (
            name,
            re.sub("^tasks$", "tasks_done", game["ended_by"]),
            game["subject"]["fate"],
            game["subject"]["ghostTasks"],
        )
        for name, game in sorted(truth.items())[:56]
    ]


def test_its_reports_render_with_their_findings_reasons_and_plan(archive):
    batch = {"kind": "batch", "name": "batch"}
    assert "# A batch stored in format 2" in archive.page(batch)
    assert "mostly in Storage Deck" in archive.page(batch)
    assert "Written about, in a model-labelled sentence." in archive.page(batch, "20260820T0609_5558e8e4")
    sweep = archive.page({"kind": "ab", "name": "sweep"})
    assert "Run more games first." in sweep
    assert "Striking sooner makes more kills." in sweep
