"""Tables back to episodes and timelines, for when the folders that they were read from are gone."""

from generator.model.counts import Moment, SeatCounts
from generator.model.rows import KillRow, MeetingRow, RewardRow, TaskRow, VoteRow
from generator.model.tables import Tables
from generator.model.timeline import Meeting, SeatStory, Timeline, Vote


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
