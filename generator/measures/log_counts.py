"""How often the events that users name occur in each seat's telemetry."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import nullcontext

import numpy as np

from generator.errors import Warn
from generator.measures.seats import Seats
from generator.model.episode import Episode, Source
from generator.progress import progress
from generator.sources.logs.counting import count_log_events
from generator.sources.logs.log_files import log_files
from generator.stats.estimates import Floats, Mask
from generator.text import count
from generator.workers import cores, in_processes

MANY_LOGS = 24
"""Fewer logs than this are not worth starting processes for."""

_Job = tuple[Source, int, Collection[str]]


def count_events(
    wanted: Mapping[str, Mask], episodes: Sequence[Episode], seats: Seats, warn: Warn
) -> dict[str, Floats]:
    """For each event, its count in the log of each seat that it is wanted for. Each log is read once.

    A seat whose log is missing or cut short keeps the count from an earlier run, and is otherwise NaN.
    """
    counts = {event: np.full(len(seats), np.nan) for event in wanted}
    jobs: dict[int, _Job] = {}
    for seat in np.any(list(wanted.values()), axis=0).nonzero()[0].tolist() if wanted else ():
        episode, slot = episodes[seats.episode[seat]], int(seats.slot[seat])
        events = [event for event, chosen in wanted.items() if chosen[seat]]
        for event in events:
            if earlier := (episode.log_counts or {}).get(event):
                counts[event][seat] = earlier[slot]
        if log_files(episode.source, slot):
            jobs[seat] = episode.source, slot, events

    unusable = 0
    for seat, found in zip(jobs, _read_logs(list(jobs.values())), strict=True):
        unusable += found is None
        for event, number in (found or {}).items():
            counts[event][seat] = number
    if unusable:
        warn(f"No count is taken from {unusable:,} of {count(len(jobs), 'log')}: cut short, or without telemetry.")
    for event, numbers in counts.items():
        if np.isnan(numbers).all():
            warn(f"No seat has a whole log in which to count {event}.")
        elif not np.nansum(numbers):
            warn(f"No log has the event {event}, so every count is 0. Check its spelling.")
    return counts


def _read_logs(jobs: list[_Job]) -> list[dict[str, int] | None]:
    is_worth_sharing = len(jobs) >= MANY_LOGS and cores() > 1
    # DuckDB is loaded by now and has threads, so the workers are not forked.
    with in_processes(_read_log, jobs, spawn=True) if is_worth_sharing else nullcontext(map(_read_log, jobs)) as found:
        return list(progress(found, "Counting", len(jobs)))


def _read_log(job: _Job) -> dict[str, int] | None:
    return count_log_events(*job)
