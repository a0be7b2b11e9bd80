"""The comparison's entry in the list of kinds."""

from typing import TYPE_CHECKING

from generator.archive.records.schema import Card
from generator.reports.comparison.schema import ComparisonFigures
from generator.reports.kind import Kind, keys
from generator.text import listing

if TYPE_CHECKING:
    from generator.reports.view import Report

_MOST_NAMED = 3


def _default_title(card: Card) -> str:
    """It names the target, since runs on the same games may differ in nothing else."""
    baseline, *candidates = card.subjects
    who = listing(candidates) if len(candidates) <= _MOST_NAMED else f"{len(candidates)} candidates"
    title = f"{who} against {'itself' if candidates == [baseline] else baseline}"
    return f"{title}, on {card.target}" if card.target else title


def _view() -> type["Report"]:
    from generator.reports.comparison.view import ComparisonReport

    return ComparisonReport


_DELTA_KEYS = keys("metric role base cand n_base n_cand change ci p_raw p effect verdict")
_PUBLIC_KEYS = keys(
    "baseline candidate target decision warnings winner next",
    looks=keys("policy episodes primary guards decision won level z bound second"),
    deltas=_DELTA_KEYS,
    arms=keys(
        "policy decision warnings conditions action",
        deltas=_DELTA_KEYS,
        checks=keys("metric role kind passed firm measured"),
    ),
)

COMPARISON = Kind(ComparisonFigures, _PUBLIC_KEYS, _default_title, _view)
