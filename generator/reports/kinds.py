"""Every kind of report, by the `kind` in its records."""

from pathlib import Path

from generator.archive.records import storage
from generator.archive.records.schema import Head, Record
from generator.measures.figures import Figures
from generator.reports.batch.kind import BATCH
from generator.reports.comparison.kind import COMPARISON

KINDS = {"batch": BATCH, "ab": COMPARISON}
SCHEMAS = {key: kind.figures for key, kind in KINDS.items()}


def load_record(path: Path) -> Record:
    """A record with all the figures of its kind."""
    return storage.load(path, SCHEMAS)


def load_figures(path: Path) -> Figures:
    """The figures of a record, without its episodes."""
    return storage.load_figures(path, SCHEMAS)


def default_title(head: Head) -> str:
    """The title of a report for which nobody has written one."""
    return KINDS[head.kind].default_title(head.card)
