"""Which of two reports has the newer results for an episode, where they differ.

A record holds no time of writing, and git keeps none for its file. So the report that is written later notes, in
`EpisodeRow.revision`, that it differs from those that were there. `query` and the ledger count the highest revision.
"""

from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from generator.archive.layout import Archive
from generator.archive.records import storage
from generator.archive.records.building import id_checksums
from generator.archive.records.schema import Head, Record
from generator.archive.updates.dataset import Dataset
from generator.errors import BadFile
from generator.model.rows import EpisodeRow
from generator.model.tables import Tables
from generator.sources.sameness import result_detail


def with_revisions(dataset: Dataset, earlier: Record | None, others: Sequence[Head], archive: Archive) -> Tables:
    """The dataset's tables, with a revision for each episode whose files correct what one of the `others` holds.

    An episode whose results are the same as in the `earlier` version of this report corrects nothing.
    """
    if not (earlier or others):
        return dataset.tables
    rows = list(dataset.tables.episodes)
    unchanged = {(row.identity, row.outcome, row.failed): row for row in earlier.stored.rows} if earlier else {}
    news: dict[str, int] = {}
    for number, row in enumerate(rows):
        if before := unchanged.get((row.identity, row.outcome, row.failed)):
            if before.revision != row.revision:
                rows[number] = replace(row, revision=before.revision)
        elif dataset.fresh[number] and row.results_from and row.cause != "duplicate":
            news[row.identity] = number

    checksums = set(id_checksums(news)) if others else set()
    for head in others:
        if not checksums.isdisjoint([*head.card.id_checksums, *head.card.crash_checksums]):
            with suppress(BadFile):  # a broken record is no reason to refuse another report
                _outrank(rows, news, storage.load_tables(archive.record_path(head.name), []).episodes)
    return dataset.tables.with_episodes(rows)


def _outrank(rows: list[EpisodeRow], news: dict[str, int], theirs: Sequence[EpisodeRow]) -> None:
    """Raise the revisions in `rows` to those of another report's copies, and above them where the results differ."""
    for other in theirs:
        number = news.get(other.identity)
        if number is not None and other.cause != "duplicate":
            ours = rows[number]
            if result_detail(ours) >= result_detail(other):
                differs = ours.results_from == other.results_from and (
                    ours.outcome != other.outcome or bool(ours.failed and other.cause is None)
                )
                revision = max(ours.revision or 0, (other.revision or 0) + differs)
                rows[number] = replace(ours, revision=revision or None)
