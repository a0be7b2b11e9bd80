"""`crewrift-gen list`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from generator.cli.console import say, warn
from generator.cli.options import archive_option, json_option
from generator.errors import shown
from generator.rendering.terminal_table import markdown_table
from generator.text import day

if TYPE_CHECKING:
    from generator.site.listed import Listed

_HEADINGS = ["Name", "Kind", "Date", "Clean", "Decision", "Title", "Verdict", "Caveats"]
_FAILURE_KEYS = ("metric", "role", "guard", "firm")
_LOOK_KEYS = ("policy", "episodes", "primary", "guards", "decision")


@click.command("list")
@json_option("Also write the list here.")
@archive_option
def command(json_file: Path | None, folder: Path | None) -> None:
    """List the reports, the latest first."""
    from generator.archive.layout import Archive
    from generator.archive.records.storage import heads
    from generator.cli.paths import check_json_output, write_json
    from generator.files import readable_json
    from generator.site.listed import list_reports

    archive = Archive.open(folder)
    check_json_output(archive, json_file)
    reports = list(list_reports(archive, heads(archive, warn), warn).values())
    if json_file:
        write_json(json_file, readable_json([_as_json(report, archive.content) for report in reports]))
    rows = [_HEADINGS, *map(_as_row, reports)]
    has_caveats = any(row[-1] for row in rows[1:])
    table = markdown_table([row if has_caveats else row[:-1] for row in rows])
    say(table if reports else "No reports yet. Make one with `crewrift-gen batch DIR`.")


def _as_row(report: "Listed") -> list[str]:
    head, card = report.head, report.card
    clean = f"{card.clean} of {card.found}"
    caveats = " ".join(report.caveats(report.leader)) if report.judgements else ""
    return [
        head.name,
        head.kind,
        day(card.last),
        clean,
        card.decision_label,
        report.title,
        report.verdict_text,
        caveats,
    ]


def _as_json(report: "Listed", content: Path) -> dict[str, object]:
    head, card = report.head, report.card
    return {
        "format": head.format,
        "kind": head.kind,
        "name": head.name,
        "title": report.title,
        "date": None if card.last is None else day(card.last),
        "subjects": card.subjects,
        "target": card.target,
        "hypothesis": card.hypothesis or None,
        "decision": card.decision,
        "warnings": card.warnings,
        "winner": report.winner,
        "failed_checks": [
            {"policy": judgement.policy, **{key: getattr(failure, key) for key in _FAILURE_KEYS}}
            for judgement in report.judgements
            for failure in report.failed_checks(judgement)
        ],
        "earlier_looks": [
            {key: getattr(look, key) for key in _LOOK_KEYS}
            for judgement in report.judgements
            for look in report.earlier_looks(judgement)
        ],
        "games": report.games,
        "verdict": report.verdict or None,
        "verdict_outdated": report.verdict_written_under is not None,
        "found": card.found,
        "clean": card.clean,
        "page": shown(content / report.path),
    }
