"""The rows for each chart in charts.py. A function here has its chart's name."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from generator.measures.figures import Spread
from generator.text import percent, whole

Drawing = dict[str, Any]


def table(columns: str, rows: Iterable[Sequence[object]]) -> list[Sequence[object]]:
    """The column names, then the rows: far smaller than an object a row."""
    return [columns.split(), *rows]


def drawing(name: str, params: Mapping[str, object] | None = None, **tables: list[Sequence[object]]) -> Drawing:
    return {"name": name, "params": params or {}, "tables": tables}


def percent_range(ci: tuple[float, float]) -> str:
    return "–".join(map(percent, ci)).replace("%", "", 1)


def histogram(series: Sequence[tuple[str, str, Spread]]) -> Drawing:
    """Each series is a name, the name of a theme colour, and a spread."""
    rows = []
    for name, color, spread in series:
        for index, seats in enumerate(spread.counts):
            start, end = (whole(spread.first + edge * spread.width) for edge in (index, index + 1))
            place = f"at {start}" if spread.width == 1 else f"from {start} to under {end}"
            tip = f"{name}: {seats} of {spread.seats} seats {place}"
            rows.append((start, name, f"var(--{color})", round(seats / spread.seats, 3), tip))
    return drawing("histogram", rows=table("bin series color share tip", rows))
