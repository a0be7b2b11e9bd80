"""Small conversions of text and numbers that every layer words the same way."""

import math
import re
import time
import unicodedata
from collections.abc import Sequence

TICKS_A_SECOND = 24

# Control codes, direction overrides, lone surrogates and non-characters: none is text that a reader should get.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)


def printable(text: str) -> str:
    """The text with each control code replaced by a space. Tabs and line feeds stay."""
    return _INVISIBLE.sub(" ", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def slug(text: str, length: int = 60) -> str:
    """Something like the text that is safe as a file name and in an address. It may be empty."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[^A-Za-z0-9_-]+", "-", plain)[:length].strip("-_")


def count(number: float, noun: str, plural: str | None = None) -> str:
    return f"{number:,.0f} {noun if number == 1 else plural or noun + 's'}"


def listing(items: Sequence[str], most: int = 30) -> str:
    """`a, b and c`, cut short after `most` items."""
    if len(items) > most:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def clock(tick: float) -> str:
    minutes, seconds = divmod(int(tick) // TICKS_A_SECOND, 60)
    return f"{minutes}:{seconds:02}"


def moment(tick: int) -> str:
    return f"{clock(tick)} (tick {tick})"


def percent(rate: float) -> str:
    """Whole percents, except where rounding would turn a rare event into never or always."""
    return f"{rate:.1%}" if 0 < rate < 0.01 or 0.99 < rate < 1 else f"{math.floor(100 * rate + 0.5 + 1e-9)}%"


def number(value: float, sign: str = "") -> str:
    """About three significant digits, whatever the scale."""
    size = abs(value)
    if size and not 1e-6 <= size < 1e12:
        return f"{value:{sign}.2e}".replace("-", "−")
    places = (
        0 if size >= 100 else 1 if size >= 10 else 2 if size >= 0.1 or not size else 1 - math.floor(math.log10(size))
    )
    return f"{value + 0.0:{sign},.{places}f}".replace("-", "−")


def whole(value: float) -> str:
    """As `number`, but a whole number has no decimals."""
    return f"{value + 0.0:,.0f}".replace("-", "−") if float(value).is_integer() and abs(value) < 1e12 else number(value)


def day(seconds: float | None) -> str:
    return "undated" if seconds is None else time.strftime("%Y-%m-%d", time.gmtime(seconds))


def minute(seconds: float | None) -> str:
    return "undated" if seconds is None else time.strftime("%Y-%m-%d %H:%M", time.gmtime(seconds))
