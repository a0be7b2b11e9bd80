"""Questions to git. An archive needs neither git nor a repository, so each has an answer without them."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path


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
