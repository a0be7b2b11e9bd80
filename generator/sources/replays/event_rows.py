"""The rows that `expand_replay --format jsonl` writes, streamed from a file.

Each kind of row is a class that declares only the fields that we use. Decoding is a third of the time of a large
batch, and a field that is not declared costs almost nothing.
"""

import codecs
import gzip
import io
import os
import stat
import zlib
from collections.abc import Iterator
from typing import Annotated, get_args

import msgspec
from msgspec import Meta, Struct

from generator import limits
from generator.errors import BadFile
from generator.model.episode import Name

_Slot = Annotated[int, Meta(ge=0, lt=limits.SEATS)]
_Size = Annotated[float, Meta(ge=-1e6, le=1e6)]
_Tick = Annotated[int, Meta(ge=0, le=100_000_000)]
_CHUNK_BYTES = 1 << 17


class _Value(Struct, frozen=True, gc=False):
    """A row's `value`."""


class Shape(_Value, frozen=True):
    """A task's station, a vent or the button."""

    x: _Size = 0
    y: _Size = 0
    w: _Size = 0
    h: _Size = 0


class RoomShape(_Value, frozen=True):
    name: Name
    x: _Size
    y: _Size
    w: _Size
    h: _Size


class _Metadata(_Value, frozen=True):
    config: dict[str, object] | None = None
    snapshot_every_ticks: _Tick | None = None


class MapShapes(_Value, frozen=True):
    width: _Size | None = None
    height: _Size | None = None
    rooms: Annotated[tuple[RoomShape, ...], Meta(max_length=limits.ROOMS)] | None = None
    tasks: tuple[Shape, ...] | None = None
    vents: tuple[Shape, ...] | None = None
    button: Shape | None = None


class _Player(_Value, frozen=True):
    label: str | None = None
    role: str | None = None
    assigned_tasks: list[int] | None = None


class _Phase(_Value, frozen=True):
    phase: str | None = None


class _Outcome(_Value, frozen=True):
    complete: bool | None = None
    outcome: str | None = None


class _Actor(_Value, frozen=True):
    actor_role: str | None = None


class _Move(_Actor, frozen=True):
    room: Name | None = None


class _Task(_Actor, frozen=True):
    task: Annotated[int, Meta(ge=0, le=1_000_000)] | None = None


class _Score(_Actor, frozen=True):
    amount: _Size | None = None
    reason: Name | None = None


class _Kill(_Actor, frozen=True):
    victim_slot: _Slot | None = None


class _Call(_Actor, frozen=True):
    body_owner_slot: _Slot | None = None


class _Vote(_Actor, frozen=True):
    target_slot: _Slot | None = None


class _Chat(_Actor, frozen=True):
    text: str | None = None


class _Place(_Value, frozen=True):
    x: _Size
    y: _Size


class _State(_Place, frozen=True):
    phase: str = "Playing"
    alive: bool = True
    active_task: int | None = None
    vent_cooldown: Annotated[int, Meta(le=1_000_000)] = 0


class _Interval(_Value, frozen=True):
    target_slot: _Slot
    tick_start: _Tick
    tick_end: _Tick


class Row(Struct, tag_field="key", gc=False):
    ts: _Tick
    """The tick, counted from the opening of the lobby."""
    player: Annotated[int, Meta(ge=-1, lt=limits.SEATS)] | None = None
    """The slot; -1 in a row about no seat."""


class Metadata(Row, tag="episode_metadata"):
    value: _Metadata = _Metadata()


class Geometry(Row, tag="map_geometry"):
    value: MapShapes = MapShapes()


class Joined(Row, tag="player_joined"):
    value: _Player = _Player()


class Manifest(Joined, tag="player_manifest"):
    pass


class Phase(Row, tag="phase"):
    value: _Phase = _Phase()


class ActorRow(Row):
    """Something that one seat did, or that happened to it."""

    value: _Actor = _Actor()


class Entered(ActorRow, tag="entered_room"):
    value: _Move = _Move()


class Left(Entered, tag="left_room"):
    pass


class TaskDone(ActorRow, tag="completed_task"):
    value: _Task = _Task()


class TaskStarted(TaskDone, tag="started_task"):
    pass


class Score(ActorRow, tag="score"):
    value: _Score = _Score()


class Kill(ActorRow, tag="kill"):
    value: _Kill = _Kill()


class Body(ActorRow, tag="body"):
    pass


class Died(ActorRow, tag="died"):
    pass


class ButtonPressed(ActorRow, tag="vote_called_button"):
    value: _Call = _Call()


class BodyReported(ButtonPressed, tag="vote_called_body"):
    pass


class VoteCast(ActorRow, tag="vote_cast"):
    value: _Vote = _Vote()


class Chat(ActorRow, tag="chat"):
    value: _Chat = _Chat()


class HashFailed(Row, tag="trace_warning"):
    pass


class TraceEnd(Row, tag="trace_complete"):
    value: _Outcome = _Outcome()


class Snapshot(Row):
    """A row that only `--snapshot-every` writes."""


class PlayerState(Snapshot, tag="player_state", kw_only=True):
    value: _State


class BodyState(Snapshot, tag="body_state", kw_only=True):
    value: _Place


class PlayerSeen(Snapshot, tag="player_visible_interval", kw_only=True):
    """It is written when the interval ends, but its `ts` is the interval's start."""

    value: _Interval


class BodySeen(PlayerSeen, tag="body_visible_interval"):
    pass


class OddSnapshot(Snapshot):
    """Stands for a snapshot in a shape that we do not know. It costs the game its snapshots, and nothing more."""


class _Key(Struct):
    key: str


_USED = (
    Metadata | Geometry | Joined | Manifest | Phase | Entered | Left | TaskDone | Score | Kill | Body | Died
    | ButtonPressed | BodyReported | VoteCast | Chat | HashFailed | TraceEnd
    | TaskStarted | PlayerState | BodyState | PlayerSeen | BodySeen
)  # fmt: skip
_USED_KEYS = {kind.__struct_config__.tag for kind in get_args(_USED)}
_SNAPSHOT_KEYS = {kind.__struct_config__.tag for kind in (PlayerState, BodyState, PlayerSeen, BodySeen)}
# A kind that is not listed here is ignored, but its chunk is then decoded line by line, which is slower.
_DECODER: "msgspec.json.Decoder[Row]" = msgspec.json.Decoder(_USED, strict=False)
_UNDECODABLE = (msgspec.DecodeError, RecursionError, UnicodeError)


def read_rows(path: str, content: bytes | None = None) -> Iterator[list[Row]]:
    """The rows of the file, or of `content` if that is given, a chunk at a time.

    A last line that is cut off, as in a download under way, just ends them. A row of a kind that we do not use may
    hold anything: the game adds kinds of row.
    """
    try:
        with _open(path) if content is None else io.BytesIO(content) as stream:
            line, previous = 1, b""
            for chunk in _whole_lines(stream, path):
                line += previous.count(b"\n")  # most files are one chunk, and so are never counted
                previous = chunk
                try:
                    yield _DECODER.decode_lines(chunk)
                except _UNDECODABLE:
                    yield list(_one_by_one(chunk, path, line))
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise BadFile(path, "is not a whole gzip file; download or compress it again") from None
    except OSError as error:
        raise BadFile(path, f"cannot be read ({error.strerror})") from None


def _open(path: str) -> io.BufferedIOBase:
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode) or status.st_size > limits.EVENTS_BYTES:
        raise BadFile(path, f"is not a file within the limit of {limits.EVENTS_BYTES // limits.MIB} MiB")
    return gzip.open(path) if path.lower().endswith(".gz") else open(path, "rb")


def _whole_lines(stream: io.BufferedIOBase, path: str) -> Iterator[bytes]:
    """The bytes in chunks that end where a line does."""
    size = 0
    while chunk := stream.read(_CHUNK_BYTES):
        rest = stream.readline(limits.EVENT_LINE_BYTES)
        if len(rest) == limits.EVENT_LINE_BYTES:
            raise BadFile(path, f"has a line past the limit of {limits.EVENT_LINE_BYTES // limits.MIB} MiB")
        size += len(chunk) + len(rest)
        if size > limits.EVENTS_BYTES:
            raise BadFile(path, f"expands past the limit of {limits.EVENTS_BYTES // limits.MIB} MiB")
        yield (chunk + rest).removeprefix(codecs.BOM_UTF8)


def _one_by_one(chunk: bytes, path: str, first_line: int) -> Iterator[Row]:
    """The slow way, which passes over unknown kinds of row and says which line is at fault."""
    try:
        lines = chunk.decode().split("\n")
    except UnicodeError:
        raise BadFile(path, "is not UTF-8 text; save it as UTF-8") from None
    for index, line in enumerate(lines):
        key = None
        try:
            if line.strip() and (key := msgspec.json.decode(line, type=_Key).key) in _USED_KEYS:
                yield _DECODER.decode(line)
        except RecursionError:
            raise BadFile(path, "nests too deeply", first_line + index) from None
        except _UNDECODABLE as error:
            if key in _SNAPSHOT_KEYS:
                yield OddSnapshot(0)
            elif index < len(lines) - 1 or not line.startswith("{"):
                problem = f"is not a row of `expand_replay --format jsonl`: {error}"
                raise BadFile(path, problem, first_line + index) from None
