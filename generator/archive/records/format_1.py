"""The step from record format 1 to the present one. It works in memory: reading never rewrites a record."""

from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from generator.archive.records.format_2 import Details, upgrade_tables
from generator.archive.records.schema import Stored
from generator.model.episode import Cause, Episode, Results, Source, outcome_checksum
from generator.model.links import is_public
from generator.model.tabulating import tabulate
from generator.model.timeline import Fate, GameMap, Role
from generator.sources.replays.game_state import CORRIDOR, Events, Meeting, Seat, Vote
from generator.sources.replays.table_rows import timeline_of

_Counts = tuple[int | None, ...] | None


class _Row(Struct, array_like=True):
    """An episode and its seats, as format 1 has them: an array of 20 values."""

    dir: str
    identity: str
    id: str | None
    """Empty when it is the identity."""
    key: str
    """Empty when it is the folder's name."""
    cause: Cause | None
    created: int | None
    arm: int
    coworld_id: str | None
    replay_url: str | None
    policies: tuple[int, ...]
    """Indexes into `names`."""
    roles: str
    wins: str
    scores: tuple[float | None, ...]
    tasks: _Counts
    kills: _Counts
    votes: _Counts
    skips: _Counts
    missed_votes: _Counts
    at_fault: tuple[int, ...]
    tasks_per_player: int | None


class _Seat(Struct):
    fate: Fate
    role: Role | None = None
    color: str | None = None
    tick: int | None = None
    """Of its death."""
    killer: int | None = None
    room: str | None = None
    score: dict[str, int] = {}
    chats: int = 0
    tasks: list[int] = []
    track: tuple[int, ...] = ()


class _Meeting(Struct):
    tick: int
    end: int
    caller: int | None = None
    body: int | None = None
    ejected: int | None = None
    finished: bool = True
    votes: tuple[tuple[int, Vote], ...] = ()
    chat: tuple[tuple[int, str], ...] = ()


class _Timeline(Struct):
    complete: bool
    start: int | None
    end: int
    seats: list[_Seat]
    meetings: list[_Meeting] = []
    rooms: tuple[str, ...] = ()
    hash_failed: bool = False


class _StoredTimeline(Struct):
    timeline: _Timeline
    map: int | None = None


class _Record(Struct):
    names: list[str]
    rows: list[_Row]
    baseline: str | None = None
    candidate: str | None = None
    shared: int = 0
    links: dict[str, str] = {}
    maps: list[GameMap] = []
    timelines: dict[str, _StoredTimeline] = {}
    aliases: dict[str, int] = {}


def upgrade_stored(data: bytes) -> Stored:
    """A format 1 record's episodes as tables. It kept timelines only for episodes with pages, so the rest are null."""
    old = msgspec.json.decode(data, type=_Record)
    timelines = [_timeline(row, old) for row in old.rows]
    episodes = [_episode(row, timeline, old) for row, timeline in zip(old.rows, timelines, strict=True)]
    tables = tabulate(episodes, _arms(old, episodes))
    counted: list[_Seat | None] = []
    for row, timeline in zip(old.rows, timelines, strict=True):
        counted += timeline.seats if timeline and timeline.complete else [None] * len(row.policies)
    tables.others["seats"]["reward"] = [seat and sum(seat.score.values()) for seat in counted]
    tables.others["seats"]["chats"] = [seat and seat.chats for seat in counted]
    rows = [
        # Format 1 did not keep whether an episode without results could still get them.
        replace(new, own_key=row.key or None, finished=bool(row.roles) or None)
        for row, new in zip(old.rows, tables.episodes, strict=True)
    ]
    details = {identity: _details(kept) for identity, kept in old.timelines.items()}
    return Stored(upgrade_tables(tables.with_episodes(rows), details, old.maps), old.links, old.aliases)


def _details(kept: _StoredTimeline) -> Details:
    timeline = kept.timeline
    tracks, chat = tuple(seat.track for seat in timeline.seats), tuple(each.chat for each in timeline.meetings)
    return Details(timeline.rooms, tracks, chat, kept.map)


def _timeline(row: _Row, old: _Record) -> _Timeline | None:
    kept = None if row.cause == "duplicate" else old.timelines.get(row.identity)
    return kept.timeline if kept and len(kept.timeline.seats) == len(row.policies) else None


def _episode(row: _Row, timeline: _Timeline | None, old: _Record) -> Episode:
    counts: dict[str, Any] = {"vote_players": row.votes, "vote_skip": row.skips, "vote_timeout": row.missed_votes}
    results = Results(row.scores, tasks=row.tasks, kills=row.kills, **counts)
    return Episode(
        source=Source(row.dir, "", None, None),
        identity=row.identity,
        cause=row.cause,
        id=row.identity if row.id == "" else row.id,
        created=row.created,
        policies=tuple(old.names[index] for index in row.policies),
        roles=row.roles,
        wins=row.wins,
        results=results,
        at_fault=row.at_fault,
        tasks_per_player=row.tasks_per_player,
        coworld_id=row.coworld_id,
        replay_url=row.replay_url,
        replay_is_public=is_public(row.replay_url or ""),
        timeline=timeline_of(_events(timeline)) if timeline else None,
        results_from="results" if row.roles else None,
        outcome=outcome_checksum(row.wins, results.counts) if row.roles else None,
    )


def _events(timeline: _Timeline) -> Events:
    """The game without its moves and its chat, which `upgrade_tables` adds."""
    seats = [
        Seat(
            slot,
            None if seat.fate == "unknown" else seat.fate,
            seat.role,
            seat.color,
            death_tick=seat.tick,
            killer=seat.killer,
            # For a death in a corridor it named the nearest room, which its track corrects.
            death_room=None if seat.track[-1:] == (CORRIDOR,) else seat.room,
            score=seat.score,
            tasks=seat.tasks,
        )
        for slot, seat in enumerate(timeline.seats)
    ]
    meetings = [
        Meeting(each.tick, each.end if each.finished else None, each.caller, each.body, each.ejected, dict(each.votes))
        for each in timeline.meetings
    ]
    return Events(seats, meetings, timeline.start, timeline.end, timeline.complete, timeline.hash_failed)


def _arms(old: _Record, episodes: list[Episode]) -> list[list[int]]:
    """Format 1 gave an episode that both arms held to the baseline alone."""
    if old.candidate is None:
        return [list(range(len(episodes)))]
    return [
        [number for number, row in enumerate(old.rows) if row.arm == 0],
        [n for n, row in enumerate(old.rows) if row.arm == 1 or (old.shared and old.candidate in episodes[n].policies)],
    ]
