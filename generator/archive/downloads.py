"""Telling the files of a download from a person's own, so that neither git nor the site gets a download.

Downloads hold policy logs, seat tokens and user ids. All of an episode's folder is private, at any depth and whatever
a file is called. A file that lies elsewhere is known by its name or by how it begins.
"""

import fnmatch
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterable
from functools import cache
from itertools import islice
from lzma import LZMAError
from pathlib import Path

from generator import limits
from generator.files import read_start
from generator.sources.folders.file_kinds import EVENTS_SUFFIXES, file_kind

LOG_NAMES = (
    *("*policy_agent_*.log", "*policy_agent_*.log.*", "*policy_agent_*.txt"),
    *("game_logs.log", "*game.log", "game.std*.log", "telemetry.jsonl"),
)
ZIP_NAMES = ("policy_artifact_*.zip", "*policy_agent_*.zip")
DOWNLOAD_NAMES = (
    *LOG_NAMES,
    *ZIP_NAMES,
    *("episode.json", "episode.json.*", "episode_request.json", "error_info.json"),
    *("ereq_*.json", "xreq_*.request.json"),
    *("replay.json", "replay.json.z", "*.replay", "*.bitreplay"),
    *("events.jsonl", "events.jsonl.gz", "events-snapshots.jsonl"),
    *("manifest.jsonl", "download.json", "watch_state.json", "artifact_status.json", "policy_*_checked.json", ".logs"),
)
"""Only a download has files of these names."""
SHARED_NAMES = ("config.json", "results.json", "metrics.json", "index.json", "replay", "*.log", "*.zip")
"""A download has files of these names, and a person may have too."""
DOWNLOAD_FOLDERS = (".downloads", "[0-9a-f]" * 8 + "?" * 56, "policy_artifact_[0-9]*")
"""The official client's receipts, the folders that it names by a SHA-256, and a policy's zip once it is unpacked."""

_DESCRIPTIONS = frozenset({"episode.json", "episode_request.json", "error_info.json", "player_failure.json"})
"""A folder with one of these files is an episode's."""
_OUTPUTS = ("results*.json", "config.json", "replay", "replay.json", "replay.json.z", "events.jsonl*")
"""So is a folder with one of these, if a game really wrote the file."""
_LOG_FOLDERS = ("logs", "artifacts")
_DATA_NAME = re.compile(r"\.(jsonl?|log)([.~]|$)|^replay$", re.IGNORECASE)
"""Also copies, such as `row.json.bak`."""
_COMPRESSED_SUFFIXES = (".zip", ".z", ".gz", ".zst")
_PACKED_SUFFIXES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.xz", ".tar.bz2")
_START_BYTES = 1 << 16
_MEMBERS = 200
"""How much of a file, and how many of a zip's names, are looked at."""
_TAR_BYTES = 4 * limits.MIB
"""A tar file has no list of names, so reaching a name means unpacking all that comes before it."""

_RUN_CONFIG = re.compile(rb'"tokens"\s*:\s*\[\s*"')
_USER_ID = re.compile(rb'"requester_user_id"\s*:\s*"|"kind"\s*:\s*"human"')
_TRACE = re.compile(rb'"kind"\s*:\s*"trace"|^===== container: |^\[\d+:\d\d\] |[?&]token=', re.MULTILINE)
_REPLAY = re.compile(rb"\ACREWRIFT")
_LISTING = re.compile(rb'"(?:policy_results|participant_scores|policy_version_ids|episode_request_id|ref_id)"\s*:')
_RESULTS = re.compile(rb'\A(?=.*?"scores"\s*:\s*\[)(?=.*?"(?:win|imposter|connect_timeout)"\s*:\s*\[)', re.DOTALL)
_RECORD = re.compile(rb'\A\W*"format"\s*:')


def has_name(name: str, patterns: tuple[str, ...]) -> bool:
    """Whether a file's name matches one of these patterns, as git would match them."""
    return _any_of(patterns).match(name) is not None


@cache
def _any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, patterns)))


class Downloads:
    """Finds the episode folder that a file lies in. It remembers each folder, so make one for each search."""

    def __init__(self, own_folders: Iterable[Path], tracked_folders: Iterable[str] = ()) -> None:
        """`own_folders`, such as content/, and the folders above them are never an episode's as a whole.

        Nor does a stray result or replay make one of the `tracked_folders`, in which git already holds a person's work.
        """
        self._own = _with_parents(own_folders)
        self._tracked = _with_parents(map(Path, set(tracked_folders)))
        self._found: dict[str, str | None] = {}
        self._shows_a_game = cache(_shows_a_game)

    def is_own_folder(self, folder: str) -> bool:
        """Whether this folder is known to hold a person's work, whatever else is in it."""
        return folder in self._own or folder in self._tracked

    def episode_folder(self, folder: str) -> str | None:
        """The outermost episode's folder that this folder is or lies in, if there is one. Paths are absolute."""
        parent = os.path.dirname(folder)
        if folder in self._own or parent == folder:
            return None
        if folder not in self._found:
            self._found[folder] = self.episode_folder(parent) or (folder if self._is_episode(folder) else None)
        return self._found[folder]

    def holds(self, file: Path) -> bool:
        """Whether this file is part of a download of episodes, whoever made it."""
        folder = str(file.parent)
        if self.episode_folder(folder) or is_download_file(file):
            return True
        # A game that was run in a person's own folder leaves its data there, beside its logs' folders.
        is_data = _DATA_NAME.search(file.name) or file.suffix in _COMPRESSED_SUFFIXES
        return bool(is_data) and self.is_own_folder(folder) and self._shows_a_game(folder)

    def _is_episode(self, folder: str) -> bool:
        parent, name = os.path.split(folder)
        if has_name(name, DOWNLOAD_FOLDERS):
            return True
        if name in _LOG_FOLDERS and self.is_own_folder(parent) and self._shows_a_game(parent):
            return True
        if folder in self._tracked:
            return os.path.isfile(os.path.join(folder, "episode.json"))
        return _shows_a_game(folder)


def _with_parents(folders: Iterable[Path]) -> set[str]:
    return {str(place) for folder in folders for place in (folder, *folder.parents)}


def _shows_a_game(folder: str) -> bool:
    """Whether the folder holds what a downloader or a local run leaves of one episode."""
    try:
        names = os.listdir(folder)
    except OSError:
        return False
    if not _DESCRIPTIONS.isdisjoint(names):
        return True
    if "logs" in names and os.path.isfile(os.path.join(folder, "logs", "game.stdout.log")):
        return True
    return any(is_download_file(Path(folder, name)) for name in names if has_name(name, _OUTPUTS))


def is_download_file(file: Path) -> bool:
    """Whether this file by itself shows that it came from a game or from the platform, wherever it lies."""
    if has_name(file.name, DOWNLOAD_NAMES):
        return True
    if file.name.endswith(EVENTS_SUFFIXES) and file_kind(str(file)) == "events":
        return True
    start = _start(file)
    if any(pattern.search(start) for pattern in (_TRACE, _RUN_CONFIG, _USER_ID, _REPLAY, _LISTING, _RESULTS)):
        return True
    return any(has_name(name, (*DOWNLOAD_NAMES, "results.json")) for name in _packed_names(file))


def private_content(file: Path, downloads: Downloads) -> str | None:
    """What must stay private in this file, in words for a message. None when nothing is known to be.

    An episode's results, events and replay are no secret. Any other file of its folder may be.
    """
    start = _start(file)
    if has_name(file.name, LOG_NAMES + ZIP_NAMES) or _TRACE.search(start):
        return "a log of a game or a policy"
    if _RUN_CONFIG.search(start):
        return "a run's seat tokens"
    if _USER_ID.search(start):
        return "a user's id"
    if any(has_name(name, LOG_NAMES + ZIP_NAMES) for name in _packed_names(file)):
        return "a download with its logs"
    is_known = has_name(file.name, DOWNLOAD_NAMES + SHARED_NAMES) and file.suffix not in (".log", ".zip")
    if not is_known and downloads.episode_folder(str(file.parent)):
        return "a part of an episode's folder, all of which is private"
    return None


def _start(file: Path) -> bytes:
    """How a data file begins. Empty for other files, such as a page that quotes a log, and for our own records."""
    if not _DATA_NAME.search(file.name):
        return b""
    start = read_start(file, _START_BYTES)
    return b"" if _RECORD.match(start) else start


def _packed_names(file: Path) -> list[str]:
    """The names of the first files in a zip or a tar file."""
    if not (file.name.lower().endswith(_PACKED_SUFFIXES) and file.is_file()):
        return []
    try:
        if file.suffix.lower() == ".zip":
            with zipfile.ZipFile(file) as packed:
                names = packed.namelist()[:_MEMBERS]
        else:
            names = []
            with tarfile.open(file) as members:
                for member in islice(members, _MEMBERS):
                    names.append(member.name)
                    if member.offset + member.size > _TAR_BYTES:
                        break
    except (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, tarfile.TarError, zlib.error, LZMAError):
        return []
    return [name.rpartition("/")[2] for name in names]
