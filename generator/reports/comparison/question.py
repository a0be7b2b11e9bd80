"""What `crewrift-gen ab` is asked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from generator.archive.records.schema import Card
from generator.archive.settings import Settings
from generator.errors import Warn
from generator.measures.figures import Figures
from generator.measures.subject import ab_subjects, seated
from generator.model.episode import Episode
from generator.reports.comparison.analysis import analyse_ab
from generator.reports.comparison.arms import Run
from generator.reports.comparison.schema import ComparisonFigures
from generator.reports.question import Evidence, Question


@dataclass(frozen=True)
class ComparisonQuestion(Question):
    kind: ClassVar[str] = "ab"
    baseline: str | None = None
    candidate: str | None = None
    target: str | None = None
    planned: int | None = None

    def can_use(self, episode: Episode) -> bool:
        return episode.ran  # an arm that only crashed is a result too

    def subjects(self, arms: Sequence[Sequence[Episode]], settings: Settings) -> list[str]:
        return list(ab_subjects(seated(arms[0]), seated(arms[1]), self.baseline, self.candidate))

    def about(self, subjects: Sequence[str]) -> Self:
        return replace(self, baseline=self.baseline or subjects[0], candidate=self.candidate or subjects[1])

    def fits(self, card: Card) -> bool:
        return self.target in (None, card.target)

    def keeping(self, earlier: Figures) -> Self:
        assert isinstance(earlier, ComparisonFigures)
        return replace(self, target=self.target or earlier.target, planned=self.planned or earlier.arms[0].planned)

    def analyse(self, evidence: Evidence, settings: Settings, warn: Warn) -> ComparisonFigures:
        evidence.add_own_metrics(settings, warn)
        policies = self.subjects([evidence.arm(0), evidence.arm(1)], settings)
        return analyse_ab(Run(evidence, policies, self.planned), self.target)
