"""`crewrift-gen batch`"""

from pathlib import Path
from typing import Any

import click

from generator.cli.options import PATH, SharedOptions, report_options


@click.command("batch")
@click.argument("folders", nargs=-1, type=PATH, metavar="[DIR]...")
@click.option("--policy", metavar="NAME[:vN]", help="The subject. Default: the archive's, else the most frequent.")
@click.option("--version", metavar="N", help="One version of the subject.")
@click.option("--max-pages", type=click.IntRange(0), metavar="N", help="The most episode pages. Default: 50.")
@report_options
def command(
    folders: tuple[Path, ...], policy: str | None, version: str | None, max_pages: int | None, **shared: Any
) -> None:
    """Report on a batch of episodes.

    Each DIR is searched at any depth, so a parent of several downloads pools them. With no DIR, --name
    analyses that report's stored episodes again.
    """
    from generator.cli.reporting import run_report
    from generator.reports.batch.question import BatchQuestion

    run_report(BatchQuestion([list(folders)] if folders else [], policy, version, max_pages), SharedOptions(**shared))
