"""Event rows to a timeline. Memory is bounded by the seats and the limits, not by the file."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from generator import limits
from generator.errors import BadFile
from generator.model.episode import ROLE_OF, Episode, Setting, Source, is_rule, stated_quota
from generator.model.thinning import pack, within_memory
from generator.model.timeline import CORRIDOR, Fate, GameMap, Meeting, Role, Room, SeatStory, Timeline, Vote
from generator.sources.replays.counting import with_counts
from generator.sources.replays.ending import ending
from generator.sources.replays.event_rows import Value, read_rows
from generator.sources.replays.play import Rules

_NO_VALUE = Value()
_NOTHING_KNOWN = Episode(Source("", "", None, None), "", "no_results")
_ROLES: dict[str | None, Role] = {"crew": "crew", "imposter": "imposter"}
_CHAT_LINES, _CHAT_LENGTH, _SCORE_REASONS = 12, 200, 12


class Events(Struct, frozen=True):
    timeline: Timeline
    game_map: GameMap | None
    settings: Mapping[str, Setting]
    names: tuple[str | None, ...]
    """Display names, for an episode that has nothing but events."""


@dataclass(slots=True)
class _Seat:
    fate: Fate | None = None
    role: Role | None = None
    color: str | None = None
    name: str | None = None
    tick: int | None = None
    killer: int | None = None
    room: str | None = None
    quota: int | None = None
    chats: int = 0
    score: dict[str, int] = field(default_factory=dict)
    tasks: list[int] = field(default_factory=list)
    moves: list[tuple[int, int]] = field(default_factory=list)


@dataclass(slots=True)
class _Meeting:
    tick: int
    end: int | None = None
    caller: int | None = None
    body: int | None = None
    ejected: int | None = None
    votes: dict[int, Vote] = field(default_factory=dict)
    chat: list[tuple[int, str]] = field(default_factory=list)
    cast: dict[int, int] = field(default_factory=dict)


def read_events(path: str, episode: Episode = _NOTHING_KNOWN, content: bytes | None = None) -> Events:
    """The episode's events. What its other files say of seats, roles and settings fills in for old, sparser events.

    They are read from the file at `path`, unless their `content` is given. Messages name `path` either way.
    """
    game = _Game(path, episode)
    handlers = game.handlers()
    for row in chain.from_iterable(read_rows(path, handlers, content)):
        # After the game is over, a player who quits shifts the expander's indexes, and it invents rows.
        if game.over is not None and row.ts > game.over and not row.key.startswith("trace_"):
            continue
        game.last = row.ts
        if handler := handlers.get(row.key):
            handler(row.ts, -1 if row.player is None else row.player, row.value or _NO_VALUE)
            if row.key == "trace_complete":  # a second run, appended to the file, would count every score twice
                break
    if game.last is None:
        raise BadFile(path, "has no events")
    return game.finish()


class _Game:
    def __init__(self, path: str, episode: Episode) -> None:
        self.path = path
        self.episode = episode
        self.size = len(episode.policies)
        self.seats = [_Seat() for _ in range(self.size)]
        self.winner: Role | None = None
        self.meetings: list[_Meeting] = []
        self.rooms: dict[str, int] = {}
        self.game_map: GameMap | None = None
        self.settings: dict[str, Setting] = {}
        self.start: int | None = None
        self.over: int | None = None
        self.last: int | None = None
        self.complete = self.hash_failed = False
        self.kept = self.moves = 0

    def handlers(self) -> dict[str, Callable[[int, int, Value], None]]:
        return {
            "episode_metadata": self.metadata,
            "map_geometry": self.geometry,
            "player_joined": self.player,
            "player_manifest": self.player,
            "phase": self.phase,
            "kill": self.kill,
            "body": self.body,
            "entered_room": self.enter,
            "left_room": self.leave,
            "completed_task": self.task,
            "died": self.ejection,
            "vote_called_body": self.call,
            "vote_called_button": self.call,
            "vote_cast": self.vote,
            "chat": self.chat,
            "score": self.score,
            "trace_warning": self.warning,
            "trace_complete": self.ending,
        }

    def seat(self, slot: int | None) -> _Seat:
        if slot is None or slot < 0:
            raise BadFile(self.path, f"has an event at tick {self.last} that names no seat")
        if slot >= len(self.seats):
            if self.size:
                raise BadFile(self.path, f"names seat {slot}, but the episode has {self.size} seats")
            self.seats += [_Seat() for _ in range(slot + 1 - len(self.seats))]
        return self.seats[slot]

    def actor(self, slot: int, value: Value) -> _Seat:
        seat = self.seat(slot)
        # Older files have no manifest, and before play `actor_role` says crew for everyone.
        if seat.role is None and self.start is not None:
            seat.role = _ROLES.get(value.actor_role)
        return seat

    def keep_one(self) -> None:
        self.kept += 1
        if self.kept > limits.GAME_EVENTS:
            raise BadFile(self.path, f"has more than the limit of {limits.GAME_EVENTS:,} tasks, votes and meetings")

    def meeting(self, tick: int) -> _Meeting:
        if not self.meetings or self.meetings[-1].end is not None:
            self.keep_one()
            self.meetings.append(_Meeting(tick))
        return self.meetings[-1]

    def metadata(self, tick: int, slot: int, value: Value) -> None:
        # Named as in a game config, so that the two sources compare.
        self.settings = {
            re.sub("_(.)", lambda match: match[1].upper(), key): float(setting)
            for key, setting in (value.config or {}).items()
            if isinstance(setting, int | float) and abs(setting) < 1e15 and is_rule(key)
        }

    def geometry(self, tick: int, slot: int, value: Value) -> None:
        if value.width and value.height and value.rooms:
            rooms = tuple(Room(r.name, int(r.x), int(r.y), int(r.w), int(r.h)) for r in value.rooms)
            self.game_map = GameMap(max(1, int(value.width)), max(1, int(value.height)), rooms)

    def player(self, tick: int, slot: int, value: Value) -> None:
        seat = self.seat(slot)
        color, bracket, name = (value.label or "").partition("(")
        if bracket:
            seat.color, seat.name = color[:20], name.removesuffix(")")[:100]
        seat.role = _ROLES.get(value.role, seat.role)
        if value.assigned_tasks:
            seat.quota = len(value.assigned_tasks)

    def phase(self, tick: int, slot: int, value: Value) -> None:
        if value.phase in ("MeetingCall", "Voting"):
            self.meeting(tick)
        elif value.phase == "VoteResult":
            meeting = self.meeting(tick)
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

    def kill(self, tick: int, slot: int, value: Value) -> None:
        self.actor(slot, value)
        victim = self.seat(value.victim_slot)
        victim.fate, victim.tick, victim.killer = "killed", tick, slot
        # The `body` row is no guide: in a corridor it names the nearest room.
        room = victim.moves[-1][1] if victim.moves else CORRIDOR
        victim.room = None if room == CORRIDOR else list(self.rooms)[room]

    def body(self, tick: int, slot: int, value: Value) -> None:
        self.actor(slot, value)

    def ejection(self, tick: int, slot: int, value: Value) -> None:
        """Only an ejection gives `died`. It follows the row that ended the meeting, which may be GameOver."""
        seat = self.actor(slot, value)
        if seat.fate is None and self.meetings:
            seat.fate, seat.tick = "ejected", tick
            self.meetings[-1].ejected = slot

    def call(self, tick: int, slot: int, value: Value) -> None:
        self.actor(slot, value)
        if value.body_owner_slot is not None:
            self.seat(value.body_owner_slot)
        meeting = self.meeting(tick)
        meeting.caller, meeting.body = slot, value.body_owner_slot

    def vote(self, tick: int, slot: int, value: Value) -> None:
        self.actor(slot, value)
        if value.target_slot is not None:
            self.seat(value.target_slot)
        meeting = self.meeting(tick)
        if slot not in meeting.votes:
            self.keep_one()
        meeting.votes[slot] = "skip" if value.target_slot is None else value.target_slot
        meeting.cast[slot] = tick

    def chat(self, tick: int, slot: int, value: Value) -> None:
        self.actor(slot, value).chats += 1
        if self.meetings and len(self.meetings[-1].chat) < _CHAT_LINES:
            self.meetings[-1].chat.append((slot, (value.text or "")[:_CHAT_LENGTH]))

    def score(self, tick: int, slot: int, value: Value) -> None:
        seat = self.actor(slot, value)
        score = seat.score
        reason = value.reason or "other"
        if reason not in score and len(score) >= _SCORE_REASONS:
            reason = "other"
        score[reason] = score.get(reason, 0) + int(value.amount or 0)

    def task(self, tick: int, slot: int, value: Value) -> None:
        self.keep_one()
        self.actor(slot, value).tasks.append(tick)

    def enter(self, tick: int, slot: int, value: Value) -> None:
        room = self.rooms.get(value.room or "", CORRIDOR)
        if room == CORRIDOR and value.room and len(self.rooms) < limits.ROOMS:
            room = self.rooms[value.room] = len(self.rooms)
        self.move(self.actor(slot, value), tick, room)

    def leave(self, tick: int, slot: int, value: Value) -> None:
        seat = self.actor(slot, value)
        if seat.moves and seat.moves[-1][1] == self.rooms.get(value.room or ""):
            self.move(seat, tick, CORRIDOR)

    def move(self, seat: _Seat, tick: int, room: int) -> None:
        if seat.fate is not None:  # a ghost
            return
        if seat.moves and seat.moves[-1][0] >= tick:
            tick = seat.moves.pop()[0]
        seat.moves.append((tick, room))
        self.moves += 1
        if self.moves > limits.GAME_MOVES:
            raise BadFile(self.path, f"has more than the limit of {limits.GAME_MOVES:,} moves between rooms")

    def warning(self, tick: int, slot: int, value: Value) -> None:
        self.hash_failed = True

    def ending(self, tick: int, slot: int, value: Value) -> None:
        self.complete = bool(value.complete)
        self.winner = _ROLES.get(value.outcome)

    def take_roles(self) -> None:
        """A clean episode's results know every role, and show when the events are another game's."""
        for seat, letter in zip(self.seats, self.episode.roles, strict=True):
            if seat.role not in (None, ROLE_OF[letter]):
                raise BadFile(self.path, "gives other roles than results.json, so it is not this game's")
            seat.role = ROLE_OF[letter]

    def rules(self) -> Rules:
        settings = {**self.episode.settings, **self.settings}
        quota = stated_quota(self.settings) or self.episode.tasks_per_player
        cooldown, limit = settings.get("killCooldownTicks"), settings.get("maxTicks")
        return Rules(
            tuple(seat.quota or quota for seat in self.seats),
            int(cooldown) if isinstance(cooldown, float | int) and cooldown >= 0 else None,
            int(limit) if isinstance(limit, float | int) and limit > 0 else None,
        )

    def finish(self) -> Events:
        if self.episode.cause is None:
            self.take_roles()
        complete = self.complete and self.over is not None and not self.hash_failed
        end = self.over if self.over is not None else self.last or 0
        alive: Fate = "survived" if complete and self.start is not None else "unknown"
        seats = tuple(
            SeatStory(
                s.fate or alive,
                s.role,
                s.color,
                s.tick,
                s.killer,
                s.room,
                s.score,
                s.chats,
                tuple(s.tasks),
                pack(s.moves),
            )
            for s in self.seats
        )
        meetings = tuple(
            Meeting(
                m.tick,
                end if m.end is None else m.end,
                m.caller,
                m.body,
                m.ejected,
                m.end is not None,
                tuple(m.votes.items()),
                tuple(m.chat),
                tuple(m.cast.items()),
            )
            for m in self.meetings
        )
        timeline = Timeline(complete, self.start, end, seats, meetings, tuple(self.rooms), self.hash_failed)
        if self.start is not None:
            rules = self.rules()
            # Older files name no outcome, but every winner has a score for it.
            winner = self.winner or next((seat.role for seat in seats if "winning" in seat.score), None)
            timeline = replace(with_counts(timeline, rules), ended_by=ending(timeline, rules, winner))
        timeline = within_memory(timeline)
        return Events(timeline, self.game_map, self.settings, tuple(seat.name for seat in self.seats))
