"""Marks the folders and files of a download that hold a game a second time, so that it counts once.

`sameness.py` decides which those are. Where it had no id to go by, the user is told.
"""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from generator.errors import Warn, shown
from generator.model.episode import UNKNOWN_POLICY, Episode
from generator.sources.folders.names import original_name
from generator.sources.sameness import match_games
from generator.text import count


def mark_duplicates(episodes: Sequence[Episode], warn: Warn) -> list[Episode]:
    """Of the folders and files that hold one game, count the first that says most about it."""
    ids, unsure = match_games(episodes)
    kept = list(episodes)
    holders: defaultdict[str, list[int]] = defaultdict(list)
    if len(set(ids)) < len(ids):
        for index, (episode, game) in enumerate(zip(episodes, ids, strict=True)):
            if episode.id or episode.roles:  # a name alone does not make two empty folders one game
                holders[game].append(index)
    guessed = []
    for indexes in holders.values():
        best = max(indexes, key=lambda index: _detail(episodes[index]))
        for index in indexes:
            copy = episodes[index]
            if index == best:
                continue
            kept[best] = _described_by(kept[best], copy)
            cause = "unreadable" if copy.cause == "unreadable" else "duplicate"
            kept[index] = replace(copy, cause=cause, at_fault=(), finished=True)
            if not (copy.id and episodes[best].id):
                guessed.append((copy, episodes[best]))
    if guessed:
        warn(
            f"{_alike(guessed)}, and so counted once, as a copy. A different game that ended alike counts if it has "
            "its own episode.json, replay or events"
        )
    if unsure:
        warn(
            f"{_alike(unsure)}. Nothing else tells a copy from a game that ended alike, so all are counted. "
            "Delete any duplicates, or they count twice"
        )
    return kept


def _detail(episode: Episode) -> tuple[bool, ...]:
    """Orders the copies of a game by how much they say about it."""
    source = episode.source
    return (
        episode.results_from in ("results", "events"),
        episode.ran,
        episode.cause != "unreadable",
        episode.finished,
        source.request is not None,
        bool(episode.timeline or source.events or source.replay),
        bool(episode.id),
        original_name(source.name) == source.name,
    )


def _described_by(episode: Episode, copy: Episode) -> Episode:
    """Bare results take their seats' policies, their date and their links from an episode.json saved elsewhere."""
    if episode.source.request or not copy.source.request or copy.cause == "unreadable":
        return episode
    seats_known = len(copy.policies) == len(episode.policies) and UNKNOWN_POLICY not in copy.policies
    return replace(
        episode,
        identity=copy.identity,
        id=copy.id,
        created=copy.created,
        policies=copy.policies if seats_known else episode.policies,
        tasks_per_player=episode.tasks_per_player or copy.tasks_per_player,
        packed_settings=copy.packed_settings or episode.packed_settings,
        settings_from_events=episode.settings_from_events and not copy.packed_settings,
        coworld_id=copy.coworld_id,
        game_version=copy.game_version,
        replay_url=copy.replay_url,
        replay_is_public=copy.replay_is_public,
        request_id=copy.request_id,
        game=copy.game,
    )


def _alike(pairs: list[tuple[Episode, Episode]]) -> str:
    first, second = (shown((e.source.results if e.source.loose else None) or e.source.folder) for e in pairs[0])
    return f"{count(len(pairs), 'episode')} with no id had the same results as another, such as {first} and {second}"
