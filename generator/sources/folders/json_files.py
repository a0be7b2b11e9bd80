"""JSON files to typed values, with errors that name the file."""

import json
from pathlib import Path
from typing import TypeVar

import msgspec

from generator import limits
from generator.errors import BadFile
from generator.files import read_bytes

T = TypeVar("T")

_GZIP_MAGIC = b"\x1f\x8b"


class CutOffFile(BadFile):
    """A file that is not whole JSON, as while it is being downloaded, or after a download broke off."""


def json_text(path: str | Path, limit: int = limits.JSON_BYTES) -> str:
    """The text of a JSON file, in any of the encodings that JSON allows."""
    data = read_bytes(path, limit)
    try:
        return data.decode(json.detect_encoding(data))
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
        raise CutOffFile(path, f"is cut off or is not JSON: {error}" if text else "is empty") from None
    except RecursionError:
        raise BadFile(path, "nests too deeply") from None
