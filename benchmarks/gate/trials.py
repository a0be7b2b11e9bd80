"""One trial of each case. Each gives figures whose means over many trials are reported."""

import math
from collections.abc import Iterator, Sequence
from statistics import NormalDist

from msgspec.structs import replace

from benchmarks.dealing import Dealer, version
from benchmarks.gate.archive import Archive
from benchmarks.gate.histories import Command
from generator.experiment.judging import JudgedRun
from generator.model.episode import NO_RESULTS, Episode

Figures = dict[str, float]
LARGE_GAIN = 0.4
STAGE, UP_TO = 100, 400
WINS = "primary: [win_rate:crew]\n"
_z = NormalDist().inv_cdf


def looks_of(games: Sequence[Episode], commands: Sequence[Command]) -> Iterator[JudgedRun]:
    """The judgement of each of a history's commands."""
    archive, recorded = Archive(), {game.identity: game for game in games}
    for command in commands:
        arms = [
            [replace(recorded[game.source], identity=game.id, id=game.id, policies=game.policies) for game in arm]
            for arm in command.arms
        ]
        yield archive.ab(arms, command.policies, command.plan, command.name)


def _played(dealer: Dealer, number: int, gain: float, size: int, crew_wins: float | None = None) -> list[Episode]:
    """Exactly `size` episodes, of which about 4% died through a random seat. With `crew_wins`, all are as crew."""
    usual = dealer.truth["win_rate", "crew"] if crew_wins is None else crew_wins
    games = dealer.arm_winning(number, usual + gain, size, only_crew=crew_wins is not None)
    return [games[index] for index in dealer.rng.permutation(len(games))[:size]]


def fair_run(dealer: Dealer, lost: float) -> Figures:
    """A large gain, this share of games lost at random in both arms, and the blemishes that real downloads have."""
    arms = []
    for number in (0, 1):
        games = _played(dealer, number, number * LARGE_GAIN, STAGE + 1)
        blank = {"cause": "no_results", "results": NO_RESULTS, "results_from": None, "roles": "", "wins": ""}
        # About 4% are dead already.
        games = [replace(g, **blank, failed=True) if dealer.rng.random() < (lost - 0.04) / 0.96 else g for g in games]
        blemishes = (
            replace(games[0], coworld_id="cow_other", game_version="9.9.9"),
            replace(games[1], **blank, finished=False),
            replace(games[2], **blank, failed=True, cancelled=True),
        )
        arms.append([blemishes[i] if i < 3 and dealer.rng.random() < 0.5 else g for i, g in enumerate(games)])
    judged = Archive().ab(arms, [version(0), version(1)], f"episodes: {STAGE}\n{WINS}")
    return {"opens": judged.winner is not None}


def reused_baseline(dealer: Dealer) -> Figures:
    """A candidate that gains 15 points meets a baseline that two others have been judged against."""
    base, used = _played(dealer, 0, 0, STAGE), Archive()
    for number in (1, 2):
        used.ab([base, _played(dealer, number, 0, STAGE)], [version(0), version(number)], WINS, f"run{number}")
    run = [base, _played(dealer, 3, 0.15, STAGE)], [version(0), version(3)], WINS
    return {"reused": used.ab(*run).winner is not None, "fresh": Archive().ab(*run).winner is not None}


def _obey_next(play, candidates: int, plan: str) -> Figures:
    """Play and judge as `next` says. `play(number, size)` gives more episodes of an arm."""
    archive, arms, size = Archive(), {number: [] for number in range(candidates + 1)}, STAGE
    while True:
        for number, games in arms.items():
            games += play(number, size - len(games))
        judged = archive.ab(list(arms.values()), list(map(version, arms)), f"episodes: {STAGE}\nup_to: {UP_TO}\n{plan}")
        if judged.next.action != "continue":
            return {"ships": judged.next.action == "ship", "games": size}
        arms = {number: games for number, games in arms.items() if not number or version(number) in judged.next.arms}
        size = judged.next.episodes


def staged(dealer: Dealer, candidates: int = 1, gains: float = 0) -> Figures:
    """A loop that obeys `next`. The candidates gain this many times what 400 games find four times in five."""
    gain = gains * findable_gain(dealer)
    return _obey_next(lambda number, size: _played(dealer, number, gain * bool(number), size), candidates, WINS)


def fixed(dealer: Dealer) -> Figures:
    """One look at 400 games, with the gain that they find four times in five."""
    arms = [_played(dealer, number, number * findable_gain(dealer), UP_TO) for number in (0, 1)]
    return {"ships": Archive().ab(arms, [version(0), version(1)], WINS).winner is not None}


def hidden_harm(dealer: Dealer) -> Figures:
    """As crew, the candidate does two more tasks and wins 40% against 50%, under a guard of 5 points."""

    def play(number: int, size: int) -> list[Episode]:
        games = _played(dealer, number, -0.1 * number, size, crew_wins=0.5)
        return [_with_more_tasks(game, version(number), 2 * number) for game in games]

    return _obey_next(play, 1, "primary: [tasks_mean]\nguards:\n  win_rate:crew: {max_drop: 5%}\n")


def _with_more_tasks(game: Episode, policy: str, more: int) -> Episode:
    tasks = tuple(done + more * (seat == policy) for done, seat in zip(game.results.tasks, game.policies, strict=True))
    return replace(game, results=replace(game.results, tasks=tasks))


def findable_gain(dealer: Dealer) -> float:
    """The gain in crew wins that 400 episodes per arm find four times in five, by the normal approximation."""
    usual, games, gain = dealer.truth["win_rate", "crew"], 0.96 * UP_TO * dealer.seats.crew.mean(), 0.1
    for _ in range(5):
        variance = usual * (1 - usual) + (usual + gain) * (1 - usual - gain)
        gain = (_z(0.975) + _z(0.8)) * math.sqrt(variance / games)
    return gain


def fixed_size_with_power(power: float, power_at_400: float) -> float:
    """The size of a fixed run that has this power, given the power of one of 400."""
    return UP_TO * ((_z(0.975) + _z(power)) / (_z(0.975) + _z(power_at_400))) ** 2
