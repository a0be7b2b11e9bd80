"""What a kind of report is asked, and what it is given to answer with."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Self

from generator.archive.plans.reading import at_declaration, parse_plan
from generator.archive.plans.schema import Plan
from generator.archive.records.schema import Card
from generator.archive.settings import Settings
from generator.errors import BadMetric, Warn
from generator.measures.columns import Column, measure
from generator.measures.figures import Figures
from generator.measures.metrics import Metric
from generator.measures.own_metrics import own_metrics
from generator.measures.seats import Seats
from generator.model.episode import Episode
from generator.model.tables import Tables
from generator.model.tabulating import tabulate
from generator.sources.folders.duplicates import game_ids


class Evidence:
    """A report's episodes, their tables, and every metric's values."""

    def __init__(self, arms: Sequence[Sequence[Episode]], planned: Sequence[int | None] = ()) -> None:
        self.episodes, numbers = _merge(arms)
        """An episode that several arms hold is here once. Its place here is its number in the tables."""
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


@dataclass(frozen=True)
class Question(ABC):
    """What the user asked for. Each kind of report has a subclass, whose fields are that kind's options."""

    kind: ClassVar[str]
    arms: list[list[Path]]
    """The folders of each arm. A batch is one arm."""

    def can_use(self, episode: Episode) -> bool:
        """An arm needs at least one episode for which this is true."""
        return episode.cause is None

    @abstractmethod
    def subjects(self, arms: Sequence[Sequence[Episode]], settings: Settings) -> list[str]:
        """The policies that the report will be about, as its card will list them."""

    @abstractmethod
    def about(self, subjects: Sequence[str]) -> Self:
        """The question for an update of a report on these subjects: those that the user did not name stay."""

    def fits(self, card: Card) -> bool:
        """False if the user asked for something that makes this another report than that one, on the same episodes."""
        return True

    @abstractmethod
    def keeping(self, earlier: Figures) -> Self:
        """The question for an update: each option that the user left out is taken from the earlier report."""

    @abstractmethod
    def analyse(self, evidence: Evidence, settings: Settings, warn: Warn) -> Figures:
        """Answer the question."""
