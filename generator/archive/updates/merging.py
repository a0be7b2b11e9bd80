"""Adding what a record knows to what the folders still say, so that an update never leaves less than there was."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from generator.archive.records.schema import Record
from generator.archive.sameness import result_detail
from generator.archive.updates.pairing import outcome, pair_episodes, stored_outcome
from generator.model.episode import Episode, in_time_order, pack_settings, settings_checksum
from generator.model.restoring import restore_log_counts, restore_own_metrics
from generator.model.rows import EpisodeRow
from generator.model.tables import Tables
from generator.text import count, listing

_FACTS = ("created", "tasks_per_player", "coworld_id", "game_version", "replay_url", "request_id", "game")
"""Fields of both Episode and EpisodeRow, which are None when no file states them."""
_UNKNOWN_DOWNLOAD = "deleted folders"


@dataclass(frozen=True)
class Merged:
    arms: list[list[Episode]]
    added: int = 0
    """Episodes that the report did not have."""
    gone: int = 0
    """Episodes that only the record has now."""
    completed: int = 0
    """Episodes whose files say less than they did."""
    stored_timelines: frozenset[str] = frozenset()
    """The identities of the episodes whose timelines only the record has."""
    lacking: str | None = None
    """What the figures were made from, and neither the folders nor the record has. The update would then be a loss."""


class _Kept(NamedTuple):
    """One episode of the earlier report: as stored, as its files have it now, and as the update will have it."""

    row: EpisodeRow
    live: Episode | None
    merged: Episode


def merge(earlier: Record, arms: Sequence[Sequence[Episode]], own_metrics: Collection[str]) -> Merged:
    """Each arm's episodes, with all that the earlier record knew and their files no longer say.

    `own_metrics` are the keys of the metrics that users give in metrics.json.
    """
    stored = earlier.stored
    settings = {settings_checksum(packed): packed for packed in {e.packed_settings for arm in arms for e in arm}}
    settings |= {checksum: pack_settings(each) for checksum, each in stored.tables.settings.items()}
    merged: list[list[Episode]] = []
    kept: dict[int, _Kept] = {}
    added: set[str] = set()
    for numbers, live in zip(stored.tables.arms, arms, strict=True):
        episodes, pairs = list(live), pair_episodes(stored.tables, numbers, live, guess=True)
        paired, download = set(pairs.values()), _download_of(live)
        identities = {episode.identity for episode in live}
        added.update(e.identity for index, e in enumerate(live) if index not in paired and e.cause != "duplicate")
        for number in numbers:
            row, index = stored.rows[number], pairs.get(number)
            if row.cause == "duplicate" or (index is None and row.cause == "unreadable" and not row.id):
                continue  # a deleted copy, or a folder that held nothing of an episode, is no loss
            if index is None and row.identity in identities:
                continue  # it has turned out to be a copy of another episode
            if index is None:
                episode = earlier.stored.episode(number)
                episode = replace(episode, source=replace(episode.source, folder=os.path.join(download, row.dir)))
                episodes.append(_with_settings(episode, row, settings))
                kept[number] = _Kept(row, None, episodes[-1])
            else:
                episode = _with_own_metrics(_completed(episodes[index], earlier, number), stored.tables, number)
                # Events tell only some of the settings that an episode.json did.
                lost_settings = not episode.packed_settings or (row.id and not live[index].id)
                episodes[index] = _with_settings(episode, row, settings) if lost_settings else episode
                kept[number] = _Kept(row, live[index], episodes[index])
        merged.append(in_time_order(episodes))

    # Logs are read later, so stored counts are no sign that anything was lost.
    changed = [
        each
        for each in kept.values()
        if each.live is not each.merged and each.live != replace(each.merged, log_counts=None)
    ]
    return Merged(
        merged,
        added=len(added),
        gone=sum(each.live is None for each in changed),
        completed=sum(each.live is not None for each in changed),
        stored_timelines=frozenset(
            each.merged.identity
            for each in changed
            if not each.live or each.live.packed_timeline is not each.merged.packed_timeline
        ),
        lacking=_lacking(earlier, [each for each in kept.values() if each.row.cause is None], own_metrics),
    )


def _with_settings(episode: Episode, row: EpisodeRow, by_checksum: dict[int, str]) -> Episode:
    """With the game settings that it had, taken from another episode. It gets none when no other has the same."""
    if not row.settings:
        return episode
    packed = by_checksum.get(row.settings, "")
    return replace(episode, packed_settings=packed, settings_from_events=bool(row.settings_from_events))


def _download_of(episodes: Sequence[Episode]) -> str:
    """The folder that a deleted episode was in. A comparison groups episodes by it, and records hold no path."""
    folders = {os.path.dirname(episode.source.folder) for episode in episodes}
    return folders.pop() if len(folders) == 1 else _UNKNOWN_DOWNLOAD


def _completed(live: Episode, earlier: Record, number: int) -> Episode:
    """`live` with each part that the record knows better. It is the same object when there is no such part."""
    row, tables = earlier.stored.rows[number], earlier.stored.tables
    lost_id = row.id and not live.id
    lost_result = result_detail(row) > result_detail(live) or (row.finished and not live.finished)
    lost_timeline = _has_more_events(row, live)
    lost_facts = {name: getattr(row, name) for name in _FACTS if getattr(live, name) is None and getattr(row, name)}
    if not (lost_id or lost_result or lost_timeline or lost_facts):
        return live

    old, episode = earlier.stored.episode(number), replace(live, **lost_facts)
    if lost_id:
        episode = replace(episode, identity=old.identity, id=old.id)
    if (lost_id or lost_result) and result_detail(row) >= result_detail(live):
        parts = "cause", "policies", "roles", "wins", "results", "at_fault", "finished", "cancelled", "results_from"
        episode = replace(episode, **{name: getattr(old, name) for name in parts})
        episode = replace(episode, identity=episode.identity if live.id else old.identity)
    # Results that have been corrected since would contradict the stored timeline.
    is_corrected = row.results_from == episode.results_from and outcome(episode) != stored_outcome(tables, number)
    if lost_timeline and not (row.results_from and is_corrected) and len(old.policies) == len(episode.policies):
        episode = replace(episode, packed_timeline=old.packed_timeline, game_map=old.game_map)
    return episode


def _with_own_metrics(live: Episode, tables: Tables, number: int) -> Episode:
    """With the stored values of each metric that its metrics.json no longer has, and the counts from its logs."""
    if not tables.others["own_metrics"]["episode"] or len(tables.seats(number)) != len(live.policies):
        return live
    values = {**restore_own_metrics(tables, number), **(live.own_metrics or {})}
    return replace(live, own_metrics=values or live.own_metrics, log_counts=restore_log_counts(tables, number) or None)


def _has_more_events(row: EpisodeRow, live: Episode) -> bool:
    timeline = live.packed_timeline
    if row.timeline is None or timeline is None:
        return row.timeline is not None
    return not timeline.complete and (row.timeline == "complete" or (row.end_tick or 0) > timeline.end)


def _lacking(earlier: Record, clean: list[_Kept], own_metrics: Collection[str]) -> str | None:
    """What the folders have lost that the record cannot give back, in words."""
    figures = earlier.figures
    lost = {}
    if figures.from_format_1:
        with_events = sum(bool(live and live.packed_timeline and live.packed_timeline.complete) for _, live, _ in clean)
        lost["events"] = figures.episodes.timelines - with_events
        if measured := _episodes_measured(earlier, own_metrics):  # it kept their figures, but not each seat's values
            left = sum(bool(each.merged.own_metrics) for each in clean)
            lost["metrics.json"] = max(measured - left, sum(each.live is None for each in clean))
    if len(earlier.stored.tables.arms) > 1:  # only a comparison asks whether its episodes' settings are alike
        lost["game settings"] = sum(bool(row.settings) and not now.packed_settings for row, _, now in clean)
    return listing([f"the {what} of {count(number, 'episode')}" for what, number in lost.items() if number > 0]) or None


def _episodes_measured(earlier: Record, keys: Collection[str]) -> int:
    """The most episodes behind any stored figure of these metrics. It is 0 if they were only declared."""
    tables = earlier.stored.tables
    return max(
        (
            stored.estimate.episodes
            for arm, numbers in enumerate(tables.arms)
            for policy in {seat.policy for number in numbers for seat in tables.seats(number)}
            for stored in earlier.figures.estimates(policy, arm)
            if stored.metric in keys
        ),
        default=0,
    )
