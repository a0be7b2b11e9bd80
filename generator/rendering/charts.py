"""The charts that several kinds of page share, in Altair. Each is compiled once; a page carries only its rows.

Colours are the theme's CSS variables, so one drawing serves the light scheme, the dark one and print.
"""

from collections.abc import Callable
from typing import Any

import altair as alt

from generator.text import TICKS_A_SECOND

Chart = Any
"""Altair has a class for each way of combining charts, and they share no useful base."""

INK, MUTED, RULE, PAPER, TINT = (f"var(--{name})" for name in ("ink", "muted", "rule", "paper", "tint"))
CREW, IMPOSTER, GOOD, BAD, GOLD = (f"var(--{name})" for name in ("crew", "imposter", "good", "bad", "gold"))
ROLES = ["crew", "imposter"]
SHORT_LABEL = "indexof(long_names, datum.value) < 0 ? datum.label : short_names[indexof(long_names, datum.value)]"
"""A `labelExpr` for names. The page's script shortens the long ones in a way that keeps them apart."""


def clock(tick: str) -> str:
    """`generator.text.clock` as a Vega expression over `tick`, for times that only the browser knows."""
    return f"floor({tick} / {60 * TICKS_A_SECOND}) + ':' + pad(floor({tick} / {TICKS_A_SECOND}) % 60, 2, '0', 'left')"


def data(name: str = "rows") -> Chart:
    return alt.Chart(alt.NamedData(name=name))


def role_color(legend: bool = True) -> Any:
    color = alt.Color("role:N", title=None).scale(domain=ROLES, range=[CREW, IMPOSTER])
    return color if legend else color.legend(None)


def role_shape(legend: bool = True) -> Any:
    shape = alt.Shape("role:N", title=None).scale(domain=ROLES, range=["circle", "diamond"])
    return shape if legend else shape.legend(None)


def names(label: str = SHORT_LABEL) -> Any:
    """Rows in the order given, each labelled by a Vega expression. The page's `own` names are bold."""
    bold = alt.ExprRef(expr="indexof(own, datum.value) >= 0 ? 700 : 400")
    axis = alt.Axis(labelFontWeight=bold, labelExpr=label, labelLimit=0, grid=False)
    return alt.Y("name:N", sort=None, title=None, axis=axis)


def names_legend() -> Any:
    """A legend of policies' names, in as many columns as the chart has room for."""
    columns = alt.ExprRef(expr="narrow ? 1 : length(long_names) ? 2 : 3")
    return alt.Legend(labelExpr=SHORT_LABEL, labelLimit=0, columns=columns, symbolLimit=12)


def styled(chart: Chart) -> Chart:
    """The chart in the theme's look, with the parameters that the page's script fills in for every chart."""
    font = "'Merriweather Sans', 'Segoe UI', system-ui, sans-serif"
    text = {"labelColor": INK, "labelFontSize": 12, "titleColor": MUTED, "titleFontSize": 12, "titleFontWeight": 400}
    config = {
        "font": font,
        "background": "transparent",
        "aria": False,
        "view": {"stroke": None},
        "axis": {"domain": False, "ticks": False, "gridColor": RULE, "labelPadding": 6, **text},
        "axisXQuantitative": {"labelFlush": 16},  # a label this near an end is moved in, or a phone would cut it
        "legend": {"orient": "top", "symbolOpacity": 1, "columns": {"expr": "narrow ? 2 : 6"}, **text},
        "text": {"color": INK, "fontSize": 11},
    }
    lists = (alt.param(name, value=[]) for name in ("own", "long_names", "short_names"))
    return chart.add_params(*lists, alt.param("narrow", value=False)).properties(padding=4, config=config)


def histogram() -> Chart:
    color = alt.Color("series:N", title=None).scale(range={"field": "color"}).legend(names_legend())
    return (
        data()
        .mark_bar()
        .encode(
            x=alt.X("bin:O", sort=None, title=None).axis(labelAngle=0, labelOverlap=True, labelSeparation=6),
            xOffset="series:N",
            y=alt.Y("share:Q", title="Share of seats").axis(format="%", tickCount=3),
            color=color,
            tooltip="tip:N",
        )
        .properties(height=120)
    )


CHARTS: dict[str, Callable[[], Chart]] = {chart.__name__: chart for chart in (histogram,)}
