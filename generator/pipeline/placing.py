"""Whether a run updates a stored report or creates a new one.

A run updates the report that was made from folders of the same names and has mostly the same episodes, or that has
exactly the same episodes. Another subject or another target makes another report. `--name` chooses outright.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from generator.archive.layout import Archive
from generator.archive.naming import record_named
from generator.archive.records.building import mark
from generator.archive.records.schema import Head, Record
from generator.archive.settings import Settings
from generator.archive.updates.merging import Merged, merge
from generator.archive.updates.pairing import pair_episodes
from generator.errors import BadFile, CrewriftError, NewerFormat
from generator.measures.subject import seated, versions
from generator.model.episode import Episode
from generator.model.rows import EpisodeRow
from generator.reports.kinds import load_record
from generator.reports.question import Question
from generator.text import count, listing


@dataclass(frozen=True)
class Run:
    """What a command was asked, and what its folders hold."""

    question: Question
    arms: list[list[Episode]]
    folders: list[str]
    """The names of the folders that it was given, without their paths."""
    settings: Settings

    @cached_property
    def episodes(self) -> list[Episode]:
        return [episode for arm in self.arms for episode in arm]

    def has_folders_of(self, head: Head) -> bool:
        return sorted(head.card.folders) == sorted(self.folders)

    def marks_shared_with(self, head: Head) -> int:
        """A cheap measure of overlap, for which no record is loaded."""
        return len(self._marks.intersection(head.card.marks))

    @cached_property
    def _marks(self) -> set[int]:
        return {mark(name) for episode in self.episodes for name in (episode.identity, episode.id) if name}


@dataclass(frozen=True)
class Place:
    """Where a run's report goes, and what it is made from."""

    question: Question
    """With the options that an update keeps."""
    episodes: Merged
    folders: list[str]
    name: str | None = None
    """None for a new report that takes its default name."""
    earlier: Record | None = None
    replaces: bool = False
    """Whether it takes the place of a report without keeping that report's episodes."""
    keeps_subject: bool = False
    """Whether it is about the earlier report's subject where a new report would be about another."""
    near: "Match | None" = None
    """Another report that the user may have meant to update."""


class Match:
    """A stored report, held against a run."""

    def __init__(self, run: Run, record: Record) -> None:
        self.run, self.record, self.name, self.card = run, record, record.head.name, record.head.card
        rows, stored_arms = record.stored.rows, record.stored.tables.arms
        self.comparable = record.head.kind == run.question.kind and len(stored_arms) == len(run.arms)
        self._arms: list[tuple[int, int, int]] = []
        """For each arm: how many episodes the report has, how many the run has, and how many both have."""
        for numbers, episodes in zip(stored_arms, run.arms, strict=False):
            pairs = pair_episodes(record.stored.tables, numbers, episodes)
            shared = {index for index in pairs.values() if episodes[index].cause != "duplicate"}
            self._arms.append((sum(_counts(rows[n]) for n in numbers), sum(map(_counts, episodes)), len(shared)))
        self.shared = sum(shared for _, _, shared in self._arms)
        self.has_same_episodes = all(stored == now == shared for stored, now, shared in self._arms)
        self.is_near = self.shared > 0 and (all(arm[2] for arm in self._arms) or run.has_folders_of(record.head))
        """Comparisons that only share a baseline are not."""

    @cached_property
    def obstacle(self) -> str | None:
        """Why the run could only replace this report, and not update it."""
        if not self.comparable:
            return "is another kind of report, or has another number of arms"
        if not all(2 * shared > min(stored, now) for stored, now, shared in self._arms):
            return "has mostly other episodes" + " in an arm" * (len(self._arms) > 1)
        if self._knows_its_subjects and not self._has_subjects_of(self.question):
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
        return question.about(self.card.subjects) if self._knows_its_subjects else question

    @cached_property
    def merged(self) -> Merged:
        return merge(self.record, self.run.arms, self.run.settings.metrics)

    @cached_property
    def has_default_subjects(self) -> bool:
        return self._has_subjects_of(self.run.question)

    @property
    def preference(self) -> tuple[int, ...]:
        """Among reports that the run could update, the one that it would have made itself is the greatest."""
        return self.run.has_folders_of(self.record.head), self.has_default_subjects, self.card.target is None

    @cached_property
    def _labels(self) -> list[str]:
        return seated(episode for arm in self.merged.arms for episode in arm)

    @property
    def _knows_its_subjects(self) -> bool:
        """False when it had no subject, or when episode.json files have given the seats other names since."""
        return bool(self.card.subjects) and all(versions(subject, self._labels) for subject in self.card.subjects)

    def _has_subjects_of(self, question: Question) -> bool:
        """`crewborg` and `crewborg:v70` are one subject where no other version played."""
        try:
            subjects = question.subjects(self.merged.arms, self.run.settings)
        except CrewriftError:
            return False
        return [versions(s, self._labels) for s in subjects] == [versions(s, self._labels) for s in self.card.subjects]

    def as_update(self, near: "Match | None" = None) -> Place:
        """Raises CrewriftError if the update would lose something."""
        if self.merged.lacking:
            raise CrewriftError(
                f"The report {self.name} used {self.merged.lacking}, which this run lacks and a record does not keep, "
                "so it is left as it is. Bring those files back, give a new --name, or add --replace to report on "
                "what is there now."
            )
        kept = self._knows_its_subjects and not self.has_default_subjects
        return Place(self.question, self.merged, self._folders(), self.name, self.record, keeps_subject=kept, near=near)

    def _folders(self) -> list[str]:
        """A report follows a folder that was renamed. Its episodes reached from above or below leave it as it is."""
        if self.run.has_folders_of(self.record.head) or self.merged.added:
            return self.run.folders
        on_the_way = {part for episode in self.run.episodes for part in Path(episode.source.folder).parts}
        return self.card.folders if on_the_way.issuperset(self.card.folders) else self.run.folders


def _counts(episode: Episode | EpisodeRow) -> bool:
    """Copies, and folders with neither an id nor results, say nothing about which episodes these are."""
    return episode.cause != "duplicate" and bool(episode.id or episode.results_from)


def place(archive: Archive, run: Run, reports: Sequence[Head], name: str | None, replace: bool) -> Place:
    """Decide which report the run is. Nothing is written."""
    if name is not None and (path := record_named(archive, name)):
        return _place_by_name(run, path, replace)
    reports = [head for head in reports if head.kind == run.question.kind]
    likely = [head for head in reports if name is None and _may_be_updated(head, run)]
    matches = [Match(run, load_record(archive.record_path(head.name))) for head in likely]
    if updatable := [match for match in matches if match.difference is None]:
        best, *twins = _preferred(updatable)
        if replace:
            return Place(best.question, Merged(run.arms), run.folders, best.name, best.record, replaces=True)
        return best.as_update(near=next(iter(twins), None))
    return Place(run.question, Merged(run.arms), run.folders, name, near=_nearest(archive, run, reports, matches))


def _place_by_name(run: Run, path: Path, replace: bool) -> Place:
    try:
        earlier = load_record(path)
    except BadFile as error:
        if not replace or isinstance(error, NewerFormat):
            raise
        earlier = None
    if replace or earlier is None:
        return Place(run.question, Merged(run.arms), run.folders, path.stem, earlier, replaces=True)
    match = Match(run, earlier)
    if match.obstacle:
        raise CrewriftError(f"The report {match.name} {match.obstacle}. Choose another --name, or add --replace.")
    return match.as_update()


def _may_be_updated(head: Head, run: Run) -> bool:
    """Whether the report is worth loading. An archive may hold hundreds from one reused folder."""
    if not run.marks_shared_with(head):
        # Episodes change their identities when they gain or lose their episode.json, which also dates them.
        had_ids = head.card.first is not None
        return run.has_folders_of(head) and (
            not head.card.marks or any(bool(episode.id) != had_ids for episode in run.episodes if _counts(episode))
        )
    if run.has_folders_of(head):
        return True
    distinct = {(episode.identity, episode.cause) for episode in run.episodes}
    return head.card.found == len(distinct) or head.card.clean == sum(cause is None for _, cause in distinct)


def _preferred(matches: list[Match]) -> list[Match]:
    """The best of several reports that a run could update, the fullest first. They must answer one question."""
    best = max(match.preference for match in matches) if len(matches) > 1 else None
    tied = [match for match in matches if best is None or match.preference == best]
    if len({(*match.card.subjects, match.card.target) for match in tied}) > 1:
        names = [f"{m.name} ({', '.join(filter(None, [*m.card.subjects, m.card.target]))})" for m in tied]
        raise CrewriftError(f"This run could update {listing(names)}. Choose one with --name, or give a new --name.")
    return sorted(tied, key=lambda match: (-match.shared, not match.has_same_episodes, match.name))


def _nearest(archive: Archive, run: Run, reports: Sequence[Head], matches: list[Match]) -> Match | None:
    """The report that shares most episodes with a run that updates none."""
    loaded = {match.name for match in matches}
    others = [head for head in reports if head.name not in loaded and run.marks_shared_with(head)]
    if others:
        head = max(others, key=run.marks_shared_with)
        with suppress(BadFile):  # a broken record is no reason to refuse another report
            matches = [*matches, Match(run, load_record(archive.record_path(head.name)))]
    near = [match for match in matches if match.is_near]
    return max(near, key=lambda match: (not match.obstacle, match.shared), default=None)


def describe(place: Place, name: str) -> list[str]:
    """What the run did to the archive, for the user. `name` is the report's final name."""
    merged = place.episodes
    if place.replaces:
        remarks = [f"Updated the report {name}, replacing it with what the folders hold now."]
    elif place.earlier:
        remarks = [
            f"Updated the report {name}" + (f", with {count(merged.added, 'new episode')}." if merged.added else ".")
        ]
    else:
        remarks = [f"Created the report {name}."]
    kept = []
    if merged.gone:
        kept.append(f"{count(merged.gone, 'episode')} that the folders no longer hold")
    if merged.completed:
        kept.append(f"the results, events or other facts that this run lacks for {count(merged.completed, 'episode')}")
    if kept:
        remarks.append(f"Kept from its record: {listing(kept)}. Add --replace to report on this run alone.")
    if place.keeps_subject and place.earlier:
        remarks.append(f"It is still about {listing(place.earlier.head.card.subjects)}.")
    if near := place.near:
        but = f", but {near.difference}" if near.difference else ""
        how = f"replace it, run again with --name {near.name} --replace"
        if not near.obstacle:
            how = f"update it, run again with --name {near.name}"
        remarks.append(f"Near match: {near.name} has {near.shared:,} of these episodes{but}. To {how}.")
    return remarks
