"""What `crewrift-gen batch` is asked."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, Self

from msgspec.structs import replace

from generator.archive.settings import Settings
from generator.errors import Warn
from generator.measures.figures import Figures
from generator.measures.subject import Wanted, most_frequent, seated
from generator.model.episode import policy_name
from generator.model.tables import Tables
from generator.reports.batch.schema import DEFAULT_PAGES, BatchFigures
from generator.reports.question import Question

if TYPE_CHECKING:
    from generator.reports.evidence import Evidence


class BatchQuestion(Question, frozen=True):
    kind: ClassVar[str] = "batch"
    policy: str | None = None
    version: str | None = None
    max_pages: int | None = None

    def subjects(self, tables: Tables, settings: Settings) -> list[str]:
        labels = seated(tables)
        wanted = Wanted(self.policy, self.version, settings.policy)
        subject = wanted.among(labels, lambda: most_frequent(tables, labels))
        return [subject] if subject else []

    def with_subjects(self, subjects: Sequence[str]) -> Self:
        return replace(self, policy=self.policy or (policy_name(subjects[0]) if self.version else subjects[0]))

    def keeping(self, earlier: Figures) -> Self:
        assert isinstance(earlier, BatchFigures)
        return replace(self, max_pages=earlier.max_pages if self.max_pages is None else self.max_pages)

    def keeps_pages(self, earlier: Figures) -> bool:
        assert isinstance(earlier, BatchFigures)
        return self.max_pages is None or self.max_pages >= earlier.max_pages

    def analyse(self, evidence: "Evidence", settings: Settings, warn: Warn) -> BatchFigures:
        from generator.reports.batch.analysis import analyse_batch

        evidence.add_own_metrics(settings, warn)
        subject = next(iter(self.subjects(evidence.tables, settings)), None)
        return analyse_batch(evidence, subject, DEFAULT_PAGES if self.max_pages is None else self.max_pages)
