"""The last steps of `batch` and `ab`: file the report, write its pages and print its summary."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from generator.archive import naming
from generator.archive.filing import Filing
from generator.archive.records import storage as record_file
from generator.archive.records.schema import Record
from generator.archive.scaffold import files as scaffold
from generator.archive.scaffold.ignoring import update_ignore_rules
from generator.cli.console import say, tell, warn
from generator.cli.paths import write_json
from generator.cli.reading import Job
from generator.errors import shown
from generator.files import write
from generator.model.episode import Episode
from generator.model.links import episode_uuid
from generator.model.thinning import fit
from generator.rendering import paths
from generator.rendering.templates import Templates
from generator.reports.view import Report, report_pages
from generator.site.disk import is_rendered, write_pages
from generator.site.renderer import Renderer


def publish(job: Job, record: Record, episodes: list[Episode], words: Mapping[str, str | None]) -> None:
    """`words` are the values that flags gave for the reasons file."""
    archive, options = job.archive, job.options
    with archive.locked():
        is_new = not archive.exists
        if is_new or not archive.record_paths():  # or a site that became an archive by a change to its mkdocs.yml
            scaffold.create(archive, partial(is_rendered, archive.content))
        elif update_ignore_rules(archive):
            tell("Updated .gitignore, which keeps downloads out of git.")
        if is_new:
            tell(f"Created an archive in {archive.root}.")
        reports = record_file.heads(archive, warn)
        place = naming.place(archive, record, reports, options.name, options.replace)
        filing = Filing(archive, record, place, warn)
        filing.say({"title": options.title, **words}, job.given)
        paged = {row: _for_page(episodes[row]) for row in filing.paged_rows()}
        filing.save(episodes, paged, _mint(list(paged.values()), options.server) if options.mint_replays else {})
        if filing.retired:
            tell(f"Reasons that lost their episode or report are now in {shown(filing.retired)}.")

        record, renderer = filing.record, Renderer(archive, warn)
        report = renderer.report(record)
        reports = [record.head, *(head for head in reports if head.name != place.name)]
        pages = report_pages(report, renderer.templates) | renderer.front(reports)
        write_pages(archive.content, pages, warn, paths.changed_by(place.name))
    if options.json:
        write_json(options.json, record_file.encode(record))
    if options.out:
        write_export(report, renderer.templates, options.out)
    say(renderer.templates.render("shared/summary.md.j2", report=report).strip())
    say(f"\nReasons: {shown(report.words.reasons.path)}\n\n{shown(archive.content / paths.report_page(record.head))}")


def _for_page(episode: Episode) -> Episode:
    """With a timeline of a size fit to store."""
    timeline = episode.timeline and fit(episode.timeline)
    if episode.timeline and not timeline:
        warn(f"{episode.source.name}: its timeline is too long for a page; `crewrift-gen episode` prints it")
    return replace(episode, timeline=timeline)


def _mint(episodes: list[Episode], server: str | None) -> dict[str, str]:
    from generator.sources.observatory.mint import mint_links

    replays = {
        e.identity: (e.coworld_id, e.replay_url, episode_uuid(e.identity, e.id))
        for e in episodes
        if e.coworld_id and e.replay_url
    }
    return mint_links(replays, server, warn)


def write_export(report: Report, templates: Templates, path: Path) -> None:
    from generator.site.export import export_page, interesting

    write(path, export_page(report, templates).encode())
    tell(f"Wrote {path}.")
    if report.record.head.kind == "batch":
        write(path.with_suffix(".interesting.json"), interesting(report.record))
