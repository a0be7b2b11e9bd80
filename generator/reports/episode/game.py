"""One episode's facts, read from the tables as they are asked for. `story.py` puts them into words."""

from collections.abc import Collection, Sequence
from functools import cached_property

from generator.model.counts import SeatCounts
from generator.model.restoring import Details, restore_timeline
from generator.model.rows import KillRow, MeetingRow, SeatRow, VoteRow
from generator.model.seat_events import SeatEvent, seat_events
from generator.model.tables import Tables
from generator.model.timeline import Ending, GameMap, Role, Timeline


class Game:
    def __init__(self, tables: Tables, number: int, details: Details | None = None) -> None:
        """With its `details`, its timeline has tracks and chat."""
        self._tables, self._number, self._details = tables, number, details
        self.row = tables.episodes[number]
        self.seats: list[SeatRow] = tables.seats(number)
        self.crew = [seat for seat in self.seats if seat.role == "crew"]
        self.imposters = [seat for seat in self.seats if seat.role == "imposter"]
        self.tasks_done = _total([seat.tasks for seat in self.crew])
        self.kills_made = _total([seat.kills for seat in self.imposters])
        self._events: dict[int, list[SeatEvent]] = {}

    @cached_property
    def timeline(self) -> Timeline | None:
        """Slow to restore beside the rest, so a draft asks for it only when it tells of a moment."""
        return restore_timeline(self._tables, self._number, self._details)

    @property
    def played(self) -> bool:
        """Whether there are events, and they reach the start of play."""
        return self.row.start_tick is not None

    def counts(self, slot: int) -> SeatCounts:
        """All are None unless the timeline is complete."""
        return self._counts[slot]

    @cached_property
    def _counts(self) -> list[SeatCounts]:
        return self._tables.rows("seats", SeatCounts, self._number)

    def events(self, slot: int) -> list[SeatEvent]:
        """What a seat did and what befell it, in order. Empty without a timeline."""
        if slot not in self._events:
            self._events[slot] = seat_events(self.timeline, slot) if self.timeline else []
        return self._events[slot]

    def name(self, slot: int) -> str:
        """Chat names players by colour, and a policy may hold several seats."""
        seat = self.seats[slot]
        return f"{seat.policy} ({seat.color or f'seat {slot}'})"

    @cached_property
    def kills(self) -> dict[int, KillRow]:
        """By the victim's slot."""
        return {kill.victim_slot: kill for kill in self._tables.rows("kills", KillRow, self._number)}

    @cached_property
    def ejections(self) -> dict[int | None, int]:
        """For each ejected seat, the number of the meeting that ejected it."""
        meetings = self._tables.rows("meetings", MeetingRow, self._number)
        return {meeting.ejected_slot: meeting.meeting for meeting in meetings if meeting.ejected_slot is not None}

    def voted_out_by(self, slot: int) -> list[int]:
        """The seats that this one voted for in the meeting that ejected them."""
        votes = (vote for vote in self._tables.rows("votes", VoteRow, self._number) if vote.voter_slot == slot)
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
        stories = self.timeline.seats if self.timeline else ()
        return next((story.role for story in stories if story.score.get("winning")), None)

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


def _total(values: list[int | None]) -> int | None:
    return None if None in values else sum(filter(None, values))


class WatchedGame(Game):
    """A game as a report or the fact sheet shows it: from the side of certain seats, and on its map."""

    def __init__(
        self,
        tables: Tables,
        number: int,
        first_slots: Sequence[int],
        subjects: Collection[str] = (),
        details: Details | None = None,
        game_map: GameMap | None = None,
    ) -> None:
        super().__init__(tables, number, details)
        self.game_map = game_map
        self.own_slots = list(dict.fromkeys([*first_slots, *(s.slot for s in self.seats if s.policy in subjects)]))
        """`first_slots`, then the subjects' other seats. The page is about the first of them."""
        self.own = [self.seats[slot] for slot in self.own_slots]

    @property
    def has_tracks(self) -> bool:
        return self.timeline is not None and any(story.track for story in self.timeline.seats)
