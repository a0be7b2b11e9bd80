"""`crewrift-gen render`"""

from pathlib import Path

import click

from generator.cli.console import say, warn
from generator.cli.options import archive_option
from generator.errors import CrewriftError, shown
from generator.text import count, listing


@click.command("render")
@archive_option
def command(folder: Path | None) -> None:
    """Write every page into content/.

    MkDocs does not need this. Zensical does, and so does anyone who reads the pages as text. Since Zensical publishes
    all of content/, this refuses while a download, a log or a zip is there.
    """
    from generator.archive.layout import Archive
    from generator.site import assets
    from generator.site.disk import write_pages
    from generator.site.own_files import OwnFiles
    from generator.site.renderer import Renderer

    archive = Archive.open(folder)
    _, private = OwnFiles().find(archive.content)
    if private:
        names = listing([shown(archive.content / path) for path in private], most=3)
        raise CrewriftError(
            f"Zensical would publish these downloads, logs or zips with the pages: {names}. "
            f"Move them out of {shown(archive.content)}/, and run `render` again."
        )
    with archive.locked():
        pages = Renderer(archive, warn).site() | {assets.PATH: assets.chart_script()}
        write_pages(archive.content, pages, warn)
    written = count(sum(path.endswith(".md") for path in pages), "page")
    say(f"Rendered {written}.\n\n{shown(archive.content / 'index.md')}")
