"""What the names of files and folders say about an episode."""

import os
import re
import unicodedata

from generator.text import printable

_REQUEST_ID = re.compile(r"ereq_[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# As browsers, Finder, Windows and GNOME name a copy: `a (1)`, `a copy 2`, `a - Copy (2)`, `a (copy)`, `Copy of a`.
_COPY_MARKS = re.compile(
    r"^copy of |(?: ?\(\d{1,4}\)|(?: - |[ _-])copy(?: \d{1,4})?| \((?:another )?copy\))+$", re.IGNORECASE
)
_SUFFIXES = re.compile(
    r"(?:[._-](?:results|events|replay|episode))?(?:\.(?:jsonl?|(?:bit)?replay|bin|gz|z))+$", re.IGNORECASE
)
_SHORT_ID = 8
"""Downloaders put this many characters of an id into a name."""


def folder_name(name: str) -> str:
    """A file name as a person would type it, in any locale and on any file system."""
    if name.isascii() and name.isprintable():
        return name
    return printable(unicodedata.normalize("NFC", os.fsencode(name).decode(errors="replace")))


def original_name(name: str) -> str:
    """The name without what a file manager or a browser adds to a copy's."""
    return _COPY_MARKS.sub("", name) or name


def stem(file: str) -> str:
    """What the files of one episode share: `a` for `a.json`, `a.replay` and `a.events.jsonl.gz`."""
    return _SUFFIXES.sub("", file) or file


def request_id_in(name: str) -> str | None:
    """The whole episode request id in a name. The official client names its files so."""
    match = _REQUEST_ID.search(name)
    return match[0] if match else None


def short_id(id: str) -> str:
    """The start of an id, as it stands in the name of a downloaded folder."""
    return id.removeprefix("ereq_")[:_SHORT_ID]


def short_ids_in(name: str) -> list[str]:
    """The start of each word of a name. If the name holds an id, its `short_id` is among them."""
    return [word[:_SHORT_ID] for word in name.replace("_", " ").split()]
