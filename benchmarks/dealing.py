"""Arms of a comparison, drawn from real games so that the truth about them is known."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from generator.measures.columns import measure
from generator.measures.seats import Seats
from generator.model.episode import ROLES, Episode, policy_name
from generator.model.tabulating import tabulate

EPISODES = 100
"""Clean ones, in each arm."""
MISSED_VOTE, DEAD_GAME = 0.05, 0.04
"""Invented chances, so that all nine core tests have something to be wrong about."""


def version(number: int) -> str:
    """The subject of an arm. The baseline's number is 0."""
    return f"calibrated:v{number}"


class Dealer:
    """Draws games with replacement, and renames some of their seats as the subject."""

    def __init__(self, games: Sequence[Episode], rng: np.random.Generator) -> None:
        self.rng = rng
        self.games = [self._with_missed_votes(game) for game in games]
        self.seats = Seats(tabulate(self.games))
        self.truth: dict[tuple[str, str], float] = {
            (key, role): fitted.value
            for key, column in measure(self.seats).items()
            for role in ROLES
            if (fitted := column.fit(self.seats.playing(role).nonzero()[0]))
        }
        """Each metric's value over all the seats."""
        self._dealt = 0

    def arm(self, number: int, held: int = 1, size: int = EPISODES) -> list[Episode]:
        """The subject holds `held` seats of each game, chosen at random."""
        games = [self.games[index] for index in self.rng.integers(len(self.games), size=size)]
        seated = [self._seat(game, self.rng.permutation(len(game.roles))[:held], number) for game in games]
        return self._with_dead_games(seated)

    def arm_of(self, number: int, name: str) -> list[Episode]:
        """The subject holds the seats that any version of this policy really held."""
        games = [self.games[index] for index in self.rng.integers(len(self.games), size=EPISODES)]
        return [
            self._seat(g, [slot for slot, p in enumerate(g.policies) if policy_name(p) == name], number) for g in games
        ]

    def shared_games(self) -> list[Episode]:
        """Games in which versions 0 and 1 have a seat each."""
        games = []
        for game in self.arm(0, held=2):
            own = [slot for slot, policy in enumerate(game.policies) if policy == version(0)]
            games.append(self._seat(game, [self.rng.choice(own)], 1))
        return games

    def arm_winning(
        self, number: int, crew_wins: float, size: int = EPISODES, only_crew: bool = False
    ) -> list[Episode]:
        """One seat, which wins this share of its games as crew and is unchanged as imposter."""
        seats, usual = self.seats, self.truth["win_rate", "crew"]
        as_crew = np.where(seats["won"] == 1, crew_wins / usual, (1 - crew_wins) / (1 - usual))
        weights = np.where(seats.crew, as_crew, not only_crew)
        chosen = self.rng.choice(len(seats), size, p=weights / weights.sum())
        return self._with_dead_games(
            [self._seat(self.games[seats.episode[s]], [seats.slot[s]], number) for s in chosen]
        )

    def against(self, pool: str, size: int, games: list[Episode]) -> list[Episode]:
        """The games with their opponents drawn afresh from a pool of this many. A pool of seven is a fixed roster."""
        renamed = []
        for game in games:
            drawn = iter(self.rng.permutation(max(size, len(game.policies) - 1)).tolist())
            policies = (p if p.startswith("calibrated:") else f"{pool}{next(drawn)}:v1" for p in game.policies)
            renamed.append(replace(game, policies=tuple(policies)))
        return renamed

    def _seat(self, game: Episode, slots: Sequence[int] | np.ndarray, number: int) -> Episode:
        policies = list(game.policies)
        for slot in slots:
            policies[slot] = version(number)
        self._dealt += 1
        return replace(game, identity=f"game {self._dealt}", id=f"game {self._dealt}", policies=tuple(policies))

    def _with_missed_votes(self, game: Episode) -> Episode:
        if game.results.vote_timeout:
            return game
        missed = (self.rng.random(len(game.roles)) < MISSED_VOTE).astype(int).tolist()
        return replace(game, results=replace(game.results, vote_timeout=tuple(missed)))

    def _with_dead_games(self, games: list[Episode]) -> list[Episode]:
        dead = []
        for game in games[: self.rng.binomial(len(games), DEAD_GAME)]:
            name, culprit = f"{game.identity}, dead", int(self.rng.integers(len(game.policies)))
            dead.append(replace(game, identity=name, id=name, cause="disconnect_timeout", at_fault=(culprit,)))
        return games + dead
