"""`crewrift-gen list`"""

from pathlib import Path

import click

from generator.cli.console import markdown_table, say, warn
from generator.cli.options import archive_option, json_option
from generator.errors import shown
from generator.text import day


@click.command("list")
@json_option("Also write the list here.")
@archive_option
def command(json_file: Path | None, folder: Path | None) -> None:
    """List the reports, the latest first."""
    from generator.archive.layout import Archive
    from generator.archive.reasons.matching import titles
    from generator.archive.records.storage import heads
    from generator.cli.paths import check_json_output, write_json
    from generator.files import readable_json
    from generator.rendering.paths import report_page
    from generator.reports.kinds import default_title

    archive = Archive.open(folder)
    check_json_output(archive, json_file)
    reports = heads(archive, warn)
    written = titles(archive, reports, warn)
    rows, items = [["Name", "Kind", "Date", "Clean", "Decision", "Title"]], []
    for head in reports:
        card, title = head.card, written.get(head.name) or default_title(head)
        rows.append([head.name, head.kind, day(card.last), f"{card.clean} of {card.found}", card.standing, title])
        items.append(
            {
                "format": head.format,
                "kind": head.kind,
                "name": head.name,
                "title": title,
                "date": None if card.last is None else day(card.last),
                "subjects": card.subjects,
                "target": card.target,
                "decision": card.decision,
                "warnings": card.warnings,
                "found": card.found,
                "clean": card.clean,
                "page": shown(archive.content / report_page(head)),
            }
        )
    if json_file:
        write_json(json_file, readable_json(items))
    say(markdown_table(rows) if reports else "No reports yet. Make one with `crewrift-gen batch DIR`.")
