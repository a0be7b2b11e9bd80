"""`crewrift-gen batch`"""

from pathlib import Path
from typing import Any

import click

from generator.cli.console import warn
from generator.cli.options import PATH, ReportOptions, report_options


@click.command("batch")
@click.argument("folders", nargs=-1, required=True, type=PATH, metavar="DIR...")
@click.option("--policy", metavar="NAME[:vN]", help="The subject. Default: the archive's, else the most frequent.")
@click.option("--version", metavar="N", help="One version of the subject.")
@click.option("--max-pages", type=click.IntRange(0), default=50, show_default=True, metavar="N", help="Episode pages.")
@report_options
def command(folders: tuple[Path, ...], policy: str | None, version: str | None, max_pages: int, **shared: Any) -> None:
    """Report on a batch of episodes.

    Each DIR is searched at any depth, so a parent of several downloads pools them.
    """
    from generator.cli.reading import Job, folder_names

    job = Job(ReportOptions(**shared))
    episodes = job.read([folders], lambda episode: episode.cause is None)[0].episodes

    from generator.archive.records.building import new_record
    from generator.cli.reporting import publish
    from generator.measures.own_metrics import own_metrics
    from generator.measures.subject import Wanted
    from generator.reports.batch.analysis import analyse_batch

    wanted = Wanted(policy, version, job.settings.policy)
    figures = analyse_batch(episodes, wanted, own_metrics(job.settings.metrics, episodes, warn), max_pages)
    publish(job, new_record(figures, episodes, folder_names(folders), len(episodes)), episodes, {})
