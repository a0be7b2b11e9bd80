"""The one way in which a report is made: read, tabulate, analyse, file, render."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path

from generator.archive import naming
from generator.archive.filing import Filing
from generator.archive.layout import Archive, check_name
from generator.archive.reasons.parsing import read_given
from generator.archive.records import storage
from generator.archive.records.building import new_record
from generator.archive.scaffold import files as scaffold
from generator.archive.scaffold.ignoring import update_ignore_rules
from generator.errors import Warn, shown
from generator.model.episode import Episode
from generator.model.links import episode_uuid
from generator.pipeline.expander import find_expander
from generator.pipeline.options import ReportOptions
from generator.rendering import paths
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
    remarks: list[str]
    """What else the run did to the archive."""


def make_report(archive: Archive, question: Question, options: ReportOptions, warn: Warn) -> Made:
    """Answer the question from its folders, store the answer in the archive and write its pages."""
    if options.name is not None:
        check_name(options.name)
    given = read_given(options.reasons) if options.reasons else None

    arms = _read_arms(archive, question, options, warn)
    evidence = Evidence([arm.episodes for arm in arms], [arm.planned for arm in arms])
    figures = question.analyse(evidence, archive.config.settings, warn)
    folders = [_name_of(folder) for arm in question.arms for folder in arm]
    record = new_record(question.kind, figures, evidence.seats, evidence.episodes, folders)

    with archive.locked():
        remarks = _prepare(archive)
        reports = storage.heads(archive, warn)
        place = naming.place(archive, record, reports, options.name, options.replace)
        filing = Filing(archive, record, place, warn)
        filing.say(options.words, given)
        paged = [evidence.episodes[number] for number in filing.paged_rows()]
        filing.save(paged, _mint_links(paged, options.server, warn) if options.mint_replays else {})
        if filing.retired:
            remarks.append(f"Reasons that lost their episode or report are now in {shown(filing.retired)}.")

        renderer = Renderer(archive, warn)
        report = renderer.report(filing.record)
        reports = [filing.record.head, *(head for head in reports if head.name != place.name)]
        pages = report_pages(report, renderer.templates) | renderer.front(reports)
        write_pages(archive.content, pages, warn, paths.changed_by(place.name))
    return Made(report, remarks)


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
    import_module("duckdb")


def _name_of(folder: Path) -> str:
    return folder_name(os.path.basename(os.path.abspath(folder))) or "episodes"


def _prepare(archive: Archive) -> list[str]:
    """Give a new archive its files, and return a remark if there was none before."""
    is_new = not archive.exists
    if is_new or not archive.record_paths():  # or a site that became an archive by a change to its mkdocs.yml
        scaffold.create(archive, partial(is_rendered, archive.content))
    elif update_ignore_rules(archive):
        return ["Updated .gitignore, which keeps downloads out of git."]
    return [f"Created an archive in {archive.root}."] if is_new else []


def _mint_links(episodes: Sequence[Episode], server: str | None, warn: Warn) -> dict[str, str]:
    from generator.sources.observatory.mint import mint_links

    replays = {
        episode.identity: (episode.coworld_id, episode.replay_url, episode_uuid(episode.identity, episode.id))
        for episode in episodes
        if episode.coworld_id and episode.replay_url
    }
    return mint_links(replays, server, warn)
