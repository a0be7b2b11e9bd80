"""The rows that `expand_replay --format jsonl` writes, streamed from a file."""

import os
from collections.abc import Container, Iterator
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from generator import limits
from generator.errors import BadFile
from generator.model.episode import Name

_Slot = Annotated[int, Meta(ge=0, lt=limits.SEATS)]
_Size = Annotated[float, Meta(ge=-1e6, le=1e6)]
_CHUNK = 1 << 17


class RoomValue(Struct):
    name: Name
    x: _Size
    y: _Size
    w: _Size
    h: _Size


class Value(Struct, gc=False):
    """The fields of every kind of row that we use."""

    phase: str | None = None
    actor_role: str | None = None
    role: str | None = None
    label: str | None = None
    room: Name | None = None
    victim_slot: _Slot | None = None
    body_owner_slot: _Slot | None = None
    target_slot: _Slot | None = None
    text: str | None = None
    amount: _Size | None = None
    reason: Name | None = None
    complete: bool | None = None
    outcome: str | None = None
    assigned_tasks: list[int] | None = None
    config: dict[str, object] | None = None
    width: _Size | None = None
    height: _Size | None = None
    rooms: Annotated[list[RoomValue], Meta(max_length=limits.ROOMS)] | None = None


class Row(Struct, gc=False):
    ts: Annotated[int, Meta(ge=0, le=100_000_000)]
    key: str
    player: Annotated[int, Meta(ge=-1, lt=limits.SEATS)] | None = None
    value: Value | None = None


class _Kind(Struct):
    key: str


_DECODER = msgspec.json.Decoder(Row, strict=False)
_UNDECODABLE = (msgspec.DecodeError, RecursionError, UnicodeError)


def read_rows(path: str, used: Container[str]) -> Iterator[list[Row]]:
    """The rows, a chunk at a time. A last line that is cut off, as in a download under way, just ends them.

    A row whose key is not `used` may hold anything: the game adds kinds of row, and they reuse the names of fields.
    """
    try:
        if not os.path.isfile(path) or os.path.getsize(path) > limits.EVENTS_BYTES:
            raise BadFile(path, f"is not a file within the limit of {limits.EVENTS_BYTES // limits.MIB} MiB")
        with open(path, encoding="utf-8-sig") as stream:
            line = 1
            while chunk := stream.read(_CHUNK):
                rest = stream.readline(limits.EVENT_LINE_BYTES)
                if len(rest) == limits.EVENT_LINE_BYTES:
                    raise BadFile(path, f"has a line past the limit of {limits.EVENT_LINE_BYTES // limits.MIB} MiB")
                chunk += rest
                try:
                    yield _DECODER.decode_lines(chunk)
                except _UNDECODABLE:
                    yield list(_one_by_one(chunk, path, line, used))
                line += chunk.count("\n")
    except UnicodeError:
        raise BadFile(path, "is not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise BadFile(path, f"cannot be read ({error.strerror})") from None


def _one_by_one(chunk: str, path: str, first: int, used: Container[str]) -> Iterator[Row]:
    lines = chunk.split("\n")
    for index, line in enumerate(lines):
        try:
            if line.strip() and msgspec.json.decode(line, type=_Kind).key in used:
                yield _DECODER.decode(line)
        except RecursionError:
            raise BadFile(path, "nests too deeply", first + index) from None
        except _UNDECODABLE as error:
            if index < len(lines) - 1 or not line.startswith("{"):
                problem = f"is not a row of `expand_replay --format jsonl`: {error}"
                raise BadFile(path, problem, first + index) from None
