"""Counts what each seat did.

To add a count, add its field to `SeatCounts`, and a line to the function here for the roles that it applies to.
A count is None when the events cannot tell. One that rests on stretches of time gets them from `moments.py`.
"""

from collections.abc import Mapping

from msgspec.structs import replace

from generator.model.counts import Moment, MomentKind, SeatCounts
from generator.model.timeline import Meeting, Timeline, Vote
from generator.sources.replays.moments import FINDERS, worth_keeping
from generator.sources.replays.play import Play, Rules

_Counts = dict[str, int | None]
"""Some of the fields of `SeatCounts`."""
_Moments = Mapping[MomentKind, list[Moment] | None]
_Votes = list[tuple[Vote, Meeting]]

_NOT_AS_CREW = SeatCounts(
    ready_ticks=0, lone_crew_ticks=0, passed_up_ticks=0, witnessed_kills=0, room_kills=0, linger_ticks=0
)
_NOT_AS_IMPOSTER = SeatCounts(
    misejections=0, tasks_left_at_death=0, ghost_tasks=0, stall_ticks=0, bodies_seen=0, bodies_reported=0
)
"""The other role's counts are 0."""


def with_counts(timeline: Timeline, rules: Rules) -> Timeline:
    """The timeline with its counts and moments, if its game began. Its tracks must not have been thinned.

    Until every seat's role is known, all that depends on roles is unknown.
    """
    if timeline.start is None:
        return timeline
    play = Play(timeline, rules)
    roles_known = all(story.role for story in timeline.seats)
    votes: list[_Votes] = [[] for _ in timeline.seats]
    for meeting in timeline.meetings:
        for voter, vote in meeting.votes:
            votes[voter].append((vote, meeting))

    counts: list[SeatCounts] = []
    found: list[list[Moment]] = []
    for slot, story in enumerate(timeline.seats):
        own = _in_any_role(play, slot, votes[slot])
        if story.role is None or not roles_known:
            counts.append(SeatCounts(**own))
            continue
        moments = {kind: find(play, slot) for kind, find in FINDERS[story.role].items()}
        found += filter(None, moments.values())
        own |= _votes_by_side(timeline, slot, votes[slot])
        if story.role == "crew":
            counts.append(replace(_NOT_AS_CREW, **own, **_as_crew(play, slot, votes[slot], moments)))
        else:
            counts.append(replace(_NOT_AS_IMPOSTER, **own, **_as_imposter(play, slot, moments)))
    return replace(timeline, counts=tuple(counts), moments=worth_keeping(play, found))


def _in_any_role(play: Play, slot: int, votes: _Votes) -> _Counts:
    timeline, story, kills = play.timeline, play.timeline.seats[slot], play.kills_by[slot]
    bodies = play.calls_by[slot]
    return {
        "ticks_alive": timeline.played(timeline.last_tick(slot)),
        "reward": story.reward,
        "idle_penalty": -story.score.get("standing still", 0),
        "chats": story.chats,
        "meetings_alive": len(votes),
        "meetings_called": len(bodies),
        "button_calls": bodies.count(None),
        "timed_out_votes": [vote for vote, _ in votes].count("timeout"),
        # Two who are killed on the same tick are both first.
        "first_victim": int(story.fate == "killed" and story.tick == play.kills[0][0]),
        "alone_ticks": play.ticks_alone[slot] if timeline.rooms else None,
        "first_kill_ticks": timeline.played(kills[0][0]) if kills else None,
    }


def _votes_by_side(timeline: Timeline, slot: int, votes: _Votes) -> _Counts:
    right = wrong = converted = 0
    for vote, meeting in votes:
        if was_right := timeline.vote_was_right(slot, vote):
            right += 1
            converted += vote == meeting.ejected
        elif was_right is not None:
            wrong += 1
    return {"right_votes": right, "wrong_votes": wrong, "converted_votes": converted}


def _as_crew(play: Play, slot: int, votes: _Votes, moments: _Moments) -> _Counts:
    timeline, story, quota = play.timeline, play.timeline.seats[slot], play.rules.quotas[slot]
    ghost_tasks = 0 if story.tick is None else len([tick for tick in story.tasks if tick > story.tick])
    tasks_left = None if quota is None else max(0, quota - len(story.tasks)) + ghost_tasks
    seen = play.beside_bodies[slot]
    return {
        "misejections": [timeline.threw_teammate(slot, vote, meeting) for vote, meeting in votes].count(True),
        "tasks_left_at_death": 0 if story.tick is None else tasks_left,
        "ghost_tasks": ghost_tasks,
        "stall_ticks": _ticks(moments["stall"]),
        "bodies_seen": len(seen) if timeline.rooms else None,
        "bodies_reported": len(seen.keys() & play.calls_by[slot]) if timeline.rooms else None,
    }


def _as_imposter(play: Play, slot: int, moments: _Moments) -> _Counts:
    with_lone_crewmate = sum([end - first for (first, end, _), _ in play.with_lone_crewmate[slot]])
    return {
        "ready_ticks": _ticks(moments["kill_ready"]),
        "lone_crew_ticks": with_lone_crewmate if play.timeline.rooms else None,
        "passed_up_ticks": _ticks(moments["passed_up"]),
        "witnessed_kills": _number(moments["witnessed"]),
        "room_kills": _number(moments["linger"]),
        "linger_ticks": _ticks(moments["linger"]),
    }


def _ticks(moments: list[Moment] | None) -> int | None:
    return None if moments is None else sum([moment.ticks for moment in moments])


def _number(moments: list[Moment] | None) -> int | None:
    return None if moments is None else len(moments)
