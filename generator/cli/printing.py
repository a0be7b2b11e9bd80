"""A report's summary on standard output, and the files that options ask for."""

import os
from collections.abc import Sequence
from pathlib import Path

from generator.archive.layout import Archive
from generator.archive.records import storage
from generator.cli.console import say, tell
from generator.cli.paths import write_json
from generator.errors import shown
from generator.files import write
from generator.rendering import paths
from generator.rendering.templates import Templates
from generator.reports.summary import report_summary
from generator.reports.view import Report

_MOST_BYTES = 4_000
"""Of standard output, which is all that a coding agent reads."""


def print_report(
    archive: Archive, report: Report, json_file: Path | None, outcome: Sequence[str] = (), *, full: bool = False
) -> None:
    """Print the summary, which ends with the page's path, and write the record to `json_file` if there is one.

    Unless it is to be `full`, the summary is cut to fit what an agent reads.
    """
    if json_file:
        write_json(json_file, storage.encode(report.record))
    page = archive.content / paths.report_page(report.record.head)
    paragraphs = ["\n".join(outcome), f"Reasons: {shown(report.words.reasons.path)}", shown(page)]
    ending = "".join(f"\n\n{paragraph}" for paragraph in paragraphs if paragraph)
    most_bytes = None if full else _MOST_BYTES - len(os.fsencode(ending))
    say(report_summary(report, Templates(archive.templates), most_bytes) + ending)


def write_export(archive: Archive, report: Report, path: Path) -> None:
    """Write the report as one page. A batch's flagged episodes go in a JSON file beside it."""
    from generator.site.export import export_page, interesting

    write(path, export_page(report, Templates(archive.templates)).encode())
    tell(f"Wrote {path}.")
    if report.record.head.kind == "batch":
        write(path.with_suffix(".interesting.json"), interesting(report.record))
