"""How often the gate opens for a careless user and for a fair run, and how many games a staged plan saves.

    python -m benchmarks.gate PATH [PART...] [--trials N] [--seed S]

PATH is a folder of episodes, from which games are drawn with replacement. The parts are careless, released (the same
histories under 0.2.0), fair and stages. The same seed gives the same figures on any number of cores.
"""

import argparse
import json
import subprocess
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from zlib import crc32

import numpy as np

from benchmarks.calibration import read_games
from benchmarks.dealing import Dealer
from benchmarks.gate import trials
from benchmarks.gate.histories import history
from benchmarks.released import LAST_RELEASE, released_bin
from generator.model.episode import Episode
from generator.workers import in_processes

_TRIALS_A_JOB = 50
SIZES = (100, 400)

Job = Callable[[Sequence[Episode], np.random.Generator, int], list[trials.Figures]]
"""Runs some trials of one case."""
Row = tuple[str, str, str]
"""A case, its figure and its bound."""


def _dealt(trial: Callable[[Dealer], trials.Figures], games, rng, count: int) -> list[trials.Figures]:
    dealer = Dealer(games, rng)
    return [trial(dealer) for _ in range(count)]


def _careless(size: int, games, rng, count: int) -> list[trials.Figures]:
    found = []
    for _ in range(count):
        looks = enumerate(trials.looks_of(games, history(games, size, rng)))
        opened_at = next((step for step, judged in looks if judged.winner is not None), None)
        found.append({"opens": opened_at is not None, "at once": opened_at == 0})
    return found


def _careless_released(python: Path, path: Path, size: int, games, rng, count: int) -> list[trials.Figures]:
    histories = "\n".join(json.dumps(history(games, size, rng)) for _ in range(count))
    command = [python, "-I", Path(__file__).with_name("released.py"), path]
    done = subprocess.run(command, input=histories, stdout=subprocess.PIPE, text=True, check=True)
    return [{"opens": line == "1"} for line in done.stdout.split()]


def _run(work: tuple[Job, Sequence[Episode], list[int], int]) -> list[trials.Figures]:
    job, games, seed, count = work
    return job(games, np.random.default_rng(seed), count)


class Benchmark:
    def __init__(self, path: Path, count: int, seed: int) -> None:
        self._path, self._games, self._count, self._seed = path, read_games(path), count, seed

    def _means(self, case: str, job: Job) -> trials.Figures:
        """Each figure's mean over the trials. Cases with the same name get the same random numbers."""
        starts = range(0, self._count, _TRIALS_A_JOB)
        work = [
            (job, self._games, [self._seed, crc32(case.encode()), start], min(_TRIALS_A_JOB, self._count - start))
            for start in starts
        ]
        with in_processes(_run, work) as results:
            found = [figures for part in results for figures in part]
        return {key: fmean(figures[key] for figures in found) for key in found[0]}

    def _of(self, trial: Callable[..., trials.Figures], **options: float) -> trials.Figures:
        return self._means(f"{trial.__name__} {options}", partial(_dealt, partial(trial, **options)))

    def careless(self) -> Iterator[Row]:
        for size in SIZES:
            means = self._means(f"careless {size}", partial(_careless, size))
            figure = f"{means['opens']:.1%}, of which {means['at once']:.1%} at the first look"
            yield f"A careless user, {size} per arm: the gate ever opens", figure, "at most 4.5%"

    def released(self) -> Iterator[Row]:
        python = released_bin(LAST_RELEASE) / "python"
        for size in SIZES:
            means = self._means(f"careless {size}", partial(_careless_released, python, self._path, size))
            yield f"The same histories under 0.2.0, {size} per arm", f"{means['opens']:.1%}", ""

    def fair(self) -> Iterator[Row]:
        for lost in (0.04, 0.15, 0.3):
            opens = self._of(trials.fair_run, lost=lost)["opens"]
            yield f"A fair run with a large gain and {lost:.0%} lost: the gate opens", f"{opens:.1%}", "at least 92%"
        means = self._of(trials.reused_baseline)
        yield "A gain of 15 points wins on a reused baseline", f"{means['reused']:.1%}", f"{means['fresh']:.1%} unused"

    def stages(self) -> Iterator[Row]:
        by_gain = [self._of(trials.staged, gains=gains) for gains in (0, 1, 2)]
        yield "Stages, identical policies, two arms: ships", f"{by_gain[0]['ships']:.1%}", "at most 3.5%"
        yield "The same with five arms", f"{self._of(trials.staged, candidates=4)['ships']:.1%}", "at most 3.5%"
        for label, means in zip(("No gain", "The gain that 400 games find", "Twice that"), by_gain, strict=True):
            yield f"{label}: ships, and games per arm", f"{means['ships']:.1%}, {means['games']:.0f}", ""
        power = self._of(trials.fixed)["ships"]
        size = trials.fixed_size_with_power(by_gain[1]["ships"], power)
        yield "A fixed run of 400 ships that gain; the size with the stages' power", f"{power:.1%}; {size:.0f}", ""
        yield "Games played, against that size", f"{fmean(m['games'] for m in by_gain) / size:.2f}", "at most 0.65"
        yield (
            "A harm of 10 points ships past a guard of 5",
            f"{self._of(trials.hidden_harm)['ships']:.1%}",
            "at most 12%",
        )


PARTS = ("careless", "released", "fair", "stages")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help="default: all")
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if not options.path.is_dir() or options.trials < 1 or set(options.parts) - set(PARTS):
        parser.error(f"give a folder of episodes, at least one trial, and any of the parts {', '.join(PARTS)}")
    benchmark = Benchmark(options.path, options.trials, options.seed)
    print(f"{options.trials:,} trials per case, seed {options.seed}.\n\n| Case | Figure | Bound |\n|---|--:|---|")
    for part in options.parts or PARTS:
        for row in getattr(benchmark, part)():
            print(f"| {' | '.join(row)} |", flush=True)
