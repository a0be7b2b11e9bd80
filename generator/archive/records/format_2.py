"""The step from record format 2 to format 3. It works in memory: reading never rewrites a record."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from msgspec import structs

from generator.model.packing import stay_rows
from generator.model.restoring import Details
from generator.model.rows import MeetingRow
from generator.model.tables import Columns, Tables
from generator.model.tabulating import build_checksum, number_table
from generator.model.timeline import GameMap, map_checksum, periods_of_play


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
        added = {"map": checksum, "pool": row.request_id, "build": build_checksum(row.coworld_id)}
        episodes.append(structs.replace(row, **added, detail="page" if kept else None, page=True if kept else None))
        if kept is None:
            continue
        for meeting, messages in enumerate(kept.chat, 1):
            for slot, text in messages:
                for column, value in zip(chats.values(), (number, meeting, slot, text), strict=True):
                    column.append(value)
        if row.start_tick is not None and kept.rooms:
            meetings = [(each.tick, each.end_tick) for each in tables.rows("meetings", MeetingRow, number)]
            periods = periods_of_play(row.start_tick, row.end_tick or 0, meetings)
            deaths = [seat.death_tick for seat in tables.seats(number)]
            stays[number] = stay_rows(zip(kept.tracks, deaths, strict=True), periods), kept.rooms
    return replace(
        tables,
        episodes=episodes,
        others=tables.others | {"chats": chats},
        maps={map_checksum(game_map): game_map for game_map in maps},
        long={"stays": number_table("stays", stays, len(episodes))},
    )
