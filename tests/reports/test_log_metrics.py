"""Metrics that count an event in each seat's telemetry."""

import json
import shutil
import zipfile

import pytest

from generator.sources.logs import telemetry as reading
from tests.reports.cases import OLD, column, declare, play

FLEES = {"log_event": "domain.post_kill_flee", "role": "imposter"}
PRIVATE = "private-thought"


def telemetry(flees, hides=0):
    events = ["tick", *["domain.post_kill_flee"] * flees, *["hide"] * hides, "domain.post_kill_flee_over"]
    return "".join(json.dumps({"tick": 5, "event": event, "data": {"why": PRIVATE}}) + "\n" for event in events)


def logged(into, text, role="imposter", **options):
    """A game in which the subject's seat left this log."""
    [folder] = play(into, 1, 0, role, **options)
    (folder / "logs").mkdir()
    (folder / "logs" / "policy_agent_0.log").write_text(text)
    return folder


def figure(record, key, role="imposter"):
    found = record["policies"][OLD][role]["metrics"][key]
    return found["value"], found["episodes"]


@pytest.mark.parametrize("many", [1, 10**9], ids=["in workers", "in one process"])
def test_a_seat_with_no_log_or_a_cut_one_is_unknown(work, batch, monkeypatch, many):
    monkeypatch.setattr(reading, "MANY_BYTES", many)
    declare(work, flees=FLEES)
    logged(batch, telemetry(3))
    logged(batch, telemetry(0))
    logged(batch, telemetry(9)[:-20])
    [zipped, _] = play(batch, 2, 0, "imposter")
    with zipfile.ZipFile(zipped / "policy_artifact_0.zip", "w") as archive:
        archive.writestr("telemetry.jsonl", telemetry(6))
    assert figure(work.report("batch", batch), "flees") == ((3 + 0 + 6) / 3, 3)
    assert "No count is taken from 1 of 4 logs" in work.last.err


def test_each_log_is_read_once_and_only_for_the_metrics_of_its_role(work, batch, monkeypatch):
    opened, open_log = [], reading.open_log
    monkeypatch.setattr(reading, "open_log", lambda path: opened.append(path) or open_log(path))
    hides = {"log_event": "hide", "role": "imposter"}
    declare(work, flees=FLEES, hides=hides, flees_a_kill=FLEES | {"per": "kills"})
    folder = logged(batch, telemetry(1, hides=5), results={"kills": column(4)})
    logged(batch, telemetry(7), "crew")
    record = work.report("batch", batch)
    assert opened == [folder / "logs" / "policy_agent_0.log"]
    assert [figure(record, key)[0] for key in ("flees", "hides", "flees_a_kill")] == [1, 5, 1 / 4]


def test_only_the_count_is_stored(work, batch):
    declare(work, flees=FLEES)
    logged(batch, telemetry(2), kills={0: 0})  # a flag gives it a page
    work.report("batch", batch)
    assert [name for name, content in work.files().items() if PRIVATE.encode() in content] == []
    assert work.query("SELECT slot, metric, value, per, log_event FROM own_metrics") == [
        {"slot": 0, "metric": "flees", "value": 2, "per": None, "log_event": "domain.post_kill_flee"}
    ]


def test_an_update_keeps_the_counts_of_logs_that_are_gone(work, batch):
    declare(work, flees=FLEES)
    gone, logless, cut, rewritten, _ = (logged(batch, telemetry(flees)) for flees in (1, 2, 4, 8, 16))
    first = work.report("batch", batch)
    shutil.rmtree(gone)
    shutil.rmtree(logless / "logs")
    (cut / "logs" / "policy_agent_0.log").write_text(telemetry(4)[:-20])
    (rewritten / "logs" / "policy_agent_0.log").write_text(telemetry(32))
    second = work.report("batch", batch)
    assert (second["name"], figure(second, "flees")) == (first["name"], ((1 + 2 + 4 + 32 + 16) / 5, 5))


def test_stored_counts_outlive_a_change_of_their_event_once_the_logs_are_gone(work, batch):
    declare(work, flees=FLEES)
    folders = [logged(batch, telemetry(flees)) for flees in (1, 5)]
    work.run("batch", batch, "--name", "r")
    for folder in folders:
        shutil.rmtree(folder / "logs")
    declare(work, flees=FLEES | {"log_event": "post_kill_flee"})
    for given in ([batch], []):
        work.run("batch", *given, "--name", "r")
        assert work.query("SELECT sum(value) AS flees FROM own_metrics") == [{"flees": 6}]
    declare(work, flees=FLEES)
    assert figure(work.report("batch", batch), "flees") == (3, 2)


def test_query_has_the_metrics_of_every_report_on_an_episode_once(work, batch):
    folder = logged(batch, telemetry(2, hides=3))
    (folder / "metrics.json").write_text(json.dumps({"follows": column(5, None), "undeclared": column(1)}))
    declare(work, flees=FLEES, follows={})
    work.run("batch", batch, "--name", "one")
    config = work.root / "mkdocs.yml"
    config.write_text(config.read_text().replace('"follows": {}', '"hides": {"log_event": "hide"}'))
    work.run("batch", batch, "--name", "two")
    rows = work.query("SELECT metric, value FROM own_metrics JOIN seats USING (episode, slot) ORDER BY ALL")
    assert [tuple(row.values()) for row in rows] == [("flees", 2), ("follows", 5), ("hides", 3)]


@pytest.mark.parametrize(("event", "said"), [("post_kill_fle", "Check its spelling"), ("hide", "No seat has a whole")])
def test_a_count_that_finds_nothing_is_pointed_out(work, batch, event, said):
    declare(work, mine={"log_event": event, "role": "crew" if event == "hide" else "imposter"})
    logged(batch, telemetry(2))
    assert said in work.run("batch", batch).err
