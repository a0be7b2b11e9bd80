"""The colour and shape of each kind of mark on a lane. Colours are names of the theme's, and shapes are Vega's."""

from collections.abc import Iterable, Mapping
from itertools import cycle

SPAN_HEIGHTS = (18, 12, 7, 3)
"""Pixels, for the first kind of span on a chart, the second, and so on."""


def _bar(half_height: float, half_width: float = 1.4) -> str:
    return f"M-{half_width},-{half_height:.2}H{half_width}V{half_height:.2}H-{half_width}Z"


_CROSS = "M-1,-.6L-.6,-1L0,-.4L.6,-1L1,-.6L.4,0L1,.6L.6,1L0,.4L-.6,1L-1,.6L-.4,0Z"
_RING = "M-1.6,0A1.6,1.6 0 1 1 1.6,0A1.6,1.6 0 1 1 -1.6,0ZM-1.25,0A1.25,1.25 0 1 0 1.25,0A1.25,1.25 0 1 0 -1.25,0Z"
_BALLOT = "M-.7,-.7H.7V.7H-.7Z"

# A meeting takes no width, so the marks of its call and of its ejection are drawn to either side of the votes.
_PLAIN = {
    "task": ("crew", _bar(1.0, 0.15)),
    "kill": ("imposter", "diamond"),
    "killed": ("ink", _CROSS),
    "vent": ("imposter", "M-1,.8L0,-1L1,.8L0,.1Z"),
    "called a meeting": ("gold", "M-2.6,0A.85,.85 0 1 1 -.9,0A.85,.85 0 1 1 -2.6,0Z"),
    "voted": ("ink", _BALLOT),
    "skipped": ("muted", f"{_BALLOT}M-.45,-.45V.45H.45V-.45Z"),
    "missed the vote": ("bad", _bar(0.25, 0.9)),
    "ejected": ("ink", "M.9,-.9H2.7L1.8,.9Z"),
}
_POINTS = (
    ("ink", _RING),
    ("bad", "triangle-up"),
    ("navy", "triangle-right"),
    ("bad", "cross"),
    ("gold", "triangle-down"),
)
_SPAN_COLORS = ("heat-bad", "imposter", "gold", "ink", "muted")


def styles(point_kinds: Iterable[str], span_heights: Mapping[str, int]) -> dict[str, object]:
    """The lanes chart's `kinds`, their `colors` and `shapes`, and the length of the longest name.

    Plain events always look the same. Any behaviour can be on a lane, so each takes the next style that is free.
    """
    wanted = dict.fromkeys(point_kinds)
    chosen = {kind: style for kind, style in _PLAIN.items() if kind in wanted}
    chosen |= dict(zip([kind for kind in wanted if kind not in _PLAIN], cycle(_POINTS), strict=False))
    for (kind, height), color in zip(span_heights.items(), cycle(_SPAN_COLORS), strict=False):
        chosen[kind] = color, _bar(height / SPAN_HEIGHTS[0])
    return {
        "kinds": list(chosen),
        "longest_kind": max(map(len, chosen)),
        "colors": [f"var(--{color})" for color, _ in chosen.values()],
        "shapes": [shape for _, shape in chosen.values()],
    }
