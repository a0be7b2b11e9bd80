"""The stretches of a seat's game that show a behaviour: one function for each kind of moment.

Each function finds every such stretch, so that counts made from them are exact. It returns None when the events
cannot tell. `worth_keeping` then chooses the few that a record stores.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from itertools import pairwise
from operator import attrgetter

from generator.model.counts import Moment, MomentKind
from generator.model.timeline import CORRIDOR, Role, Stay
from generator.sources.replays.play import Play
from generator.text import TICKS_A_SECOND

STALL_TICKS = 15 * TICKS_A_SECOND
MOST_KEPT = 40
"""Moments in one game."""

_SHORTEST_KEPT: dict[MomentKind, int] = {"kill_ready": 1, "passed_up": TICKS_A_SECOND, "linger": TICKS_A_SECOND}
_CHASE_TICKS = 5 * TICKS_A_SECOND
"""A short time alone with a crewmate that ends in the kill is the chase, and no example of a chance passed up."""


def kill_ready(play: Play, slot: int) -> list[Moment] | None:
    """From the end of each cooldown until it starts again or the imposter's game ends."""
    if play.rules.kill_cooldown is None:
        return None
    played = play.timeline.played
    return [Moment(slot, "kill_ready", first, played(end) - played(first)) for first, end in play.kill_ready[slot]]


def passed_up(play: Play, slot: int) -> list[Moment] | None:
    """With its kill ready and exactly one living crewmate in its room."""
    if play.rules.kill_cooldown is None or not play.timeline.rooms:
        return None
    chances: list[Moment] = []
    for (arrived, left, room), crewmate in sorted(play.with_lone_crewmate[slot]):
        for ready, spent in play.kill_ready[slot]:
            if ready < left and arrived < spent:
                first, end, name = max(arrived, ready), min(left, spent), play.room_name(room)
                # Another imposter's coming or going does not end the chance.
                before = chances[-1] if chances else None
                if before and (before.tick + before.ticks, before.room, before.other_slot) == (first, name, crewmate):
                    first = chances.pop().tick
                chances.append(Moment(slot, "passed_up", first, end - first, name, crewmate))
    return chances


def _room_kills(play: Play, slot: int) -> list[tuple[int, int, Stay]]:
    """(tick, victim, the killer's stay) of the kills that the seat made from within a room."""
    return [
        (tick, victim, stay)
        for tick, victim in play.kills_by[slot]
        if (stay := play.stay_at(slot, tick))[2] != CORRIDOR
    ]


def witnessed(play: Play, slot: int) -> list[Moment] | None:
    """Kills with another living crewmate in its room."""
    if not play.timeline.rooms:
        return None
    moments = []
    for tick, victim, (_, _, room) in _room_kills(play, slot):
        for other in play.crew:
            if other != victim and play.timeline.last_tick(other) >= tick and play.stay_at(other, tick)[2] == room:
                moments.append(Moment(slot, "witnessed", tick, 0, play.room_name(room), other))
                break
    return moments


def linger(play: Play, slot: int) -> list[Moment] | None:
    """From each kill in a room until it leaves, or play stops."""
    if not play.timeline.rooms:
        return None
    return [
        Moment(slot, "linger", tick, max(0, left - tick), play.room_name(room), victim)
        for tick, victim, (_, left, room) in _room_kills(play, slot)
    ]


def stall(play: Play, slot: int) -> list[Moment] | None:
    """Over 15 seconds in one room or corridor, with tasks left and none completed."""
    quota, done = play.rules.quotas[slot], play.timeline.seats[slot].tasks
    if quota is None or not play.timeline.rooms:
        return None
    return [
        Moment(slot, "stall", first, end - first, play.room_name(room))
        for arrived, left, room in play.stays[slot]
        if left - arrived > STALL_TICKS
        for first, end in pairwise([arrived, *done[bisect_right(done, arrived) : bisect_left(done, left)], left])
        if end - first > STALL_TICKS and bisect_right(done, first) < quota
    ]


def body_passed(play: Play, slot: int) -> list[Moment] | None:
    """In a room with a body that it did not report."""
    if not play.timeline.rooms:
        return None
    return [
        Moment(slot, "body_passed", first, end - first, play.timeline.seats[victim].room, victim)
        for victim, (first, end) in play.beside_bodies[slot].items()
        if victim not in play.calls_by[slot]
    ]


FINDERS: dict[Role | None, dict[MomentKind, Callable[[Play, int], list[Moment] | None]]] = {
    "imposter": {"kill_ready": kill_ready, "passed_up": passed_up, "witnessed": witnessed, "linger": linger},
    "crew": {"stall": stall, "body_passed": body_passed},
    None: {},
}
"""The kinds of moment that a seat of each role can have."""


def worth_keeping(play: Play, found: Iterable[list[Moment]]) -> tuple[Moment, ...]:
    """At most MOST_KEPT moments, in order of time, from lists that each hold one seat's moments of one kind.

    Every list gives its longest before any gives its second longest, so that each seat keeps its best examples.
    """
    ranked = [
        (rank, moment)
        for moments in found
        for rank, moment in enumerate(sorted(moments, key=attrgetter("ticks"), reverse=True))
        if not _is_trivial(play, moment)
    ]
    ranked.sort(key=lambda pair: (pair[0], -pair[1].ticks))
    return tuple(sorted([moment for _, moment in ranked[:MOST_KEPT]], key=attrgetter("tick", "slot")))


def _is_trivial(play: Play, moment: Moment) -> bool:
    if moment.kind == "passed_up" and (moment.tick + moment.ticks, moment.other_slot) in play.kills:
        return moment.ticks < _CHASE_TICKS
    return moment.ticks < _SHORTEST_KEPT.get(moment.kind, 0)
