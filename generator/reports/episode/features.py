"""The numbers that a timeline gives for each seat."""

from typing import Generic, NamedTuple, TypeVar

from generator.model.timeline import Timeline

T = TypeVar("T")


class Features(NamedTuple, Generic[T]):
    """One seat's values, or a column of each. Durations are ticks of play, without meetings."""

    length: T
    bodies: T
    meetings: T
    ticks_alive: T
    kills: T
    first_kill_ticks: T
    killed: T
    ejected: T
    meetings_called: T
    player_votes: T
    right_votes: T
    threw_teammate: T
    chat: T
    idle_penalty: T
    reward: T


def seat_features(timeline: Timeline) -> list[Features[int | None]]:
    seats = timeline.seats
    called, player_votes, right_votes, threw, kills = ([0] * len(seats) for _ in range(5))
    for meeting in timeline.meetings:
        if meeting.caller is not None:
            called[meeting.caller] += 1
        for voter, vote in meeting.votes:
            if isinstance(vote, int):
                player_votes[voter] += 1
                right_votes[voter] += bool(timeline.vote_was_right(voter, vote))
                threw[voter] += timeline.threw_teammate(voter, vote, meeting)
    first_kill: dict[int, int] = {}
    for tick, victim in timeline.kills():
        killer = seats[victim].killer or 0
        kills[killer] += 1
        first_kill.setdefault(killer, timeline.played(tick))
    length = timeline.played(timeline.end)
    return [
        Features(
            length,
            sum(kills),
            len(timeline.meetings),
            length if seat.tick is None else timeline.played(seat.tick),
            kills[slot],
            first_kill.get(slot),
            int(seat.fate == "killed"),
            int(seat.fate == "ejected"),
            called[slot],
            player_votes[slot],
            right_votes[slot],
            threw[slot],
            seat.chats,
            -seat.score.get("standing still", 0),
            seat.reward,
        )
        for slot, seat in enumerate(seats)
    ]
