"""Values from logs and metrics.json outlast their files, and nothing else of a log is ever stored."""

import gzip
import json
import lzma
import re
import shutil
import tempfile
import zipfile

import pytest

from tests.reports.cases import OLD, column, declare, value
from tests.reports.test_log_metrics import figure, logged, telemetry

COUNT = "SELECT episode, slot, event = 'hide' AS value, 1 AS per, tick FROM log WHERE event IN ('hide', 'tick')"


def redeclare(work, **metrics):
    config = work.root / "mkdocs.yml"
    config.write_text(re.sub("    metrics: .*", lambda _: f"    metrics: {json.dumps(metrics)}", config.read_text()))


@pytest.fixture
def forgotten(work, batch):
    """A report on two games whose logs and metrics.json are then deleted."""
    declare(work, flees={"log_event": "post_kill_flee"}, hides={"query": COUNT}, follows={})
    folders = [logged(batch, telemetry(2, hides=3)), logged(batch, telemetry(4))]
    for folder in folders:
        (folder / "metrics.json").write_text(json.dumps({"follows": column(7, None)}))
    work.run("batch", batch, "--name", "daily")
    for folder in folders:
        shutil.rmtree(folder / "logs")
        (folder / "metrics.json").unlink()


@pytest.mark.parametrize("with_folder", [True, False])
def test_values_follow_what_they_count_and_not_their_key_or_its_spelling(work, batch, forgotten, with_folder):
    redeclare(
        work,
        flees={"log_event": "domain.post_kill_flee"},
        per_kill={"log_event": "post_kill_flee", "per": "2 * kills"},
        renamed={"query": COUNT.replace(" FROM", "\n  FROM") + ";", "label": "Hides"},
        follows={},
    )
    record = work.report("batch", *[batch] * with_folder, "--name", "daily")
    found = {key: figure(record, key) for key in ("flees", "per_kill", "renamed", "follows")}
    assert found == {"flees": (3, 2), "per_kill": (1.5, 2), "renamed": (3 / 5, 2), "follows": (7, 2)}


def test_a_changed_metric_is_unknown_and_its_earlier_values_return_with_its_declaration(work, batch, forgotten):
    redeclare(work, flees={"log_event": "hide"}, hides={"query": COUNT.replace("1 AS per", "2 AS per")})
    record = work.report("batch", batch, "--name", "daily")
    assert [figure(record, key) for key in ("flees", "hides")] == [(None, 0)] * 2
    assert "The metric flees has changed" in work.last.err
    redeclare(work, flees={"log_event": "post_kill_flee"}, hides={"query": COUNT}, follows={})
    record = work.report("batch", batch, "--name", "daily")
    assert [figure(record, key)[0] for key in ("flees", "hides", "follows")] == [3, 3 / 5, 7]


def test_values_that_can_be_worked_out_again_do_not_pile_up(work, batch):
    declare(work, mine={"log_event": "post_kill_flee"})
    logged(batch, telemetry(2, hides=3))
    work.run("batch", batch, "--name", "daily")
    redeclare(work, mine={"log_event": "hide"})
    work.run("batch", batch, "--name", "daily")
    assert work.query("SELECT metric, value FROM own_metrics") == [{"metric": "mine", "value": 3}]


def test_one_key_with_two_meanings_stays_apart(work, batch):
    declare(work, mine={"log_event": "post_kill_flee"}, same={"log_event": "hide"})
    logged(batch, telemetry(2, hides=3))
    work.run("batch", batch, "--name", "one")
    redeclare(work, mine={"log_event": "hide"}, same={"log_event": "hide"})
    work.run("batch", batch, "--name", "two")
    sql = "SELECT metric, avg(value) AS mean FROM own_metrics GROUP BY ALL ORDER BY ALL"
    assert [tuple(row.values()) for row in work.query(sql)] == [
        ("mine (hide)", 3),
        ("mine (post_kill_flee)", 2),
        ("same", 3),
    ]
    assert [row["metric"] for row in work.query(sql, "--report", "one")] == ["mine", "same"]


MARK = "quokka"


@pytest.fixture
def private(real, tmp_path):
    """Real games in whose telemetry every line holds a word that is nowhere else."""
    for folder in sorted(real("crewborg").iterdir())[:4]:
        [path] = shutil.copytree(folder, tmp_path / "in" / folder.name).glob("artifacts/*.zip")
        with zipfile.ZipFile(path) as archive:
            lines = [json.loads(line) for line in archive.read("telemetry.jsonl").splitlines()]
        marked = [line | {"event": f"{line['event']}.{MARK}", "data": {"why": f"{MARK} token=abc"}} for line in lines]
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("telemetry.jsonl", "\n".join(map(json.dumps, marked)))
    return tmp_path / "in"


def holding_the_mark(*folders):
    """The files under these folders that hold the word, compressed or not."""
    found = []
    for path in (path for folder in folders for path in folder.rglob("*") if path.is_file()):
        content = path.read_bytes()
        for start, unpack in ((b"\x1f\x8b", gzip.decompress), (b"\xfd7zXZ", lzma.decompress)):
            content = unpack(content) if content.startswith(start) else content
        found += [path] * (MARK.encode() in content)
    return found


def test_no_line_of_a_log_reaches_a_record_a_page_json_or_a_cache(work, private, tmp_path, monkeypatch):
    outside = tmp_path / "outside"
    (outside / "temporary").mkdir(parents=True)
    monkeypatch.setenv("XDG_CACHE_HOME", str(outside / "cache"))
    monkeypatch.setattr(tempfile, "tempdir", str(outside / "temporary"))
    declare(work, chatty={"query": "SELECT *, length(data->>'why') AS value, 1 AS per FROM log", "direction": "lower"})
    record = work.report("batch", private, "--policy", "crewborg", "--out", outside / "one.html")
    assert value(record, "chatty", policy=OLD) == len(f"{MARK} token=abc")
    assert MARK not in json.dumps(record) + work.last.out + work.last.err
    work.run("query", "--episodes", private, "--export", outside / "tables")
    told = work.run("episode", next(private.iterdir()), "--policy", "crewborg", "--json", outside / "facts.json")
    assert MARK in told.out
    work.spawn("mkdocs", "build", "--strict")
    assert any((work.root / ".cache").rglob("*"))
    assert holding_the_mark(work.root, outside) == []
    assert list((outside / "temporary").glob("crewrift-*")) == []


def test_an_error_that_quotes_a_log_is_only_printed_and_hides_credentials(work, private):
    declare(work, wrong={"query": "SELECT episode, slot, (data->>'why')::INT AS value FROM log"})
    said = work.run("batch", private, status=2).err
    assert f"Could not convert string '{MARK} token=[redacted]" in said
    assert holding_the_mark(work.root) == []
