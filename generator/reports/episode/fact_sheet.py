"""One episode's facts for the terminal and as JSON. Nothing here is published."""

import re
from collections.abc import Mapping

from msgspec.structs import asdict

from generator.files import readable_json
from generator.model.episode import Episode
from generator.model.tabulating import tabulate
from generator.model.timeline import Timeline
from generator.rendering.templates import Templates
from generator.reports.episode import story
from generator.reports.episode.game import WatchedGame
from generator.sources.logs.excerpt import LogExcerpt

_FEATURE_NAMES = {"misejections": "threw_teammate", "chats": "chat"}
"""The counts that `features` has under another name than the `seats` table."""
_NO_LOG_LINES = ("kill_ready", "witnessed", "linger", "report", "button")
"""These fall on a kill or a vote, whose lines are shown already, or are nothing that the policy decided."""


def game_of(episode: Episode, own_slots: list[int]) -> WatchedGame:
    """An episode that has just been read, as the tables of one game."""
    game = WatchedGame(tabulate([episode]), 0, own_slots, game_map=episode.game_map)
    game.timeline = episode.timeline  # it has more than tables keep, such as when each vote was cast
    return game


def log_moments(game: WatchedGame, slot: int) -> list[tuple[int, str]]:
    """The ticks at which to show a seat's log, each with what the seat did. A vote is placed where it was cast."""
    moments = []
    for event in game.events(slot):
        if game.timeline and event.kind not in _NO_LOG_LINES:
            meeting = game.timeline.meetings[event.meeting - 1] if event.meeting else None
            tick = dict(meeting.cast).get(slot, meeting.end) if meeting else event.tick
            moments.append((tick, story.describe(game, event)))
    return sorted(moments)


def _features(timeline: Timeline | None) -> list[dict[str, int | None]]:
    """For each seat, the game's totals and then its own counts. Empty if the game never began."""
    if timeline is None:
        return []
    totals = {
        "length": timeline.played(timeline.end),
        "bodies": len(timeline.kills()),
        "meetings": len(timeline.meetings),
    }
    return [
        {
            **totals,
            "kills": len(timeline.kills(slot)),
            "killed": int(timeline.seats[slot].fate == "killed"),
            "ejected": int(timeline.seats[slot].fate == "ejected"),
            "player_votes": sum(isinstance(vote, int) for _, vote in timeline.votes(slot)),
            **{_FEATURE_NAMES.get(name, name): value for name, value in asdict(counts).items()},
        }
        for slot, counts in enumerate(timeline.counts)
    ]


def as_text(
    episode: Episode, game: WatchedGame, logs: Mapping[int, LogExcerpt], templates: Templates, *, has_expander: bool
) -> str:
    """The fact sheet, in Markdown that reads well as plain text."""
    features = _features(game.timeline)
    shown = [name for name in features[0] if any(features[slot][name] for slot in game.own_slots)] if features else []
    text = templates.render(
        "episode/fact_sheet.md.j2",
        episode=episode,
        game=game,
        story=story,
        logs=logs,
        log_moments=log_moments,
        features=features,
        shown_features=shown,
        has_expander=has_expander,
    )
    return re.sub(r"\n{3,}", "\n\n", text).strip()


def as_json(game: WatchedGame) -> bytes:
    """What `episode --json` writes. docs/formats.md has its keys."""
    timeline, features, seats = game.timeline, _features(game.timeline), []
    for seat in game.seats:
        its_story = timeline.seats[seat.slot] if timeline else None
        seats.append(
            {
                "slot": seat.slot,
                "policy": seat.policy,
                "role": seat.role,
                "won": None if game.row.cause else seat.won,
                "fate": seat.fate or "unknown",
                "killer_slot": its_story and its_story.killer,
                "tick": seat.death_tick,
                "room": its_story and its_story.room,
                "score_breakdown": its_story and its_story.score,
                "reward": its_story.reward if its_story and game.row.timeline == "complete" else None,
                "features": features[seat.slot] if features else None,
            }
        )
    meetings = [
        {
            "tick": meeting.tick,
            "caller_slot": meeting.caller,
            "body_slot": meeting.body,
            "ejected_slot": meeting.ejected,
            "votes": dict(sorted(meeting.votes, key=lambda pair: pair[0])),
            "chat": [{"slot": slot, "text": text} for slot, text in meeting.chat],
        }
        for meeting in (timeline.meetings if timeline else ())
    ]
    facts = {
        "episode_dir": game.row.dir,
        "episode_id": game.row.id,
        "excluded": game.row.cause,
        "ended_by": game.row.ended_by,
        "complete": bool(timeline and timeline.complete),
        "hash_failed": bool(timeline and timeline.hash_failed),
        "start_tick": game.row.start_tick,
        "end_tick": game.row.end_tick,
        "subject_slots": game.own_slots,
        "seats": seats,
        "meetings": meetings,
        "moments": [asdict(moment) for moment in (timeline.moments if timeline else ())],
    }
    return readable_json(facts)
