"""`crewrift-gen init`"""

from functools import partial
from pathlib import Path

import click

from generator.cli.console import say, warn
from generator.cli.options import archive_option
from generator.errors import shown


@click.command("init")
@click.option("--source", metavar="URL", help="Where the workflow installs this tool from. Default: where you did.")
@archive_option
def command(source: str | None, folder: Path | None) -> None:
    """Make an archive and its GitHub Pages workflow.

    In an archive, it adds what is missing and updates its own section of .gitignore. With --source it also changes
    that one line of the workflow.
    """
    from generator.archive.layout import Archive
    from generator.archive.scaffold.files import create_archive_files
    from generator.archive.scaffold.workflow import write_workflow
    from generator.site.disk import is_rendered

    archive = Archive.locate(folder)
    with archive.locked():
        written = create_archive_files(archive, partial(is_rendered, archive.content))
        written += write_workflow(archive, source, warn)
    if not written:
        say(f"The archive in {archive.root} has all its files; nothing was changed.")
        return
    say("\n".join(f"- Wrote {shown(path)}" for path in written))
    say("\nNext: `crewrift-gen batch DIR && mkdocs serve`. To publish, set the Pages source to GitHub Actions.")
    say("Pages sites are public, so a private repository also needs the variable CREWRIFT_PUBLISH set to true.")
