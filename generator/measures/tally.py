"""Wins by policy and role: the little that history needs from each report."""

from collections.abc import Sequence
from itertools import chain
from typing import Protocol

import numpy as np

from generator.measures.figures import Tally


class Game(Protocol):
    @property
    def policies(self) -> tuple[int, ...]: ...
    @property
    def roles(self) -> str: ...
    @property
    def wins(self) -> str: ...


def tally(games: Sequence[Game], names: Sequence[str]) -> dict[str, tuple[Tally, Tally]]:
    """As crew and as imposter, for each policy that played. A game's policies are indexes into `names`."""
    roles = [game.roles for game in games]
    imposter = np.frombuffer("".join(roles).encode(), np.uint8) == ord("i")
    wins = np.frombuffer("".join([game.wins for game in games]).encode(), np.uint8)
    cells = 2 * len(names)
    cell = 2 * np.fromiter(chain.from_iterable([game.policies for game in games]), np.intp, len(wins)) + imposter
    game = np.repeat(np.arange(len(games)), np.fromiter(map(len, roles), np.intp, len(games)))
    known = wins != ord("?")
    sat = np.sort((game * cells + cell)[known])
    columns = (
        np.bincount(chosen, minlength=cells).tolist()
        for chosen in (cell[wins == ord("1")], cell[known], sat[np.diff(sat, prepend=-1) != 0] % max(cells, 1))
    )
    tallies = list(map(Tally, *columns))
    return {
        names[code]: (tallies[2 * code], tallies[2 * code + 1]) for code in np.bincount(cell // 2).nonzero()[0].tolist()
    }
