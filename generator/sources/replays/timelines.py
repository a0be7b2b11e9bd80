"""Gives episodes their timelines, from an events file or else from the replay."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from msgspec.structs import replace

from generator.errors import BadFile, CrewriftError, Warn
from generator.model.episode import ROLE_OF, Episode, pack_settings, stated_quota
from generator.model.timeline import Timeline
from generator.progress import progress
from generator.sources.folders.cleaning import exclusion
from generator.sources.replays.events import read_events
from generator.sources.replays.expander import Expander
from generator.sources.replays.thinning import fit

_DETAIL_UP_TO = 300
"""Episodes whose whole timelines we hold at once. In a larger batch, those that get pages are read again."""


def with_timelines(episodes: Sequence[Episode], expander: Expander | None, warn: Warn) -> list[Episode]:
    """The episodes, the clean ones with as much of a timeline as figures need."""
    wanted = [index for index, e in enumerate(episodes) if e.cause is None and _has_events(e, expander)]
    return _attach(episodes, wanted, expander, warn, detail=len(wanted) <= _DETAIL_UP_TO)


def with_whole_timelines(episodes: Sequence[Episode], expander: Expander | None, warn: Warn) -> list[Episode]:
    wanted = [index for index, e in enumerate(episodes) if not e.events_done and _has_events(e, expander)]
    return _attach(episodes, wanted, expander, warn, detail=True)


def for_pages(episodes: Sequence[Episode], expander: Expander | None, warn: Warn) -> list[Episode]:
    """With whole timelines, of a size fit to store."""
    fitted = []
    for episode in with_whole_timelines(episodes, expander, warn):
        timeline = episode.timeline and fit(episode.timeline)
        if episode.timeline and not timeline:
            warn(f"{episode.source.name}: its timeline is too long for a page; `crewrift-gen episode` prints it")
        fitted.append(replace(episode, timeline=timeline))
    return fitted


def for_fact_sheet(episode: Episode, expander: Expander | None, warn: Warn) -> Episode:
    [episode] = with_whole_timelines([episode], expander, warn)
    if not episode.policies:
        cure = " Name the game's program with --expand-replay." if episode.source.replay and not expander else ""
        raise CrewriftError(f"{episode.source.name} has neither results nor events that can be read.{cure}")
    return episode


def _has_events(episode: Episode, expander: Expander | None) -> bool:
    return bool(episode.source.events or (episode.source.replay and expander))


def _attach(
    episodes: Sequence[Episode], wanted: list[int], expander: Expander | None, warn: Warn, *, detail: bool
) -> list[Episode]:
    result = list(episodes)
    pool, unwanted = ThreadPoolExecutor(os.cpu_count()), Event()
    try:
        expanding = {
            index: pool.submit(expander.events, source.replay, unwanted)
            for index in wanted
            if expander and (source := episodes[index].source).replay and not source.events
        }
        for index in progress(wanted, "Replays" if expanding else "Events"):
            episode = episodes[index]
            try:
                result[index] = _join(episode, episode.source.events or expanding[index].result(), detail)
            except BadFile as error:
                warn(f"{error}; the episode goes without a timeline")
                result[index] = replace(episode, events_done=True)
    finally:
        unwanted.set()
        pool.shutdown(cancel_futures=True)
    return result


def _join(episode: Episode, path: str, detail: bool) -> Episode:
    events = read_events(path, len(episode.policies), detail=detail)
    tasks_per_player = episode.tasks_per_player or stated_quota(events.settings)
    cause = episode.cause or exclusion(episode.results, episode.roles, False, episode.settings, tasks_per_player)
    return replace(
        episode,
        cause=cause,
        policies=episode.policies or tuple(name or f"seat {slot}" for slot, name in enumerate(events.names)),
        tasks_per_player=tasks_per_player,
        packed_settings=episode.packed_settings or pack_settings(events.settings),
        timeline=events.timeline if cause else _with_roles(events.timeline, episode.roles, path),
        game_map=events.game_map,
        events_done=detail,
    )


def _with_roles(timeline: Timeline, roles: str, path: str) -> Timeline:
    """A clean episode's results know every role, and show when the events are another game's."""
    seats = [(seat, ROLE_OF[letter]) for seat, letter in zip(timeline.seats, roles, strict=True)]
    if any(seat.role not in (None, role) for seat, role in seats):
        raise BadFile(path, "gives other roles than results.json, so it is not this game's")
    return replace(timeline, seats=tuple(seat if seat.role else replace(seat, role=role) for seat, role in seats))
