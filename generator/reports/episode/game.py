"""One episode as its page and its fact sheet tell it."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from generator.measures import story
from generator.model.rows import EpisodeRow, SeatRow
from generator.model.timeline import GameMap, Meeting, Role, Timeline, Vote
from generator.text import listing

_SCORE_ITEMS = {
    "winning": "winning",
    "completing task": "tasks",
    "killing": "kills",
    "failing to vote or skip": "missed votes",
}


@dataclass(frozen=True)
class SeatView:
    slot: int
    policy: str
    role: Role | None
    won: bool | None
    color: str | None
    values: dict[str, float | None]
    """By the keys of `Norms.spreads`."""
    own: bool
    at_fault: bool

    @cached_property
    def name(self) -> str:
        """Chat names players by colour, and a policy may hold several seats."""
        return f"{self.policy} ({self.color or f'seat {self.slot}'})"


@dataclass(frozen=True)
class Game:
    row: EpisodeRow
    seat_rows: Sequence[SeatRow]
    own_slots: Sequence[int]
    """The subject's seats, the one that the page is about first."""
    timeline: Timeline | None
    game_map: GameMap | None

    @cached_property
    def seats(self) -> list[SeatView]:
        timeline, seats = self.timeline, []
        for seat in self.seat_rows:
            values: dict[str, float | None] = {
                "score": seat.score,
                "tasks": seat.tasks,
                "kills": seat.kills,
                "votes": seat.player_votes,
                "skips": seat.skips,
                "missed_votes": seat.missed_votes,
                "reward": timeline.seats[seat.slot].reward if timeline and timeline.complete else None,
            }
            won, own = None if self.row.cause else seat.won, seat.slot in self.own_slots
            seats.append(SeatView(seat.slot, seat.policy, seat.role, won, seat.color, values, own, bool(seat.at_fault)))
        return seats

    @property
    def own(self) -> list[SeatView]:
        return [self.seats[slot] for slot in self.own_slots]

    @cached_property
    def winner(self) -> str | None:
        """`crew`, `imposter` or `draw`; None when the results do not say."""
        if any(seat.won is None for seat in self.seats) or not self.seats:
            return None
        return next((seat.role for seat in self.seats if seat.won), "draw")

    @property
    def title(self) -> str:
        if not self.own_slots or self.row.cause:
            return f"{'Excluded episode' if self.row.cause else 'Episode'} {self.row.dir}"
        seat = self.own[0]
        result = "played" if self.winner is None else "drew" if self.winner == "draw" else "won" if seat.won else "lost"
        return f"{seat.policy} {result} as {seat.role} in {self.row.dir}"

    @property
    def log_command(self) -> str:
        folder = f"./{self.row.dir}" if self.row.dir.startswith("-") else self.row.dir
        return shlex.join(["crewrift-gen", "episode", folder, "--policy", self.own[0].policy])

    @property
    def imposters(self) -> str:
        return listing([seat.policy for seat in self.seats if seat.role == "imposter"])

    @property
    def crew(self) -> list[SeatView]:
        return [seat for seat in self.seats if seat.role == "crew"]

    @property
    def team_quota(self) -> int:
        return len(self.crew) * (self.row.quota or 0)

    def team_total(self, role: Role, measure: str) -> float | None:
        values = [seat.values[measure] for seat in self.seats if seat.role == role]
        return None if None in values else sum(filter(None, values))

    def fate(self, slot: int) -> str:
        assert self.timeline is not None
        return story.fate(self.timeline, slot, [seat.name for seat in self.seats])

    def score_items(self, slot: int) -> list[str]:
        assert self.timeline is not None
        items = sorted(self.timeline.seats[slot].score.items(), key=lambda item: -item[1])
        return [
            f"{points:+} for {_SCORE_ITEMS.get(reason, reason)}".replace("-", "−", 1)
            for reason, points in items
            if points
        ]

    def ballots(self, meeting: Meeting) -> list[tuple[Vote, list[SeatView]]]:
        """Who cast each vote: the players with most votes first, then skips and timeouts."""
        voters: dict[Vote, list[SeatView]] = {}
        for voter, vote in sorted(meeting.votes, key=lambda pair: pair[0]):
            voters.setdefault(vote, []).append(self.seats[voter])
        return sorted(voters.items(), key=lambda item: (item[0] if isinstance(item[0], str) else "", -len(item[1])))

    def key_moments(self, slot: int) -> list[tuple[int, str]]:
        """The seat's kills, votes and death, in order. A vote is placed where it was cast."""
        timeline = self.timeline
        if timeline is None:
            return []
        moments = [(tick, f"killed {self.seats[victim].name}") for tick, victim in timeline.kills(slot)]
        for number, vote in timeline.votes(slot):
            meeting = timeline.meetings[number - 1]
            did = (
                {"skip": "skipped", "timeout": "missed the vote"}[vote]
                if isinstance(vote, str)
                else f"voted for {self.seats[vote].name}"
            )
            moments.append((dict(meeting.cast).get(slot, meeting.end), f"{did} in meeting {number}"))
        if (death := timeline.seats[slot].tick) is not None:
            moments.append((death, f"was {timeline.seats[slot].fate}"))
        return sorted(moments)
