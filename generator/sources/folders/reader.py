"""An episode's files to an Episode. One bad episode never stops the others."""

import os
from collections.abc import Sequence

from generator.errors import BadFile, Warn
from generator.model.episode import NO_RESULTS, Cause, Episode, Source, stated_quota, unpack_settings
from generator.progress import progress
from generator.sources.folders import episode_json as requests
from generator.sources.folders.cleaning import exclusion, mark_duplicates, timed_out
from generator.sources.folders.json_files import json_text
from generator.sources.folders.metrics_json import read_own_metrics
from generator.sources.folders.results_json import counts_only, display_name, fingerprint, parse_results, sides

_NO_REQUEST = requests.Request()
_FAILED = ("failed", "cancelled")


def read_episodes(sources: Sequence[Source], warn: Warn) -> list[Episode]:
    return mark_duplicates(read_episode(source, warn) for source in progress(sources, "Reading"))


def read_episode(source: Source, warn: Warn) -> Episode:
    request = _NO_REQUEST
    try:
        if source.request:
            request = requests.read_request(source.request)
        return _assemble(source, request, warn)
    except BadFile as error:
        warn(f"{error}; the episode is excluded as unreadable")
        id = request.id or source.id
        return Episode(source, request.episode_id or id or fingerprint(NO_RESULTS, source.name), "unreadable", id)


def _assemble(source: Source, request: requests.Request, warn: Warn) -> Episode:
    path = source.request or source.folder
    results = NO_RESULTS
    if source.results:
        results = parse_results(json_text(source.results), source.results)
    elif bytes(request.results).startswith(b"{"):  # search rows carry their results inline
        results = parse_results(request.results, path)

    seats = requests.seat_map(request, path)
    size = len(results.scores) or max(seats, default=-1) + 1
    if seats and max(seats) >= size:
        raise BadFile(path, f"names seat {max(seats)}, but the results have {size} seats")
    policies = tuple([seats.get(slot) or display_name(results, slot) for slot in range(size)])

    status = request.status.lower() if request.status else None
    failed = status in _FAILED or (source.error_info is not None and status != "completed")
    packed_settings = requests.packed_settings(request)
    settings = unpack_settings(packed_settings)
    tasks_per_player = stated_quota(settings)
    roles = wins = ""
    cause: Cause | None = "no_results"
    if results.scores:
        roles, wins = sides(size, results.imposter, results.crew, results.win)
        cause = exclusion(results, roles, failed, settings, tasks_per_player)
    at_fault = (timed_out(results) or (_blamed(source, request, size) if failed else ())) if cause else ()

    try:
        created = requests.created(request)
    except (ValueError, OverflowError):
        warn(f"{path}: created_at is not a date like 2026-08-10T06:50:06Z; the episode counts, undated")
        created = None

    own_metrics = None
    if source.metrics and cause is None:
        try:
            own_metrics = read_own_metrics(source.metrics, size, warn)
        except BadFile as error:
            warn(f"{error}; the episode counts without it")

    id, tags = request.id or source.id, request.tags
    return Episode(
        source,
        identity=request.episode_id or id or fingerprint(results, source.name),
        cause=cause,
        id=id,
        created=created,
        policies=policies,
        roles=roles,
        wins=wins,
        results=counts_only(results),
        at_fault=at_fault,
        finished=bool(roles) or failed or status == "completed",
        tasks_per_player=tasks_per_player,
        packed_settings=packed_settings,
        coworld_id=request.coworld_id or (tags.coworld_id if tags else None),
        game_version=request.coworld_version,
        replay_url=request.replay_url,
        request_id=tags.experience_request_id if tags else None,
        own_metrics=own_metrics,
        results_from="results" if roles else None,
    )


def _blamed(source: Source, request: requests.Request, size: int) -> tuple[int, ...]:
    """A policy that crashes outright leaves no timeout, only the platform's word on whose fault it was."""
    slots = [request.failed_agent_index, request.failed_policy_index]
    if slots == [None, None] and source.error_info and os.path.isfile(source.error_info):
        slots = [requests.read_request(source.error_info).failed_policy_index]
    return tuple([slot for slot in slots if slot is not None and 0 <= slot < size][:1])
