"""What shows a finding: the games to watch, and the room where place matters."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import compress

import numpy as np
from msgspec.structs import replace

from generator.measures.examples import Side, find_examples
from generator.measures.field import Field
from generator.measures.figures import Example
from generator.model.episode import ROLES
from generator.model.timeline import CORRIDORS
from generator.reports.batch.schema import Finding, Illustration, RoomShare, by_importance
from generator.reports.evidence import Evidence
from generator.stats.estimates import Indexes, Mask

EXAMPLES = 3
"""For a bad finding. A good one gets one, which leaves the shortlist to what needs work."""


def illustrate(
    evidence: Evidence, field: Field, findings: Sequence[Finding], pages: int
) -> tuple[list[Finding], list[Illustration]]:
    """The findings with their rooms and examples filled in, and an illustration for each.

    The examples take at most `pages` episodes, so that each can have a page. If no page is wanted, there is no limit.
    """
    illustrated, illustrations = list(findings), [Illustration([])] * len(findings)
    taken: set[int] = set()
    for index in by_importance(illustrated):
        finding = findings[index]
        stalls = finding.metric == "stall_share" and not finding.good
        rooms = _stall_rooms(evidence, field, finding.policy) if stalls else []
        place = rooms[0].room if rooms else None
        examples = _examples(evidence, field, finding, place, taken, (pages or math.inf) - len(taken))
        taken.update(example.row for example in examples)
        folders = [evidence.tables.episodes[example.row].dir for example in examples]
        illustrated[index] = replace(finding, room=None if place == CORRIDORS else place, examples=folders)
        illustrations[index] = Illustration(examples, rooms)
    return illustrated, illustrations


def _examples(
    evidence: Evidence, field: Field, finding: Finding, room: str | None, taken: Collection[int], spare_pages: float
) -> list[Example]:
    """Games that show no other finding, so that a page is about one thing. If those are too few, others too."""
    seats, column = evidence.seats, evidence.columns[finding.metric]
    own = np.zeros(len(seats), bool)
    for role in ROLES if finding.role == "all" else (finding.role,):
        own[field.comparable_seats(finding.policy, role)] = True
    par = finding.field / 2 if finding.role == "all" else finding.field

    def best(among: Mask, most: int) -> list[Example]:
        side: Side = "high" if finding.value > finding.field else "low"
        return find_examples(seats, column, among, side, par=par, room=room, most=most) if most else []

    in_taken = np.isin(seats.episode, list(taken))
    wanted = 1 if finding.good else EXAMPLES
    fresh = best(own & ~in_taken, int(min(wanted, spare_pages)))
    return fresh + best(own & in_taken, wanted - len(fresh))


def _stall_rooms(evidence: Evidence, field: Field, policy: str) -> list[RoomShare]:
    """Where a policy stalls, with the room in which it exceeds the field the most first."""
    own = _stall_shares(evidence, (evidence.seats.of([policy]) & evidence.seats.crew).nonzero()[0])
    others = _stall_shares(evidence, field.seats("crew"))
    rooms = [RoomShare(room, share, others.get(room, 0.0)) for room, share in own.items()]
    return sorted(rooms, key=lambda room: room.field - room.own)


def _stall_shares(evidence: Evidence, chosen: Indexes) -> dict[str, float]:
    """The share of these seats' lives that they spent stalled in each room."""
    chosen, _ = evidence.columns["stall_share"].values(chosen)
    ticks = Counter[str]()
    moments = zip(*(evidence.tables.column("moments", name) for name in ("kind", "room", "ticks")), strict=True)
    for kind, room, length in compress(moments, np.isin(evidence.seats.named_in("moments"), chosen).tolist()):
        if kind == "stall":
            ticks[room or CORRIDORS] += length
    alive = float(evidence.seats["ticks_alive"][chosen].sum())
    return {room: stalled / alive for room, stalled in ticks.items()}
