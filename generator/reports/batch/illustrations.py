"""What shows a finding: the games to watch, and the room where place matters."""

import math
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
from msgspec.structs import replace

from generator.measures.columns import Column
from generator.measures.examples import Side, find_examples
from generator.measures.figures import Example
from generator.measures.occurrences import timed
from generator.model.episode import ROLES
from generator.model.timeline import CORRIDORS
from generator.reports.batch.findings import BatchPart
from generator.reports.batch.schema import Finding, Illustration, RoomShare, by_importance
from generator.stats.estimates import Indexes, Mask

EXAMPLES = 3
"""A strength gets only one, which leaves the shortlist to what needs work."""
MOST_WITH_OWN_GAMES = 8
"""Later findings are first shown in games that already have pages, so that flags get some pages too."""


def illustrate(
    parts: Sequence[BatchPart], findings: Sequence[Finding], pages: int
) -> tuple[list[Finding], list[Illustration]]:
    """The findings with their rooms and examples filled in, and an illustration for each.

    The examples take at most `pages` episodes, so that each can have a page. If no page is wanted, there is no limit.
    """
    illustrated, illustrations = list(findings), [Illustration([])] * len(findings)
    taken: set[int] = set()
    for place, finding in enumerate(by_importance(list(findings))):
        part = next(part for part in parts if part.game == finding.game)
        column = part.columns[finding.metric]
        rooms = _rooms(part, column, finding) if column.metric.by_room and finding.is_higher else []
        room = rooms[0].room if rooms else None
        spare_pages = (pages or math.inf) - len(taken)
        examples = _examples(part, finding, room, taken, spare_pages, fresh_first=place < MOST_WITH_OWN_GAMES)
        taken.update(example.row for example in examples)
        folders = [part.seats.tables.episodes[example.row].dir for example in examples]
        index = findings.index(finding)
        illustrated[index] = replace(
            finding, room=finding.room if room in (None, CORRIDORS) else room, examples=folders
        )
        illustrations[index] = Illustration(examples, rooms)
    return illustrated, illustrations


def _examples(
    part: BatchPart,
    finding: Finding,
    room: str | None,
    taken: Collection[int],
    spare_pages: float,
    *,
    fresh_first: bool,
) -> list[Example]:
    """Games that show no other finding, so that a page is about one thing, or else games that are `taken` already."""
    column, own = part.columns[finding.metric], np.zeros(len(part.seats), bool)
    for role in ROLES if finding.role == "all" else (finding.role,):
        own[part.field.comparable_seats(finding.policy, role)] = True
    par = finding.field / 2 if finding.role == "all" else finding.field

    def best(among: Mask, most: float) -> list[Example]:
        side: Side = "high" if finding.is_higher else "low"
        return find_examples(column, among, side, par=par, room=room, most=int(most)) if most else []

    in_taken = part.seats.in_episodes(list(taken))
    wanted = 1 if finding.good else EXAMPLES
    if fresh_first:
        found = best(own & ~in_taken, min(wanted, spare_pages))
        return found + best(own & in_taken, wanted - len(found))
    found = best(own & in_taken, wanted)
    return found + best(own & ~in_taken, min(wanted - len(found), spare_pages))


def _rooms(part: BatchPart, column: Column, finding: Finding) -> list[RoomShare]:
    """Where a behaviour happens, with the room in which the subject exceeds the field the most first."""
    assert finding.role != "all"
    own = _shares_by_room(column, part.own(finding.policy, finding.role))
    others = _shares_by_room(column, part.field.seats(finding.role))
    rooms = [RoomShare(room, share, others.get(room, 0.0)) for room, share in own.items()]
    return sorted(rooms, key=lambda room: room.field - room.own)


def _shares_by_room(column: Column, chosen: Indexes) -> dict[str, float]:
    """The part of these seats' figure that comes from each room."""
    chosen, _ = column.values(chosen)
    rows, totals = timed(column.seats, column.metric), Counter[str]()
    counted = (np.isin(rows.seat, chosen) & (rows.value > 0)).nonzero()[0]
    for room, value in zip(rows.rooms(counted).tolist(), rows.value[counted].tolist(), strict=True):
        if room:
            totals[room] += value
    whole = len(chosen) if column.den is None else float(column.den[chosen].sum())
    return {room: total / whole for room, total in totals.items()}
