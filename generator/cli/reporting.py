"""What the commands that make or show a report share: turning options into a run, and printing its result."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from generator.archive.layout import Archive
from generator.archive.records import storage
from generator.cli.console import say, tell, warn
from generator.cli.options import SharedOptions
from generator.cli.paths import check_json_output, check_page_output, write_json
from generator.errors import CrewriftError, shown
from generator.files import write
from generator.pipeline.options import ReportOptions
from generator.rendering import paths
from generator.rendering.templates import Templates
from generator.reports.view import Report, report_summary

if TYPE_CHECKING:
    from generator.reports.question import Question

_MOST_BYTES = 4_000
"""Of standard output, which is all that a coding agent reads."""


def run_report(question: "Question", given: SharedOptions, words: Mapping[str, str | None] | None = None) -> Report:
    """Make the report, write the files that were asked for and print the summary."""
    from generator.pipeline.make_report import make_report

    if given.no_events and given.expand_replay:
        raise CrewriftError("--no-events and --expand-replay contradict each other. Give one of them.")
    archive = Archive.locate(given.folder)
    check_json_output(archive, given.json)
    check_page_output(archive, given.out)
    options = ReportOptions(
        name=given.name,
        replace=given.replace,
        words={"title": given.title, **(words or {})},
        reasons=given.reasons,
        events=not given.no_events,
        expand_replay=given.expand_replay,
        mint_replays=given.mint_replays,
        server=given.server,
    )
    made = make_report(archive, question, options, warn)
    for remark in made.remarks:
        tell(remark)
    if given.out:
        write_export(archive, made.report, given.out)
    print_report(archive, made.report, given.json, made.outcome)
    return made.report


def print_report(archive: Archive, report: Report, json_file: Path | None, outcome: Sequence[str] = ()) -> None:
    """Print the summary, which ends with the page's path, and write the record to `json_file` if there is one."""
    if json_file:
        write_json(json_file, storage.encode(report.record))
    page = archive.content / paths.report_page(report.record.head)
    paragraphs = ["\n".join(outcome), f"Reasons: {shown(report.words.reasons.path)}", shown(page)]
    ending = "".join(f"\n\n{paragraph}" for paragraph in paragraphs if paragraph)
    say(report_summary(report, Templates(archive.templates), _MOST_BYTES - len(os.fsencode(ending))) + ending)


def write_export(archive: Archive, report: Report, path: Path) -> None:
    """Write the report as one page. A batch's flagged episodes go in a JSON file beside it."""
    from generator.site.export import export_page, interesting

    write(path, export_page(report, Templates(archive.templates)).encode())
    tell(f"Wrote {path}.")
    if report.record.head.kind == "batch":
        write(path.with_suffix(".interesting.json"), interesting(report.record))
