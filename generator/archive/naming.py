"""Which report a run is: an update of an earlier one, or a new one."""

from collections.abc import Sequence
from dataclasses import dataclass

from generator.archive import record_file
from generator.archive.layout import Archive
from generator.archive.record import Head, Record, Row
from generator.archive.recording import mark
from generator.errors import BadFile, CrewriftError, NewerFormat


@dataclass(frozen=True)
class Place:
    name: str
    earlier: Record | None = None
    replaces: bool = False
    """Whether what has this name is another report, whose reasons may lose their episodes."""


def same_question(a: Head, b: Head) -> bool:
    return (a.kind, a.card.subjects, a.card.target) == (b.kind, b.card.subjects, b.card.target)


def successors(earlier: Sequence[Row], rows: Sequence[Row]) -> dict[int, int]:
    """For each earlier row, the row that is the same episode now.

    An episode that was still running or downloading may have gained an identity since, so its id or folder serves.
    """
    exact = {(row.identity, row.dir, row.cause): index for index, row in enumerate(rows)}
    known = {
        name: index for index, row in enumerate(rows) if row.cause != "duplicate" for name in (row.id, row.identity)
    }
    folders = {row.dir: index for index, row in enumerate(rows)}
    found = {}
    for old, row in enumerate(earlier):
        options = exact.get((row.identity, row.dir, row.cause)), known.get(row.identity), known.get(row.id or "")
        new = next((index for index in options if index is not None), None)
        if new is None and not row.roles and row.id is None:
            new = folders.get(row.dir)
        if new is not None:
            found[old] = new
    return found


def _grows_into(earlier: Record, record: Record) -> bool:
    old, new = earlier.stored.rows, record.stored.rows
    found = successors(old, new)
    return (
        same_question(earlier.head, record.head)
        and len(found) == len(old)
        and all(old[before].arm >= new[now].arm for before, now in found.items())
    )


def place(archive: Archive, record: Record, reports: Sequence[Head], name: str | None, replace: bool) -> Place:
    if name is None:
        candidates = [head for head in reports if same_question(head, record.head)]
        marks = set(map(mark, record.stored.rows)) if candidates else set()
        loaded = [record_file.load(archive.record_path(h.name)) for h in candidates if marks.issuperset(h.card.marks)]
        grown = [earlier for earlier in loaded if _grows_into(earlier, record)]
        # A pool of two reports matches both. Run again, it matches itself too, and must not become a fourth.
        same = [earlier for earlier in grown if _grows_into(record, earlier)]
        same = [earlier for earlier in same if earlier.head.name == record.head.name] or same
        for choice in (grown, same):
            if len(choice) == 1:
                return Place(choice[0].head.name, choice[0])
    return _named(archive, record, name or record.head.name, replace)


def _named(archive: Archive, record: Record, name: str, replace: bool) -> Place:
    taken = [path for path in archive.record_paths() if path.stem.lower() == name.lower()]
    if not taken:
        return Place(name)
    if taken[0].stem != name:
        raise CrewriftError(f"There is a report {taken[0].stem}, and some systems cannot tell that from {name}.")
    try:
        earlier = record_file.load(taken[0])
    except BadFile as error:
        if replace and not isinstance(error, NewerFormat):
            return Place(name, replaces=True)
        raise
    if _grows_into(earlier, record):
        return Place(name, earlier)
    if not replace:
        lacks = len(earlier.stored.rows) - len(successors(earlier.stored.rows, record.stored.rows))
        why = f"has {lacks} episodes that this run lacks" if lacks else "has another kind, subject, arms or target"
        raise CrewriftError(f"The report {name} {why}. Choose another --name, or add --replace.")
    return Place(name, earlier, replaces=True)
