"""Whole processes, timed beside their baselines."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tests.support.cli import BIN, environment

ROUNDS = 5
_READING_LOOP = """
import json, sys
from pathlib import Path
for root in sys.argv[1:]:
    for folder in Path(root).iterdir():
        json.loads((folder / "episode.json").read_text())
        json.loads((folder / "results.json").read_text())
"""
_EVENTS_LOOP = """
import json, sys
from pathlib import Path
for folder in Path(sys.argv[1]).iterdir():
    with (folder / "events.jsonl").open() as lines:
        for line in lines:
            json.loads(line)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


@dataclass(frozen=True)
class Result:
    work: str
    ours: float
    baseline: float
    most: float | None
    """The goal, as a ratio, where there is one."""
    unit: str = "s"

    def row(self) -> str:
        ratio = self.ours / self.baseline
        digits = 2 if self.unit == "s" else 0
        ours, baseline = (f"{value:,.{digits}f} {self.unit}" for value in (self.ours, self.baseline))
        goal = "– | –" if self.most is None else f"{self.most:.2f} | {'yes' if ratio <= self.most else 'no'}"
        return f"| {self.work} | {ours} | {baseline} | {ratio:.2f} | {goal} |"


def run(folder: Path, *command: object) -> Cost:
    folder.mkdir(parents=True, exist_ok=True)
    env = environment({"PYTHONDONTWRITEBYTECODE": ""})  # an installed package has its bytecode
    if Path(str(command[0])).parent != BIN:  # an earlier release must not import this one's code
        env.pop("PYTHONPATH", None)
    start = time.perf_counter()
    with (folder.parent / "output.log").open("w+") as log:
        process = subprocess.Popen(list(map(str, command)), cwd=folder, env=env, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, status
        if status:
            log.seek(0)
            raise SystemExit(f"{command} failed:\n{log.read()[-3000:]}")
    return Cost(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def paired(*runs: Callable[[], Cost], rounds: int = ROUNDS) -> list[Cost]:
    """Each run's median over alternating rounds, after one round that warms the disk cache."""
    os.sync()  # or the system writes the new inputs to disk during the first rounds, on a core that a command needs
    costs = zip(*[[one() for one in runs] for _ in range(rounds + 1)][1:], strict=True)
    return [Cost(statistics.median(c.seconds for c in own), max(c.megabytes for c in own)) for own in costs]


def read_loop(scratch: Path, *roots: Path) -> Cost:
    """The least that a user's script does: parse each episode's two files."""
    return run(scratch / "cwd", sys.executable, "-c", _READING_LOOP, *roots)


def events_loop(scratch: Path, root: Path) -> Cost:
    """The least that a user's script does with events: parse each of their lines."""
    return run(scratch / "cwd", sys.executable, "-c", _EVENTS_LOOP, root)
