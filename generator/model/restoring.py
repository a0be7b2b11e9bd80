"""Tables back to episodes and timelines, for when the folders that they were read from are gone."""

from array import array

from msgspec import Struct
from msgspec.structs import astuple, replace

from generator.model.counts import Moment, SeatCounts
from generator.model.episode import NO_RESULTS, ROLE_OF, Episode, OwnMetric, Results, Source, pack_settings
from generator.model.packing import pack_timeline
from generator.model.rows import KillRow, MeetingRow, OwnMetricRow, RewardRow, TaskRow, VoteRow
from generator.model.tables import NUMBER_TABLES, ROW_TYPES, Tables, column_names
from generator.model.tabulating import RESULT_COLUMNS, WON_OF
from generator.model.timeline import Meeting, PackedTimeline, SeatStory, Timeline, Vote

_ROLE_LETTER = {role: letter for letter, role in ROLE_OF.items()}
_WON_LETTER = {won: letter for letter, won in WON_OF.items()}


class Details(Struct, frozen=True, omit_defaults=True):
    """The bulky parts of a timeline, which no table holds. Only episodes with pages keep them."""

    rooms: tuple[str, ...] = ()
    tracks: tuple[tuple[int, ...], ...] = ()
    """By slot."""
    chat: tuple[tuple[tuple[int, str], ...], ...] = ()
    """By meeting: the speaker's slot and the text."""
    thinned: bool = False
    map: int | None = None
    """Only in format 2: which of the record's maps it was played on."""

    @classmethod
    def of(cls, timeline: Timeline, map: int | None = None) -> "Details":
        tracks, chat = tuple(s.track for s in timeline.seats), tuple(m.chat for m in timeline.meetings)
        return cls(timeline.rooms, tracks, chat, timeline.thinned, map)


def restore_timeline(tables: Tables, number: int, details: Details | None) -> Timeline | None:
    """An episode's timeline. Without its details it has no tracks and no chat."""
    row = tables.episodes[number]
    if row.timeline is None:
        return None
    details = details or Details()
    counts = tables.rows("seats", SeatCounts, number)
    return Timeline(
        complete=row.timeline == "complete",
        start=row.start_tick,
        end=row.end_tick or 0,
        seats=_stories(tables, number, details, counts),
        meetings=_meetings(tables, number, details),
        rooms=details.rooms,
        hash_failed=row.timeline == "hash_failed",
        thinned=details.thinned,
        ended_by=row.ended_by,
        counts=tuple(counts),
        moments=tuple(tables.rows("moments", Moment, number)),
    )


def _stories(tables: Tables, number: int, details: Details, counts: list[SeatCounts]) -> tuple[SeatStory, ...]:
    deaths = {kill.victim_slot: kill for kill in tables.rows("kills", KillRow, number)}
    tasks, rewards = tables.rows("tasks", TaskRow, number), tables.rows("rewards", RewardRow, number)
    tracks = dict(enumerate(details.tracks))
    return tuple(
        SeatStory(
            fate=seat.fate or "unknown",
            role=seat.role,
            color=seat.color,
            tick=seat.death_tick,
            killer=deaths[seat.slot].killer_slot if seat.slot in deaths else None,
            room=deaths[seat.slot].room if seat.slot in deaths else None,
            score={reward.reason: reward.points for reward in rewards if reward.slot == seat.slot},
            chats=counted.chats or 0,
            tasks=tuple(task.tick for task in tasks if task.slot == seat.slot),
            track=tracks.get(seat.slot, ()),
            tasks_given=seat.tasks_given,
        )
        for seat, counted in zip(tables.seats(number), counts, strict=True)
    )


def _meetings(tables: Tables, number: int, details: Details) -> tuple[Meeting, ...]:
    votes, chat = tables.rows("votes", VoteRow, number), dict(enumerate(details.chat, 1))
    return tuple(
        Meeting(
            tick=row.tick,
            end=row.end_tick,
            caller=row.caller_slot,
            body=row.body_slot,
            ejected=row.ejected_slot,
            finished=row.finished,
            votes=tuple((vote.voter_slot, _choice(vote)) for vote in votes if vote.meeting == row.meeting),
            chat=chat.get(row.meeting, ()),
        )
        for row in tables.rows("meetings", MeetingRow, number)
    )


def _choice(vote: VoteRow) -> Vote:
    return (vote.target_slot or 0) if vote.kind == "player" else vote.kind


def restore_own_metrics(tables: Tables, number: int) -> dict[str, OwnMetric]:
    """The declared metrics of an episode's metrics.json."""
    rows = [row for row in tables.rows("own_metrics", OwnMetricRow, number) if row.log_event is None]
    pairs = {(row.metric, row.slot): (row.value, row.per or 1.0) for row in rows if row.value is not None}
    paired = {row.metric: row.per is not None for row in rows}
    slots = range(len(tables.seats(number)) if rows else 0)
    return {key: OwnMetric(tuple(pairs.get((key, slot)) for slot in slots), paired[key]) for key in paired}


def restore_log_counts(tables: Tables, number: int) -> dict[str, tuple[float | None, ...]]:
    """What was counted in an episode's logs, by event and slot."""
    rows = tables.rows("own_metrics", OwnMetricRow, number)
    counts = {(row.log_event, row.slot): row.value for row in rows if row.log_event}
    slots = range(len(tables.seats(number)) if counts else 0)
    return {event: tuple(counts.get((event, slot)) for slot in slots) for event in dict(counts.keys())}


def restore_episode(tables: Tables, number: int, details: Details | None) -> Episode:
    """An episode as it was read, less what records do not keep: its files, its settings and undeclared metrics."""
    row, seats = tables.episodes[number], tables.seats(number)
    has_result, timeline = row.results_from is not None, restore_timeline(tables, number, details)
    arrays = {array: tuple(getattr(seat, column) for seat in seats) for column, array in RESULT_COLUMNS.items()}
    known = {array: values for array, values in arrays.items() if array == "scores" or set(values) != {None}}
    return Episode(
        source=Source(row.dir, "", None, None),
        identity=row.identity,
        cause=row.cause,
        id=row.id,
        created=row.created,
        policies=tuple(seat.policy for seat in seats),
        roles="".join(_ROLE_LETTER[seat.role] for seat in seats) if has_result else "",
        wins="".join(_WON_LETTER[seat.won] for seat in seats) if has_result else "",
        results=Results(**known) if has_result else NO_RESULTS,
        at_fault=tuple(seat.slot for seat in seats if seat.at_fault),
        finished=has_result if row.finished is None else row.finished,
        cancelled=bool(row.cancelled),
        tasks_per_player=row.tasks_per_player,
        coworld_id=row.coworld_id,
        game_version=row.game_version,
        replay_url=row.replay_url,
        request_id=row.request_id,
        game=row.game,
        failed=bool(row.failed),
        packed_settings=pack_settings(tables.settings_of(number)),
        settings_from_events=bool(row.settings_from_events),
        packed_timeline=_packed(tables, number, timeline) if timeline else None,
        game_map=tables.map_of(number),
        results_from=row.results_from,
        own_metrics=restore_own_metrics(tables, number) or None,
        log_counts=restore_log_counts(tables, number) or None,
    )


def _packed(tables: Tables, number: int, timeline: Timeline) -> PackedTimeline:
    packed, row = pack_timeline(timeline), tables.episodes[number]
    cells = {"seats": packed.cells["seats"]}
    for table in packed.cells.keys() - {"seats"}:
        cells[table] = [cell for each in tables.rows(table, ROW_TYPES[table][0], number) for cell in astuple(each)]
    numbers = {}
    for table in NUMBER_TABLES:
        kept = tables.number_table(table)
        start, end = kept.starts[number : number + 2]
        columns = [kept.codes(name)[start:end].tolist() for name in column_names(table)]
        numbers[table] = array("i", [cell for each in zip(*columns, strict=True) for cell in each]).tobytes()
    kept_facts = {name: getattr(row, name) for name in ("kill_cooldown", "snapshots", "position_ticks", "detail")}
    return replace(packed, cells=cells, numbers=numbers, rooms=tuple(tables.number_table("stays").texts), **kept_facts)
