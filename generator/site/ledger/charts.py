"""The ledger's chart, in Altair. trend.py has its rows."""

from collections.abc import Callable
from typing import Any

import altair as alt

from generator.rendering.charts import CREW, MUTED, Chart, data


def trend() -> Chart:
    """One metric at a time. Every point has a place of its own on the axis, with the field's figure beside it."""
    selector = alt.param("metric", value=0, bind=alt.binding_select(name="Metric ", options=[0]))
    lists = [alt.param(name, value=[]) for name in ("rates", "points", "labels", "about")]
    label = "narrow ? labels[datum.value][0] : labels[datum.value]"  # its version, over its date if there is room
    x = (
        alt.X("point:O", title=None)
        .scale(domain=alt.ExprRef(expr="points"))
        .axis(labelExpr=label, labelAngle=0, labelOverlap="greedy", labelSeparation=8, labelFontSize=11)
    )

    def y(field: str) -> Any:
        amount = "format(datum.value, rates[metric] ? '~%' : ',~r')"
        return alt.Y(field, title=None).axis(labelExpr=amount, tickCount=5, minExtent=40)

    base = (
        data()
        .transform_filter("datum.metric == metric")
        .transform_calculate(tip="about[datum.point] + ': ' + datum.tip")
        .encode(x=x, tooltip="tip:N")
    )
    dash = alt.ExprRef(expr="min(24, 0.9 * width / length(points))")
    field = base.transform_filter("isValid(datum.field)").mark_tick(
        color=MUTED, orient="horizontal", size=dash, thickness=2
    )
    bars = base.transform_filter("isValid(datum.low)").mark_rule(color=CREW, strokeWidth=2, opacity=0.4)
    points = base.mark_point(color=CREW, filled=True, size=55, opacity=1)
    layers = alt.layer(
        field.encode(y=y("field:Q")),
        bars.encode(y=y("low:Q"), y2="high:Q"),
        points.encode(y=y("value:Q")),
    )
    return layers.add_params(selector, *lists).properties(height=220)


CHARTS: dict[str, Callable[[], Chart]] = {"trend": trend}
