"""The section of an archive's .gitignore that keeps downloads out of git.

Its general rules go by file name, so they also hold for a download that arrives later and is never reported on. Where
they are wrong about a file that is there now, a rule for that one path follows them.
"""

import os
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from generator.archive import git
from generator.archive.downloads import DOWNLOAD_FOLDERS, DOWNLOAD_NAMES, SHARED_NAMES, has_name, is_download
from generator.archive.layout import RENDERED, Archive
from generator.files import write

_BEGIN = "# crewrift-gen: begin. It rewrites this section, so put your own rules below it, where they win."
_PARTICULAR = "# Downloads that those rules miss, and (with !) your own files that they would catch."
_END = "# crewrift-gen: end."
_SECTION = re.compile(r"^# crewrift-gen: begin\..*?^# crewrift-gen: end\.(?:\r?\n)?", re.DOTALL | re.MULTILINE)

_NOT_SEARCHED = (".*", "node_modules", *DOWNLOAD_FOLDERS)
_FILES = 20_000
_ALIKE, _SAMPLE = 30, 10
"""The search for exceptions stays quick. It looks at so many files, and only samples a long series of folders."""
_NUMBER = re.compile(r"[0-9a-f]*\d[0-9a-f]*")


def update_ignore_rules(archive: Archive) -> list[Path]:
    """Add the section or bring it up to date, keeping every other line. Returns the file's path if it changed."""
    path = archive.root / ".gitignore"
    text = os.fsdecode(path.read_bytes()) if path.exists() else ""
    newline = "\r\n" if "\r\n" in text else "\n"
    if found := _SECTION.search(text):
        before, section, after = text[: found.start()], found[0], text[found.end() :]
    else:
        before, section, after = text + newline * (2 - text.endswith("\n")) if text else "", "", ""

    earlier = set(section.partition(_PARTICULAR)[2].splitlines()) - {"", _END}
    general = _general_rules(archive, before + after)
    particular = _particular_rules(archive, earlier, before + after)
    lines = [_BEGIN, *general, *([_PARTICULAR, *particular] if particular else []), _END, ""]
    updated = before + newline.join(lines) + after
    if updated == text:
        return []
    write(path, os.fsencode(updated))
    return [path]


def _general_rules(archive: Archive, own_rules: str) -> list[str]:
    def inside(folder: Path, rule: str) -> list[str]:
        return [rule.format(_anchored(archive, folder))] if archive.root in folder.parents else []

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


def _particular_rules(archive: Archive, earlier: set[str], own_rules: str) -> list[str]:
    """Earlier rules stay unless they have become wrong, so that a clone without the downloads changes nothing."""
    rules = set(earlier)
    wanted: dict[Path, str] = {}
    for file in islice(_files(archive), _FILES):
        if has_name(file.name, DOWNLOAD_NAMES):
            continue
        rule, caught = _anchored(archive, file), has_name(file.name, SHARED_NAMES)
        if caught and file.suffix == ".log" and archive.content not in file.parents:
            continue  # a policy may log anything, so only a log that was put among the pages can be a person's own
        if is_download(file):
            rules.discard(f"!{rule}")
            if not caught:
                wanted[file] = rule
        else:
            rules.discard(rule)
            if caught:
                wanted[file] = f"!{rule}"

    # A file that every episode of a download has gets one rule, not one an episode.
    alike = Counter((file.parent.parent, file.name) for file, rule in wanted.items() if rule[0] != "!")
    for file, rule in wanted.items():
        if rule[0] != "!" and alike[file.parent.parent, file.name] > 1 and archive.root in file.parent.parent.parents:
            wanted[file] = f"{_anchored(archive, file.parent.parent)}/*/{_escaped(file.name)}"
    if new := [file for file, rule in wanted.items() if rule not in rules]:
        rules.update(wanted[file] for file in _otherwise_taken(archive, new, own_rules))
    return sorted(rules)


def _files(archive: Archive) -> Iterator[Path]:
    """The archive's files, without those that we or other tools made."""
    made = {archive.site, archive.records, archive.reasons, *(archive.content / name for name in RENDERED)}
    for folder, subfolders, names in os.walk(archive.root):
        if "pyvenv.cfg" in names or Path(folder) in made:
            subfolders.clear()
            continue
        subfolders[:] = _sampled([name for name in sorted(subfolders) if not has_name(name, _NOT_SEARCHED)])
        yield from (Path(folder, name) for name in sorted(names))


def _sampled(names: list[str]) -> list[str]:
    """Of many folders whose names differ only in their numbers, as a download's episodes do, the last few."""
    series = defaultdict(list)
    for name in names:
        series[_NUMBER.sub("0", name)].append(name)
    return [name for alike in series.values() for name in (alike[-_SAMPLE:] if len(alike) > _ALIKE else alike)]


def _otherwise_taken(archive: Archive, files: list[Path], own_rules: str) -> list[Path]:
    """The files that `git add` would newly take if our section were not there.

    The rest need no rule, and a `!` rule for one would undo the user's own choice to ignore it. Git is asked in a
    temporary work tree that has only the user's rules.
    """
    git_folder = git.ask(archive.root, "rev-parse", "--absolute-git-dir")
    with tempfile.TemporaryDirectory() as temporary:
        tree = Path(temporary)
        root = tree / archive.root.relative_to(archive.repository)
        if git_folder is None:
            git.ask(tree, "init")
        root.mkdir(parents=True, exist_ok=True)
        (root / ".gitignore").write_bytes(os.fsencode(own_rules))
        for copy, folder in zip(root.parents, archive.root.parents, strict=False):
            if copy.is_relative_to(tree) and (folder / ".gitignore").is_file():
                (copy / ".gitignore").write_bytes((folder / ".gitignore").read_bytes())
        names = {f"./{file.relative_to(archive.root).as_posix()}": file for file in files}
        where = f"--git-dir={git_folder or tree / '.git'}", f"--work-tree={tree}"
        ignored = git.ask(root, *where, "check-ignore", "--no-index", "-z", "--stdin", given="\0".join(names)) or ""
    settled = {*map(names.get, ignored.split("\0")), *(git.list_files(archive.root, "--cached") or [])}
    return [file for file in files if file not in settled]


def _anchored(archive: Archive, path: Path) -> str:
    """A rule that matches this path alone."""
    return "/" + _escaped(path.relative_to(archive.root).as_posix())


def _escaped(name: str) -> str:
    return re.sub(r"[\r\n]", "?", re.sub(r"[\\*?\[]| $", r"\\\g<0>", name))
