"""An episode's files to an Episode. One bad episode never stops the others."""

import os

from msgspec.structs import replace

from generator import limits
from generator.errors import BadFile, Warn
from generator.model.episode import (
    FAILED_STATUSES,
    NO_RESULTS,
    UNKNOWN_POLICY,
    Episode,
    Results,
    ResultSource,
    Source,
    outcome_checksum,
    stated_quota,
    unpack_settings,
)
from generator.model.links import is_public
from generator.sources.folders import episode_json
from generator.sources.folders.cleaning import exclusion, timed_out
from generator.sources.folders.episode_json import Request
from generator.sources.folders.json_files import CutOffFile, json_text
from generator.sources.folders.metrics_json import read_own_metrics
from generator.sources.folders.results_json import counts_only, display_name, fingerprint, parse_results, sides
from generator.sources.folders.rewards import read_rewards, results_of, timed_out_by_reward
from generator.sources.folders.sharing import sharer

_NO_REQUEST = Request()
_shared = sharer()


def read_episode(source: Source, warn: Warn) -> Episode:
    """Read one episode's JSON files, without its events.

    A file that cannot be used gets a warning, and makes the episode `unreadable`. No other episode is looked at:
    `batch.settle` does what needs them all.
    """
    request = _NO_REQUEST
    try:
        if source.request:
            request = episode_json.read_request(source)
        results = _read_results(source, request)
        episode = _without_results(source, request, warn)
        return with_results(episode, results, "results", warn) if results else _with_rewards(episode, request, warn)
    except BadFile as error:
        warn(f"{error}; the episode is excluded as unreadable")
        id = request.id or source.id
        identity = request.episode_id or id or fingerprint(NO_RESULTS, source.name)
        return Episode(source, identity, "unreadable", id, finished=not isinstance(error, CutOffFile))


def with_results(episode: Episode, results: Results, origin: ResultSource, warn: Warn | None = None) -> Episode:
    """The episode with these results, and all that follows from them: roles, wins, and whether it counts.

    With `warn`, a clean episode also gets its metrics.json. Raises BadFile if it has more seats than the results.
    """
    source, policies, size = episode.source, episode.policies, len(results.scores)
    if len(policies) > size:
        problem = f"names seat {len(policies) - 1}, but the {origin} have {size} seats"
        raise BadFile(source.request or source.folder, problem)
    if len(policies) < size or UNKNOWN_POLICY in policies:
        known = {slot: label for slot, label in enumerate(policies) if label != UNKNOWN_POLICY}
        policies = tuple(known.get(slot) or display_name(results, slot) for slot in range(size))

    roles, wins = sides(size, results.imposter, results.crew, results.win)
    cause = exclusion(results, roles, episode.failed, episode.settings, episode.tasks_per_player)
    own_metrics = episode.own_metrics
    if warn and source.metrics and cause is None and own_metrics is None:
        try:
            own_metrics = read_own_metrics(source.metrics, size, warn)
        except BadFile as error:
            warn(f"{error}; the episode counts without it")
    has_id = episode.id or episode.identity != fingerprint(NO_RESULTS, source.name)
    return replace(
        episode,
        identity=episode.identity if has_id else fingerprint(results, source.name),
        cause=cause,
        policies=policies,
        roles=roles,
        wins=wins,
        results=counts_only(results),
        at_fault=(timed_out(results) or blamed_seats(episode.blamed_slot, size)) if cause else (),
        finished=True,
        own_metrics=own_metrics,
        results_from=origin,
        outcome=outcome_checksum(wins, results.counts),
    )


def blamed_seats(blamed_slot: int | None, seats: int) -> tuple[int, ...]:
    """`Episode.at_fault` for a failure that the platform blamed on this slot."""
    return (blamed_slot,) if blamed_slot is not None and blamed_slot < seats else ()


def _read_results(source: Source, request: Request) -> Results | None:
    if source.results:
        return parse_results(json_text(source.results), source.results)
    if source.request and bytes(request.results).startswith(b"{"):  # search rows carry their results inline
        return parse_results(request.results, source.request)
    return None


def _without_results(source: Source, request: Request, warn: Warn) -> Episode:
    """What is known of an episode apart from how the game went."""
    path = source.request or source.folder
    policies = episode_json.seat_labels(request, path)
    status = request.status.lower() if request.status else None
    failed = status in FAILED_STATUSES or (source.error_info is not None and status != "completed")
    packed_settings = _packed_settings(source, request, warn)
    try:
        created = episode_json.created(request)
    except (ValueError, OverflowError):
        warn(f"{path}: created_at is not a date like 2026-08-10T06:50:06Z; the episode counts, undated")
        created = None

    id, tags = request.id or source.id, request.tags
    identity = request.episode_id or id or fingerprint(NO_RESULTS, source.name)
    episode = Episode(
        source,
        identity,
        "no_results",
        id=id,
        created=created,
        policies=policies,
        # A bare replay with no id is no part of a download, so nothing more will come for it.
        finished=failed or source.why_no_results is not None or (source.loose and not id and not source.request),
        tasks_per_player=stated_quota(unpack_settings(packed_settings)),
        packed_settings=packed_settings,
        coworld_id=_shared(request.coworld_id or (tags.coworld_id if tags else None)),
        game=_shared(request.coworld_name or request.variant_name),
        game_version=_shared(request.coworld_version),
        replay_url=request.replay_url,
        replay_is_public=is_public(request.replay_url or ""),
        request_id=_shared(request.experience_request_id or (tags.experience_request_id if tags else None)),
        cancelled="cancelled" in (status, source.why_no_results),
    )
    if not failed:
        return episode
    blamed_slot = _blamed_slot(source, request)
    return replace(episode, failed=True, blamed_slot=blamed_slot, at_fault=blamed_seats(blamed_slot, len(policies)))


def _with_rewards(episode: Episode, request: Request, warn: Warn) -> Episode:
    """The episode with as much of a result as the rewards in its episode.json give."""
    if not episode.source.request or episode.failed or (request.status or "completed").lower() != "completed":
        return episode
    rewards = read_rewards(episode.source, len(episode.policies))
    if not rewards:
        return episode
    finished = not episode.source.results_pending
    if results := results_of(rewards, episode.settings):
        return replace(with_results(episode, results, "rewards", warn), finished=finished)
    policies = episode.policies + (UNKNOWN_POLICY,) * (len(rewards.by_seat) - len(episode.policies))
    at_fault = timed_out_by_reward(rewards.by_seat)
    return replace(episode, cause="no_winner", policies=policies, at_fault=at_fault, finished=finished)


def _packed_settings(source: Source, request: Request, warn: Warn) -> str:
    if request.game_config:
        return episode_json.packed_settings(request.game_config)
    try:
        return episode_json.packed_settings(episode_json.read_config(source.config)) if source.config else ""
    except BadFile as error:
        warn(f"{error}; the episode counts without its settings")
        return ""


def _blamed_slot(source: Source, request: Request) -> int | None:
    """A policy that crashes outright leaves no timeout, only the platform's word on whose fault it was."""
    slots = [request.failed_agent_index, request.failed_policy_index]
    if slots == [None, None] and source.error_info and os.path.isfile(source.error_info):
        slots = [episode_json.read_blamed_slot(source.error_info)]
    return next((slot for slot in slots if slot is not None and 0 <= slot < limits.SEATS), None)
