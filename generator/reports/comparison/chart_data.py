"""The rows for each chart in charts.py. A function here has its chart's name."""

from generator.experiment.results import Candidate, MetricRole
from generator.measures.figures import Scope
from generator.rendering import numbers as say
from generator.rendering.chart_data import Drawing, drawing, table
from generator.reports.comparison.schema import ComparisonFigures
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
            if delta.target:
                primary.append(info.label)
    return drawing("changes", {"own": primary}, rows=table("name value low high verdict tip", rows))


def across_arms(figures: ComparisonFigures, metric_role: MetricRole) -> Drawing:
    """One metric in the baseline and in each candidate."""
    info = figures.metrics[metric_role[0]]
    deltas = [(arm_name(figures, arm), delta) for arm in figures.arms if (delta := arm.delta(*metric_role))]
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


def looks(figures: ComparisonFigures, arm: Candidate) -> Drawing:
    """Each look at a candidate, and the bound that it had to pass."""
    rows = []
    for look in figures.looks:
        if look.policy == arm.policy and look.z is not None:
            tip = f"At {look.episodes:,} episodes per arm: z {look.z:.2f}, against a bound of {look.bound:.2f}"
            rows.append((look.episodes, round(look.z, 2), round(look.bound, 2), tip))
    planned = arm.look.up_to if arm.look else None
    up_to = max(planned or 0, *(episodes for episodes, *_ in rows))
    return drawing("looks", {"up_to": up_to}, rows=table("episodes z bound tip", rows))
