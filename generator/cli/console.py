"""Output. Names and chat come from other people, so nothing reaches a terminal with its control codes."""

from collections.abc import Sequence

import click

from generator.text import one_line, printable

_RESERVED = "crewrift.standard_output_is_reserved"


def reserve_standard_output() -> None:
    """Keep standard output for data: for the rest of this command, `say` writes to standard error."""
    click.get_current_context().meta[_RESERVED] = True


def say(text: str = "") -> None:
    """Print a command's result."""
    click.echo(printable(text), err=_RESERVED in click.get_current_context().meta)


def tell(text: str) -> None:
    """A remark on standard error, which leaves standard output fit to paste."""
    click.echo(printable(text), err=True)


def warn(text: str) -> None:
    tell(f"warning: {text}")


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """The rows, of which the first holds the headings, with their columns lined up."""
    cells = [[one_line(cell).replace("|", "\\|") for cell in row] for row in rows]
    widths = [min(max(3, *map(len, column)), 60) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)
