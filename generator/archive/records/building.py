"""Episodes and their figures to a record."""

import hashlib
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from zlib import crc32

from msgspec.structs import replace

from generator.archive.records.schema import FORMAT, Card, Head, Record, Requests, Stored
from generator.experiment.memory import Memory
from generator.measures.figures import Figures
from generator.measures.played import crashes, played_by_arm
from generator.measures.seats import Seats
from generator.model.rows import EpisodeRow
from generator.model.tables import Tables
from generator.text import day, slug


def new_record(
    kind: str, figures: Figures, seats: Seats, folders: list[str], requests: list[Requests], memory: Memory
) -> Record:
    """A record under its default name, so far without keys, pages or minted links."""
    card = _card(figures, seats, folders)
    if not memory.noted:  # a comparison has noted its arms
        memory.note_batch(seats.tables, card.versions)
    card = replace(card, runs=memory.to_store())
    stored = Stored(seats.tables, requests=requests)
    return Record(Head(FORMAT, kind, _default_name(card, seats.tables), card), figures, stored)


def _card(figures: Figures, seats: Seats, folders: list[str]) -> Card:
    tables, topic = seats.tables, figures.topic
    clean = [row for row in tables.episodes if row.cause is None]
    times = [row.created for row in tables.episodes if row.created is not None]
    return Card(
        subjects=topic.subjects,
        versions=topic.versions,
        target=topic.target,
        decision=topic.decision,
        warnings=topic.warnings,
        plan=topic.plan,
        winner=topic.winner,
        folders=folders,
        first=min(times, default=None),
        last=max(times, default=None),
        found=len(tables.episodes),
        clean=len(clean),
        flags=sorted({flag for item in figures.flagged for flag in item.flags}),
        id_checksums=_checksums_of(clean),
        crash_checksums=crash_checksums(tables),
        played=played_by_arm(seats),
        hypothesis=topic.hypothesis,
        judgements=topic.judgements,
        games=[game for game, _ in Counter(row.game for row in clean).most_common()],
    )


def in_sequence(record: Record, reports: Sequence[Head]) -> Record:
    """The record placed after those of the archive's `reports` that share its episodes or end at the same time.

    An update that decides nothing new keeps its place.
    """

    def outcome(card: Card) -> tuple[object, ...]:
        return sorted(card.id_checksums), card.target, card.plan, card.judgements

    card, own = record.head.card, set(record.head.card.id_checksums)
    earlier = next((head.card for head in reports if head.name == record.head.name), None)
    if earlier and outcome(earlier) == outcome(card):
        sequence = earlier.sequence
    else:
        others = [head.card for head in reports if head.name != record.head.name]
        related = [other for other in others if other.last == card.last or not own.isdisjoint(other.id_checksums)]
        sequence = max((other.sequence + 1 for other in related), default=0)
    return Record(replace(record.head, card=replace(card, sequence=sequence)), record.figures, record.stored)


def crash_checksums(tables: Tables) -> list[int]:
    """The checksums of the excluded episodes in which a policy was at fault."""
    crashed = {number for numbers in crashes(tables, range(len(tables.episodes))).values() for number in numbers}
    return _checksums_of([tables.episodes[number] for number in sorted(crashed)])


def _checksums_of(rows: Sequence[EpisodeRow]) -> list[int]:
    return id_checksums([row.identity for row in rows] + [row.id for row in rows if row.id and row.id != row.identity])


def id_checksums(names: Iterable[str]) -> list[int]:
    """What `Card.id_checksums` holds for each of these identities or ids."""
    return list(map(crc32, map(str.encode, names)))


def _default_name(card: Card, tables: Tables) -> str:
    """The digits come from what the report is about, so two people with different downloads never pick one name."""
    rows = tables.episodes
    episodes = sorted([str(arm) + rows[number].identity for number, arm in tables.first_arm.items()])
    digits = hashlib.sha256("\n".join([*card.subjects, card.target or "", *episodes]).encode()).hexdigest()[:6]
    parts = day(card.first), slug("".join(card.subjects[-1:]), 40), slug(card.folders[-1], 40), digits
    return "-".join(filter(None, parts))


def with_pages(record: Record, paged: Container[int], links: Mapping[str, str]) -> Record:
    """Marks the episodes with these numbers as having pages, and adds replay links by identity."""
    rows = list(record.stored.rows)
    for number, row in enumerate(rows):
        if bool(row.page) != (number in paged):
            rows[number] = replace(row, page=number in paged or None)
    stored = replace(record.stored, tables=record.stored.tables.with_episodes(rows), links=dict(sorted(links.items())))
    flagged = []
    for item in record.figures.flagged:
        row = stored.rows[item.row]
        relinked = row.identity in links or not item.viewer_url
        flagged.append(replace(item, viewer_url=stored.link(row)) if relinked else item)
    return Record(record.head, replace(record.figures, flagged=flagged), stored)
