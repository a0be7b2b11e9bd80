"""Reasons that lose their episode or report are kept under reasons/retired/."""

from itertools import count
from pathlib import Path

from generator.archive.layout import Archive
from generator.archive.reasons.stubs import generated_lines, has_own_words
from generator.archive.records import storage
from generator.errors import BadFile
from generator.files import write


def retire(archive: Archive, name: str, data: bytes) -> Path:
    """A name can be retired many times, and each time has a file of its own."""
    paths = (archive.reasons / "retired" / f"{name}{f'-{n}' if n > 1 else ''}.yml" for n in count(1))
    path = next(path for path in paths if not path.exists() or path.read_bytes() == data)
    write(path, data)
    return path


def remove_report(archive: Archive, name: str) -> list[Path]:
    """Remove the record and its reasons file. Returns where anything that a person wrote now is."""
    try:
        generated = generated_lines(storage.load(archive.record_path(name)))
    except BadFile:
        generated = generated_lines(None)
    retired = []
    for path in archive.reasons_paths():
        if path.stem == name:
            data = path.read_bytes()
            if has_own_words(data.decode(errors="replace"), generated):
                retired.append(retire(archive, name, data))
            path.unlink()
    storage.remove(archive.record_path(name))
    return retired
