"""The rows for each chart in charts.py. A function here has its chart's name."""

from generator.measures.figures import Scope
from generator.rendering import numbers as say
from generator.rendering.chart_data import Drawing, drawing, table
from generator.reports.comparison.schema import Candidate, ComparisonFigures, Subject
from generator.reports.comparison.wording import arm_name
from generator.stats.types import Estimate
from generator.text import printable


def changes(figures: ComparisonFigures, arm: Candidate, role: Scope) -> Drawing:
    """Only metrics with a better side, since the chart puts better to the right."""
    rows, primary = [], []
    for delta in arm.deltas:
        info = figures.metrics[delta.metric]
        if delta.role == role and delta.ci and delta.change is not None and info.better:
            # A metric that never varied has no deviation to be measured in; its interval gives the scale.
            scale = (delta.sd or 4 * max(map(abs, delta.ci)) or 1) * (-1 if info.better == "lower" else 1)
            tip = f"{info.label}: {say.change(info, delta.change)} ({say.change_interval(info, delta.ci)})"
            ends = (round(figure / scale, 3) for figure in (delta.change, *delta.ci))
            rows.append((printable(info.label), *ends, delta.verdict, tip))
            primary += [info.label] * delta.target
    return drawing("changes", {"own": primary}, rows=table("name value low high verdict tip", rows))


def across_arms(figures: ComparisonFigures, subject: Subject) -> Drawing:
    """One metric in the baseline and in each candidate."""
    info = figures.metrics[subject[0]]
    deltas = [(arm_name(figures, arm), delta) for arm in figures.arms if (delta := arm.delta(*subject))]
    points: list[tuple[str, Estimate, str]] = [(figures.baseline, d.estimates[0], "baseline") for _, d in deltas[:1]]
    points += [(name, delta.estimates[1], delta.verdict) for name, delta in deltas]
    rows = []
    for name, estimate, verdict in points:
        if estimate.value is not None:
            ends = estimate.ci or (estimate.value, estimate.value)
            tip = f"{name}: {say.value(info, estimate.value)} ({say.interval(info, ends)}), {estimate.episodes:,} games"
            rows.append((printable(name), *(float(f"{x:.4g}") for x in (estimate.value, *ends)), verdict, tip))
    winner = [arm_name(figures, figures.leader)] if figures.winner else []
    return drawing(
        "across_arms", {"own": winner, "is_rate": info.rate}, rows=table("name value low high verdict tip", rows)
    )
