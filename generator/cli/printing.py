"""A report's summary on standard output, and the files that options ask for."""

import os
from collections.abc import Sequence
from pathlib import Path

from generator.archive.layout import Archive
from generator.archive.records import storage
from generator.cli.console import say, tell, warn
from generator.cli.paths import write_json
from generator.errors import shown
from generator.files import write
from generator.rendering import paths
from generator.rendering.templates import Templates
from generator.reports.batch.schema import BatchFigures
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
        write_record(json_file, report)
    page = archive.content / paths.report_page(report.record.head)
    paragraphs = ["\n".join(outcome), f"Reasons: {shown(report.words.reasons.path)}", shown(page)]
    ending = "".join(f"\n\n{paragraph}" for paragraph in paragraphs if paragraph)
    most_bytes = None if full else _MOST_BYTES - len(os.fsencode(ending))
    say(report_summary(report, Templates(archive.templates), most_bytes) + ending)


def write_record(path: Path, report: Report) -> None:
    """Write the record for `--json`. A script that knows only the oldest keys must not get pooled figures unawares."""
    write_json(path, storage.encode(report.record))
    figures = report.record.figures
    if isinstance(figures, BatchFigures) and figures.games:
        warn(
            f"The JSON's `policies` and `matchups` add {len(figures.games)} different games together. "
            "Read each game's own under `games`."
        )


def write_export(archive: Archive, report: Report, path: Path) -> None:
    """Write the report as one page. A batch's flagged episodes go in a JSON file beside it."""
    from generator.site.export import export_page, interesting

    write(path, export_page(report, Templates(archive.templates)).encode())
    tell(f"Wrote {path}.")
    if report.record.head.kind == "batch":
        write(path.with_suffix(".interesting.json"), interesting(report.record))
