"""What the tests of this layer share."""

import json
import shutil
from collections import Counter

from tests.support.recordings import truths

SETS = {
    "league": 112,
    "league-reward": 78,
    "league-win01": 22,
    "ab-base": 80,
    "ab-cand": 80,
    "scenarios": 15,
    "faults": 15,
    "faults-reward": 3,
    "live-server": 1,
}
"""The clean episodes in each recorded set."""

LOST_AS_CREW = "league/20260810T0650_1027c4d1"
"""crewborg:v70, in seat 3, votes for seat 2 in the first meeting and is killed by seat 5 at tick 8763."""


def case(recordings, name, among="faults"):
    """The folder and the truth of the first recording of this case."""
    return next((recordings / among / key, t) for key, t in truths(recordings, among).items() if t["case"] == name)


def copy(folder, into, name=None):
    return shutil.copytree(folder, into / (name or folder.name))


def facts(work, *args, **options):
    """What `episode --json` writes."""
    return work.report("episode", *args, **options)


def causes(record):
    return {item["episode_dir"]: item["cause"] for item in record["episodes"]["excluded"]}


def seats(record):
    """Each policy's (seats as crew, seats as imposter)."""
    return {label: (row["crew"]["seats"], row["imposter"]["seats"]) for label, row in record["policies"].items()}


def seats_and_wins(record):
    """Each policy's (seats, wins) in each role."""
    policies = record["policies"].items()
    return {
        label: [(row[role]["seats"], row[role]["wins"]) for role in ("crew", "imposter")] for label, row in policies
    }


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def row(tick, key, player=-1, **value):
    return {"ts": tick, "player": player, "key": key, "value": value}


def whole_game(*rows, end=9000):
    """The rows, within a game that runs from tick 100 to `end`."""
    over = [row(end, "phase", phase="GameOver"), row(end, "trace_complete", complete=True)]
    return [row(100, "phase", phase="Playing"), *rows, *over]


def meeting(tick, votes, chat=()):
    """Seat 0 presses the button; `votes` maps voter to target."""
    return [
        row(tick, "phase", phase="Voting"),
        row(tick, "vote_called_button", 0),
        *(row(tick + 1, "chat", slot, text=text) for slot, text in chat),
        *(row(tick + 2, "vote_cast", voter, target_slot=target) for voter, target in votes.items()),
        row(tick + 3, "phase", phase="VoteResult"),
        row(tick + 4, "phase", phase="Playing"),
    ]


def read_rows(folder):
    return [json.loads(line) for line in (folder / "events.jsonl").read_text().splitlines()]


def save_rows(folder, rows):
    """Write made-up events as those of the folder's game, which they are only if they agree with its results.

    So the results get the rows' kills, and the rows get the tasks of the results, on the first tick of play.
    """
    rows, path = list(rows), folder / "results.json"
    if path.exists() and row(100, "phase", phase="Playing") in rows:
        results, play = json.loads(path.read_text()), rows.index(row(100, "phase", phase="Playing")) + 1
        counted = Counter((each["key"], each.get("player")) for each in rows)
        tasks = [max(done, counted["completed_task", slot]) for slot, done in enumerate(results["tasks"])]
        edit(path, tasks=tasks, kills=[counted["kill", slot] for slot in range(len(tasks))])
        for slot, done in enumerate(tasks):
            rows[play:play] = [row(100, "completed_task", slot)] * (done - counted["completed_task", slot])
    return write_rows(folder, rows)


def write_rows(folder, rows):
    """Write exactly these rows as the folder's events."""
    with (folder / "events.jsonl").open("w") as stream:
        stream.writelines(json.dumps(row) + "\n" for row in rows)
    return folder
