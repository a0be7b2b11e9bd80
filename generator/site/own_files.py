"""The archive's own files in content/: the pages, images and attachments that people put there."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from generator.archive.downloads import is_download
from generator.archive.layout import RENDERED
from generator.site.disk import has_stamp

_LOG_OR_ZIP = re.compile(r"\.(log(\.\d+)?(\.gz)?|zip)$", re.IGNORECASE)
"""Never published, even when nothing shows that it came from a game: a page cannot be taken back."""


def own_files(content: Path) -> list[str]:
    """The paths of the files to publish. Rendered pages, records, downloads, logs and zips are left out."""
    found = []
    for path in _walk(content):
        with suppress(FileNotFoundError):  # `rm` may be at work
            ours = has_stamp(content, path) if path.startswith(RENDERED) else re.fullmatch(r"records/[^/]*\.json", path)
            if not ours and not _LOG_OR_ZIP.search(path) and not is_download(content / path):
                found.append(path)
    # As in MkDocs, a README is its folder's page only where there is no index.md.
    indexes = {"index.md", *found}
    return [path for path in found if Path(path).name != "README.md" or _index_beside(path) not in indexes]


def _index_beside(path: str) -> str:
    return Path(path).with_name("index.md").as_posix()


def _walk(content: Path) -> Iterator[str]:
    for folder, subfolders, names in os.walk(content, followlinks=True):
        subfolders.sort()
        prefix = f"{Path(folder).relative_to(content).as_posix()}/".removeprefix("./")
        yield from (prefix + name for name in sorted(names))
