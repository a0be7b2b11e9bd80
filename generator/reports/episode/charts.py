"""The charts of one game and of the map, in Altair."""

from collections.abc import Callable
from typing import Any

import altair as alt

from generator.rendering.charts import (
    BAD,
    CREW,
    GOLD,
    IMPOSTER,
    INK,
    MUTED,
    PAPER,
    RULE,
    Chart,
    clock,
    data,
    names,
    role_color,
    role_shape,
)
from generator.rendering.map_charts import MAP_X, MAP_Y, on_map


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
        labelExpr="clocks[indexof(marks, datum.value)]", values=alt.ExprRef(expr="marks"), grid=False, labelOverlap=True
    )
    scale = alt.Scale(domain=alt.ExprRef(expr="[0, length]"), nice=False)
    return alt.X("at:Q", title="Replay time; meetings take no width", axis=axis, scale=scale)


def _over_play(*layers: Chart) -> Chart:
    meetings = data("meetings").encode(x=_play_time(), tooltip="tip:N")
    rules = meetings.mark_rule(color=GOLD, strokeWidth=2, strokeDash=[4, 3])
    numbers = meetings.mark_text(baseline="bottom", y=-3, color=MUTED).encode(text="label:N")
    return alt.layer(*layers[:1], rules, numbers, *layers[1:]).add_params(
        alt.param("length", value=1), alt.param("marks", value=[]), alt.param("clocks", value=[])
    )


CROSS = "M-1,-.6L-.6,-1L0,-.4L.6,-1L1,-.6L.4,0L1,.6L.6,1L0,.4L-.6,1L-1,.6L-.4,0Z"
_RING = "M-1.6,0A1.6,1.6 0 1 1 1.6,0A1.6,1.6 0 1 1 -1.6,0ZM-1.25,0A1.25,1.25 0 1 0 1.25,0A1.25,1.25 0 1 0 -1.25,0Z"


def _bar(half_height: float, half_width: float = 1.4) -> str:
    return f"M-{half_width},-{half_height}H{half_width}V{half_height}H-{half_width}Z"


_LANE_STYLES = {
    "task": (CREW, _bar(1, 0.15)),
    "kill": (IMPOSTER, "diamond"),
    "witnessed kill": (INK, _RING),
    "body": (INK, CROSS),
    "body passed": (BAD, "triangle-up"),
    "ejected": (INK, "triangle-down"),
    "called meeting": (GOLD, "circle"),
    "kill ready": (IMPOSTER, _bar(0.35)),
    "chance passed up": (BAD, _bar(1)),
    "stalled": (BAD, _bar(1)),
}
"""The colour and shape of each kind of mark on a lane. The legend lists those in the parameter `kinds`."""


def lanes() -> Chart:
    lane = alt.LookupData(alt.NamedData(name="seats"), "slot", ["name"])
    side = alt.when("datum.role == 'imposter'").then(alt.value(IMPOSTER)).otherwise(alt.value(CREW))
    lives = data("seats").mark_rule(strokeWidth=7, opacity=0.3)
    lives = lives.encode(y=names(), x=_play_time(), x2=alt.datum(0), stroke=side, tooltip="tip:N")
    tasks = (
        data("tasks")
        .transform_lookup("slot", lane)
        .transform_calculate(tip=f"'Task done at ' + {clock('datum.tick')} + ' (tick ' + datum.tick + ')'")
        .mark_tick(color=CREW, size=12, thickness=1.5)
        .encode(y=names(), x=_play_time(), tooltip="tip:N")
    )
    kinds, colors, shapes = list(_LANE_STYLES), *map(list, zip(*_LANE_STYLES.values(), strict=True))
    columns = alt.ExprRef(expr="narrow ? 2 : 5")
    legend = alt.Legend(
        title=None, values=alt.ExprRef(expr="kinds"), columns=columns, orient="bottom", symbolStrokeWidth=0
    )
    points = (
        data("events")
        .transform_lookup("slot", lane)
        .mark_point(size=130, opacity=1, strokeWidth=0)
        .encode(y=names(), x=_play_time(), tooltip="tip:N")
        .encode(
            shape=alt.Shape("kind:N", legend=legend).scale(domain=kinds, range=shapes),
            fill=alt.Fill("kind:N", legend=legend).scale(domain=kinds, range=colors),
        )
    )
    is_ready = "datum.kind == 'kill ready'"
    spans = (
        data("spans")
        .transform_lookup("slot", lane)
        .mark_rule()
        .encode(y=names(), x=_play_time(), x2="until:Q", tooltip="tip:N")
        .encode(
            stroke=alt.when(is_ready).then(alt.value(IMPOSTER)).otherwise(alt.value(BAD)),
            strokeWidth=alt.when(is_ready).then(alt.value(7)).otherwise(alt.value(17)),
        )
    )
    lane_mark, *moment_marks = _marked_moment()
    chart = _over_play(lane_mark, lives, spans, tasks, points, *moment_marks).properties(height=alt.Step(26))
    marked = alt.param("marked_tick", value=-1), alt.param("marked_seat", value=-1)
    return chart.add_params(*marked, alt.param("kinds", value=["task"]))


def _marked_moment() -> list[Chart]:
    """The lane and the tick that the page's address names, if it names any: a band, a line and the line's time."""
    lane = data("seats").transform_calculate(at="length").mark_rule(strokeWidth=24, color=GOLD)
    shown = alt.when("datum.slot == marked_seat").then(alt.value(0.35)).otherwise(alt.value(0))
    now = (
        data("stretches")
        .transform_filter("datum.start <= marked_tick && marked_tick < datum.next")
        .transform_calculate(at="min(datum.at + marked_tick - datum.start, datum.until)", time=clock("marked_tick"))
        .encode(x=_play_time())
    )
    side = alt.ExprRef(expr="datum.at > length / 2 ? 'right' : 'left'")
    return [
        lane.encode(y=names(), x=_play_time(), x2=alt.datum(0), opacity=shown).properties(name="marked_lane"),
        now.mark_rule(color=INK, strokeWidth=2).properties(name="marked_moment"),
        now.mark_text(y=-20, align=side, fontWeight=700).encode(text="time:N"),
    ]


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


def _in_room(chart: Chart, across: str, down: str) -> Chart:
    room = alt.LookupData(alt.NamedData(name="rooms"), "room", ["x", "y", "w", "h", "name"])
    placed = chart.transform_lookup("room", room, as_=["left", "top", "w", "h", "place"])
    return placed.transform_calculate(x=f"datum.left + datum.w * {across}", y=f"datum.top + datum.h * {down}").encode(
        x=MAP_X, y=MAP_Y
    )


def positions() -> Chart:
    tick = alt.param("tick", value=0, bind=alt.binding_range(min=0, max=1, step=1, name="Tick "))
    seat = alt.LookupData(alt.NamedData(name="seats"), "slot", ["name", "role", "across", "down", "own"])

    def present(name: str, says: str) -> Chart:
        now = data(name).transform_filter("datum.start <= tick && tick < datum.end").transform_lookup("slot", seat)
        return _in_room(now, "datum.across", "datum.down").transform_calculate(tip=says).encode(tooltip="tip:N")

    players = present("stays", "datum.name + ', ' + datum.role + ', in ' + datum.place")
    ring = alt.when("datum.own").then(alt.value(GOLD)).otherwise(alt.value(PAPER))
    size = alt.when("datum.role == 'imposter'").then(alt.value(520)).otherwise(alt.value(330))
    return on_map(
        present("bodies", "'The body of ' + datum.name + ' in ' + datum.place").mark_point(
            shape=CROSS, filled=True, size=200, color=INK, opacity=1
        ),
        players.mark_point(filled=True, opacity=1, strokeWidth=2).encode(
            color=role_color(False), shape=role_shape(False), stroke=ring, size=size
        ),
        players.mark_text(color=PAPER, fontWeight=700).encode(text="slot:N"),
    ).add_params(tick, alt.param("clock", expr=clock("tick")))


CHARTS: dict[str, Callable[[], Chart]] = {chart.__name__: chart for chart in (norms, lanes, race, positions)}
