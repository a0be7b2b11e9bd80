"""Reading reasons: a flat YAML mapping of text. Each entry knows its place, so that edits keep every other byte."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml
from msgspec import Struct

from generator import limits, safe_yaml
from generator.archive.credentials import ADVICE, credential_line, without_credentials
from generator.errors import BadFile
from generator.files import read_text

LINE_END = re.compile("\r\n|[\n\r\x85\u2028\u2029]")
"""What YAML counts as one."""
_CUT = re.compile(r"[ \t]+#|[ \t]*\r?\n +#\S")
"""After a sentence: a comment on its line, or an indented next line such as `#3 early`."""
_ALL_CUT = re.compile(r"(?:[|>][-+]?)?(?:[ \t]*\r?\n)?[ \t]+#\S")
"""In place of a sentence. With a space after the `#`, it was meant as a comment."""
_PASTED_SPACES = re.compile(r"""^[ \xa0]*(?:(?:"[^"\n]*"|[\w@.-]+):[ \xa0])?""", re.MULTILINE)
"""The indentation of a line, and the space after its key."""
_BLOCK = 'write `"key": |-` and put the sentence on the lines below, indented by two spaces'
_TOO_MANY = f"is past the limit of {limits.YAML_NODES:,} keys"


class ReasonsEntry(Struct, frozen=True):
    """One key of a reasons file with its text, and where in the file they stand."""

    key: str
    text: str
    line: int = 0
    floor: int = 0
    """Where the entry before ends. This and the next three are offsets into the file's text."""
    start: int = 0
    value_start: int = 0
    end: int = 0
    block: bool = False

    @property
    def public_text(self) -> str:
        """The text as pages show it."""
        return without_credentials(self.text)


class Reasons(Struct, frozen=True):
    """A reasons file: its whole text as `source`, and the entries that were read from it."""

    path: Path
    source: str = ""
    entries: list[ReasonsEntry] = []
    problems: list[BadFile] = []
    """Places where YAML silently reads something other than what was meant, or where a credential stands."""

    def text(self, key: str) -> str:
        """What pages show for one of the report's own keys."""
        return "\n\n".join(entry.public_text for entry in self.entries if entry.key == key and entry.text)


def read_reasons(path: Path) -> Reasons:
    """A missing file is an empty one."""
    return parse(read_text(path, "utf-8"), path) if path.exists() else Reasons(path)


def read_for_listing(path: Path) -> Reasons:
    """As `read_reasons`, but empty for a file with no title and no verdict, which is all that lists of reports show."""
    return _for_listing(read_text(path, "utf-8"), path) if path.exists() else Reasons(path)


@lru_cache(maxsize=4096)  # `mkdocs serve` asks again after every save
def _for_listing(source: str, path: Path) -> Reasons:
    return parse(source, path) if re.search(r"""(?:title|verdict)["']?\s*:""", source) else Reasons(path)


def read_given(path: Path) -> Reasons:
    """The file of `--reasons`: YAML, or JSON, whose escapes and tabs YAML does not all accept."""
    text = read_text(path)
    if path.suffix.lower() != ".json" and not re.match(r'\s*\{\s*"', text):
        return parse(text, path)
    try:
        pairs = json.loads(text, object_pairs_hook=tuple, strict=False)
    except json.JSONDecodeError as error:
        raise BadFile(path, f"is not valid JSON: {error.msg}", error.lineno) from None
    except (ValueError, RecursionError):
        raise BadFile(path, "nests too deeply, or has too long a number") from None
    form = 'must be of the form {"<episode folder>": "sentence"}'
    if not isinstance(pairs, tuple):
        raise BadFile(path, form)
    if len(pairs) > limits.YAML_NODES:
        raise BadFile(path, _TOO_MANY)
    for key, value in pairs:
        if not isinstance(value, str | None):
            raise BadFile(path, f'{form}, and the value of "{key}" is no sentence')
    return Reasons(path, text, [ReasonsEntry(key.strip(), (value or "").strip()) for key, value in pairs])


def parse(source: str, path: Path) -> Reasons:
    """The entries in the text of the reasons file at `path`.

    Raises BadFile unless it is a flat YAML mapping of text. What YAML reads otherwise than was probably meant is noted
    in `problems`.
    """
    reasons = Reasons(path, source)
    body = source.lstrip("\ufeff")
    skipped = end = len(source) - len(body)
    # Text that is pasted from a web page has no-break spaces, which YAML does not take for spaces.
    body = _PASTED_SPACES.sub(lambda found: found[0].replace("\N{NO-BREAK SPACE}", " "), body)
    seen: dict[str, int] = {}
    for key, value in _pairs(safe_yaml.events(body, path, _BLOCK), path):
        line, name = key.start_mark.line + 1, key.value.strip()
        if len(reasons.entries) == limits.YAML_NODES:
            raise BadFile(path, _TOO_MANY, line)
        plain, block = not value.style, value.style in ("|", ">")
        text = "" if plain and value.value in safe_yaml.NULLS else value.value.strip()
        floor, start, value_start = end, skipped + key.start_mark.index, skipped + value.start_mark.index
        end = value_start + len(body[value.start_mark.index : value.end_mark.index].rstrip(" \t\r\n\x85\u2028\u2029"))
        reasons.entries.append(ReasonsEntry(name, text, line, floor, start, value_start, end, block))

        if name in seen:
            reasons.problems.append(
                BadFile(path, f'duplicate key "{name}", first on line {seen[name]}; merge the two', line)
            )
        if value.anchor or value.tag:
            problem = f"YAML takes a first word that starts with & or ! for markup, and drops it; {_BLOCK}"
            reasons.problems.append(BadFile(path, problem, value.start_mark.line + 1))
        elif cut := (plain and _CUT.match(source, end)) if text else _ALL_CUT.match(source, value_start):
            at = (value.end_mark.line if text else value.start_mark.line) + 1 + cut[0].count("\n")
            problem = f'the sentence is cut short by " #", which starts a comment; {_BLOCK}'
            reasons.problems.append(BadFile(path, problem, at))
        if text and (within := credential_line(source[value_start:end])):
            reasons.problems.append(BadFile(path, f'"{name}" {ADVICE}', value.start_mark.line + within))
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
        elif isinstance(event, yaml.NodeEvent) and (inside or getattr(event, "value", None) not in safe_yaml.NULLS):
            found = "an alias" if isinstance(event, yaml.AliasEvent) else "a list or a mapping"
            problem = (
                f"has {found} where a sentence should be" if inside else "must be one mapping of keys to sentences"
            )
            raise BadFile(path, f"{problem}; {_BLOCK}", line)
