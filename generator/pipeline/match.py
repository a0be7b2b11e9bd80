"""A run, and how a stored report compares with it."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from generator.archive.records.building import id_checksums
from generator.archive.records.schema import Head, Record
from generator.archive.settings import Settings
from generator.archive.updates.dataset import Dataset
from generator.archive.updates.merging import Merged, merge
from generator.errors import CrewriftError
from generator.measures.subject import seated, versions
from generator.model.rows import EpisodeRow
from generator.reports.question import Question
from generator.sources.sameness import pair_episodes
from generator.text import listing


class Run(Struct, frozen=True, dict=True):
    """What a command was asked, and what its folders hold."""

    question: Question
    dataset: Dataset
    folders: list[str]
    """The names of the folders that it was given, without their paths."""
    settings: Settings

    @property
    def episodes(self) -> list[EpisodeRow]:
        return self.dataset.tables.episodes

    @property
    def arms(self) -> list[list[int]]:
        return self.dataset.tables.arms

    def has_folders_of(self, head: Head) -> bool:
        return sorted(head.card.folders) == sorted(self.folders)

    def checksums_shared_with(self, head: Head) -> int:
        """A cheap measure of overlap, for which no record is loaded."""
        return len(self.id_checksums.intersection(head.card.id_checksums))

    @cached_property
    def id_checksums(self) -> set[int]:
        """The checksums of its episodes' identities and ids, as on a card."""
        return set(id_checksums(name for each in self.episodes for name in (each.identity, each.id) if name))


class Match:
    """A stored report compared with a run: what they share, and what an update would be."""

    def __init__(self, run: Run, record: Record) -> None:
        self.run, self.record, self.name, self.card = run, record, record.head.name, record.head.card
        rows, stored_arms = record.stored.rows, record.stored.tables.arms
        self.comparable = record.head.kind == run.question.kind and len(stored_arms) == len(run.arms)
        self._arms = [
            (
                sum(is_recognisable(rows[number]) for number in numbers),
                sum(is_recognisable(run.episodes[number]) for number in arm),
                self._count_shared(numbers, arm),
            )
            for numbers, arm in zip(stored_arms, run.arms, strict=False)
        ]
        """For each arm: how many episodes the report has, how many the run has, and how many both have."""
        self.has_same_episodes = all(stored == now == shared for stored, now, shared in self._arms)

    def _count_shared(self, numbers: Iterable[int], arm: Iterable[int]) -> int:
        """How many of these episodes of the report are among those of one of the run's arms."""
        pairs = pair_episodes(self.record.stored.tables, numbers, self.run.dataset.tables, arm)
        return len({number for number in pairs.values() if self.run.episodes[number].cause != "duplicate"})

    @cached_property
    def _shared_by_arm(self) -> list[int]:
        """For each arm of the run, how many of its episodes the report has, in whichever arm."""
        if self.comparable and all(now == shared for _, now, shared in self._arms):
            return [shared for _, _, shared in self._arms]
        return [self._count_shared(range(len(self.record.stored.rows)), arm) for arm in self.run.arms]

    @property
    def shared(self) -> int:
        return sum(self._shared_by_arm)

    @property
    def is_near(self) -> bool:
        """Whether the user may have meant this report. Comparisons that share only one arm, their baseline, are not."""
        arms_shared = sum(map(bool, self._shared_by_arm))
        return arms_shared >= (1 if len(self.run.arms) == 1 or self.run.has_folders_of(self.record.head) else 2)

    @cached_property
    def obstacle(self) -> str | None:
        """Why the run could only replace this report, and not update it."""
        if not self.comparable:
            is_same_kind = self.record.head.kind == self.run.question.kind
            return f"compares {listing(self.card.subjects, most=4)}" if is_same_kind else "is another kind of report"
        if not all(2 * shared > min(stored, now) for stored, now, shared in self._arms):
            if self._shared_by_arm == [now for _, now, _ in self._arms] and all(self._shared_by_arm):
                return "has them in other arms"
            return "has mostly other episodes" + " in an arm" * (len(self._arms) > 1)
        if self.knows_its_subjects and not self._has_subjects_of(self.question):
            return f"is about {listing(self.card.subjects)}"
        return None

    @cached_property
    def difference(self) -> str | None:
        """Why the run does not update this report unless `--name` says so."""
        if self.obstacle:
            return self.obstacle
        if not self.run.question.fits(self.card):
            return f"has the target {self.card.target}" if self.card.target else "has no target"
        if not (self.run.has_folders_of(self.record.head) or self.has_same_episodes):
            return f"was made from {listing(self.card.folders, most=3)}"
        return None

    @cached_property
    def question(self) -> Question:
        """The run's question, with whatever it leaves open as this report had it."""
        question = self.run.question.keeping(self.record.figures)
        return question.with_subjects(self.card.subjects) if self.knows_its_subjects else question

    @cached_property
    def merged(self) -> Merged:
        return merge(self.record, self.run.dataset, self.run.settings.metrics)

    @cached_property
    def has_default_subjects(self) -> bool:
        return self._has_subjects_of(self.run.question)

    @property
    def preference(self) -> tuple[int, ...]:
        """Among reports that the run could update, the one that it would have made itself is the greatest."""
        has_its_plan = self.card.plan is not None and self.card.plan == self.run.question.plan_name
        return self.run.has_folders_of(self.record.head), has_its_plan, self.has_default_subjects

    @cached_property
    def _labels(self) -> list[str]:
        return seated(self.merged.dataset.tables)

    @property
    def knows_its_subjects(self) -> bool:
        """False when it had no subject, or when episode.json files have given the seats other names since."""
        return bool(self.card.subjects) and all(versions(subject, self._labels) for subject in self.card.subjects)

    def _has_subjects_of(self, question: Question) -> bool:
        """`crewborg` and `crewborg:v70` are one subject where no other version played."""
        try:
            subjects = question.subjects(self.merged.dataset.tables, self.run.settings)
        except CrewriftError:
            return False
        return [versions(s, self._labels) for s in subjects] == [versions(s, self._labels) for s in self.card.subjects]

    @property
    def folders(self) -> list[str]:
        """The folders to store. A report follows a renamed folder, but not a parent or a subfolder of its own."""
        if self.run.has_folders_of(self.record.head) or self.merged.added:
            return self.run.folders
        on_the_way = {
            part for episode in self.run.dataset.fresh if episode for part in Path(episode.source.folder).parts
        }
        return self.card.folders if on_the_way.issuperset(self.card.folders) else self.run.folders


def is_recognisable(episode: EpisodeRow) -> bool:
    """Copies, and folders with neither an id nor results, say nothing about which episodes these are."""
    return episode.cause != "duplicate" and bool(episode.id or episode.results_from)
