"""What the archive's reports remember of a run's episodes."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from generator.archive.layout import Archive
from generator.archive.records.schema import Head
from generator.archive.updates.dataset import Dataset
from generator.errors import CrewriftError
from generator.experiment.looks import SeenRun
from generator.experiment.memory import Memory
from generator.pipeline.match import Run
from generator.reports.comparison.answering import judge_evidence
from generator.reports.comparison.schema import ComparisonFigures
from generator.reports.evidence import Evidence
from generator.reports.kinds import load_record


def archive_memory(archive: Archive, reports: Sequence[Head], run: Run, updates: str | None) -> Memory:
    """The memory of these reports. `updates` is the name of the one that the run updates or replaces, if any."""
    runs = {head.name: head.card.runs for head in reports}
    for head in reports:
        if head.format < 3 and (run.question.kind == "ab" or head.name == updates) and run.checksums_shared_with(head):
            with suppress(CrewriftError):  # a report that cannot be judged any more is no reason to refuse another
                runs[head.name] = _runs_of_older_record(archive, head)
    return Memory(runs, updates)


def _runs_of_older_record(archive: Archive, head: Head) -> list[SeenRun]:
    """Formats 1 and 2 kept no looks, so such a report's episodes are judged again by its own rules to get them."""
    record = load_record(archive.record_path(head.name))
    evidence, figures = Evidence(Dataset.of_record(record)), record.figures
    if not isinstance(figures, ComparisonFigures):
        evidence.memory.note_batch(evidence.tables, head.card.versions)
        return evidence.memory.noted
    names = [[sample.policy] for sample in figures.samples]
    judge_evidence(
        evidence, names, figures.targets, figures.plan, figures.planned, archive.config.settings, lambda _: None
    )
    baseline, *candidates = evidence.memory.noted
    as_decided = [
        replace(run, looks=tuple(replace(look, decision=arm.decision) for look in run.looks))
        for run, arm in zip(candidates, figures.arms, strict=True)
    ]
    return [baseline, *as_decided]
