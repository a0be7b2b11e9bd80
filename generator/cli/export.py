"""`crewrift-gen export`"""

from pathlib import Path

import click

from generator.cli.console import say, warn
from generator.cli.options import FILE, archive_option


@click.command("export")
@click.argument("name")
@click.option("--out", type=FILE, required=True, metavar="FILE.html", help="Where to write it.")
@archive_option
def command(name: str, out: Path, folder: Path | None) -> None:
    """Write a report as one self-contained page.

    For a batch, FILE.interesting.json goes beside it.
    """
    from generator.archive.layout import Archive
    from generator.cli.paths import check_page_output
    from generator.cli.printing import write_export
    from generator.reports.kinds import load_record
    from generator.site.renderer import Renderer

    archive = Archive.open(folder)
    check_page_output(archive, out)
    write_export(archive, Renderer(archive, warn).report(load_record(archive.find_record(name))), out)
    say(str(out))
