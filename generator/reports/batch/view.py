"""A batch report as its templates see it."""

from collections.abc import Iterator
from typing import ClassVar

from generator.model.episode import ROLES
from generator.rendering.spreadsheet import Cells
from generator.reports.batch import chart_data
from generator.reports.batch.schema import BatchFigures
from generator.reports.view import Report


class BatchReport(Report):
    templates: ClassVar[str] = "batch"
    charts = chart_data

    @property
    def figures(self) -> BatchFigures:
        assert isinstance(self.record.figures, BatchFigures)
        return self.record.figures

    def spreadsheet(self) -> Iterator[Cells]:
        figures = self.figures
        measures = [(role, key) for role in ROLES for key, info in figures.metrics.items() if role in info.roles]
        counts = "policy seats crew_seats crew_wins imposter_seats imposter_wins win_rate ops_fail_rate"
        yield [*counts.split(), *(f"{role}_{key}{end}" for role, key in measures for end in ("", "_low", "_high"))]
        for label, policy in figures.policies.items():
            crew, imposter = policy.crew, policy.imposter
            cells: list[object] = [label, policy.both.seats, crew.seats, crew.wins, imposter.seats, imposter.wins]
            cells += [policy.both.metrics["win_rate"].value, policy.ops.value]
            for role, key in measures:
                estimate = policy.role(role).metrics[key]
                cells += [estimate.value, *(estimate.ci or (None, None))]
            yield cells
