"""The one rule by which an episode that several reports hold counts once, in `query` and in the ledger.

Records keep no files, so this has only ids and names to go by. Within one run, `duplicates.py` compares files too.
"""

from collections.abc import Sequence

from generator.model.episode import Episode
from generator.model.rows import EpisodeRow
from generator.sources.folders.duplicates import platform_ids
from generator.sources.folders.names import original_name, short_id, short_ids_in

_BY_DETAIL = (None, "rewards", "events", "results")


def copy_that_counts(rows: Sequence[EpisodeRow]) -> list[int]:
    """For each row, the index of the copy of its episode that counts: the one that says most, or else the first."""
    games = _game_ids(rows)
    best: dict[str, int] = {}
    for number, game in enumerate(games):
        if game not in best or _detail(rows[number]) > _detail(rows[best[game]]):
            best[game] = number
    return [best[game] for game in games]


def result_detail(episode: Episode | EpisodeRow) -> int:
    """How much the source of its result says: the higher, the more. Results that lack roles settle nothing."""
    return 0 if episode.cause == "roles_missing" else _BY_DETAIL.index(episode.results_from)


def _game_ids(rows: Sequence[EpisodeRow]) -> list[str]:
    """An id for each row, equal for those that are one game."""
    games = platform_ids(rows)
    if all(row.id for row in rows):
        return games
    named = {name: game for row, game in zip(rows, games, strict=True) for name in _unique_names(row)}
    return [game if row.id else named.get(original_name(row.dir), game) for row, game in zip(rows, games, strict=True)]


def _unique_names(row: EpisodeRow) -> list[str]:
    """The names under which a copy of the episode that has no id can be told from every other game.

    Those are its ids, and its folder's name if that holds the start of one. Any download may have an `episode-0001`.
    """
    if not row.id:
        return []
    ids, name = [row.id, row.identity], original_name(row.dir)
    return [*ids, name] if any(short_id(id) in short_ids_in(name) for id in ids) else ids


def _detail(row: EpisodeRow) -> tuple[bool, bool, int, bool, bool]:
    # Format 1 has no endings, and its timelines have no counts.
    has_events = row.timeline == "complete"
    return row.cause != "duplicate", has_events, result_detail(row), bool(row.id), row.ended_by is not None
