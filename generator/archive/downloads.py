"""Telling the files of a download from a person's own, so that neither git nor the site gets a download.

Downloads hold policy logs, seat tokens and user ids. Their layouts are many and their folders have any name, so a
file is known by its own name, by the episode folder that it lies in, or by how it begins.
"""

import fnmatch
import re
import tarfile
import zipfile
import zlib
from functools import cache
from itertools import islice
from lzma import LZMAError
from pathlib import Path

from generator import limits
from generator.files import read_start

LOG_NAMES = (
    *("*policy_agent_*.log", "*policy_agent_*.log.*", "*policy_agent_*.txt"),
    *("game_logs.log", "*game.log", "game.std*.log", "telemetry.jsonl"),
)
ZIP_NAMES = ("policy_artifact_*.zip", "*policy_agent_*.zip")
DOWNLOAD_NAMES = (
    *LOG_NAMES,
    *ZIP_NAMES,
    *("episode.json", "episode_request.json", "error_info.json", "ereq_*.json", "xreq_*.request.json"),
    *("replay.json", "replay.json.z", "*.replay", "*.bitreplay"),
    *("events.jsonl", "events.jsonl.gz", "events-snapshots.jsonl"),
    *("manifest.jsonl", "download.json", "watch_state.json", "artifact_status.json", "policy_*_checked.json", ".logs"),
)
"""Only a download has files of these names."""
SHARED_NAMES = ("config.json", "results.json", "metrics.json", "index.json", "replay", "*.log", "*.zip")
"""A download has files of these names, and a person may have too."""
DOWNLOAD_FOLDERS = (".downloads", "[0-9a-f]" * 8 + "?" * 56)
"""The official client keeps its receipts in the first, and each file in a folder named by a SHA-256."""

_DATA_SUFFIXES = (".json", ".jsonl", ".log", ".zip", ".z", ".gz", ".zst")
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


def is_download(file: Path) -> bool:
    """Whether this file is part of a download of episodes, whoever made it."""
    return (
        has_name(file.name, DOWNLOAD_NAMES)
        or has_name(file.parent.name, DOWNLOAD_FOLDERS)
        or _is_episode_data(file)
        or bool(private_content(file))
        or any(pattern.search(_start(file)) for pattern in (_REPLAY, _LISTING, _RESULTS))
        or any(has_name(name, (*DOWNLOAD_NAMES, "results.json")) for name in _packed_names(file))
    )


def private_content(file: Path) -> str | None:
    """What must stay private in this file, in words for a message. None when nothing is known to be."""
    start = _start(file)
    if has_name(file.name, LOG_NAMES + ZIP_NAMES) or _TRACE.search(start):
        return "a log of a game or a policy"
    if file.suffix in (".log", ".zip") and _is_episode_data(file):
        return "a log of a game or a policy"
    if _RUN_CONFIG.search(start):
        return "a run's seat tokens"
    if _USER_ID.search(start):
        return "a user's id"
    if any(has_name(name, LOG_NAMES + ZIP_NAMES) for name in _packed_names(file)):
        return "a download with its logs"
    return None


def _is_episode_data(file: Path) -> bool:
    """In an episode's folder, data is the download's. Notes, pictures and scripts put there are a person's."""
    if file.parent.name in ("logs", "artifacts"):
        return _is_episode_folder(file.parent.parent)
    return (file.suffix in _DATA_SUFFIXES or file.name == "replay") and _is_episode_folder(file.parent)


def _is_episode_folder(folder: Path) -> bool:
    return (
        (folder / "episode.json").is_file()
        or (folder / "logs" / "game.stdout.log").is_file()
        or bool(_RESULTS.search(_start(folder / "results.json")))
    )


def _start(file: Path) -> bytes:
    """How a data file begins. Empty for other files, such as a page that quotes a log, and for our own records."""
    if file.suffix.lower() not in (".json", ".jsonl", ".log") and file.name != "replay":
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
