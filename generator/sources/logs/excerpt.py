"""A seat's own log lines around chosen ticks. They are private: print them, and never store them."""

import heapq
import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import msgspec

from generator import text
from generator.errors import BadFile
from generator.model.episode import Source
from generator.sources.logs.fields import HOSTED_LINES, PLACEHOLDERS, TRUNCATED, as_tick, trace_fields
from generator.sources.logs.lines import read_lines
from generator.sources.logs.log_files import log_files, open_log
from generator.sources.redaction import redact

WINDOW_TICKS = 5 * text.TICKS_A_SECOND
LINES_A_MOMENT = 12
LINE_WIDTH = 640
"""Wide enough for a ranking of seven suspects."""
ROUTINE_LINES = 100
"""A kind of line that a log has this often is routine: it is written whatever happens."""

_MOST_KINDS = 200
"""Further kinds of line count as one, which bounds the memory."""
_MOST_LEVELS = 3
"""Of a trace line's data, when it is too wide to show whole."""
_SKIPPED = re.compile(
    r"(?:domain\.)?(?:decision_snapshot|suspicion_tick|kill_state|viewer_.*|meeting_context_serialized"
    r"|meeting_llm_debug|player_event|occupancy_.*)|perception|mode_entered"
)
"""Dumps of a policy's whole state, and its notes of where others are. They explain no moment, however rare they are."""
_CLOCK = re.compile(r"(?:\s|\x1b\[[0-9;]*+m)*+\[([0-9]{1,4}):([0-5][0-9])\]")
_TICK_PREFIX = re.compile(r"(?:\[[^\]]{0,40}\]|[^a-z]){0,80}?\b(?i:tick[ =:]|t[=:]) ?([0-9]{1,9})\b(?!\.[0-9])")
"""Such as `[t=440]` or `tick 440`, after at most a date, a level in capitals and other brackets."""
_NUMBERS = re.compile(r"[-0-9.]+")


class LogExcerpt(msgspec.Struct, frozen=True):
    source: str | None
    """Relative to the episode folder; None when the seat has no usable log."""
    lines: dict[int, list[str]]
    """For each tick asked for, the lines around it, in the log's order and safe to print."""
    notes: list[str]


class _NearLine(NamedTuple):
    nearness: tuple[int, int, int]
    """Greater for a line that is nearer to the moment."""
    number: int
    line: str


def read_excerpt(source: Source, slot: int, ticks: Sequence[int], since: Mapping[int, int] | None = None) -> LogExcerpt:
    """The lines that explain each tick, from the first usable of the seat's zips and logs.

    They come from within five seconds of the tick. A vote is decided at any time in its meeting, so `since` may give a
    tick an earlier one: its lines then start five seconds before that one, and end at the tick itself.

    What is wrong with a file becomes a note, never an error.
    """
    windows = {tick: (tick - WINDOW_TICKS, tick + WINDOW_TICKS) for tick in ticks}
    windows |= {tick: (start - WINDOW_TICKS, tick) for tick, start in (since or {}).items()}
    notes = []
    for path in log_files(source, slot):
        name = os.path.relpath(path, source.folder)
        try:
            with open_log(path) as stream:
                lines, remarks = _pick(name, read_lines(stream), windows)
        except BadFile as error:
            notes.append(f"{name} {error.problem}.")
        else:
            return LogExcerpt(name, lines, notes + remarks)
    return LogExcerpt(None, {tick: [] for tick in ticks}, notes)


class _LinesNear:
    """The lines near one tick: of each kind of line, the nearest few."""

    def __init__(self) -> None:
        self._nearest: defaultdict[str, list[_NearLine]] = defaultdict(list)
        self._timed: Counter[str] = Counter()

    def add(self, kind: str, candidate: _NearLine, timed: bool) -> None:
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


def _pick(
    name: str, lines: Iterable[str], windows: Mapping[int, tuple[int, int]]
) -> tuple[dict[int, list[str]], list[str]]:
    """The lines to show at each tick, and notes. All lines are read, because a trace's first ticks can be wrong."""
    moments = {tick: _LinesNear() for tick in windows}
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
        for at, (start, end) in windows.items():
            if not start <= now <= end:
                continue
            # Among equals, a timed line beats those that follow it; then the one written closest to the moment wins.
            nearness = (-abs(now - at), -since_timed, number if now < at else -number)
            moments[at].add(kind, _NearLine(nearness, number, shown), timed=tick is not None)
    if first is None or now is None:
        raise BadFile(name, problem)

    notes = []
    if missed := [text.moment(tick) for tick in sorted(windows) if tick < first]:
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
    kind, event, tick = fields.get("kind"), fields.get("event"), as_tick(fields.get("tick"))
    if clock := _CLOCK.match(line):
        tick = (int(clock[1]) * 60 + int(clock[2])) * text.TICKS_A_SECOND
    elif not fields and (prefix := _TICK_PREFIX.match(line)):
        tick = int(prefix[1])
    if kind == "metric":
        return None, "", ""
    if not isinstance(event, str):
        return tick, _NUMBERS.sub("", line[:200])[:24], line
    if _SKIPPED.fullmatch(event) or (kind == "trace" and not event.startswith("domain.")):
        return tick, event, ""
    if tick is None or "data" not in fields:
        return tick, event, line
    start = f"tick {tick} {event} "
    return tick, event, (start + _fitted(fields["data"], LINE_WIDTH - len(start))).removesuffix(" {}")


def _fitted(data: object, width: int) -> str:
    """Data as JSON. If that is too wide, its innermost details go first, so that its last fields are still seen."""
    shown = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    for levels in range(_MOST_LEVELS, 0, -1):
        if len(shown) > width:
            shown = json.dumps(_outer_levels(data, levels), ensure_ascii=False, separators=(",", ":"))
    return shown


def _outer_levels(data: object, levels: int) -> object:
    """The data with an ellipsis for each list or object that lies within this many others."""
    if not data or not isinstance(data, dict | list):
        return data
    if not levels:
        return "…"
    if isinstance(data, list):
        return [_outer_levels(item, levels - 1) for item in data]
    return {key: _outer_levels(item, levels - 1) for key, item in data.items()}


def _readable(line: str) -> str:
    line = redact(line).rstrip()  # before the cut, which could leave a secret too short to recognise
    return line if len(line) <= LINE_WIDTH else line[: LINE_WIDTH - 1] + "…"
