"""Each policy's results across reports. An episode that two reports hold counts in the earlier one alone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from generator.archive.layout import Archive
from generator.archive.records import storage as record_file
from generator.archive.records.schema import Head
from generator.measures.figures import Tally
from generator.measures.seats import Seats
from generator.measures.tally import tally
from generator.model.episode import policy_name

ByRole = tuple[Tally, Tally]


@dataclass(frozen=True, slots=True)
class Appearance:
    """One version in one batch, or in one arm of a run."""

    report: Head
    version: str
    own: ByRole
    field: ByRole
    """Everyone else in the same episodes' batch."""
    new: ByRole
    """`own`, less the episodes that an earlier report holds."""


def history(archive: Archive, reports: Sequence[Head]) -> dict[str, list[Appearance]]:
    """By policy name, the oldest first."""
    found = defaultdict(list)
    for head, fresh in _new_tallies(archive, sorted(reports, key=lambda h: (h.card.last or 0, h.card.clean, h.name))):
        for everyone, new in zip(head.card.tallies, fresh, strict=True):
            totals = [sum((pair[role] for pair in everyone.values()), Tally()) for role in (0, 1)]
            for version, own in everyone.items():
                crew, imposter = (Tally(t.wins - o.wins, t.seats - o.seats) for t, o in zip(totals, own, strict=True))
                appearance = Appearance(head, version, own, (crew, imposter), new.get(version, (Tally(), Tally())))
                found[policy_name(version)].append(appearance)
    return dict(sorted(found.items()))


def _new_tallies(archive: Archive, reports: list[Head]) -> Iterator[tuple[Head, list[dict[str, ByRole]]]]:
    holder: dict[int, str] = {}
    sharing: set[str] = set()
    for head in reports:
        if shared := holder.keys() & head.card.marks:
            sharing |= {head.name, *(holder[mark] for mark in shared)}
        holder.update(dict.fromkeys(head.card.marks, head.name))
    counted: set[str] = set()
    for head in reports:
        if head.name not in sharing:
            yield head, head.card.tallies
            continue
        tables = record_file.load_tables(archive.record_path(head.name), ["seats"])
        # One report may know an episode by its request's id alone, and another by the game's too.
        clean = {
            n: {row.identity, row.id or row.identity} for n, row in enumerate(tables.episodes) if row.cause is None
        }
        new = [number for number, names in clean.items() if counted.isdisjoint(names)]
        counted.update(*clean.values())
        seats = Seats(tables)
        yield head, [tally(seats, [n for n in new if tables.first_arm[n] == arm]) for arm in range(len(tables.arms))]
