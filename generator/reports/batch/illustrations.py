"""What shows a finding: the games to watch, and the room where place matters."""

import math
from collections.abc import Collection, Sequence

import numpy as np
from msgspec.structs import replace

from generator.measures.examples import Side, find_examples
from generator.measures.field import Field
from generator.measures.figures import Example
from generator.model.episode import ROLES
from generator.model.timeline import CORRIDORS
from generator.reports.batch.schema import Finding, Illustration, RoomShare, by_importance
from generator.reports.question import Evidence
from generator.stats.estimates import Floats, Indexes, Mask

EXAMPLES = 3
"""For each finding."""

_STALLS = """
    SELECT coalesce(room, ?) AS place, sum(ticks * own_weight) AS own, sum(ticks * field_weight) AS field
    FROM moments JOIN {weights} USING (episode, slot) WHERE kind = 'stall'
    GROUP BY place HAVING own > 0 ORDER BY own - field DESC, place
"""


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
        rooms = _stall_rooms(evidence, field, finding.policy, f"stall_weights_{index}") if stalls else []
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
    fresh = best(own & ~in_taken, int(min(EXAMPLES, spare_pages)))
    return fresh + best(own & in_taken, EXAMPLES - len(fresh))


def _stall_rooms(evidence: Evidence, field: Field, policy: str, table: str) -> list[RoomShare]:
    """Where a policy stalls, with the room in which it exceeds the field the most first."""
    seats, column = evidence.seats, evidence.columns["stall_share"]
    arrays: dict[str, Floats | Indexes] = {"episode": seats.episode, "slot": seats.slot}
    for name, chosen in (("own_weight", field.comparable_seats(policy, "crew")), ("field_weight", field.seats("crew"))):
        known = chosen[column.known[chosen]]
        arrays[name] = np.zeros(len(seats))
        arrays[name][known] = 1 / seats["ticks_alive"][known].sum()  # so that a sum of ticks is a share of life
    evidence.database.add(table, arrays, dict.fromkeys(arrays, "DOUBLE") | {"episode": "BIGINT", "slot": "BIGINT"})
    return [RoomShare(*row) for row in evidence.database.rows(_STALLS.format(weights=table), [CORRIDORS])]
