"""What every seat did in the games with events: when it lived, where it was, and what it did there.

These are the parts from which measures are declared. Each is worked out from the tables when it is first asked for,
for all the seats at once. Ticks are on the replay's clock, and seats are indexes into `Seating`'s arrays.
"""

from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct

from generator.measures.seating import Seating
from generator.measures.spans import STRIDE, Spans, expand, points
from generator.stats.estimates import Floats, Indexes, Mask
from generator.text import TICKS_A_SECOND

STALL_TICKS = 15 * TICKS_A_SECOND
EARLY_TICKS = 15 * TICKS_A_SECOND
"""The opening of a round, while the players spread out from the meeting room."""
NOBODY = NOWHERE = -1
"""In place of a seat, and of a room. A corridor is no room."""


class Acts(Struct, frozen=True, dict=True):
    """Things that seats did, such as kills or votes, in order of seat and then of time."""

    seat: Indexes
    tick: Indexes
    ticks: Indexes
    """How long each lasted."""
    other: Indexes
    """The seat that each was done to, or NOBODY."""
    row: Indexes
    """Each one's place in what `Play.read` gives of its table."""

    @classmethod
    def of(cls, seat: Indexes, tick: Indexes, ticks: Indexes | None = None, other: Indexes | None = None) -> "Acts":
        """From columns in any order. Rows whose seat is NOBODY are left out."""
        row = (seat >= 0).nonzero()[0]
        row = row[np.argsort(points(seat, tick)[row], kind="stable")]
        none = np.zeros(len(row), np.intp)
        lengths, others = none if ticks is None else ticks[row], none + NOBODY if other is None else other[row]
        return cls(seat[row], tick[row], lengths, others, row)

    @classmethod
    def during(cls, spans: Spans) -> "Acts":
        return cls.of(spans.owner, spans.tick, spans.ticks)

    def __len__(self) -> int:
        return len(self.seat)

    def __getitem__(self, chosen: Mask | Indexes) -> "Acts":
        return Acts(self.seat[chosen], self.tick[chosen], self.ticks[chosen], self.other[chosen], self.row[chosen])

    @cached_property
    def at(self) -> Indexes:
        """Each one's point on the line that `Spans` uses."""
        return points(self.seat, self.tick)

    def firsts(self, group: Indexes | None = None) -> "Acts":
        """The earliest act of each seat, or of each group of acts."""
        return self[np.sort(np.unique(self.seat if group is None else group, return_index=True)[1])]


class Play:
    """The play of a set of seats. Those without a complete timeline did nothing, as far as this can tell."""

    def __init__(self, seats: Seating) -> None:
        self.seats = seats
        self._rows: dict[str, Indexes | slice] = {}

    def read(self, table: str, column: str) -> Any:
        """A column of a table, for the episodes that have a complete timeline."""
        return self.seats.tables.array(table, column)[self._rows_of(table)]

    def codes(self, table: str, column: str) -> tuple[Indexes, list[str]]:
        """A column of text as indexes into its distinct texts, with -1 for null, and those texts."""
        codes, texts = self.seats.tables.codes(table, column)
        return codes[self._rows_of(table)], texts

    def _rows_of(self, table: str) -> Indexes | slice:
        if table not in self._rows:
            episode, games = self.seats.tables.array(table, "episode"), self._games
            first, end = episode.searchsorted(games), episode.searchsorted(games, "right")
            self._rows[table] = slice(None) if (end - first).sum() == len(episode) else expand(first, end)[1]
        return self._rows[table]

    @cached_property
    def _games(self) -> Indexes:
        return self.seats.games(self.seats.has_events.nonzero()[0])

    def ticks(self, table: str, column: str = "tick") -> Indexes:
        """A column of ticks, with 0 for an unknown one."""
        return _as_ticks(self.read(table, column))

    def seat_in(self, table: str, column: str = "slot") -> Indexes:
        """For each row, the seat that a column of slots names, or NOBODY."""
        return self.seats.at(self.read(table, "episode"), self.read(table, column))

    def has_rows(self, table: str, among: Mask | slice = slice(None)) -> Mask:
        """For each seat, whether its episode has any row in a table."""
        found = np.zeros(len(self.seats.tables.episodes), bool)
        found[self.read(table, "episode")[among]] = True
        return found[self.seats.episode]

    def total(self, seat: Indexes, values: Floats | Indexes | Mask | None = None) -> Floats:
        """For each seat, the sum of its values, or else how often it is named."""
        return np.bincount(seat, values, len(self.seats)).astype(float, copy=False)

    def others(self, acts: Acts) -> tuple[Indexes, Indexes]:
        """Pairs each act with every other seat of its game: the number of the act, and that seat."""
        episode, first_seat = self.seats.episode[acts.seat], self.seats.first_seat
        which, other = expand(first_seat[episode], first_seat[episode + 1])
        kept = other != acts.seat[which]
        return which[kept], other[kept]

    # Time

    @cached_property
    def last_tick(self) -> Indexes:
        """For each seat, when it died, or else when its game ended."""
        return _as_ticks(np.fmin(self.seats.stored("death_tick", float), self.seats.of_episode("end_tick")))

    @cached_property
    def _start_of_play(self) -> Acts:
        seat = np.where(self.seats.has_events, np.arange(len(self.seats)), NOBODY)
        return Acts.of(seat, _as_ticks(np.fmin(self.seats.of_episode("start_tick"), self.last_tick)))

    @cached_property
    def meetings(self) -> Acts:
        """Every meeting of a seat's game, whether or not it was alive. `other` is the body that was reported."""
        episode, first_seat = self.read("meetings", "episode"), self.seats.first_seat
        row, seat = expand(first_seat[episode], first_seat[episode + 1])
        tick, end_tick = self.ticks("meetings"), self.ticks("meetings", "end_tick")
        held = Acts.of(seat, tick[row], (end_tick - tick)[row], self.seat_in("meetings", "body_slot")[row])
        return Acts(held.seat, held.tick, held.ticks, held.other, row[held.row])

    @cached_property
    def rounds(self) -> Spans:
        """The stretches of play between meetings, for every seat, alive or not."""
        start, meetings = self._start_of_play, self.meetings
        whole = Spans.of(start.seat, start.tick, _as_ticks(self.seats.of_episode("end_tick"))[start.seat])
        return whole - Spans.covered(meetings.at, meetings.at + meetings.ticks)

    def until(self, tick: Indexes) -> Spans:
        """Each seat's time in play before a tick of its own."""
        return self.rounds & Spans.of(np.arange(len(tick)), np.zeros_like(tick), tick)

    def of_seats(self, spans: Spans, chosen: Mask) -> Spans:
        return spans[chosen[spans.owner]]

    @cached_property
    def alive(self) -> Spans:
        return self.until(self.last_tick)

    @cached_property
    def ghost(self) -> Spans:
        return self.rounds - self.alive

    @cached_property
    def early(self) -> Spans:
        """The first seconds of each round that a seat began alive."""
        return Spans(self.alive.start, np.minimum(self.alive.end, self.alive.start + EARLY_TICKS))

    def round_of(self, acts: Acts) -> Indexes:
        """For each act, its index in `rounds`. A meeting belongs to the round that it ended."""
        return self.rounds.start.searchsorted(acts.at, "right") - 1

    def played(self, acts: Acts) -> Indexes:
        """For each act, the ticks of play that came before it. Meetings do not count."""
        return self.rounds.elapsed(acts.at) - self.rounds.elapsed(acts.seat * STRIDE)

    # Rooms

    @cached_property
    def rooms(self) -> list[str]:
        """The names of the rooms. Elsewhere a room is an index into this list."""
        return list(self.seats.tables.codes("stays", "room")[1])

    def rooms_in(self, table: str) -> Indexes:
        """The column `room` of a table."""
        codes, names = self.codes(table, "room")
        number = {room: index for index, room in enumerate(self.rooms)}
        return np.array([*(number.get(name, NOWHERE) for name in names), NOWHERE])[codes]

    @cached_property
    def _stays(self) -> tuple[Spans, Indexes]:
        tick = self.ticks("stays")
        stays = Acts.of(self.seat_in("stays"), tick, self.ticks("stays", "end_tick") - tick)
        stays = stays[stays.ticks > 0]
        return Spans(stays.at, stays.at + stays.ticks), self.rooms_in("stays")[stays.row]

    @property
    def stays(self) -> Spans:
        """A living seat's stretches of play in one room, or in a corridor."""
        return self._stays[0]

    @property
    def stay_room(self) -> Indexes:
        return self._stays[1]

    def stay_at(self, at: Indexes) -> Indexes:
        """For each point, its index in `stays`, or -1. An act that stops play belongs to the stay that it ends."""
        return self.stays.find(at, with_end=True)

    def room_at(self, at: Indexes) -> Indexes:
        stay = self.stay_at(at)
        return np.where(stay >= 0, self.stay_room[stay], NOWHERE) if len(self.stays) else stay

    def in_room_with(self, who: Mask, counted: Mask, least: int, most: int = STRIDE) -> Spans:
        """When the seats `who` were in a room that held so many of the seats `counted`, which may include them."""
        seat, in_room = self.stays.owner, self.stay_room != NOWHERE
        start = points(self.seats.episode[seat] * len(self.rooms) + self.stay_room, self.stays.tick)
        end = start + self.stays.ticks
        theirs, own = in_room & counted[seat], in_room & who[seat]
        which, times = Spans.covered(start[theirs], end[theirs], least, most).within(start[own], end[own])
        return times.given_to(seat[own][which])

    def crewmate_in_room(self, acts: Acts) -> Indexes:
        """For each act, a living crewmate in the seat's room, other than the one that it was done to. Else NOBODY."""
        which, other = self.others(acts)
        room = self.room_at(acts.at)[which]
        there = (room != NOWHERE) & (self.room_at(points(other, acts.tick[which])) == room)
        return one_each(len(acts), which, other, there & self.seats.crew[other] & (other != acts.other[which]))

    @cached_property
    def alone_in_room(self) -> Spans:
        everyone = np.ones(len(self.seats), bool)
        return self.in_room_with(everyone, everyone, 1, 1)

    @cached_property
    def with_lone_crewmate(self) -> Spans:
        """When an imposter was in a room with exactly one living crewmate."""
        return self.in_room_with(self.seats.imposter, self.seats.crew, 1, 1)

    # Kills and bodies

    @cached_property
    def kills(self) -> Acts:
        """`other` is the victim."""
        return Acts.of(
            self.seat_in("kills", "killer_slot"), self.ticks("kills"), other=self.seat_in("kills", "victim_slot")
        )

    @cached_property
    def killer(self) -> Indexes:
        """For each seat, who killed it. One more item, NOBODY, stands at the end, so that NOBODY can be looked up."""
        killer = np.full(len(self.seats) + 1, NOBODY)
        killer[self.kills.other] = self.kills.seat
        return killer

    @cached_property
    def deaths(self) -> Acts:
        """Of the killed and the ejected. `other` is the killer."""
        died = self.seats.has_events & ~np.isnan(self.seats.stored("death_tick", float))
        return Acts.of(np.where(died, np.arange(len(died)), NOBODY), self.last_tick, other=self.killer)

    @cached_property
    def calls(self) -> Acts:
        """The meetings that each seat called. `other` is the body, or NOBODY for the button."""
        caller, body = self.seat_in("meetings", "caller_slot"), self.seat_in("meetings", "body_slot")
        return Acts.of(caller, self.ticks("meetings"), other=body)

    @cached_property
    def reports(self) -> Acts:
        return self.calls[self.calls.other != NOBODY]

    @cached_property
    def buttons(self) -> Acts:
        return self.calls[self.calls.other == NOBODY]

    def reported(self, acts: Acts) -> Mask:
        """For each act, whether its seat was the one to report the body of `other`."""
        reporter = np.full(len(self.seats), NOBODY)
        reporter[self.reports.other] = self.reports.seat
        return np.asarray(reporter[acts.other] == acts.seat)

    @cached_property
    def between_cooldowns(self) -> Spans:
        """From the end of each of an imposter's cooldowns until the next begins. One may span a meeting.

        A cooldown begins with play, with the seat's own kill, and with a meeting that was called on a body. A meeting
        that the button called begins one only if the game's settings say so.
        """
        seats, meetings = self.seats, self.meetings
        resets = (meetings.other != NOBODY) | seats.setting("buttonResetsKillCooldowns")[meetings.seat]
        begins = np.sort(np.concatenate([self._start_of_play.at, self.kills.at, meetings.at[resets]]))
        cooldown = seats.of_episode("kill_cooldown")
        begins = begins[(seats.imposter & ~np.isnan(cooldown))[begins // STRIDE]]
        seat = begins // STRIDE
        ready = self.rounds.after(begins, _as_ticks(cooldown[seat]))
        spent = np.minimum(np.append(begins[1:], len(seats) * STRIDE)[: len(seat)], points(seat, self.last_tick[seat]))
        return Spans(ready, spent)[ready < spent]

    @cached_property
    def kill_ready(self) -> Spans:
        return self.alive & self.between_cooldowns

    @cached_property
    def passed_up(self) -> Spans:
        """When an imposter's kill was ready, with exactly one living crewmate in its room."""
        return self.with_lone_crewmate & self.kill_ready

    @cached_property
    def lingering(self) -> Acts:
        """The kills made from within a room, each lasting until the killer left that room, or play stopped."""
        kills = self.kills[self.room_at(self.kills.at) != NOWHERE]
        return Acts(kills.seat, kills.tick, self.stays.end[self.stay_at(kills.at)] - kills.at, kills.other, kills.row)

    @cached_property
    def beside_bodies(self) -> Acts:
        """The first time that a living crewmate was in a room with each body. A body lies until the next meeting."""
        room = self.rooms_in("kills")
        kills = self.kills[room[self.kills.row] != NOWHERE]
        lies_for = self.rounds.end[self.round_of(kills)] - kills.at
        kill, seat = self.others(kills)
        kept = self.seats.crew[seat] & (lies_for[kill] > 0)
        kill, since = kill[kept], points(seat[kept], kills.tick[kill[kept]])
        pair, times = self.stays.within(since, since + lies_for[kill])
        there = self.stay_room[self.stays.find(times.start)] == room[kills.row[kill[pair]]]
        found = Acts.of(np.where(there, times.owner, NOBODY), times.tick, times.ticks, kills.other[kill[pair]])
        return found.firsts(pair[found.row])

    # Tasks

    @cached_property
    def tasks(self) -> Acts:
        """The tasks that were completed."""
        return Acts.of(self.seat_in("tasks"), self.ticks("tasks"))

    @cached_property
    def quota(self) -> Floats:
        """For each seat, the tasks that it was given, if any file says."""
        given = self.seats.stored("tasks_given", float)
        return np.asarray(np.where(given > 0, given, self.seats.of_episode("tasks_per_player")))

    @cached_property
    def with_tasks_left(self) -> Spans:
        """A crewmate's time in play, alive or not, until it had done its last task."""
        tasks, finished = self.tasks, np.where(self.seats.crew, STRIDE - 1, 0)
        last = tasks[np.arange(len(tasks)) - tasks.seat.searchsorted(tasks.seat) + 1 == self.quota[tasks.seat]]
        finished[last.seat] = last.tick
        return self.until(finished)

    @cached_property
    def ghost_tasks(self) -> Floats:
        """For each seat, the tasks that it did when dead."""
        return self.total(self.tasks.seat, self.tasks.tick > self.last_tick[self.tasks.seat])

    @cached_property
    def tasks_left_at_death(self) -> Floats:
        """For each crewmate that died. It is 0 for every other seat."""
        never_done = np.maximum(self.quota - self.total(self.tasks.seat), 0)
        return np.where(self.seats.crew & (self.total(self.deaths.seat) > 0), never_done + self.ghost_tasks, 0)

    @cached_property
    def stalls(self) -> Spans:
        """Long stretches in one room or corridor, with tasks left and none completed."""
        pieces = self.stays[self.stays.ticks > STALL_TICKS].cut_at(self.tasks.at)
        return pieces[(pieces.ticks > STALL_TICKS) & self.with_tasks_left.holds(pieces.start)]

    @cached_property
    def attempts(self) -> Acts:
        """Each start of a task, lasting until it ended in any way."""
        tick = self.ticks("task_attempts")
        return Acts.of(self.seat_in("task_attempts"), tick, self.ticks("task_attempts", "end_tick") - tick)

    def completed(self, attempts: Acts) -> Mask:
        return np.asarray(self.read("task_attempts", "completed")[attempts.row] == 1)

    def abandoned(self, attempts: Acts) -> Mask:
        """Whether the seat itself gave each attempt up. One that a meeting, its death or the end cut short is not."""
        return np.asarray(~self.completed(attempts) & (self.read("task_attempts", "interrupted")[attempts.row] == 0))


def one_each(size: int, which: Indexes, seat: Indexes, fits: Mask) -> Indexes:
    """From pairs of an act's number and a seat: for each act, the first seat that fits, or NOBODY."""
    found = np.full(size, NOBODY)
    found[which[fits][::-1]] = seat[fits][::-1]
    return found


def _as_ticks(values: Any) -> Indexes:
    whole = values if values.dtype.kind == "i" else np.nan_to_num(values.astype(float))
    return np.asarray(whole.clip(0, STRIDE // 2 - 1), np.intp)
