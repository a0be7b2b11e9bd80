"""Changing a reasons file's text without writing it anew. Every byte outside the change stays."""

import contextlib
import json
import re

from generator.archive.reasons.parsing import LINE_END, Reasons, ReasonsEntry, parse
from generator.errors import BadFile
from generator.text import one_line, printable

HEADER = (
    "# What people say about this report. Under a key's `|-`, indent by two spaces and write anything.\n"
    "# Keys: title, summary, verdict, finding, or an episode's folder name or id.\n"
)


class Edit:
    """Changes to one file. `result` applies them, and refuses text that does not read back as intended."""

    def __init__(self, reasons: Reasons) -> None:
        self._reasons, self._source = reasons, reasons.source or HEADER
        self._newline = "\r\n" if "\r\n" in self._source else "\n"
        before = self._source[: reasons.entries[0].start] if reasons.entries else ""
        self._indent = " " * (len(before) - len(before.rstrip(" ")))
        self._changed: dict[ReasonsEntry, str | None] = {}
        self._added: list[tuple[str, str, str | None]] = []

    def set(self, entry: ReasonsEntry, text: str) -> bool:
        """Returns whether that is a change."""
        if _clean(text) != _clean(entry.text):
            self._changed[entry] = _clean(text)
        return entry in self._changed

    def add(self, key: str, text: str, comment: str | None = None) -> None:
        """An episode's key has a comment, and is quoted. The report's own keys have neither."""
        self._added.append((key, _clean(text), comment))

    def remove(self, entry: ReasonsEntry) -> str:
        """Returns what goes: the entry, the comments right above it and those indented below it."""
        self._changed[entry] = None
        return self._source[self._top(entry) : self._bottom(entry)]

    def result(self) -> Reasons:
        """The reasons with every change made. Raises BadFile if the file's layout does not allow that safely."""
        reasons = self._reasons
        if reasons.source and not self._changed and not self._added:
            return reasons
        kept = [(entry.key, self._changed.get(entry, entry.text)) for entry in reasons.entries]
        expected = [pair for pair in kept if pair[1] is not None] + [(key, text) for key, text, _ in self._added]
        for quoted in (False, True):  # a block would swallow an indented comment below it
            with contextlib.suppress(BadFile):
                edited = parse(self._applied(quoted), reasons.path)
                if [(entry.key, entry.text) for entry in edited.entries] == expected:
                    return edited
        problem = "cannot be added to safely, and is unchanged. Write it as `key: text` lines, without { } or `...`"
        raise BadFile(reasons.path, problem, reasons.entries[-1].line if reasons.entries else 1)

    def _applied(self, quoted: bool) -> str:
        source, parts, done = self._source, [], 0
        for entry in sorted(self._changed, key=lambda entry: entry.start):
            text = self._changed[entry]
            line_end, next_line = self._line_end(entry)
            if text is None:
                parts.append(source[done : self._top(entry)])
                next_line = self._bottom(entry)
            else:
                # A comment after the old value, or on a block's first line, stays on the new value's first line.
                old = source[entry.value_start : line_end]
                rest = LINE_END.split(old)[0].lstrip("|>+-0123456789") if entry.block else source[entry.end : line_end]
                before = source[done : entry.value_start]
                parts += [before, " " * before.endswith(":")]
                parts.append(f"{_quote(text)}{rest}{self._newline}" if quoted else self._block(text, rest))
            done = next_line
        source = "".join([*parts, source[done:]])
        if self._added and source.lstrip("\ufeff") and not source.endswith(("\n", "\r")):
            source += self._newline
        return source + "".join(self._entry(*added) for added in self._added)

    def _entry(self, key: str, text: str, comment: str | None) -> str:
        above = f"{self._indent}# {one_line(comment)}{self._newline}" if comment else ""
        return f"{self._newline}{above}{self._indent}{_quote(key) if comment else key}: {self._block(text)}"

    def _block(self, text: str, comment: str = "") -> str:
        lines = [f"{self._indent}  {line}" if line else "" for line in text.split("\n")] if text else []
        return self._newline.join([f"|-{comment}", *lines, ""])

    def _top(self, entry: ReasonsEntry) -> int:
        """Where an entry's lines begin, with the comments right above it and one blank line above those."""
        lines = self._source[entry.floor : entry.start].splitlines(keepends=True)
        top = entry.start - (len(lines.pop()) if lines and not lines[-1].strip(" ") else 0)
        # The first line is the end of the entry before, or the file's own heading.
        while len(lines) > 1 and lines[-1].startswith(f"{self._indent}#"):
            top -= len(lines.pop())
        return top - (len(lines[-1]) if len(lines) > 1 and not lines[-1].strip() else 0)

    def _bottom(self, entry: ReasonsEntry) -> int:
        """Where they end. Left behind, an indented comment would become part of the sentence before."""
        end = self._line_end(entry)[1]
        below = re.compile(rf"(?:\s*?^{self._indent} +#.*\n?)*", re.MULTILINE).match(self._source, end)
        return below.end() if below else end

    def _line_end(self, entry: ReasonsEntry) -> tuple[int, int]:
        """Where the value's last line ends, and where the next begins."""
        found = LINE_END.search(self._source, entry.end)
        return found.span() if found else (len(self._source), len(self._source))


def _clean(text: str) -> str:
    return "\n".join(line if line.strip() else "" for line in map(printable, LINE_END.split(text))).strip()


def _quote(text: str) -> str:
    """As JSON, which YAML reads too once the characters that it forbids are escaped."""
    return "".join(c if printable(c) == c else f"\\u{ord(c):04x}" for c in json.dumps(text, ensure_ascii=False))
