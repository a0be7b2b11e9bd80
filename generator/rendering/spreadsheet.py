"""Rows as CSV, in which text stays text when a spreadsheet opens it."""

import csv
import io
from collections.abc import Iterable, Sequence
from functools import lru_cache

from generator.text import one_line

Cells = Sequence[object]

BYTE_ORDER_MARK = "\ufeff"
"""At the start of a file, it makes Excel read UTF-8."""


def to_csv(rows: Iterable[Cells]) -> str:
    output = io.StringIO()
    csv.writer(output).writerows([_inert(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return output.getvalue()


@lru_cache(maxsize=1024)  # most cells are the same few names
def _inert(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula. Where `;` is the separator, one can start mid-name."""
    parts = one_line(text).split(";")
    return ";".join(f"'{part}" if part.lstrip(' "').startswith(("=", "+", "-", "@")) else part for part in parts)
