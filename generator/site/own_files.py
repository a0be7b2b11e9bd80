"""The archive's own files in content/: the pages, images and attachments that people put there."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from generator.archive.downloads import Downloads
from generator.archive.layout import RENDERED
from generator.site.disk import has_stamp
from generator.site.watching import FileState, state_of

_RECORD = re.compile(r"records/[^/]*\.(json|positions)")
"""A record and its side file. Pages carry what they show of the second."""
_LOG_OR_ZIP = re.compile(r"\.(log(\.\d+)?(\.gz)?|zip)$", re.IGNORECASE)
"""Never published, even when nothing shows that it came from a game: what was public cannot be taken back."""


class OwnFiles:
    """Finds the files to publish. Rendered pages, records, downloads, logs and zips are left out."""

    def __init__(self) -> None:
        self._only_rendered: dict[str, FileState] = {}
        """Folders that held only rendered pages, with the state of each then."""

    def holds_only_rendered(self, folder: str) -> bool:
        """Whether `find` saw only rendered pages in this folder, and it has not changed since."""
        return folder in self._only_rendered and self._only_rendered[folder] == _state(folder)

    def find(self, content: Path) -> tuple[list[str], list[str]]:
        """The paths within content/ of the files to publish, and of the files and folders withheld as private."""
        downloads = Downloads([content, content.resolve()])
        found = [path for path in self._not_rendered(content, "", downloads) if not _RECORD.fullmatch(path)]
        private = {path for path in found if _is_private(content, path, downloads)}
        # As in MkDocs, a README is its folder's page only where there is no index.md. The top always has one.
        indexes = [path for path in ["index.md", *found] if posixpath.basename(path) == "index.md"]
        left_out = private | {posixpath.join(posixpath.dirname(path), "README.md") for path in indexes}
        return [path for path in found if path not in left_out], sorted(private)

    def _not_rendered(self, content: Path, prefix: str, downloads: Downloads) -> Iterator[str]:
        """The files under this prefix. An episode's folder is given as one path, which ends with a slash."""
        folder = os.path.normpath(f"{content}/{prefix}")
        with suppress(OSError):  # `rm` may be at work, or links may lead in a circle
            if self.holds_only_rendered(folder):
                return
            state = _state(folder)
            if downloads.episode_folder(os.path.realpath(folder)):
                yield prefix
                return
            with os.scandir(folder) as entries:
                others = sorted((entry.is_dir(), prefix + entry.name) for entry in entries)
            others = [(is_folder, path) for is_folder, path in others if is_folder or not _is_ours(content, path)]
            if not others and prefix.startswith(RENDERED):
                self._only_rendered[folder] = state
            for is_folder, path in others:
                yield from self._not_rendered(content, f"{path}/", downloads) if is_folder else [path]


def _state(folder: str) -> FileState:
    """Writing a page of one's own over a report's main page does not change the folder itself."""
    return state_of(folder) + state_of(f"{folder}/index.md")


def _is_private(content: Path, path: str, downloads: Downloads) -> bool:
    """A symbolic link is as private as what it leads to."""
    files = {content / path, Path(os.path.realpath(content / path))}
    return path.endswith("/") or any(_LOG_OR_ZIP.search(file.name) or downloads.holds(file) for file in files)


def _is_ours(content: Path, path: str) -> bool:
    try:
        return path.startswith(RENDERED) and has_stamp(content, path)
    except OSError:  # only `rm` takes files from here, and only ours
        return True
