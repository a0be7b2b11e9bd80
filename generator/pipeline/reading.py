"""The first step of a report: reading its arms' folders."""

from collections.abc import Callable, Sequence
from pathlib import Path

from generator.archive.layout import Archive
from generator.errors import Warn
from generator.pipeline.expander import find_expander
from generator.pipeline.options import ReportOptions
from generator.reports.question import Question
from generator.sources.folders.batch import require_usable
from generator.sources.loading import Loaded, load_each

_MOST_WARNINGS = 20
"""About episodes' files, for each arm."""
_STORED = "report:"


def stored_name(arm: Sequence[Path]) -> str | None:
    """NAME, for an arm that was given as `report:NAME`. A folder that really has such a name is still a folder."""
    return str(arm[0]).removeprefix(_STORED) if str(arm[0]).startswith(_STORED) and not arm[0].exists() else None


def read_arms(
    archive: Archive, question: Question, options: ReportOptions, warn: Warn, meanwhile: Callable[[], object]
) -> list[Loaded | None]:
    """Each arm's episodes, or None for a comparison's arm that is a stored report. The same folders are read once.

    `meanwhile` is called while any worker processes read.
    """
    expander = find_expander(archive, options.expand_replay) if options.events else None
    places: list[tuple[Path, ...] | None] = []
    for arm in question.arms:
        if len(question.arms) > 1 and (name := stored_name(arm)) is not None:
            archive.find_record(name)  # a mistyped name is refused before any folder is read
            places.append(None)
        else:
            places.append(tuple(folder.resolve() for folder in arm))
    distinct = {place: folders for place, folders in zip(places, question.arms, strict=True) if place}
    loaded = load_each(list(distinct.values()), options.events, expander, meanwhile, options.positions)
    for each in loaded:
        for warning in each.warnings[:_MOST_WARNINGS]:
            warn(warning)
        if (more := len(each.warnings) - _MOST_WARNINGS) > 0:
            warn(f"and {more:,} more about episodes' files; the report lists every excluded one")
    by_place = dict(zip(distinct, loaded, strict=True))
    arms = [by_place[place] if place else None for place in places]

    # The first arm must be usable, and so must one of any others. A sweep goes on without the rest.
    has_candidate = any(each is None or any(map(question.can_use, each.episodes)) for each in arms[1:])
    for folders, needed in zip(question.arms, arms[: 1 if has_candidate else 2], strict=False):
        if needed:
            require_usable(folders, needed.episodes, needed.other_files, question.can_use)
    return arms
