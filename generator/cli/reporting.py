"""What the commands that make a report share: turning options into a run, and printing its result."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from generator.archive.layout import Archive
from generator.cli.console import tell, warn
from generator.cli.options import SharedOptions
from generator.cli.paths import check_json_output, check_page_output
from generator.errors import CrewriftError
from generator.pipeline.make_report import make_report
from generator.pipeline.options import ReportOptions
from generator.reports.question import Question
from generator.sources.replays.sampling import USUAL_POSITIONS

if TYPE_CHECKING:
    from generator.reports.view import Report


def run_report(question: Question, given: SharedOptions, words: Mapping[str, str | None] | None = None) -> "Report":
    """Make the report, write the files that were asked for and print the summary."""
    if given.no_events and given.expand_replay:
        raise CrewriftError("--no-events and --expand-replay contradict each other. Give one of them.")
    archive = Archive.locate(given.folder)
    check_json_output(archive, given.json)
    check_page_output(archive, given.out)
    options = ReportOptions(
        name=given.name,
        replace=given.replace,
        words={"title": given.title, **(words or {})},
        reasons=given.reasons,
        events=not given.no_events,
        expand_replay=given.expand_replay,
        positions=USUAL_POSITIONS if given.positions is None else given.positions,
        mint_replays=given.mint_replays,
        server=given.server,
    )
    made = make_report(archive, question, options, warn)

    from generator.cli.printing import print_report, write_export  # slow to import, so not before the reading

    for remark in made.remarks:
        tell(remark)
    if given.out:
        write_export(archive, made.report, given.out)
    print_report(archive, made.report, given.json, made.outcome)
    return made.report
