"""`crewrift-gen plan`"""

from pathlib import Path

import click

from generator.cli.console import say
from generator.cli.options import archive_option
from generator.errors import shown
from generator.text import one_line


@click.command("plan")
@click.argument("name")
@click.option("--from", "report", metavar="REPORT", help="Test this batch's top finding, or repeat this comparison.")
@click.option("--finding", type=int, metavar="N", help="Test the batch's finding with this number instead.")
@archive_option
def command(name: str, report: str | None, finding: int | None, folder: Path | None) -> None:
    """Start an experiment's plan, as plans/NAME.yml.

    The file is valid as it is written, and its comments explain each part. An existing plan is never replaced.
    """
    from generator.archive.layout import Archive
    from generator.archive.plans.writing import new_plan_path, write_plan
    from generator.pipeline.propose_plan import propose_plan

    if finding is not None and report is None:
        raise click.UsageError("--finding needs --from REPORT, the batch that made the finding.")
    archive = Archive.open(folder) if report else Archive.locate(folder)
    path = new_plan_path(archive, name)
    start, origin = propose_plan(archive, report, finding)
    write_plan(archive, path, start, origin)
    say(one_line(f"Wrote {shown(path)}. {origin}"))
    say(f"\nEdit it and commit it before the games. Then: crewrift-gen ab BASE_DIR CAND_DIR --plan {shown(path)}")
