"""`coworld xp-request download`: a folder for each file, and a manifest that says which episode each belongs to."""

import os
from collections import defaultdict
from pathlib import PurePosixPath

import msgspec

from generator import limits
from generator.files import read_bytes
from generator.model.episode import Name, Source
from generator.sources.folders.file_kinds import EVENTS_SUFFIXES, SEAT_LOG
from generator.sources.folders.names import folder_name

MANIFEST = "manifest.jsonl"
RECEIPT = "download.json"
"""Beside each file, with that file's line of the manifest. An interrupted download has only this for some files."""


class _ManifestLine(msgspec.Struct):
    episode_request_id: Name | None = None
    filename: str | None = None
    state: str | None = None
    path: str | None = None
    id: Name | None = None
    """On a line of its own, an episode or a request that was asked for and that the platform would not show."""


class _ListedFiles(msgspec.Struct):
    paths: dict[str, str] = {}
    """By file name. The manifest is append-only, so the last line about a file holds."""
    results_state: str | None = None


class Manifests:
    """The episodes of the manifests and receipts that have been added."""

    def __init__(self) -> None:
        self._episodes: defaultdict[tuple[str, str], _ListedFiles] = defaultdict(_ListedFiles)
        """By the download's folder and the episode's request id."""
        self.folders: dict[str, str] = {}
        """The request id of each folder that holds one downloaded file."""

    def add_manifest(self, download: str) -> None:
        """Add the manifest in this folder."""
        for line in read_bytes(os.path.join(download, MANIFEST), limits.LIST_BYTES).splitlines():
            self._add(download, line)

    def add_receipt(self, folder: str) -> None:
        """Add the receipt in this folder. Other downloaders' files of the same name add nothing."""
        self._add(os.path.dirname(folder), read_bytes(os.path.join(folder, RECEIPT), limits.JSON_BYTES))

    def _add(self, download: str, text: bytes) -> None:
        try:
            line = msgspec.json.decode(text.removeprefix(b"\xef\xbb\xbf"), type=_ManifestLine)
        except (ValueError, RecursionError):
            return  # a manifest's last line may be half written
        if line.id and line.id.startswith("ereq_") and line.state == "unavailable":
            line = _ManifestLine(line.id, state=line.state)
        if not line.episode_request_id or not (line.filename or line.path or line.state):
            return
        episode = self._episodes[download, line.episode_request_id]
        if _part(line.filename or "") == "results":
            episode.results_state = line.state
        # Only the last two parts of a path are used: the download may have moved since.
        parts = PurePosixPath((line.path or "").replace("\\", "/")).parts[-2:]
        if len(parts) == 2 and not {"..", "/"} & set(parts):
            path = os.path.join(download, *parts)
            self.folders[os.path.dirname(path)] = line.episode_request_id
            if os.path.exists(path):
                episode.paths[parts[1]] = path

    def sources(self) -> list[Source]:
        """One for every episode that is listed, whether or not any of its files has come."""
        return [_source(download, id, episode) for (download, id), episode in self._episodes.items()]


def _source(download: str, id: str, episode: _ListedFiles) -> Source:
    paths = {_part(name): path for name, path in episode.paths.items()}
    results = paths.get("results")
    first = results or next(iter(episode.paths.values()), None)
    folder = os.path.dirname(first) if first else download
    return Source(
        folder_name(os.path.basename(folder) if results else id),
        folder,
        None,
        results,
        events=paths.get("events"),
        replay=paths.get("replay"),
        error_info=paths.get("error_info"),
        id=id,
        logs=tuple(path for name, path in episode.paths.items() if SEAT_LOG.search(name)),
        download=download,
        why_no_results="not_produced" if episode.results_state == "not_produced" else None,
    )


def _part(filename: str) -> str:
    """Which of an episode's files this is. The platform chooses the names."""
    name = filename.lower().replace("-", "_")
    if "events" in name:
        return "events" if name.endswith(EVENTS_SUFFIXES) else "other"
    return next((part for part in ("results", "error_info", "replay") if part in name), "other")
