"""Seats' telemetry as the rows of the table `log`. They are private: query them, and never store them."""

import json
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from generator.errors import BadFile, Warn
from generator.limits import MIB
from generator.model.episode import Source
from generator.progress import progress
from generator.sources.logs.fields import HOSTED_LINES, PLACEHOLDERS, TRUNCATED, as_tick, trace_fields
from generator.sources.logs.lines import read_blocks
from generator.sources.logs.log_files import NoTelemetry, log_files, open_log
from generator.text import count
from generator.workers import cores, in_processes, stop_if_cancelled

MANY_BYTES = 4 * MIB
"""Less than this in all is not worth starting processes for."""
_ADDED_LINES = 10
"""The collector may add a few lines of its own, such as a heading for each container."""
_ANY_EVENT = re.compile(rb'"event"\s*:')


class SeatLog(NamedTuple):
    """Whose log to read."""

    episode: str
    """The episode's identity."""
    slot: int
    source: Source


class _Line(msgspec.Struct):
    event: Any = None
    tick: Any = None
    data: msgspec.Raw = msgspec.Raw()


_decode_line = msgspec.json.Decoder(_Line).decode


class _CutShort(Exception):
    """Some of a log is lost, or it holds no telemetry."""


def copy_telemetry(seats: Sequence[SeatLog], events: Collection[str] | None, folder: Path, warn: Warn) -> list[bool]:
    """Write each whole log's rows to a file of JSON lines in `folder`: only those of `events`, unless that is None.

    It returns whether each seat has a whole log. One that was cut short gives no rows, because part of a count would
    pass for a low one.
    """
    files = [log_files(seat.source, seat.slot) for seat in seats]
    jobs = [
        (seat, paths, folder / f"{index:08}.jsonl")
        for index, (seat, paths) in enumerate(zip(seats, files, strict=True))
        if paths
    ]
    size = sum(os.path.getsize(paths[0]) for _, paths, _ in jobs if paths[0].is_file())
    copy = partial(_copy_log, events=events)
    is_worth_sharing = size >= MANY_BYTES and cores() > 1
    # DuckDB may be loaded by now, and has threads, so the workers are not forked.
    with in_processes(copy, jobs, spawn=True) if is_worth_sharing else nullcontext(map(copy, jobs)) as results:
        are_whole = list(progress(results, "Reading logs", len(jobs)))
    if unusable := are_whole.count(False):
        warn(f"No count is taken from {unusable:,} of {count(len(jobs), 'log')}: cut short, or without telemetry.")
    in_order = iter(are_whole)
    return [bool(paths) and next(in_order) for paths in files]


def _copy_log(job: tuple[SeatLog, list[Path], Path], events: Collection[str] | None) -> bool:
    """Copy from the first of the seat's files that is meant to hold telemetry, and return whether it was whole."""
    seat, paths, target = job
    for path in paths:
        may_be_capped = path.suffix != ".zip" and seat.source.config is None  # a local run keeps its whole log
        try:
            with open_log(path) as stream, target.open("wb") as copy:
                for block in _whole(read_blocks(stream), may_be_capped):
                    stop_if_cancelled()
                    copy.writelines(_rows(block, seat, events))
        except NoTelemetry:
            continue
        except (BadFile, _CutShort):
            target.unlink(missing_ok=True)
            return False
        return True
    return False


def _rows(block: bytes, seat: SeatLog, events: Collection[str] | None) -> Iterator[bytes]:
    """Decodes only the lines that hold the name of one of the events, which is what makes a long log quick."""
    # JSON may escape a character outside ASCII, so only a name's plain start is sought.
    needles = [b""] if events is None else [re.split(r"[^\w.-]", name, flags=re.ASCII)[0].encode() for name in events]
    present = [needle for needle in needles if needle in block]
    for line in block.split(b"\n") if present else ():
        if line.startswith(b"{") and any(map(line.__contains__, present)):
            event, tick, data = _fields(line.decode(errors="replace"))
            if isinstance(event, str) and (events is None or event in events):
                row = {"episode": seat.episode, "slot": seat.slot, "tick": as_tick(tick), "data": data}
                yield msgspec.json.encode(row | {"event": event.encode(errors="replace").decode()}) + b"\n"


def _fields(line: str) -> tuple[object, object, str]:
    """A line's event, its tick, and its data as JSON. A line without `data` keeps its fields beside its event."""
    try:
        fields = _decode_line(line)
    except (ValueError, RecursionError):  # it holds a NaN, which only Python's own decoder takes, or it was cut
        found = trace_fields(line)
        return found.get("event"), found.get("tick"), json.dumps(found["data"]) if "data" in found else line
    return fields.event, fields.tick, bytes(fields.data).decode() or line


def _whole(blocks: Iterable[bytes], may_be_capped: bool) -> Iterator[bytes]:
    """The same blocks. Raises _CutShort, at the latest after the last one, unless they are whole telemetry."""
    first = last = b""
    lines, has_events = 0, False
    for block in blocks:
        if TRUNCATED.encode() in block:
            raise _CutShort
        lines += block.count(b"\n")
        has_events = has_events or _ANY_EVENT.search(block) is not None
        if text := block.strip():
            first, last = first or text.partition(b"\n")[0], text.rpartition(b"\n")[2]
        yield block

    capped = may_be_capped and HOSTED_LINES <= lines <= HOSTED_LINES + _ADDED_LINES
    placeholder = first.decode(errors="replace").startswith(PLACEHOLDERS)
    if not has_events or capped or placeholder or _starts_within_a_line(first) or _ends_within_a_line(last):
        raise _CutShort


def _starts_within_a_line(first: bytes) -> bool:
    return first.count(b"}") > first.count(b"{") and not _is_json(first)


def _ends_within_a_line(last: bytes) -> bool:
    return last.startswith(b"{") and not _is_json(last)


def _is_json(line: bytes) -> bool:
    try:
        json.loads(line.decode(errors="replace"))
    except (ValueError, RecursionError):
        return False
    return True
