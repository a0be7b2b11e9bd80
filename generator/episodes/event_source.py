"""Gives episodes their timelines, from an events file or else from the replay."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from msgspec.structs import replace

from generator.episodes.cleaning import exclusion
from generator.episodes.episode import ROLE_OF, Episode, Source
from generator.episodes.events import Events, read_events
from generator.episodes.expander import Expander
from generator.episodes.thinning import fit
from generator.episodes.timeline import GameMap
from generator.errors import BadFile, CrewriftError, Warn
from generator.progress import progress

_DETAIL_UP_TO = 300
"""Episodes whose whole timelines we hold at once. In a larger batch, those that get pages are read again."""


class EventSource:
    def __init__(self, expander: Expander | None, warn: Warn) -> None:
        self._expander = expander
        self._warn = warn
        self._maps: dict[GameMap | None, GameMap | None] = {}
        self._tried: set[Source] = set()
        """Read in full already, or not to be had."""

    def has_events(self, source: Source) -> bool:
        return bool(source.events or (source.replay and self._expander))

    def for_statistics(self, episodes: Sequence[Episode]) -> list[Episode]:
        """The episodes, the clean ones with as much of a timeline as figures need."""
        wanted = [index for index, e in enumerate(episodes) if e.cause is None and self.has_events(e.source)]
        result = list(episodes)
        told = self._attach([episodes[index] for index in wanted], detail=len(wanted) <= _DETAIL_UP_TO)
        for index, episode in zip(wanted, told, strict=True):
            result[index] = episode
        return result

    def for_pages(self, episodes: Sequence[Episode]) -> list[Episode]:
        """The episodes with whole timelines, of a size fit to store."""
        missing = [e for e in episodes if e.source not in self._tried and self.has_events(e.source)]
        told = {episode.source: episode for episode in self._attach(missing, detail=True)}
        whole = (told.get(episode.source, episode) for episode in episodes)
        return [replace(e, timeline=fit(e.timeline)) if e.timeline else e for e in whole]

    def read(self, episode: Episode) -> Episode:
        """One episode, with every detail of its timeline where it has one."""
        if self.has_events(episode.source):
            [episode] = self._attach([episode], detail=True)
        if not episode.policies:
            raise CrewriftError(f"{episode.source.name} has neither results nor events that can be read.")
        return episode

    def _attach(self, episodes: list[Episode], *, detail: bool) -> Iterator[Episode]:
        pool = ThreadPoolExecutor(os.cpu_count())
        try:
            expanding = {
                e.source: pool.submit(self._expander.events, e.source.replay)
                for e in episodes
                if self._expander and e.source.replay and not e.source.events
            }
            for episode in progress(episodes, "Replays" if expanding else "Events"):
                source = episode.source
                try:
                    episode = self._join(episode, source.events or expanding[source].result(), detail)
                except BadFile as error:
                    self._warn(f"{error}; the episode goes without a timeline")
                if detail or episode.timeline is None:
                    self._tried.add(source)
                yield episode
        finally:
            pool.shutdown(cancel_futures=True)

    def _join(self, episode: Episode, path: str, detail: bool) -> Episode:
        events = read_events(path, len(episode.policies), detail=detail)
        quota = int(events.settings.get("tasksPerPlayer", 0))
        tasks_per_player = episode.tasks_per_player or (quota if quota > 0 else None)
        cause = episode.cause or exclusion(episode.results, episode.roles, False, episode.settings, tasks_per_player)
        return replace(
            episode,
            cause=cause,
            policies=episode.policies or tuple(name or f"seat {slot}" for slot, name in enumerate(events.names)),
            tasks_per_player=tasks_per_player,
            settings=episode.settings or events.settings or None,
            timeline=(events if cause else _with_roles(events, episode.roles, path)).timeline,
            game_map=self._maps.setdefault(events.game_map, events.game_map),
        )


def _with_roles(events: Events, roles: str, path: str) -> Events:
    """A clean episode's results know every role, and show when the events are another game's."""
    seats = events.timeline.seats
    if any(seat.role not in (None, ROLE_OF[letter]) for seat, letter in zip(seats, roles, strict=True)):
        raise BadFile(path, "gives other roles than results.json, so it is not this game's")
    seats = tuple(
        seat if seat.role else replace(seat, role=ROLE_OF[letter]) for seat, letter in zip(seats, roles, strict=True)
    )
    return replace(events, timeline=replace(events.timeline, seats=seats))
