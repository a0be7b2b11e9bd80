"""The comparison's entry in the list of kinds."""

from typing import TYPE_CHECKING

from generator.archive.records.schema import Card
from generator.reports.comparison.schema import ComparisonFigures
from generator.reports.kind import Kind

if TYPE_CHECKING:
    from generator.reports.view import Report


def _default_title(card: Card) -> str:
    base, cand = card.subjects
    return f"{cand} against {'itself' if base == cand else base}"


def _view() -> type["Report"]:
    from generator.reports.comparison.view import ComparisonReport

    return ComparisonReport


COMPARISON = Kind(ComparisonFigures, _default_title, _view)
