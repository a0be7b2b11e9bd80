"""YAML as a stream of events, so that depth and aliases are bounded before anything is built."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import yaml

from generator import limits
from generator.errors import BadFile
from generator.files import read_text

NULLS = ("", "~", "null", "Null", "NULL")
"""How YAML spells nothing. Every scalar reaches us as a string, these too."""


def events(text: str, path: Path, cure: str = "") -> Iterator[Any]:
    """The parser's events. A syntax error becomes a BadFile with its line, and never quotes the file."""
    try:
        yield from yaml.parse(text, yaml.CBaseLoader)
    except yaml.MarkedYAMLError as error:
        # An open quote is noticed only at the end of the file; the place to fix is where it began.
        mark = error.context_mark if "scanning" in (error.context or "") else error.problem_mark
        if "tab character" in str(error.problem) or mark is None:
            mark = error.problem_mark
        line = mark.line + 1 if mark else None
        if opening := _runaway_quote(text, line):
            raise BadFile(path, f"is not valid YAML: a quote is not closed{cure and f'; {cure}'}", opening) from None
        faulty = "".join(text.split("\n", line)[line - 1 : line]) if line else ""
        if "\t" in faulty:
            cure = "indent with spaces, not tabs"
        elif faulty.startswith("```"):
            cure = "remove the ``` lines of Markdown"
        raise BadFile(path, f"is not valid YAML: {error.problem}{cure and f'; {cure}'}", line) from None
    except yaml.reader.ReaderError as error:
        line = text.encode()[: error.position].count(b"\n") + 1
        raise BadFile(path, f"is not valid YAML: {error.reason}", line) from None
    except UnicodeDecodeError:  # from the %-escapes of a tag
        raise BadFile(path, "is not valid YAML: a word that starts with ! is no tag") from None


def _runaway_quote(text: str, error_line: int | None) -> int | None:
    """The line of a quote that was left open, if that is what caused the error on `error_line`.

    Such a quote runs on until the next one closes it, and the parser stumbles only there, often in another entry.
    """
    with suppress(yaml.YAMLError):
        event: Any
        for event in yaml.parse(text, yaml.CBaseLoader):
            first, last = int(event.start_mark.line) + 1, event.end_mark.line + 1
            if getattr(event, "style", None) in ("'", '"') and first < last == error_line:
                return first
    return None


class TextLoader(yaml.CSafeLoader):
    """Reads every scalar as a string, follows merge keys (`<<`), and reads a value with an unknown tag as nothing."""

    yaml_implicit_resolvers = {"<": [("tag:yaml.org,2002:merge", re.compile("<<$"))]}  # noqa: RUF012


TextLoader.add_multi_constructor("", lambda loader, tag, node: None)
for _type in ("bool", "int", "float", "timestamp"):
    TextLoader.add_constructor(f"tag:yaml.org,2002:{_type}", lambda loader, node: node.value)


def load(path: Path, loader: type[TextLoader] = TextLoader) -> Any:
    """The file's first document, once it is known to be within the limits."""
    text = read_text(path)
    _check_limits(text, path)
    with _errors_with_lines(path):
        return next(yaml.load_all(text, loader), None)


def compose(text: str, path: Path, cure: str = "") -> yaml.Node | None:
    """The text's one document as nodes, which know their lines. A second document that holds anything is an error."""
    _check_limits(text, path, cure)
    with _errors_with_lines(path):
        documents = [node for node in yaml.compose_all(text, TextLoader) if node.value]
    if len(documents) > 1:
        raise BadFile(path, "goes on after a `---` line; remove that line", line_of(documents[1]))
    return documents[0] if documents else None


def line_of(node: yaml.Node | yaml.Event) -> int:
    """The line on which it starts, from 1."""
    return node.start_mark.line + 1 if node.start_mark else 1


def _check_limits(text: str, path: Path, cure: str = "") -> None:
    sizes: dict[str | None, int] = {}
    open_nodes: list[tuple[str | None, int]] = []
    nodes = 0
    for event in events(text, path, cure):
        if isinstance(event, yaml.AliasEvent) and any(event.anchor == anchor for anchor, _ in open_nodes):
            raise BadFile(path, "has a value that holds itself, through an alias", line_of(event))
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, nodes))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = open_nodes.pop()
            sizes[anchor] = nodes - before
        nodes += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(open_nodes) > limits.YAML_DEPTH or nodes > limits.YAML_NODES:
            problem = (
                f"is past the limit of {limits.YAML_DEPTH} levels or {limits.YAML_NODES:,} values, aliases expanded"
            )
            raise BadFile(path, problem, event.start_mark.line + 1)


@contextmanager
def _errors_with_lines(path: Path) -> Iterator[None]:
    try:
        yield
    except yaml.MarkedYAMLError as error:
        raise BadFile(
            path, f"is not valid YAML: {error.problem}", error.problem_mark.line + 1 if error.problem_mark else None
        ) from None
