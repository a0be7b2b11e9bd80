"""Adding what a record knows to what the folders still say, so that an update never leaves less than there was.

An episode has three parts: its result, its events, and its other facts. The result and the events each come whole from
the files, unless the record's say more. Each other fact is the files' where they state it, and otherwise the record's.
"""

from collections.abc import Collection
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import asdict, replace

from generator.archive.records.schema import Record, Requests
from generator.archive.updates.dataset import Dataset
from generator.model.combining import EVENT_FIELDS, assemble, event_sources
from generator.model.rows import EpisodeRow
from generator.model.tables import Tables
from generator.model.tabulating import with_quotas
from generator.sources.sameness import pair_episodes, result_detail
from generator.text import count, listing

_RESULT_FIELDS = ("cause", "winner", "results_from", "outcome", "finished", "cancelled", "failed")
"""The fields of `EpisodeRow` that go with an episode's result."""
_FIELDS_OF_THE_REPORT = ("own_key", "page", "revision", "quota")
"""Those that no file states, so that keeping them is no sign that a file was lost."""


class Merged(Struct, frozen=True):
    dataset: Dataset
    added: int = 0
    """Episodes that the report did not have."""
    gone: int = 0
    """Episodes that only the record has now."""
    completed: int = 0
    """Episodes whose files say less than they did."""
    lacking: str | None = None
    """What the figures were made from, and neither the folders nor the record has. The update would then be a loss."""


class _Merge(NamedTuple):
    """One episode of the update, and where its parts come from.

    Episodes go by their numbers in the record's tables followed by the run's, as in `combining.take`.
    """

    row: EpisodeRow
    stored: int | None
    now: int | None
    result: int
    events: int
    seating: int


def merge(earlier: Record, run: Dataset, own_metrics: Collection[str]) -> Merged:
    """The run's episodes, with all that the earlier record knew and their files no longer say.

    `own_metrics` are the keys of the metrics that users give in metrics.json.
    """
    old, new = earlier.stored.tables, run.tables
    first_new = len(old.episodes)
    pairs: dict[int, int] = {}
    for stored_arm, arm in zip(old.arms, new.arms, strict=True):
        pairs = pair_episodes(old, stored_arm, new, arm, guess=True) | pairs
    # Where several stored copies lead to one episode, the one that counted speaks for it.
    by_rank = sorted(pairs, key=lambda number: (old.episodes[number].cause is None, -number))
    stored_as = {pairs[number]: number for number in by_rank if old.episodes[number].cause != "duplicate"}

    merges: dict[int, _Merge] = {}
    for number, row in enumerate(new.episodes):
        now = first_new + number
        if number in stored_as:
            merges[now] = _merged(old, stored_as[number], new, number)
        else:
            merges[now] = _Merge(row, None, now, now, now, now)
    for number, row in enumerate(old.episodes):
        # A deleted copy, or a folder that held nothing of an episode, is no loss.
        if number not in pairs and row.cause != "duplicate" and (row.id or row.cause != "unreadable"):
            merges[number] = _Merge(replace(row, own_key=None), number, None, number, number, number)

    arms = []
    for stored_arm, arm in zip(old.arms, new.arms, strict=True):
        members = [first_new + number for number in arm]
        members += [first_new + pairs[n] if n in pairs else n for n in stored_arm if n in pairs or n in merges]
        arms.append(sorted(dict.fromkeys(members), key=lambda member: merges[member].row.time_order))
    place_of = {member: place for place, member in enumerate(dict.fromkeys([m for arm in arms for m in arm]))}
    ordered = [merges[member] for member in place_of]

    tables = _assembled(old, new, ordered, [[place_of[member] for member in arm] for arm in arms])
    fresh = [None if each.now is None else run.fresh[each.now - first_new] for each in ordered]
    paired = set(pairs.values())
    return Merged(
        Dataset(tables, fresh, _remembered(earlier.stored.requests, run.requests)),
        added=sum(number not in paired and row.cause != "duplicate" for number, row in enumerate(new.episodes)),
        gone=sum(each.now is None for each in ordered),
        completed=sum(_says_more(merges[first_new + number].row, new.episodes[number]) for number in stored_as),
        lacking=_lacking(earlier, run, stored_as, own_metrics) if earlier.figures.from_format_1 else None,
    )


def _merged(old: Tables, stored: int, new: Tables, number: int) -> _Merge:
    """An episode that both the record and the run have."""
    before, now, here = old.episodes[stored], new.episodes[number], len(old.episodes) + number
    lost_id = bool(before.id and not now.id)
    same_seats = len(old.seatings[stored]) == len(new.seatings[number])
    is_corrected = before.results_from == now.results_from and before.outcome != now.outcome

    lost_result = result_detail(before) > result_detail(now) or bool(before.finished and not now.finished)
    keeps_result = result_detail(before) >= result_detail(now) and (lost_result or (lost_id and not is_corrected))
    # Results that have been corrected since would contradict the stored events.
    keeps_events = _event_detail(before) > _event_detail(now) and (keeps_result or (same_seats and not is_corrected))
    if keeps_events and before.outcome == now.outcome and before.cause == "several_games":
        keeps_result = True  # only the events showed how many tasks a game has
    if keeps_result and not same_seats:
        keeps_events = True

    result, events = before if keeps_result else now, before if keeps_events else now
    values = {name: getattr(before, name) if value is None else value for name, value in asdict(now).items()}
    values |= {name: getattr(result, name) for name in _RESULT_FIELDS}
    values |= {name: getattr(events, name) for name in EVENT_FIELDS}
    if lost_id or (keeps_result and not now.id):
        values["identity"] = before.identity
    # Events tell only some of the settings that a config did.
    has_config = now.settings is not None and not now.settings_from_events
    had_config = before.settings in old.settings and not before.settings_from_events
    lost_config = not has_config and (had_config or (lost_id and before.settings is not None))
    settings = before if lost_config or now.settings is None else now
    values |= {"settings": settings.settings, "settings_from_events": settings.settings_from_events}
    values |= {"pool": values["request_id"] or values["pool"], "own_key": None}
    if values["cause"]:
        values["ended_by"] = None
    return _Merge(
        EpisodeRow(**values),
        stored,
        here,
        result=stored if keeps_result else here,
        events=stored if keeps_events else here,
        seating=stored if keeps_result or (lost_id and same_seats) else here,
    )


def _event_detail(row: EpisodeRow) -> tuple[int, ...]:
    """Orders two readings of one game's events by how much they hold."""
    is_complete = row.timeline == "complete"
    reach = 0 if is_complete else row.end_tick or 0
    return (
        row.timeline is not None,
        is_complete,
        reach,
        row.detail == "full",
        row.snapshots == "yes",
        row.snapshots == "lost",
    )


def _assembled(old: Tables, new: Tables, merges: list[_Merge], arms: list[list[int]]) -> Tables:
    sources = event_sources([each.events for each in merges])
    sources["seats.policy"] = [each.seating for each in merges]
    # The roles of an excluded episode are those that its events show.
    sources["seats.role"] = [each.events if each.row.cause and each.row.timeline else each.result for each in merges]
    # Every stored value is carried over. Those that the files still give are replaced when metrics are measured.
    sources["own_metrics"] = [each.now if each.stored is None else each.stored for each in merges]
    rows = [each.row for each in merges]
    return with_quotas(assemble([old, new], rows, arms, [each.result for each in merges], sources))


def _says_more(merged: EpisodeRow, now: EpisodeRow) -> bool:
    return replace(merged, **{name: getattr(now, name) for name in _FIELDS_OF_THE_REPORT}) != now


def _remembered(stored: list[Requests], now: list[Requests]) -> list[Requests]:
    """Each arm's requests. A request's size is not forgotten when the file that gave it is deleted."""
    remembered = []
    for before, after in zip(stored or now, now, strict=True):
        sizes = {request: max(before.get(request, 0), after.get(request, 0)) for request in sorted(before | after)}
        if after.keys() - before.keys() and "" not in after:  # those without an id may have been named since
            sizes.pop("", None)
        remembered.append(sizes)
    return remembered


def _lacking(earlier: Record, run: Dataset, stored_as: dict[int, int], own_metrics: Collection[str]) -> str | None:
    """What the folders have lost that a record in format 1 cannot give back, in words."""
    rows = earlier.stored.rows
    clean = [number for number, stored in stored_as.items() if rows[stored].cause is None]
    with_events = sum(run.tables.episodes[number].timeline == "complete" for number in clean)
    lost = {"events": earlier.figures.episodes.timelines - with_events}
    if measured := _episodes_measured(earlier, own_metrics):  # it kept their figures, but not each seat's values
        left = sum(bool(episode and episode.own_metrics) for episode in map(run.fresh.__getitem__, clean))
        lost["metrics.json"] = max(measured - left, sum(row.cause is None for row in rows) - len(clean))
    return listing([f"the {what} of {count(number, 'episode')}" for what, number in lost.items() if number > 0]) or None


def _episodes_measured(earlier: Record, keys: Collection[str]) -> int:
    """The most episodes behind any stored figure of these metrics. It is 0 if they were only declared."""
    tables = earlier.stored.tables
    return max(
        (
            stored.estimate.episodes
            for arm, numbers in enumerate(tables.arms)
            for policy in {policy for number in numbers for policy in tables.seatings[number]}
            for stored in earlier.figures.estimates(policy, arm)
            if stored.metric in keys
        ),
        default=0,
    )
