"""Small conversions of text and numbers that every layer words the same way."""

import difflib
import math
import re
import time
import unicodedata
from collections.abc import Collection, Sequence
from decimal import Decimal
from functools import lru_cache

TICKS_A_SECOND = 24

# Control codes, direction overrides, lone surrogates and non-characters: none is text that a reader should get.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)


def printable(text: str) -> str:
    """The text with each control code replaced by a space. Tabs and line feeds stay."""
    return text if text.isprintable() else _INVISIBLE.sub(" ", text)


def one_line(text: str) -> str:
    """The printable text, with each run of white space as one space."""
    return " ".join(printable(text).split())


def slug(text: str, length: int = 60) -> str:
    """Something like the text that is safe as a file name and in an address. It may be empty."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[^A-Za-z0-9_-]+", "-", plain)[:length].strip("-_")


def count(number: float, noun: str, several: str | None = None) -> str:
    """Such as `1 episode` or `1,200 episodes`."""
    return f"{number:,.0f} {noun if number == 1 else several or noun + 's'}"


def plural(noun: str) -> str:
    """Of a regular noun, such as `kills`, `bodies` or `button presses`."""
    return re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"s$", "se", noun)) + "s"


def capitalised(clause: str) -> str:
    """With a capital first letter. Unlike `str.capitalize`, it leaves the rest alone, as a name needs."""
    return clause[:1].upper() + clause[1:]


def uncapitalised(sentence: str) -> str:
    """With a small first letter, to stand within another sentence."""
    return sentence[:1].lower() + sentence[1:]


def listing(items: Sequence[str], most: int = 30) -> str:
    """`a, b and c`, cut short after `most` items."""
    if len(items) > most:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def nearest_hint(word: str, choices: Collection[str]) -> str:
    """A sentence for an error about an unknown word: the choice that is most like it, or else all the choices."""
    near = difflib.get_close_matches(word.lower(), choices, 1)
    return f"Did you mean {near[0]}?" if near else f"The choices are {listing(list(choices), most=60)}."


@lru_cache(maxsize=16_384)
def clock(tick: float) -> str:
    """A tick as the replay viewer's `m:ss`."""
    minutes, seconds = divmod(int(tick) // TICKS_A_SECOND, 60)
    return f"{minutes}:{seconds:02}"


def duration(ticks: float) -> str:
    """Such as `41 s` or `2 min 5 s`, which no reader takes for a time on the replay's clock."""
    minutes, seconds = divmod(round(ticks / TICKS_A_SECOND), 60)
    if minutes:
        return f"{minutes} min {seconds} s" if seconds else f"{minutes} min"
    return f"{seconds} s" if seconds or not ticks else "under 1 s"


def moment(tick: int) -> str:
    """Such as `1:15 (tick 1800)`."""
    return f"{clock(tick)} (tick {tick})"


def decimals(value: float, places: int, sign: str = "") -> str:
    """The value to this many decimal places, or to more if it would otherwise read as zero. `sign="+"` shows a plus.

    A half rounds away from zero, as people expect: 0.825 is 0.83, though its nearest float is a little less.
    """
    value = _without_float_error(value)
    if value and abs(value) < 10**-places / 2:
        places = -math.floor(math.log10(abs(value)))
    just_beyond = math.nextafter(value, 2 * value)
    return f"{just_beyond:{sign if value else ''},.{places}f}".replace("-", "−")


@lru_cache(maxsize=1024)  # a page prints the same rate in several tables and charts
def percent(rate: float) -> str:
    """Whole percents, except near the ends, where a rare event must not read as never, nor a common one as always."""
    share = _without_float_error(100 * rate)
    if 0 < abs(share) < 0.95:
        return f"{decimals(share, 1)}%"
    if 99.05 < share < 100:
        return f"{100 - Decimal(decimals(100 - share, 1)):f}%"
    return f"{decimals(share, 0)}%"


def number(value: float, sign: str = "") -> str:
    """About three significant digits, whatever the scale."""
    size = abs(value)
    if size and not 1e-6 <= size < 1e12:
        return f"{value:{sign}.2e}".replace("-", "−")
    places = (
        0 if size >= 100 else 1 if size >= 10 else 2 if size >= 0.1 or not size else 1 - math.floor(math.log10(size))
    )
    return decimals(value, places, sign)


@lru_cache(maxsize=1024)  # pages print the same few counts thousands of times
def whole(value: float) -> str:
    """As `number`, but a whole number has no decimals."""
    return decimals(value, 0) if float(value).is_integer() and abs(value) < 1e12 else number(value)


def _without_float_error(value: float) -> float:
    """Such as 0 for `0.1 + 0.2 - 0.3`, and for a negative zero."""
    return round(value, 10) + 0.0


def day(seconds: float | None) -> str:
    """The date, in UTC, of a Unix time."""
    return "undated" if seconds is None else time.strftime("%Y-%m-%d", time.gmtime(seconds))


def minute(seconds: float | None) -> str:
    """The date and time, in UTC, of a Unix time."""
    return "undated" if seconds is None else time.strftime("%Y-%m-%d %H:%M", time.gmtime(seconds))
