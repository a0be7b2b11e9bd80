"""Earlier releases, installed beside this one so that both are timed in one run."""

import subprocess
import sys
import tarfile
from functools import cache
from io import BytesIO
from pathlib import Path

from tests.support.recordings import PROJECT

FIRST_RELEASE, LAST_RELEASE = "d77f446", "e5089a0"
"""The commits of versions 0.1.0 and 0.2.0."""


@cache
def released_bin(commit: str = FIRST_RELEASE) -> Path:
    """The folder with its `crewrift-gen` and its `mkdocs`. The first call installs it, from this clone's history."""
    home = PROJECT / ".cache" / f"release-{commit}"
    programs = home / "venv" / "bin"
    if not (programs / "crewrift-gen").exists():
        source = subprocess.run(["git", "archive", commit], cwd=PROJECT, check=True, capture_output=True).stdout
        with tarfile.open(fileobj=BytesIO(source)) as files:
            files.extractall(home / "source", filter="data")
        subprocess.run([sys.executable, "-m", "venv", home / "venv"], check=True)
        subprocess.run([programs / "python", "-m", "pip", "install", "--quiet", home / "source"], check=True)
    return programs
