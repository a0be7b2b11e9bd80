"""`crewrift-gen list`"""

from pathlib import Path

import click

from generator.cli.console import say, warn
from generator.cli.options import archive_option
from generator.text import day, one_line


@click.command("list")
@archive_option
def command(folder: Path | None) -> None:
    """List the reports, the latest first."""
    from generator.archive.layout import Archive
    from generator.archive.reasons.matching import titles
    from generator.archive.records.storage import heads
    from generator.reports.kinds import default_title

    archive = Archive.open(folder)
    reports = heads(archive, warn)
    if not reports:
        say("No reports yet. Make one with `crewrift-gen batch DIR`.")
        return
    written = titles(archive, reports, warn)
    rows = [["Name", "Kind", "Date", "Clean", "Decision", "Title"]]
    for head in reports:
        card, title = head.card, one_line(written.get(head.name) or default_title(head)).replace("|", "\\|")
        rows.append([head.name, head.kind, day(card.last), f"{card.clean} of {card.found}", card.standing, title])
    widths = [min(max(map(len, column)), 60) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    say("\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows))
