"""The game's map in Altair, for any chart that is laid over it. floor_plan.py has its rows."""

from collections.abc import Sequence

import altair as alt

from generator.rendering.charts import MUTED, RULE, TINT, Chart, data

MAP_X = alt.X("x:Q", axis=None).scale(domain=alt.ExprRef(expr="across"), nice=False)
MAP_Y = alt.Y("y:Q", axis=None).scale(domain=alt.ExprRef(expr="down"), nice=False, reverse=True)


def on_map(*layers: Chart, shading: Sequence[Chart] = ()) -> Chart:
    """The floor or the rooms, with the rooms' names, under these layers. The layers of `shading` go under the names."""
    rooms = data("rooms").encode(x=MAP_X, y=MAP_Y)
    boxes = (
        rooms.transform_filter("!has_floor")
        .transform_calculate(x2="datum.x + datum.w", y2="datum.y + datum.h")
        .mark_rect(fill=TINT, stroke=RULE)
        .encode(x2="x2:Q", y2="y2:Q", tooltip="name:N")
    )
    walls = data("floor").mark_line(interpolate="linear-closed", color=MUTED, strokeWidth=0.6, opacity=0.7)
    # A name takes a line for each word, so that none is ever cut.
    names = rooms.transform_calculate(x="datum.x + datum.w / 2").mark_text(
        baseline="top", dy=2, lineBreak=" ", color=MUTED, fontSize=alt.ExprRef(expr="width < 420 ? 8.5 : 10.5")
    )
    return alt.layer(
        boxes,
        *shading,
        walls.encode(x=MAP_X, y=MAP_Y, detail="outline:N", order="order:Q"),
        names.encode(text="name:N"),
        *layers,
    ).add_params(
        alt.param("across", value=[0, 1]), alt.param("down", value=[0, 1]), alt.param("has_floor", value=False)
    )
