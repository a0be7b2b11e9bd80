"""A comparison as its templates see it."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import ClassVar

from generator.rendering.spreadsheet import Cells
from generator.reports.comparison import chart_data
from generator.reports.comparison.schema import ComparisonFigures
from generator.reports.episode.entry import Entry
from generator.reports.view import Report


class ComparisonReport(Report):
    templates: ClassVar[str] = "comparison"
    charts = chart_data

    @property
    def figures(self) -> ComparisonFigures:
        assert isinstance(self.record.figures, ComparisonFigures)
        return self.record.figures

    def subjects_in(self, arm: int) -> list[str]:
        return [self.record.head.card.versions[arm]]

    @property
    def side_by_side(self) -> list[tuple[str, tuple[Entry | None, ...]]]:
        """The shortlist in pairs, one from each arm, by what they were chosen as."""
        picks: dict[str, tuple[list[Entry], list[Entry]]] = {}
        for entry in self.shortlist:
            pick = entry.pick_label or "Written about"
            picks.setdefault(pick, ([], []))[entry.arm].append(entry)
        return [(pick, pair) for pick, arms in picks.items() for pair in zip_longest(*arms)]

    @property
    def core_metrics(self) -> list[str]:
        return [key for key, info in self.figures.metrics.items() if info.family == "core"]

    def spreadsheet(self) -> Iterator[Cells]:
        yield [
            "metric",
            "role",
            "base",
            "cand",
            "n_base",
            "n_cand",
            "change",
            "low",
            "high",
            "p_raw",
            "p",
            "effect",
            "verdict",
        ]
        for d in self.figures.deltas:
            ends = d.ci or (None, None)
            yield [
                d.metric,
                d.role,
                d.base,
                d.cand,
                d.n_base,
                d.n_cand,
                d.change,
                *ends,
                d.p_raw,
                d.p,
                d.effect,
                d.verdict,
            ]
