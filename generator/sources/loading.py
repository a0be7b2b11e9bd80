"""Folders to episodes with their timelines. Each file is read once, and on every core when there is much to read."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path

from msgspec import Struct
from msgspec.structs import force_setattr

from generator.errors import CrewriftError, Warn
from generator.model.episode import Episode, Source, in_time_order
from generator.progress import progress
from generator.sources.folders.batch import settle
from generator.sources.folders.discovery import Found, Search
from generator.sources.folders.names import folder_name
from generator.sources.folders.reader import read_episode
from generator.sources.replays.expander import Expander
from generator.sources.replays.sampling import USUAL_POSITIONS, replays_without_snapshots
from generator.sources.replays.timelines import with_timelines
from generator.workers import cores, in_processes

# Rough milliseconds of work. They only decide how the work is shared out, and change no result.
_RESULTS_WORK, _EVENTS_WORK, _REPLAY_WORK = 0.05, 1, 100
CHUNK_WORK = 25
"""What one worker is given at a time. Less than this in all is not worth starting a process for."""

_REQUEST_ID = re.compile(r"xreq_[\w-]{1,100}")
_NO_SOURCE = Source("", "", None, None)
_Chunk = tuple[list[Source], set[str]]
"""Sources, and those of their replays that get no snapshots."""
_Outcome = tuple[Episode, tuple[str, ...]]


class Loaded(Struct, frozen=True):
    """What the folders of one batch, or of one arm, hold."""

    episodes: list[Episode]
    requests: dict[str, int]
    """The sizes of the requests that were fetched here, by id. Those without one are added up under the empty key."""
    other_files: int
    warnings: list[str]

    @property
    def planned(self) -> int | None:
        """The sizes of the requests, added up."""
        return sum(self.requests.values()) or None


def load(folders: Sequence[Path], events: bool, expander: Expander | None) -> Loaded:
    """Every episode in these folders, in order of time. With `events`, each that can have a timeline has it."""
    return load_each([folders], events, expander)[0]


def load_each(
    arms: Sequence[Sequence[Path]],
    events: bool,
    expander: Expander | None,
    meanwhile: Callable[[], object] = lambda: None,
    positions: int = USUAL_POSITIONS,
) -> list[Loaded]:
    """`load` for each arm's folders, with one pool of workers for all.

    `meanwhile` is called once, while any workers read. It is the time to import slow libraries. The expander is
    asked for snapshots of at most `positions` episodes in each arm.
    """
    warnings: list[list[str]] = [[] for _ in arms]
    found: list[Found] = []
    asked: list[Source] = []

    def search_arms() -> Iterator[Source]:
        """Gives the sources as they are found, so that workers read while the search goes on.

        One to which the search adds later is given again, as another object, and its first reading is not used.
        """
        for folders, said in zip(arms, warnings, strict=True):
            search, early = Search(said.append), set()
            for source in search.through(folders):
                asked.append(source)
                early.add(id(source))
                yield source
            found.append(search.finish())
            later = [source for source in found[-1].sources if id(source) not in early]
            asked.extend(later)
            yield from later

    sources: Iterable[Source] = search_arms()
    skipped: set[str] = set()
    if events and expander:
        sources = list(sources)  # arms may share replays, so none is expanded until all have been chosen
        skipped.update(*(replays_without_snapshots(each.sources, positions) for each in found))
    chunks = (
        (chunk, skipped.intersection(source.replay for source in chunk)) for chunk in _chunks(sources, events, expander)
    )
    with _shared_out(partial(_read_chunk, events=events, expander=expander), chunks) as results:
        meanwhile()
        outcomes = dict(zip(map(id, asked), progress(chain.from_iterable(results), "Reading", len(asked)), strict=True))
    if events and expander:
        expander.cache.trim()
    return [
        Loaded(
            _gather(folders, each.sources, [outcomes[id(source)] for source in each.sources], said),
            _by_request_id(each.planned),
            each.other_files,
            said,
        )
        for folders, each, said in zip(arms, found, warnings, strict=True)
    ]


def _by_request_id(sizes: Mapping[str, int]) -> dict[str, int]:
    """A request without an id goes by its file's path, which no record may hold."""
    requests: Counter[str] = Counter()
    for request, size in sorted(sizes.items()):
        requests[request if _REQUEST_ID.fullmatch(request) else ""] += size
    return dict(requests)


def load_one(source: Source, expander: Expander | None, warn: Warn) -> Episode:
    """One episode with its timeline, or an error when nothing tells who played in it."""
    [episode] = with_timelines([read_episode(source, warn)], expander, [warn])
    if expander:
        expander.cache.trim()
    if not episode.policies:
        cure = " Name the game's program with --expand-replay." if source.replay and not expander else ""
        raise CrewriftError(f"{source.name} has neither results nor events that can be read.{cure}")
    return episode


def _chunks(sources: Iterable[Source], events: bool, expander: Expander | None) -> Iterator[list[Source]]:
    """The sources in order, in chunks of about equal work."""
    chunk: list[Source] = []
    work = 0.0
    for source in sources:
        chunk.append(source)
        work += _RESULTS_WORK
        if events and source.events:
            work += _EVENTS_WORK
        elif events and source.replay and expander:
            work += _REPLAY_WORK
        if work >= CHUNK_WORK:
            yield chunk
            chunk, work = [], 0
    if chunk:
        yield chunk


def _shared_out(
    read: Callable[[_Chunk], list[_Outcome]], chunks: Iterator[_Chunk]
) -> AbstractContextManager[Iterator[list[_Outcome]]]:
    """Takes every chunk, and gives their results. Workers read them if there are several chunks and several cores."""
    first = list(islice(chunks, 2))
    if len(first) > 1 and cores() > 1:
        return in_processes(read, chain(first, chunks))
    return nullcontext(map(read, [*first, *chunks]))


def _read_chunk(chunk: _Chunk, events: bool, expander: Expander | None) -> list[_Outcome]:
    """Each episode, with the warnings that reading it gave.

    The caller has the sources already, and sending them back would be a third of what is sent. `_gather` restores them.
    """
    sources, skipped = chunk
    warnings: list[list[str]] = [[] for _ in sources]
    warns = [said.append for said in warnings]
    episodes = list(map(read_episode, sources, warns))
    if events:
        episodes = with_timelines(episodes, expander, warns, skipped)
    for episode in episodes:
        force_setattr(episode, "source", _NO_SOURCE)
    return list(zip(episodes, map(tuple, warnings), strict=True))


def _gather(
    folders: Sequence[Path], sources: list[Source], outcomes: Iterable[_Outcome], warnings: list[str]
) -> list[Episode]:
    """One arm's episodes, with copies marked. Their warnings are added to `warnings`."""
    roots = [os.path.abspath(folder) for folder in folders]

    @cache
    def name_of(download: str) -> str | None:
        """A record is published, and a folder above those given may be a person's home."""
        is_given = any(Path(download).is_relative_to(root) for root in roots)
        return folder_name(os.path.basename(download)) if is_given else None

    episodes = []
    for source, (episode, said) in zip(sources, outcomes, strict=True):
        download = source.download or (source.folder if source.loose else source.folder.rpartition(os.sep)[0])
        # Nothing else has seen this episode yet, so it is completed in place and not copied.
        force_setattr(episode, "source", source)
        force_setattr(episode, "download_name", name_of(download))
        episodes.append(episode)
        warnings += said
    return in_time_order(settle(episodes, warnings.append))
