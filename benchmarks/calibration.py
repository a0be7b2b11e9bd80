"""How often an A/B run is wrong, and how often it finds a real change.

    python -m benchmarks.calibration PATH [--trials N] [--seed S]

PATH is league-seats.csv or any folder of episodes. Each arm draws real games with replacement and renames some seats,
chosen at random, as the subject. So the two versions are identical, and any verdict between them is false.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from benchmarks.league_seats import clean_games
from generator.measures.columns import measure
from generator.measures.seats import Seats
from generator.model.episode import ROLES, Episode
from generator.model.tabulating import tabulate
from generator.reports.comparison import arms
from generator.reports.comparison.verdicts import Judgement, judge
from generator.reports.question import Evidence
from generator.sources.loading import load

EPISODES = 100
"""Clean ones, in each arm."""
TARGET = "win_rate:crew"
GAIN = 0.15
MISSED_VOTE, DEAD_GAME = 0.05, 0.04
"""Invented chances, so that all nine tests have something to be wrong about."""
BASE, CAND = "calibrated:v1", "calibrated:v2"


@dataclass
class ArmInput:
    policy: str
    episodes: list[Episode]


def run_of(*given: ArmInput) -> arms.Run:
    return arms.Run(Evidence([arm.episodes for arm in given]), [arm.policy for arm in given])


@dataclass
class Outcome:
    """How many trials showed each thing, of how many could have."""

    shown: Counter[str] = field(default_factory=Counter)
    chances: Counter[str] = field(default_factory=Counter)

    def note(self, key: str, happened: bool) -> None:
        self.shown[key] += happened
        self.chances[key] += 1

    def __getitem__(self, key: str) -> float:
        return self.shown[key] / self.chances[key]

    def worst(self, prefix: str) -> tuple[float, str]:
        return min((self[key], key.removeprefix(prefix)) for key in self.chances if key.startswith(prefix))


class Dealer:
    def __init__(self, games: Sequence[Episode], rng: np.random.Generator) -> None:
        self.rng = rng
        self.games = [self._with_missed_votes(game) for game in games]
        self.seats = Seats(tabulate(self.games))
        self.sizes = np.array([len(game.roles) for game in self.games])
        self.truth: dict[tuple[str, str], float] = {
            (key, role): fitted.value
            for key, column in measure(self.seats).items()
            for role in ROLES
            if (fitted := column.fit(self.seats.playing(role).nonzero()[0]))
        }

    def _with_missed_votes(self, game: Episode) -> Episode:
        if game.results.vote_timeout:
            return game
        missed = (self.rng.random(len(game.roles)) < MISSED_VOTE).astype(int).tolist()
        return replace(game, results=replace(game.results, vote_timeout=tuple(missed)))

    def arm(self, policy: str, held: int) -> ArmInput:
        games = self.rng.integers(len(self.games), size=EPISODES)
        order = self.rng.random((EPISODES, self.sizes.max()))
        order[np.arange(order.shape[1]) >= self.sizes[games, None]] = 1  # past the end of a smaller game
        return self._arm(policy, games.tolist(), order.argsort()[:, :held].tolist())

    def shared_arms(self) -> tuple[ArmInput, ArmInput]:
        """Both versions in the same games, with a seat each."""
        arm = self.arm(BASE, 2)
        episodes = []
        for game, last in zip(arm.episodes, self.rng.integers(-1, 1, len(arm.episodes)).tolist(), strict=True):
            policies = list(game.policies)
            policies[[slot for slot, policy in enumerate(policies) if policy == BASE][last]] = CAND
            episodes.append(replace(game, policies=tuple(policies)))
        return ArmInput(BASE, episodes), ArmInput(CAND, episodes)

    def stronger_arm(self, policy: str) -> ArmInput:
        """One seat, which wins GAIN more often as crew and is unchanged as imposter."""
        seats, rate = self.seats, self.truth["win_rate", "crew"]
        crew = np.where(seats["won"] == 1, (rate + GAIN) / rate, (1 - rate - GAIN) / (1 - rate))
        weights = np.where(seats.crew, crew, 1)
        chosen = self.rng.choice(len(seats), EPISODES, p=weights / weights.sum())
        return self._arm(policy, seats.episode[chosen].tolist(), seats.slot[chosen, None].tolist())

    def _arm(self, policy: str, games: list[int], slots: list[list[int]]) -> ArmInput:
        episodes = []
        for number, (index, held) in enumerate(zip(games, slots, strict=True)):
            game = self.games[index]
            policies = list(game.policies)
            for slot in held:
                if slot < len(policies):
                    policies[slot] = policy
            episodes.append(replace(game, identity=f"{policy} {number}", policies=tuple(policies)))
        for game in episodes[: self.rng.binomial(EPISODES, DEAD_GAME)]:
            culprit = int(self.rng.integers(len(game.policies)))
            dead = replace(game, identity=f"{game.identity} dead", cause="disconnect_timeout", at_fault=(culprit,))
            episodes.append(dead)
        return ArmInput(policy, episodes)


def _has_verdict(judged: Judgement, target_only: bool = False) -> bool:
    return any(
        delta.verdict in ("improved", "regressed")
        for delta in judged.deltas
        if delta.target or (not target_only and judged.metrics[delta.metric].family == "core")
    )


def identical(dealer: Dealer, held: int | None, trials: int) -> Outcome:
    """`held` is the subject's seats a game, or None for one seat each in the same games."""
    outcome = Outcome()
    for _ in range(trials):
        run = run_of(dealer.arm(BASE, held), dealer.arm(CAND, held)) if held else run_of(*dealer.shared_arms())
        aimed, unaimed = judge(run, TARGET), judge(run, None)
        outcome.note("target", _has_verdict(aimed, target_only=True))
        outcome.note("better", aimed.decision == "better")
        outcome.note("any", _has_verdict(aimed))
        outcome.note("any, no target", _has_verdict(unaimed))
        outcome.note("better, no target", unaimed.decision == "better")
        outcome.note("watch", any(delta.watch for delta in aimed.deltas))
        outcome.note("confounded", aimed.decision == "confounded")
        outcome.note("warning", bool(aimed.match.warnings))
        for delta in aimed.deltas:
            name, own = f"{delta.metric}:{delta.role}", delta.estimates[0].ci
            if delta.ci:
                outcome.note(f"change {name}", delta.ci[0] <= 0 <= delta.ci[1])
            if own and (true := dealer.truth.get((delta.metric, delta.role))) is not None:
                outcome.note(f"value {name}", own[0] <= true <= own[1])
    return outcome


def stronger(dealer: Dealer, trials: int) -> Outcome:
    outcome = Outcome()
    for _ in range(trials):
        judged = judge(run_of(dealer.arm(BASE, 1), dealer.stronger_arm(CAND)), TARGET)
        delta = next(delta for delta in judged.deltas if delta.target)
        outcome.note("found", delta.verdict == "improved")
        outcome.note("better", judged.decision == "better")
        outcome.note("covered", bool(delta.ci and delta.ci[0] <= GAIN <= delta.ci[1]))
    return outcome


def read_games(path: Path) -> list[Episode]:
    if path.is_file():
        return clean_games(path)
    return [episode for episode in load([path], False, None).episodes if episode.cause is None]


_ROWS = {
    "target": "False target verdict",
    "better": "False `better`",
    "any": "Any false verdict",
    "any, no target": "Any false verdict, no target",
    "better, no target": "False `better`, no target",
    "watch": "A watch note",
    "confounded": "Called `confounded`",
    "warning": "A warning about the arms",
}


def report(games: Sequence[Episode], trials: int, seed: int) -> Iterator[str]:
    def dealer(case: int) -> Dealer:
        return Dealer(games, np.random.default_rng([seed, case]))

    yield f"{len(games):,} clean games, {EPISODES} an arm, {trials:,} trials a case, seed {seed}, target {TARGET}.\n"
    outcomes = [identical(dealer(held or 2), held, trials) for held in (1, 3, 8, None)]
    yield "| Identical policies | 1 seat | 3 seats | 8 seats | Same games |\n|---|--:|--:|--:|--:|"
    for key, label in _ROWS.items():
        yield f"| {label} |" + "".join(f" {outcome[key]:.2%} |" for outcome in outcomes)
    for prefix, label in (("change ", "a change's"), ("value ", "a value's")):
        cells = (f" {share:.2%} (`{name}`) |" for share, name in (outcome.worst(prefix) for outcome in outcomes))
        yield f"| Lowest coverage of {label} interval |" + "".join(cells)
    power = stronger(dealer(0), trials)
    yield (
        f"\nOne seat, crew wins up {100 * GAIN:.0f} points: found in {power['found']:.2%}, `better` in "
        f"{power['better']:.2%}, and the interval holds the true gain in {power['covered']:.2%}."
    )


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path)
    parser.add_argument("--trials", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args(arguments)
    games = read_games(options.path) if options.path.exists() else []
    if not games or options.trials < 1:
        sys.exit(f"Give at least one trial, and clean games: {options.path} has {len(games)}.")
    for line in report(games, options.trials, options.seed):
        print(line, flush=True)


if __name__ == "__main__":
    main()
