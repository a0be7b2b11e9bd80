"""The site's folder. Reports' pages that an earlier build left there stay if they are unchanged.

MkDocs empties the folder before each build, and on some disks deleting thousands of pages takes longer than all the
rest of a build.
"""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from generator.archive.layout import REPORT_FOLDERS
from generator.site.markup import Article

_ASIDE = ".crewrift-earlier"
"""Within the site's folder. MkDocs leaves hidden folders alone."""


def set_reports_aside(site: Path) -> None:
    """Hide the reports' folders before MkDocs empties the site."""
    shutil.rmtree(site / _ASIDE, ignore_errors=True)  # left by a build that was killed
    for folder in REPORT_FOLDERS.values():
        if (site / folder).is_dir() and not (site / folder).is_symlink():
            (site / _ASIDE).mkdir(exist_ok=True)
            (site / folder).rename(site / _ASIDE / folder)


def bring_reports_back(site: Path) -> None:
    """Undo `set_reports_aside`. The build must end with `Output.remove_stale`."""
    if (site / _ASIDE).is_dir():
        for folder in (site / _ASIDE).iterdir():
            folder.rename(site / folder.name)
        (site / _ASIDE).rmdir()


class Output(Struct, frozen=True):
    """The site's folder, and how an article becomes a page in it."""

    folder: Path
    wrap: Callable[[Article], str]
    _written: set[str] = set()

    def write(self, path: str, content: bytes) -> None:
        """Write a file, once: a server may be reading it by the time that a second request brings it again."""
        if path in self._written:
            return
        self._written.add(path)
        file = self.folder / path
        with suppress(OSError):
            if file.read_bytes() == content:
                return
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)

    def remove_stale(self) -> None:
        """Delete whatever the reports' folders hold that this build has not written."""
        for top in REPORT_FOLDERS.values():
            for folder, _, names in os.walk(self.folder / top, topdown=False):
                prefix = folder.removeprefix(f"{self.folder}{os.sep}").replace(os.sep, "/")
                stale = [name for name in names if f"{prefix}/{name}" not in self._written]
                for name in stale:
                    os.unlink(os.path.join(folder, name))
                if len(stale) == len(names) and not os.listdir(folder):
                    os.rmdir(folder)

    def remove_written(self) -> None:
        """Delete what this build has written."""
        for path in self._written:
            (self.folder / path).unlink(missing_ok=True)
