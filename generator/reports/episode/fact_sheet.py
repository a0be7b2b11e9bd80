"""One episode's facts for the terminal and as JSON. Nothing here is published."""

import re
from collections.abc import Mapping

from generator.files import readable_json
from generator.model.episode import Episode
from generator.model.tabulating import tabulate
from generator.rendering.templates import Templates
from generator.reports.episode.features import seat_features
from generator.reports.episode.game import Game
from generator.sources.logs.excerpt import LogExcerpt


def game_of(episode: Episode, own_slots: list[int]) -> Game:
    tables = tabulate([episode])
    return Game(tables.episodes[0], tables.seats(0), own_slots, episode.timeline, episode.game_map)


def _features(game: Game) -> list[dict[str, int | None]]:
    played = game.timeline and game.timeline.start is not None
    return [features._asdict() for features in seat_features(game.timeline)] if game.timeline and played else []


def as_text(
    episode: Episode, game: Game, logs: Mapping[int, LogExcerpt], templates: Templates, *, has_expander: bool
) -> str:
    text = templates.render(
        "episode/fact_sheet.md.j2",
        episode=episode,
        game=game,
        logs=logs,
        features=_features(game),
        has_expander=has_expander,
    )
    return re.sub(r"\n{3,}", "\n\n", text).strip()


def as_json(game: Game) -> bytes:
    timeline, features, seats = game.timeline, _features(game), []
    for seat in game.seats:
        told = timeline.seats[seat.slot] if timeline else None
        seats.append(
            {
                "slot": seat.slot,
                "policy": seat.policy,
                "role": seat.role,
                "won": seat.won,
                "fate": told.fate if told else "unknown",
                "killer_slot": told and told.killer,
                "tick": told and told.tick,
                "room": told and told.room,
                "score_breakdown": told and told.score,
                "reward": seat.values["reward"],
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
        "complete": bool(timeline and timeline.complete),
        "hash_failed": bool(timeline and timeline.hash_failed),
        "start_tick": timeline and timeline.start,
        "end_tick": timeline and timeline.end,
        "subject_slots": game.own_slots,
        "seats": seats,
        "meetings": meetings,
    }
    return readable_json(facts)
