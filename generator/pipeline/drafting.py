"""The second step of a report: working it out. Nothing is written."""

from msgspec import Struct
from msgspec.structs import replace

from generator.archive.layout import Archive
from generator.archive.naming import free_name
from generator.archive.records import storage
from generator.archive.records.building import new_record
from generator.archive.records.schema import Head, Record
from generator.archive.updates.dataset import Dataset
from generator.archive.updates.revisions import with_revisions
from generator.errors import Warn
from generator.measures.distributions import with_norms
from generator.model.episode import Episode
from generator.pipeline import placing
from generator.pipeline.arms import Arms
from generator.pipeline.match import Run
from generator.pipeline.options import ReportOptions
from generator.pipeline.remembering import archive_memory
from generator.reports.episode.drafts import with_drafts
from generator.reports.evidence import Evidence


class Draft(Struct, frozen=True):
    """A report that is worked out and not yet stored."""

    target: placing.UpdateTarget
    record: Record
    fresh: list[Episode | None]
    """By number, each episode as this run read it from its files."""
    reports: list[Head]
    """The archive's reports when this was worked out."""
    remarks: list[str]
    """What was made of the folders, as in `Arms`."""


def draft_report(archive: Archive, arms: Arms, options: ReportOptions, warn: Warn) -> Draft:
    """Find the report that the run updates, if any, and analyse the episodes of both."""
    run = Run(arms.question, arms.dataset, arms.folders, archive.config.settings)
    reports = storage.heads(archive, warn)
    target = placing.find_target(archive, run, reports, options)
    updates = target.name if target.earlier or target.replaces else None
    dataset = target.episodes.dataset
    _warn_of_lost_positions(target.earlier, dataset, warn)

    others = [head for head in reports if head.name != updates]
    dataset = Dataset(with_revisions(dataset, target.earlier, others, archive), dataset.fresh, dataset.requests)
    memory = archive_memory(archive, reports, run, updates)
    evidence = Evidence(dataset, memory, arms.left_out)
    figures = target.question.analyse(evidence, run.settings, warn)
    figures = with_norms(with_drafts(figures, evidence.tables), evidence.seats)
    record = new_record(target.question.kind, figures, evidence.seats, target.folders, dataset.requests, memory)
    head = replace(record.head, name=target.name or free_name(archive, record.head.name))
    return Draft(target, replace(record, head=head), dataset.fresh, reports, arms.remarks)


def _warn_of_lost_positions(earlier: Record | None, dataset: Dataset, warn: Warn) -> None:
    """A lost side file is no loss when the folders have given its rows again."""
    problem = earlier.stored.problem if earlier else None
    if problem and any(row.snapshots == "lost" for row in dataset.tables.episodes):
        warn(str(problem))
