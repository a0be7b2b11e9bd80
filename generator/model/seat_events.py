"""Everything of note in one seat's game, as one list in order of time."""

from collections.abc import Iterator, Sequence
from typing import Literal, get_args

from msgspec import Struct

from generator.model.counts import MomentKind
from generator.model.timeline import CORRIDORS, Meeting, Timeline, Vote

VoteEvent = Literal["right_vote", "wrong_vote", "misejection", "vote", "skip", "missed_vote"]
"""A right vote names the other side, and a wrong one its own. A misejection is a wrong vote that ejected a crewmate.
A plain `vote` is one whose target has no known role."""
EventKind = Literal[MomentKind, VoteEvent, "kill", "report", "button", "death"]

_ORDER = get_args(MomentKind)


class SeatEvent(Struct, frozen=True, gc=False):
    kind: EventKind
    slot: int
    tick: int
    """When it began. For a vote, when its meeting was called."""
    ticks: int = 0
    """How long it lasted, in ticks of play."""
    room: str | None = None
    other_slot: int | None = None
    """The victim, the witness, the crewmate spared, whose body it was, or whom the vote named."""
    meeting: int | None = None


def seat_events(timeline: Timeline, slot: int) -> list[SeatEvent]:
    """What the seat did and what befell it. Events on the same tick are in the order of cause and effect."""
    stories = timeline.seats
    events = [SeatEvent("kill", slot, tick, 0, stories[victim].room, victim) for tick, victim in timeline.kills(slot)]
    moments = sorted((moment for moment in timeline.moments if moment.slot == slot), key=lambda m: _ORDER.index(m.kind))
    events += [SeatEvent(m.kind, slot, m.tick, m.ticks, m.room, m.other_slot) for m in moments]
    events += _at_meetings(timeline, slot)
    if (death := stories[slot].tick) is not None:
        events.append(SeatEvent("death", slot, death, 0, stories[slot].room, stories[slot].killer))
    return sorted(events, key=lambda event: event.tick)


def _at_meetings(timeline: Timeline, slot: int) -> Iterator[SeatEvent]:
    for number, meeting in enumerate(timeline.meetings, 1):
        if meeting.caller == slot:
            room = None if meeting.body is None else timeline.seats[meeting.body].room
            yield SeatEvent("button" if meeting.body is None else "report", slot, meeting.tick, 0, room, meeting.body)
        for voter, vote in meeting.votes:
            if voter == slot:
                target = vote if isinstance(vote, int) else None
                yield SeatEvent(
                    _kind_of_vote(timeline, slot, vote, meeting), slot, meeting.tick, 0, None, target, number
                )


def _kind_of_vote(timeline: Timeline, slot: int, vote: Vote, meeting: Meeting) -> VoteEvent:
    if isinstance(vote, str):
        return "skip" if vote == "skip" else "missed_vote"
    if timeline.threw_teammate(slot, vote, meeting):
        return "misejection"
    right = timeline.vote_was_right(slot, vote)
    return "vote" if right is None else "right_vote" if right else "wrong_vote"


def key_event(events: Sequence[SeatEvent], kinds: Sequence[EventKind], room: str | None = None) -> SeatEvent | None:
    """The longest event, or else the earliest, of the first of these kinds that the seat has.

    With a `room`, events in that room come before any others of their kind.
    """
    for kind in kinds:
        if found := [event for event in events if event.kind == kind]:
            return max(found, key=lambda event: (room is not None and (event.room or CORRIDORS) == room, event.ticks))
    return None
