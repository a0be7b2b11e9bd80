"""What `crewrift-gen check` looks for."""

import difflib
import os
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from generator.archive.layout import RENDERED, Archive
from generator.archive.reasons.keys import REPORT_KEYS, Keys
from generator.archive.reasons.matching import words_for
from generator.archive.reasons.parsing import Reasons, read_reasons
from generator.archive.records import storage as record_file
from generator.archive.records.schema import Record
from generator.errors import BadFile
from generator.files import read_text

_LITTER = ("~", ".bak", ".orig", ".pyc", "Thumbs.db")
"""What editors and systems leave behind."""


@dataclass(frozen=True)
class Finding:
    fault: BadFile
    fails: bool = True


def check_archive(archive: Archive, is_rendered: Callable[[Path], bool]) -> Iterator[Finding]:
    names = [path.stem for path in archive.record_paths()]
    sentences: dict[str, tuple[str, str]] = {}
    for name in names:
        record = reasons = None
        try:
            record = record_file.load(archive.record_path(name))
        except BadFile as error:
            yield Finding(error)
        try:
            reasons = read_reasons(archive.reasons_path(name))
        except BadFile as error:
            yield Finding(error)
        if reasons and record:
            yield from map(Finding, words_for(record, reasons).problems)
            yield from (Finding(fault, fails=False) for fault in _warnings(record, reasons, sentences))
        elif reasons:
            yield from map(Finding, reasons.problems)
    yield from map(Finding, _without_report(archive, names))
    for path in _ignored(archive):
        if not (path.name.startswith(".") or path.name.endswith(_LITTER) or is_rendered(path)):
            yield Finding(BadFile(path, "is your own file, but git ignores this path, so no clone has it; move it", 1))


def _without_report(archive: Archive, names: list[str]) -> Iterator[BadFile]:
    """Also those in a subfolder or with a suffix in capitals, which no page would ever show."""
    used = {archive.reasons / f"{name}{suffix}" for name in names for suffix in (".yml", ".yaml")}
    for path in sorted(set(archive.reasons.rglob("[!.]*")) - used):
        if path.suffix.lower() in (".yml", ".yaml") and not path.is_relative_to(archive.reasons / "retired"):
            near = difflib.get_close_matches(path.stem, names, 1)
            cure = (
                f"did you mean reasons/{near[0]}.yml?" if near else "commit its record, or move it to reasons/retired/"
            )
            yield BadFile(path, f"has no report; {cure}", 1)


def _warnings(record: Record, reasons: Reasons, sentences: dict[str, tuple[str, str]]) -> Iterator[BadFile]:
    """`sentences` remembers each sentence's episode and place, across the archive."""
    keys, rows = Keys(record.stored), record.stored.rows
    lines: dict[int, int] = {}
    written = set()
    for entry in reasons.entries:
        row = None if entry.key in REPORT_KEYS else keys.row(entry.key)
        if row is None:
            continue
        lines.setdefault(row, entry.line)
        if entry.text:
            written.add(row)
            here = rows[row].identity, f"{reasons.path.name}:{entry.line}"
            first = sentences.setdefault(" ".join(entry.text.casefold().split()).rstrip("."), here)
            if first[0] != here[0]:
                yield BadFile(reasons.path, f"the same sentence as {first[1]}; say what is particular here", entry.line)
    for item in record.figures.flagged:
        if item.place and item.row not in written:
            yield BadFile(reasons.path, f'"{rows[item.row].key}" has no reason written yet', lines.get(item.row, 1))


def _ignored(archive: Archive) -> list[Path]:
    """Files that git would leave behind. Outside a repository, those that it will ignore."""
    folders = [
        os.path.relpath(folder, archive.root) for folder in (archive.content, archive.reasons, archive.templates)
    ]
    command = ["git", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", *folders]
    try:
        listed = subprocess.run(command, cwd=archive.root, capture_output=True, check=True).stdout
        return [archive.root / os.fsdecode(name) for name in listed.split(b"\0") if name]
    except (OSError, subprocess.CalledProcessError):
        rules = archive.content / ".gitignore"
        lines = read_text(rules).splitlines() if rules.exists() else []
        tops = [archive.content / name for name in RENDERED if f"/{name}" in lines]
        return sorted(path for top in tops for path in (top, *top.rglob("*")) if path.is_file())
