"""Keeping the site within what GitHub Pages hosts."""

from collections.abc import Sequence

from generator.archive.layout import Archive
from generator.archive.records.schema import Head
from generator.archive.records.storage import latest_first


def trimmed_reports(archive: Archive, heads: Sequence[Head]) -> set[str]:
    """The names of the reports that keep only their shortlisted and annotated episodes' pages."""
    full = archive.config.settings.full_reports
    return set() if full is None else {head.name for head in latest_first(heads)[full:]}
