"""Whole processes, timed beside their baselines."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tests.support.cli import environment

ROUNDS = 5
_READ = """
import json, sys
from pathlib import Path
for root in sys.argv[1:]:
    for folder in Path(root).iterdir():
        %s
"""
_BOTH_FILES = (
    _READ % 'json.loads((folder / "episode.json").read_text()); json.loads((folder / "results.json").read_text())'
)
_EVERY_EVENT = _READ % '[json.loads(line) for line in (folder / "events.jsonl").open()]'


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


@dataclass(frozen=True)
class Result:
    work: str
    ours: float
    baseline: float
    most: float
    """The goal, as a ratio."""
    unit: str = "s"

    def row(self) -> str:
        ratio = self.ours / self.baseline
        digits = 2 if self.unit == "s" else 0
        ours, baseline = (f"{value:,.{digits}f} {self.unit}" for value in (self.ours, self.baseline))
        met = "yes" if ratio <= self.most else "no"
        return f"| {self.work} | {ours} | {baseline} | {ratio:.2f} | {self.most:.2f} | {met} |"


def run(folder: Path, *command: object) -> Cost:
    folder.mkdir(parents=True, exist_ok=True)
    start = time.perf_counter()
    with (folder.parent / "output.log").open("w+") as log:
        process = subprocess.Popen(list(map(str, command)), cwd=folder, env=environment(), stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, status
        if status:
            log.seek(0)
            raise SystemExit(f"{command} failed:\n{log.read()[-3000:]}")
    return Cost(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def paired(*runs: Callable[[], Cost], rounds: int = ROUNDS) -> list[Cost]:
    """Each run's median over alternating rounds, after one round that warms the disk cache."""
    costs = zip(*[[one() for one in runs] for _ in range(rounds + 1)][1:], strict=True)
    return [Cost(statistics.median(c.seconds for c in own), max(c.megabytes for c in own)) for own in costs]


def read_loop(scratch: Path, *roots: Path) -> Cost:
    return run(scratch / "cwd", sys.executable, "-c", _BOTH_FILES, *roots)


def event_loop(scratch: Path, root: Path) -> Cost:
    return run(scratch / "cwd", sys.executable, "-c", _EVERY_EVENT, root)


def imports(scratch: Path) -> Cost:
    return run(scratch / "cwd", sys.executable, "-c", "import numpy, scipy.special, jinja2, yaml, msgspec")
