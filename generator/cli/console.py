"""Output. Names and chat come from other people, so nothing reaches a terminal with its control codes."""

from collections.abc import Sequence

import click

from generator.text import printable


def say(text: str = "") -> None:
    click.echo(printable(text))


def tell(text: str) -> None:
    """A remark on standard error, which leaves standard output fit to paste."""
    click.echo(printable(text), err=True)


def warn(text: str) -> None:
    tell(f"warning: {text}")


def warn_of_episodes(warnings: Sequence[str], most: int = 20) -> None:
    for text in warnings[:most]:
        warn(text)
    if len(warnings) > most:
        warn(f"and {len(warnings) - most:,} more about episodes' files; the report lists every excluded one")
