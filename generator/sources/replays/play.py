"""Who was where, and with whom, while a game was being played.

Ticks here are on the replay's clock. No stay spans a meeting, so the length of each is in ticks of play.
"""

from bisect import bisect_right
from collections import defaultdict
from itertools import pairwise
from operator import itemgetter

from msgspec import Struct

from generator.model.timeline import CORRIDOR, Period, Stay, Timeline, periods_of_play, stays_in_play

Group = int
"""A set of seats, as bits: slot 3 is `1 << 3`. A batch makes millions of these, which as sets would be slow."""

_ARRIVAL, _LEAVING = itemgetter(0), itemgetter(1)
"""Of a stay."""


class Rules(Struct, frozen=True):
    """What the counts need to know of the game's settings. None is unknown."""

    quotas: tuple[int | None, ...]
    """The tasks that each seat was given."""
    kill_cooldown: int | None
    time_limit: int | None


class Play:
    """A timeline whose game began, arranged for questions about rooms."""

    def __init__(self, timeline: Timeline, rules: Rules) -> None:
        self.timeline = timeline
        self.rules = rules
        self.crew = [slot for slot, seat in enumerate(timeline.seats) if seat.role == "crew"]
        imposters = [slot for slot, seat in enumerate(timeline.seats) if seat.role == "imposter"]
        self.kills = timeline.kills()
        """(tick, victim), in order."""
        self.kills_by: list[list[tuple[int, int]]] = [[] for _ in timeline.seats]
        """The same, by the killer's slot."""
        for tick, victim in self.kills:
            self.kills_by[timeline.seats[victim].killer or 0].append((tick, victim))
        self.calls_by: list[list[int | None]] = [[] for _ in timeline.seats]
        """By slot, for each meeting that it called, whose body it reported; None if it pressed the button."""
        for meeting in timeline.meetings:
            if meeting.caller is not None:
                self.calls_by[meeting.caller].append(meeting.body)
        self.periods = periods_of_play(timeline.start or 0, timeline.end, [(m.tick, m.end) for m in timeline.meetings])
        """The stretches of play between meetings."""
        self.stays = [stays_in_play(seat.track, seat.tick, self.periods) for seat in timeline.seats]
        """By slot: where it was while it lived, in order."""
        self.ticks_alone, self.with_lone_crewmate = _company(self.stays, self.crew, imposters)
        """By slot: how long it was the only living player in a room, and for an imposter, the times when exactly one
        living crewmate was in its room, with that crewmate's slot."""
        self.kill_ready = {slot: self._kill_ready(slot) for slot in imposters}
        """For each imposter, the times when its kill was ready. They may span a meeting that a button called."""
        self.beside_bodies = self._beside_bodies()
        """For each crewmate, by victim, the first time that it was alive in a room with that body."""

    def _kill_ready(self, slot: int) -> list[Period]:
        """The cooldown starts with play, with the seat's own kill, and with a meeting called on a body."""
        timeline = self.timeline
        last = timeline.last_tick(slot)
        restarts = [tick for tick, _ in self.kills_by[slot]]
        restarts += [meeting.tick for meeting in timeline.meetings if meeting.body is not None and meeting.tick < last]
        return [
            (ready, end)
            for restart, end in pairwise([timeline.start or 0, *sorted(restarts), last])
            if (ready := self._after_playing(restart, self.rules.kill_cooldown or 0)) < end
        ]

    def _beside_bodies(self) -> dict[int, dict[int, Period]]:
        """A body lies until the next meeting."""
        found: dict[int, dict[int, Period]] = {slot: {} for slot in self.crew}
        for killed, victim in self.kills:
            if (name := self.timeline.seats[victim].room) is None or not killed:
                continue
            room, cleared = self.timeline.rooms.index(name), self.next_stop(killed)
            for slot in self.crew:
                stays = self.stays[slot]
                for arrived, left, where in stays[bisect_right(stays, killed, key=_LEAVING) :]:
                    if arrived >= cleared:
                        break
                    if where == room:
                        found[slot][victim] = max(arrived, killed), left
                        break
        return found

    def room_name(self, room: int) -> str | None:
        """None for a corridor."""
        return None if room == CORRIDOR else self.timeline.rooms[room]

    def stay_at(self, slot: int, tick: int) -> Stay:
        """The seat's latest stay to have begun by this tick."""
        index = bisect_right(self.stays[slot], tick, key=_ARRIVAL)
        return self.stays[slot][index - 1] if index else (tick, tick, CORRIDOR)

    def next_stop(self, tick: int) -> int:
        """When play next stops, for a meeting or for good."""
        return next((end for _, end in self.periods if end >= tick), tick)

    def _after_playing(self, tick: int, ticks: int) -> int:
        """The tick at which `ticks` of play have passed since `tick`; the game's end if they never do."""
        for first, end in self.periods:
            if end > tick:
                first = max(first, tick)
                if first + ticks < end:
                    return first + ticks
                ticks -= end - first
        return self.timeline.end


def _doors(stays: list[list[Stay]]) -> dict[int, dict[int, Group]]:
    """For each room and tick, the seats that came or went."""
    doors: dict[int, dict[int, Group]] = defaultdict(dict)
    for slot, own in enumerate(stays):
        seat = 1 << slot
        for first, end, room in own:
            if room != CORRIDOR:
                door = doors[room]
                door[first] = door.get(first, 0) ^ seat
                door[end] = door.get(end, 0) ^ seat
    return doors


def _company(
    stays: list[list[Stay]], crew: list[int], imposters: list[int]
) -> tuple[list[int], dict[int, list[tuple[Stay, int]]]]:
    """Goes through each room's comings and goings in order, noting who is there between one and the next."""
    all_crew, all_imposters = (sum([1 << slot for slot in side]) for side in (crew, imposters))
    ticks_alone = {1 << slot: 0 for slot in range(len(stays))}
    with_lone_crewmate: dict[int, list[tuple[Stay, int]]] = {slot: [] for slot in imposters}
    for room, door in _doors(stays).items():
        present = since = 0
        for tick in sorted(door):
            if present in ticks_alone:
                ticks_alone[present] += tick - since
            elif present & all_imposters and (present & all_crew).bit_count() == 1:
                for slot in imposters:
                    if present & 1 << slot:
                        with_lone_crewmate[slot].append(((since, tick, room), (present & all_crew).bit_length() - 1))
            present ^= door[tick]
            since = tick
    return list(ticks_alone.values()), with_lone_crewmate
