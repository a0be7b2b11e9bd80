"""Reading reasons: a flat YAML mapping of text. Each entry knows its place, so that edits keep every other byte."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from generator import safe_yaml
from generator.errors import BadFile
from generator.files import read_text

LINE_END = re.compile("\r\n|[\n\r\x85\u2028\u2029]")
"""What YAML counts as one."""
_BLOCK = 'write `"key": |-` and put the sentence on an indented line below'


@dataclass(frozen=True)
class Entry:
    key: str
    text: str
    line: int
    start: int
    key_end: int
    end: int
    """Offsets into the file's text."""
    block: bool = False


@dataclass(frozen=True)
class Reasons:
    path: Path
    source: str = ""
    entries: list[Entry] = field(default_factory=list)
    problems: list[BadFile] = field(default_factory=list)
    """Places where YAML silently reads something other than what was meant."""

    def text(self, key: str) -> str:
        return "\n\n".join(entry.text for entry in self.entries if entry.key == key and entry.text)


def read_reasons(path: Path) -> Reasons:
    """A missing file is an empty one."""
    return parse(read_text(path, "utf-8"), path) if path.exists() else Reasons(path)


def read_title(path: Path) -> str:
    """Indexes need every report's title, and most files have none to parse for."""
    source = read_text(path, "utf-8") if path.exists() else ""
    return parse(source, path).text("title") if re.search(r"""title["']?\s*:""", source) else ""


def read_given(path: Path) -> Reasons:
    """The file of `--reasons`: YAML, or JSON, whose escapes and tabs YAML does not all accept."""
    text = read_text(path)
    if path.suffix.lower() != ".json" and not re.match(r'\s*\{\s*"', text):
        return parse(text, path)
    try:
        pairs = json.loads(text, object_pairs_hook=tuple)
    except json.JSONDecodeError as error:
        raise BadFile(path, f"is not valid JSON: {error.msg}", error.lineno) from None
    except (ValueError, RecursionError):
        raise BadFile(path, "nests too deeply, or has too long a number") from None
    if not isinstance(pairs, tuple) or not all(isinstance(value, str | None) for _, value in pairs):
        raise BadFile(path, 'must be of the form {"<episode folder>": "sentence"}')
    return Reasons(path, text, [Entry(key, (value or "").strip(), 0, 0, 0, 0) for key, value in pairs])


def parse(source: str, path: Path) -> Reasons:
    reasons = Reasons(path, source)
    first = int(source.startswith("\ufeff"))
    starts = [first, *(match.end() for match in LINE_END.finditer(source)), len(source)]
    seen: dict[str, int] = {}
    for key, value in _pairs(safe_yaml.events(source[first:], path), path):
        start, key_end, end = (
            starts[mark.line] + mark.column for mark in (key.start_mark, key.end_mark, value.end_mark)
        )
        plain = not value.style
        text = "" if plain and value.value in ("~", "null") else value.value.strip()
        line, name = key.start_mark.line + 1, key.value.strip()
        end = key_end + len(source[key_end:end].rstrip())
        reasons.entries.append(Entry(name, text, line, start, key_end, end, value.style in ("|", ">")))

        problem = None
        if name in seen:
            problem = f'duplicate key "{name}", first on line {seen[name]}; merge the two'
        elif value.anchor or value.tag:
            problem = f"YAML takes a first word that starts with & or ! for markup, and drops it; {_BLOCK}"
        elif plain and (cut := re.compile(r"[ \t]+#(.?)").match(source, end)) and (text or cut[1].strip()):
            problem, line = (
                f'the sentence is cut short by " #", which starts a comment; {_BLOCK}',
                value.end_mark.line + 1,
            )
        if problem:
            reasons.problems.append(BadFile(path, problem, line))
        seen.setdefault(name, line)
    return reasons


def _pairs(events: Iterator[Any], path: Path) -> Iterator[tuple[Any, Any]]:
    """Refuses anything but text at once, so neither nesting nor aliases can grow."""
    inside, mappings, key = False, 0, None
    for event in events:
        line = event.start_mark.line + 1
        if isinstance(event, yaml.MappingStartEvent) and not mappings:
            inside, mappings = True, 1
        elif isinstance(event, yaml.MappingEndEvent):
            inside = False
        elif isinstance(event, yaml.ScalarEvent) and inside:
            if key is not None:
                yield key, event
            key = event if key is None else None
        elif isinstance(event, yaml.NodeEvent) and (inside or getattr(event, "value", None) != ""):
            found = "an alias" if isinstance(event, yaml.AliasEvent) else "a list or a mapping"
            problem = (
                f"has {found} where a sentence should be" if inside else "must be one mapping of keys to sentences"
            )
            raise BadFile(path, f"{problem}; {_BLOCK}", line)
