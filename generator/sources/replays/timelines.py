"""Gives episodes their timelines, from an events file or else from the replay."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from msgspec.structs import replace

from generator.errors import BadFile, CrewriftError, Warn
from generator.model.episode import Episode, pack_settings, stated_quota
from generator.progress import progress
from generator.sources.folders.cleaning import exclusion
from generator.sources.replays.events import read_events
from generator.sources.replays.expander import Expander
from generator.sources.replays.thinning import fit


def with_timelines(episodes: Sequence[Episode], expander: Expander | None, warn: Warn) -> list[Episode]:
    """The episodes, the clean ones with as much of a timeline as figures need."""
    wanted = [index for index, e in enumerate(episodes) if e.cause is None and _has_events(e, expander)]
    return _attach(episodes, wanted, expander, warn)


def with_whole_timelines(episodes: Sequence[Episode], expander: Expander | None, warn: Warn) -> list[Episode]:
    wanted = [index for index, e in enumerate(episodes) if not e.events_done and _has_events(e, expander)]
    return _attach(episodes, wanted, expander, warn)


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


def _attach(episodes: Sequence[Episode], wanted: list[int], expander: Expander | None, warn: Warn) -> list[Episode]:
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
                result[index] = _join(episode, episode.source.events or expanding[index].result())
            except BadFile as error:
                warn(f"{error}; the episode goes without a timeline")
                result[index] = replace(episode, events_done=True)
    finally:
        unwanted.set()
        pool.shutdown(cancel_futures=True)
    return result


def _join(episode: Episode, path: str) -> Episode:
    events = read_events(path, episode)
    tasks_per_player = episode.tasks_per_player or stated_quota(events.settings)
    cause = episode.cause or exclusion(episode.results, episode.roles, False, episode.settings, tasks_per_player)
    return replace(
        episode,
        cause=cause,
        policies=episode.policies or tuple(name or f"seat {slot}" for slot, name in enumerate(events.names)),
        tasks_per_player=tasks_per_player,
        packed_settings=episode.packed_settings or pack_settings(events.settings),
        timeline=events.timeline,
        game_map=events.game_map,
        events_done=True,
    )
