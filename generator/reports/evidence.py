"""What a kind of report is given to answer its question with."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from generator.archive.plans.reading import at_declaration, parse_plan
from generator.archive.settings import Settings
from generator.errors import BadMetric, Warn
from generator.experiment.memory import Memory
from generator.experiment.plans.schema import Plan
from generator.measures.columns import Column, measure
from generator.measures.metrics import Metric
from generator.measures.own_metrics import own_metrics
from generator.measures.seats import Seats
from generator.model.episode import Episode
from generator.model.tables import Tables
from generator.model.tabulating import tabulate
from generator.sources.folders.duplicates import game_ids


class Evidence:
    """A report's episodes, their tables, and every metric's values."""

    def __init__(
        self,
        arms: Sequence[Sequence[Episode]],
        planned: Sequence[int | None] = (),
        memory: Memory | None = None,
    ) -> None:
        self.memory = memory or Memory()
        """What the archive's reports have seen. The analysis notes in it what this report is to remember."""
        self.episodes, numbers = _merge(arms)
        """An episode that several arms hold is here once. Its place here is its number in the tables."""
        self.fresh: list[Episode | None] = list(self.episodes)
        """By number, each episode as this run read it from its files, or None if only a record has it."""
        self.planned: list[int | None] = list(planned) or [None] * len(arms)
        """For each arm, the size of the requests that were downloaded into it, where their files say."""
        self.tables: Tables = tabulate(self.episodes, numbers)
        self.seats = Seats(self.tables)
        self._own: list[Metric] = []

    def arm(self, arm: int) -> list[Episode]:
        return [self.episodes[number] for number in self.tables.arms[arm]]

    def add_own_metrics(self, settings: Settings, warn: Warn, plan: Plan | None = None) -> None:
        """Measure the metrics that mkdocs.yml and the plan declare. Call it before `columns` is first used."""
        declared = settings.metrics | (plan.metrics if plan else {})
        try:
            own = own_metrics(declared, self.episodes, self.seats, warn)
        except BadMetric as error:
            raise at_declaration(error, plan) from None
        if plan and own.metrics:
            # Only now is it known which of them are rates, and so whether each bound on them makes sense.
            parse_plan(plan.text, Path(plan.name), settings.metrics, {each.key: each.rate for each in own.metrics})
        self._own = own.metrics
        self.tables.others["own_metrics"] = own.table

    @cached_property
    def columns(self) -> dict[str, Column]:
        return measure(self.seats, self._own)


def _merge(arms: Sequence[Sequence[Episode]]) -> tuple[list[Episode], list[list[int]]]:
    """All the arms' episodes, and each arm's as indexes into them."""
    if len(arms) == 1:
        return list(arms[0]), [list(range(len(arms[0])))]
    ids = iter(game_ids([episode for arm in arms for episode in arm]))
    merged: list[Episode] = []
    in_earlier_arms: dict[tuple[str, object], int] = {}
    numbers = []
    for arm in arms:
        keys, own = [(next(ids), episode.cause) for episode in arm], []
        for key, episode in zip(keys, arm, strict=True):
            own.append(in_earlier_arms.get(key, len(merged)))
            if own[-1] == len(merged):
                merged.append(episode)
        in_earlier_arms |= zip(keys, own, strict=True)
        numbers.append(own)
    return merged, numbers
