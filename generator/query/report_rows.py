"""The rows of the tables `figures` and `findings`, with their columns in the catalog's order."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from generator.archive.records import storage
from generator.reports.batch.schema import BatchFigures
from generator.reports.kinds import load_figures

Row = tuple[object, ...]


def figure_rows(record: Path) -> Iterator[Row]:
    """Every figure that a report stores and that has a value."""
    card, figures = storage.load_head(record).card, load_figures(record)
    arms: Sequence[Collection[str]] = card.played or card.tallies
    for arm, policies in enumerate(arms):
        # An arm whose episodes are all in an earlier arm too has no tallies of its own.
        for policy in sorted({*policies, *card.subjects}):
            for metric, role, estimate, field in figures.estimates(policy, arm):
                if estimate.value is not None:
                    low, high = estimate.ci or (None, None)
                    yield record.stem, arm, policy, role, metric, estimate.value, low, high, estimate.episodes, field


def finding_rows(record: Path) -> Iterator[Row]:
    figures = load_figures(record)
    for number, found in enumerate(figures.findings if isinstance(figures, BatchFigures) else (), 1):
        subject = found.policy, found.role, found.metric, found.value
        yield record.stem, number, *subject, found.field, *found.ci, found.p, found.kind, found.good
