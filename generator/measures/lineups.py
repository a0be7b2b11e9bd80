"""Who played on a side in each game, as a matrix. Its products count the games in which two policies met."""

import numpy as np
from numpy.typing import NDArray

from generator.measures.seats import Seats
from generator.model.timeline import Role

Lineups = NDArray[np.int8]


def lineups(seats: Seats, role: Role) -> Lineups:
    """How many seats each policy held in a role: a row for each episode, and a column for each of `seats.labels`."""
    held = np.zeros((len(seats.tables.episodes), len(seats.labels)), np.int8)
    playing = seats.playing(role)
    np.add.at(held, (seats.episode[playing], seats.policy[playing]), np.int8(1))
    return held
