"""JSON files to typed values, with errors that name the file."""

import json
import re
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

import msgspec

from generator import limits
from generator.errors import BadFile
from generator.files import read_bytes

T = TypeVar("T")

_GZIP_MAGIC = b"\x1f\x8b"
_CURES = {
    (b"NaN", b"Infinity", b"-Infinity"): "JSON has no NaN or Infinity, so write null",
    (b"//", b"/*", b"#"): "JSON has no comments",
    (b"```",): "remove the ``` lines of Markdown",
    (b"'",): "JSON takes only double quotes",
}
"""By what stands at the place of a syntax error, what to do about it."""
_encoding = lru_cache(json.detect_encoding)
"""JSON's first four bytes tell its encoding, and a download's files all begin alike."""


class CutOffFile(BadFile):
    """A file that is not whole JSON, as while it is being downloaded, or after a download broke off."""


def json_text(path: str | Path, limit: int = limits.JSON_BYTES) -> str:
    """The text of a JSON file, in any of the encodings that JSON allows."""
    data = read_bytes(path, limit)
    try:
        return data.decode(_encoding(data[:4]))
    except UnicodeDecodeError as error:
        if data.startswith(_GZIP_MAGIC):
            raise BadFile(path, "is compressed; unpack it") from None
        if error.end == len(error.object):
            raise CutOffFile(path, "is cut off") from None
        raise BadFile(path, "is not UTF-8 text; save it as UTF-8") from None


def decode(text: str | msgspec.Raw, decoder: "msgspec.json.Decoder[T]", path: str | Path) -> T:
    """Decode the text of the file at `path`. Raises BadFile."""
    try:
        return decoder.decode(text)
    except msgspec.ValidationError as error:
        raise BadFile(path, f"has an unexpected value: {error}") from None
    except msgspec.DecodeError as error:
        raise not_json(text, error, path) from None
    except RecursionError:
        raise BadFile(path, "nests too deeply") from None


def not_json(text: str | msgspec.Raw, error: msgspec.DecodeError, path: str | Path) -> CutOffFile:
    """The error for bad syntax, with the line and the cure where they are known. It never quotes the file."""
    if not text:
        return CutOffFile(path, "is empty")
    place = re.search(r" \(byte (\d+)\)$", str(error))
    if not place:
        return CutOffFile(path, f"is cut off or is not JSON: {error}")
    data, offset = text.encode() if isinstance(text, str) else bytes(text), int(place[1])
    cause = str(error)[: place.start()].removeprefix("JSON is malformed: ")
    cause = next((cure for starts, cure in _CURES.items() if data.startswith(starts, offset)), cause)
    line = data.count(b"\n", 0, offset) + 1
    return CutOffFile(path, f"is cut off or is not JSON at line {line}: {cause}")
