"""An experiment's rules, as a record stores them. A change here is a change of the record format."""

from typing import Literal

from msgspec import Struct

from generator.measures.declared import Declared


class Bounds(Struct, frozen=True, omit_defaults=True):
    """What a guard or a mechanism check asks of a metric. Rates are fractions."""

    at_least: float | None = None
    at_most: float | None = None
    max_drop: float | None = None
    max_rise: float | None = None
    max_ratio: float | None = None
    """The candidate's value over the baseline's."""
    moves: Literal["up", "down"] | None = None


class Plan(Struct, frozen=True, kw_only=True):
    """Metrics are named as `key` or `key:role`."""

    name: str
    hypothesis: str = ""
    episodes: int | None = None
    primary: list[str] = []
    guards: dict[str, Bounds] = {}
    mechanism: dict[str, Bounds] = {}
    metrics: dict[str, Declared] = {}
