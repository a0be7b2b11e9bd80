"""The pages that span reports: the home page, the indexes and the glossary."""

from collections.abc import Mapping
from typing import NamedTuple

from generator.archive.layout import REPORT_FOLDERS, Archive
from generator.archive.records.schema import Head, Record
from generator.experiment.results import WARNINGS
from generator.measures import flags, metrics
from generator.measures.figures import Wins
from generator.measures.played import win_rate
from generator.model.episode import ROLES, policy_name
from generator.rendering import paths
from generator.rendering.paths import Pages
from generator.rendering.templates import Templates
from generator.reports.kinds import KINDS, load_figures
from generator.site.listed import Listed
from generator.stats import estimates
from generator.stats.types import UNKNOWN, Estimate

ON_HOME_PAGE = 6
"""Reports of each kind."""


class SubjectWins(NamedTuple):
    """The wins of a batch's subject in one role."""

    own: Estimate
    with_field: Wins = Wins()


def front_pages(
    archive: Archive, listed: Mapping[str, Listed], templates: Templates, at_hand: Record | None = None
) -> Pages:
    """`listed` has the latest report first. The record `at_hand` is not read from its file again."""
    kinds = {kind: [report for report in listed.values() if report.head.kind == kind] for kind in REPORT_FOLDERS}
    latest = {
        kind: [(report, _headlines(archive, report.head, at_hand)) for report in reports[:ON_HOME_PAGE]]
        for kind, reports in kinds.items()
    }
    own_metrics = archive.config.settings.metrics
    pages: dict[str, tuple[str, dict[str, object]]] = {
        "index.md": ("home", {"batches": kinds["batch"], "runs": kinds["ab"], "latest": latest}),
        paths.GLOSSARY: ("glossary", {"metrics": metrics, "flags": flags, "own": own_metrics, "warnings": WARNINGS}),
    }
    for kind, reports in kinds.items():
        values = {"kind": kind, "reports": reports, "filters": list(map(_filters, reports)), "wins": _subject_wins}
        pages[f"{REPORT_FOLDERS[kind]}/index.md"] = "reports", values
    return {path: templates.page(f"indexes/{name}.md.j2", path, **values) for path, (name, values) in pages.items()}


def _headlines(archive: Archive, head: Head, at_hand: Record | None) -> list[str]:
    if at_hand and at_hand.head.name == head.name:
        figures = at_hand.figures
    else:
        figures = load_figures(archive.record_path(head.name))
    return KINDS[head.kind].view().headlines_of(figures)


def _filters(report: Listed) -> dict[str, list[str]]:
    """The values of each filter that select this report. A run that is held back is never found as `better`."""
    card = report.card
    labels = set(card.versions).union(*card.played, *card.tallies)
    decision = [] if card.decision is None or (card.decision == "better" and card.holds) else [card.decision]
    policies = sorted({*labels, *map(policy_name, labels)})
    return {"policy": policies, "flag": card.flags, "decision": decision + card.holds}


def _subject_wins(report: Listed) -> list[SubjectWins]:
    """For the latest version of a batch's subject, as crew and as imposter."""
    card, version = report.card, report.card.versions[-1] if report.card.versions else ""
    if card.played and (played := card.played[0].get(version)):
        return [SubjectWins(win_rate([wins]), wins) for wins in map(played.wins, ROLES)]
    if card.tallies and (tallies := card.tallies[0].get(version)):
        # Format 1 kept only totals, which give the report's interval only if the subject had one seat a game.
        return [SubjectWins(_from_totals(*tally)) for tally in tallies]
    return [SubjectWins(UNKNOWN)] * len(ROLES)


def _from_totals(wins: int, seats: int, games: int) -> Estimate:
    if seats == games:
        return estimates.estimate(estimates.share(wins, games))
    return Estimate(wins / seats, None, wins, seats, games)
