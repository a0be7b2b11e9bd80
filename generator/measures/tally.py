"""Wins by policy and role: the little that history needs from each report."""

from collections.abc import Sequence

import numpy as np

from generator.measures.figures import Tally
from generator.measures.seats import Seats
from generator.stats.estimates import Indexes


def tally(seats: Seats, episodes: Sequence[int]) -> dict[str, tuple[Tally, Tally]]:
    """As crew and as imposter, for each policy that played in a clean one of these episodes."""

    def count(chosen: Indexes) -> Tally:
        known = chosen[~np.isnan(seats["won"][chosen])]
        return Tally(int(seats["won"][known].sum()), len(known), len(seats.games(known)))

    groups = seats.groups(seats.policy, np.isin(seats.episode, episodes))
    return {
        seats.labels[code]: (count(own[seats.crew[own]]), count(own[seats.imposter[own]]))
        for code, own in groups.items()
    }
