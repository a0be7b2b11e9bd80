"""Keeping downloads out of git, without writing anything into them.

There are two kinds of rule:

- Rules by file name, in a section of the archive's .gitignore. They are the same for everyone, and also hold for a
  download that arrives later.
- Rules for the episode folders that are on this disk now, anywhere in the repository. They go into git's local
  `info/exclude`, which is never committed, so branches with different downloads cannot conflict. Before there is a
  repository they go into the section instead.

A rule for a download is never taken away, since what it hides might then be committed.
"""

import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from generator.archive import git
from generator.archive.downloads import (
    DOWNLOAD_FOLDERS,
    DOWNLOAD_NAMES,
    SHARED_NAMES,
    Downloads,
    has_name,
    is_download_file,
)
from generator.archive.layout import Archive
from generator.files import write

_BEGIN = "# crewrift-gen: begin. It rewrites this section, so put your own rules below it, where they win."
_PARTICULAR = "# Downloads that those rules miss, and (with !) your own files that they would catch."
_END = "# crewrift-gen: end."
_SECTION = re.compile(r"^# crewrift-gen: begin\..*?^# crewrift-gen: end\.(?:\r?\n)?", re.DOTALL | re.MULTILINE)
_LOCAL_HEADING = "# crewrift-gen: downloads on this disk. They hold policy logs, seat tokens and user ids."

_NOT_SEARCHED = ("node_modules", "site-packages", ".cache")
_LONG_SERIES = 30
_MOST_FILES_OPENED = 20_000
"""Of those outside episodes' folders, so that an archive in a home folder does not make every report slow."""


def update_ignore_rules(archive: Archive) -> list[Path]:
    """Bring git's rules up to date, keeping every line of the user's. Returns the paths of the files that changed."""
    path = archive.root / ".gitignore"
    text = _read(path)
    newline = "\r\n" if "\r\n" in text else "\n"
    if found := _SECTION.search(text):
        before, section, after = text[: found.start()], found[0], text[found.end() :]
    else:
        before, section, after = text + newline * (2 - text.endswith("\n")) if text else "", "", ""
    particular = set(section.partition(_PARTICULAR)[2].splitlines()) - {"", _END}

    def write_section() -> None:
        exceptions = [_PARTICULAR, *sorted(particular)] if particular else []
        lines = [_BEGIN, *_general_rules(archive, before + after), *exceptions, _END, ""]
        write(path, os.fsencode(before + newline.join(lines) + after))

    write_section()  # so that git already follows the rules by name when it is asked what else it would take
    local_rules = git.ask(archive.root, "rev-parse", "--git-path", "info/exclude")
    top = archive.repository if local_rules else archive.root
    with _git_options(archive, in_repository=bool(local_rules)) as options:
        tracked = _listed(top, options, "--cached")
        untracked = _untracked(archive, top, options)
        downloads = Downloads([archive.root, archive.content], map(os.path.dirname, tracked))
        folders, others = _split_by_episode(untracked, downloads)
        private = {file for file in others if downloads.holds(file) or _is_stray_log(archive, file)}
        own = [file for file in others if file not in private and _is_caught_by_name(archive, file)]
        own = _outside_programs_folders(archive, own)
        particular -= {f"!{_anchored(archive.root, file)}" for file in private if archive.root in file.parents}
        own = [file for file in own if f"!{_anchored(archive.root, file)}" not in particular]
        for file in _not_ignored_by_user(archive, top, options, own, before + after):
            particular.add(f"!{_anchored(archive.root, file)}")

    missed = {str(file) for file in private if not _is_caught_by_name(archive, file)}
    rules = _download_rules(top, folders, missed, downloads)
    changed = []
    if not local_rules:
        particular |= rules
    elif _add_local_rules(archive.root / local_rules, rules):
        changed.append(Path(os.path.normpath(archive.root / local_rules)))
    write_section()
    return changed if _read(path) == text else [path, *changed]


def _general_rules(archive: Archive, own_rules: str) -> list[str]:
    def inside(folder: Path, rule: str) -> list[str]:
        return [rule.format(_anchored(archive.root, folder))] if archive.root in folder.parents else []

    return [
        *inside(archive.site, "{}/"),
        ".DS_Store",
        ".*.partial",
        "# Downloads hold policy logs, seat tokens and user ids.",
        *SHARED_NAMES,
        *(name for name in DOWNLOAD_NAMES if not has_name(name, SHARED_NAMES)),
        *(f"{name}/" for name in DOWNLOAD_FOLDERS),
        "# A folder may be named `replay`, and a report anything.",
        *([] if re.search(r"\breplay\b", own_rules) else ["!replay/"]),
        *inside(archive.records, "!{}/*.json"),
    ]


@contextmanager
def _git_options(archive: Archive, *, in_repository: bool) -> Iterator[list[str]]:
    """The options that give git the archive's repository, or else an empty one, to see what `git init` would take."""
    if in_repository:
        yield [f"--git-dir={git.ask(archive.root, 'rev-parse', '--absolute-git-dir')}"]
        return
    with tempfile.TemporaryDirectory() as temporary:
        git.ask(Path(temporary), "init", "--template=")
        yield [f"--git-dir={temporary}/.git"]


def _listed(top: Path, options: list[str], *which: str) -> list[str]:
    """`git ls-files`, as absolute paths. They are strings because a download has tens of thousands."""
    names = git.ask(top, *options, f"--work-tree={top}", "ls-files", "-z", *which) or ""
    return [f"{top}{os.sep}{name.replace('/', os.sep)}" for name in names.split("\0") if name]


def _untracked(archive: Archive, top: Path, options: list[str]) -> list[str]:
    """The files that `git add -A` would newly take, and those that only their names keep out, except our own."""
    by_name = [f"--exclude=!{name}" for name in (*SHARED_NAMES, *DOWNLOAD_NAMES) if name != "replay"]
    skipped = [f"--exclude={name}/" for name in _NOT_SEARCHED]
    files = _listed(top, options, "--others", "--exclude-standard", *by_name, *skipped)
    return [file for file in files if os.path.dirname(file) != str(archive.records)]


def _split_by_episode(files: list[str], downloads: Downloads) -> tuple[set[str], list[Path]]:
    """The episodes' folders that hold any of these files, and the files that lie in none."""
    folders, others = set(), []
    for file in files:
        if folder := downloads.episode_folder(os.path.dirname(file)):
            folders.add(folder)
        else:
            others.append(file)
    return folders, [Path(file) for file in others[:_MOST_FILES_OPENED]]


def _is_caught_by_name(archive: Archive, file: Path) -> bool:
    return has_name(file.name, SHARED_NAMES + DOWNLOAD_NAMES) and archive.root in file.parents


def _is_stray_log(archive: Archive, file: Path) -> bool:
    """A policy may log anything, so of the archive's logs only one that was put among the pages is a person's own."""
    return file.suffix == ".log" and archive.root in file.parents and archive.content not in file.parents


def _outside_programs_folders(archive: Archive, files: list[Path]) -> list[Path]:
    """The files that a person may have written: not those in a hidden folder, or in one of a long series of folders."""

    @cache
    def is_a_programs(folder: Path) -> bool:
        if folder == archive.root:
            return False
        return folder.name.startswith(".") or subfolders(folder.parent) > _LONG_SERIES or is_a_programs(folder.parent)

    @cache
    def subfolders(folder: Path) -> int:
        return sum(entry.is_dir() for entry in folder.iterdir())

    return [file for file in files if not is_a_programs(file.parent)]


def _download_rules(top: Path, folders: set[str], files: set[str], downloads: Downloads) -> set[str]:
    """Rules for these episodes' folders and loose files.

    Where several lie side by side with nothing else of their kind, they share one rule, such as `/v71/*/` or
    `/results/*.json`. It keeps git quick, and covers the rest of a download that is still arriving.
    """
    alike: dict[tuple[str, str], set[str]] = defaultdict(set)
    for path in folders | files:
        parent, name = os.path.split(path)
        alike[parent, "/" if path in folders else os.path.splitext(name)[1]].add(name)
    rules = set()
    for (parent, ending), names in alike.items():
        prefix = "" if parent == str(top) else _anchored(top, Path(parent))
        if len(names) > 1 and not downloads.is_own_folder(parent) and _all_private(parent, ending, names, downloads):
            rules.add(f"{prefix}/*{_escaped(ending)}")
        else:
            rules.update(f"{prefix}/{_escaped(name)}{'/' * (ending == '/')}" for name in names)
    return rules


def _all_private(parent: str, ending: str, known: set[str], downloads: Downloads) -> bool:
    """Whether a download has all that `*ENDING` matches in this folder. The names in `known` need no second look."""
    with os.scandir(parent) as entries:
        others = [entry for entry in entries if entry.name not in known]
    if ending == "/":
        return all(downloads.episode_folder(entry.path) for entry in others if entry.is_dir())
    return all(is_download_file(Path(entry)) for entry in others if entry.name.endswith(ending))


def _add_local_rules(path: Path, rules: set[str]) -> bool:
    """Add to git's `info/exclude` those of the rules that it lacks. Returns whether there were any."""
    text = _read(path)
    lines = text.splitlines()
    missing = sorted(rules.difference(lines))
    if missing:
        heading = [] if _LOCAL_HEADING in lines else [_LOCAL_HEADING]
        ending = "\n" if text and not text.endswith("\n") else ""
        write(path, os.fsencode(text + ending + "\n".join([*heading, *missing, ""])))
    return bool(missing)


def _not_ignored_by_user(
    archive: Archive, top: Path, options: list[str], files: list[Path], own_rules: str
) -> list[Path]:
    """Those of the files that git would take if our section were not there.

    A `!` rule for any other would undo the user's own choice to ignore it. Git is asked in a temporary work tree that
    has only the user's rules.
    """
    if not files:
        return []
    with tempfile.TemporaryDirectory() as temporary:
        tree = Path(temporary)
        root = tree / archive.root.relative_to(top)
        root.mkdir(parents=True, exist_ok=True)
        (root / ".gitignore").write_bytes(os.fsencode(own_rules))
        for copy, folder in zip(root.parents, archive.root.parents, strict=False):
            if copy.is_relative_to(tree) and (folder / ".gitignore").is_file():
                (copy / ".gitignore").write_bytes((folder / ".gitignore").read_bytes())
        names = {f"./{file.relative_to(archive.root).as_posix()}": file for file in files}
        question = "check-ignore", "--no-index", "-z", "--stdin"
        answer = git.ask(root, *options, f"--work-tree={tree}", *question, given="\0".join(names)) or ""
    ignored = set(answer.split("\0"))
    return [file for name, file in names.items() if name not in ignored]


def _read(path: Path) -> str:
    return os.fsdecode(path.read_bytes()) if path.exists() else ""


def _anchored(top: Path, path: Path) -> str:
    """A rule that matches this path alone, in a file of rules for the folder `top`."""
    return "/" + _escaped(path.relative_to(top).as_posix())


def _escaped(name: str) -> str:
    return re.sub(r"[\r\n]", "?", re.sub(r"[\\*?\[]| $", r"\\\g<0>", name))
