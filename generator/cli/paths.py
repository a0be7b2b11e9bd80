"""Files and programs that a user names on the command line.

An output may replace an earlier output and nothing else, so a slip of the shell's completion costs no input and no
file that a person wrote. Commands check their outputs first, before any slow work.
"""

from collections.abc import Callable
from pathlib import Path

import click
import msgspec

from generator import limits
from generator.archive.layout import Archive
from generator.cli.options import STANDARD_OUTPUT
from generator.errors import CrewriftError
from generator.files import read_bytes, write

_INPUT_NAMES = {
    *("episode.json", "results.json", "metrics.json", "error_info.json", "events.jsonl", "replay.json"),
    *("mkdocs.yml", "mkdocs.yaml", ".gitignore"),
}
"""A later run would read a file of such a name, so no output may have one even where there is no such file yet."""
_OUTPUT_KEYS = (
    {"format", "kind", "name"},  # a report, or a list of reports
    {"episode_dir", "seats", "meetings"},  # an episode's facts
    {"episode_dir", "flags", "viewer_url"},  # a list of flagged episodes
)
"""The keys by which each kind of JSON output is known."""
_EXPORT_MARK = b'<body class="single-file"'


def check_json_output(archive: Archive, path: Path | None) -> None:
    """Refuse a `--json` that names anything but a new file, an earlier JSON output or standard output."""
    if path is not None and path != STANDARD_OUTPUT:
        _check_output(archive, path, _is_json_output)


def check_page_output(archive: Archive, path: Path | None) -> None:
    """Refuse an `--out` that would replace anything but an earlier export, with its page or the list beside it."""
    if path is None:
        return
    if path.suffix.lower() not in (".html", ".htm"):
        raise CrewriftError(f"{path} should end in .html: --out writes one web page.")
    _check_output(archive, path, lambda data: _EXPORT_MARK in data)
    check_json_output(archive, path.with_suffix(".interesting.json"))


def write_json(path: Path, data: bytes) -> None:
    """Write what `--json` asked for, to its file or to standard output."""
    if path == STANDARD_OUTPUT:
        click.echo(data, nl=False)
    else:
        write(path, data)


def _check_output(archive: Archive, path: Path, is_earlier_output: Callable[[bytes], bool]) -> None:
    target = path.resolve()
    archives = archive, Archive.nearest(target.parent) or archive
    kept = [folder.resolve() for each in archives for folder in (each.records, each.reasons)]
    if {path.name, target.name} & _INPUT_NAMES or any(map(target.is_relative_to, kept)):
        raise CrewriftError(f"{path} is where an episode, a record or a reason is kept. Choose another file to write.")
    # An empty file, as from `mktemp`, has nothing to lose.
    if path.is_file() and (data := read_bytes(path, limits.RECORD_BYTES)) and not is_earlier_output(data):
        raise CrewriftError(
            f"{path} exists and is not an earlier output of this kind, so it is left as it is. "
            "Choose another file to write, or delete that one first."
        )


def _is_json_output(data: bytes) -> bool:
    try:
        found = msgspec.json.decode(data, type=dict[str, msgspec.Raw] | list[dict[str, msgspec.Raw]])
    except (ValueError, RecursionError):
        return False
    items = found if isinstance(found, list) else [found]
    return any(all(keys <= item.keys() for item in items) for keys in _OUTPUT_KEYS)
