"""Where an example is, in the terminal's words."""

from generator.measures.figures import Example
from generator.rendering.numbers import NONE
from generator.reports.view import Report


def where(report: Report, example: Example | None) -> str:
    """Such as `20260820T1807_95ef11ff, seat 3, tick 1116`. `crewrift-gen episode` takes the name."""
    if example is None:
        return NONE
    tick = "" if example.tick is None else f", tick {example.tick}"
    return f"{report.record.stored.rows[example.row].key}, seat {example.slot}{tick}"
