"""Reads a game from its event rows. Memory is bounded by the seats and the limits, not by the file."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from sys import intern
from typing import Any

from generator import limits
from generator.errors import BadFile
from generator.model.episode import ROLE_OF, Episode, Setting, Source, is_rule, stated_quota
from generator.model.timeline import GameMap, Point, Role, Room
from generator.sources.replays import event_rows as rows
from generator.sources.replays.chat import safe_chat
from generator.sources.replays.ending import ending
from generator.sources.replays.game_state import CORRIDOR, Attempt, Events, Meeting, Seat
from generator.sources.replays.snapshots import Snapshots

_NOTHING_KNOWN = Episode(Source("", "", None, None), "", "no_results")
_ROLES: dict[str | None, Role] = {"crew": "crew", "imposter": "imposter"}
_CHAT_LINES = 100
"""Kept from one meeting. The game itself writes only the first six."""
_SCORE_REASONS = 12
"""Kept apart for one seat. Any further ones are added up as "other"."""


def read_events(path: str, episode: Episode = _NOTHING_KNOWN, content: bytes | None = None) -> Events:
    """The episode's events. What its other files say of seats, roles and settings fills in for old, sparser events.

    They are read from the file at `path`, unless their `content` is given. Messages name `path` either way.
    """
    game = _Game(path, episode)
    for chunk in rows.read_rows(path, content):
        game.take(chunk)
        if game.trace_ended:
            break
    if game.last_tick is None:
        raise BadFile(path, "has no events")
    return game.finish()


class _Game:
    """The state of a game as its rows arrive. Each `on_` method takes one kind of row."""

    def __init__(self, path: str, episode: Episode) -> None:
        self.path = path
        self.episode = episode
        self.seats = [Seat(slot) for slot in range(len(episode.policies))]
        self.with_role: dict[int | None, Seat] = {}
        """By slot, the seats that `actor` has settled. The commonest rows look here first, which saves a call."""
        self.meetings: list[Meeting] = []
        self.rooms: dict[str | None, int] = {}
        self.game_map: GameMap | None = None
        self.settings: dict[str, Setting] = {}
        self.start: int | None = None
        self.snapshots = Snapshots()
        self.snapshot_problem: str | None = None
        self.over: int | None = None
        self.last_tick: int | None = None
        self.outcome: str | None = None
        self.complete = self.hash_failed = self.trace_ended = False
        self.has_stopped = False
        """The game is over, or the trace has ended."""

    def take(self, chunk: Sequence[rows.Row]) -> None:
        """Apply these rows, which come after all that were taken before."""
        for row in chunk:
            if self.has_stopped and not self.still_counts(row):
                continue
            if handle := _HANDLERS.get(type(row)):
                handle(self, row)
        if chunk and not self.trace_ended:
            in_order = (row.ts for row in reversed(chunk) if not isinstance(row, rows.PlayerSeen | rows.OddSnapshot))
            self.last_tick = next(in_order, self.last_tick)
        self.check_limits()

    def still_counts(self, row: rows.Row) -> bool:
        """Whether a row that follows the end of the game, or of the trace, is to be taken."""
        if self.trace_ended:  # a second run may have been appended to the file
            return False
        # After the game is over, a player who quits shifts the expander's indexes, and it invents rows.
        return row.ts <= (self.over or 0) or isinstance(row, rows.HashFailed | rows.TraceEnd)

    def check_limits(self) -> None:
        votes = sum([1 + len(meeting.votes) for meeting in self.meetings])
        if votes + sum([len(seat.tasks) for seat in self.seats]) > limits.GAME_EVENTS:
            raise BadFile(self.path, f"has more than the limit of {limits.GAME_EVENTS:,} tasks, votes and meetings")
        if sum([len(seat.move_ticks) - 1 for seat in self.seats]) > limits.GAME_MOVES:
            raise BadFile(self.path, f"has more than the limit of {limits.GAME_MOVES:,} moves between rooms")
        if sum([len(seat.attempts) for seat in self.seats]) > limits.GAME_ROWS:
            raise BadFile(self.path, f"has more than the limit of {limits.GAME_ROWS:,} starts of a task")
        if self.snapshots.size > limits.GAME_ROWS:
            self.snapshot_problem = f"has more than the limit of {limits.GAME_ROWS:,} positions or sightings"
            self.snapshots = Snapshots()

    def seat(self, slot: int | None, row: rows.Row) -> Seat:
        """The seat in this slot. Only results fix the number of seats; without them the events may add some."""
        if slot is None or slot < 0:
            raise BadFile(self.path, f"has an event at tick {row.ts} that names no seat")
        if slot >= len(self.seats):
            if self.episode.roles:
                raise BadFile(self.path, f"names seat {slot}, but the episode has {len(self.seats)} seats")
            self.seats += [Seat(new) for new in range(len(self.seats), slot + 1)]
        return self.seats[slot]

    def actor(self, row: rows.ActorRow) -> Seat:
        """The seat that a row is about. Older files have no manifest, so its role is taken from the row."""
        seat = self.seat(row.player, row)
        if seat.role is None and self.start is not None:  # before play, `actor_role` says crew for everyone
            seat.role = _ROLES.get(row.value.actor_role)
        if seat.role:
            self.with_role[row.player] = seat
        return seat

    def new_room(self, name: str | None) -> int:
        """Give a room its index. One with no name, or past the limit, counts as a corridor."""
        if not name or len(self.rooms) >= limits.ROOMS:
            return CORRIDOR
        return self.rooms.setdefault(intern(name), len(self.rooms))

    def open_meeting(self, tick: int) -> Meeting:
        """The meeting under way, or else a new one."""
        if not self.meetings or self.meetings[-1].end is not None:
            self.meetings.append(Meeting(tick))
            self.snapshots.last_meeting = tick
        return self.meetings[-1]

    def on_metadata(self, row: rows.Metadata) -> None:
        if row.value.snapshot_every_ticks:
            self.snapshots.taken_every(row.value.snapshot_every_ticks)
        self.settings = {}
        for key, setting in (row.value.config or {}).items():
            if (name := _setting_name(key)) and (number := _number(setting)) is not None:
                self.settings[name] = number

    def on_geometry(self, row: rows.Geometry) -> None:
        if row.value.width and row.value.height and row.value.rooms:
            self.game_map = _game_map(row.value)

    def on_player(self, row: rows.Joined) -> None:
        seat = self.seat(row.player, row)
        seat.joined = True
        color, bracket, name = (row.value.label or "").partition("(")
        if bracket:
            seat.color, seat.name = intern(color[:20]), name.removesuffix(")")[: limits.NAME_LENGTH]
        seat.role = _ROLES.get(row.value.role, seat.role)
        if row.value.assigned_tasks:
            seat.tasks_given = len(row.value.assigned_tasks)

    def on_phase(self, row: rows.Phase) -> None:
        if row.value.phase in ("MeetingCall", "Voting"):
            self.open_meeting(row.ts)
        elif row.value.phase == "VoteResult":
            meeting = self.open_meeting(row.ts)
            for voter, seat in enumerate(self.seats):
                if seat.fate is None and voter not in meeting.votes:  # a non-voter has no row
                    meeting.votes[voter] = "timeout"
        elif row.value.phase in ("Playing", "GameOver"):
            if self.meetings and self.meetings[-1].end is None:
                self.meetings[-1].end = row.ts
            if row.value.phase == "GameOver":
                self.over, self.has_stopped = row.ts, True
            elif self.start is None:
                self.start = row.ts

    def on_kill(self, row: rows.Kill) -> None:
        killer = self.actor(row)
        victim = self.seat(row.value.victim_slot, row)
        victim.fate, victim.death_tick, victim.killer = "killed", row.ts, killer.slot
        # The `body` row is no guide: in a corridor it names the nearest room.
        victim.death_room = None if victim.rooms[-1] == CORRIDOR else list(self.rooms)[victim.rooms[-1]]
        victim.body = self.snapshots.place_of(victim.slot)

    def on_ejection(self, row: rows.Died) -> None:
        """Only an ejection gives `died`. It follows the row that ended the meeting, which may be GameOver."""
        seat = self.actor(row)
        if seat.fate is None and self.meetings:
            seat.fate, seat.death_tick = "ejected", row.ts
            self.meetings[-1].ejected = seat.slot

    def on_call(self, row: rows.ButtonPressed) -> None:
        caller = self.actor(row)
        if row.value.body_owner_slot is not None:
            self.seat(row.value.body_owner_slot, row)
        meeting = self.open_meeting(row.ts)
        meeting.caller, meeting.body = caller.slot, row.value.body_owner_slot
        meeting.place = self.snapshots.place_of(caller.slot)

    def on_vote(self, row: rows.VoteCast) -> None:
        voter = self.actor(row).slot
        if row.value.target_slot is not None:
            self.seat(row.value.target_slot, row)
        meeting = self.open_meeting(row.ts)
        meeting.votes[voter] = "skip" if row.value.target_slot is None else row.value.target_slot
        meeting.vote_ticks[voter] = row.ts

    def on_chat(self, row: rows.Chat) -> None:
        speaker = self.actor(row)
        if self.meetings and len(self.meetings[-1].chat) < _CHAT_LINES:
            self.meetings[-1].chat.append((row.ts, speaker.slot, safe_chat(row.value.text or "")))

    def on_score(self, row: rows.Score) -> None:
        score = (self.with_role.get(row.player) or self.actor(row)).score
        reason = row.value.reason or "other"
        if reason not in score and len(score) >= _SCORE_REASONS:
            reason = "other"
        score[reason] = score.get(reason, 0) + int(row.value.amount or 0)

    def on_task(self, row: rows.TaskDone) -> None:
        seat = self.with_role.get(row.player) or self.actor(row)
        seat.tasks.append(row.ts)
        if seat.attempts and (attempt := seat.attempts[-1]).task == row.value.task and not attempt.completed:
            attempt.end_tick, attempt.completed, seat.attempt = row.ts, True, None

    def on_task_start(self, row: rows.TaskStarted) -> None:
        seat = self.with_role.get(row.player) or self.actor(row)
        if seat.attempt:
            seat.attempt.end_tick = row.ts
        seat.attempt = Attempt(row.value.task, row.ts)
        seat.attempts.append(seat.attempt)

    def on_state(self, row: rows.PlayerState) -> None:
        state, seat = row.value, self.with_role.get(row.player) or self.seat(row.player, row)
        if state.phase == "Playing":
            self.snapshots.add_state(row, seat.slot)
            if (attempt := seat.attempt) and state.active_task not in (attempt.task, None):
                attempt.end_tick, seat.attempt = row.ts, None
        elif state.phase == "MeetingCall":  # nobody has moved since the report or the press
            self.snapshots.latest[seat.slot] = row

    def on_body_state(self, row: rows.BodyState) -> None:
        self.snapshots.add_body(row, self.seat(row.player, row).slot)

    def on_sighting(self, row: rows.PlayerSeen) -> None:
        self.seat(row.value.target_slot, row)
        self.snapshots.add_sighting(row, self.seat(row.player, row).slot)

    def on_odd_snapshot(self, row: rows.OddSnapshot) -> None:
        self.snapshot_problem = "has snapshots in a shape that this release does not know"

    def on_enter(self, row: rows.Entered) -> None:
        seat = self.with_role.get(row.player) or self.actor(row)
        if seat.fate is None:  # ghosts are not tracked
            room = self.rooms.get(row.value.room)
            seat.move(row.ts, self.new_room(row.value.room) if room is None else room)

    def on_leave(self, row: rows.Left) -> None:
        seat = self.with_role.get(row.player) or self.actor(row)
        # It may have entered the next room already.
        if seat.fate is None and seat.rooms[-1] == self.rooms.get(row.value.room):
            seat.move(row.ts, CORRIDOR)

    def on_warning(self, row: rows.HashFailed) -> None:
        self.hash_failed = True

    def on_last_row(self, row: rows.TraceEnd) -> None:
        self.last_tick, self.trace_ended, self.has_stopped = row.ts, True, True
        self.complete, self.outcome = bool(row.value.complete), row.value.outcome

    def finish(self) -> Events:
        if self.episode.cause is None:  # a clean episode knows every role
            for seat, letter in zip(self.seats, self.episode.roles, strict=True):
                seat.role = seat.role or ROLE_OF[letter]
        complete = self.complete and self.over is not None and not self.hash_failed
        for seat in self.seats:
            seat.body = self.snapshots.bodies.get(seat.slot, seat.body)
            if complete and self.start is not None:
                seat.fate = seat.fate or "survived"
        # Older files name no outcome, but every winner has a score for it.
        winner = _ROLES.get(self.outcome) or next((seat.role for seat in self.seats if "winning" in seat.score), None)
        events = Events(
            self.seats,
            self.meetings,
            self.start,
            end=self.over if self.over is not None else self.last_tick or 0,
            complete=complete,
            hash_failed=self.hash_failed,
            rooms=tuple(filter(None, self.rooms)),
            game_map=self.game_map,
            settings=self.settings,
            rules={**self.episode.settings, **self.settings},
            winner=winner,
            drawn=self.outcome == "draw",
            snapshots=self.snapshots if self.snapshots.latest and not self.snapshot_problem else None,
            snapshot_problem=self.snapshot_problem,
        )
        events.ended_by = ending(events, stated_quota(self.settings) or self.episode.tasks_per_player)
        return events


_HANDLERS: dict[type[rows.Row], Callable[[_Game, Any], object]] = {
    rows.Metadata: _Game.on_metadata,
    rows.Geometry: _Game.on_geometry,
    rows.Joined: _Game.on_player,
    rows.Manifest: _Game.on_player,
    rows.Phase: _Game.on_phase,
    rows.Entered: _Game.on_enter,
    rows.Left: _Game.on_leave,
    rows.TaskDone: _Game.on_task,
    rows.TaskStarted: _Game.on_task_start,
    rows.PlayerState: _Game.on_state,
    rows.BodyState: _Game.on_body_state,
    rows.PlayerSeen: _Game.on_sighting,
    rows.BodySeen: _Game.on_sighting,
    rows.OddSnapshot: _Game.on_odd_snapshot,
    rows.Score: _Game.on_score,
    rows.Kill: _Game.on_kill,
    rows.Body: _Game.actor,
    rows.Died: _Game.on_ejection,
    rows.ButtonPressed: _Game.on_call,
    rows.BodyReported: _Game.on_call,
    rows.VoteCast: _Game.on_vote,
    rows.Chat: _Game.on_chat,
    rows.HashFailed: _Game.on_warning,
    rows.TraceEnd: _Game.on_last_row,
}
"""Rows of any other kind are ignored."""


def _number(setting: Any) -> float | None:
    """A setting that is a number of a usable size, in quotes or not; else None."""
    try:
        number = float(setting)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if abs(number) < 1e15 else None


@lru_cache(maxsize=256)
def _setting_name(key: str) -> str | None:
    """A rule's name as in a game config, so that the two sources compare. None for a key that is no rule."""
    return re.sub("_(.)", lambda match: match[1].upper(), key) if is_rule(key) else None


@lru_cache(maxsize=16)
def _game_map(shapes: rows.MapShapes) -> GameMap:
    """Cached, so that the games of a batch share one object."""
    return GameMap(
        max(1, int(shapes.width or 0)),
        max(1, int(shapes.height or 0)),
        tuple(Room(room.name, int(room.x), int(room.y), int(room.w), int(room.h)) for room in shapes.rooms or ()),
        tuple(map(_middle, shapes.tasks or ())),
        tuple(map(_middle, shapes.vents or ())),
        _middle(shapes.button) if shapes.button else None,
    )


def _middle(shape: rows.Shape) -> Point:
    return max(0, int(shape.x + shape.w // 2)), max(0, int(shape.y + shape.h // 2))
