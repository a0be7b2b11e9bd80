"""Which report a run is: an update of an earlier one, or a new one."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from generator import text
from generator.archive.layout import Archive
from generator.archive.records import storage as record_file
from generator.archive.records.building import mark
from generator.archive.records.schema import Head, Record, Stored
from generator.errors import BadFile, CrewriftError, NewerFormat


@dataclass(frozen=True)
class Place:
    name: str
    earlier: Record | None = None
    replaces: bool = False
    """Whether what has this name is another report, whose reasons may lose their episodes."""


def same_question(a: Head, b: Head) -> bool:
    return (a.kind, a.card.subjects, a.card.target) == (b.kind, b.card.subjects, b.card.target)


def successors(before: Stored, now: Stored, *, guess: bool = True) -> dict[int, int]:
    """For each earlier row, the row that is the same episode now.

    An episode that was still running or downloading may have gained an identity since. Then its id serves, or its
    folder and results, or, as a `guess` where it had neither id nor results, its folder alone.
    """
    earlier, rows = before.rows, now.rows
    if not earlier:
        return {}
    exact = {(row.identity, row.dir, row.cause): index for index, row in enumerate(rows)}
    counted = sorted(
        (pair for pair in enumerate(rows) if pair[1].cause != "duplicate"), key=lambda p: bool(p[1].results_from)
    )
    known = {name: index for index, row in counted for name in (row.id, row.identity)}
    found = {}
    for old, row in enumerate(earlier):
        new = exact.get((row.identity, row.dir, row.cause), known.get(row.identity, known.get(row.id or "")))
        if new is not None and (guess or row.results_from or row.id):
            found[old] = new
    unclaimed: dict[str, list[int]] = {}
    for index in set(range(len(rows))).difference(found.values()):
        unclaimed.setdefault(rows[index].dir, []).append(index)
    for old, row in enumerate(earlier):
        if old not in found and row.id is None and (guess or row.results_from):
            alike = [
                i
                for i in unclaimed.get(row.dir, [])
                if not row.results_from or _outcome(now, i) == _outcome(before, old)
            ]
            if len(alike) == 1:
                found[old] = alike[0]
    return found


def _outcome(stored: Stored, number: int) -> list[tuple[object, ...]]:
    seats = stored.tables.seats(number)
    return [(s.role, s.won, s.score, s.tasks, s.kills, s.player_votes, s.skips, s.missed_votes) for s in seats]


def _grows_into(earlier: Record, record: Record) -> bool:
    old, new = earlier.stored, record.stored
    found = successors(old, new)
    return (
        same_question(earlier.head, record.head)
        and len(found) == len(old.rows)
        and all(old.tables.first_arm[before] >= new.tables.first_arm[now] for before, now in found.items())
    )


def place(archive: Archive, record: Record, reports: Sequence[Head], name: str | None, replace: bool) -> Place:
    if name is not None:
        return _named(archive, record, name, replace)
    candidates = [head for head in reports if same_question(head, record.head)]
    rows = record.stored.rows if candidates else []
    marks = {mark(name) for row in rows for name in (row.identity, row.id) if name}
    # Only a report whose episodes are mostly here is worth loading. The others of them may have gained an id.
    likely = [head for head in candidates if 2 * sum(map(marks.__contains__, head.card.marks)) >= len(head.card.marks)]
    loaded = (record_file.load(archive.record_path(head.name)) for head in likely)
    grown = [earlier for earlier in loaded if _grows_into(earlier, record)]
    if len(grown) > 1:
        # A pool of two reports matches both. Run again, it matches itself too, and must not become a fourth.
        same = [earlier for earlier in grown if _grows_into(record, earlier)]
        grown = [earlier for earlier in same if earlier.head.name.startswith(record.head.name)][:1] or same
    if len(grown) == 1:
        return Place(grown[0].head.name, grown[0])
    # A report that has grown keeps the name that its first episodes, run alone, would get again.
    taken = {head.name.lower() for head in reports}
    names = (f"{record.head.name}-{number}" if number > 1 else record.head.name for number in count(1))
    return _named(archive, record, next(name for name in names if name.lower() not in taken), replace)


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
        lacks = len(earlier.stored.rows) - len(successors(earlier.stored, record.stored))
        why = (
            f"has {text.count(lacks, 'episode')} that this run lacks"
            if lacks
            else "has another kind, subject, arms or target"
        )
        raise CrewriftError(f"The report {name} {why}. Choose another --name, or add --replace.")
    return Place(name, earlier, replaces=True)
