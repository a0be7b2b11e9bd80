"""Arms whose figures are plain arithmetic, and ways to read a record."""

import json

from tests.support.games import RIVALS, SUBJECT, game

OLD, NEW = SUBJECT, "crewborg:v71"


def play(into, wins, losses, role="crew", *, policy=OLD, held=1, rivals=RIVALS, **options):
    """Games in which the policy holds the first `held` seats, all in this role."""
    other = "imposter" if role == "crew" else "crew"
    table = {"policies": (*[policy] * held, *rivals)[:8], "imposters": (6, 7) if role == "crew" else (0, 1)}
    return [game(into, winner=winner, **table | options) for winner in [role] * wins + [other] * losses]


def column(first, rest=0):
    """An array of results.json in which only seat 0 stands out."""
    return [first, *[rest] * 7]


def delta(record, metric, role="crew"):
    return next(d for d in record["deltas"] if (d["metric"], d["role"]) == (metric, role))


def verdicts(record):
    return {(d["metric"], d["role"]): d["verdict"] for d in record["deltas"] if d["verdict"] not in ("noise", "n/a")}


def value(record, metric, role="crew", policy=OLD):
    return record["policies"][policy][role]["metrics"][metric]["value"]


def found(record):
    """A batch's findings, each as its role, its metric and whether it is good."""
    return [(finding["role"], finding["metric"], finding["good"]) for finding in record["findings"]]


def flags(record):
    return {item["episode_dir"]: item["flags"] for item in record["flagged"]}


def with_flag(record, flag):
    return {item["episode_dir"] for item in record["flagged"] if flag in item["flags"]}


def names(folders):
    return {folder.name for folder in folders}


def declare(work, **metrics):
    """Start an archive that declares these metrics of the user's own."""
    work.run("init")
    config = work.root / "mkdocs.yml"
    config.write_text(config.read_text().replace("  crewrift:\n", f"  crewrift:\n    metrics: {json.dumps(metrics)}\n"))


def headline(work):
    """The first sentences of the report that was made last, as the terminal got them."""
    return work.last.out.splitlines()[2]


def check(record, metric, kind, arm=0):
    return next(c for c in record["arms"][arm]["checks"] if (c["metric"], c["kind"]) == (metric, kind))
