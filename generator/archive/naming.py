"""The name under which a report is stored."""

from itertools import count
from pathlib import Path

from generator.archive.layout import Archive
from generator.errors import CrewriftError


def record_named(archive: Archive, name: str) -> Path | None:
    """The record that has this name, if there is one. Names that differ only in case are refused."""
    path = next((path for path in archive.record_paths() if path.stem.lower() == name.lower()), None)
    if path and path.stem != name:
        raise CrewriftError(f"There is a report {path.stem}, and some systems cannot tell that from {name}.")
    return path


def free_name(archive: Archive, name: str) -> str:
    """`name`, with a number added if a report has it already."""
    taken = {path.stem.lower() for path in archive.record_paths()}
    names = (f"{name}-{number}" if number > 1 else name for number in count(1))
    return next(name for name in names if name.lower() not in taken)
