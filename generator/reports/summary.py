"""What the terminal says of a report: its summary, and the tables that `show` gives in its place."""

import sys
from collections.abc import Collection

from msgspec.structs import replace

from generator.rendering.summary_sizes import Size, fitting
from generator.rendering.templates import Templates
from generator.rendering.terminal_table import markdown_table
from generator.reports.batch import terminal as batch
from generator.reports.batch.view import BatchReport
from generator.reports.comparison import terminal as comparison
from generator.reports.comparison.view import ComparisonReport
from generator.reports.view import Report

_WHOLE = Size(*[sys.maxsize] * len(Size.__struct_fields__))
_OWN_ROWS_PER_POLICY_ROW = 2


def report_summary(report: Report, terminal: Templates, most_bytes: int | None) -> str:
    """The few lines that a command prints about a report, or with no `most_bytes` all of them.

    It is tried at smaller sizes until it fits. If anything was left out, it ends with the command that gives the rest.
    """
    headings, *own = _metric_rows(report, [key for key, info in report.record.figures.metrics.items() if info.own])
    is_sweep = isinstance(report, ComparisonReport) and report.is_sweep
    title = f"Your own metrics{', for the leading candidate' if is_sweep else ''}:"

    def at(size: Size) -> str:
        text = terminal.render(f"{report.templates}/summary.md.j2", report=report, size=size).strip()
        shown = [list(map(size.clip, row)) for row in own[: _OWN_ROWS_PER_POLICY_ROW * size.policies]]
        return f"{text}\n\n{title}\n\n{markdown_table([headings, *shown], padded=False)}" if own else text

    def with_the_rest_named(size: Size) -> str:
        # A batch's episodes to watch are a choice in any case, so fewer of them leave nothing untold.
        uncut = replace(_WHOLE, episodes=size.episodes) if isinstance(report, BatchReport) else _WHOLE
        text = at(size)
        return text if text == at(uncut) else text + rest

    rest = f"\n\nThis summary is cut short. For the rest: crewrift-gen show {report.record.head.name} --full"
    return at(_WHOLE) if most_bytes is None else fitting(with_the_rest_named, most_bytes)


def _metric_rows(report: Report, keys: Collection[str]) -> list[list[str]]:
    if isinstance(report, BatchReport):
        return batch.metric_rows(report, keys=keys)
    assert isinstance(report, ComparisonReport)
    return comparison.metric_rows(report, report.figures.leader, keys)
