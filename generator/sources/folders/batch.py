"""The steps that need all of a batch's episodes at once, after each has been read by itself."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import zip_longest
from pathlib import Path

from msgspec.structs import replace

from generator.errors import CrewriftError, Warn
from generator.model.episode import UNKNOWN_POLICY, Episode, by_cause, causes_in_words
from generator.sources.folders.duplicates import mark_duplicates
from generator.sources.folders.reader import blamed_seats
from generator.text import count, listing


def settle(episodes: Sequence[Episode], warn: Warn) -> list[Episode]:
    """The episodes with their copies marked, and with what the others tell about those that left no results."""
    settled = _with_game_names(mark_duplicates(episodes, warn))
    lacking = [i for i, e in enumerate(settled) if e.cause == "no_results" and not (e.source.request and e.policies)]
    if not lacking:
        return settled
    by_download = defaultdict(list)
    for episode in settled:
        by_download[_download(episode)].append(episode)
    downloads = {_download(settled[index]) for index in lacking}
    seatings = {download: _fixed_seats(by_download[download]) for download in downloads}
    last_names = {download: max(e.source.name for e in by_download[download]) for download in downloads}
    for index in lacking:
        episode = settled[index]
        # Local runs take turns, so one that a later run follows has ended.
        if episode.source.config and not episode.finished and not (episode.source.replay or episode.source.events):
            episode = replace(episode, finished=episode.source.name < last_names[_download(episode)])
        settled[index] = _seated(episode, seatings[_download(episode)]) if episode.finished else episode
    if unnamed := sum(e.policies[slot] == UNKNOWN_POLICY for e in settled for slot in e.at_fault):
        warn(
            f"{count(unnamed, 'episode')} failed through a seat whose policy no file names, and the other episodes do "
            "not all seat one policy there. `crewrift-gen fetch` saves each episode's seats"
        )
    return settled


def _with_game_names(episodes: list[Episode]) -> list[Episode]:
    """The episodes, where one that names only its game's upload takes the game's name from another of that upload."""
    names = {episode.coworld_id: episode.game for episode in episodes if episode.game and episode.coworld_id}
    if not names:
        return episodes
    return [
        episode if episode.game else replace(episode, game=names.get(episode.coworld_id or "")) for episode in episodes
    ]


def _download(episode: Episode) -> tuple[str, str | None]:
    """Equal for the episodes that were downloaded or run together."""
    source = episode.source
    return source.download or (source.folder if source.loose else os.path.dirname(source.folder)), episode.request_id


def _fixed_seats(episodes: list[Episode]) -> tuple[str, ...]:
    """Each seat's policy where all the games agree on it. One game alone cannot show that seats do not rotate."""
    seatings = [episode.policies for episode in episodes if episode.roles and episode.cause != "duplicate"]
    if len(seatings) < 2:
        return ()
    return tuple(labels[0] if len(set(labels)) == 1 else UNKNOWN_POLICY for labels in zip_longest(*set(seatings)))


def _seated(episode: Episode, seating: tuple[str, ...]) -> Episode:
    """An episode that names no seats, seated like the others, so that its crash counts against the right policy."""
    policies = episode.policies or seating
    if not policies and episode.blamed_slot is not None:
        policies = (UNKNOWN_POLICY,) * (episode.blamed_slot + 1)
    return replace(episode, policies=policies, at_fault=blamed_seats(episode.blamed_slot, len(policies)))


def require_usable(
    folders: Sequence[Path], episodes: Sequence[Episode], other_files: int, usable: Callable[[Episode], bool]
) -> None:
    """Raise an error that says what was found and what to do about it, unless some episode is usable."""
    where = listing(list(map(str, folders)), most=3)
    if not episodes:
        raise CrewriftError(
            f"{where} has no episodes: it holds {count(other_files, 'other file')}, and no episode.json, results, "
            "events or replay at any depth. Give a folder of downloaded episodes, or get some with "
            "`crewrift-gen fetch`."
        )
    if not any(map(usable, episodes)):
        causes = causes_in_words(by_cause(episode.cause for episode in episodes))
        raise CrewriftError(
            f"{where} has nothing to report on: {count(len(episodes), 'episode')} found, and none is clean. "
            f"Excluded: {causes}. {_advice(episodes)}"
        )


def _advice(episodes: Sequence[Episode]) -> str:
    lacking = [episode for episode in episodes if episode.cause == "no_results" and not episode.failed]
    if any(episode.source.events for episode in lacking):
        return "Events stand in for results only when they reach the end of the game, and not with --no-events."
    if any(episode.source.replay for episode in lacking):
        return "To get results from the replays, name the build of the game that recorded them with --expand-replay."
    if any(episode.source.why_no_results == "refused" for episode in lacking):
        return (
            "The platform gives results only to whoever requested the games, and to its staff. Fetch the replays too, "
            "and name the game's program with --expand-replay."
        )
    if not all(episode.finished for episode in episodes):
        return "Wait for the games or the download to end, or run them again."
    return "Run the games again, or give other episodes."
