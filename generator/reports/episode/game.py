"""One episode's facts, read from the tables as they are asked for. `story.py` puts them into words."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, wraps
from typing import TypeVar, cast

from generator.measures.counts import moments_table
from generator.measures.figures import Example, MetricInfo
from generator.measures.seats import Seats
from generator.model.counts import Moment, SeatCounts
from generator.model.rows import (
    ChatRow,
    KillRow,
    MeetingRow,
    RewardRow,
    SeatRow,
    SightingRow,
    StayRow,
    TaskAttemptRow,
    TaskRow,
    VentRow,
    VoteRow,
)
from generator.model.tables import Tables, column_names
from generator.model.timeline import Ending, Role

T = TypeVar("T")


class Game:
    """The episode with this `number` in the tables, seen from the side of the seats in `own_slots`.

    A page is about the first of those seats. Each property named after a table gives the episode's rows of it, which
    are none where the episode has no events.
    """

    def __init__(
        self,
        tables: Tables,
        number: int,
        own_slots: Sequence[int] = (),
        examples: Sequence[Example] = (),
        metrics: Mapping[str, MetricInfo] | None = None,
        measured_with: Callable[[], Seats] | None = None,
    ) -> None:
        """`examples` are what a report chose it to show, and `metrics` are that report's.

        `measured_with` gives the seats of several episodes, this one among them. Measuring fifty takes hardly longer
        than measuring one.
        """
        self.tables, self.number = tables, number
        self.examples, self.metrics, self._measured_with = examples, metrics or {}, measured_with
        self.row = tables.episodes[number]
        self.seats: list[SeatRow] = tables.seats(number)
        self.own_slots = list(own_slots)
        self.own = [self.seats[slot] for slot in own_slots]
        self.crew = [seat for seat in self.seats if seat.role == "crew"]
        self.imposters = [seat for seat in self.seats if seat.role == "imposter"]
        self.tasks_done = _total([seat.tasks for seat in self.crew])
        self.kills_made = _total([seat.kills for seat in self.imposters])
        self.start, self.end = self.row.start_tick or 0, self.row.end_tick or 0
        self.worked_out: dict[tuple[object, int], object] = {}
        """What `once_per_seat` keeps."""

    @cached_property
    def kills(self) -> dict[int, KillRow]:
        """By the victim's slot, in order of time."""
        kills = sorted(self.tables.rows("kills", KillRow, self.number), key=lambda kill: kill.tick)
        return {kill.victim_slot: kill for kill in kills}

    @cached_property
    def meetings(self) -> list[MeetingRow]:
        return self.tables.rows("meetings", MeetingRow, self.number)

    @cached_property
    def votes(self) -> list[VoteRow]:
        return self.tables.rows("votes", VoteRow, self.number)

    @cached_property
    def chats(self) -> list[ChatRow]:
        return self.tables.rows("chats", ChatRow, self.number)

    @cached_property
    def tasks(self) -> list[TaskRow]:
        return self.tables.rows("tasks", TaskRow, self.number)

    @cached_property
    def task_attempts(self) -> list[TaskAttemptRow]:
        return self.tables.rows("task_attempts", TaskAttemptRow, self.number)

    @cached_property
    def stays(self) -> list[StayRow]:
        return self.tables.rows("stays", StayRow, self.number)

    @cached_property
    def sightings(self) -> list[SightingRow]:
        return self.tables.rows("sightings", SightingRow, self.number)

    @cached_property
    def vents(self) -> list[VentRow]:
        return self.tables.rows("vents", VentRow, self.number)

    @cached_property
    def rewards(self) -> list[RewardRow]:
        return self.tables.rows("rewards", RewardRow, self.number)

    @cached_property
    def measured(self) -> Seats:
        """Seats that include this episode's, from which its counts and its lanes' marks are worked out."""
        return self._measured_with() if self._measured_with else Seats(self.tables, [self.number])

    @cached_property
    def moments(self) -> list[Moment]:
        table = self.measured.once(moments_table)
        first, end = bisect_left(table["episode"], self.number), bisect_right(table["episode"], self.number)
        return list(map(Moment, *(table[name][first:end] for name in column_names("moments"))))

    @cached_property
    def counts(self) -> list[SeatCounts]:
        """By slot. Every count is None unless the timeline is complete."""
        return self.measured.counts(self.number)

    @property
    def played(self) -> bool:
        """Whether there are events, and they reach the start of play."""
        return self.row.start_tick is not None

    @property
    def has_positions(self) -> bool:
        return self.row.snapshots == "yes"

    def time_played(self, tick: int) -> int:
        """Ticks of play up to `tick`. Meetings do not count: they can take far longer than the game."""
        played = tick - self.start
        for meeting in self.meetings:
            if meeting.tick < tick:
                played -= min(meeting.end_tick, tick) - meeting.tick
        return max(played, 0)

    def last_tick(self, slot: int) -> int:
        """The tick of this seat's death, or else of the game's end."""
        death = self.seats[slot].death_tick
        return self.end if death is None else death

    def room_at(self, slot: int, tick: int) -> str | None:
        """The room that a living seat was last in by this tick. None for a corridor."""
        entered = [stay for stay in self.stays if stay.slot == slot and stay.tick <= tick]
        return entered[-1].room if entered else None

    def name(self, slot: int) -> str:
        """Such as `crewborg:v70 (red)`. Chat names players by colour, and a policy may hold several seats."""
        return f"{self.seats[slot].policy} ({self.color(slot)})"

    def color(self, slot: int) -> str:
        """What the other players call a seat."""
        return self.seats[slot].color or f"seat {slot}"

    def reward_by_reason(self, slot: int) -> dict[str, int]:
        return {reward.reason: reward.points for reward in self.rewards if reward.slot == slot}

    @cached_property
    def ejections(self) -> dict[int | None, int]:
        """For each ejected seat, the number of the meeting that ejected it."""
        return {meeting.ejected_slot: meeting.meeting for meeting in self.meetings if meeting.ejected_slot is not None}

    def voted_out_by(self, slot: int) -> list[int]:
        """The seats that this one voted for in the meeting that ejected them."""
        votes = (vote for vote in self.votes if vote.voter_slot == slot)
        return [vote.target_slot or 0 for vote in votes if self.ejections.get(vote.target_slot) == vote.meeting]

    def result(self, slot: int) -> str:
        """`won`, `lost` or `drew`, and `played` where that is not known."""
        winner = self.row.winner
        return "played" if winner is None else "drew" if winner == "draw" else "won" if self.seats[slot].won else "lost"

    @property
    def tasks_given(self) -> int | None:
        """The crew's quota, only if a config or the events state it."""
        return self.row.tasks_per_player and self.row.tasks_per_player * len(self.crew)

    @property
    def winner_by_events(self) -> Role | None:
        """For an excluded episode, whose results may have lost it."""
        return next((seat.role for seat in self.seats if self.reward_by_reason(seat.slot).get("winning")), None)

    def possible_endings(self) -> list[Ending]:
        """How a clean game ended: the one way that its events show, or else each way that its results allow."""
        row = self.row
        if row.ended_by or row.winner != "crew":
            return [row.ended_by] if row.ended_by else ["imposter_parity"] if row.winner == "imposter" else []
        fates = {seat.fate for seat in self.imposters}
        if fates == {"ejected"}:
            return ["imposters_ejected"]
        tasks = {seat.tasks for seat in self.crew}
        if row.tasks_per_player and tasks == {row.tasks_per_player}:
            return ["tasks_done"]
        # Every crewmate has the same number of tasks, so unequal counts mean that some were left.
        unfinished = None not in tasks and (len(tasks) > 1 or tasks == {0} or row.tasks_per_player is not None)
        endings: list[Ending] = [] if unfinished else ["tasks_done"]
        return [*endings, "time_limit"] if "survived" in fates else [*endings, "imposters_ejected", "time_limit"]


def once_per_seat(function: Callable[[Game, int], T]) -> Callable[[Game, int], T]:
    """Keep a function's result with the game, since several parts of several pages ask for it."""

    @wraps(function)
    def remembered(game: Game, slot: int) -> T:
        if (function, slot) not in game.worked_out:
            game.worked_out[function, slot] = function(game, slot)
        return cast(T, game.worked_out[function, slot])

    return remembered


def _total(values: list[int | None]) -> int | None:
    return None if None in values else sum(filter(None, values))
