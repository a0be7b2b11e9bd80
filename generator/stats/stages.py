"""The error budget of a run that is judged several times as it grows.

The method is Lan and DeMets' error spending (Biometrika 70, 1983), with Kim and DeMets' power family (Biometrika 74,
1987): once a share `t` of the run has been played, `ALPHA × t²` of the budget may have been used.
"""

import math
from functools import lru_cache

import numpy as np
import scipy  # loads scipy.special on first use, which rendering never makes

from generator.stats.comparisons import ALPHA
from generator.stats.estimates import Floats

_STEP = 0.002
_GRID = np.arange(-3000, 3001) * _STEP
"""The values that `z × √t` can take. Between identical policies it moves as Brownian motion does."""


@lru_cache(maxsize=256)
def bounds(shares: tuple[float, ...]) -> tuple[float, ...]:
    """The size of z that each look needs, for looks at these rising shares of the run, each above 0 and at most 1.

    It follows the distribution of `z × √t` among the runs that no look has stopped yet, and at each look cuts off
    the tails that hold that look's part of the budget (Armitage, McPherson and Rowe's recursion, JRSS A 132, 1969).
    """
    running = (_GRID == 0).astype(float)
    found, before = [], 0.0
    for share in shares:
        running = np.convolve(running, _normal_cells(math.sqrt(share - before)), "same")
        each_tail = ALPHA * (share**2 - before**2) / 2
        above = np.cumsum(running[::-1])  # the chance of being in each cell or a higher one, from the top down
        edge = float(np.interp(math.log(each_tail), np.log(above + 1e-300), _GRID[::-1] - _STEP / 2))
        running *= np.clip((edge - np.abs(_GRID)) / _STEP + 0.5, 0, 1)
        found.append(edge / math.sqrt(share))
        before = share
    return tuple(found)


def _normal_cells(deviation: float) -> Floats:
    """The chance that a normal step with this standard deviation moves by each whole number of cells."""
    cells = min(math.ceil(8 * deviation / _STEP), len(_GRID) // 2)
    edges = (np.arange(-cells, cells + 2) - 0.5) * _STEP
    return np.asarray(np.diff(scipy.special.ndtr(edges / deviation)))


def look_level(shares: tuple[float, ...]) -> float:
    """The two-sided level at which the last of these looks is tested."""
    if len(shares) == 1:
        return ALPHA * shares[0] ** 2
    return 2 * float(scipy.special.ndtr(-bounds(shares)[-1]))


def z_of(level: float) -> float:
    """The size of z that has this two-sided p."""
    return -float(scipy.special.ndtri(max(level, 1e-300) / 2))


def chance_of_winning(z: float, share: float, last_bound: float) -> float:
    """The chance that a run which stands at `z` after this share, under 1, is past `last_bound` at its end.

    This is predictive power under a flat prior (Spiegelhalter, Freedman and Blackburn, Controlled Clinical Trials 7,
    1986): it allows for how little is known of the true gain so far.
    """
    return float(scipy.special.ndtr((z - last_bound * math.sqrt(share)) / math.sqrt(1 - share)))
