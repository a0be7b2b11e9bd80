"""Every error that a user can cause. The command line prints its message and exits with status 2.

CrewriftError
├── BadFile            one file cannot be used; names it, and its line where known
│   └── NewerFormat    a record that a later release wrote
├── BadMetric          one of a user's own metrics cannot be used; its reader adds the file
├── OtherSite          the mkdocs.yml here is not an archive's
└── ObservatoryError   the platform refused a request or could not be reached
"""

from collections.abc import Callable
from os import PathLike, getcwd, sep

Warn = Callable[[str], None]
"""Receives what the user should know but what does not stop the work."""


def shown(path: str | PathLike[str]) -> str:
    """A path as the user would type it from here."""
    return str(path).removeprefix(getcwd().rstrip(sep) + sep)


class CrewriftError(Exception):
    """Bad input or usage. The message gives the cause and the cure."""


class BadFile(CrewriftError):
    """One file cannot be used."""

    def __init__(self, path: str | PathLike[str], problem: str, line: int | None = None) -> None:
        super().__init__(f"{shown(path)}:{line}: {problem}" if line else f"{shown(path)}: {problem}")
        self.path = path
        self.problem = problem
        self.line = line


class NewerFormat(BadFile):
    """A record that a later release wrote."""


class BadMetric(CrewriftError):
    """One of a user's own metrics cannot be used."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(f"The metric {key} {problem}")
        self.key = key


class OtherSite(CrewriftError):
    """The mkdocs.yml here is not an archive's."""


class ObservatoryError(CrewriftError):
    """The platform refused a request or could not be reached."""
