"""Cache keys: hashes of everything that a cached thing was made from."""

import hashlib
import sys
from functools import cache
from pathlib import Path

import generator
from generator.rendering.templates import INSTALLED

_LIBRARIES = (
    *("jinja2", "markdown", "markdown-it-py", "markupsafe", "mkdocs", "msgspec", "nh3", "pyromark", "pyyaml"),
    *("altair", "numpy", "scipy", "vl-convert-python"),
)
"""The libraries that can change what a page or a chart says."""


def fingerprint(*parts: str | bytes) -> bytes:
    """One hash of all the parts."""
    digests = (hashlib.sha256(part if isinstance(part, bytes) else ascii(part).encode()).digest() for part in parts)
    return hashlib.sha256(b"".join(digests)).digest()


def folder_fingerprint(folder: Path, pattern: str = "*") -> bytes:
    """A hash of the names and contents of the matching files, at any depth. Where the folder is does not matter."""
    files = sorted(path for path in folder.rglob(pattern) if path.is_file())
    return fingerprint(*(part for path in files for part in (path.relative_to(folder).as_posix(), path.read_bytes())))


@cache
def program_fingerprint() -> bytes:
    """A hash of this package's code and templates, and of the versions of what it runs on.

    The package's own version would not do: an install from a later commit can have the same one.
    """
    from importlib.metadata import version  # slow to import, and a new report does not need it

    code = folder_fingerprint(Path(generator.__file__).parent, "*.py")
    versions = map(version, _LIBRARIES)
    return fingerprint(code, folder_fingerprint(INSTALLED, "*.j2"), str(sys.version_info[:2]), *versions)
