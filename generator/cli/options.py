"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click
from msgspec import Struct

from generator.cli.console import reserve_standard_output

F = TypeVar("F", bound=Callable[..., Any])
PATH = click.Path(path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)
STANDARD_OUTPUT = Path("-")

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


def json_option(help: str, parameter: str = "json_file") -> Callable[[F], F]:
    """`--json FILE`, to be written with `paths.write_json`. With `--json -`, standard output gets the JSON alone."""

    def parse(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
        if path not in (STANDARD_OUTPUT, Path("/dev/stdout")):
            return path
        reserve_standard_output()
        return STANDARD_OUTPUT

    file = click.Path(dir_okay=False, allow_dash=True, path_type=Path)
    return click.option("--json", parameter, type=file, callback=parse, help=f"{help} FILE may be - to print it.")


class SharedOptions(Struct, frozen=True):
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
    positions: int | None
    no_events: bool
    folder: Path | None


def report_options(command: F) -> F:
    options = [
        click.option("--title", metavar="TEXT", help="The page's title. It goes into the reasons file."),
        click.option(
            "--name", metavar="NAME", help="The report's name. Default: date, subject, folder and six digits."
        ),
        click.option(
            "--replace", is_flag=True, help="Keep nothing that the folders lack. With --name, replace any report."
        ),
        click.option("--reasons", type=FILE, help="Sentences by episode folder or id, as JSON or YAML."),
        json_option("Also write the record here.", "json"),
        click.option("--out", type=FILE, metavar="FILE.html", help="Also write one self-contained page."),
        click.option("--mint-replays", is_flag=True, help="Ask the Observatory for viewer links. Uses the network."),
        click.option("--server", metavar="URL", help="The platform's API, for --mint-replays."),
        expander_option,
        click.option(
            "--positions",
            type=click.IntRange(0),
            metavar="N",
            help="The most replays per arm to expand with positions, which is ten times slower. Default: 400.",
        ),
        click.option("--no-events", is_flag=True, help="Read results only."),
        archive_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command
