"""Event rows to a timeline. Memory is bounded by the seats and the limits, not by the file."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from sys import intern

from msgspec import Struct
from msgspec.structs import replace

from generator import limits
from generator.errors import BadFile
from generator.model.episode import ROLE_OF, Episode, Setting, Source, is_rule, stated_quota
from generator.model.thinning import within_memory
from generator.model.timeline import CORRIDOR, Fate, GameMap, Meeting, Role, Room, SeatStory, Timeline, Vote
from generator.sources.replays.chat import safe_chat
from generator.sources.replays.counting import with_counts
from generator.sources.replays.ending import ending
from generator.sources.replays.event_rows import RoomValue, Row, Value, read_rows
from generator.sources.replays.play import Rules

_NO_VALUE = Value()
_NOTHING_KNOWN = Episode(Source("", "", None, None), "", "no_results")
_ROLES: dict[str | None, Role] = {"crew": "crew", "imposter": "imposter"}
_CHAT_LINES = 12
"""Kept from one meeting."""
_SCORE_REASONS = 12
"""Kept apart for one seat. Any further ones are added up as "other"."""


class Events(Struct, frozen=True):
    """All that one game's events say."""

    timeline: Timeline
    game_map: GameMap | None
    settings: Mapping[str, Setting]
    names: tuple[str | None, ...]
    """Each seat's display name."""
    joined: tuple[bool, ...]
    """Whether each seat ever connected."""
    winner: Role | None
    drawn: bool
    """They say that nobody won. Older events name no outcome, and so never say this."""


def read_events(path: str, episode: Episode = _NOTHING_KNOWN, content: bytes | None = None) -> Events:
    """The episode's events. What its other files say of seats, roles and settings fills in for old, sparser events.

    They are read from the file at `path`, unless their `content` is given. Messages name `path` either way.
    """
    game = _Game(path, episode)
    for rows in read_rows(path, _HANDLERS, content):
        if not game.take(rows):
            break
    if game.last_tick is None:
        raise BadFile(path, "has no events")
    return game.finish()


@dataclass(slots=True)
class _Seat:
    """A `SeatStory` in the making."""

    fate: Fate | None = None
    role: Role | None = None
    color: str | None = None
    name: str | None = None
    joined: bool = False
    death_tick: int | None = None
    killer: int | None = None
    death_room: str | None = None
    quota: int | None = None
    chats: int = 0
    score: dict[str, int] = field(default_factory=dict)
    tasks: list[int] = field(default_factory=list)
    track: list[int] = field(default_factory=list)
    last_move_tick: int = 0

    def story(self, fate_if_alive: Fate) -> SeatStory:
        return SeatStory(
            self.fate or fate_if_alive,
            self.role,
            self.color,
            self.death_tick,
            self.killer,
            self.death_room,
            {intern(reason): points for reason, points in self.score.items()},
            self.chats,
            tuple(self.tasks),
            tuple(self.track),
        )


@dataclass(slots=True)
class _Meeting:
    """A `Meeting` in the making."""

    tick: int
    end: int | None = None
    caller: int | None = None
    body: int | None = None
    ejected: int | None = None
    votes: dict[int, Vote] = field(default_factory=dict)
    chat: list[tuple[int, str]] = field(default_factory=list)
    cast: dict[int, int] = field(default_factory=dict)

    def meeting(self, last_tick: int) -> Meeting:
        return Meeting(
            self.tick,
            last_tick if self.end is None else self.end,
            self.caller,
            self.body,
            self.ejected,
            self.end is not None,
            tuple(self.votes.items()),
            tuple(self.chat),
            tuple(self.cast.items()),
        )


class _Game:
    """The state of a game as its rows arrive. Each `on_` method takes one row's tick, slot and value."""

    def __init__(self, path: str, episode: Episode) -> None:
        self.path = path
        self.episode = episode
        self.seats = [_Seat() for _ in episode.policies]
        self.by_slot: dict[int, _Seat] = dict(enumerate(self.seats))
        self.meetings: list[_Meeting] = []
        self.rooms: dict[str | None, int] = {}
        self.game_map: GameMap | None = None
        self.settings: dict[str, Setting] = {}
        self.start: int | None = None
        self.over: int | None = None
        self.last_tick: int | None = None
        self.outcome: str | None = None
        self.complete = self.hash_failed = False

    def take(self, rows: Iterable[Row]) -> bool:
        """Apply these rows. False after the last row of the trace: a second run may be appended to the file."""
        key = None
        for row in rows:
            key, tick = row.key, row.ts
            # After the game is over, a player who quits shifts the expander's indexes, and it invents rows.
            if self.over is not None and tick > self.over and not key.startswith("trace_"):
                continue
            self.last_tick = tick
            if key in _HANDLERS:
                _HANDLERS[key](self, tick, -1 if row.player is None else row.player, row.value or _NO_VALUE)
                if key == "trace_complete":
                    break
        self.check_limits()
        return key != "trace_complete"

    def check_limits(self) -> None:
        votes = sum([1 + len(meeting.votes) for meeting in self.meetings])
        if votes + sum([len(seat.tasks) for seat in self.seats]) > limits.GAME_EVENTS:
            raise BadFile(self.path, f"has more than the limit of {limits.GAME_EVENTS:,} tasks, votes and meetings")
        if sum([len(seat.track) for seat in self.seats]) > 2 * limits.GAME_MOVES:
            raise BadFile(self.path, f"has more than the limit of {limits.GAME_MOVES:,} moves between rooms")

    def seat(self, slot: int | None) -> _Seat:
        """The seat in this slot. Only results fix the number of seats; without them the events may add some."""
        if slot is None or slot < 0:
            raise BadFile(self.path, f"has an event at tick {self.last_tick} that names no seat")
        if slot >= len(self.seats):
            if self.episode.roles:
                raise BadFile(self.path, f"names seat {slot}, but the episode has {len(self.seats)} seats")
            self.seats += [_Seat() for _ in range(slot + 1 - len(self.seats))]
            self.by_slot = dict(enumerate(self.seats))
        return self.seats[slot]

    def actor(self, slot: int, value: Value) -> _Seat:
        """The seat that a row is about. Older files have no manifest, so its role is taken from the row."""
        seat = self.by_slot.get(slot) or self.seat(slot)
        if seat.role is None and self.start is not None:  # before play, `actor_role` says crew for everyone
            seat.role = _ROLES.get(value.actor_role)
        return seat

    def open_meeting(self, tick: int) -> _Meeting:
        """The meeting under way, or else a new one."""
        if not self.meetings or self.meetings[-1].end is not None:
            self.meetings.append(_Meeting(tick))
        return self.meetings[-1]

    def on_metadata(self, tick: int, slot: int, value: Value) -> None:
        self.settings = {
            name: float(setting)
            for key, setting in (value.config or {}).items()
            if isinstance(setting, (int, float)) and abs(setting) < 1e15 and (name := _setting_name(key))
        }

    def on_geometry(self, tick: int, slot: int, value: Value) -> None:
        if value.width and value.height and value.rooms:
            self.game_map = _game_map(value.width, value.height, value.rooms)

    def on_player(self, tick: int, slot: int, value: Value) -> None:
        seat = self.seat(slot)
        seat.joined = True
        color, bracket, name = (value.label or "").partition("(")
        if bracket:
            seat.color, seat.name = intern(color[:20]), name.removesuffix(")")[: limits.NAME_LENGTH]
        seat.role = _ROLES.get(value.role, seat.role)
        if value.assigned_tasks:
            seat.quota = len(value.assigned_tasks)

    def on_phase(self, tick: int, slot: int, value: Value) -> None:
        if value.phase in ("MeetingCall", "Voting"):
            self.open_meeting(tick)
        elif value.phase == "VoteResult":
            meeting = self.open_meeting(tick)
            for voter, seat in enumerate(self.seats):
                if seat.fate is None and voter not in meeting.votes:  # a non-voter has no row
                    meeting.votes[voter], meeting.cast[voter] = "timeout", tick
        elif value.phase in ("Playing", "GameOver"):
            if self.meetings and self.meetings[-1].end is None:
                self.meetings[-1].end = tick
            if value.phase == "GameOver":
                self.over = tick
            elif self.start is None:
                self.start = tick

    def on_kill(self, tick: int, slot: int, value: Value) -> None:
        self.actor(slot, value)
        victim = self.seat(value.victim_slot)
        victim.fate, victim.death_tick, victim.killer = "killed", tick, slot
        # The `body` row is no guide: in a corridor it names the nearest room.
        room = victim.track[-1] if victim.track else CORRIDOR
        victim.death_room = None if room == CORRIDOR else list(self.rooms)[room]

    def on_body(self, tick: int, slot: int, value: Value) -> None:
        self.actor(slot, value)

    def on_ejection(self, tick: int, slot: int, value: Value) -> None:
        """Only an ejection gives `died`. It follows the row that ended the meeting, which may be GameOver."""
        seat = self.actor(slot, value)
        if seat.fate is None and self.meetings:
            seat.fate, seat.death_tick = "ejected", tick
            self.meetings[-1].ejected = slot

    def on_call(self, tick: int, slot: int, value: Value) -> None:
        self.actor(slot, value)
        if value.body_owner_slot is not None:
            self.seat(value.body_owner_slot)
        meeting = self.open_meeting(tick)
        meeting.caller, meeting.body = slot, value.body_owner_slot

    def on_vote(self, tick: int, slot: int, value: Value) -> None:
        self.actor(slot, value)
        if value.target_slot is not None:
            self.seat(value.target_slot)
        meeting = self.open_meeting(tick)
        meeting.votes[slot] = "skip" if value.target_slot is None else value.target_slot
        meeting.cast[slot] = tick

    def on_chat(self, tick: int, slot: int, value: Value) -> None:
        self.actor(slot, value).chats += 1
        if self.meetings and len(self.meetings[-1].chat) < _CHAT_LINES:
            self.meetings[-1].chat.append((slot, safe_chat(value.text or "")))

    def on_score(self, tick: int, slot: int, value: Value) -> None:
        score = self.actor(slot, value).score
        reason = value.reason or "other"
        if reason not in score and len(score) >= _SCORE_REASONS:
            reason = "other"
        score[reason] = score.get(reason, 0) + int(value.amount or 0)

    def on_task(self, tick: int, slot: int, value: Value) -> None:
        self.actor(slot, value).tasks.append(tick)

    def on_enter(self, tick: int, slot: int, value: Value) -> None:
        seat = self.actor(slot, value)
        if value.room not in self.rooms and value.room and len(self.rooms) < limits.ROOMS:
            self.rooms[intern(value.room)] = len(self.rooms)
        if seat.fate is None:  # ghosts are not tracked
            _move(seat, tick, self.rooms.get(value.room, CORRIDOR))

    def on_leave(self, tick: int, slot: int, value: Value) -> None:
        seat = self.actor(slot, value)
        if seat.fate is None and seat.track and seat.track[-1] == self.rooms.get(value.room):
            _move(seat, tick, CORRIDOR)

    def on_warning(self, tick: int, slot: int, value: Value) -> None:
        self.hash_failed = True

    def on_last_row(self, tick: int, slot: int, value: Value) -> None:
        self.complete, self.outcome = bool(value.complete), value.outcome

    def rules(self) -> Rules:
        """The events' own settings count first, then the episode's."""
        settings = {**self.episode.settings, **self.settings}
        quota = stated_quota(self.settings) or self.episode.tasks_per_player
        cooldown, limit = settings.get("killCooldownTicks"), settings.get("maxTicks")
        return Rules(
            tuple([seat.quota or quota for seat in self.seats]),
            int(cooldown) if isinstance(cooldown, float | int) and cooldown >= 0 else None,
            int(limit) if isinstance(limit, float | int) and limit > 0 else None,
        )

    def finish(self) -> Events:
        if self.episode.cause is None:  # a clean episode knows every role
            for seat, letter in zip(self.seats, self.episode.roles, strict=True):
                seat.role = seat.role or ROLE_OF[letter]
        complete = self.complete and self.over is not None and not self.hash_failed
        end = self.over if self.over is not None else self.last_tick or 0
        fate_if_alive: Fate = "survived" if complete and self.start is not None else "unknown"
        seats = tuple([seat.story(fate_if_alive) for seat in self.seats])
        meetings = tuple([meeting.meeting(end) for meeting in self.meetings])
        timeline = Timeline(
            complete, self.start, end, seats, meetings, tuple(filter(None, self.rooms)), self.hash_failed
        )
        # Older files name no outcome, but every winner has a score for it.
        winner = _ROLES.get(self.outcome) or next((seat.role for seat in seats if "winning" in seat.score), None)
        if self.start is not None:
            rules = self.rules()
            timeline = replace(with_counts(timeline, rules), ended_by=ending(timeline, rules, winner))
        return Events(
            within_memory(timeline),
            self.game_map,
            self.settings,
            tuple([seat.name for seat in self.seats]),
            tuple([seat.joined for seat in self.seats]),
            winner,
            self.outcome == "draw",
        )


_HANDLERS: dict[str, Callable[[_Game, int, int, Value], None]] = {
    "episode_metadata": _Game.on_metadata,
    "map_geometry": _Game.on_geometry,
    "player_joined": _Game.on_player,
    "player_manifest": _Game.on_player,
    "phase": _Game.on_phase,
    "kill": _Game.on_kill,
    "body": _Game.on_body,
    "entered_room": _Game.on_enter,
    "left_room": _Game.on_leave,
    "completed_task": _Game.on_task,
    "died": _Game.on_ejection,
    "vote_called_body": _Game.on_call,
    "vote_called_button": _Game.on_call,
    "vote_cast": _Game.on_vote,
    "chat": _Game.on_chat,
    "score": _Game.on_score,
    "trace_warning": _Game.on_warning,
    "trace_complete": _Game.on_last_row,
}
"""By a row's key. Rows of any other kind are ignored."""


def _move(seat: _Seat, tick: int, room: int) -> None:
    """Of several moves on one tick, as when a meeting ends, the last counts."""
    if tick > seat.last_move_tick or not seat.track:
        seat.track += tick - seat.last_move_tick, room
        seat.last_move_tick = tick
    else:
        seat.track[-1] = room


@lru_cache(maxsize=256)
def _setting_name(key: str) -> str | None:
    """A rule's name as in a game config, so that the two sources compare. None for a key that is no rule."""
    return re.sub("_(.)", lambda match: match[1].upper(), key) if is_rule(key) else None


@lru_cache(maxsize=16)
def _game_map(width: float, height: float, rooms: tuple[RoomValue, ...]) -> GameMap:
    """Cached, so that the games of a batch share one object."""
    whole = tuple(Room(room.name, int(room.x), int(room.y), int(room.w), int(room.h)) for room in rooms)
    return GameMap(max(1, int(width)), max(1, int(height)), whole)
