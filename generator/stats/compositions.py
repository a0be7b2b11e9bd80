"""Whether two sets of games drew their names, such as opponents, from one pool. docs/statistics.md has the method."""

from collections import Counter
from itertools import chain

import numpy as np
import scipy  # loads scipy.special on first use, which rendering never makes

from generator.stats.categories import Coded
from generator.stats.comparisons import differs
from generator.stats.estimates import Floats, Indexes, fit

Names = tuple[str, ...]
"""What one game had. A name may occur several times."""

_MOST_NAMES = 300
"""Only the commonest are tested, which bounds the time and the memory."""
_GAMES_FOR_SKEW = 200
_WORTH_A_TEST = 2.5
"""Standard errors. A name whose gap is smaller cannot differ at any level that is used here."""


def compositions_differ(a: Coded[Names], b: Coded[Names], alpha: float, fewest_constant: int) -> bool:
    """True if one name, or all of them together, differ. The two tests share the level `alpha`.

    `a` and `b` are two parts of the same coded games. Two samples that never vary need no test: they differ if they
    are unequal and have `fewest_constant` games each.
    """
    if not len(a.codes) or not len(b.codes):
        return False
    if np.ptp(a.codes) == np.ptp(b.codes) == 0:
        return bool(a.codes[0] != b.codes[0]) and min(len(a.codes), len(b.codes)) >= fewest_constant
    counts = _counts(a.values, np.concatenate([a.codes, b.codes]))
    return _one_name_differs(counts, len(a.codes), alpha / 2) or _joint_p(counts, len(a.codes)) < alpha / 2


def name_counts(games: Coded[Names]) -> Counter[str]:
    """How often each name occurs in these games."""
    times: Counter[str] = Counter()
    for names, repeats in games.counts().items():
        for name in names:
            times[name] += repeats
    return times


def _counts(values: list[Names], codes: Indexes) -> Floats:
    """A row for each game and a column for each name whose count varies."""
    commonest = name_counts(Coded(values, codes)).most_common(_MOST_NAMES)
    columns = {name: column for column, (name, _) in enumerate(commonest)}
    present, row_of_game = np.unique(codes, return_inverse=True)
    distinct = [values[code] for code in present.tolist()]
    counts = np.zeros((len(distinct), len(columns) + 1))
    rows = np.repeat(np.arange(len(distinct)), list(map(len, distinct)))
    np.add.at(counts, (rows, np.array([columns.get(name, -1) for name in chain(*distinct)], np.intp)), 1)
    return np.asarray(counts[:, :-1][:, np.ptp(counts[:, :-1], axis=0) > 0][row_of_game])


def _one_name_differs(counts: Floats, size_a: int, alpha: float) -> bool:
    """Each name's mean count is tested by itself, under Bonferroni's correction."""
    a, b = counts[:size_a], counts[size_a:]
    errors = counts.std(axis=0) * np.sqrt(1 / len(a) + 1 / len(b))
    suspects = (np.abs(a.mean(axis=0) - b.mean(axis=0)) > _WORTH_A_TEST * errors).nonzero()[0]
    fits = ([fit(np.arange(len(arm)), arm[:, name], rate=False) for arm in (a, b)] for name in suspects)
    return any(differs(first, second, alpha / counts.shape[1]) for first, second in fits)


def _joint_p(counts: Floats, size_a: int) -> float:
    """The p that games are no more alike within a sample than across the two: Chen and Qin's test of many means.

    It finds two pools of opponents in which each is too rare to be tested alone. The statistic's distribution over
    random splits of the games is taken as a chi-square with the same first three moments.
    """
    size = len(counts)
    # The added variance keeps a name that occurs once or twice from outweighing the rest.
    games = (counts - counts.mean(axis=0)) / np.sqrt(counts.var(axis=0) + 4 / size)
    split = np.where(np.arange(size) < size_a, 1 / size_a, -1 / (size - size_a))
    split /= np.linalg.norm(split)
    lengths, products = (games**2).sum(axis=1), games.T @ games
    statistic = ((split @ games) ** 2).sum() - split**2 @ lengths - lengths.sum() / (size * (size - 1))
    # The traces of the second and third powers of the games' inner products, without each game's product with itself.
    squares = (products**2).sum() - lengths @ lengths
    cubes = np.trace(products @ products @ products) - 3 * lengths @ ((games @ products) * games).sum(axis=1)
    cubes += 2 * (lengths**3).sum()
    # Unequal samples add to the skew, by the cubes of the inner products themselves. Some of the games tell enough.
    some = games[:: size // _GAMES_FOR_SKEW + 1]
    mean_cube = ((some @ some.T)[np.triu_indices(len(some), 1)] ** 3).mean()
    cubes += max(mean_cube, 0) * (split**3).sum() ** 2 * size**3 / 2
    if squares <= 1e-9 or cubes <= 1e-9:
        return 1.0
    deviation = np.sqrt(2 * squares * (1 - (split**4).sum()) / (size * (size - 1)))
    freedom = squares**3 / cubes**2
    return float(scipy.special.chdtrc(freedom, max(freedom + statistic / deviation * np.sqrt(2 * freedom), 0)))
