"""How often a batch's findings are false, and how often they name a planted fault.

    python -m benchmarks.findings CAUSES [--real REAL] [--trials N] [--seed S]

CAUSES is the folder into which sample/causes.tar.xz was unpacked. REAL holds the sets of real play (`sound`, `bug-1`
to `bug-6` and `crewborg`) with 100 games each, of which sample/real has only a part. docs/findings.md has the method
and the results.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from generator.measures.columns import Column, MetricColumns, measure
from generator.measures.metrics import BUILT_IN
from generator.measures.scan import Sides, scan
from generator.measures.seats import Seats
from generator.model.episode import ROLES, Episode, policy_name
from generator.model.tabulating import tabulate
from generator.model.timeline import Role
from generator.reports.batch.findings import BatchPart, FieldTests, behaviour_findings
from generator.sources.loading import load
from generator.stats import estimates
from generator.stats.comparisons import ALPHA, POWER, difference
from generator.stats.estimates import Fit, Indexes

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

TRUE_WIN_RATES = {
    "case-11": (0.5933, 0.3307),
    "case-05": (0.5933, 0.2987),
    "case-12": (0.5933, 0.4993),
    "case-04": (0.5933, 0.4387),
    "case-02": (0.396, 0.2667),
    "case-01": (0.396, 0.3247),
    "case-13": (0.396, 0.3467),
    "case-06": (0.396, 0.4147),
    "case-08": (0.396, 0.36),
}
"""The subject's win rate in that role without the fault and with it, from at least 1,000 games that are not bundled."""

BUGS: dict[str, tuple[str, tuple[Role, ...], tuple[str, ...]]] = {
    "bug-1": ("Picks its farthest task", ("crew",),
              ("task_start_distance", "task_distance", "task_start_walk", "task_walk")),
    "bug-2": ("Lets go of tasks", ("crew",), ("abandoned_task_rate",)),
    "bug-3": ("Votes at once for the first seat", ROLES,
              ("vote_delay_mean", "first_vote_rate", "vote_at_first_seat_rate")),
    "bug-4": ("Reports its own kills", ("imposter",), ("self_report_rate",)),
    "bug-5": ("Follows the nearest player", ("crew",), ("close_share",)),
    "bug-6": ("Vents whoever is watching", ("imposter",), ("seen_vents_mean", "vent_frequency")),
}  # fmt: skip
"""For each set of real play with a bug: the bug, the roles that it acts in, and the behaviours that describe it."""

SIZES = (30, 100, 400)
"""Episodes in a batch."""
RECORDED_SUBJECTS = ("crewborg", "mybot")
SUBJECT = "ordinary:v1"
ARM_SIZES = (10, 15, 20, 30, 40, 60, 80, 100, 150, 200, 300, 400, 600, 800, 1000, 1500, 2000, 3000, 5000)


def read_sets(folder: Path, names: Sequence[str]) -> list[Episode]:
    return [episode for episode in load([folder / name for name in names], True, None).episodes if not episode.cause]


def false_behaviours(columns: MetricColumns, size: int, trials: int, seed: int, *, as_arms: bool = False) -> float:
    """The share of batches in which the scan finds anything, although the subject is no different from the field.

    In each game the subject is a seat that is drawn at random, as crew and as imposter by turns, and its teammates are
    the field. The recordings' own subjects sit out. With `as_arms`, half of the games are each arm of a comparison.
    """
    rng, seats, found = np.random.default_rng(seed), columns.seats, 0
    ordinary = ~seats.of([label for label in seats.labels if policy_name(label) in RECORDED_SUBJECTS])
    for _ in range(trials):
        games, pairs = rng.choice(seats.clean, size, replace=False), []
        for turn, role in enumerate(ROLES):
            side = (ordinary & seats.playing(role) & np.isin(seats.episode, games[turn::2])).nonzero()[0]
            ours = _one_in_each_game(seats, side, rng)
            theirs = np.setdiff1d(side, ours)
            if as_arms:
                ours, theirs = map(np.sort, np.array_split(rng.permutation(ours), 2))
            pairs.append(Sides(role, ours, theirs))
        found += any(scan(columns, pairs))
    return found / trials


def _one_in_each_game(seats: Seats, among: Indexes, rng: np.random.Generator) -> Indexes:
    shuffled = rng.permutation(among)
    return shuffled[np.unique(seats.episode[shuffled], return_index=True)[1]]


def false_outcomes(games: Sequence[Episode], trials: int, seed: int) -> float:
    """The share of batches of 100 with a finding on an outcome, when a random seat of each game is the subject."""
    rng, found = np.random.default_rng(seed), 0
    for _ in range(trials):
        batch = []
        for index in rng.choice(len(games), 100, replace=False):
            policies, slot = list(games[index].policies), rng.integers(len(games[index].policies))
            policies[slot] = SUBJECT
            batch.append(replace(games[index], policies=tuple(policies)))
        found += bool(FieldTests(_whole_batch(Seats(tabulate(batch)), SUBJECT), [SUBJECT]).outcome_findings())
    return found / trials


def _whole_batch(seats: Seats, subject: str) -> BatchPart:
    return BatchPart(measure(seats), subject, np.ones(len(seats), bool))


def detection_rate(
    games: Sequence[Episode], bug: str, size: int, trials: int, seed: int, *, plain: bool = False
) -> float:
    """The share of batches in which the first behaviour of a faulty role describes the bug.

    A batch is drawn with replacement from the bug's games. With `plain`, their snapshots are not used.
    """
    rng, (_, roles, describing), found = np.random.default_rng(seed), BUGS[bug], 0
    subject = next(label for label in games[0].policies if policy_name(label) in RECORDED_SUBJECTS)
    for _ in range(trials):
        tables = tabulate([games[index] for index in rng.integers(len(games), size=size)])
        if plain:
            tables = tables.with_episodes([replace(row, snapshots=None) for row in tables.episodes])
        first: dict[str, str] = {}
        for finding, _ in behaviour_findings([_whole_batch(Seats(tables), subject)], [subject]):
            first.setdefault(finding.role, finding.metric)
        leading = {first[role] for role in roles if role in first}
        found += bool(leading) and leading <= set(describing)
    return found / trials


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


def _false_findings(kinds: dict[str, list[Episode]], trials: int, seed: int) -> Iterator[str]:
    yield f"| Any behaviour found, in {trials:,} trials | {' | '.join(f'{size} episodes' for size in SIZES)} |"
    yield "|---|" + "--:|" * len(SIZES)
    for kind, games in kinds.items():
        columns = measure(Seats(tabulate(games)))
        for design, as_arms in (("a batch", False), ("two arms", True)):
            shares = (false_behaviours(columns, size, trials, seed, as_arms=as_arms) for size in SIZES)
            yield f"| {kind}, {design} | {' | '.join(f'{share:.1%}' for share in shares)} |"


def _bugs_found(real: Path, trials: int, seed: int) -> Iterator[str]:
    yield f"\n| Bug, in {trials:,} trials | 30 episodes | 100 episodes | 100, without snapshots |"
    yield "|---|--:|--:|--:|"
    for name, (bug, _, _) in BUGS.items():
        games = read_sets(real, [name])
        cases = ((30, False), (100, False), (100, True))
        rates = (detection_rate(games, name, size, trials, seed, plain=plain) for size, plain in cases)
        yield f"| {bug} | {' | '.join(f'{rate:.0%}' for rate in rates)} |"


def report(causes: Path, real: Path | None, trials: int, seed: int) -> Iterator[str]:
    """The results, as the lines of Markdown tables."""
    ordinary = read_sets(causes, FAULT_FREE)
    kinds = {"Scripted bots": ordinary + read_sets(causes, ["case-06"])}
    if real:
        kinds["Real play"] = read_sets(real, ["sound", "bug-1", "bug-3", "bug-4"])
    yield from _false_findings(kinds, trials, seed)
    yield f"\nAny outcome found, in batches of 100: {false_outcomes(ordinary, trials, seed):.1%}"
    if real:
        yield from _bugs_found(real, trials // 10, seed)

    yield "\n| Fault | Role | Behaviour | Episodes by the behaviour | True win rate | Episodes by wins |"
    yield "|---|---|---|--:|--:|--:|"
    for name, (role, metric, fault) in FAULTS.items():
        rates = TRUE_WIN_RATES[name]
        arms = [recorded_arm(games, role, metric) for games in (ordinary, read_sets(causes, [name]))]
        by_behaviour, by_wins = (
            f"{size:,}" if (size := episodes_needed(*pair, direction, trials, seed)) else f"over {ARM_SIZES[-1]:,}"
            for pair, direction in ((arms, -BUILT_IN[metric].sign), (map(winning_arm, rates), -1))
        )
        yield f"| {fault} | {role} | `{metric}` | {by_behaviour} | {rates[0]:.0%} to {rates[1]:.0%} | {by_wins} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path)
    parser.add_argument("--real", type=Path, metavar="REAL")
    parser.add_argument("--trials", type=int, default=400, help="for each figure; a tenth as many for each bug")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    for line in report(arguments.path, arguments.real, arguments.trials, arguments.seed):
        print(line, flush=True)


if __name__ == "__main__":
    main()
