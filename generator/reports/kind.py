"""What a kind of report declares about itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from generator.archive.records.schema import Card
from generator.measures.figures import Figures

if TYPE_CHECKING:
    from generator.reports.view import Report


@dataclass(frozen=True)
class Kind:
    figures: type[Figures]
    """What its records store."""
    default_title: Callable[[Card], str]
    view: Callable[[], type["Report"]]
    """Gives the class that its templates see. A function, so that `list` need not import the renderer."""
