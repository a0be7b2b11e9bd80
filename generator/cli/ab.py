"""`crewrift-gen ab`"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from generator import limits
from generator.cli.console import tell, warn
from generator.cli.options import FILE, PATH, SharedOptions, report_options
from generator.errors import CrewriftError
from generator.text import count

if TYPE_CHECKING:
    from generator.archive.layout import Archive
    from generator.experiment.plans.schema import Plan


@click.command("ab")
@click.argument("base_dir", type=PATH, required=False)
@click.argument("cand_dirs", metavar="[CAND_DIR]...", type=PATH, nargs=-1)
@click.option(
    "--baseline",
    metavar="NAME[:vN]",
    help="Several names of one build may have commas between them. Default: the one version that only BASE_DIR has.",
)
@click.option(
    "--candidate",
    "candidates",
    metavar="NAME[:vN]",
    multiple=True,
    help="As --baseline, once for each candidate, in order. Default: the one version that only its CAND_DIR has.",
)
@click.option(
    "--target",
    "targets",
    metavar="METRIC[:ROLE]",
    multiple=True,
    help="What the change was meant to improve, such as kills_mean. If given twice, both must improve. "
    "Add :higher or :lower to a metric that has no better side.",
)
@click.option("--plan", "plan_file", type=FILE, help="Judge by this plan's primaries, guards and mechanism checks.")
@click.option("--planned", type=click.IntRange(1), metavar="N", help="Episodes per arm. Until then the run is interim.")
@click.option("--finding", type=FILE, help="Markdown for the page. It goes into the reasons file.")
@click.option("--verdict", metavar="TEXT", help="Your decision in a sentence. It goes into the reasons file.")
@click.option(
    "--gate",
    is_flag=True,
    help="Exit 1 unless there is a winner: `better`, and complete, measured, alike and decided once.",
)
@report_options
def command(
    base_dir: Path | None,
    cand_dirs: tuple[Path, ...],
    baseline: str | None,
    candidates: tuple[str, ...],
    targets: tuple[str, ...],
    plan_file: Path | None,
    planned: int | None,
    finding: Path | None,
    verdict: str | None,
    gate: bool,
    **shared: Any,
) -> None:
    """Compare one or more candidates with a baseline.

    A folder may pool several requests, and candidates' folders that hold one version are one arm. Two arms may be
    the same folder when the versions played in the same games. In place of a folder, report:NAME takes the episodes
    of a stored report. With no folder, --name judges that report's stored episodes again.
    """
    from generator.archive.layout import Archive
    from generator.cli.reporting import run_report
    from generator.files import read_text
    from generator.reports.comparison.advice import gate_sentences
    from generator.reports.comparison.question import ComparisonQuestion
    from generator.reports.comparison.schema import ComparisonFigures

    folders: tuple[Path, ...] = ()
    policies = baseline, *candidates
    if base_dir:
        if not cand_dirs:
            raise click.UsageError("Missing argument 'CAND_DIR...'.")
        folders, policies = zip((base_dir, baseline), *_candidate_arms(cand_dirs, candidates), strict=True)
    options = SharedOptions(**shared)
    archive = Archive.locate(options.folder)
    plan = _read_plan(archive, plan_file) if plan_file else None
    question = ComparisonQuestion([[folder] for folder in folders], policies, targets, planned, plan)
    words = {"verdict": verdict, "finding": read_text(finding) if finding else None}
    figures = run_report(question, options, words).record.figures
    assert isinstance(figures, ComparisonFigures)
    if plan is None and figures.plan:
        _warn_if_edited(archive, figures.plan)
    if gate and figures.winner is None:
        tell(gate_sentences(figures)[0])
        raise SystemExit(1)


def _read_plan(archive: "Archive", path: Path) -> "Plan":
    # Reading a plan needs NumPy. Imported here, it delays only the runs that have a plan.
    from generator.archive.plans.reading import read_plan

    return read_plan(archive, path)


def _warn_if_edited(archive: "Archive", kept: "Plan") -> None:
    from generator.archive.plans.edits import is_edited

    if is_edited(archive, kept):
        warn(f"{kept.name} has changed since. The report keeps the plan as it was; give --plan to judge by the new one")


def _candidate_arms(folders: tuple[Path, ...], named: tuple[str, ...]) -> list[tuple[Path, str | None]]:
    """Each candidate's folder and name. One name serves every folder, and one folder serves every name."""
    arms = max(len(folders), len(named))
    if arms >= limits.ARMS:
        raise CrewriftError(
            f"That is {arms + 1} arms with the baseline, past the limit of {limits.ARMS}. For several requests of one "
            "version, give the folder above them."
        )
    if len(folders) > 1 < len(named) != len(folders):
        raise CrewriftError(
            f"There are {count(len(folders), 'candidate folder')} and {len(named)} --candidate options. Give one for "
            "each folder, in order."
        )
    return [(folders[arm % len(folders)], named[arm % len(named)] if named else None) for arm in range(arms)]
