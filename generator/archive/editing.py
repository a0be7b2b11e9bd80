"""Changing a reasons file's text without writing it anew. Every byte outside the change stays."""

import json
import re

from generator.archive.reasons import LINE_END, Entry, Reasons, parse
from generator.errors import BadFile
from generator.text import one_line, printable

HEADER = (
    "# What people say about this report. Under a key's `|-`, indent by two spaces and write anything.\n"
    "# Keys: title, summary, verdict, finding, or an episode's folder name or id.\n"
)
FACTS = " · "
"""Joins the facts in a stub's comment."""


class Edit:
    """Changes to one file. `result` applies them, and refuses text that does not read back as intended."""

    def __init__(self, reasons: Reasons) -> None:
        self._reasons = reasons
        source = reasons.source
        self._newline = "\r\n" if "\r\n" in source else "\n"
        before = source[: reasons.entries[0].start] if reasons.entries else ""
        self._indent = " " * (len(before) - len(before.rstrip(" ")))
        self._changed: dict[Entry, str | None] = {}
        self._added: list[tuple[str, str, str | None]] = []

    def set(self, entry: Entry, text: str) -> None:
        if _clean(text) != entry.text:
            self._changed[entry] = _clean(text)

    def add(self, key: str, text: str, comment: str | None = None) -> None:
        self._added.append((key, _clean(text), comment))

    def remove(self, entry: Entry) -> str:
        """Returns what goes: the entry and the comment right above it."""
        self._changed[entry] = None
        start, end = self._whole(entry)
        return self._reasons.source[start:end]

    def result(self) -> Reasons:
        reasons = self._reasons
        if reasons.source and not self._changed and not self._added:
            return reasons
        source = reasons.source or HEADER
        for entry in sorted(self._changed, key=lambda entry: -entry.start):
            text = self._changed[entry]
            start, end = self._whole(entry)
            if text is None:
                source = source[:start] + source[end:]
                continue
            # A comment after the old value, or on a block's first line, moves to the new block's first line.
            old = reasons.source[entry.key_end : entry.end] if entry.block else reasons.source[entry.end : end]
            comment = re.search(r"[ \t]+#.*", LINE_END.split(old)[0])
            block = self._block(text, comment[0] if comment else "")
            source = source[: entry.key_end] + block + source[end:]
        if self._added:
            source += "" if source.endswith(("\n", "\r", "\ufeff")) else self._newline
            source += "".join(self._entry(*added) for added in self._added)

        kept = [(entry.key, self._changed.get(entry, entry.text)) for entry in reasons.entries]
        expected = [pair for pair in kept if pair[1] is not None] + [(key, text) for key, text, _ in self._added]
        try:
            edited = parse(source, reasons.path)
            if [(entry.key, entry.text) for entry in edited.entries] == expected:
                return edited
        except BadFile:
            pass
        problem = "cannot be added to safely, and is unchanged. Write it as `key: text` lines, without { } or `...`"
        raise BadFile(reasons.path, problem, reasons.entries[-1].line if reasons.entries else 1)

    def _entry(self, key: str, text: str, comment: str | None) -> str:
        above = f"{self._indent}# {one_line(comment)}{self._newline}" if comment else ""
        name = key if comment is None else json.dumps(key, ensure_ascii=False)
        name = re.sub(
            r"[^ ]", lambda char: char[0] if printable(char[0]) == char[0] else f"\\u{ord(char[0]):04x}", name
        )
        return f"{self._newline}{above}{self._indent}{name}{self._block(text)}"

    def _block(self, text: str, comment: str = "") -> str:
        lines = [f"{self._indent}  {line}" if line else "" for line in text.split("\n")] if text else []
        return self._newline.join([f": |-{comment}", *lines, ""])

    def _whole(self, entry: Entry) -> tuple[int, int]:
        """From the comment above the key to the end of the value's last line."""
        source = self._reasons.source
        floor = max((other.end for other in self._reasons.entries if other.end <= entry.start), default=0)
        start = len(source[: entry.start].rstrip(" "))
        above = re.search(r"(?<=\n)(?: *#.*\n)+\Z", source[floor:start])
        after = LINE_END.search(source, entry.end)
        return start - (len(above[0]) if above else 0), after.end() if after else len(source)


def _clean(text: str) -> str:
    return "\n".join(line if line.strip() else "" for line in map(printable, LINE_END.split(text))).strip()


def has_own_words(reasons: Reasons) -> bool:
    """Whether a person wrote anything here, a comment included."""
    comments = (line for line in LINE_END.split(reasons.source) if "#" in line)
    return any(entry.text for entry in reasons.entries) or any(FACTS not in c and c not in HEADER for c in comments)
