"""A batch's tables for standard output. The first row of each holds its headings."""

from collections.abc import Collection

from generator.errors import CrewriftError
from generator.model.episode import policy_name
from generator.rendering import numbers as say
from generator.reports.batch.view import BatchReport
from generator.reports.example_places import where
from generator.text import nearest_hint, whole


def metric_rows(report: BatchReport, policy: str | None = None, keys: Collection[str] | None = None) -> list[list[str]]:
    """The metrics of one policy or version, by default the subject, or of every policy if there is none.

    With `keys` it has those metrics, even where they could not be measured. Otherwise it has all that could be.
    """
    figures = report.figures
    labels = [version.policy for version in report.versions] or report.ranked
    if policy:
        labels = [label for label in report.ranked if policy in (label, policy_name(label))]
    if policy and not labels:
        raise CrewriftError(f"The policy {policy} is not in this report. {nearest_hint(policy, report.ranked)}")
    rows = [["Policy", "Metric", "Value", "95% interval", "Games", "Field"]]
    for label in labels:
        for key, role, estimate, field in figures.estimates(label, 0):
            info = figures.metrics[key]
            if role in info.roles and (estimate.value is not None if keys is None else key in keys):
                values = say.value(info, estimate.value), say.interval(info, estimate.ci), whole(estimate.episodes)
                rows.append([label, f"{key}:{role}", *values, say.value(info, field)])
    return rows if len(labels) > 1 else [row[1:] for row in rows]


def finding_rows(report: BatchReport) -> list[list[str]]:
    """Every finding, the most important first, with one game that shows it."""
    rows = [["No.", "Policy", "Metric", "Value", "Field", "p", "Side", "Example"]]
    for number, view in enumerate(report.findings, 1):
        found, example = view.finding, next(iter(view.examples), None)
        side = {True: "good", False: "bad", None: "neither"}[found.good]
        values = say.value(view.info, found.value), say.value(view.info, found.field), say.p_value(found.p)
        rows.append([str(number), found.policy, f"{found.metric}:{found.role}", *values, side, where(report, example)])
    return rows if len(report.versions) > 1 else [[row[0], *row[2:]] for row in rows]
