"""Keeping other people's text as text, in Markdown, in attributes and in addresses."""

import html
import json
import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import quote

import msgspec
from markupsafe import Markup

from generator.text import one_line, printable

# Only what can be syntax, so that `crewborg:v70` and `imposter_no_kills` stay readable in the Markdown itself.
_SYNTAX = re.compile(
    r"[\\`*\[\]<>|{}~]|&(?! )"  # anywhere
    r"|(?<![^\W_])_|_(?![^\W_])"  # an underscore that is not inside a word
    r"|\A#|\A[-+=!?](?!\w)|\A\d+(?=[.)](?: |\Z))"  # what could open a heading, a list or a rule
    r"|[!#]\Z"  # what could make an image of the next link, or close a heading
)
_PLAIN = re.compile(r"[A-Za-z][A-Za-z0-9 ,.:;()%'/-]*")
_PLAIN_ADDRESS = re.compile(r"https://[\w./%?=&#:-]*|[\w./-]*", re.ASCII)


@lru_cache(maxsize=8192)
def markdown(text: str) -> Markup:
    """Numeric entities hold in every position, where backslashes and named entities do not."""
    if _PLAIN.fullmatch(text):
        return Markup(text)
    escaped = _SYNTAX.sub(lambda match: "".join(f"&#{ord(char)};" for char in match[0]), one_line(text))
    return _spaced_like(text, escaped)


def terminal(text: str) -> Markup:
    """Nothing is syntax there but control codes."""
    return _spaced_like(text, one_line(text))


def _spaced_like(text: str, core: str) -> Markup:
    """Templates print phrases such as ` in Med Bay`, whose outer spaces matter."""
    return Markup(f"{' ' * text.startswith(' ')}{core}{' ' * (text.endswith(' ') and bool(core))}")


def attribute(text: str) -> Markup:
    """For a raw HTML block, in an attribute or between tags."""
    return Markup(html.escape(one_line(text)).replace("[", "&#91;"))


def front_matter(title: str) -> Markup:
    """The theme writes `title:` into <title> and the nav as it is, so it must be HTML already."""
    return Markup(json.dumps(str(attribute(title)), ensure_ascii=False))


def code(key: str) -> Markup:
    """Entities do not work between backticks, so only one of our own keys may stand there."""
    return Markup(f"`{key}`") if re.fullmatch(r"[A-Za-z0-9_:-]+", key) else markdown(key)


def codes(keys: Iterable[str]) -> Markup:
    return _codes(tuple(keys))


@lru_cache(maxsize=256)
def _codes(keys: tuple[str, ...]) -> Markup:
    return Markup(" ").join(map(code, keys))


def address(url: str) -> Markup:
    """A link's target. Any scheme but https and http is made a harmless relative address."""
    safe = "/%?=&#@+,:;" if url.startswith(("https://", "http://")) else "/#"
    return Markup(url if _PLAIN_ADDRESS.fullmatch(url) else quote(url, safe=safe))


def data(value: object) -> Markup:
    """JSON for a single-quoted attribute. With no entity in it, Markdown passes over it quickly."""
    text = printable(msgspec.json.encode(value).decode())
    for char in "<>&'":
        text = text.replace(char, f"\\u{ord(char):04x}")
    return Markup(text.replace("](", "]\\u0028"))


def sort_value(value: float) -> Markup:
    """A figure for a table to sort by: five significant digits, in few characters."""
    return Markup(f"{value:.5g}".removeprefix("0") or "0")
