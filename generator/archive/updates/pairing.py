"""Recognising a stored report's episodes among those of a new run."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

from generator.model.episode import Episode
from generator.model.rows import EpisodeRow
from generator.model.tables import Tables

_Fits = Callable[[int, Episode], bool]
"""Whether the stored episode with this number can be this episode."""


def pair_episodes(
    tables: Tables, numbers: Iterable[int], episodes: Sequence[Episode], *, guess: bool = False
) -> dict[int, int]:
    """For each of the stored episodes with these numbers that is among `episodes`, its index there.

    An identity or an id decides. But an episode gains or loses both with its episode.json, so where one side has no id,
    its results tell. With `guess`, a folder's name is enough where that side has no results either.
    """
    rows = {number: tables.episodes[number] for number in numbers}
    pairs = _by_identity(rows, episodes, guess)

    def pair_by(stored_key: Callable[[int], Hashable], live_key: Callable[[Episode], Hashable], fits: _Fits) -> None:
        """Pair the leftovers whose keys are equal, where a key has only one on each side."""
        claimed = set(pairs.values())
        free = [index for index, e in enumerate(episodes) if index not in claimed and e.cause != "duplicate"]
        left = [number for number, row in rows.items() if number not in pairs and row.cause != "duplicate"]
        if free and left:
            live = _unique(free, lambda index: live_key(episodes[index]))
            for key, number in _unique(left, stored_key).items():
                if key in live and fits(number, episodes[live[key]]):
                    pairs[number] = live[key]

    def same_game(number: int, episode: Episode) -> bool:
        row = rows[number]
        if not (row.results_from and episode.results_from) or (row.id and episode.id):
            return False
        # An episode.json renames the seats. Without one on either side, other names mean another game.
        return bool(row.id or episode.id) or tuple(seat.policy for seat in tables.seats(number)) == episode.policies

    def one_is_blank(number: int, episode: Episode) -> bool:
        return not (rows[number].id or rows[number].results_from) or not (episode.id or episode.results_from)

    if not all(row.id for row in rows.values()) or not all(episode.id for episode in episodes):
        pair_by(lambda n: (rows[n].dir, stored_outcome(tables, n)), lambda e: (e.source.name, outcome(e)), same_game)
        pair_by(lambda n: stored_outcome(tables, n), outcome, same_game)
        if guess:
            pair_by(lambda n: rows[n].dir, lambda e: e.source.name, one_is_blank)
    return pairs


def _by_identity(rows: dict[int, EpisodeRow], episodes: Sequence[Episode], guess: bool) -> dict[int, int]:
    """A copy is paired with the same copy if that is still there, and otherwise with the one that counts."""
    if not rows:
        return {}
    exact = {(e.identity, e.source.name, e.cause): index for index, e in enumerate(episodes)}
    counted = [(index, episode) for index, episode in enumerate(episodes) if episode.cause != "duplicate"]
    counted.sort(key=lambda pair: bool(pair[1].results_from))
    known = {name: index for index, episode in counted for name in (episode.id, episode.identity)}
    pairs = {}
    for number, row in rows.items():
        index = exact.get((row.identity, row.dir, row.cause), known.get(row.identity, known.get(row.id or "")))
        # With neither an id nor results, an identity is made from the folder's name alone.
        if index is not None and (guess or row.id or row.results_from):
            pairs[number] = index
    return pairs


def _unique(items: Iterable[int], key_of: Callable[[int], Hashable]) -> dict[Hashable, int]:
    """The items that share their key with no other, by key."""
    groups = defaultdict(list)
    for item in items:
        groups[key_of(item)].append(item)
    return {key: group[0] for key, group in groups.items() if len(group) == 1}


def outcome(episode: Episode) -> Hashable:
    """How a game went, seat by seat. Scores are left out, as results that were rebuilt from events score otherwise."""
    results, unknown = episode.results, (None,) * len(episode.policies)
    counts = results.tasks, results.kills, results.vote_players, results.vote_skip
    return tuple(zip([won == "1" for won in episode.wins], *(array or unknown for array in counts), strict=False))


def stored_outcome(tables: Tables, number: int) -> Hashable:
    """The `outcome` of a stored episode."""
    return tuple((bool(s.won), s.tasks, s.kills, s.player_votes, s.skips) for s in tables.seats(number))
