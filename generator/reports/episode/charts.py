"""The charts of one game, and of where a policy goes, in Altair."""

from collections.abc import Callable
from typing import Any

import altair as alt

from generator.rendering.charts import (
    CREW,
    GOLD,
    IMPOSTER,
    INK,
    MUTED,
    RULE,
    SHORT_LABEL,
    Chart,
    clock,
    data,
    names,
)
from generator.rendering.map_charts import MAP_X, MAP_Y, on_map

_MOST_KINDS = 30
"""Of mark on one chart of lanes."""


def norms() -> Chart:
    """Each measure has its own scale, from its lowest value in the batch to its highest."""

    def x(field: str) -> Any:
        return alt.X(field, axis=None).scale(domain=[-0.09, 1.09], nice=False)

    base = data().encode(y=names(), tooltip="tip:N")
    return alt.layer(
        base.mark_rule(color=MUTED).encode(x=x("start:Q"), x2="end:Q"),
        base.mark_bar(color=RULE, size=12).encode(x=x("q1:Q"), x2="q3:Q"),
        base.mark_tick(color=INK, size=16, thickness=2).encode(x=x("median:Q")),
        base.mark_text(align="right", dx=-10, color=MUTED).encode(x=x("start:Q"), text="low:N"),
        base.mark_text(align="left", dx=10, color=MUTED).encode(x=x("end:Q"), text="high:N"),
        base.mark_point(filled=True, size=130, opacity=1, color=GOLD, stroke=INK, strokeWidth=1).encode(x=x("value:Q")),
    ).properties(height=alt.Step(28))


def _play_time() -> Any:
    axis = alt.Axis(
        labelExpr="clocks[indexof(marks, datum.value)]",
        values=alt.ExprRef(expr="marks"),
        grid=False,
        labelOverlap=True,
        labelSeparation=8,
    )
    scale = alt.Scale(domain=alt.ExprRef(expr="[0, length]"), nice=False)
    return alt.X("at:Q", title=None, axis=axis, scale=scale)


def _over_play(*layers: Chart) -> Chart:
    meetings = data("meetings").encode(x=_play_time(), tooltip="tip:N")
    rules = meetings.mark_rule(color=GOLD, strokeWidth=2, strokeDash=[4, 3])
    numbers = meetings.mark_text(baseline="bottom", y=-3, color=MUTED).encode(text="label:N")
    return alt.layer(*layers[:1], rules, numbers, *layers[1:]).add_params(
        alt.param("length", value=1), alt.param("marks", value=[]), alt.param("clocks", value=[])
    )


def lanes() -> Chart:
    """The kinds of mark are open-ended, so their names, colours and shapes are parameters."""
    lane = alt.LookupData(alt.NamedData(name="seats"), "slot", ["name"])
    y = names(f"narrow ? split(datum.value, ' · ')[0] : {SHORT_LABEL}")
    side = alt.when("datum.role == 'imposter'").then(alt.value(IMPOSTER)).otherwise(alt.value(CREW))
    lives = data("seats").mark_rule(strokeWidth=5, opacity=0.3)
    lives = lives.encode(y=y, x=_play_time(), x2=alt.datum(0), stroke=side, tooltip="tip:N")
    tasks = (
        data("tasks")
        .transform_lookup("slot", lane)
        .transform_calculate(tip=f"'Finished a task at ' + {clock('datum.tick')}")
        .mark_tick(color=CREW, size=12, thickness=1.5)
        .encode(y=y, x=_play_time(), tooltip="tip:N")
    )
    kinds = alt.ExprRef(expr="kinds")
    # Vega-Lite takes an expression for each item of a scale's range, but not for the whole of it.
    colors, shapes = ([alt.ExprRef(expr=f"{name}[{n}]") for n in range(_MOST_KINDS)] for name in ("colors", "shapes"))
    columns = alt.ExprRef(expr="narrow ? (longest_kind > 16 ? 1 : 2) : longest_kind > 16 ? 3 : 4")
    legend = alt.Legend(
        title=None, columns=columns, orient="bottom", offset=8, labelOffset=10, labelLimit=245, symbolStrokeWidth=0
    )
    fill = alt.Fill("kind:N", legend=legend).scale(domain=kinds, range=colors)
    points = (
        data("events")
        .transform_lookup("slot", lane)
        .mark_point(size=130, opacity=1, strokeWidth=0)
        .encode(y=y, x=_play_time(), tooltip="tip:N", fill=fill)
        .encode(shape=alt.Shape("kind:N", legend=legend).scale(domain=kinds, range=shapes))
    )
    spans = (
        data("spans")
        .transform_lookup("slot", lane)
        .mark_rule(
            stroke=alt.ExprRef(expr="colors[indexof(kinds, datum.kind)]"), strokeWidth=alt.ExprRef(expr="datum.height")
        )
        .encode(y=y, x=_play_time(), x2="until:Q", tooltip="tip:N")
    )
    chart = _over_play(lives, spans, tasks, points).properties(height=alt.Step(22))
    lists = [alt.param(name, value=[]) for name in ("kinds", "colors", "shapes")]
    return chart.add_params(*lists, alt.param("longest_kind", value=1))


def race() -> Chart:
    series = ["Tasks done", "Crew alive"]
    base = (
        data()
        .transform_calculate(series=f"{series}[datum.line]", share="datum.count / datum.of")
        .transform_calculate(
            tip="datum.series + ': ' + datum.count + (datum.stated ? ' of ' + datum.of : '') + ' at ' + "
            + clock("datum.tick")
        )
        .encode(
            x=_play_time(),
            y=alt.Y("share:Q", title=None).scale(domain=[0, 1]).axis(format="%", tickCount=3),
            color=alt.Color("series:N", title=None).scale(domain=series, range=[CREW, IMPOSTER]),
        )
    )
    dash = alt.StrokeDash("series:N", title=None).scale(domain=series, range=[[1, 0], [5, 3]])
    lines = base.mark_line(interpolate="step-after", strokeWidth=2).encode(strokeDash=dash, order="tick:Q")
    targets = base.mark_point(size=200, opacity=0).encode(tooltip="tip:N", color=alt.value(INK))
    return _over_play(lines, targets).properties(height=130)


def routes() -> Chart:
    """The floor, with each square shaded by the share of time spent in it. `darkest` is the share for full shade."""
    shade = alt.ExprRef(expr="0.75 * pow(min(datum.share / darkest, 1), 0.7)")
    squares = (
        data()
        .transform_calculate(
            x2="datum.x + side", y2="datum.y + side", tip="format(datum.share, '.2p') + ' of the time'"
        )
        .mark_rect(color="var(--navy)", opacity=shade)
        .encode(x=MAP_X, y=MAP_Y, x2="x2:Q", y2="y2:Q", tooltip="tip:N")
    )
    params = alt.param("side", value=1), alt.param("darkest", value=1)
    return on_map(shading=[squares]).add_params(*params)


CHARTS: dict[str, Callable[[], Chart]] = {chart.__name__: chart for chart in (norms, lanes, race, routes)}
