"""The one way in which a report is made: read its episodes, work it out, and publish it."""

from contextlib import suppress
from typing import TYPE_CHECKING

from generator.archive.layout import Archive, check_name
from generator.archive.reasons.parsing import read_given
from generator.errors import CrewriftError, Warn
from generator.garbage import keep_to_the_end
from generator.pipeline.options import ReportOptions
from generator.pipeline.preloading import import_later_steps
from generator.pipeline.reading import read_arms
from generator.reports.question import Question

if TYPE_CHECKING:
    from generator.pipeline.publishing import PublishResult


def make_report(archive: Archive, question: Question, options: ReportOptions, warn: Warn) -> "PublishResult":
    """Answer the question from its folders, store the answer in the archive and write its pages.

    A question without folders is about the stored episodes of the report that `options` names.
    """
    if options.name is not None:
        check_name(options.name)
    given = read_given(options.reasons) if options.reasons else None
    if not question.arms and options.name is None:
        raise CrewriftError("Give the folders of episodes, or --name NAME to analyse a stored report again.")
    loaded = read_arms(archive, question, options, warn, meanwhile=import_later_steps) if question.arms else []
    keep_to_the_end(loaded)

    from generator.pipeline.arms import gather_arms, stored_arms
    from generator.pipeline.drafting import draft_report
    from generator.pipeline.publishing import publish

    if options.name is not None and not question.arms:
        arms = stored_arms(archive, question, options.name)
    else:
        arms = gather_arms(archive, question, loaded, warn)
    # Taking the lock writes to the archive, so whatever may refuse the run comes first.
    records_before = _record_states(archive)
    draft = draft_report(archive, arms, options, warn)
    with archive.locked():
        if _record_states(archive) != records_before:  # another run came in between
            draft = draft_report(archive, arms, options, warn)
        return publish(archive, draft, given, options, warn)


def _record_states(archive: Archive) -> list[tuple[object, ...]]:
    """Changes whenever a record is added, removed or written."""
    states: list[tuple[object, ...]] = []
    for path in archive.record_paths():
        with suppress(FileNotFoundError):
            stat = path.stat()
            states.append((path.name, stat.st_ino, stat.st_size, stat.st_mtime_ns))
    return states
