"""Gives an episode its timeline, from its events file or else from its replay."""

from msgspec.structs import replace

from generator.errors import BadFile, Warn
from generator.model.episode import Episode, pack_settings, stated_quota
from generator.sources.folders.cleaning import exclusion
from generator.sources.replays.events import Events, read_events
from generator.sources.replays.expander import Expander


def with_timeline(episode: Episode, expander: Expander | None, warn: Warn) -> Episode:
    """The episode with all that its events add. Events that cannot be used cost only a warning."""
    source = episode.source
    try:
        if source.events:
            return _join(episode, read_events(source.events, episode))
        if source.replay and expander:
            return _join(episode, read_events(source.replay, episode, expander.events(source.replay)))
    except BadFile as error:
        warn(f"{error}; the episode goes without a timeline")
    return episode


def _join(episode: Episode, events: Events) -> Episode:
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
    )
