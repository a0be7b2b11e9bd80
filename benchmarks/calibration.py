"""How often a comparison is wrong, and how often it finds a real change.

    python -m benchmarks.calibration PATH [--trials N] [--seed S]

PATH is league-seats.csv or any folder of episodes. Each arm draws real games with replacement and renames some seats
as the subject, so the versions are identical unless a case says otherwise, and any verdict between them is false.
The same seed gives the same figures on any number of cores. It exits 1 if a figure is clearly past its bound.
"""

import argparse
import math
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from zlib import crc32

import numpy as np

from benchmarks.dealing import EPISODES, Dealer, version
from benchmarks.league_seats import clean_games
from generator.experiment.arms import Arm
from generator.experiment.judging import JudgedRun, judge
from generator.experiment.results import Delta
from generator.experiment.rules import read_rules
from generator.garbage import free_finished_work
from generator.model.episode import Episode
from generator.reports.comparison.answering import metrics_of
from generator.reports.evidence import Evidence
from generator.sources.loading import load
from generator.workers import in_processes
from tests.support.recordings import unpack

TARGET = "win_rate:crew"
GAIN = 0.15
FAULT_FREE = ("case-03", "case-07", "case-10")
"""The bundled sets with events in which no fault was planted."""
DEFAULT_TRIALS = 750
_TRIALS_A_JOB = 250

Seen = Mapping[str, bool]
"""Whether each thing happened in one trial. A thing that could not have is left out."""


def judged(arms: Sequence[list[Episode]], *target_sets: Sequence[str]) -> list[JudgedRun]:
    """What `ab` makes of these arms under each set of targets."""
    evidence = Evidence.of(arms)
    compared = [Arm(evidence.seats, evidence.columns, number, [version(number)]) for number in range(len(arms))]
    return [judge(compared, read_rules(targets, None, metrics_of(evidence))) for targets in target_sets]


def _has_verdict(deltas: Sequence[Delta]) -> bool:
    return any(delta.verdict in ("improved", "regressed") for delta in deltas)


def identical(dealer: Dealer, held: int | None) -> Seen:
    """`held` is the subject's seats a game, or None for one seat each in the same games."""
    arms = [dealer.arm(number, held) for number in (0, 1)] if held else [dealer.shared_games()] * 2
    aimed, unaimed = (judgement.candidates[0] for judgement in judged(arms, [TARGET], []))
    seen = {
        "target": _has_verdict([delta for delta in aimed.deltas if delta.target]),
        "better": aimed.decision == "better",
        "any": _has_verdict(aimed.deltas),
        "any, no target": _has_verdict(unaimed.deltas),
        "better, no target": unaimed.decision == "better",
        "watch": any(delta.watch for delta in aimed.deltas),
        "confounded": aimed.decision == "confounded",
        "held": bool(aimed.holds),
    }
    for delta in aimed.deltas:
        name, own = f"{delta.metric}:{delta.role}", delta.estimates[0].ci
        if delta.ci:
            seen[f"change {name}"] = delta.ci[0] <= 0 <= delta.ci[1]
        if own and (true := dealer.truth.get(delta.metric_role)) is not None:
            seen[f"value {name}"] = own[0] <= true <= own[1]
    return seen


def two_rosters(dealer: Dealer, gain: float = 0) -> Seen:
    """The baseline wins 60% as crew against one roster and 5% against another. The candidate gets more easy games."""
    arms = [
        dealer.against("easy", 7, dealer.arm_winning(number, 0.6 + number * gain, easy))
        + dealer.against("hard", 7, dealer.arm_winning(number, 0.05 + number * gain, hard))
        for number, (easy, hard) in enumerate(((30, 70), (70, 30)))
    ]
    [judgement] = judged(arms, [TARGET])
    return {"better": judgement.candidates[0].decision == "better"}


def with_events(dealer: Dealer) -> Seen:
    """Every outcome that events add is tested too."""
    aimed, unaimed = judged([dealer.arm_of(number, "crewborg") for number in (0, 1)], [TARGET], [])
    return {
        "harm": aimed.candidates[0].decision in ("worse", "mixed"),
        "harm, no target": unaimed.candidates[0].decision in ("worse", "mixed"),
    }


def rotating(dealer: Dealer, pool: int, sizes: tuple[int, int]) -> Seen:
    """Both arms draw their opponents from one pool."""
    arms = [dealer.against("rival", pool, dealer.arm(number, size=size)) for number, size in enumerate(sizes)]
    [judgement] = judged(arms, [TARGET])
    return {"confounded": judgement.candidates[0].decision == "confounded"}


def sweep(dealer: Dealer, arms: int, gain: float = 0) -> Seen:
    """The last candidate wins `gain` more as crew, and the other arms are identical."""
    usual = dealer.truth["win_rate", "crew"]
    dealt = [dealer.arm_winning(number, usual + gain * (number == arms - 1)) for number in range(arms)]
    [judgement] = judged(dealt, [TARGET])
    delta = next(delta for delta in judgement.candidates[-1].deltas if delta.target)
    return {
        "winner": judgement.winner is not None,
        "right winner": judgement.winner == arms - 2,
        "found": delta.verdict == "improved",
    }


@dataclass(frozen=True)
class Figure:
    """How often something happened, and the bound on that."""

    key: str
    label: str
    most: float | None = None
    least: float | None = None


_IDENTICAL = (
    Figure("target", "False target verdict", most=0.06),
    Figure("better", "False `better`", most=0.035),
    Figure("any", "Any false verdict", most=0.09),
    Figure("any, no target", "Any false verdict, no target", most=0.05),
    Figure("better, no target", "False `better`, no target", most=0.035),
    Figure("watch", "A possible harm"),
    Figure("confounded", "Called `confounded`", most=0.01),
    Figure("held", "A warning that closes the gate"),
    Figure("change ", "Coverage of a change's interval, worst metric", least=0.93),
    Figure("value ", "Coverage of a value's interval, worst metric", least=0.93),
)
_GAINING = f"crew wins up {100 * GAIN:.0f} points"


@dataclass(frozen=True)
class Case:
    title: str
    trial: Callable[[Dealer], Seen]
    figures: tuple[Figure, ...]
    needs_events: bool = False


def cases() -> list[Case]:
    seats = {1: "1 seat", 3: "3 seats", 8: "8 seats", None: "a seat each in the same games"}
    pools = (9, (100, 100)), (40, (20, 20)), (40, (30, 200)), (200, (100, 100))
    return [
        *(Case(f"Identical, {name}", partial(identical, held=held), _IDENTICAL) for held, name in seats.items()),
        Case("Identical, on two rosters in unequal shares", two_rosters, (Figure("better", "False `better`", 0.035),)),
        Case(
            "Identical, with events",
            with_events,
            (Figure("harm", "`worse` or `mixed`", 0.09), Figure("harm, no target", "The same, no target", 0.09)),
            needs_events=True,
        ),
        *(
            Case(
                f"Opponents from one pool of {pool}, {sizes[0]} and {sizes[1]} games",
                partial(rotating, pool=pool, sizes=sizes),
                (Figure("confounded", "Called `confounded`", 0.01),),
            )
            for pool, sizes in pools
        ),
        *(
            Case(f"{n} identical arms", partial(sweep, arms=n), (Figure("winner", "A winner", 0.035),))
            for n in (2, 4, 8)
        ),
        Case(f"2 arms, {_GAINING}", partial(sweep, arms=2, gain=GAIN), (Figure("found", "Found", least=0.43),)),
        Case(f"Two rosters, {_GAINING}", partial(two_rosters, gain=GAIN), (Figure("better", "`better`"),)),
        Case(
            f"4 arms, one with {_GAINING}",
            partial(sweep, arms=4, gain=GAIN),
            (Figure("right winner", "That arm wins"), Figure("winner", "Any arm wins")),
        ),
    ]


@dataclass
class Outcome:
    """How many trials showed each thing, of how many could have."""

    shown: Counter[str] = field(default_factory=Counter)
    chances: Counter[str] = field(default_factory=Counter)

    def share(self, figure: Figure) -> tuple[float, int]:
        """The share of trials, and their number. A key that ends in a space stands for the worst that starts so."""
        keys = [key for key in self.chances if key.startswith(figure.key)] if figure.key[-1] == " " else [figure.key]
        return min((self.shown[key] / self.chances[key], self.chances[key]) for key in keys)

    def is_clearly_past(self, figure: Figure) -> bool:
        """Whether the figure is past its bound by more than two standard errors of so many trials."""
        (share, trials), bound = self.share(figure), figure.most or figure.least
        if bound is None:
            return False
        return (share - bound if figure.most else bound - share) > 2 * math.sqrt(bound * (1 - bound) / trials)


def run(job: tuple[Case, Sequence[Episode], int, Sequence[int]]) -> Outcome:
    """A case, its games, the number of trials, and the seed."""
    case, games, trials, seed = job
    dealer, outcome = Dealer(games, np.random.default_rng([*seed, crc32(case.title.encode())])), Outcome()
    for _ in range(trials):
        seen = case.trial(dealer)
        outcome.shown.update({key: int(happened) for key, happened in seen.items()})
        outcome.chances.update(seen.keys())
        free_finished_work()
    return outcome


def outcomes(games: Sequence[Episode], planted: Path, trials: int, seed: int) -> Iterator[tuple[Case, Outcome]]:
    """Every case's outcome, worked out on every core. `planted` holds the fault-free sets."""
    every = cases()
    eventful = fault_free_games(planted)
    sizes = [min(_TRIALS_A_JOB, trials - done) for done in range(0, trials, _TRIALS_A_JOB)]
    jobs = [(c, eventful if c.needs_events else games, n, (seed, part)) for c in every for part, n in enumerate(sizes)]
    with in_processes(run, jobs) as results:
        for case in every:
            parts = [next(results) for _ in sizes]
            yield case, Outcome(sum((p.shown for p in parts), Counter()), sum((p.chances for p in parts), Counter()))


def read_games(path: Path) -> list[Episode]:
    """The clean games of a folder or of league-seats.csv, without events."""
    if path.is_file():
        return clean_games(path)
    return [episode for episode in load([path], False, None).episodes if episode.cause is None]


def fault_free_games(planted: Path) -> list[Episode]:
    return [e for e in load([planted / name for name in FAULT_FREE], True, None).episodes if e.cause is None]


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path)
    parser.add_argument("--trials", type=int, default=DEFAULT_TRIALS)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args(arguments)
    games = read_games(options.path) if options.path.exists() else []
    if not games or options.trials < 1:
        sys.exit(f"Give at least one trial, and clean games: {options.path} has {len(games)}.")
    print(f"{len(games):,} clean games, {EPISODES} per arm, {options.trials:,} trials per case, seed {options.seed}.")
    print(f"The target is {TARGET}.\n\n| Case | Figure | Share | Bound |\n|---|---|--:|---|")
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        for case, outcome in outcomes(games, unpack(folder, ["causes"]), options.trials, options.seed):
            for figure in case.figures:
                limits = {"at most": figure.most, "at least": figure.least}
                bound = "".join(f"{words} {limit:.1%}" for words, limit in limits.items() if limit)
                is_past = outcome.is_clearly_past(figure)
                missed |= is_past
                cells = case.title, figure.label, f"{outcome.share(figure)[0]:.2%}", bound + ": MISSED" * is_past
                print(f"| {' | '.join(cells)} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
