"""Options that several commands share."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])
PATH = click.Path(path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)

archive_option = click.option(
    "--archive",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The archive. Default: the nearest folder, from here upward, with a mkdocs.yml.",
)
expander_option = click.option(
    "--expand-replay", metavar="BIN", help="The game's expand_replay. Default: the archive's setting, else PATH."
)


@dataclass(frozen=True)
class ReportOptions:
    """What `report_options` collects."""

    title: str | None
    name: str | None
    replace: bool
    reasons: Path | None
    json: Path | None
    out: Path | None
    mint_replays: bool
    server: str | None
    expand_replay: str | None
    no_events: bool
    folder: Path | None


def report_options(command: F) -> F:
    options = [
        click.option("--title", metavar="TEXT", help="The page's title. It goes into the reasons file."),
        click.option(
            "--name", metavar="NAME", help="The report's name. Default: date, subject, folder and six digits."
        ),
        click.option("--replace", is_flag=True, help="Let --name replace a different report."),
        click.option("--reasons", type=FILE, help="Sentences by episode folder or id, as JSON or YAML."),
        click.option("--json", type=FILE, help="Also write the record here."),
        click.option("--out", type=FILE, metavar="FILE.html", help="Also write one self-contained page."),
        click.option("--mint-replays", is_flag=True, help="Ask the Observatory for viewer links. Uses the network."),
        click.option("--server", metavar="URL", help="The platform's API, for --mint-replays."),
        expander_option,
        click.option("--no-events", is_flag=True, help="Read results only."),
        archive_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command
