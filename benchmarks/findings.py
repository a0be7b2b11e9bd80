"""How often a batch's findings are false, and how many episodes it takes to detect each planted fault.

    python -m benchmarks.findings PATH [--trials N] [--seed S]

PATH is the folder into which sample/causes.tar.xz was unpacked. docs/findings.md has the method and the results.
"""

import argparse
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from generator.measures.columns import Column, measure
from generator.measures.field import Field
from generator.measures.metrics import BUILT_IN
from generator.measures.seats import Seats
from generator.model.episode import Episode
from generator.model.tabulating import tabulate
from generator.model.timeline import Role
from generator.reports.batch.findings import FieldTests
from generator.sources.loading import load
from generator.stats import estimates
from generator.stats.comparisons import ALPHA, POWER, difference
from generator.stats.estimates import Fit
from generator.workers import in_processes

FAULT_FREE = ("case-03", "case-07", "case-10")
FAULTS: dict[str, tuple[Role, str, str]] = {
    "case-11": ("imposter", "passed_up_share", "Waits long before it kills"),
    "case-05": ("imposter", "witnessed_kill_rate", "Kills in company"),
    "case-12": ("imposter", "linger_ticks_mean", "Stays by the body"),
    "case-04": ("imposter", "lone_crew_share", "Keeps away from the crew"),
    "case-02": ("crew", "ghost_task_rate", "Does no tasks when dead"),
    "case-01": ("crew", "stall_share", "Gets stuck in one room"),
    "case-13": ("crew", "wrong_vote_rate", "Follows baseless accusations"),
    "case-06": ("crew", "report_rate", "Walks past bodies"),
    "case-08": ("crew", "missed_vote_rate", "Misses votes"),
}
"""For each set with one fault: the role that it acts in, the behaviour that shows it, and the fault."""

EPISODES = 100
"""In a batch."""
SUBJECT = "ordinary:v1"
ARM_SIZES = (10, 15, 20, 30, 40, 60, 80, 100, 150, 200, 300, 400, 600, 800, 1000, 1500, 2000, 3000, 5000)


@dataclass(frozen=True)
class Seating:
    """How a subject that is no different from the field is dealt into a batch."""

    label: str
    seats: int = 1
    events: bool = True
    imposter_share: float | None = None
    """How often its one seat is an imposter's. By default every seat is as likely as any other."""
    present_share: float = 1.0
    """The share of the games that it sits in."""


SEATINGS = (
    Seating("One seat"),
    Seating("One seat, imposter in half of the games", imposter_share=0.5),
    Seating("One seat, in 70% of the games", present_share=0.7),
    Seating("Three seats", seats=3),
    Seating("One seat, without events", events=False),
)


def read_sets(causes: Path, names: Sequence[str]) -> list[Episode]:
    return [episode for episode in load([causes / name for name in names], True, None).episodes if not episode.cause]


def false_findings(games: Sequence[Episode], trials: int, seed: int, seating: Seating) -> dict[str, float]:
    """The shares of batches with a `bad` finding, a bad `behaviour`, and `any` finding.

    The subject's seats are chosen at random, so it differs from the field only by chance.
    """
    rng, shown = np.random.default_rng(seed), []
    for _ in range(trials):
        batch = [_dealt(games[index], seating, rng) for index in rng.choice(len(games), EPISODES, replace=False)]
        seats = Seats(tabulate(batch))
        findings = FieldTests(seats, measure(seats), Field(seats, SUBJECT), [SUBJECT]).findings()
        bad = [finding.kind for finding in findings if not finding.good]
        shown.append((bool(bad), "behaviour" in bad, bool(findings)))
    return dict(zip(("bad", "behaviour", "any"), np.mean(shown, axis=0).tolist(), strict=True))


def _dealt(game: Episode, seating: Seating, rng: np.random.Generator) -> Episode:
    slots = rng.permutation(len(game.roles)).tolist()
    if seating.imposter_share is not None:
        role = "i" if rng.random() < seating.imposter_share else "c"
        slots = [slot for slot in slots if game.roles[slot] == role]
    own = slots[: seating.seats] if rng.random() < seating.present_share else []
    policies = tuple(SUBJECT if slot in own else policy for slot, policy in enumerate(game.policies))
    return replace(game, policies=policies, timeline=game.timeline if seating.events else None)


Arm = Callable[[int, np.random.Generator], Fit | None]
"""Draws so many episodes, and gives a metric over them."""


def recorded_arm(games: Sequence[Episode], role: Role, metric: str) -> Arm:
    """Draws with replacement from the games in which seat 0, the recordings' subject, had the role."""
    seats = Seats(tabulate(games))
    column, own = Column(BUILT_IN[metric], seats), ((seats.slot == 0) & seats.playing(role)).nonzero()[0]
    assert column.den is not None

    def draw(size: int, rng: np.random.Generator, den: estimates.Floats = column.den) -> Fit | None:
        chosen = rng.choice(own, size)
        return estimates.fit(np.arange(size), column.num[chosen], den[chosen], rate=column.metric.rate)

    return draw


def winning_arm(true_rate: float) -> Arm:
    return lambda size, rng: estimates.share(int(rng.binomial(size, true_rate)), size)


def episodes_needed(baseline: Arm, faulty: Arm, direction: int, trials: int, seed: int) -> int | None:
    """The smallest of ARM_SIZES at which the faulty arm tests as moved in that direction with a chance of POWER."""
    rng = np.random.default_rng(seed)
    for size in ARM_SIZES:
        gaps = (difference(baseline(size, rng), faulty(size, rng)) for _ in range(trials))
        if sum(bool(gap and gap.p < ALPHA and gap.direction == direction) for gap in gaps) >= POWER * trials:
            return size
    return None


def report(causes: Path, trials: int, seed: int) -> Iterator[str]:
    """The results, as the lines of two Markdown tables."""
    ordinary = read_sets(causes, FAULT_FREE)
    yield f"| The subject, in {trials:,} batches of {EPISODES} | Any bad finding | A bad behaviour | Any finding |"
    yield "|---|--:|--:|--:|"
    with in_processes(partial(false_findings, ordinary, trials, seed), SEATINGS) as results:
        for seating, shares in zip(SEATINGS, results, strict=True):
            yield f"| {seating.label} | {' | '.join(f'{share:.1%}' for share in shares.values())} |"

    yield "\n| Fault | Role | Behaviour | Episodes by the behaviour | True win rate | Episodes by wins |"
    yield "|---|---|---|--:|--:|--:|"
    for name, (role, metric, fault) in FAULTS.items():
        long_run = json.loads((causes / "truth" / f"{name}.json").read_text())["long_run"][role]
        rates = [long_run[key]["subject"]["win"]["mean"] for key in ("without_fault", "with_fault")]
        arms = [recorded_arm(games, role, metric) for games in (ordinary, read_sets(causes, [name]))]
        by_behaviour, by_wins = (
            f"{size:,}" if (size := episodes_needed(*pair, direction, trials // 2, seed)) else f"over {ARM_SIZES[-1]:,}"
            for pair, direction in ((arms, -BUILT_IN[metric].sign), (map(winning_arm, rates), -1))
        )
        yield f"| {fault} | {role} | `{metric}` | {by_behaviour} | {rates[0]:.0%} to {rates[1]:.0%} | {by_wins} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path)
    parser.add_argument("--trials", type=int, default=2000, help="batches for each way of seating the subject")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    for line in report(arguments.path, arguments.trials, arguments.seed):
        print(line, flush=True)


if __name__ == "__main__":
    main()
