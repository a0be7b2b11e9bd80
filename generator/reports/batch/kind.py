"""The batch report's entry in the list of kinds."""

from typing import TYPE_CHECKING

from generator.archive.records.schema import Card
from generator.reports.batch.schema import BatchFigures
from generator.reports.kind import Kind
from generator.text import listing

if TYPE_CHECKING:
    from generator.reports.view import Report


def _default_title(card: Card) -> str:
    return f"{listing(card.versions, most=3) or 'The field'} in {listing(card.folders, most=2)}"


def _view() -> type["Report"]:
    from generator.reports.batch.view import BatchReport

    return BatchReport


BATCH = Kind(BatchFigures, _default_title, _view)
