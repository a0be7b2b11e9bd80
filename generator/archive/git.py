"""Questions to git. An archive needs neither git nor a repository, so each has an answer without them."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple


def ask(folder: Path, *arguments: str | Path, given: str = "") -> str | None:
    """What `git ARGUMENTS` prints in `folder`, or None when it fails. `given` is its standard input."""
    try:
        command: list[str | Path] = ["git", "-C", folder, *arguments]
        done = subprocess.run(command, input=os.fsencode(given), capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return os.fsdecode(done.stdout).removesuffix("\n")


def list_files(folder: Path, *options: str, within: Iterable[Path] = ()) -> list[Path] | None:
    """`git ls-files` for `folder`, or for the folders `within`. None outside a repository."""
    places = [f":(literal){os.path.relpath(place, folder)}" for place in within]
    listed = ask(folder, "ls-files", "-z", "--exclude-standard", *options, "--", *places)
    return None if listed is None else [folder / name for name in listed.split("\0") if name]


def default_branch(folder: Path) -> str:
    """`main`, unless the repository has only a `master` or its origin names another."""
    if remote := ask(folder, "symbolic-ref", "--short", "refs/remotes/origin/HEAD"):
        return remote.removeprefix("origin/")
    branches = ask(folder, "branch", "--list", "--format=%(refname:short)", "main", "master")
    return "master" if branches == "master" else "main"


class FileChange(NamedTuple):
    """What one commit did to one file."""

    commit: str
    authored: int
    committed: int
    """Both times are in seconds since 1970."""
    path: str
    """From the top of the repository."""
    before: str | None
    after: str | None
    """The ids of the file's content, or None where there was no such file."""


def file_changes(folder: Path, *arguments: str) -> list[FileChange]:
    """The changes that `git log ARGUMENTS` selects, the newest first. A rename is a removal and an addition."""
    log = ask(
        folder,
        *("log", "-z", "--format=%H %at %ct", "--raw", "--no-abbrev", "--date-order", "--no-show-signature"),
        *("--root", "--full-history", "--diff-merges=first-parent", "--no-renames", "--no-relative", "--no-follow"),
        *arguments,
    )
    changes = []
    commit, authored, committed = "", "0", "0"
    fields = iter((log or "").split("\0"))
    for field in filter(None, map(str.strip, fields)):
        if field.startswith(":"):  # two modes, two ids and a status; the next field is the path
            before, after = (blob if blob.strip("0") else None for blob in field.split()[2:4])
            changes.append(FileChange(commit, int(authored), int(committed), next(fields), before, after))
        else:
            commit, authored, committed = field.split()
    return changes


def blob_text(folder: Path, blob: str | None) -> str:
    """The content that has this id. Empty if there is none."""
    return (blob and ask(folder, "cat-file", "blob", blob)) or ""
