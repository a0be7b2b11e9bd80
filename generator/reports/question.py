"""What a kind of report is asked.

A question is made before any episode is read, so its module imports the analysis only within `analyse`.
"""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Self

from msgspec import Struct
from msgspec.structs import replace

from generator.archive.records.schema import Card, Record
from generator.archive.settings import Settings
from generator.errors import Warn
from generator.measures.figures import Figures
from generator.model.episode import Episode
from generator.model.tables import Tables

if TYPE_CHECKING:
    from generator.reports.evidence import Evidence


class Question(Struct, frozen=True):
    """What the user asked for. Each kind of report has a subclass, whose fields are that kind's options."""

    kind: ClassVar[str]
    arms: list[list[Path]]
    """The folders of each arm. A batch is one arm. Empty, to analyse a stored report's episodes again."""

    @property
    def plan_name(self) -> str | None:
        """The name of the plan that the user gave."""
        return None

    def can_use(self, episode: Episode) -> bool:
        """An arm needs at least one episode for which this is true."""
        return episode.cause is None

    def with_arms(self, groups: Sequence[Sequence[int]]) -> Self:
        """The question with one arm for each group of its arms."""
        return replace(self, arms=[[folder for arm in group for folder in self.arms[arm]] for group in groups])

    def without_folders(self, record: Record) -> Self:
        """The question about a stored report's own episodes, with an empty arm for each of that report's."""
        return replace(self, arms=[[] for _ in record.stored.tables.arms])

    def arm_in_report(self, number: int, record: Record) -> tuple[int, Self]:
        """For an arm that was given as `report:NAME`: which arm of that report it is, and the question about that."""
        return 0, self

    @abstractmethod
    def subjects(self, tables: Tables, settings: Settings) -> list[str]:
        """The policies that the report will be about, as its card will list them."""

    @abstractmethod
    def with_subjects(self, subjects: Sequence[str]) -> Self:
        """The question for an update of a report on these subjects: those that the user did not name stay."""

    def fits(self, card: Card) -> bool:
        """False if the user asked for something that makes this another report than that one, on the same episodes."""
        return True

    @abstractmethod
    def keeping(self, earlier: Figures) -> Self:
        """The question for an update: each option that the user left out is taken from the earlier report."""

    def keeps_pages(self, earlier: Figures) -> bool:
        """Whether each episode that had a page in the earlier report keeps it. Only asking for fewer drops any."""
        return True

    @abstractmethod
    def analyse(self, evidence: "Evidence", settings: Settings, warn: Warn) -> Figures:
        """Answer the question."""
