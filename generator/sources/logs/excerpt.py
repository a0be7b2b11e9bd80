"""A seat's own log lines around chosen ticks. They are private: print them, and never store them."""

import heapq
import io
import json
import os
import re
import zipfile
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import msgspec

from generator import limits, text
from generator.errors import BadFile
from generator.sources.logs.lines import read_lines
from generator.sources.redaction import redact

WINDOW_TICKS = 5 * text.TICKS_A_SECOND
LINES_A_MOMENT = 12
LINE_WIDTH = 240

_TRACE = "telemetry.jsonl"
_TRUNCATED = "[truncated by the runner at 10 MiB]"
_PLACEHOLDERS = ("No logs collected for pod", "Failed to collect Kubernetes logs for pod")
_BULKY = re.compile(
    r"(?:domain\.)?(?:decision_snapshot|suspicion_tick|kill_state|viewer_.*|meeting_context_serialized"
    r"|meeting_llm_debug)|perception|mode_entered"
)
_CLOCK = re.compile(r"(?:\s|\x1b\[[0-9;]*+m)*+\[([0-9]{1,4}):([0-5][0-9])\]")
_FIELD = re.compile(r'"(kind|event|tick)": ?(?:"([\w.]{1,80})"|([0-9]{1,9})(?=[,.}]))')


class LogExcerpt(msgspec.Struct, frozen=True):
    source: str | None
    """Relative to the episode folder; None when the seat has no usable log."""
    lines: dict[int, list[str]]
    """For each tick asked for, the lines around it, in the log's order and safe to print."""
    notes: list[str]


def read_excerpt(folder: Path, slot: int, ticks: Sequence[int], name: str = "") -> LogExcerpt:
    """From the first usable of the seat's zips and logs. What is wrong with a file becomes a note, never an error.

    `name` is the episode's: the official client saves many episodes' logs in one folder, each under its request's id.
    """
    notes = []
    zip_name = f"policy_artifact_{slot}.zip"
    flat = f"{name}-policy_agent_{slot}"
    for source in (f"{flat}.zip", f"artifacts/{zip_name}", zip_name, f"{flat}.log", f"logs/policy_agent_{slot}.log"):
        if os.path.lexists(folder / source):
            try:
                with _opened(folder / source) as stream:
                    lines, remarks = _pick(source, read_lines(stream), ticks)
            except BadFile as error:
                notes.append(f"{source} {error.problem}.")
            else:
                return LogExcerpt(source, lines, notes + remarks)
    return LogExcerpt(None, {tick: [] for tick in ticks}, notes)


class _ZipSource(io.FileIO):
    """`zipfile` loads the list of members in one read, whatever its size."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > limits.ZIP_LIST_BYTES:
            most = limits.ZIP_LIST_BYTES // limits.MIB
            raise BadFile(str(self.name), f"has a list of files larger than the limit of {most} MiB")
        return super().read(size)


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    limit = f"the limit of {limits.LOG_BYTES // limits.MIB:,} MiB"
    try:
        if not path.is_file():  # a named pipe would wait for ever
            raise BadFile(path, "is not a file")
        if path.stat().st_size > limits.LOG_BYTES:
            raise BadFile(path, f"is larger than {limit}")
        if path.suffix != ".zip":
            with path.open("rb") as stream:
                yield stream
            return
        with _ZipSource(path) as file, zipfile.ZipFile(file) as archive:
            trace = next((info for info in archive.infolist() if info.filename.split("/")[-1] == _TRACE), None)
            if trace is None:
                raise BadFile(path, f"has no {_TRACE}")
            # The stated size is enough to check, because `zipfile` gives no more than that.
            if trace.file_size > limits.LOG_BYTES:
                raise BadFile(path, f"expands past {limit}")
            # `zipfile` expands the other methods with no bound on memory.
            if trace.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise BadFile(path, "is compressed with a method other than deflate")
            with archive.open(trace) as member:
                yield io.BufferedReader(member)  # type: ignore[type-var]
    except OSError as error:
        raise BadFile(path, f"cannot be read ({error.strerror})") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError):
        raise BadFile(path, "is not a zip, or is damaged or encrypted") from None


def _pick(source: str, lines: Iterable[str], ticks: Sequence[int]) -> tuple[dict[int, list[str]], list[str]]:
    """The nearest lines to each tick, and notes. All lines are read, because a trace's first ticks can be wrong."""
    moments = sorted(set(ticks))
    nearest: dict[int, list[tuple[tuple[int, int, int], int, str]]] = {tick: [] for tick in ticks}
    problem = "is empty"
    first = now = None
    depth = 0
    truncated = False
    for number, line in enumerate(lines):
        if not number:
            placeholder = line.startswith(_PLACEHOLDERS)
            problem = "is the collector's placeholder: no log was collected" if placeholder else "has no timed lines"
        if line.endswith(_TRUNCATED):
            truncated = True
            line = line.removesuffix(_TRUNCATED).rstrip()
            line += "…" if line else ""
        tick, shown = _parse(line)
        if tick is not None:
            now, depth = tick, 0
            first = tick if first is None else min(first, tick)
        if now is None or not shown:
            continue
        depth += tick is None
        for moment in moments[bisect_left(moments, now - WINDOW_TICKS) : bisect_right(moments, now + WINDOW_TICKS)]:
            # Among equals, a timed line beats those that follow it; then the one written closest to the moment wins.
            rank = (-abs(now - moment), -depth, number if now < moment else -number)
            keep = heapq.heappush if len(nearest[moment]) < LINES_A_MOMENT else heapq.heappushpop
            keep(nearest[moment], (rank, number, shown))
    if first is None or now is None:
        raise BadFile(source, problem)

    notes = []
    if missed := [text.moment(moment) for moment in moments if moment < first]:
        cause = "; a hosted log keeps only its last 10,000 lines" if source.endswith(".log") else ""
        notes.append(f"{source} starts at {text.moment(first)}, after {text.listing(missed, 3)}{cause}.")
    if truncated:
        notes.append(f"{source} was truncated by the runner at 10 MiB; it ends at {text.moment(now)}.")
    in_order = {moment: sorted(kept, key=lambda entry: entry[1]) for moment, kept in nearest.items()}
    return {moment: [_readable(shown) for _, _, shown in kept] for moment, kept in in_order.items()}, notes


def _parse(line: str) -> tuple[int | None, str]:
    """The line's own tick, if it has one, and what to show for it: nothing, for metrics and bulky events."""
    if not line.startswith("{"):
        clock = _CLOCK.match(line)
        return (int(clock[1]) * 60 + int(clock[2])) * text.TICKS_A_SECOND if clock else None, line
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError):
        # A line that was cut still says what it is. The first of each name is the outermost.
        fields = {name: word or int(digits) for name, word, digits in reversed(_FIELD.findall(line))}
    kind, event, tick = fields.get("kind"), fields.get("event"), fields.get("tick")
    tick = int(tick) if type(tick) in (int, float) and 0 <= tick < 1e9 else None
    if kind == "metric":
        return None, ""
    if not isinstance(event, str):
        return tick, line
    if _BULKY.fullmatch(event) or (kind == "trace" and not event.startswith("domain.")):
        return tick, ""
    if tick is None or "data" not in fields:
        return tick, line
    data = json.dumps(fields["data"], ensure_ascii=False, separators=(",", ":"))
    return tick, f"tick {tick} {event} {data}".removesuffix(" {}")


def _readable(line: str) -> str:
    line = redact(line).rstrip()  # before the cut, which could leave a secret too short to recognise
    return line if len(line) <= LINE_WIDTH else line[: LINE_WIDTH - 1] + "…"
