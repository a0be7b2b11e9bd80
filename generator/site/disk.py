"""Pages on disk. Only files that the renderer wrote are ever replaced or deleted."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from generator.archive.layout import RENDERED, REPORT_FOLDERS
from generator.errors import Warn, shown
from generator.files import write
from generator.rendering import paths
from generator.rendering.paths import Pages


def is_rendered(content: Path, file: Path) -> bool:
    """Whether the renderer wrote this file."""
    try:
        return has_stamp(content, Path(os.path.relpath(file, content)).as_posix())
    except OSError:
        return False


def has_stamp(content: Path, path: str) -> bool:
    """Whether the file at `path` within content/ is marked as rendered. Raises OSError if it cannot be read."""
    with open(f"{content}/{path}", "rb", buffering=0) as stream:
        top = stream.read(600).decode(errors="replace")
    if path.endswith(f"/{paths.CSV}"):  # it has no room for a stamp, so its place and its header must do
        in_report = path.partition("/")[0] in REPORT_FOLDERS.values() and path.count("/") == 2
        return in_report and top.startswith(paths.CSV_OPENINGS)
    return paths.stamp(path) in top


def write_pages(content: Path, pages: Pages, warn: Warn, sweep: Iterable[str] = RENDERED) -> None:
    """Write the pages, and delete the rendered files under `sweep` that are not among them."""
    for path, text in pages.items():
        file = content / path
        if file.exists() and not is_rendered(content, file):
            warn(f"{shown(file)} is your own file, so it stands in place of the rendered one")
        else:
            write(file, text.encode(), durable=False)
    for file in [file for top in sweep for file in _files(content / top)]:
        if file.relative_to(content).as_posix() not in pages and is_rendered(content, file):
            file.unlink()
            with contextlib.suppress(OSError):
                file.parent.rmdir()


def _files(top: Path) -> Iterator[Path]:
    return (Path(folder, name) for folder, _, names in os.walk(top) for name in names)
