"""The rows of the table `log`, which only a whole log gives."""

import json
import tempfile
from pathlib import Path

import pytest

from generator.sources.folders.discovery import one_source
from generator.sources.logs.telemetry import SeatLog, copy_telemetry
from tests.sources.test_logs import LOG, ZIP, save, trace, zipped
from tests.support.games import download, game

FLEE = "domain.post_kill_flee"
WHOLE = trace(1, "domain.role_resolved") + trace(900, FLEE) + trace(2000, FLEE)


def rows(folder, events=None):
    """The rows that seat 2 gives the table `log`, or None if its log is not whole."""
    with tempfile.TemporaryDirectory() as copies:
        [is_whole] = copy_telemetry([SeatLog("e", 2, one_source(folder, print))], events, Path(copies), print)
        found = [json.loads(line) for path in Path(copies).iterdir() for line in path.read_bytes().splitlines()]
    assert is_whole or not found
    return found if is_whole else None


def counted(folder, *names):
    names = names or [FLEE]
    found = rows(folder, names)
    return None if found is None else {name: sum(row["event"] == name for row in found) for name in names}


def saved(tmp_path, content, name=LOG):
    folder = game(tmp_path, name="ereq_1")
    save(folder, content, name)
    return folder


@pytest.mark.parametrize("name", [LOG, ZIP, "policy_artifact_2.zip", "ereq_1-policy_agent_2.log"])
def test_events_are_counted_in_every_layout(tmp_path, name):
    folder = saved(tmp_path, zipped(WHOLE) if name.endswith(".zip") else WHOLE, name)
    assert counted(folder, FLEE, "domain.never") == {FLEE: 2, "domain.never": 0}


def test_a_manifest_leads_to_the_seats_zip(tmp_path):
    results = (game(tmp_path / "made") / "results.json").read_bytes()
    files = {"results.json": results, "policy_artifact_2.zip": zipped(WHOLE), "policy_agent_3.log": b"{}"}
    download(tmp_path / "in", {"ereq_1": files})
    assert counted(tmp_path / "in") == {FLEE: 2}


def test_only_a_lines_own_event_counts(tmp_path):
    log = WHOLE + trace(3, FLEE + "_ended") + trace(4, event_name=FLEE, inner={"event": FLEE}) + f"about {FLEE}\n"
    log += json.dumps({"kind": "metric", "name": FLEE}) + "\n" + trace(5, FLEE, prompt="x" * 200_000) + "game over"
    assert counted(saved(tmp_path, log)) == {FLEE: 3}


@pytest.mark.parametrize(
    "form",
    [bytes.strip, lambda log: repr(log).encode(), lambda log: b"\xef\xbb\xbf" + log.replace(b"\n", b"\r\n")],
    ids=["no last line feed", "bytes literal", "windows"],
)
def test_the_way_a_log_was_saved_changes_nothing(tmp_path, form):
    assert counted(saved(tmp_path, form((trace(1, FLEE) + WHOLE).encode()))) == {FLEE: 3}


def test_a_long_trace_is_counted_whole(tmp_path):
    assert counted(saved(tmp_path, zipped(WHOLE * 40_000), ZIP)) == {FLEE: 80_000}


CUT_SHORT = {
    "truncated by the runner": WHOLE + "[truncated by the runner at 10 MiB]\n",
    "at the cap on lines": trace(5000, FLEE) * 10_000,
    "start lost": WHOLE[20:],
    "end lost": WHOLE[:-20],
    "placeholder": "No logs collected for pod x\n",
    "no trace": "game over\n",
    "empty": "",
}


@pytest.mark.parametrize("case", CUT_SHORT)
def test_a_log_that_was_cut_short_gives_no_count(tmp_path, case):
    assert counted(saved(tmp_path, CUT_SHORT[case])) is None


def test_a_damaged_zip_or_no_log_gives_no_count(tmp_path):
    assert counted(saved(tmp_path, zipped(WHOLE)[:-30], ZIP)) is None
    assert counted(game(tmp_path)) is None


def test_a_zip_of_something_else_leaves_the_log(tmp_path):
    folder = saved(tmp_path, zipped("", "weights.bin"), ZIP)
    save(folder, WHOLE)
    assert counted(folder) == {FLEE: 2}


def test_a_local_log_has_no_cap(tmp_path):
    folder = saved(tmp_path, trace(1, FLEE) * 10_000)
    (folder / "config.json").write_text("{}")
    assert counted(folder) == {FLEE: 10_000}
