"""A batch's tables for standard output. The first row of each holds its headings."""

from collections.abc import Collection, Mapping
from itertools import product

from generator.errors import CrewriftError
from generator.measures.metrics import OPS, OPS_KEY
from generator.model.episode import policy_name
from generator.rendering import numbers as say
from generator.reports.batch.view import BatchReport
from generator.reports.estimates import all_estimates
from generator.reports.example_places import where
from generator.text import nearest_hint, whole


def metric_rows(report: BatchReport, policy: str | None = None, keys: Collection[str] | None = None) -> list[list[str]]:
    """The metrics of one policy or version, by default the subject, or of every policy if there is none.

    With `keys` it has those metrics, even where they could not be measured. Otherwise it has all that could be.
    """
    labels = [version.policy for version in report.versions] or report.ranked
    if policy:
        labels = [label for label in report.ranked if policy in (label, policy_name(label))]
    if policy and not labels:
        raise CrewriftError(f"The policy {policy} is not in this report. {nearest_hint(policy, report.ranked)}")
    rows = [["Game", "Policy", "Metric", "Value", "95% interval", "Games", "Field"]]
    for (game, figures, _), label in product(report.by_game, labels):
        for key, role, estimate, field in all_estimates(figures, label, 0):
            info = OPS if key == OPS_KEY else figures.metrics[key]
            if role in info.roles and (estimate.value is not None if keys is None else key in keys):
                values = say.value(info, estimate.value), say.interval(info, estimate.ci), whole(estimate.episodes)
                rows.append([game, label, f"{key}:{role}", *values, say.value(info, field)])
    return _without(rows, {"Game": not report.figures.games, "Policy": len(labels) == 1})


def finding_rows(report: BatchReport) -> list[list[str]]:
    """Every finding, the most important first, with one game that shows it."""
    rows = [["No.", "Game", "Policy", "Metric", "Is", "Value", "Field", "p", "Side", "Example"]]
    for view in report.findings:
        found, info = view.finding, view.info
        subject = found.game or "", found.policy, f"{found.metric}:{found.role}", info.label
        values = say.value(info, found.value), say.value(info, found.field), say.p_value(found.p)
        example = where(report, next(iter(view.examples), None))
        rows.append([str(view.number), *subject, *values, found.tone or "neither", example])
    return _without(rows, {"Game": not report.figures.games, "Policy": len(report.versions) == 1})


def _without(rows: list[list[str]], is_needless: Mapping[str, bool]) -> list[list[str]]:
    """The rows less the columns that are needless, by their headings."""
    kept = [place for place, heading in enumerate(rows[0]) if not is_needless.get(heading)]
    return [[row[place] for place in kept] for row in rows]
