"""When a plan's file held its present text, as far as git's history shows."""

from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from generator.archive import git

_ALL_BRANCHES = ("HEAD", "--branches", "--tags", "--remotes")


class PlanHistory(NamedTuple):
    """What git knows of one text of a plan."""

    periods: list[tuple[int, int | None]]
    """From when and until when the file held the text, in seconds since 1970. A period that lasts has no end."""
    shallow: bool = False
    """Whether the history is cut short, so that an earlier commit may be missing."""


def with_line_feeds(text: str) -> str:
    """The text as it is compared and stored: with no byte order mark, and each line ended by one line feed."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").rstrip("\n") + "\n"


def history_of(path: Path, saved: str) -> PlanHistory:
    """The periods in which the newest commit of this file held the text `saved`, line ends aside.

    The newest commit is that of the present branch or that of any branch, so a plan may wait in a pull request. A file
    that had the text and is now gone is taken for this one under an earlier name. One that is still there was copied,
    and does not count. Times are the committer's, because `git commit --amend` keeps the author's for a new text.
    """
    path = path.resolve()
    top = git.ask(path.parent, "rev-parse", "--show-toplevel")
    if not top:
        return PlanHistory([])
    root = Path(top).resolve()
    name = path.relative_to(root).as_posix()
    blobs = _blobs(root, saved)

    holding = [f"--find-object={blob}" for blob in blobs]
    anywhere = git.file_changes(root, *holding, *_ALL_BRANCHES, "--", "*.yml", "*.yaml", f":(literal){name}")
    former_names = {change.path for change in anywhere if not (root / change.path).exists()}
    paths = [f":(literal){each}" for each in (name, *former_names)]
    periods = set()
    for branches in (("HEAD",), _ALL_BRANCHES):
        periods |= _periods(git.file_changes(root, *branches, "--", *paths), name, blobs)
    shallow = git.ask(root, "rev-parse", "--is-shallow-repository") == "true"
    return PlanHistory(sorted(periods, key=lambda period: (period[0], period[1] or 0)), shallow)


def _blobs(root: Path, saved: str) -> set[str]:
    """Git's id for each way in which an editor may have saved the text."""
    plain = with_line_feeds(saved)
    spellings = {saved}
    for text in (plain, plain.removesuffix("\n")):
        for line_end in ("\n", "\r\n"):
            spellings |= {mark + text.replace("\n", line_end) for mark in ("", "\ufeff")}
    return {git.ask(root, "hash-object", "--stdin", given=text) or "" for text in spellings}


def _periods(newest_first: list[git.FileChange], name: str, blobs: set[str]) -> set[tuple[int, int | None]]:
    """When the file `name` held one of these blobs. While there was no such file, its former names stand for it."""
    periods: set[tuple[int, int | None]] = set()
    contents: dict[str, str | None] = {}
    since = None
    oldest_first = newest_first[::-1]
    oldest_first.sort(key=lambda change: change.committed)  # commits of one second keep their order
    for time, changes in groupby(oldest_first, key=lambda change: change.committed):
        contents |= {change.path: change.after for change in changes}
        holds = contents[name] in blobs if contents.get(name) else not blobs.isdisjoint(contents.values())
        if holds and since is None:
            since = time
        elif not holds and since is not None:
            periods.add((since, time))
            since = None
    return periods if since is None else periods | {(since, None)}
