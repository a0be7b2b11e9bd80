"""The game's map in Altair, for any chart that is laid over it. floor_plan.py has its rows."""

from collections.abc import Sequence

import altair as alt

from generator.rendering.charts import MUTED, RULE, TINT, Chart, data

MAP_X = alt.X("x:Q", axis=None).scale(domain=alt.ExprRef(expr="[0, extent[0]]"), nice=False)
MAP_Y = alt.Y("y:Q", axis=None).scale(domain=alt.ExprRef(expr="[0, extent[1]]"), nice=False, reverse=True)


def on_map(*layers: Chart, shading: Sequence[Chart] = ()) -> Chart:
    """The rooms with their names, under these layers. The layers of `shading` go between rooms and names."""
    rooms = data("rooms").transform_calculate(x2="datum.x + datum.w", y2="datum.y + datum.h").encode(x=MAP_X, y=MAP_Y)
    floors = rooms.mark_rect(fill=TINT, stroke=RULE).encode(x2="x2:Q", y2="y2:Q", tooltip="name:N")
    fits = alt.ExprRef(expr="max(datum.w * width / extent[0] - 6, 1)")
    labels = rooms.mark_text(align="left", baseline="top", dx=4, dy=4, color=MUTED, limit=fits).encode(text="name:N")
    return alt.layer(floors, *shading, labels, *layers).add_params(alt.param("extent", value=[1, 1]))
