"""Episodes to tables."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache, reduce
from itertools import chain, repeat
from operator import attrgetter, iadd
from typing import Any
from zlib import crc32

from msgspec.structs import replace

from generator.model.episode import ROLE_OF, Episode, settings_checksum, unpack_settings
from generator.model.number_table import NULL, NumberTable
from generator.model.rows import EpisodeRow, Winner
from generator.model.tables import LIST_TABLES, NUMBER_TABLES, Columns, Tables, by_column, column_type
from generator.model.timeline import TIMELINE_COLUMNS, Role, Timeline, map_checksum

USUAL_QUOTAS = (1, 2, 4, 8, 12)
"""The tasks for each crewmate in the game's shipped variants."""
LEAGUE_QUOTA = 8
_GAMES_TO_SHOW_QUOTA = 5
"""Fewer games than this are no evidence that the quota is under the league's."""
RESULT_COLUMNS = {
    "score": "scores",
    "tasks": "tasks",
    "kills": "kills",
    "player_votes": "vote_players",
    "skips": "vote_skip",
    "missed_votes": "vote_timeout",
}
"""The columns of `seats` that are arrays of results.json, and their names there."""
WON_OF = {"1": True, "0": False, "?": None}
"""The letters of `Episode.wins`."""


def tabulate(episodes: Sequence[Episode], arms: list[list[int]] | None = None) -> Tables:
    """The tables of these episodes. Without `arms` they are all one arm.

    `own_metrics` is left empty, to be filled once it is known which metrics are declared.
    """
    timelines = {number: e.timeline for number, e in enumerate(episodes) if e.timeline}
    others = {"seats": _seat_results(episodes) | (_seat_stories(episodes) if timelines else {})}
    others |= {table: _event_table(table, timelines) for table in LIST_TABLES if table != "seats"}
    distinct = sorted({episode.packed_settings for episode in episodes} - {""})
    settings = {settings_checksum(packed): unpack_settings(packed) for packed in distinct}
    maps = {map_checksum(game_map): game_map for game_map in {each.game_map for each in timelines.values()} if game_map}
    long = {}
    for table in NUMBER_TABLES:
        games = {number: (each.numbers.get(table, b""), each.rooms) for number, each in timelines.items()}
        long[table] = number_table(table, games, len(episodes))
    rows = list(map(_episode_row, episodes))
    return with_quotas(Tables(rows, arms or [list(range(len(episodes)))], others, settings, maps, long))


def number_table(table: str, games: Mapping[int, tuple[bytes, Sequence[str]]], episodes: int) -> NumberTable:
    """One of the long tables, from some episodes' `Timeline.numbers` and `rooms`, by their numbers in order."""
    names, sizes = TIMELINE_COLUMNS[table], [0] * episodes
    for number, (cells, _) in games.items():
        sizes[number] = len(cells) // (4 * len(names))
    if not any(sizes):
        return NumberTable(sizes, {})

    import numpy as np

    from generator.model.combining import with_used_texts

    matrix = np.frombuffer(b"".join([cells for cells, _ in games.values()]), np.int32).reshape(-1, len(names))
    columns = dict(zip(names, matrix.T.copy(), strict=True))
    text_columns = [name for name in names if column_type(table, name)[0] is str]
    # Each game numbers its own rooms, so its codes are moved up past those of the games before it.
    firsts = np.cumsum([0, *(len(rooms) for _, rooms in games.values())])[:-1]
    for name in text_columns:
        shifted = columns[name] + firsts.repeat([sizes[number] for number in games])
        columns[name] = np.where(columns[name] == NULL, NULL, shifted)
    texts = [room for _, rooms in games.values() for room in rooms] if text_columns else []
    return with_used_texts(table, sizes, columns, texts)


def with_quotas(tables: Tables) -> Tables:
    """With `episodes.quota` filled in. In a batch somebody nearly always finishes every task, which shows it."""
    rows = tables.episodes
    if all(row.tasks_per_player and row.quota == row.tasks_per_player for row in rows):
        return tables

    import numpy as np

    is_evidence = [row.tasks_per_player is None and row.cause is None for row in rows]
    numbers, tasks = tables.array("seats", "episode"), tables.array("seats", "tasks")
    seen = np.array(is_evidence, bool)[numbers] & ~np.isnan(tasks)
    games = np.count_nonzero(np.bincount(numbers[seen]))
    most = int(tasks[seen].max(initial=1 if games >= _GAMES_TO_SHOW_QUOTA else LEAGUE_QUOTA))
    likely = next((quota for quota in USUAL_QUOTAS if quota >= most), most)
    return tables.with_episodes([replace(row, quota=row.tasks_per_player or likely) for row in rows])


def _episode_row(episode: Episode) -> EpisodeRow:
    # In parts, since Python makes a call with over a dozen named arguments at half the speed.
    winner = None if episode.cause else _winner(episode.roles, episode.wins)
    row = EpisodeRow(
        episode.identity,
        episode.source.name,
        episode.id,
        episode.created,
        episode.cause,
        winner,
        results_from=episode.results_from,
        finished=episode.finished,
        tasks_per_player=episode.tasks_per_player,
        quota=episode.tasks_per_player,
        settings=settings_checksum(episode.packed_settings) if episode.packed_settings else None,
        settings_from_events=bool(episode.settings_from_events and episode.packed_settings) or None,
        outcome=episode.outcome,
    )
    row = _with_origin(row, episode)
    return _with_timeline(row, episode.timeline) if episode.timeline else row


def _with_origin(row: EpisodeRow, episode: Episode) -> EpisodeRow:
    """With what the platform says of the episode. Its replay's address is kept only if that is public."""
    public = episode.coworld_id and episode.replay_is_public
    return replace(
        row,
        game=episode.game,
        game_version=episode.game_version,
        build=build_checksum(episode.coworld_id),
        coworld_id=episode.coworld_id if public else None,
        replay_url=episode.replay_url if public else None,
        request_id=episode.request_id,
        pool=episode.request_id or episode.download_name,
        cancelled=episode.cancelled or None,
        failed=episode.failed or None,
    )


def _with_timeline(row: EpisodeRow, timeline: Timeline) -> EpisodeRow:
    return replace(
        row,
        ended_by=None if row.cause else timeline.ended_by,
        timeline=timeline.state,
        start_tick=timeline.start,
        end_tick=timeline.end,
        kill_cooldown=timeline.kill_cooldown,
        snapshots=timeline.snapshots,
        position_ticks=timeline.position_ticks,
        map=map_checksum(timeline.game_map) if timeline.game_map else None,
        detail="full",
    )


@lru_cache(maxsize=256)
def build_checksum(coworld_id: str | None) -> int | None:
    """`EpisodeRow.build` for the platform's id of a version of the game."""
    return crc32(coworld_id.encode()) if coworld_id else None


@lru_cache(maxsize=4096)
def _winner(roles: str, wins: str) -> Winner | None:
    if "1" in wins:
        return ROLE_OF[roles[wins.index("1")]]
    return None if "?" in wins or not wins else "draw"


def _seat_results(episodes: Sequence[Episode]) -> Columns:
    """Built a column at a time, because a large batch has hundreds of thousands of seats."""
    sizes = [len(episode.policies) for episode in episodes]
    unknown = list(map({size: (None,) * size for size in set(sizes)}.__getitem__, sizes))

    def joined(arrays: Iterable[Sequence[Any] | None]) -> list[Any]:
        given = list(arrays)
        if not all(given):
            given = [array or instead for array, instead in zip(given, unknown, strict=True)]
        return reduce(iadd, given, [])

    columns = {
        "episode": joined([number] * size for number, size in enumerate(sizes)),
        "slot": joined(map(_slots, sizes)),
        "policy": joined(map(attrgetter("policies"), episodes)),
        "role": joined(map(_roles, episodes)),
        "won": joined(map(_wins, map(attrgetter("wins"), episodes))),
        "at_fault": joined(
            [slot in e.at_fault or None for slot in range(len(e.policies))] if e.at_fault else None for e in episodes
        ),
    }
    arrays = map(attrgetter(*RESULT_COLUMNS.values()), map(attrgetter("results"), episodes))
    results = by_column(list(chain.from_iterable(arrays)), list(RESULT_COLUMNS))
    return columns | {column: joined(each) for column, each in results.items()}


@cache
def _slots(seats: int) -> tuple[int, ...]:
    return tuple(range(seats))


@lru_cache(maxsize=4096)
def _wins(letters: str) -> tuple[bool | None, ...]:
    return tuple(WON_OF[letter] for letter in letters)


@lru_cache(maxsize=4096)
def _spelled_out(roles: str) -> tuple[Role | None, ...]:
    return tuple(ROLE_OF[letter] for letter in roles)


def _roles(episode: Episode) -> Sequence[Role | None]:
    # When a game never began, its results call everyone crew.
    by_results = () if episode.cause == "connect_timeout" else _spelled_out(episode.roles)
    if episode.cause is None or episode.timeline is None:
        return by_results
    # The events come first, because the results of several games have the roles of the last one.
    by_events = episode.timeline.roles
    return [seen or stated for seen, stated in zip(by_events, chain(by_results, repeat(None)), strict=False)]


def _seat_stories(episodes: Sequence[Episode]) -> Columns:
    """What events add to each seat."""
    names = TIMELINE_COLUMNS["seats"]
    cells: list[Any] = []
    for episode in episodes:
        timeline = episode.timeline
        cells += timeline.cells["seats"] if timeline else [None] * len(names) * len(episode.policies)
    return by_column(cells, names)


def _event_table(table: str, timelines: Mapping[int, Timeline]) -> Columns:
    """One table's rows from all these timelines, which are given by their episodes' numbers."""
    if table not in TIMELINE_COLUMNS:
        return {"episode": []}
    names = TIMELINE_COLUMNS[table]
    numbers: list[int] = []
    cells: list[Any] = []
    for number, timeline in timelines.items():
        own = timeline.cells[table]
        numbers += [number] * (len(own) // len(names))
        cells += own
    return {"episode": numbers, **by_column(cells, names)}
