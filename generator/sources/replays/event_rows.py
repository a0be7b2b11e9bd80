"""The rows that `expand_replay --format jsonl` writes, streamed from a file."""

import gzip
import io
import os
import zlib
from collections.abc import Container, Iterator
from typing import Annotated, BinaryIO, cast

import msgspec
from msgspec import Meta, Struct

from generator import limits
from generator.errors import BadFile
from generator.model.episode import Name

_Slot = Annotated[int, Meta(ge=0, lt=limits.SEATS)]
_Size = Annotated[float, Meta(ge=-1e6, le=1e6)]
_CHUNK = 1 << 17


class RoomValue(Struct, frozen=True, gc=False):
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
    rooms: Annotated[tuple[RoomValue, ...], Meta(max_length=limits.ROOMS)] | None = None


class Row(Struct, gc=False):
    ts: Annotated[int, Meta(ge=0, le=100_000_000)]
    key: str
    player: Annotated[int, Meta(ge=-1, lt=limits.SEATS)] | None = None
    value: Value | None = None


class _Kind(Struct):
    key: str


_DECODER = msgspec.json.Decoder(Row, strict=False)
_UNDECODABLE = (msgspec.DecodeError, RecursionError, UnicodeError)


def read_rows(path: str, used: Container[str], content: bytes | None = None) -> Iterator[list[Row]]:
    """The rows of the file, or of `content` if that is given, a chunk at a time.

    A last line that is cut off, as in a download under way, just ends them. A row whose key is not `used` may hold
    anything: the game adds kinds of row, and they reuse the names of fields.
    """
    try:
        with _open(path) if content is None else io.BytesIO(content) as stream:
            line, previous = 1, ""
            for chunk in _whole_lines(stream, path):
                line += previous.count("\n")  # most files are one chunk, and so are never counted
                previous = chunk
                try:
                    yield _DECODER.decode_lines(chunk)
                except _UNDECODABLE:
                    yield list(_one_by_one(chunk, path, line, used))
    except UnicodeError:
        raise BadFile(path, "is not UTF-8 text; save it as UTF-8") from None
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise BadFile(path, "is not a whole gzip file; download or compress it again") from None
    except OSError as error:
        raise BadFile(path, f"cannot be read ({error.strerror})") from None


def _open(path: str) -> BinaryIO:
    if not os.path.isfile(path) or os.path.getsize(path) > limits.EVENTS_BYTES:
        raise BadFile(path, f"is not a file within the limit of {limits.EVENTS_BYTES // limits.MIB} MiB")
    return cast(BinaryIO, gzip.open(path)) if path.lower().endswith(".gz") else open(path, "rb")


def _whole_lines(stream: BinaryIO, path: str) -> Iterator[str]:
    """The text in chunks that end where a line does."""
    text = io.TextIOWrapper(stream, encoding="utf-8-sig")
    size = 0
    while chunk := text.read(_CHUNK):
        rest = text.readline(limits.EVENT_LINE_BYTES)
        if len(rest) == limits.EVENT_LINE_BYTES:
            raise BadFile(path, f"has a line past the limit of {limits.EVENT_LINE_BYTES // limits.MIB} MiB")
        size += len(chunk) + len(rest)
        if size > limits.EVENTS_BYTES:
            raise BadFile(path, f"expands past the limit of {limits.EVENTS_BYTES // limits.MIB} MiB")
        yield chunk + rest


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
