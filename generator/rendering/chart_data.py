"""The rows for each chart in charts.py. A function here has its chart's name."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from generator.measures.figures import Spread, Tally
from generator.stats.estimates import wilson
from generator.text import day, percent, whole

if TYPE_CHECKING:
    from generator.archive.history import Appearance

Drawing = dict[str, Any]


def table(columns: str, rows: Iterable[Sequence[object]]) -> list[Sequence[object]]:
    """The column names, then the rows: far smaller than an object a row."""
    return [columns.split(), *rows]


def drawing(name: str, params: Mapping[str, object] | None = None, **tables: list[Sequence[object]]) -> Drawing:
    return {"name": name, "params": params or {}, "tables": tables}


def tally_interval(tally: Tally) -> tuple[float, float]:
    """Games are the trials: seats on one side of one game win together."""
    return wilson(tally.wins / tally.seats, tally.games)


def tally_text(tally: Tally) -> str:
    return percent_range(tally_interval(tally))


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


def history(appearances: Sequence["Appearance"], role: int) -> Drawing:
    rows = []
    for item in appearances:
        new, field, when = item.new[role], item.field[role], item.report.card.last
        if new.seats and when is not None:
            others = round(field.wins / field.seats, 3) if field.seats else None
            tip = f"{item.version}, {day(when)}: won {new.wins} of {new.seats}; the field {field.wins} of {field.seats}"
            low, high = tally_interval(new)
            rows.append(
                (when * 1000, item.version, round(new.wins / new.seats, 3), round(low, 3), round(high, 3), others, tip)
            )
    return drawing("history", rows=table("time version value low high field tip", rows))
