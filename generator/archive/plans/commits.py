"""When git first held a plan's text."""

from pathlib import Path
from typing import NamedTuple

from generator.archive import git


class FirstCommit(NamedTuple):
    time: int | None = None
    shallow: bool = False
    """Whether the history is cut short, so that an earlier commit may be missing."""


def with_line_feeds(text: str) -> str:
    """The text as it is compared and stored: with no byte order mark, and each line ended by one line feed."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").rstrip("\n") + "\n"


def first_commit(path: Path, saved: str) -> FirstCommit:
    """The earliest commit, on any branch of the file's repository, that holds the text `saved`, line ends aside.

    Git is asked for the content, so a rename changes nothing, and an edit makes it another text. The time is the
    committer's, because `git commit --amend` keeps the author's time for a new text.
    """
    path = path.resolve()
    folder, plain = path.parent, with_line_feeds(saved)
    shallow = git.ask(folder, "rev-parse", "--is-shallow-repository")
    if shallow is None:  # no repository
        return FirstCommit()
    spellings = {saved} | {
        mark + text.replace("\n", line_end)
        for mark in ("", "\ufeff")
        for text in (plain, plain.removesuffix("\n"))
        for line_end in ("\n", "\r\n")
    }
    blobs = [git.ask(folder, "hash-object", "--stdin", given=text) for text in spellings]
    times = git.ask(
        folder,
        *("log", "--format=%ct", "--no-show-signature", "--no-renames", "--no-relative"),
        *("--root", "--full-history", "--diff-merges=first-parent", "--no-patch"),
        *(f"--find-object={blob}" for blob in blobs),
        *("HEAD", "--branches", "--tags", "--remotes"),
        *("--", ":(top)*.yml", ":(top)*.yaml", f":(literal){path.name}"),
    )
    return FirstCommit(min(map(int, times.split())), shallow == "true") if times else FirstCommit()
