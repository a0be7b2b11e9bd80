"""The second step of a report: working it out. Nothing is written."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from generator.archive.layout import Archive
from generator.archive.naming import free_name
from generator.archive.records import storage
from generator.archive.records.building import new_record
from generator.archive.records.schema import Head, Record
from generator.errors import Warn
from generator.experiment.memory import Memory
from generator.measures.distributions import with_norms
from generator.model.episode import Episode
from generator.pipeline import placing
from generator.pipeline.match import Run
from generator.pipeline.options import ReportOptions
from generator.reports.episode.drafts import with_drafts
from generator.reports.evidence import Evidence
from generator.reports.question import Question
from generator.sources.folders.names import folder_name
from generator.sources.loading import Loaded


@dataclass(frozen=True)
class Draft:
    """A report that is worked out and not yet stored."""

    place: placing.Place
    record: Record
    episodes: list[Episode]
    reports: list[Head]
    """The archive's reports when this was worked out."""


def draft_report(
    archive: Archive, question: Question, arms: Sequence[Loaded], options: ReportOptions, warn: Warn
) -> Draft:
    """Find the report that the run updates, if any, and analyse the episodes of both."""
    folders = [_name_of(folder) for arm in question.arms for folder in arm]
    run = Run(question, [arm.episodes for arm in arms], folders, archive.config.settings)
    reports = storage.heads(archive, warn)
    place = placing.place(archive, run, reports, options.name, options.replace)
    updates = place.name if place.earlier or place.replaces else None
    memory = Memory({head.name: head.card.runs for head in reports}, updates)
    evidence = Evidence(place.episodes.arms, [arm.planned for arm in arms], memory)
    figures = place.question.analyse(evidence, run.settings, warn)
    figures = with_norms(with_drafts(figures, evidence.tables), evidence.seats)
    record = new_record(place.question.kind, figures, evidence.seats, place.folders, memory)
    head = replace(record.head, name=place.name or free_name(archive, record.head.name))
    return Draft(place, replace(record, head=head), evidence.episodes, reports)


def _name_of(folder: Path) -> str:
    return folder_name(os.path.basename(os.path.abspath(folder))) or "episodes"
