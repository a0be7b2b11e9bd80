"""The one rule by which an episode that several reports hold counts once, in `query` and in the ledger."""

from collections.abc import Sequence

from generator.model.rows import EpisodeRow

_BY_DETAIL = (None, "rewards", "events", "results")


def copy_that_counts(rows: Sequence[EpisodeRow]) -> list[int]:
    """For each row, the index of the copy of its episode that counts: the one that says most, or else the first."""
    # One report may know an episode by its request's id alone, and another by the game's too.
    game_of = {row.id: row.identity for row in rows if row.id and row.id != row.identity}
    games = [game_of.get(row.identity, row.identity) for row in rows]
    best: dict[str, int] = {}
    for number, game in enumerate(games):
        if game not in best or _detail(rows[number]) > _detail(rows[best[game]]):
            best[game] = number
    return [best[game] for game in games]


def _detail(row: EpisodeRow) -> tuple[bool, bool, int, bool]:
    # Format 1 has no endings, and its timelines have no counts.
    has_events = row.timeline == "complete"
    return row.cause != "duplicate", has_events, _BY_DETAIL.index(row.results_from), row.ended_by is not None
