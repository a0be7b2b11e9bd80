"""`crewrift-gen ab`"""

from pathlib import Path
from typing import Any

import click

from generator.cli.console import tell
from generator.cli.options import FILE, PATH, SharedOptions, report_options


@click.command("ab")
@click.argument("base_dir", type=PATH)
@click.argument("cand_dir", type=PATH)
@click.option("--baseline", metavar="NAME[:vN]", help="Default: the one version that only BASE_DIR has.")
@click.option("--candidate", metavar="NAME[:vN]", help="Default: the one version that only CAND_DIR has.")
@click.option("--target", metavar="METRIC[:ROLE]", help="What the change was meant to improve, such as kills_mean.")
@click.option("--planned", type=click.IntRange(1), metavar="N", help="Episodes an arm. Until then the run is interim.")
@click.option("--finding", type=FILE, help="Markdown for the page. It goes into the reasons file.")
@click.option("--verdict", metavar="TEXT", help="Your decision in a sentence. It goes into the reasons file.")
@click.option("--gate", is_flag=True, help="Exit 1 unless the decision is `better`, and neither stale nor interim.")
@report_options
def command(
    base_dir: Path,
    cand_dir: Path,
    baseline: str | None,
    candidate: str | None,
    target: str | None,
    planned: int | None,
    finding: Path | None,
    verdict: str | None,
    gate: bool,
    **shared: Any,
) -> None:
    """Compare two versions of a policy.

    Each folder is one arm, and may pool several requests. They may be the same folder when both versions played in
    the same games.
    """
    from generator.cli.reporting import run_report
    from generator.files import read_text
    from generator.reports.comparison.analysis import gate_refusal
    from generator.reports.comparison.question import ComparisonQuestion
    from generator.reports.comparison.view import ComparisonReport

    question = ComparisonQuestion([[base_dir], [cand_dir]], baseline, candidate, target, planned)
    words = {"verdict": verdict, "finding": read_text(finding) if finding else None}
    report = run_report(question, SharedOptions(**shared), words)
    assert isinstance(report, ComparisonReport)
    if gate and (refusal := gate_refusal(report.figures)):
        tell(f"The gate is closed: {refusal}.")
        raise SystemExit(1)
