"""Counts of chosen events in a seat's telemetry. Only the counts leave this module."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable

from generator.errors import BadFile
from generator.model.episode import Source
from generator.sources.logs.fields import HOSTED_LINES, PLACEHOLDERS, TRUNCATED, trace_fields
from generator.sources.logs.lines import read_blocks
from generator.sources.logs.log_files import NoTelemetry, log_files, open_log

_ADDED_LINES = 10
"""The collector may add a few lines of its own, such as a heading for each container."""
_ANY_EVENT = re.compile(rb'"event"\s*:')


def count_log_events(source: Source, slot: int, names: Collection[str]) -> dict[str, int] | None:
    """How often each event occurs in the seat's telemetry. A name may leave out the prefix `domain.`.

    None when the seat has no telemetry, or when any of it is lost: part of a count would pass for a low one.
    """
    for path in log_files(source, slot):
        # A local run keeps its whole log.
        may_be_capped = path.suffix != ".zip" and source.config is None
        try:
            with open_log(path) as stream:
                events = _count(read_blocks(stream), names, may_be_capped)
        except NoTelemetry:
            continue
        except BadFile:
            return None
        return None if events is None else {name: events[name] + events[f"domain.{name}"] for name in names}
    return None


def _count(blocks: Iterable[bytes], names: Collection[str], may_be_capped: bool) -> Counter[str] | None:
    """Decodes only the lines that hold one of the names, which is what makes a long log quick."""
    # JSON may escape a character outside ASCII, so only a name's plain start is sought.
    needles = {re.split(r"[^\w.-]", name, flags=re.ASCII)[0].encode() for name in names}
    events: Counter[str] = Counter()
    first = last = b""
    lines, has_events = 0, False
    for block in blocks:
        if TRUNCATED.encode() in block:
            return None
        lines += block.count(b"\n")
        has_events = has_events or _ANY_EVENT.search(block) is not None
        if text := block.strip():
            first, last = first or text.partition(b"\n")[0], text.rpartition(b"\n")[2]
        present = [needle for needle in needles if needle in block]
        for line in block.split(b"\n") if present else ():
            if line.startswith(b"{") and any(map(line.__contains__, present)):
                events[str(trace_fields(line.decode(errors="replace")).get("event"))] += 1

    capped = may_be_capped and HOSTED_LINES <= lines <= HOSTED_LINES + _ADDED_LINES
    placeholder = first.decode(errors="replace").startswith(PLACEHOLDERS)
    if not has_events or capped or placeholder or _starts_within_a_line(first) or _ends_within_a_line(last):
        return None
    return events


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
