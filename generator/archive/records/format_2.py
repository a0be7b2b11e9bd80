"""The step from record format 2 to format 3. It works in memory: reading never rewrites a record."""

from array import array
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise

from msgspec import Struct
from msgspec.structs import replace

from generator.model.episode import outcome_checksum
from generator.model.rows import MeetingRow, SeatRow
from generator.model.tables import Columns, Tables
from generator.model.tabulating import WON_OF, build_checksum, number_table
from generator.model.timeline import GameMap, map_checksum
from generator.sources.replays import table_rows
from generator.sources.replays.game_state import CORRIDOR, Seat

_COUNTS = ("tasks", "kills", "player_votes", "skips", "missed_votes")
_WON_LETTERS = {won: letter for letter, won in WON_OF.items()}


class Details(Struct, frozen=True):
    """What formats 1 and 2 kept of an episode with a page, beside their tables."""

    rooms: tuple[str, ...] = ()
    tracks: tuple[tuple[int, ...], ...] = ()
    """By slot, pairs of numbers: the ticks since its move before, and then the index of the room that it entered."""
    chat: tuple[tuple[tuple[int, str], ...], ...] = ()
    """By meeting: the speaker's slot and the text."""
    map: int | None = None
    """Which of the record's maps it was played on."""


def upgrade_episodes(tables: Tables) -> Tables:
    """Adds the columns of `episodes` that follow from the others, and from `seats`."""
    seats = {name: tables.column("seats", name) for name in ("won", *_COUNTS)}
    starts = [0, *accumulate(map(len, tables.seatings))]
    episodes = []
    for row, (start, end) in zip(tables.episodes, pairwise(starts), strict=True):
        wins = "".join([_WON_LETTERS[won] for won in seats["won"][start:end]])
        counts = [tuple(seats[name][start:end]) for name in _COUNTS]
        known = [values if set(values) != {None} else None for values in counts]
        outcome = outcome_checksum(wins, known) if row.results_from else None
        episodes.append(replace(row, outcome=outcome, pool=row.request_id, build=build_checksum(row.coworld_id)))
    return tables.with_episodes(episodes)


def upgrade_tables(tables: Tables, details: Mapping[str, Details], maps: Sequence[GameMap]) -> Tables:
    """Adds the stays, chats and maps that the record kept beside its tables, for the episodes with pages.

    `details` are by identity. The other episodes with events get the report's commonest map, which came first.
    """
    episodes, stays = [], {}
    chats: Columns = {"episode": [], "meeting": [], "slot": [], "text": []}
    for number, row in enumerate(tables.episodes):
        kept = details.get(row.identity) if row.timeline and row.cause != "duplicate" else None
        map_index = kept.map if kept else 0 if row.timeline and maps else None
        checksum = None if map_index is None else map_checksum(maps[map_index])
        episodes.append(
            replace(row, map=checksum, detail="page" if kept else None, page=bool(kept and not row.cause) or None)
        )
        if kept is None:
            continue
        for meeting, messages in enumerate(kept.chat, 1):
            for slot, text in messages:
                for column, value in zip(chats.values(), (number, meeting, slot, text), strict=True):
                    column.append(value)
        if row.start_tick is not None and kept.rooms:
            meetings = [(each.tick, each.end_tick) for each in tables.rows("meetings", MeetingRow, number)]
            seats = map(_with_moves, tables.seats(number), kept.tracks)
            cells = table_rows.stays(seats, row.start_tick, row.end_tick or 0, meetings)
            stays[number] = array("i", cells).tobytes(), kept.rooms
    return replace(
        tables,
        episodes=episodes,
        others=tables.others | {"chats": chats},
        maps={map_checksum(game_map): game_map for game_map in maps},
        long={"stays": number_table("stays", stays, len(episodes))},
    )


def _with_moves(seat: SeatRow, track: Sequence[int]) -> Seat:
    return Seat(
        seat.slot, death_tick=seat.death_tick, move_ticks=[-1, *accumulate(track[::2])], rooms=[CORRIDOR, *track[1::2]]
    )
