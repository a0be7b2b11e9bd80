"""Who beat whom, counted in games."""

import numpy as np

from generator.measures.figures import Matchup
from generator.measures.seats import Seats
from generator.model.episode import ROLES
from generator.stats.estimates import Indexes, Mask


def matchups(seats: Seats) -> list[Matchup]:
    """A policy's second seat on a side adds no game."""
    policies = len(seats.labels)
    known = seats.team(np.isnan(seats.win)) == 0
    crew_game, crew_policy = _sides(seats, seats.crew & known)
    imposter_game, imposter_policy = _sides(seats, seats.imposter & known)

    # Pair each crew policy with each imposter policy of its game.
    first = np.searchsorted(imposter_game, crew_game)
    rivals = np.searchsorted(imposter_game, crew_game, side="right") - first
    crew = np.repeat(np.arange(len(crew_game)), rivals)
    imposter = first[crew] + np.arange(len(crew)) - (np.cumsum(rivals) - rivals)[crew]
    pair = crew_policy[crew] * policies + imposter_policy[imposter]
    games = np.bincount(pair)

    found = []
    for role in ROLES:
        wins = np.bincount(pair, seats.won_by(role)[crew_game[crew]])
        for code in games.nonzero()[0].tolist():
            labels = [seats.labels[index] for index in divmod(code, policies)]
            own, other = labels if role == "crew" else labels[::-1]
            found.append(Matchup(own, role, other, int(wins[code]), int(games[code])))
    return sorted(found, key=lambda matchup: (matchup.policy, matchup.role, matchup.opponent))


def _sides(seats: Seats, among: Mask) -> tuple[Indexes, Indexes]:
    """The distinct (game, policy) of these seats, by game."""
    codes = np.sort(seats.episode[among] * len(seats.labels) + seats.policy[among])
    return np.divmod(codes[np.diff(codes, prepend=-1) != 0], max(len(seats.labels), 1))
