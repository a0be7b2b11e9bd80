"""The first step of a report: reading its arms' folders."""

from collections.abc import Callable

from generator.archive.layout import Archive
from generator.errors import Warn
from generator.pipeline.expander import find_expander
from generator.pipeline.options import ReportOptions
from generator.reports.question import Question
from generator.sources.folders.batch import require_usable
from generator.sources.loading import Loaded, load_each

_MOST_WARNINGS = 20
"""About episodes' files, for each arm."""


def read_arms(
    archive: Archive, question: Question, options: ReportOptions, warn: Warn, meanwhile: Callable[[], object]
) -> list[Loaded]:
    """Each arm's episodes. Arms that are the same folders are read once.

    `meanwhile` is called while any worker processes read.
    """
    expander = find_expander(archive, options.expand_replay) if options.events else None
    places = [tuple(folder.resolve() for folder in arm) for arm in question.arms]
    distinct = dict(zip(places, question.arms, strict=True))
    loaded = load_each(list(distinct.values()), options.events, expander, meanwhile, options.positions)
    for folders, arm in zip(distinct.values(), loaded, strict=True):
        for warning in arm.warnings[:_MOST_WARNINGS]:
            warn(warning)
        if (more := len(arm.warnings) - _MOST_WARNINGS) > 0:
            warn(f"and {more:,} more about episodes' files; the report lists every excluded one")
        require_usable(folders, arm.episodes, arm.other_files, question.can_use)
    by_place = dict(zip(distinct, loaded, strict=True))
    return [by_place[place] for place in places]
