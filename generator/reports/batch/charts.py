"""A batch's charts, in Altair. chart_data.py has the rows for each."""

from collections.abc import Callable
from typing import Any

import altair as alt

from generator.rendering.charts import (
    BAD,
    GOOD,
    INK,
    MUTED,
    PAPER,
    ROLES,
    SHORT_LABEL,
    TINT,
    Chart,
    data,
    names,
    role_color,
    role_shape,
)
from generator.rendering.map_charts import MAP_X, MAP_Y, on_map


def among_policies() -> Chart:
    """One metric for each policy, with a line at the field's figure."""

    def x(field: str) -> Any:
        labels = "is_rate ? format(datum.value, '~%') : datum.label"
        return alt.X(field, title=None).scale(zero=False, nice=False, padding=18).axis(tickCount=4, labelExpr=labels)

    color = alt.Color("tone:N", legend=None).scale(domain=["bad", "good", "neither", ""], range=[BAD, GOOD, INK, MUTED])
    size = alt.when("datum.tone").then(alt.value(130)).otherwise(alt.value(45))
    policies = data().encode(y=names(), color=color, tooltip="tip:N")
    field = data("field").encode(x=x("value:Q"), tooltip="tip:N")
    return (
        alt.layer(
            policies.mark_rule(strokeWidth=2, opacity=0.5).encode(x=x("low:Q"), x2="high:Q"),
            field.mark_rule(color=INK, strokeDash=[4, 3]),
            field.mark_text(y=-4, baseline="bottom", text="the field"),
            policies.mark_point(filled=True, opacity=1).encode(x=x("value:Q"), size=size),
        )
        .add_params(alt.param("is_rate", value=False))
        .properties(height=alt.Step(19))
    )


def rooms() -> Chart:
    """The map, with each room shaded by a figure and labelled with it."""
    room = alt.LookupData(alt.NamedData(name="rooms"), "room", ["x", "y", "w", "h"])
    placed = data().transform_lookup("room", room).encode(tooltip="tip:N")
    shade = alt.Opacity("value:Q", legend=None).scale(range=[0.05, 0.45], zero=True)
    floors = placed.transform_calculate(x2="datum.x + datum.w", y2="datum.y + datum.h").mark_rect(color=BAD)
    labels = placed.transform_calculate(x="datum.x + datum.w / 2", y="datum.y + datum.h * 0.68")
    return on_map(
        labels.mark_text(fontWeight=700, fontSize=12).encode(x=MAP_X, y=MAP_Y, text="label:N"),
        shading=[floors.encode(x=MAP_X, y=MAP_Y, x2="x2:Q", y2="y2:Q", opacity=shade)],
    )


def _intervals_by_role(x: Callable[[str], Any]) -> Chart:
    offset = alt.YOffset("role:N").scale(domain=ROLES)
    base = data().encode(y=names(), yOffset=offset, color=role_color(), tooltip="tip:N")
    bars = base.mark_rule(strokeWidth=2, opacity=0.55).encode(x=x("low:Q"), x2="high:Q")
    points = base.mark_point(filled=True, size=70, opacity=1).encode(x=x("value:Q"), shape=role_shape())
    return (bars + points).properties(height=alt.Step(32, **{"for": "position"}))


def win_rates() -> Chart:
    """Each policy's win rate in each role."""
    return _intervals_by_role(lambda x: alt.X(x, title="Win rate").scale(domain=[0, 1]).axis(format="%", tickCount=5))


def ratings() -> Chart:
    """Each policy's rating in each role."""
    return _intervals_by_role(lambda x: alt.X(x, title="Rating: log-odds against an average policy").axis(tickCount=5))


def matchups() -> Chart:
    """The heat map of each policy's wins against each other, with a switch for the role."""
    switch = alt.binding_radio(name=" ", options=["all", *ROLES], labels=["Both roles", "As crew", "As imposter"])
    order = alt.ExprRef(expr="order")
    opponents = alt.Axis(orient="top", labelAngle=-35, labelAlign="left", labelExpr=SHORT_LABEL, labelLimit=0)
    base = (
        data()
        .transform_filter("datum.side == side")
        .encode(
            x=alt.X("opponent:N", title="Opponent, on the other side", axis=opponents).scale(domain=order),
            y=names().scale(domain=order),
            tooltip="tip:N",
        )
    )
    shades = {"bad": "var(--heat-bad)", "good": "var(--heat-good)", "": "var(--heat-par)", "few": TINT}
    color = alt.Color("tone:N", legend=None).scale(domain=list(shades), range=list(shades.values()))
    ink = alt.when("datum.tone == 'few'").then(alt.value(MUTED)).otherwise(alt.value(INK))
    cells = base.mark_rect(stroke=PAPER, strokeWidth=2).encode(color=color)
    return (
        (cells + base.mark_text().encode(text="label:N", fill=ink))
        .add_params(alt.param("side", value="all", bind=switch), alt.param("order", value=[]))
        .properties(height=alt.Step(26))
    )


CHARTS: dict[str, Callable[[], Chart]] = {
    chart.__name__: chart for chart in (among_policies, rooms, win_rates, ratings, matchups)
}
