"""Counts what each seat did.

To add a count, add its field to `SeatCounts`, and a line to the function here for the roles that it applies to.
A count stays None when the events cannot tell. One that rests on stretches of time gets them from `moments.py`.
"""

from collections.abc import Mapping

from msgspec.structs import replace

from generator.model.counts import Moment, MomentKind, SeatCounts
from generator.model.timeline import Meeting, Role, Timeline, Vote
from generator.sources.replays.moments import FINDERS, worth_keeping
from generator.sources.replays.play import Play, Rules

_Moments = Mapping[MomentKind, list[Moment] | None]
_Votes = list[tuple[Vote, Meeting]]

_BEFORE_COUNTING: dict[Role | None, SeatCounts] = {
    "crew": SeatCounts(
        ready_ticks=0, lone_crew_ticks=0, passed_up_ticks=0, witnessed_kills=0, room_kills=0, linger_ticks=0
    ),
    "imposter": SeatCounts(
        misejections=0, tasks_left_at_death=0, ghost_tasks=0, stall_ticks=0, bodies_seen=0, bodies_reported=0
    ),
    None: SeatCounts(),
}
"""The other role's counts are 0. Until every seat's role is known, all that depends on roles is unknown."""


def with_counts(timeline: Timeline, rules: Rules) -> Timeline:
    """The timeline with its counts and moments, if its game began. Its tracks must not have been thinned."""
    if timeline.start is None:
        return timeline
    play = Play(timeline, rules)
    roles_known = all(story.role for story in timeline.seats)
    votes: list[_Votes] = [[] for _ in timeline.seats]
    for meeting in timeline.meetings:
        for voter, vote in meeting.votes:
            votes[voter].append((vote, meeting))

    by_slot: list[SeatCounts] = []
    found: list[list[Moment]] = []
    for slot, story in enumerate(timeline.seats):
        role = story.role if roles_known else None
        moments = {kind: find(play, slot) for kind, find in FINDERS[role].items()}
        counts = replace(_BEFORE_COUNTING[role])
        _count_in_any_role(counts, play, slot, votes[slot])
        if role:
            _count_votes_by_side(counts, timeline, slot, votes[slot])
        if role == "crew":
            _count_as_crew(counts, play, slot, votes[slot], moments)
        elif role == "imposter":
            _count_as_imposter(counts, play, slot, moments)
        by_slot.append(counts)
        found += filter(None, moments.values())
    return replace(timeline, counts=tuple(by_slot), moments=worth_keeping(play, found))


def _count_in_any_role(counts: SeatCounts, play: Play, slot: int, votes: _Votes) -> None:
    timeline, story = play.timeline, play.timeline.seats[slot]
    counts.ticks_alive = timeline.played(timeline.last_tick(slot))
    counts.reward = story.reward
    counts.idle_penalty = -story.score.get("standing still", 0)
    counts.chats = story.chats
    counts.meetings_alive = len(votes)
    counts.meetings_called = len(play.calls_by[slot])
    counts.button_calls = play.calls_by[slot].count(None)
    counts.timed_out_votes = [vote for vote, _ in votes].count("timeout")
    # Two who are killed on the same tick are both first.
    counts.first_victim = int(story.fate == "killed" and story.tick == play.kills[0][0])
    if timeline.rooms:
        counts.alone_ticks = play.ticks_alone[slot]
    if kills := play.kills_by[slot]:
        counts.first_kill_ticks = timeline.played(kills[0][0])


def _count_votes_by_side(counts: SeatCounts, timeline: Timeline, slot: int, votes: _Votes) -> None:
    right = wrong = converted = 0
    for vote, meeting in votes:
        if was_right := timeline.vote_was_right(slot, vote):
            right += 1
            converted += vote == meeting.ejected
        elif was_right is not None:
            wrong += 1
    counts.right_votes, counts.wrong_votes, counts.converted_votes = right, wrong, converted


def _count_as_crew(counts: SeatCounts, play: Play, slot: int, votes: _Votes, moments: _Moments) -> None:
    timeline, story, quota = play.timeline, play.timeline.seats[slot], play.rules.quotas[slot]
    counts.misejections = 0
    if counts.wrong_votes:
        counts.misejections = [timeline.threw_teammate(slot, vote, meeting) for vote, meeting in votes].count(True)
    if story.tick is None:
        counts.ghost_tasks = counts.tasks_left_at_death = 0
    else:
        counts.ghost_tasks = len([tick for tick in story.tasks if tick > story.tick])
        counts.tasks_left_at_death = None if quota is None else max(0, quota - len(story.tasks)) + counts.ghost_tasks
    counts.stall_ticks = _ticks(moments["stall"])
    if (passed := moments["body_passed"]) is not None:
        counts.bodies_seen = len(play.beside_bodies[slot])
        counts.bodies_reported = counts.bodies_seen - len(passed)


def _count_as_imposter(counts: SeatCounts, play: Play, slot: int, moments: _Moments) -> None:
    counts.ready_ticks = _ticks(moments["kill_ready"])
    if play.timeline.rooms:
        counts.lone_crew_ticks = sum([end - first for (first, end, _), _ in play.with_lone_crewmate[slot]])
    counts.passed_up_ticks = _ticks(moments["passed_up"])
    counts.witnessed_kills = _number(moments["witnessed"])
    counts.room_kills = _number(moments["linger"])
    counts.linger_ticks = _ticks(moments["linger"])


def _ticks(moments: list[Moment] | None) -> int | None:
    return None if moments is None else sum([moment.ticks for moment in moments])


def _number(moments: list[Moment] | None) -> int | None:
    return None if moments is None else len(moments)
