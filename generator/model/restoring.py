"""Tables back to episodes and timelines, for when the folders that they were read from are gone."""

from generator.model.counts import Moment, SeatCounts
from generator.model.episode import NO_RESULTS, ROLE_OF, Episode, Results, Source, pack_settings
from generator.model.rows import KillRow, MeetingRow, RewardRow, TaskRow, VoteRow
from generator.model.tables import Tables
from generator.model.tabulating import RESULT_COLUMNS, WON_OF
from generator.model.timeline import Meeting, PackedTimeline, SeatStory, Timeline, Vote

_ROLE_LETTER = {role: letter for letter, role in ROLE_OF.items()}
_WON_LETTER = {won: letter for letter, won in WON_OF.items()}


def restore_timeline(tables: Tables, number: int, details: None) -> Timeline | None:
    """An episode's timeline. Without its details it has no tracks and no chat."""
    row = tables.episodes[number]
    if row.timeline is None:
        return None
    counts = tables.rows("seats", SeatCounts, number)
    return Timeline(
        complete=row.timeline == "complete",
        start=row.start_tick,
        end=row.end_tick or 0,
        seats=_stories(tables, number, counts),
        meetings=_meetings(tables, number),
        hash_failed=row.timeline == "hash_failed",
        ended_by=row.ended_by,
        counts=tuple(counts),
        moments=tuple(tables.rows("moments", Moment, number)),
    )


def _stories(tables: Tables, number: int, counts: list[SeatCounts]) -> tuple[SeatStory, ...]:
    deaths = {kill.victim_slot: kill for kill in tables.rows("kills", KillRow, number)}
    tasks, rewards = tables.rows("tasks", TaskRow, number), tables.rows("rewards", RewardRow, number)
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
            tasks_given=seat.tasks_given,
        )
        for seat, counted in zip(tables.seats(number), counts, strict=True)
    )


def _meetings(tables: Tables, number: int) -> tuple[Meeting, ...]:
    votes = tables.rows("votes", VoteRow, number)
    return tuple(
        Meeting(
            tick=row.tick,
            end=row.end_tick,
            caller=row.caller_slot,
            body=row.body_slot,
            ejected=row.ejected_slot,
            finished=row.finished,
            votes=tuple((vote.voter_slot, _choice(vote)) for vote in votes if vote.meeting == row.meeting),
        )
        for row in tables.rows("meetings", MeetingRow, number)
    )


def _choice(vote: VoteRow) -> Vote:
    return (vote.target_slot or 0) if vote.kind == "player" else vote.kind


def restore_episode(tables: Tables, number: int, fresh: Episode | None) -> Episode:
    """An episode as it was read, less what records do not keep: its files, its settings and undeclared metrics."""
    row, seats = tables.episodes[number], tables.seats(number)
    has_result = row.results_from is not None
    arrays = {array: tuple(getattr(seat, column) for seat in seats) for column, array in RESULT_COLUMNS.items()}
    known = {array: values for array, values in arrays.items() if array == "scores" or set(values) != {None}}
    return Episode(
        source=fresh.source if fresh else Source(row.dir, "", None, None),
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
        coworld_id=str(row.build) if row.build else None,
        game_version=row.game_version,
        replay_url=row.replay_url,
        request_id=row.pool,
        game=row.game,
        failed=bool(row.failed),
        packed_settings=pack_settings(tables.settings_of(number)),
        settings_from_events=bool(row.settings_from_events),
        packed_timeline=PackedTimeline(row.timeline, row.start_tick, row.end_tick or 0, row.ended_by, (), {})
        if row.timeline
        else None,
        game_map=tables.map_of(number),
        results_from=row.results_from,
    )
