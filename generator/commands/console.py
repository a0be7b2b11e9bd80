"""Output. Names and chat come from other people, so nothing reaches a terminal with its control codes."""

import click

from generator.text import printable


def say(text: str = "") -> None:
    click.echo(printable(text))


def tell(text: str) -> None:
    """A remark on standard error, which leaves standard output fit to paste."""
    click.echo(printable(text), err=True)


def warn(text: str) -> None:
    tell(f"warning: {text}")


class Warnings:
    """Warns about each episode's files, up to a screenful. Leaving the `with` block says how many more there were."""

    _MOST = 20

    def __init__(self) -> None:
        self._count = 0

    def __call__(self, text: str) -> None:
        self._count += 1
        if self._count <= self._MOST:
            warn(text)

    def __enter__(self) -> None:
        self._count = 0

    def __exit__(self, *_: object) -> None:
        if self._count > self._MOST:
            warn(f"and {self._count - self._MOST:,} more about episodes' files; the report lists every excluded one")
