"""Gives episodes their timelines, each from its events file or else from its replay."""

from collections.abc import Container, Sequence

from msgspec.structs import replace

from generator.errors import BadFile, Warn
from generator.model.episode import UNKNOWN_POLICY, Episode, Results, pack_settings, stated_quota
from generator.sources.folders.cleaning import exclusion
from generator.sources.folders.reader import blamed_seats, with_results
from generator.sources.folders.results_json import display_name
from generator.sources.replays.events import read_events
from generator.sources.replays.expander import Expander, ExpanderFailed
from generator.sources.replays.game_state import Events
from generator.sources.replays.results import disagreement, needs_rebuilding, rebuilt_results
from generator.sources.replays.table_rows import timeline_of


def with_timelines(
    episodes: Sequence[Episode], expander: Expander | None, warns: Sequence[Warn], skipped: Container[str] = ()
) -> list[Episode]:
    """The episodes with all that their events add, results included. Each has its own function for warnings.

    `skipped` holds the paths of the replays that are to be expanded without snapshots.
    """
    completed = []
    for episode, warn in zip(episodes, warns, strict=True):
        skips_snapshots = not episode.source.events and episode.source.replay in skipped
        events = _usable_events(episode, expander, not skips_snapshots, warn)
        completed.append(_join(episode, events, skips_snapshots, warn) if events else episode)
    return completed


def _usable_events(episode: Episode, expander: Expander | None, snapshots: bool, warn: Warn) -> Events | None:
    """None if the episode has no events. Events that cannot be used cost only a warning."""
    source = episode.source
    try:
        if source.events:
            path, content = source.events, None
        elif source.replay and expander:
            path, content = source.replay, _expanded(source.replay, expander, snapshots, warn)
        else:
            return None
        events = read_events(path, episode, content)
        if difference := disagreement(episode, events):
            known_from = "rewards" if episode.results_from == "rewards" else "results"
            raise BadFile(path, f"gives {difference} than the episode's {known_from}, so it is not this game's")
    except BadFile as error:
        warn(f"{error}; the episode goes without a timeline")
        return None
    if events.snapshot_problem:
        warn(f"{BadFile(path, events.snapshot_problem)}; the episode goes without positions")
    return events


def _expanded(replay: str, expander: Expander, snapshots: bool, warn: Warn) -> bytes:
    """A program that refuses the option for snapshots, as a user's wrapper may, can still give the plain events."""
    if not snapshots:
        return expander.events(replay)
    try:
        return expander.events(replay, snapshots=True)
    except ExpanderFailed as error:
        plain = expander.events(replay)
        warn(f"{error}, when asked for snapshots; the episode goes without positions. --positions 0 asks for none")
        return plain


def _join(episode: Episode, events: Events, skips_snapshots: bool, warn: Warn) -> Episode:
    episode = replace(
        episode,
        tasks_per_player=episode.tasks_per_player or stated_quota(events.settings),
        packed_settings=episode.packed_settings or pack_settings(events.settings),
        settings_from_events=not episode.packed_settings,
        timeline=timeline_of(events, skips_snapshots),
    )
    if needs_rebuilding(episode) and (results := rebuilt_results(episode, events)):
        return with_results(episode, results, "events", warn)
    if episode.cause is None:  # the quota may only now show that the results add up several games
        cause = exclusion(episode.results, episode.roles, False, episode.settings, episode.tasks_per_player)
        return replace(episode, cause=cause) if cause else episode
    return _with_every_seat(episode, events)


def _with_every_seat(episode: Episode, events: Events) -> Episode:
    """An episode that has no results may name fewer seats than its events do. The rest go by their display names."""
    names = Results((), names=tuple(seat.name or UNKNOWN_POLICY for seat in events.seats))
    policies = episode.policies + tuple(
        display_name(names, slot) for slot in range(len(episode.policies), len(events.seats))
    )
    return replace(
        episode, policies=policies, at_fault=episode.at_fault or blamed_seats(episode.blamed_slot, len(policies))
    )
