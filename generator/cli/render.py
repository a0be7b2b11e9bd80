"""`crewrift-gen render`"""

from pathlib import Path

import click

from generator.cli.console import say, warn
from generator.cli.options import archive_option
from generator.errors import shown
from generator.text import count


@click.command("render")
@archive_option
def command(folder: Path | None) -> None:
    """Write every page into content/.

    MkDocs does not need this. Zensical does, and so does anyone who reads the pages as text.
    """
    from generator.archive.layout import Archive
    from generator.site import assets
    from generator.site.disk import write_pages
    from generator.site.renderer import Renderer

    archive = Archive.open(folder)
    with archive.locked():
        pages = Renderer(archive, warn).site() | {assets.PATH: assets.chart_script()}
        write_pages(archive.content, pages, warn)
    written = count(sum(path.endswith(".md") for path in pages), "page")
    say(f"Rendered {written}.\n\n{shown(archive.content / 'index.md')}")
