"""Who beat whom, counted in games."""

from itertools import permutations

import numpy as np

from generator.measures.lineups import lineups
from generator.measures.seats import Seats
from generator.model.episode import ROLES
from generator.reports.batch.schema import Matchup
from generator.stats.estimates import Indexes


def matchups(seats: Seats, episodes: Indexes) -> list[Matchup]:
    """Each policy's wins in these episodes, by role and opponent. A policy's second seat on a side adds no game."""
    crew_known, imposters_known = (seats.per_episode(seats.playing(role) & ~np.isnan(seats["won"])) for role in ROLES)
    known = episodes[((crew_known > 0) & (imposters_known > 0))[episodes]]
    played = {role: (lineups(seats, role)[known] > 0).astype(np.float32) for role in ROLES}
    found = []
    for role, other_role in permutations(ROLES):
        own, other, won = played[role], played[other_role], seats.won_by(role)[known]
        games, wins = own.T @ other, own[won].T @ other[won]
        for policy, opponent in np.argwhere(games).tolist():
            counts = int(wins[policy, opponent]), int(games[policy, opponent])
            found.append(Matchup(seats.labels[policy], role, seats.labels[opponent], *counts))
    return sorted(found, key=lambda matchup: matchup.policy)
