"""`crewrift-gen ab`"""

from pathlib import Path
from typing import Any

import click

from generator.commands.console import tell, warn
from generator.commands.options import FILE, PATH, ReportOptions, report_options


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
    from generator.analysis.ab import analyse_ab, gate_refusal
    from generator.analysis.arms import ArmInput, Run
    from generator.analysis.own_metrics import own_metrics
    from generator.analysis.subject import ab_subjects, seated
    from generator.archive.recording import new_record
    from generator.commands.reporting import Reporting, folder_names, require
    from generator.files import read_text

    reporting = Reporting(ReportOptions(**shared))
    words = {"verdict": verdict, "finding": read_text(finding) if finding else None}
    base = reporting.read([base_dir])
    read = base, base if cand_dir.exists() and cand_dir.samefile(base_dir) else reporting.read([cand_dir])
    for (episodes, _), folder in zip(read, (base_dir, cand_dir), strict=True):
        require(any(episode.ran for episode in episodes), episodes, [folder])  # an arm that only crashed is a result
    subjects = ab_subjects(seated(read[0][0]), seated(read[1][0]), baseline, candidate)
    arms = [
        ArmInput(policy, episodes, planned or sum(found.planned.values()) or None)
        for policy, (episodes, found) in zip(subjects, read, strict=True)
    ]
    run = Run(arms[0], arms[1], own_metrics(reporting.settings.metrics, read[0][0] + read[1][0], warn))
    figures = analyse_ab(run, target)
    record = new_record(figures, run.episodes, folder_names([base_dir, cand_dir]), len(read[0][0]))
    reporting.finish(record, run.episodes, words)
    if gate and (refusal := gate_refusal(figures)):
        tell(f"The gate is closed: {refusal}.")
        raise SystemExit(1)
