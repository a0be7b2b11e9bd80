"""The images that people show in their words. They are inlined, so one page serves the site and an export alike."""

import re
from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from generator import limits
from generator.archive.layout import REPORT_FOLDERS, Archive
from generator.rendering.prose.parsing import entries_with_links, inline_tokens, is_plain, parse

MEDIA_TYPES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp", ".svg": "svg+xml"}


def find_image(archive: Archive, report_name: str, address: str) -> Path | None:
    """The image that an address names, from the reasons file, the archive's root, content/ or the report's page.

    Only an image file inside the archive is ever given, wherever `..` or a symbolic link leads.
    """
    for place in _places(archive, report_name, address):
        try:
            file = place.resolve()
            allowed = file.suffix.lower() in MEDIA_TYPES and file.is_relative_to(archive.root.resolve())
            if allowed and file.is_file() and file.stat().st_size <= limits.IMAGE_BYTES:
                return file
        except (OSError, ValueError, RuntimeError):  # no file can have this name, or its links lead in a circle
            continue
    return None


def data_address(image: Path) -> str:
    """The image as a `data:` address. In an <img>, even an SVG runs no script and calls no host."""
    return f"data:image/{MEDIA_TYPES[image.suffix.lower()]};base64,{b64encode(image.read_bytes()).decode()}"


def image_files(archive: Archive, report_name: str) -> list[Path]:
    """The images that a report's words show. Its pages depend on these, beside its record and its reasons."""
    found = (find_image(archive, report_name, address) for address in _addresses(archive, report_name))
    return sorted({image for image in found if image})


def image_places(archive: Archive, report_name: str) -> list[Path]:
    """Every path at which an image of a report's words is looked for, whether or not there is a file."""
    addresses = _addresses(archive, report_name)
    places = [place for address in addresses for place in _places(archive, report_name, address)]
    return [place for place in places if place.suffix.lower() in MEDIA_TYPES]


def _places(archive: Archive, report_name: str, address: str) -> list[Path]:
    name = unquote(re.split("[?#]", address)[0]).lstrip("/")
    pages = [archive.content / folder / report_name for folder in REPORT_FOLDERS.values()]
    return [folder / name for folder in (archive.reasons, archive.root, archive.content, *pages)]


def _addresses(archive: Archive, report_name: str) -> Iterator[str]:
    for entry in entries_with_links(archive, report_name):
        for token in inline_tokens(parse(entry.text, plain=is_plain(entry.key))):
            if token.type == "image":
                yield str(token.attrs["src"])
