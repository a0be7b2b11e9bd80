"""What `crewrift-gen check` looks for."""

import difflib
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import Struct

from generator.archive import git
from generator.archive.downloads import DOWNLOAD_NAMES, Downloads, has_name, private_content
from generator.archive.layout import RENDERED, Archive
from generator.archive.reasons.keys import REPORT_KEYS, KeyFinder
from generator.archive.reasons.matching import words_for
from generator.archive.reasons.parsing import Reasons, ReasonsEntry, read_reasons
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
    "fact_sheet.md.j2": "episode/fact_sheet.md.j2",
    "story.md.j2": "episode/sections.md.j2",
    **{f"{name}.md.j2": f"indexes/{name}.md.j2" for name in ("glossary", "home", "policies", "policy")},
    **{name: f"shared/{name}" for name in ("export.html.j2", "parts.md.j2")},
}
"""Where release 0.1 kept each template, and where it is now."""
_MOST_PRIVATE_FILES = 20
"""A committed download has thousands, which would bury every other finding."""


class CheckProblem(Struct, frozen=True):
    fault: BadFile
    fails: bool = True


def check_archive(archive: Archive, is_rendered: Callable[[Path], bool], *, strict: bool) -> Iterator[CheckProblem]:
    """Everything that is wrong in the archive's files. Unwritten reasons share one finding, unless `strict`."""
    unwritten: list[BadFile] = []
    names = [path.stem for path in archive.record_paths()]
    sentences: dict[str, tuple[str, str]] = {}
    for name in names:
        record = reasons = None
        try:
            record = storage.load(archive.record_path(name))
            if record.stored.problem:
                yield CheckProblem(record.stored.problem)
        except BadFile as error:
            yield CheckProblem(error)
        try:
            reasons = read_reasons(archive.reasons_path(name))
        except BadFile as error:
            yield CheckProblem(error)
        if reasons and record:
            yield from map(CheckProblem, words_for(record, reasons).problems)
            if problem := verdict_problem(record.head.card, reasons):
                yield CheckProblem(problem)
            yield from (CheckProblem(fault, fails=False) for fault in _repeated(record, reasons, sentences))
            unwritten += _unwritten(record, reasons)
        elif reasons:
            yield from map(CheckProblem, reasons.problems)
    yield from (CheckProblem(fault, fails=False) for fault in (unwritten if strict else _as_one(unwritten)))
    yield from map(CheckProblem, _without_report(archive, names))
    if archive.plan_paths() or archive.config.settings.metrics:
        from generator.archive.plans.checking import plan_problems  # which loads NumPy

        yield from map(CheckProblem, plan_problems(archive))
    yield from map(CheckProblem, moved_templates(archive))
    tracked = git.list_files(archive.repository, "--cached") or []
    downloads = Downloads([archive.root, archive.content], (str(file.parent) for file in tracked))
    yield from map(CheckProblem, _private_files(archive, tracked, downloads))
    yield from map(CheckProblem, _ignored_own_files(archive, is_rendered, downloads))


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


def _episode_entries(record: Record, reasons: Reasons) -> Iterator[tuple[int, ReasonsEntry]]:
    """The entries of a reasons file that are about an episode, each with the episode's row."""
    keys = KeyFinder(record.stored)
    for entry in reasons.entries:
        if entry.key not in REPORT_KEYS and (row := keys.row(entry.key)) is not None:
            yield row, entry


def _repeated(record: Record, reasons: Reasons, sentences: dict[str, tuple[str, str]]) -> Iterator[BadFile]:
    """Sentences that were already used for another episode. `sentences` remembers them across the archive."""
    for row, entry in _episode_entries(record, reasons):
        if entry.text:
            here = record.stored.rows[row].identity, f"{reasons.path.name}:{entry.line}"
            first = sentences.setdefault(" ".join(entry.text.casefold().split()).rstrip("."), here)
            if first[0] != here[0]:
                yield BadFile(reasons.path, f"the same sentence as {first[1]}; say what is particular here", entry.line)


def _unwritten(record: Record, reasons: Reasons) -> Iterator[BadFile]:
    """The shortlisted episodes that have no reason."""
    entries = list(_episode_entries(record, reasons))
    written = {row for row, entry in entries if entry.text}
    lines = {row: entry.line for row, entry in reversed(entries)}
    for item in record.figures.listed:
        if item.place and item.row not in written:
            key = record.stored.rows[item.row].key
            yield BadFile(reasons.path, f'"{key}" has no reason written yet', lines.get(item.row, 1))


def _as_one(unwritten: list[BadFile]) -> list[BadFile]:
    """Most reports have unwritten reasons, and a line for each would bury every other finding."""
    if len(unwritten) < 2:
        return unwritten
    reports = count(len({fault.path for fault in unwritten}), "report")
    problem = f"{len(unwritten):,} shortlisted episodes in {reports} have no reason written yet, starting here"
    return [BadFile(unwritten[0].path, f"{problem}. `check --strict` lists them", unwritten[0].line)]


def moved_templates(archive: Archive) -> Iterator[BadFile]:
    """A user's copies of templates that have since moved, and which therefore override nothing."""
    for old, new in _MOVED_TEMPLATES.items():
        if (archive.templates / old).is_file():
            problem = f"is no longer used. Make your changes again in a copy of {new}, and delete this file"
            yield BadFile(archive.templates / old, problem, 1)


def _private_files(archive: Archive, tracked: list[Path], downloads: Downloads) -> Iterator[BadFile]:
    """Logs, seat tokens and user ids that git holds, or would take with the next `git add`.

    Outside the archive's folder the repository is a project of its own, so only plain parts of a download count there.
    """

    def is_in_question(file: Path) -> bool:
        if file.is_relative_to(archive.root):
            return file.parent != archive.records
        return has_name(file.name, DOWNLOAD_NAMES) or bool(downloads.episode_folder(str(file.parent)))

    untracked = git.list_files(archive.repository, "--others") or []
    cures = {
        "git tracks it. Run `git rm --cached` on it; if it was pushed, it also stays in the history": tracked,
        "git does not ignore it. Run `crewrift-gen init` to update git's rules": untracked,
    }
    for cure, files in cures.items():
        found = ((file, private_content(file, downloads)) for file in filter(is_in_question, files))
        private = [(file, what) for file, what in found if what]
        for file, what in private[:_MOST_PRIVATE_FILES]:
            yield BadFile(file, f"holds {what}, and {cure}", 1)
        if len(private) > _MOST_PRIVATE_FILES:
            more = count(len(private) - _MOST_PRIVATE_FILES, "more private file")
            yield BadFile(private[_MOST_PRIVATE_FILES][0], f"is the first of {more}, and {cure}", 1)


def _ignored_own_files(
    archive: Archive, is_rendered: Callable[[Path], bool], downloads: Downloads
) -> Iterator[BadFile]:
    """A person's files that the site is made from, and that no clone would have."""
    folders = archive.content, archive.reasons, archive.plans, archive.templates
    ignored = git.list_files(archive.root, "--others", "--ignored", within=folders)
    if ignored is None:  # outside a repository: those that git will ignore
        rules = archive.content / ".gitignore"
        lines = read_text(rules).splitlines() if rules.exists() else []
        tops = [archive.content / name for name in RENDERED if f"/{name}" in lines]
        ignored = sorted(path for top in tops for path in (top, *top.rglob("*")) if path.is_file())
    for path in ignored:
        if not (path.name.startswith(".") or path.name.endswith(_LITTER) or is_rendered(path) or downloads.holds(path)):
            cure = "move it, or add it with `git add --force`"
            yield BadFile(path, f"is your own file, but git ignores this path, so no clone has it; {cure}", 1)
