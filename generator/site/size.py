"""Keeping the site within what GitHub Pages hosts."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from generator.archive.layout import Archive
from generator.archive.records import storage
from generator.archive.records.schema import Head
from generator.errors import BadFile
from generator.measures.figures import Figures

HOSTED_BYTES = 10**9
"""The most that GitHub Pages publishes."""
_NEAR = 0.8
# What a report adds to the site, as measured on the sample's recordings.
_REPORT_BYTES = 100_000
_EPISODE_PAGE_BYTES = 16_000
_SHARE_OF_RECORD = 0.6


def trimmed_reports(archive: Archive, heads: Sequence[Head]) -> set[str]:
    """The names of the reports that keep only their shortlisted and annotated episodes' pages."""
    full = archive.config.settings.full_reports
    return set() if full is None else {head.name for head in storage.latest_first(heads)[full:]}


def estimated_bytes(archive: Archive) -> float:
    """About how large the built site is, without building it. Records that do not load are left out."""
    heads = storage.heads(archive, lambda _: None)
    trimmed, total = trimmed_reports(archive, heads), 0.0
    for head in heads:
        with suppress(BadFile, OSError):
            record = archive.record_path(head.name)
            flagged = storage.load_figures(record, {head.kind: Figures}).flagged
            pages = sum(bool(item.place if head.name in trimmed else item.page) for item in flagged)
            total += _REPORT_BYTES + pages * _EPISODE_PAGE_BYTES + record.stat().st_size * _SHARE_OF_RECORD
    return total


def size_warnings(archive: Archive) -> Iterator[BadFile]:
    """A warning that names the cure, if the site is near or over the limit of GitHub Pages."""
    size = estimated_bytes(archive)
    if size >= _NEAR * HOSTED_BYTES:
        full = archive.config.settings.full_reports
        if full is None:
            cure = "Set extra.crewrift.full_reports, as in `full_reports: 100`, so that older reports keep only their "
            cure += "shortlisted and annotated episodes' pages"
        else:
            cure = f"{'Lower extra.crewrift.full_reports, or remove' if full else 'Remove'} old reports with `rm`"
        problem = f"the site is about {size / 1e6:,.0f} MB, and GitHub Pages publishes at most 1,000 MB. {cure}"
        yield BadFile(archive.root / "mkdocs.yml", problem, 1)
