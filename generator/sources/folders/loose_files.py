"""Results, replays and events that lie side by side in one folder, under any names."""

import os
from collections.abc import Collection

from msgspec import Struct

from generator.errors import BadFile, Warn, shown
from generator.model.episode import Source
from generator.sources.folders.file_kinds import EVENTS_SUFFIXES, REPLAY_SUFFIXES, FileKind, file_kind
from generator.sources.folders.names import folder_name, request_id_in, stem

_UNPACK = "is an archive, which is not read; unpack it and give the folder"


class LooseFiles(Struct, frozen=True):
    """What some files of one folder hold."""

    sources: list[Source]
    lists: list[str]
    """The paths of the files that list episodes."""
    others: int
    """How many of the files are no part of an episode."""


def search_files(folder: str, files: Collection[str], warn: Warn) -> LooseFiles:
    """The episodes among these files of a folder."""
    kinds: dict[str, FileKind] = {}
    for file in sorted(files):
        path = os.path.join(folder, file)
        try:
            kind = file_kind(path)
        except BadFile as error:
            warn(f"{error}; passed over")
            continue
        if kind == "archive":
            warn(f"{shown(path)}: {_UNPACK}, if it holds episodes")
        elif kind != "other":
            kinds[file] = kind
    return _by_kind(folder, kinds, others=len(files) - len(kinds))


def named_files(folder: str, files: Collection[str]) -> LooseFiles:
    """The episodes of files that the user named, each with the files that share its stem."""
    kinds = {file: _named_kind(os.path.join(folder, file)) for file in files}
    for file, kind in list(kinds.items()):
        for suffix in (".json", ".events.jsonl", *REPLAY_SUFFIXES, *EVENTS_SUFFIXES):
            beside = stem(file) + suffix
            path = os.path.join(folder, beside)
            if beside not in kinds and os.path.isfile(path) and (other := file_kind(path)) not in (kind, "other"):
                kinds[beside] = other
    return _by_kind(folder, kinds, others=0)


def _by_kind(folder: str, kinds: dict[str, FileKind], others: int) -> LooseFiles:
    lists = [os.path.join(folder, file) for file, kind in kinds.items() if kind == "list"]
    parts: dict[str, FileKind] = {file: kind for file, kind in kinds.items() if kind != "list"}
    return LooseFiles(_join_by_stem(folder, parts), lists, others)


def _named_kind(path: str) -> FileKind:
    """A file that is named is meant as an episode, so that whatever is wrong with it gets said when it is read."""
    try:
        kind = file_kind(path)
    except BadFile:
        return "results"
    if kind == "archive":
        raise BadFile(path, _UNPACK)
    if kind == "other":
        return "events" if path.endswith(EVENTS_SUFFIXES) else "results"
    return kind


def _join_by_stem(folder: str, kinds: dict[str, FileKind]) -> list[Source]:
    """`a.json`, `a.replay` and `a.events.jsonl` are one episode."""
    episodes: dict[str, dict[FileKind, str]] = {}
    for file, kind in kinds.items():
        parts = episodes.setdefault(stem(file), {})
        if kind == "results" and kind in parts:
            parts = episodes.setdefault(file, {})
        parts.setdefault(kind, os.path.join(folder, file))
    sources = []
    for shared_name, parts in episodes.items():
        results = parts.get("results")
        name = folder_name(os.path.splitext(os.path.basename(results))[0] if results else shared_name)
        events, replay = parts.get("events"), parts.get("replay")
        sources.append(Source(name, folder, None, results, events, replay, id=request_id_in(name), loose=True))
    return sources
