"""`crewrift-gen rm`"""

from pathlib import Path

import click

from generator.cli.console import say, warn
from generator.cli.options import archive_option
from generator.errors import shown


@click.command("rm")
@click.argument("name")
@archive_option
def command(name: str, folder: Path | None) -> None:
    """Remove a report and its pages.

    Reasons that a person wrote move to reasons/retired/. Its looks go with it, so do not remove a report in order to
    judge its episodes again.
    """
    from generator.archive.layout import Archive
    from generator.archive.reasons.retiring import remove_report
    from generator.archive.records.storage import heads
    from generator.rendering import paths
    from generator.site.disk import write_pages
    from generator.site.renderer import Renderer

    archive = Archive.open(folder)
    with archive.locked():
        name = archive.find_record(name).stem
        retired = remove_report(archive, name)
        write_pages(archive.content, Renderer(archive, warn).front(heads(archive, warn)), warn, paths.changed_by(name))
    say(f"Removed {name}." + "".join(f" Its written reasons are now in {shown(path)}." for path in retired))
