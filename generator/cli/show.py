"""`crewrift-gen show`"""

from pathlib import Path

import click

from generator.cli.console import warn
from generator.cli.options import archive_option, json_option


@click.command("show")
@click.argument("name")
@json_option("Also write the record here.")
@archive_option
def command(name: str, json_file: Path | None, folder: Path | None) -> None:
    """Print a stored report's summary again."""
    from generator.archive.layout import Archive
    from generator.cli.paths import check_json_output
    from generator.cli.printing import print_report
    from generator.reports.kinds import load_record
    from generator.site.renderer import Renderer

    archive = Archive.open(folder)
    check_json_output(archive, json_file)
    print_report(archive, Renderer(archive, warn).report(load_record(archive.find_record(name))), json_file)
