"""A seat's own log lines around chosen ticks. They are private: print them, and never store them."""

import heapq
import json
import os
import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec

from generator import text
from generator.errors import BadFile
from generator.model.episode import Source
from generator.sources.logs.fields import HOSTED_LINES, PLACEHOLDERS, TRUNCATED, trace_fields
from generator.sources.logs.lines import read_lines
from generator.sources.logs.log_files import log_files, open_log
from generator.sources.redaction import redact

WINDOW_TICKS = 5 * text.TICKS_A_SECOND
LINES_A_MOMENT = 12
LINE_WIDTH = 240
ROUTINE_LINES = 100
"""A kind of line that a log has this often is routine: it is written whatever happens."""

_MOST_KINDS = 200
"""Further kinds of line count as one, which bounds the memory."""
_BULKY = re.compile(
    r"(?:domain\.)?(?:decision_snapshot|suspicion_tick|kill_state|viewer_.*|meeting_context_serialized"
    r"|meeting_llm_debug)|perception|mode_entered"
)
"""Dumps of a policy's whole state, of which the start of a line tells nothing, however rare they are."""
_CLOCK = re.compile(r"(?:\s|\x1b\[[0-9;]*+m)*+\[([0-9]{1,4}):([0-5][0-9])\]")
_NUMBERS = re.compile(r"[-0-9.]+")


class LogExcerpt(msgspec.Struct, frozen=True):
    source: str | None
    """Relative to the episode folder; None when the seat has no usable log."""
    lines: dict[int, list[str]]
    """For each tick asked for, the lines around it, in the log's order and safe to print."""
    notes: list[str]


class _Candidate(NamedTuple):
    nearness: tuple[int, int, int]
    """Greater for a line that is nearer to the moment."""
    number: int
    line: str


def read_excerpt(source: Source, slot: int, ticks: Sequence[int]) -> LogExcerpt:
    """From the first usable of the seat's zips and logs. What is wrong with a file becomes a note, never an error."""
    notes = []
    for path in log_files(source, slot):
        name = os.path.relpath(path, source.folder)
        try:
            with open_log(path) as stream:
                lines, remarks = _pick(name, read_lines(stream), ticks)
        except BadFile as error:
            notes.append(f"{name} {error.problem}.")
        else:
            return LogExcerpt(name, lines, notes + remarks)
    return LogExcerpt(None, {tick: [] for tick in ticks}, notes)


class _Moment:
    """The lines near one tick: of each kind of line, the nearest few."""

    def __init__(self) -> None:
        self._nearest: defaultdict[str, list[_Candidate]] = defaultdict(list)
        self._timed: Counter[str] = Counter()

    def add(self, kind: str, candidate: _Candidate, timed: bool) -> None:
        self._timed[kind] += timed
        kept = self._nearest[kind]
        (heapq.heappush if len(kept) < LINES_A_MOMENT else heapq.heappushpop)(kept, candidate)

    def lines(self, in_log: Counter[str]) -> list[str]:
        """The rarest lines, in the log's order. Beside any of those, a routine kind gets only its nearest line."""
        routine = {k for k in self._nearest if in_log[k] >= ROUTINE_LINES or self._timed[k] > LINES_A_MOMENT}
        ranked = [
            (kind not in routine, -in_log[kind], candidate)
            for kind, kept in self._nearest.items()
            for candidate in ([max(kept)] if kind in routine and len(routine) < len(self._nearest) else kept)
        ]
        chosen = [candidate for _, _, candidate in heapq.nlargest(LINES_A_MOMENT, ranked)]
        return [_readable(candidate.line) for candidate in sorted(chosen, key=lambda candidate: candidate.number)]


def _pick(name: str, lines: Iterable[str], ticks: Sequence[int]) -> tuple[dict[int, list[str]], list[str]]:
    """The lines to show at each tick, and notes. All lines are read, because a trace's first ticks can be wrong."""
    in_order = sorted(set(ticks))
    moments = {tick: _Moment() for tick in ticks}
    in_log: Counter[str] = Counter()
    problem = "is empty"
    first = now = None
    kind, since_timed = "", 0
    truncated = False
    for number, line in enumerate(lines):
        if not number:
            placeholder = line.startswith(PLACEHOLDERS)
            problem = "is the collector's placeholder: no log was collected" if placeholder else "has no timed lines"
        if line.endswith(TRUNCATED):
            truncated = True
            line = line.removesuffix(TRUNCATED).rstrip()
            line += "…" if line else ""
        tick, own_kind, shown = _parse(line)
        if tick is not None:
            now, since_timed = tick, 0
            first = tick if first is None else min(first, tick)
            kind = own_kind if own_kind in in_log or len(in_log) < _MOST_KINDS else ""
            in_log[kind] += 1
        if now is None or not shown:
            continue
        # A line with no time, such as a frame of a traceback, goes with the timed line before it.
        since_timed += tick is None
        for at in in_order[bisect_left(in_order, now - WINDOW_TICKS) : bisect_right(in_order, now + WINDOW_TICKS)]:
            # Among equals, a timed line beats those that follow it; then the one written closest to the moment wins.
            nearness = (-abs(now - at), -since_timed, number if now < at else -number)
            moments[at].add(kind, _Candidate(nearness, number, shown), timed=tick is not None)
    if first is None or now is None:
        raise BadFile(name, problem)

    notes = []
    if missed := [text.moment(tick) for tick in in_order if tick < first]:
        cause = f"; a hosted log keeps only its last {HOSTED_LINES:,} lines" if name.endswith(".log") else ""
        notes.append(f"{name} starts at {text.moment(first)}, after {text.listing(missed, 3)}{cause}.")
    if truncated:
        notes.append(f"{name} was truncated by the runner at 10 MiB; it ends at {text.moment(now)}.")
    return {tick: moment.lines(in_log) for tick, moment in moments.items()}, notes


def _parse(line: str) -> tuple[int | None, str, str]:
    """The line's own tick if it has one, its kind, and what to show for it: nothing, for metrics and bulky events.

    The kind of a trace line is its event. That of any other is its start, without the numbers.
    """
    fields = trace_fields(line) if line.startswith("{") else {}
    kind, event, tick = fields.get("kind"), fields.get("event"), fields.get("tick")
    tick = int(tick) if isinstance(tick, int | float) and not isinstance(tick, bool) and 0 <= tick < 1e9 else None
    if clock := _CLOCK.match(line):
        tick = (int(clock[1]) * 60 + int(clock[2])) * text.TICKS_A_SECOND
    if kind == "metric":
        return None, "", ""
    if not isinstance(event, str):
        return tick, _NUMBERS.sub("", line[:200])[:24], line
    if _BULKY.fullmatch(event) or (kind == "trace" and not event.startswith("domain.")):
        return tick, event, ""
    if tick is None or "data" not in fields:
        return tick, event, line
    data = json.dumps(fields["data"], ensure_ascii=False, separators=(",", ":"))
    return tick, event, f"tick {tick} {event} {data}".removesuffix(" {}")


def _readable(line: str) -> str:
    line = redact(line).rstrip()  # before the cut, which could leave a secret too short to recognise
    return line if len(line) <= LINE_WIDTH else line[: LINE_WIDTH - 1] + "…"
