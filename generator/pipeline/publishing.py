"""The last step of a report: storing it in the archive and writing its pages."""

from collections.abc import Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from generator.archive.checks import moved_templates
from generator.archive.filing import ReportWriter
from generator.archive.layout import Archive
from generator.archive.reasons.parsing import Reasons
from generator.archive.reasons.verdicts import verdict_problem
from generator.archive.records.building import in_sequence
from generator.archive.scaffold.files import create_archive_files
from generator.archive.scaffold.ignoring import update_ignore_rules
from generator.errors import Warn, shown
from generator.model.links import episode_uuid
from generator.pipeline import placing
from generator.pipeline.drafting import Draft
from generator.pipeline.options import ReportOptions
from generator.rendering import paths
from generator.reports.view import Report, report_pages
from generator.site.disk import is_rendered, write_pages
from generator.site.renderer import Renderer


class PublishResult(Struct, frozen=True):
    report: Report
    outcome: list[str]
    """Whether the run created the report or updated it, what it kept, and any near match. Each is a sentence."""
    remarks: list[str]
    """What else the run did to the archive."""


def publish(archive: Archive, draft: Draft, given: Reasons | None, options: ReportOptions, warn: Warn) -> PublishResult:
    """Write the record, the reasons and the pages. Call it while holding the archive's lock.

    `given` are the reasons that came with the command.
    """
    remarks = _prepare(archive)
    target, name = draft.target, draft.record.head.name
    record = in_sequence(draft.record, draft.reports)
    writer = ReportWriter(archive, record, target.earlier, target.replaces, warn)
    writer.take_words(options.words, given)
    paged = writer.paged_rows(keep_earlier=bool(target.earlier and target.question.keeps_pages(target.earlier.figures)))
    writer.save(paged, _mint_links(draft, paged, options.server, warn) if options.mint_replays else {})
    remarks += [f"Words that lost their place are now in {shown(path)}." for path in writer.retired]

    renderer = Renderer(archive, warn)
    report = replace(renderer.report(writer.record), just_made=True)
    reports = [writer.record.head, *(head for head in draft.reports if head.name != name)]
    pages = report_pages(report, renderer.templates) | renderer.front(reports, writer.record)
    write_pages(archive.content, pages, warn, paths.changed_by(name))

    outcome = [*draft.remarks, *placing.describe(target, name)]
    if problem := verdict_problem(report.record.head.card, report.words.reasons):
        outcome.append(f"{problem}.")
    for moved in moved_templates(archive):
        warn(str(moved))
    return PublishResult(report, outcome, remarks)


def _prepare(archive: Archive) -> list[str]:
    """Give a new archive its files, and return a remark if there was none before."""
    is_new = not archive.exists
    if is_new or not archive.record_paths():  # or a site that became an archive by a change to its mkdocs.yml
        create_archive_files(archive, partial(is_rendered, archive.content))
    elif changed := update_ignore_rules(archive):
        return [f"Changed {' and '.join(map(shown, changed))}, to keep downloads out of git."]
    return [f"Created an archive in {archive.root}."] if is_new else []


def _mint_links(draft: Draft, numbers: Sequence[int], server: str | None, warn: Warn) -> dict[str, str]:
    from generator.sources.observatory.mint import mint_links

    replays = {}
    for number in numbers:
        row, fresh = draft.record.stored.rows[number], draft.fresh[number]
        known = fresh if fresh and fresh.replay_url else row  # a record keeps only the addresses that are public
        if known.coworld_id and known.replay_url:
            replays[row.identity] = known.coworld_id, known.replay_url, episode_uuid(row.identity, row.id)
    return mint_links(replays, server, warn)
