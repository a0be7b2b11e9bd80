"""What a kind of report is given to answer its question with."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from generator.archive.plans.reading import at_declaration, parse_plan
from generator.archive.settings import Settings
from generator.archive.updates.dataset import Dataset, share_episodes
from generator.errors import BadMetric, Warn
from generator.experiment.memory import Memory
from generator.experiment.plans.schema import Plan
from generator.experiment.results import LeftOutArm
from generator.measures.columns import MetricColumns, measure
from generator.measures.declaration import Metric
from generator.measures.own_metrics import own_metrics
from generator.measures.seats import Seats
from generator.model.episode import Episode


class Evidence:
    """A report's tables, and every metric's values."""

    def __init__(self, dataset: Dataset, memory: Memory | None = None, left_out: Sequence[LeftOutArm] = ()) -> None:
        self.tables = dataset.tables
        self.fresh = dataset.fresh
        """By number, each episode as this run read it from its files, or None if only a record has it."""
        self.planned = dataset.planned
        """For each arm, the size of the requests that were ever downloaded into it, where their files say."""
        self.memory = memory or Memory()
        """What the archive's reports have seen. The analysis notes in it what this report is to remember."""
        self.left_out = list(left_out)
        self.seats = Seats(self.tables)
        self._own: list[Metric] = []

    @classmethod
    def of(cls, arms: Sequence[Sequence[Episode]]) -> "Evidence":
        """The evidence of these arms' episodes, outside any archive."""
        return cls(share_episodes(Dataset.of_episodes(arms)))

    def add_own_metrics(self, settings: Settings, warn: Warn, plan: Plan | None = None) -> None:
        """Measure the metrics that mkdocs.yml and the plan declare. Call it before `columns` is first used."""
        declared = settings.metrics | (plan.metrics if plan else {})
        try:
            own = own_metrics(declared, self.fresh, self.seats, warn)
        except BadMetric as error:
            raise at_declaration(error, plan) from None
        if plan and own.metrics:
            # Only now is it known which of them are rates, and so whether each bound on them makes sense.
            parse_plan(plan.text, Path(plan.name), settings.metrics, {each.key: each.rate for each in own.metrics})
        self._own = own.metrics
        self.tables.others["own_metrics"] = own.table

    @cached_property
    def columns(self) -> MetricColumns:
        return measure(self.seats, self._own)
