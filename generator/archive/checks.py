"""What `crewrift-gen check` looks for."""

import difflib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from generator.archive import git
from generator.archive.downloads import is_download, private_content
from generator.archive.layout import RENDERED, Archive
from generator.archive.reasons.keys import REPORT_KEYS, Keys
from generator.archive.reasons.matching import words_for
from generator.archive.reasons.parsing import Reasons, read_reasons
from generator.archive.reasons.verdicts import verdict_problem
from generator.archive.records import storage
from generator.archive.records.schema import Record
from generator.errors import BadFile
from generator.files import read_text
from generator.text import count

_LITTER = ("~", ".bak", ".orig", ".pyc", "Thumbs.db")
"""What editors and systems leave behind."""
_MOVED_TEMPLATES = {
    "batch.md.j2": "batch/page.md.j2",
    "ab.md.j2": "comparison/page.md.j2",
    "summary.md.j2": "batch/summary.md.j2 and comparison/summary.md.j2",
    "episode.md.j2": "episode/page.md.j2",
    "index.md.j2": "indexes/reports.md.j2",
    **{f"{name}.md.j2": f"episode/{name}.md.j2" for name in ("fact_sheet", "story")},
    **{f"{name}.md.j2": f"indexes/{name}.md.j2" for name in ("glossary", "home", "policies", "policy")},
    **{name: f"shared/{name}" for name in ("export.html.j2", "parts.md.j2")},
}
"""Where release 0.1 kept each template, and where it is now."""
_MOST_PRIVATE_FILES = 20
"""A committed download has thousands, which would bury every other finding."""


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
            record = storage.load(archive.record_path(name))
        except BadFile as error:
            yield Finding(error)
        try:
            reasons = read_reasons(archive.reasons_path(name))
        except BadFile as error:
            yield Finding(error)
        if reasons and record:
            yield from map(Finding, words_for(record, reasons).problems)
            if problem := verdict_problem(record.head.card, reasons):
                yield Finding(problem)
            yield from (Finding(fault, fails=False) for fault in _warnings(record, reasons, sentences))
        elif reasons:
            yield from map(Finding, reasons.problems)
    yield from map(Finding, _without_report(archive, names))
    if archive.plan_paths() or archive.config.settings.metrics:
        from generator.archive.plans.checking import plan_problems  # which loads NumPy

        yield from map(Finding, plan_problems(archive))
    yield from map(Finding, moved_templates(archive))
    yield from map(Finding, _private_files(archive))
    yield from map(Finding, _ignored_own_files(archive, is_rendered))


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
    for item in record.figures.listed:
        if item.place and item.row not in written:
            yield BadFile(reasons.path, f'"{rows[item.row].key}" has no reason written yet', lines.get(item.row, 1))


def moved_templates(archive: Archive) -> Iterator[BadFile]:
    """A user's copies of templates that have since moved, and which therefore override nothing."""
    for old, new in _MOVED_TEMPLATES.items():
        if (archive.templates / old).is_file():
            problem = f"is no longer used. Make your changes again in a copy of {new}, and delete this file"
            yield BadFile(archive.templates / old, problem, 1)


def _private_files(archive: Archive) -> Iterator[BadFile]:
    """Logs, seat tokens and user ids that git holds, or would take with the next `git add`."""
    cures = {
        "--cached": "git tracks it. Run `git rm --cached` on it; if it was pushed, it also stays in the history",
        "--others": "git does not ignore it. Run `crewrift-gen init` to update .gitignore",
    }
    for option, cure in cures.items():
        listed = git.list_files(archive.root, option) or []
        private = [
            (file, what) for file in listed if file.parent != archive.records and (what := private_content(file))
        ]
        for file, what in private[:_MOST_PRIVATE_FILES]:
            yield BadFile(file, f"holds {what}, and {cure}", 1)
        if len(private) > _MOST_PRIVATE_FILES:
            more = count(len(private) - _MOST_PRIVATE_FILES, "more private file")
            yield BadFile(private[_MOST_PRIVATE_FILES][0], f"is the first of {more}, and {cure}", 1)


def _ignored_own_files(archive: Archive, is_rendered: Callable[[Path], bool]) -> Iterator[BadFile]:
    """A person's files that the site is made from, and that no clone would have."""
    folders = archive.content, archive.reasons, archive.plans, archive.templates
    ignored = git.list_files(archive.root, "--others", "--ignored", within=folders)
    if ignored is None:  # outside a repository: those that git will ignore
        rules = archive.content / ".gitignore"
        lines = read_text(rules).splitlines() if rules.exists() else []
        tops = [archive.content / name for name in RENDERED if f"/{name}" in lines]
        ignored = sorted(path for top in tops for path in (top, *top.rglob("*")) if path.is_file())
    for path in ignored:
        if not (path.name.startswith(".") or path.name.endswith(_LITTER) or is_rendered(path) or is_download(path)):
            cure = "move it, or add it with `git add --force`"
            yield BadFile(path, f"is your own file, but git ignores this path, so no clone has it; {cure}", 1)
