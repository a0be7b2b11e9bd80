"""Finds episodes under folders, in every layout that the downloaders write."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from pathlib import Path

import msgspec
from msgspec.structs import replace

from generator import limits
from generator.errors import BadFile, CrewriftError, Warn, shown
from generator.model.episode import REFUSAL_NOTE, RETRY_NOTE, Source
from generator.sources.folders.joining import count_outside, join_parts
from generator.sources.folders.json_files import json_text
from generator.sources.folders.listings import INDEX, REQUEST_SUFFIX, read_listing
from generator.sources.folders.loose_files import LooseFiles, named_files, search_files
from generator.sources.folders.manifests import MANIFEST, RECEIPT, Manifests
from generator.sources.folders.names import folder_name, original_name, request_id_in

_JSON_FILES = frozenset({"episode.json", "results.json"})
_EVENTS = ("events.jsonl", "events.jsonl.gz")
_REPLAYS = ("replay.json", "replay", "replay.json.z")
_FAILURES = ("error_info.json", "player_failure.json")
_WATCH_STATE = "watch_state.json"
_EVIDENCE = frozenset({*_JSON_FILES, *_EVENTS, *_REPLAYS, *_FAILURES})
"""Any of these shows that its folder is an episode."""
_PARTS = _EVIDENCE | {"metrics.json", "config.json", REFUSAL_NOTE, RETRY_NOTE}
"""Naming one of these files means the episode whose folder holds it."""


class Found(msgspec.Struct):
    """What a search of some folders found. No episode's files have been read yet."""

    sources: list[Source] = []
    planned: dict[str, int] = {}
    """The size of each experience request whose download was recorded here.

    If there is any, the other downloads' episodes are counted here too, or they could hide what a request lacks.
    """
    other_files: int = 0


def find_episodes(roots: Sequence[Path], warn: Warn) -> Found:
    """Every episode of which there is any trace, at any depth and in a fixed order.

    A folder that is reached twice, as through a link, is read once.
    """
    search = Search(warn)
    for _ in search.through(roots):
        pass
    return search.finish()


def one_source(path: Path, warn: Warn) -> Source:
    """The episode at `path`, which is its folder or any one of its files.

    It may also be a batch's folder joined with the episode's name, which is all that a report's page can give.
    """
    if not path.exists() and path.parent.name and path.parent.is_dir():
        in_batch = find_episodes([path.parent], lambda _: None).sources
        if len(named := [source for source in in_batch if source.name == path.name]) == 1:
            return named[0]
    if path.exists():
        folder = os.path.abspath(path if path.is_dir() else path.parent)
        if source := _in_a_download(folder):
            return source
    sources = find_episodes([path], warn).sources
    own = [source for source in sources if source.folder == os.path.abspath(path) and not source.loose]
    if len(own) == 1 or len(sources) == 1:
        return (own or sources)[0]
    if not sources:
        raise CrewriftError(
            f"{path} holds 0 episodes. Give one episode's folder, which has its results, its events or its replay."
        )
    first = sources[0]
    example = first.folder
    if first.loose:
        example = first.results or first.replay or first.events or os.path.join(first.folder, first.name)
    raise CrewriftError(f"{path} holds {len(sources):,} episodes. Give one of them, such as {shown(example)}.")


def _in_a_download(folder: str) -> Source | None:
    """The whole episode, if this folder holds one file of it and the manifest above ties the others to it."""
    download, manifests = os.path.dirname(folder), Manifests()
    if os.path.isfile(os.path.join(download, MANIFEST)):
        manifests.add_manifest(download)
    id = manifests.folders.get(folder)
    return next((source for source in manifests.sources() if source.id == id), None)


class Search:
    """One walk through the folders of a batch, which collects its episodes and the lists that name them."""

    def __init__(self, warn: Warn) -> None:
        self._warn = warn
        self._found = Found()
        self._manifests = Manifests()
        self._listed: list[Source] = []
        self._sized_folders: set[str] = set()
        self._visited: set[str] = set()

    def through(self, roots: Sequence[Path]) -> Iterator[Source]:
        """Search these folders and files, and give at once each episode that is likely to be whole.

        `finish` then gives every episode. One that it has not changed is the same object there.
        """
        folders = []
        files = defaultdict(list)
        for root in roots:
            if not root.exists():
                raise CrewriftError(f"{root} does not exist. Give the folder that holds the episode folders.")
            path = os.path.abspath(root)
            if root.is_dir():
                folders.append(path)
            elif root.name in _PARTS or root.name == MANIFEST:
                folders.append(os.path.dirname(path))
            else:
                files[os.path.dirname(path)].append(root.name)
        for folder, names in files.items():
            self._add_named_files(folder, names)
        # Links wait for the next round, so that a folder which is also here in its own right keeps its own name.
        while folders:
            links: list[str] = []
            for folder in folders:
                yield from self._walk(folder, links)
            folders = sorted(links)

    def _add_named_files(self, folder: str, names: list[str]) -> None:
        """Add the episodes of the files in one folder that the user named."""
        self._read_bookkeeping(folder, set(names))
        self._found.sources += self._take(named_files(folder, [name for name in names if not _is_bookkeeping(name)]))

    def _walk(self, top: str, links: list[str]) -> Iterator[Source]:
        """Search a folder and all those within it. The links to folders that are met are only added to `links`."""
        stack = [(top, os.path.realpath(top), os.path.basename(top), False)]
        while stack:
            folder, real_path, name, in_episode = stack.pop()
            if real_path in self._visited or folder in self._manifests.folders:
                continue
            self._visited.add(real_path)
            files, folders = self._list(folder, links)
            if files == _JSON_FILES:  # most of a large batch
                described, at = True, folder + os.sep
                source = Source(folder_name(name), folder, at + "episode.json", at + "results.json")
                self._found.sources.append(source)
                if not self._listed:  # a list adds to its episodes
                    yield source
            else:
                described = self._add_folder(folder, name, files, folders, in_episode)
            for inner in sorted(folders, reverse=True):
                stack.append(
                    (f"{folder}{os.sep}{inner}", f"{real_path}{os.sep}{inner}", inner, in_episode or described)
                )
            _check_size(self._found.sources, top)

    def finish(self) -> Found:
        """What was found, with the parts of each episode joined."""
        found, manifests = self._found, self._manifests
        found.sources = [s for s in found.sources if s.folder not in manifests.folders] + manifests.sources()
        found.sources = join_parts(found.sources, self._listed, self._warn)
        if self._sized_folders and (others := count_outside(found.sources, self._sized_folders)):
            found.planned["other downloads"] = others
        _check_size(found.sources, "The download")
        return found

    def _list(self, folder: str, links: list[str]) -> tuple[set[str], list[str]]:
        """The names of a folder's files, and of its folders. Links to folders are added to `links`."""
        files, folders = set(), []
        try:
            for entry in os.scandir(folder):
                if entry.name in _PARTS and entry.is_file():  # nearly every entry of a large batch
                    files.add(entry.name)
                elif entry.name[0] == "." or entry.name == "__MACOSX":
                    continue
                elif entry.is_dir(follow_symlinks=False):
                    folders.append(entry.name)
                elif entry.is_symlink() and os.path.isdir(entry.path):
                    links.append(entry.path)
                else:
                    files.add(entry.name)
                    if entry.is_symlink() and not os.path.exists(entry.path):
                        self._warn(f"{entry.path} is a link that leads nowhere")
        except OSError as error:
            self._warn(f"{folder} cannot be searched ({error.strerror})")
        return files, folders

    def _add_folder(self, folder: str, name: str, files: set[str], folders: list[str], in_episode: bool) -> bool:
        """Add the episode that this folder is, if it is one, and those that lie in it as loose files.

        Returns whether it has an episode.json or a results.json.
        """
        renamed = {} if files <= _PARTS else _renamed_parts(files)
        files = files.difference(renamed.values()).union(renamed) if renamed else files
        described = not _JSON_FILES.isdisjoint(files)
        # What lies within an episode, such as unpacked telemetry, is another only if it plainly says so.
        if in_episode and not described:
            return False
        is_episode = not _EVIDENCE.isdisjoint(files) or _is_local_run(folder, name, files, folders)
        loose = [] if in_episode or files <= _PARTS else self._search_others(folder, files, is_episode)
        if is_episode:
            own = _folder_source(folder, name, files, renamed)
            self._found.sources += _combine(own, loose) if loose else (own,)
        else:
            self._found.sources += loose
        return described

    def _search_others(self, folder: str, files: set[str], is_episode: bool) -> list[Source]:
        """Read the lists among the files with no standard name, and return the episodes among the rest."""
        others = files - _PARTS
        if "episode.json" in files:  # then other JSON is the downloader's own, and a zip is a policy's
            more_results = {file for file in others if _usual_name(file) == "results.json"}
            others = {file for file in others if not file.endswith((".json", ".log", ".zip"))} | more_results
        if is_episode:  # the expander's larger output for the same game is no second episode
            others = {file for file in others if "snapshot" not in file}
        self._read_bookkeeping(folder, others)
        if folder in self._manifests.folders:
            return []
        return self._take(search_files(folder, [file for file in others if not _is_bookkeeping(file)], self._warn))

    def _read_bookkeeping(self, folder: str, files: set[str]) -> None:
        """Read those of the files whose names say that they list episodes."""
        for file in sorted(filter(_is_bookkeeping, files)):
            try:
                if file == MANIFEST:
                    self._manifests.add_manifest(folder)
                elif file == RECEIPT:
                    self._manifests.add_receipt(folder)
                elif file != _WATCH_STATE:
                    self._read_list(os.path.join(folder, file))
            except BadFile as error:
                self._warn(f"{error}; passed over")

    def _read_list(self, path: str) -> None:
        listing = read_listing(path)
        self._listed += listing.episodes
        for request, size in listing.planned.items():
            self._sized_folders.add(os.path.dirname(path))
            self._found.planned[request] = max(size, self._found.planned.get(request, 0))

    def _take(self, loose: LooseFiles) -> list[Source]:
        """Read the lists among some loose files, and return the episodes of the rest."""
        for path in loose.lists:
            self._read_list(path)
        self._found.other_files += loose.others
        return loose.sources


def _is_bookkeeping(file: str) -> bool:
    return file in (MANIFEST, RECEIPT, INDEX, _WATCH_STATE) or file.endswith(REQUEST_SUFFIX)


def _check_size(sources: list[Source], where: str) -> None:
    if len(sources) > limits.EPISODES:
        raise CrewriftError(f"{where} holds more than the limit of {limits.EPISODES:,} episodes. Report on a part.")


def _renamed_parts(files: set[str]) -> dict[str, str]:
    """In the folder of one episode, the files such as `results (1).json` that stand in for a missing standard name."""
    spellings = defaultdict(list)
    for file in files:
        spellings[_usual_name(file)].append(file)
    if len(spellings["episode.json"]) != 1 or len(spellings["results.json"]) > 1:
        return {}
    return {part: file for part in _JSON_FILES - files for file in spellings[part]}


def _usual_name(file: str) -> str:
    """`results.json` for `Results (1).json`."""
    stem, suffix = os.path.splitext(file.lower())
    return original_name(stem) + suffix


def _folder_source(folder: str, name: str, files: set[str], renamed: dict[str, str]) -> Source:
    at = folder + os.sep
    request = at + renamed.get("episode.json", "episode.json") if "episode.json" in files else None
    results = at + renamed.get("results.json", "results.json") if "results.json" in files else None

    def first(*names: str) -> str | None:
        for name in names:
            if name in files:
                return at + name
        return None

    return Source(
        folder_name(name),
        folder,
        request,
        results,
        events=first(*_EVENTS),
        replay=first(*_REPLAYS),
        metrics=first("metrics.json"),
        error_info=first(*_FAILURES),
        id=None if request else request_id_in(name),
        config=first("config.json"),
        why_no_results="refused" if REFUSAL_NOTE in files else None,
        results_pending=RETRY_NOTE in files,
    )


def _is_local_run(folder: str, name: str, files: set[str], folders: list[str]) -> bool:
    """Whether `coworld run-episode` began a game here. One that crashed leaves only its config and its logs."""
    if "logs" in folders and os.path.exists(os.path.join(folder, "logs", "game.stdout.log")):
        return True
    if "config.json" not in files or not ("logs" in folders or re.fullmatch(r"episode-\d+", name)):
        return False
    try:
        return '"tokens"' in json_text(os.path.join(folder, "config.json"))
    except BadFile:
        return False


def _combine(own: Source, loose: list[Source]) -> list[Source]:
    """A folder's episode and those loose in it. Files under other names are its own where they alone fill a gap."""
    if len(loose) == 1 and loose[0].results and not own.results and not own.request:
        own = replace(own, name=loose[0].name, results=loose[0].results, id=loose[0].id or own.id)
        return [_with_recordings(own, loose[0])]
    unpaired = [source for source in loose if not source.results]
    fills_a_gap = (
        len(unpaired) == 1 and not (own.replay and unpaired[0].replay) and not (own.events and unpaired[0].events)
    )
    if own.request or fills_a_gap:
        return [reduce(_with_recordings, unpaired, own), *(source for source in loose if source.results)]
    return [own, *loose]


def _with_recordings(own: Source, other: Source) -> Source:
    return replace(own, replay=own.replay or other.replay, events=own.events or other.events)
