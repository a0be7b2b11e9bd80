"""The one way in which a report is made: read, merge with the report that it updates, analyse, file, render."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path

from msgspec.structs import replace

from generator.archive.checks import moved_templates
from generator.archive.filing import Filing
from generator.archive.layout import Archive, check_name
from generator.archive.naming import free_name
from generator.archive.reasons.parsing import read_given
from generator.archive.reasons.verdicts import verdict_problem
from generator.archive.records import storage
from generator.archive.records.building import new_record
from generator.archive.records.schema import Head, Record
from generator.archive.scaffold.files import create_archive_files
from generator.archive.scaffold.ignoring import update_ignore_rules
from generator.errors import Warn, shown
from generator.measures.distributions import with_norms
from generator.model.episode import Episode
from generator.model.links import episode_uuid
from generator.pipeline import placing
from generator.pipeline.expander import find_expander
from generator.pipeline.match import Run
from generator.pipeline.options import ReportOptions
from generator.rendering import paths
from generator.reports.episode.drafts import with_drafts
from generator.reports.question import Evidence, Question
from generator.reports.view import Report, report_pages
from generator.site.disk import is_rendered, write_pages
from generator.site.renderer import Renderer
from generator.sources.folders.batch import require_usable
from generator.sources.folders.names import folder_name
from generator.sources.loading import Loaded, load_each

_MOST_WARNINGS = 20
"""About episodes' files, for each arm."""


@dataclass(frozen=True)
class Made:
    report: Report
    outcome: list[str]
    """Whether the run created the report or updated it, what it kept, and any near match. Each is a sentence."""
    remarks: list[str]
    """What else the run did to the archive."""


@dataclass(frozen=True)
class _Draft:
    """A report that is worked out and not yet stored."""

    place: placing.Place
    record: Record
    episodes: list[Episode]
    reports: list[Head]
    """The archive's reports when this was worked out."""


def make_report(archive: Archive, question: Question, options: ReportOptions, warn: Warn) -> Made:
    """Answer the question from its folders, store the answer in the archive and write its pages."""
    if options.name is not None:
        check_name(options.name)
    given = read_given(options.reasons) if options.reasons else None
    arms = _read_arms(archive, question, options, warn)
    folders = [_name_of(folder) for arm in question.arms for folder in arm]
    run = Run(question, [arm.episodes for arm in arms], folders, archive.config.settings)
    draft_report = partial(_draft, archive, run, [arm.planned for arm in arms], options, warn)

    # Taking the lock writes to the archive, so whatever may refuse the run comes first.
    records_before = _record_states(archive)
    draft = draft_report()
    with archive.locked():
        if _record_states(archive) != records_before:  # another run came in between
            draft = draft_report()
        remarks = _prepare(archive)
        place, name = draft.place, draft.record.head.name
        filing = Filing(archive, draft.record, draft.episodes, place.earlier, place.replaces, warn)
        filing.take_words(options.words, given)
        paged = [draft.episodes[number] for number in filing.paged_rows(place.episodes.stored_timelines)]
        filing.save(paged, _mint_links(paged, options.server, warn) if options.mint_replays else {})
        remarks += [f"Words that lost their place are now in {shown(path)}." for path in filing.retired]

        renderer = Renderer(archive, warn)
        report = renderer.report(filing.record)
        reports = [filing.record.head, *(head for head in draft.reports if head.name != name)]
        pages = report_pages(report, renderer.templates) | renderer.front(reports)
        write_pages(archive.content, pages, warn, paths.changed_by(name))

    outcome = placing.describe(place, name)
    if problem := verdict_problem(report.record.head.card, report.words.reasons):
        outcome.append(f"{problem}.")
    for moved in moved_templates(archive):
        warn(str(moved))
    return Made(report, outcome, remarks)


def _draft(archive: Archive, run: Run, planned: list[int | None], options: ReportOptions, warn: Warn) -> _Draft:
    """Find the report that the run updates, if any, and analyse the episodes of both."""
    reports = storage.heads(archive, warn)
    place = placing.place(archive, run, reports, options.name, options.replace)
    evidence = Evidence(place.episodes.arms, planned)
    figures = place.question.analyse(evidence, run.settings, warn)
    figures = with_norms(with_drafts(figures, evidence.tables), evidence.seats)
    record = new_record(place.question.kind, figures, evidence.seats, evidence.episodes, place.folders)
    head = replace(record.head, name=place.name or free_name(archive, record.head.name))
    return _Draft(place, replace(record, head=head), evidence.episodes, reports)


def _record_states(archive: Archive) -> list[tuple[object, ...]]:
    """Changes whenever a record is added, removed or written."""
    states: list[tuple[object, ...]] = []
    for path in archive.record_paths():
        with suppress(FileNotFoundError):
            stat = path.stat()
            states.append((path.name, stat.st_ino, stat.st_size, stat.st_mtime_ns))
    return states


def _read_arms(archive: Archive, question: Question, options: ReportOptions, warn: Warn) -> list[Loaded]:
    """Each arm's episodes. Arms that are the same folders are read once."""
    expander = find_expander(archive, options.expand_replay) if options.events else None
    places = [tuple(folder.resolve() for folder in arm) for arm in question.arms]
    distinct = dict(zip(places, question.arms, strict=True))
    loaded = load_each(list(distinct.values()), options.events, expander, meanwhile=_import_slow_libraries)
    for folders, arm in zip(distinct.values(), loaded, strict=True):
        for warning in arm.warnings[:_MOST_WARNINGS]:
            warn(warning)
        if (more := len(arm.warnings) - _MOST_WARNINGS) > 0:
            warn(f"and {more:,} more about episodes' files; the report lists every excluded one")
        require_usable(folders, arm.episodes, arm.other_files, question.can_use)
    by_place = dict(zip(distinct, loaded, strict=True))
    return [by_place[place] for place in places]


def _import_slow_libraries() -> None:
    import_module("scipy.special")


def _name_of(folder: Path) -> str:
    return folder_name(os.path.basename(os.path.abspath(folder))) or "episodes"


def _prepare(archive: Archive) -> list[str]:
    """Give a new archive its files, and return a remark if there was none before."""
    is_new = not archive.exists
    if is_new or not archive.record_paths():  # or a site that became an archive by a change to its mkdocs.yml
        create_archive_files(archive, partial(is_rendered, archive.content))
    elif update_ignore_rules(archive):
        return ["Changed .gitignore, which keeps downloads out of git."]
    return [f"Created an archive in {archive.root}."] if is_new else []


def _mint_links(episodes: Sequence[Episode], server: str | None, warn: Warn) -> dict[str, str]:
    from generator.sources.observatory.mint import mint_links

    replays = {
        episode.identity: (episode.coworld_id, episode.replay_url, episode_uuid(episode.identity, episode.id))
        for episode in episodes
        if episode.coworld_id and episode.replay_url
    }
    return mint_links(replays, server, warn)
