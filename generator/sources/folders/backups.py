"""Tells a second set of the same results, such as a backup under other names, from games that ended alike by chance.

Chance makes near matches long before it makes exact ones. So where games are so varied that a result has no near match
in the whole batch, and most such results are still there twice, they were copied. Where results say little, or the
batch is very large, the games that end alike have near matches too, and are no evidence either way.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from statistics import median_high

from generator.model.episode import Episode

_LEAST_TWINS = 5
"""With fewer repeated results than this, nothing shows how varied the games are."""


def times_saved(alike: Sequence[Sequence[Episode]]) -> int:
    """How many times the games were saved: 1, unless most of them have an exact twin that chance cannot explain.

    `alike` has a list of episodes for each different result.
    """
    near_keys = [_near_keys(episodes[0]) for episodes in alike]
    holders = Counter(key for keys in near_keys for key in keys)
    sizes = []
    for episodes, keys in zip(alike, near_keys, strict=True):
        if all(holders[key] == 1 for key in keys):
            sizes.append(len(episodes))
    repeated = [size for size in sizes if size > 1]
    if len(repeated) < _LEAST_TWINS or 2 * sum(repeated) <= sum(sizes):
        return 1
    return median_high(repeated)


def _near_keys(episode: Episode) -> set[Hashable]:
    """Keys of which two games share one when they differ only in one seat, or in the order of their seats."""
    results = episode.results
    counts = results.tasks, results.kills, results.vote_players, results.vote_skip, results.vote_timeout
    seats = sorted(map(repr, zip(episode.roles, episode.wins, *filter(None, counts), strict=True)))
    return {(*seats[:left_out], *seats[left_out + 1 :]) for left_out in range(len(seats))}
