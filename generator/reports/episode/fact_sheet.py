"""One episode's facts for the terminal and as JSON. Nothing here is published."""

import re

from msgspec.structs import asdict

from generator.files import readable_json
from generator.model.episode import Source
from generator.model.rows import MeetingRow, SeatRow
from generator.rendering.templates import Templates
from generator.reports.episode import story, transcript
from generator.reports.episode.chronicle import abridged, chronicle
from generator.reports.episode.game import Game
from generator.sources.logs.excerpt import LogExcerpt, read_excerpt

_FEATURE_NAMES = {"misejections": "threw_teammate", "chats": "chat"}
"""The counts that `features` has under another name than the `seats` table."""
_CREW_ONLY = ("right_votes", "wrong_votes", "converted_votes")
"""An imposter knows who is who, so its votes are neither right nor wrong."""
_BY_ROOM = ("witnessed_kills", "bodies_seen", "bodies_reported")
"""These count who was in the room. Where the story has line of sight instead, they are not shown."""

Log = tuple[LogExcerpt, list[tuple[int, str, list[str]]]]
"""A seat's log, and for each moment its tick, what the seat did, and the lines to print."""


def _read_log(game: Game, slot: int, source: Source) -> Log:
    """The lines around a seat's moments. Those for a vote come from its whole meeting, up to the vote or its end."""
    moments: dict[int, str] = {}
    since: dict[int, int] = {}
    for event in abridged(chronicle(game, slot))[0]:
        if event.kind in ("report", "button"):
            continue  # the lines of a vote begin before its meeting was called
        tick = event.tick
        if event.meeting:
            meeting = game.meetings[event.meeting - 1]
            tick = meeting.end_tick - 1 if tick == meeting.tick else tick
            since[tick] = meeting.tick
        moments[tick] = f"{moments[tick]}, and {event.text}" if tick in moments else event.text
    excerpt, told = read_excerpt(source, slot, list(moments), since), []
    before: list[str] = []
    for tick, text in sorted(moments.items()):
        lines = excerpt.lines.get(tick, [])
        fresh = [line for line in lines if line not in before]  # two moments may be only a second apart
        told.append((tick, text, fresh or ["(see the lines above)" if lines else "(no lines near this tick)"]))
        before = lines
    return excerpt, told


def _features(game: Game, slot: int) -> dict[str, int | None] | None:
    """The game's totals and then the seat's own counts. None without events, or if the game never began."""
    if not game.played:
        return None
    seat = game.seats[slot]
    features: dict[str, int | None] = {
        "length": game.time_played(game.end),
        "bodies": len(game.kills),
        "meetings": len(game.meetings),
        "kills": sum(kill.killer_slot == slot for kill in game.kills.values()),
        "killed": int(seat.fate == "killed"),
        "ejected": int(seat.fate == "ejected"),
        "player_votes": sum(vote.voter_slot == slot and vote.kind == "player" for vote in game.votes),
    }
    for name, value in asdict(game.counts[slot]).items():
        features[_FEATURE_NAMES.get(name, name)] = None if seat.role == "imposter" and name in _CREW_ONLY else value
    return features


def as_text(game: Game, templates: Templates, *, source: Source | None, report: str | None, has_expander: bool) -> str:
    """The fact sheet, in Markdown that reads well as plain text.

    `source` is the episode's files, with its logs. Without them, `report` names the report that the game is told from.
    """
    features = {slot: _features(game, slot) or {} for slot in game.own_slots}
    counted = dict.fromkeys(name for counts in features.values() for name, value in counts.items() if value)
    text = templates.render(
        "episode/fact_sheet.md.j2",
        game=game,
        source=source,
        report=report,
        story=story,
        transcript=transcript,
        chronicle=chronicle,
        abridged=abridged,
        logs={slot: _read_log(game, slot, source) for slot in game.own_slots} if source and game.played else {},
        features=features,
        shown_features=[name for name in counted if not (game.has_positions and name in _BY_ROOM)],
        by_room=[name for name in counted if name in _BY_ROOM and not game.has_positions],
        has_expander=has_expander,
    )
    return re.sub(r"\n{3,}", "\n\n", text).strip()


def as_json(game: Game) -> bytes:
    """What `episode --json` writes. docs/formats.md has its keys."""
    row = game.row
    facts = {
        "episode_dir": row.dir,
        "episode_id": row.id,
        "excluded": row.cause,
        "ended_by": row.ended_by,
        "complete": row.timeline == "complete",
        "hash_failed": row.timeline == "hash_failed",
        "start_tick": row.start_tick,
        "end_tick": row.end_tick,
        "subject_slots": game.own_slots,
        "seats": [_seat_json(game, seat) for seat in game.seats],
        "meetings": [_meeting_json(game, meeting) for meeting in game.meetings],
        "moments": [asdict(moment) for moment in game.moments],
    }
    return readable_json(facts)


def _seat_json(game: Game, seat: SeatRow) -> dict[str, object]:
    kill, rewards = game.kills.get(seat.slot), game.reward_by_reason(seat.slot)
    return {
        "slot": seat.slot,
        "policy": seat.policy,
        "role": seat.role,
        "won": None if game.row.cause else seat.won,
        "fate": seat.fate or "unknown",
        "killer_slot": kill.killer_slot if kill else None,
        "tick": seat.death_tick,
        "room": kill.room if kill else None,
        "score_breakdown": rewards if game.row.timeline else None,
        "reward": sum(rewards.values()) if game.row.timeline == "complete" else None,
        "features": _features(game, seat.slot),
    }


def _meeting_json(game: Game, meeting: MeetingRow) -> dict[str, object]:
    votes = sorted((vote for vote in game.votes if vote.meeting == meeting.meeting), key=lambda vote: vote.voter_slot)
    chats = [chat for chat in game.chats if chat.meeting == meeting.meeting]
    return {
        "tick": meeting.tick,
        "caller_slot": meeting.caller_slot,
        "body_slot": meeting.body_slot,
        "ejected_slot": meeting.ejected_slot,
        "votes": {vote.voter_slot: vote.target_slot if vote.kind == "player" else vote.kind for vote in votes},
        "vote_ticks": {vote.voter_slot: vote.tick for vote in votes},
        "chat": [{"slot": chat.slot, "text": chat.text, "tick": chat.tick} for chat in chats],
    }
