"""Joins the parts of an episode that were saved apart, so that it is found once and with all that is known of it.

Events and replays are often kept in a folder of their own, and a list names episodes whose files may be anywhere.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from generator.errors import BadFile, Warn, shown
from generator.model.episode import ENDED_STATUSES, Source
from generator.sources.folders.episode_json import Request, read_request
from generator.sources.folders.names import short_id, short_ids_in, stem
from generator.text import count

_Hint = tuple[str, str] | str
"""A folder with the name of a file in it, or the start of an id."""


def join_parts(found: list[Source], listed: list[Source], warn: Warn) -> list[Source]:
    """One source for each episode, from those that have files of their own and those that a list names."""
    recordings = [source for source in found if _is_only_a_recording(source)]
    if not recordings and not listed:
        return found
    episodes = _Episodes([source for source in found if not _is_only_a_recording(source)])
    for recording in recordings:
        episodes.add_recording(recording)
    episodes.add_listed(listed, warn)
    return episodes.sources


def count_outside(sources: list[Source], folders: set[str]) -> int:
    """How many episodes there are beyond those in these folders, which hold downloads of a stated size.

    Only episodes with an id count, since another may be a copy. It is 0 if a folder holds no results: the file that
    states its size was then kept apart from its episodes.
    """
    holders = [folders.intersection(_outwards(source.folder)) for source in sources]
    with_results = set().union(*(tops for source, tops in zip(sources, holders, strict=True) if source.results))
    if all(holders) or with_results != folders:
        return 0
    inside: set[str | None] = {None}
    outside = set()
    for source, tops in zip(sources, holders, strict=True):
        request = _request(source)
        names = request.episode_id, request.id, source.id
        if tops:
            inside.update(names)
        else:
            outside.add(next(filter(None, names), None))
    return len(outside - inside)


def _is_only_a_recording(source: Source) -> bool:
    described = source.request or source.results or source.error_info or source.config
    return not described and bool(source.events or source.replay)


class _Episodes:
    """The episodes so far, which can be looked up by name and by id."""

    def __init__(self, sources: list[Source]) -> None:
        self.sources: list[Source] = []
        self._by_name: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        """By a folder and a name, the episodes of that name at any depth within the folder."""
        self._by_id: dict[str, int] = {}
        self._ids_read = 0
        for source in sources:
            self._append(source)

    def _append(self, source: Source) -> None:
        name = _plain_name(source)
        for top in _outwards(source.folder):
            self._by_name[top, name].append(len(self.sources))
        self.sources.append(source)

    def _with_id(self, *ids: str | None) -> int | None:
        """The index of the episode that has one of these ids. Files are read for their ids only when one is sought."""
        if not any(ids):
            return None
        for index in range(self._ids_read, len(self.sources)):
            request = _request(self.sources[index])
            for id in filter(None, (self.sources[index].id, request.id, request.episode_id)):
                self._by_id.setdefault(id, index)
        self._ids_read = len(self.sources)
        return next((self._by_id[id] for id in ids if id in self._by_id), None)

    def add_recording(self, recording: Source) -> None:
        """Give events or a replay to the episode of the same name or id. Without one, they are an episode."""
        index = self._namesake(recording)
        if index is None:
            index = self._with_id(recording.id)
        if index is None:
            self._append(recording)
            return
        own = self.sources[index]
        self.sources[index] = replace(
            own,
            events=own.events or recording.events,
            replay=own.replay or recording.replay,
            metrics=own.metrics or recording.metrics,
            logs=own.logs + recording.logs,
        )

    def _namesake(self, recording: Source) -> int | None:
        """The episode of this name that lies nearest, if one alone does. Any run may have an `episode-0001`."""
        name = _plain_name(recording)
        nearest = next(filter(None, (self._by_name.get((top, name)) for top in _outwards(recording.folder))), [])
        if len(nearest) != 1:
            return None
        own = self.sources[nearest[0]]
        # Two recordings of one kind are two games, unless a bare file repeats what an episode's folder holds.
        both_have_it = (own.events and recording.events) or (own.replay and recording.replay)
        return None if both_have_it and (own.loose or not recording.loose) else nearest[0]

    def add_listed(self, listed: list[Source], warn: Warn) -> None:
        """Add what lists say of the episodes that are here, and the episodes that are only in a list."""
        without_id = {index for index, source in enumerate(self.sources) if not (source.id or source.request)}
        hints = {hint: index for index in without_id for hint in _hints(self.sources[index])}
        rows_in_folder = Counter(entry.folder for entry in listed)
        only_listed = []
        for entry in listed:
            index = self._with_id(entry.id, _request(entry).episode_id)
            if index is None:
                own_hints: list[_Hint] = [(entry.folder, entry.name), short_id(entry.id or "")]
                own_hints += [(entry.folder, "")] if rows_in_folder[entry.folder] == 1 else []
                index = next((hints[hint] for hint in own_hints if hints.get(hint) in without_id), None)
            if index is None:
                only_listed.append(len(self.sources))
                self._append(entry)
            else:
                self.sources[index] = _described(self.sources[index], entry)
                self._by_id.setdefault(entry.id or "", index)
                without_id.discard(index)
        if without_id:
            self._drop_unpaired(only_listed, self.sources[min(without_id)], warn)

    def _drop_unpaired(self, only_listed: list[int], nameless: Source, warn: Warn) -> None:
        """Results with no id may be those of a list's completed rows, and no game may count twice."""
        unpaired = {index for index in only_listed if _status(self.sources[index]) == "completed"}
        if unpaired:
            warn(
                f"{shown(self.sources[min(unpaired)].request or '')}: {count(len(unpaired), 'completed episode')} "
                f"passed over, since they may be the games that have no id here, such as {nameless.name}. To pair "
                "them, name each game's file or folder by its id"
            )
            self.sources = [source for index, source in enumerate(self.sources) if index not in unpaired]


def _outwards(folder: str) -> Iterator[str]:
    """The folder, and then each that holds it."""
    yield folder
    if (parent := os.path.dirname(folder)) != folder:
        yield from _outwards(parent)


def _plain_name(source: Source) -> str:
    """Equal for the folder `a`, for `a.results.json` and for `a.jsonl.gz`."""
    file = source.results or source.events or source.replay
    return stem(source.name + ".json") if source.loose and file else source.name


def _hints(source: Source) -> list[_Hint]:
    """What can tie files with no id to a row: a file beside them, or the start of the row's id in their name."""
    beside = (source.folder, _plain_name(source) if source.loose else "")
    return [beside, *short_ids_in(source.name)]


def _described(own: Source, entry: Source) -> Source:
    """The episode with what a list says of it. The list's row replaces one that says less, or that is out of date."""
    if entry.row and (not own.request or ((own.row or not own.results) and _progress(entry) > _progress(own))):
        own = replace(own, request=entry.request, row=entry.row)
    return replace(own, id=own.id or entry.id, why_no_results=own.why_no_results or entry.why_no_results)


def _progress(source: Source) -> tuple[bool, bool]:
    return _status(source) in ENDED_STATUSES, bool(_request(source).participants)


def _status(source: Source) -> str | None:
    request = _request(source)
    return "completed" if request.policy_results else request.status and request.status.lower()


def _request(source: Source) -> Request:
    """The episode's row, or an empty one. What is wrong with a bad one is said when the episode is read."""
    with suppress(BadFile):
        if source.request:
            return read_request(source)
    return Request()
