"""Counts what each seat did.

To add a count, add its field to `SeatCounts`, write a small function of one seat here, and list it under the
roles that it applies to.
A count that rests on stretches of time gets them from a function in `moments.py`.
"""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from generator.model.counts import Moment, MomentKind, SeatCounts
from generator.model.timeline import Meeting, Role, SeatStory, Timeline, Vote
from generator.sources.replays.moments import FINDERS, beside_body, worth_keeping
from generator.sources.replays.play import Play, Rules


class Seat(Struct, frozen=True, gc=False):
    """One seat of one game: all that a count may ask about."""

    play: Play
    timeline: Timeline
    slot: int
    story: SeatStory
    votes: list[tuple[Vote, Meeting]]
    were_right: list[bool | None]
    """For each of its votes, whether it named the other side; None if it named nobody."""
    moments: dict[MomentKind, list[Moment] | None]


Count = Callable[[Seat], int | None]
"""Gives None when the events cannot tell."""


def _meetings_called(seat: Seat) -> int:
    return [meeting.caller for meeting in seat.timeline.meetings].count(seat.slot)


def _button_calls(seat: Seat) -> int:
    return [meeting.caller for meeting in seat.timeline.meetings if meeting.body is None].count(seat.slot)


def _timed_out_votes(seat: Seat) -> int:
    return [vote for vote, _ in seat.votes].count("timeout")


def _converted_votes(seat: Seat) -> int:
    if True not in seat.were_right:
        return 0
    return sum(vote == held.ejected for (vote, held), right in zip(seat.votes, seat.were_right, strict=True) if right)


def _misejections(seat: Seat) -> int:
    if False not in seat.were_right:
        return 0
    return [seat.timeline.threw_teammate(seat.slot, vote, meeting) for vote, meeting in seat.votes].count(True)


def _first_victim(seat: Seat) -> int:
    """Two who are killed on the same tick are both first."""
    return int(seat.story.fate == "killed" and seat.story.tick == seat.play.kills[0][0])


def _ghost_tasks(seat: Seat) -> int:
    death = seat.story.tick
    return 0 if death is None else len([tick for tick in seat.story.tasks if tick > death])


def _tasks_left_at_death(seat: Seat) -> int | None:
    if seat.story.tick is None:
        return 0
    quota = seat.play.rules.quotas[seat.slot]
    return None if quota is None else max(0, quota - len(seat.story.tasks)) + _ghost_tasks(seat)


def _alone_ticks(seat: Seat) -> int | None:
    if not seat.timeline.rooms:
        return None
    return sum([end - first for first, end, _ in seat.play.alone(seat.slot)])


def _bodies_reported(seat: Seat) -> int | None:
    if not seat.timeline.rooms:
        return None
    return len([victim for victim in seat.timeline.reports(seat.slot) if beside_body(seat.play, seat.slot, victim)])


def _bodies_seen(seat: Seat) -> int | None:
    passed, reported = seat.moments["body_passed"], _bodies_reported(seat)
    return None if passed is None or reported is None else len(passed) + reported


def _first_kill_ticks(seat: Seat) -> int | None:
    kills = seat.play.kills_by[seat.slot]
    return seat.timeline.played(kills[0][0]) if kills else None


def _lone_crew_ticks(seat: Seat) -> int | None:
    if not seat.timeline.rooms:
        return None
    return sum([end - first for (first, end, _), _ in seat.play.with_lone_crewmate[seat.slot]])


def _ticks_of(kind: MomentKind) -> Count:
    return lambda seat: None if (found := seat.moments[kind]) is None else sum([moment.ticks for moment in found])


def _number_of(kind: MomentKind) -> Count:
    return lambda seat: None if (found := seat.moments[kind]) is None else len(found)


_WHATEVER_THE_ROLE: dict[str, Count] = {
    "ticks_alive": lambda seat: seat.timeline.played(seat.timeline.last_tick(seat.slot)),
    "reward": lambda seat: seat.story.reward,
    "idle_penalty": lambda seat: -seat.story.score.get("standing still", 0),
    "chats": lambda seat: seat.story.chats,
    "meetings_alive": lambda seat: len(seat.votes),
    "meetings_called": _meetings_called,
    "button_calls": _button_calls,
    "timed_out_votes": _timed_out_votes,
    "first_victim": _first_victim,
    "alone_ticks": _alone_ticks,
    "first_kill_ticks": _first_kill_ticks,
}
_EITHER_SIDE: dict[str, Count] = {
    "right_votes": lambda seat: seat.were_right.count(True),
    "wrong_votes": lambda seat: seat.were_right.count(False),
    "converted_votes": _converted_votes,
}
_CREW: dict[str, Count] = {
    "misejections": _misejections,
    "tasks_left_at_death": _tasks_left_at_death,
    "ghost_tasks": _ghost_tasks,
    "stall_ticks": _ticks_of("stall"),
    "bodies_seen": _bodies_seen,
    "bodies_reported": _bodies_reported,
}
_IMPOSTER: dict[str, Count] = {
    "ready_ticks": _ticks_of("kill_ready"),
    "lone_crew_ticks": _lone_crew_ticks,
    "passed_up_ticks": _ticks_of("passed_up"),
    "witnessed_kills": _number_of("witnessed"),
    "room_kills": _number_of("linger"),
    "linger_ticks": _ticks_of("linger"),
}
_COUNTS: dict[Role | None, dict[str, Count]] = {
    "crew": _WHATEVER_THE_ROLE | _EITHER_SIDE | _CREW,
    "imposter": _WHATEVER_THE_ROLE | _EITHER_SIDE | _IMPOSTER,
    None: _WHATEVER_THE_ROLE,
}
_UNCOUNTED: dict[Role | None, SeatCounts] = {
    "crew": SeatCounts(**dict.fromkeys(_IMPOSTER, 0)),
    "imposter": SeatCounts(**dict.fromkeys(_CREW, 0)),
    None: SeatCounts(),
}
"""The other role's counts are 0. Until every seat's role is known, all that depends on roles is unknown."""


def with_counts(timeline: Timeline, rules: Rules) -> Timeline:
    """The timeline with its counts and moments, if its game began. Its tracks must not have been thinned."""
    if timeline.start is None:
        return timeline
    play = Play(timeline, rules)
    roles_known = all(story.role for story in timeline.seats)
    votes: list[list[tuple[Vote, Meeting]]] = [[] for _ in timeline.seats]
    for meeting in timeline.meetings:
        for voter, vote in meeting.votes:
            votes[voter].append((vote, meeting))

    counts: list[SeatCounts] = []
    found: list[list[Moment]] = []
    for slot, story in enumerate(timeline.seats):
        role = story.role if roles_known else None
        moments = {kind: find(play, slot) for kind, find in FINDERS[role].items()}
        were_right = [timeline.vote_was_right(slot, vote) for vote, _ in votes[slot]]
        seat = Seat(play, timeline, slot, story, votes[slot], were_right, moments)
        counts.append(replace(_UNCOUNTED[role], **{name: count(seat) for name, count in _COUNTS[role].items()}))
        found += filter(None, moments.values())
    return replace(timeline, counts=tuple(counts), moments=worth_keeping(play, found))
