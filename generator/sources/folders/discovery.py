"""Finding episodes under folders, in every layout that the downloaders write."""

import os
import unicodedata
from collections import defaultdict, deque
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import msgspec

from generator import limits
from generator.errors import BadFile, CrewriftError, Warn, shown
from generator.files import read_bytes
from generator.model.episode import Source
from generator.sources.folders.json_files import decode, json_text
from generator.text import printable

_REPLAYS = ("replay.json", "replay", "replay.json.z")
_PARTS = {"episode.json", "results.json", "events.jsonl", "metrics.json", *_REPLAYS}
"""Naming one of these files means the episode whose folder holds it."""
_NOT_RESULTS = {"index.json", "watch_state.json", "download.json", "config.json", "metrics.json", "error_info.json"}


class Found(msgspec.Struct):
    sources: list[Source] = []
    planned: dict[str, int] = {}
    """The size of each experience request whose download was recorded here."""
    other_files: int = 0


class _Loose(msgspec.Struct):
    """Just enough to tell results, under any name, from other JSON."""

    scores: list[float | None] = []


class _Size(msgspec.Struct):
    id: str
    episode_count: int


class _Download(msgspec.Struct):
    episode_request_id: str | None = None
    path: str | None = None


def find_episodes(roots: Sequence[Path], warn: Warn) -> Found:
    """Every episode at any depth, in a fixed order. A folder reached twice, as through a link, is read once."""
    found = Found()
    visited: set[str] = set()
    downloads: dict[str, str] = {}
    waiting: deque[str] = deque()
    for root in roots:
        if not root.exists():
            raise CrewriftError(f"{root} does not exist. Give the folder that holds the episode folders.")
        path = os.path.abspath(root)
        if root.is_dir() or root.name in _PARTS:
            waiting.append(path if root.is_dir() else os.path.dirname(path))
        else:
            found.sources.append(_loose_source(path))

    def visit(folder: str, real: str, name: str, in_episode: bool) -> list[tuple[str, str, str, bool]]:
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
                    waiting.append(entry.path)  # links wait, so that a folder keeps its own name
                else:
                    files.add(entry.name)
                    if entry.is_symlink() and not os.path.exists(entry.path):
                        warn(f"{entry.path} is a link that leads nowhere")
        except OSError as error:
            warn(f"{folder} cannot be searched ({error.strerror})")
        if "episode.json" in files or "results.json" in files:
            found.sources.append(folder_source(folder, name, files))
        # Without an episode.json, a results.json may be only the first of several results saved side by side.
        if not in_episode and "episode.json" not in files:
            _search_files(folder, files - _PARTS if "results.json" in files else files, found, downloads, warn)
        in_episode = in_episode or "episode.json" in files or "results.json" in files
        folders.sort(reverse=True)
        return [(f"{folder}{os.sep}{inner}", f"{real}{os.sep}{inner}", inner, in_episode) for inner in folders]

    while waiting:
        top = waiting.popleft()
        stack = [(top, os.path.realpath(top), os.path.basename(top), False)]
        while stack:
            place = stack.pop()
            if place[1] not in visited:
                visited.add(place[1])
                stack += visit(*place)
            if len(found.sources) > limits.EPISODES:
                raise CrewriftError(
                    f"{top} holds more than the limit of {limits.EPISODES:,} episodes. Report on a part."
                )
        waiting = deque(sorted(waiting))
    if downloads:
        found.sources = _tie_downloads(found.sources, downloads)
    return found


def one_source(path: Path, warn: Warn) -> Source:
    """The episode at `path`, which may have nothing but its events or its replay."""
    if path.is_file() and path.suffix in (".replay", ".jsonl") and path.name not in _PARTS:
        results = path.with_suffix(".json")
        source = _loose_source(os.path.abspath(results))
        events = os.path.abspath(path) if path.suffix == ".jsonl" else None
        return msgspec.structs.replace(source, results=source.results if results.exists() else None, events=events)
    if path.is_dir() or (path.name in _PARTS and path.exists()):
        folder = os.path.abspath(path if path.is_dir() else path.parent)
        source = folder_source(folder, os.path.basename(folder), set(os.listdir(folder)))
        if source.request or source.results or source.events or source.replay:
            return source
    sources = find_episodes([path], warn).sources
    if len(sources) != 1:
        example = (
            f", such as {shown(sources[0].folder)}" if sources else ", which has a results.json or an events.jsonl"
        )
        raise CrewriftError(f"{path} holds {len(sources):,} episodes. Give one episode's folder{example}.")
    return sources[0]


def folder_source(folder: str, name: str, files: set[str]) -> Source:
    at = folder + os.sep
    replay = None
    for candidate in _REPLAYS:
        if candidate in files:
            replay = at + candidate
            break
    return Source(
        name if name.isascii() and name.isprintable() else folder_name(name),
        folder,
        at + "episode.json" if "episode.json" in files else None,
        at + "results.json" if "results.json" in files else None,
        at + "events.jsonl" if "events.jsonl" in files else None,
        replay,
        at + "metrics.json" if "metrics.json" in files else None,
        at + "error_info.json" if "error_info.json" in files else None,
    )


def folder_name(name: str) -> str:
    """A file name as a person would type it, in any locale and on any file system."""
    return printable(unicodedata.normalize("NFC", os.fsencode(name).decode(errors="replace")))


def _loose_source(path: str) -> Source:
    base = os.path.splitext(path)[0]
    folder, stem = os.path.split(base)
    replay = f"{base}.replay"
    return Source(folder_name(stem), folder, None, path, replay=replay if os.path.exists(replay) else None)


def _search_files(folder: str, files: set[str], found: Found, downloads: dict[str, str], warn: Warn) -> None:
    """In a folder that is no episode: bare results under any name, requests' sizes and download manifests."""
    for file in sorted(files):
        path = os.path.join(folder, file)
        try:
            if file.endswith(".request.json"):
                size = decode(json_text(path), msgspec.json.Decoder(_Size, strict=False), path)
                found.planned[size.id] = size.episode_count
            elif file == "manifest.jsonl":
                downloads.update(_manifest(path))
            elif file.lower().endswith(".json") and file not in _NOT_RESULTS and _holds_results(path):
                found.sources.append(_loose_source(path))
            else:
                found.other_files += 1
        except BadFile as error:
            warn(f"{error}; passed over")


def _holds_results(path: str) -> bool:
    if os.path.basename(path) in _REPLAYS:
        return False
    text = json_text(path)
    try:
        return bool(msgspec.json.decode(text, type=_Loose, strict=False).scores)
    except (msgspec.ValidationError, RecursionError):
        return False
    except msgspec.DecodeError:
        return '"scores"' in text or '"names"' in text  # cut off, so it is found and then unreadable


def _manifest(path: str) -> dict[str, str]:
    """Each downloaded file's episode request, by the last two parts of its path: the folder may have moved."""
    files = {}
    for line in read_bytes(path, limits.MANIFEST_BYTES).splitlines():
        try:
            download = msgspec.json.decode(line.removeprefix(b"\xef\xbb\xbf"), type=_Download)
        except (ValueError, RecursionError):
            continue  # the file is append-only, and its last line may be half written
        if download.episode_request_id and download.path:
            parts = PurePosixPath(download.path.replace("\\", "/")).parts
            files["/".join(parts[-2:])] = download.episode_request_id
    return files


def _tie_downloads(sources: list[Source], downloads: dict[str, str]) -> list[Source]:
    """The official client gives each file a folder of its own. Join an episode's files again."""
    by_request = defaultdict(list)
    for file, request in downloads.items():
        by_request[request].append(file)

    def tie(source: Source) -> Source:
        folder = Path(source.folder)
        request = downloads.get(f"{folder.name}/{os.path.basename(source.results or '')}")
        if request is None:
            return source
        kin = [folder.parent / file for file in by_request[request] if ".." not in file and file[0] != "/"]
        replay = next((str(file) for file in kin if file.name in _REPLAYS or file.suffix == ".replay"), None)
        events = next((str(file) for file in kin if file.name == "events.jsonl"), None)
        return msgspec.structs.replace(source, name=folder.name, id=request, replay=replay, events=events)

    return [tie(source) for source in sources]
