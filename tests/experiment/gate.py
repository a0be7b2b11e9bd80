"""Ways to run the gate and to read what it said."""

import json
import shutil

from tests.reports.cases import play

WINS = "--target", "win_rate:crew"


def gate(work, *args, opens):
    """Run `ab --gate`, and return the record. A gate that stays closed must say why in one sentence."""
    record = work.report("ab", *args, "--gate", status=int(not opens))
    assert (record["winner"] is not None, record["next"]["action"] == "ship") == (opens, opens)
    sentence = said(work)
    assert sentence.startswith("The gate is open" if opens else "The gate is closed: the decision")
    assert opens or "to meet that," in sentence or "opening it needs" in sentence
    return record


def said(work):
    return next(line for line in work.last.out.splitlines() if line.startswith("The gate is"))


def failed(record, arm=0):
    """The conditions that a candidate did not meet."""
    return [condition["name"] for condition in record["arms"][arm]["conditions"] if not condition["met"]]


def plan(work, text, name="plan"):
    path = work.root.parent / f"{name}.yml"
    path.write_text(text)
    return "--plan", path


def without_results(into, times, policy, status):
    folders = play(into, times, 0, policy=policy, request={"status": status})
    for folder in folders:
        (folder / "results.json").unlink()
    return folders


def request_of(into, size):
    path = into / f"xreq_{into.name}.request.json"
    path.write_text(json.dumps({"id": f"xreq_{into.name}", "episode_count": size}))
    return path


def delete(folders):
    for folder in folders:
        shutil.rmtree(folder)


def write_log(folder, events, first_tick=0):
    """Seat 0's telemetry."""
    lines = [json.dumps({"tick": tick, "event": event}) for tick, event in enumerate(events, first_tick)]
    (folder / "logs").mkdir(exist_ok=True)
    (folder / "logs" / "policy_agent_0.log").write_text("\n".join(lines) + "\n")
