"""`crewrift-gen ab`"""

from pathlib import Path
from typing import Any

import click

from generator.cli.console import tell, warn
from generator.cli.options import FILE, PATH, ReportOptions, report_options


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
    from generator.cli.reading import Job, folder_names
    from generator.files import read_text

    job = Job(ReportOptions(**shared))
    words = {"verdict": verdict, "finding": read_text(finding) if finding else None}
    folders = [base_dir] if base_dir.resolve() == cand_dir.resolve() else [base_dir, cand_dir]
    loaded = job.read([[folder] for folder in folders], lambda episode: episode.ran)  # only crashes is a result too

    from generator.archive.records.building import new_record
    from generator.cli.reporting import publish
    from generator.measures.own_metrics import own_metrics
    from generator.measures.subject import ab_subjects, seated
    from generator.reports.comparison.analysis import analyse_ab, gate_refusal
    from generator.reports.comparison.arms import ArmInput, Run

    base, cand = loaded[0], loaded[-1]
    baseline, candidate = ab_subjects(seated(base.episodes), seated(cand.episodes), baseline, candidate)
    run = Run(
        ArmInput(baseline, base.episodes, planned or base.planned),
        ArmInput(candidate, cand.episodes, planned or cand.planned),
        own_metrics(job.settings.metrics, base.episodes + cand.episodes, warn),
    )
    figures = analyse_ab(run, target)
    record = new_record(figures, run.episodes, folder_names([base_dir, cand_dir]), len(base.episodes))
    publish(job, record, run.episodes, words)
    if gate and (refusal := gate_refusal(figures)):
        tell(f"The gate is closed: {refusal}.")
        raise SystemExit(1)
