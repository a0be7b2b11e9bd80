"""A comparison's charts, in Altair."""

from collections.abc import Callable
from typing import Any

import altair as alt

from generator.rendering.charts import BAD, CREW, GOOD, INK, MUTED, Chart, data, names

_LOOKS = {
    "improved": (GOOD, "triangle-right"),
    "regressed": (BAD, "triangle-left"),
    "noise": (INK, "circle"),
    "n/a": (MUTED, "square"),
}
"""Each verdict's colour and shape."""


def _intervals(x: Callable[[str], Any], looks: dict[str, tuple[str, str]]) -> Chart:
    labels = "datum.value == 'noise' ? 'not shown' : datum.value == 'n/a' ? 'no verdict' : datum.value"
    colors, shapes = map(list, zip(*looks.values(), strict=True))
    color = alt.Color("verdict:N", title=None, legend=alt.Legend(labelExpr=labels)).scale(domain=[*looks], range=colors)
    shape = alt.Shape("verdict:N", title=None).scale(domain=[*looks], range=shapes)
    base = data().encode(y=names(), color=color, tooltip="tip:N")
    bars = base.mark_rule(strokeWidth=2, opacity=0.6).encode(x=x("low:Q"), x2="high:Q")
    return bars + base.mark_point(filled=True, size=80, opacity=1).encode(x=x("value:Q"), shape=shape)


def changes() -> Chart:
    """Every metric's change, with better to the right."""

    def x(field: str) -> Any:
        return alt.X(field, title="← worse · SDs · better →").axis(tickCount=5)

    zero = data().transform_aggregate(n="count()").mark_rule(color=MUTED).encode(x=alt.datum(0))
    return (_intervals(x, _LOOKS) + zero).properties(height=alt.Step(24))


def across_arms() -> Chart:
    """One metric in every arm, with a line at the baseline's value."""

    def x(field: str) -> Any:
        labels = "is_rate ? format(datum.value, '~%') : datum.label"
        return alt.X(field, title=None).axis(tickCount=5, labelExpr=labels).scale(zero=False)

    baseline = data().transform_filter("datum.verdict == 'baseline'").mark_rule(color=MUTED, strokeDash=[3, 3])
    # Up and down, since better may be on either side here.
    looks = (
        {"baseline": (CREW, "diamond")}
        | _LOOKS
        | {"improved": (GOOD, "triangle-up"), "regressed": (BAD, "triangle-down")}
    )
    chart = _intervals(x, looks) + baseline.encode(x=x("value:Q"))
    return chart.add_params(alt.param("is_rate", value=False)).properties(height=alt.Step(26))


def looks() -> Chart:
    """The gain at each look in standard errors, against the bound above which it counts."""
    x = (
        alt.X("episodes:Q", title="Episodes per arm")
        .axis(tickCount=4)
        .scale(domainMin=0, domainMax=alt.ExprRef("up_to"))
    )
    base = data().transform_fold(["z", "bound"]).transform_calculate(line="datum.key == 'z' ? 'gain' : 'bound to pass'")
    lines = ["gain", "bound to pass"]
    encoded = base.encode(
        x=x,
        y=alt.Y("value:Q", title="Standard errors").axis(tickCount=4),
        color=alt.Color("line:N", title=None).scale(domain=lines, range=[INK, GOOD]),
        tooltip="tip:N",
    )
    shape = alt.Shape("line:N", title=None).scale(domain=lines, range=["circle", "triangle-up"])
    chart = encoded.mark_line(opacity=0.5) + encoded.mark_point(filled=True, size=80, opacity=1).encode(shape=shape)
    return chart.add_params(alt.param("up_to", value=0)).properties(height=160)


CHARTS: dict[str, Callable[[], Chart]] = {chart.__name__: chart for chart in (changes, across_arms, looks)}
