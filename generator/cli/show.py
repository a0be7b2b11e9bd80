"""`crewrift-gen show`"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from generator.cli.console import say, warn
from generator.cli.options import archive_option, json_option
from generator.rendering.terminal_table import markdown_table

if TYPE_CHECKING:
    from generator.reports.batch.view import BatchReport
    from generator.reports.comparison.view import ComparisonReport


@click.command("show")
@click.argument("name", required=False)
@click.option("--metrics", is_flag=True, help="Print a table of every metric in place of the summary.")
@click.option("--findings", is_flag=True, help="Print a table of every finding, or of what changed in an arm's play.")
@click.option(
    "--arm",
    is_flag=False,
    flag_value="",
    metavar="[ARM]",
    help="Print one candidate's checks, by its version or number. Alone, print a row for each arm.",
)
@click.option(
    "--policy",
    metavar="NAME[:vN]",
    help="With no report, print this policy's ledger. With a batch, whose metrics to print.",
)
@click.option("--full", is_flag=True, help="Print the whole summary, however long it is.")
@json_option("Also write the record here, or the ledger's rows.")
@archive_option
def command(
    name: str | None,
    metrics: bool,
    findings: bool,
    arm: str | None,
    policy: str | None,
    full: bool,
    json_file: Path | None,
    folder: Path | None,
) -> None:
    """Print a stored report's summary again, one of its tables, or a policy's ledger."""
    from generator.archive.layout import Archive
    from generator.cli.paths import check_json_output, write_json
    from generator.cli.printing import print_report, write_record
    from generator.files import readable_json
    from generator.reports.batch.view import BatchReport
    from generator.reports.comparison.view import ComparisonReport
    from generator.reports.kinds import load_record
    from generator.site.ledger.terminal import ledger_rows
    from generator.site.renderer import Renderer

    wants_table = metrics or findings or arm is not None
    if name is None and (wants_table or not policy):
        raise click.UsageError("Name a report, or give only --policy NAME. `crewrift-gen list` lists the reports.")
    archive = Archive.open(folder)
    check_json_output(archive, json_file)
    if name is None:
        headings, *rows = ledger_rows(archive, policy or "", warn)
        if json_file:
            write_json(json_file, readable_json([dict(zip(headings, row, strict=True)) for row in rows]))
        say(markdown_table([headings, *rows]))
        return

    report = Renderer(archive, warn).report(load_record(archive.find_record(name)))
    if not wants_table and not policy:
        print_report(archive, report, json_file, full=full)
        return
    if isinstance(report, ComparisonReport):
        parts = list(_of_comparison(report, metrics, findings, policy or arm))
    else:
        assert isinstance(report, BatchReport)
        parts = list(_of_batch(report, metrics, findings, arm, policy))
    if json_file:
        write_record(json_file, report)
    say("\n\n".join(parts))


def _of_batch(
    report: "BatchReport", metrics: bool, findings: bool, arm: str | None, policy: str | None
) -> Iterator[str]:
    from generator.reports.batch import terminal

    if arm is not None:
        raise click.UsageError("A batch has no arms. For one policy's figures, give --policy NAME.")
    if findings and policy:
        raise click.UsageError("A batch's findings are about its subject, so --findings takes no --policy.")
    if metrics or policy:
        yield _table(terminal.metric_rows(report, policy), "No metric could be measured.")
    if findings:
        no_subject = "This batch has no subject, and so no findings. Run it again with --policy NAME."
        yield _table(terminal.finding_rows(report), "It has no findings." if report.versions else no_subject)


def _of_comparison(report: "ComparisonReport", metrics: bool, findings: bool, arm: str | None) -> Iterator[str]:
    from generator.reports.comparison import terminal, wording

    arms = [terminal.find_arm(report, arm)] if arm else report.figures.arms
    if arm == "":
        yield markdown_table(terminal.arm_rows(report))
    elif arm and not (metrics or findings):
        yield wording.decision_sentence(report.figures, arms[0])
        yield _table(terminal.check_rows(report, arms[0]), "It has no checks.")
    if metrics:
        rows = terminal.metric_rows(report, arms[0]) if len(arms) == 1 else terminal.sweep_rows(report)
        yield _table(rows, "No metric could be measured.")
    if findings:
        yield _table(terminal.behaviour_rows(report, arms), "No change in its play was found.")


def _table(rows: list[list[str]], if_empty: str) -> str:
    return markdown_table(rows, padded=False) if len(rows) > 1 else if_empty
