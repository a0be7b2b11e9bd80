"""The rows of the tables `figures` and `findings`, with their columns in the catalog's order."""

from collections.abc import Collection, Iterator, Sequence
from itertools import product
from pathlib import Path

from generator.archive.records import storage
from generator.measures.figures import Figures
from generator.reports.batch.schema import BatchFigures
from generator.reports.estimates import all_estimates
from generator.reports.kinds import load_figures

TableRow = tuple[object, ...]


def figure_rows(record: Path) -> Iterator[TableRow]:
    """Every figure that a report stores and that has a value."""
    card, figures = storage.load_head(record).card, load_figures(record)
    by_game: dict[str | None, Figures] = {None: figures}
    if isinstance(figures, BatchFigures) and figures.games:
        by_game = {game.name: figures.in_game(game.name) for game in figures.games}
    arms: Sequence[Collection[str]] = card.played or card.tallies
    for (game, part), (arm, policies) in product(by_game.items(), enumerate(arms)):
        # An arm whose episodes are all in an earlier arm too has no tallies of its own.
        for policy in sorted({*policies, *card.subjects}):
            for metric, role, estimate, field in all_estimates(part, policy, arm):
                if estimate.value is not None:
                    subject, interval = (game, policy, role, metric, estimate.value), estimate.ci or (None, None)
                    yield record.stem, arm, *subject, *interval, estimate.episodes, field


def finding_rows(record: Path) -> Iterator[TableRow]:
    figures = load_figures(record)
    for number, found in enumerate(figures.findings if isinstance(figures, BatchFigures) else (), 1):
        subject = found.game, found.policy, found.role, found.metric, found.value
        label = figures.metrics[found.metric].label
        yield record.stem, number, *subject, found.field, *found.ci, found.p, found.kind, found.good, label
