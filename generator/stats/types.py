"""The results of estimating, as records store them. Nothing here is slow to import."""

from msgspec import Struct

Interval = tuple[float, float]

FEWEST_TO_TEST = 10
"""Episodes on each side of a comparison."""


class Estimate(Struct, frozen=True, gc=False):
    value: float | None
    ci: Interval | None
    total: float = 0.0
    over: float = 0.0
    """The value is `total / over`: wins over seats, say."""
    episodes: int = 0


UNKNOWN = Estimate(None, None)
