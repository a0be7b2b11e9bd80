"""`crewrift-gen check`"""

import os
from functools import partial
from pathlib import Path

import click

from generator.cli.console import say
from generator.cli.options import archive_option
from generator.errors import BadFile
from generator.text import count, one_line


@click.command("check")
@click.option("--strict", is_flag=True, help="Also fail on unwritten reasons and repeated sentences.")
@archive_option
def command(strict: bool, folder: Path | None) -> None:
    """Check the reasons, plans and records, as for a pull request."""
    from generator.archive.checks import CheckProblem, check_archive
    from generator.archive.layout import Archive
    from generator.site.dead_links import dead_links
    from generator.site.disk import is_rendered
    from generator.site.size import size_warnings

    archive = Archive.open(folder)
    findings = list(check_archive(archive, partial(is_rendered, archive.content), strict=strict))
    findings += map(CheckProblem, dead_links(archive))
    findings += [CheckProblem(fault, fails=False) for fault in size_warnings(archive)]
    findings.sort(key=lambda found: not found.fails)
    for finding in findings:
        level = "error" if finding.fails or strict else "warning"
        say(one_line(f"{level}: {finding.fault}"))
        if os.environ.get("GITHUB_ACTIONS") == "true":
            say(_annotation(level, finding.fault, archive.repository))
    errors = sum(finding.fails or strict for finding in findings)
    checked = count(len(archive.record_paths()), "report")
    if plans := archive.plan_paths():
        checked += f" and {count(len(plans), 'plan')}"
    say(f"Checked {checked}: {count(errors, 'error')}, {count(len(findings) - errors, 'warning')}.")
    if errors:
        raise SystemExit(1)


def _annotation(level: str, fault: BadFile, repository: Path) -> str:
    """A workflow command, which GitHub shows on the diff."""
    file, problem = (
        one_line(text).replace("%", "%25") for text in (os.path.relpath(fault.path, repository), fault.problem)
    )
    file = file.replace(os.sep, "/").replace(":", "%3A").replace(",", "%2C")
    return f"::{level} file={file},line={fault.line or 1}::{problem}"
