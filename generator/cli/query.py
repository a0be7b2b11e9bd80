"""`crewrift-gen query`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from generator.cli.console import markdown_table, say, tell
from generator.cli.options import archive_option
from generator.errors import shown

if TYPE_CHECKING:
    from generator.archive.query.running import Answer


@click.command("query")
@click.argument("sql", required=False)
@click.option("--report", "names", multiple=True, metavar="NAME", help="Only this report's episodes. May be repeated.")
@click.option("--format", "form", type=click.Choice(["table", "csv", "json"]), default="table", show_default=True)
@click.option(
    "--export",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write a Parquet file for each table into this folder.",
)
@archive_option
def command(sql: str | None, names: tuple[str, ...], form: str, export: Path | None, folder: Path | None) -> None:
    """Ask the archive's episodes a question in DuckDB's SQL.

    With no SQL, it lists the tables, their columns and a few examples.
    """
    from generator.archive.layout import Archive
    from generator.archive.query.running import export_tables, run_query

    if sql is None and export is None:
        _print_catalog(form)
        return
    archive = Archive.open(folder)
    records = sorted({archive.find_record(name) for name in names}) or archive.record_paths()
    if sql is not None:
        _print(run_query(records, sql), form)
    if export:
        for path in export_tables(records, export):
            (say if sql is None else tell)(f"Wrote {shown(path)}.")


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
    from generator.archive.query.catalog import EXAMPLES, TABLES, columns_of_table
    from generator.archive.query.running import Answer

    columns = [(table, name, c.type, c.meaning) for table in TABLES for name, c in columns_of_table(table).items()]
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
