"""From what the user gave for each arm, folders or a stored report, to the arms that are analysed."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from generator.archive.layout import Archive
from generator.archive.updates.dataset import Dataset, regroup, share_episodes, side_by_side
from generator.errors import CrewriftError, Warn
from generator.experiment.results import LeftOutArm
from generator.model.episode import by_cause, causes_in_words, policy_name
from generator.pipeline.reading import stored_name
from generator.reports.kinds import load_record
from generator.reports.question import Question
from generator.sources.folders.names import folder_name
from generator.sources.loading import Loaded
from generator.text import count, listing


class Arms(Struct, frozen=True):
    """A run's episodes, and its question with one entry for each of their arms."""

    question: Question
    dataset: Dataset
    folders: list[str]
    """The names of the folders that the run was given, without their paths."""
    left_out: list[LeftOutArm] = []
    remarks: list[str] = []
    """What was made of the folders, where that is not one arm for each. Each is a sentence for the user."""


def gather_arms(archive: Archive, question: Question, loaded: Sequence[Loaded | None], warn: Warn) -> Arms:
    """`loaded` has what each arm's folders hold, or None for an arm that is a stored report."""
    folders = [_name_of(folder) for arm in question.arms for folder in arm]
    read = [arm for arm in loaded if arm]
    if len(read) == len(loaded):
        dataset = Dataset.of_episodes([arm.episodes for arm in read], [arm.requests for arm in read])
    else:
        parts = []
        for number, arm in enumerate(loaded):
            if arm:
                parts.append(Dataset.of_episodes([arm.episodes], [arm.requests]))
                continue
            record = load_record(archive.find_record(stored_name(question.arms[number]) or ""))
            if record.stored.problem:
                warn(str(record.stored.problem))
            chosen, question = question.arm_in_report(number, record)
            parts.append(Dataset.of_record(record, [chosen]))
        dataset = side_by_side(parts)
    arms = Arms(question, share_episodes(dataset), folders)
    return _one_arm_per_version(arms, archive) if len(question.arms) > 2 else arms


def stored_arms(archive: Archive, question: Question, name: str) -> Arms:
    """The arms of the report with this name, for a run that was given no folder."""
    record = load_record(archive.find_record(name))
    if record.head.name != name:  # it was given by its path
        raise CrewriftError(f"There is no report {name}. Did you mean {record.head.name}?")
    if record.head.kind != question.kind:
        raise CrewriftError(
            f"The report {name} is of another kind. Run `crewrift-gen {record.head.kind} --name {name}`."
        )
    return Arms(question.without_folders(record), Dataset.of_record(record), record.head.card.folders)


def _name_of(folder: Path) -> str:
    return folder_name(os.path.basename(os.path.abspath(folder))) or "episodes"


def _one_arm_per_version(arms: Arms, archive: Archive) -> Arms:
    """Joins the candidates' folders that hold one version, and leaves out those with nothing to report on.

    Otherwise the luckier of two requests for one version could win. The baseline is never joined to a candidate, so
    two runs of one version can still be compared.

    The subjects found here only group the folders. They are not put into the question, since an update would take them
    for ones that the user named, and so forget those of the earlier report.
    """
    question, tables = arms.question, arms.dataset.tables
    everything = range(len(question.arms))
    usable = [arm for arm in everything if any(map(tables.ran, tables.arms[arm]))]
    asked = question.with_arms([[arm] for arm in usable])
    try:
        subjects = asked.subjects(replace(tables, arms=[tables.arms[arm] for arm in usable]), archive.config.settings)
    except CrewriftError:
        # A report that this run updates may know its subjects. If none does, the analysis raises this again.
        subjects = [f"unknown {arm}" for arm in usable]
    by_version: dict[str, list[int]] = {}
    for arm, subject in zip(usable[1:], subjects[1:], strict=True):
        by_version.setdefault(subject, []).append(arm)

    labels = [{label for number in numbers for label in tables.seatings[number]} for numbers in tables.arms]
    played = {label for arm in usable for label in labels[arm]}
    left_out = []
    for arm in everything:
        if arm not in usable:
            version = _version_in(labels[arm], played, by_version, subjects[0])
            if version in by_version:  # a request that was lost still counts against its version
                by_version[version] = sorted([*by_version[version], arm])
            else:
                causes = by_cause(tables.episodes[number].cause for number in tables.arms[arm])
                left_out.append(LeftOutArm(arms.folders[arm], version, causes))
    groups = [[0], *by_version.values()]
    if len(groups) == len(everything):
        return arms

    remarks = [
        f"{listing([arms.folders[arm] for arm in group], most=4)} hold one version, {version}, and so are one arm."
        for version, group in by_version.items()
        if len(group) > 1
    ]
    for each in left_out:
        why = f"none of its {count(sum(each.causes.values()), 'episode')} was played: {causes_in_words(each.causes)}"
        remarks.append(f"{each.folder} is left out, since {why if each.causes else 'it has no episodes'}.")
    return Arms(question.with_arms(groups), regroup(arms.dataset, groups), arms.folders, left_out, remarks)


def _version_in(labels: set[str], played: set[str], candidates: Mapping[str, object], baseline: str) -> str | None:
    """The candidate that a folder's unplayed episodes were requested for, where their seats show it."""
    new = [label for label in labels - played if policy_name(label) == policy_name(baseline)]
    found = new or [label for label in labels if label in candidates]
    return found[0] if len(found) == 1 else None
