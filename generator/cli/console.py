"""Output. Names and chat come from other people, so nothing reaches a terminal with its control codes."""

import click

from generator.text import printable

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
