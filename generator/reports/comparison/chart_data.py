"""The rows for each of a comparison's charts. A function here has its chart's name."""

from generator.measures.figures import MetricInfo, Scope
from generator.rendering import numbers as phrases
from generator.rendering.chart_data import Drawing, drawing, table
from generator.reports.comparison.schema import ComparisonFigures
from generator.text import printable


def changes(figures: ComparisonFigures, role: Scope) -> Drawing:
    rows, own = [], []
    for delta in figures.deltas:
        if delta.role == role and delta.ci and delta.change is not None:
            info: MetricInfo = figures.metrics[delta.metric]
            # A metric that never varied has no deviation to be measured in; its interval gives the scale.
            scale = (delta.sd or 4 * max(map(abs, delta.ci)) or 1) * (-1 if info.better == "lower" else 1)
            tip = f"{info.label}: {phrases.change(info, delta.change)} ({phrases.change_interval(info, delta.ci)})"
            rows.append(
                (printable(info.label), *(round(x / scale, 3) for x in (delta.change, *delta.ci)), delta.verdict, tip)
            )
            own += [info.label] * delta.target
    return drawing("changes", {"own": own}, rows=table("name value low high verdict tip", rows))
