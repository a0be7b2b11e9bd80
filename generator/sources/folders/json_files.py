"""JSON files to typed values, with errors that name the file."""

import json
from pathlib import Path
from typing import TypeVar

import msgspec

from generator import limits
from generator.errors import BadFile
from generator.files import read_bytes

T = TypeVar("T")


def json_text(path: str | Path) -> str:
    data = read_bytes(path, limits.JSON_BYTES)
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise BadFile(path, "is not UTF-8 text; save it as UTF-8") from None


def decode(text: str | msgspec.Raw, decoder: "msgspec.json.Decoder[T]", path: str | Path) -> T:
    try:
        return decoder.decode(text)
    except msgspec.ValidationError as error:
        raise BadFile(path, f"has an unexpected value: {error}") from None
    except msgspec.DecodeError as error:
        raise BadFile(path, f"is cut off or is not JSON: {error}" if text else "is empty") from None
    except RecursionError:
        raise BadFile(path, "nests too deeply") from None
