"""`crewrift-gen query`"""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from generator.cli.console import say, tell, warn
from generator.cli.options import PATH, archive_option, expander_option
from generator.errors import shown
from generator.rendering.terminal_table import markdown_table

if TYPE_CHECKING:
    from generator.query.running import Answer


@click.command("query")
@click.argument("words", nargs=-1, metavar="[SQL]")
@click.option("--report", "names", multiple=True, metavar="NAME", help="Only this report's episodes. May be repeated.")
@click.option(
    "--episodes",
    type=PATH,
    multiple=True,
    metavar="DIR...",
    help="Query these folders in place of the archive. Their telemetry is the table `log`.",
)
@click.option("--format", "form", type=click.Choice(["table", "csv", "json"]), default="table", show_default=True)
@click.option(
    "--export",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write a Parquet file for each table into this folder.",
)
@click.option(
    "--seconds",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=60,
    metavar="N",
    show_default=True,
    help="Stop a query that runs for longer.",
)
@expander_option
@archive_option
def command(
    words: tuple[str, ...],
    names: tuple[str, ...],
    episodes: tuple[Path, ...],
    form: str,
    export: Path | None,
    seconds: float,
    expand_replay: str | None,
    folder: Path | None,
) -> None:
    """Ask the archive's episodes a question in DuckDB's SQL.

    With no SQL, it lists the tables, their columns and a few examples.
    """
    from generator.archive.layout import Archive
    from generator.query.running import export_tables, run_query

    sql, folders = _sql_and_folders(words, episodes)
    if sql is None and export is None:
        _print_catalog(form)
        return
    archive = Archive.nearby(folder) if folders and not names else Archive.open(folder)
    records = sorted({archive.find_record(name) for name in names}) if names or folders else archive.record_paths()
    read = None
    if folders:
        from generator.query.folders import read_folders

        read = read_folders(folders, archive, expand_replay, warn)
    if sql is not None:
        _print(run_query(records, read, sql, seconds, warn), form)
    if export:
        for path in export_tables(records, read, export, warn):
            (say if sql is None else tell)(f"Wrote {shown(path)}.")


def _sql_and_folders(words: tuple[str, ...], episodes: tuple[Path, ...]) -> tuple[str | None, list[Path]]:
    """An option takes one value, so in `--episodes a b` the later folders arrive as arguments, beside the SQL."""
    more = [word for word in words if episodes and os.path.exists(word)]
    rest = [word for word in words if word not in more]
    if len(rest) > 1:
        cure = f"There is no folder {min(rest, key=len)}." if episodes else "Put it in quotes."
        raise click.UsageError(f"The SQL must be one argument. {cure}")
    return next(iter(rest), None), [*episodes, *map(Path, more)]


def _print(answer: "Answer", form: str) -> None:
    import msgspec

    from generator.rendering.spreadsheet import to_csv

    if form == "csv":
        click.echo(to_csv([answer.columns, *answer.rows]).encode(), nl=False)
    elif form == "json":
        keys = _distinct(answer.columns)
        encoder = msgspec.json.Encoder(decimal_format="number", enc_hook=str)
        lines = [encoder.encode(dict(zip(keys, row, strict=True))) for row in answer.rows]
        click.echo(b"[" + b",\n".join(lines) + b"]")
    else:
        say(markdown_table([answer.columns, *([_cell(value) for value in row] for row in answer.rows)]))
    if answer.bias and form == "table":
        say(f"\n{answer.bias}")
    elif answer.bias:
        warn(answer.bias)  # CSV and JSON have no place for it


def _distinct(columns: list[str]) -> list[str]:
    """A join can give two columns one name, and an object would keep only the last."""
    keys: list[str] = []
    for name in columns:
        while name in keys:
            name += "_1"
        keys.append(name)
    return keys


def _cell(value: object) -> str:
    if isinstance(value, bool) or value is None:
        return {True: "true", False: "false", None: "NULL"}[value]
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def _print_catalog(form: str) -> None:
    from generator.query.catalog import EXAMPLES, TABLES, query_tables
    from generator.query.running import Answer

    columns = [(table, name, c.type, c.meaning) for table, own in query_tables().items() for name, c in own.items()]
    if form != "table":
        _print(Answer(["table", "column", "type", "meaning"], columns), form)
        return
    say("What comes from events is there only for clean episodes with a complete timeline. Unknown is NULL.")
    for table, row_meaning in TABLES.items():
        say(f"\n## {table}\n\n{row_meaning}.\n")
        say("\n".join(f"- {name} ({type.lower()}): {meaning}" for own, name, type, meaning in columns if own == table))
    say("\n## Examples")
    for title, sql in EXAMPLES.items():
        say(f'\n{title}:\n\n    crewrift-gen query "{sql}"')
