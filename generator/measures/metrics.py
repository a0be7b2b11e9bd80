"""Every built-in measure by its key: the declared ones, and those that the scan's grammar generates."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

import numpy as np

from generator.measures.behaviours import BEHAVIOURS
from generator.measures.declaration import Metric
from generator.measures.figures import MetricInfo
from generator.measures.grammar.aspects import action_measures, room_action_measures
from generator.measures.grammar.states import room_state_measures, state_measures
from generator.measures.needs import ROOMS, Need
from generator.measures.outcomes import OUTCOMES

METRICS = OUTCOMES + BEHAVIOURS
"""The declared measures, which every report works out for every policy."""
BUILT_IN = {metric.key: metric for metric in METRICS}

OPS_KEY = "ops_fail_rate"
OPS = MetricInfo("Own timeouts", ("all",), "lower", rate=True, family="core")
OPS_MEANING = (
    "The share of the episodes that ran in which the policy's own seat timed out, or was blamed for a failure (Ops%)."
)
"""Declared apart, because it counts episodes, excluded ones too, where the others count clean seats."""

_IN = "_in_"
"""In a key, what stands before a room's name."""


@cache
def _in_no_room() -> dict[str, Metric]:
    return {metric.key: metric for metric in (*action_measures(), *state_measures())}


def _ending(room: str) -> str:
    """Such as `_in_storage_deck`."""
    return _IN + re.sub(r"\W+", "_", room.lower()).strip("_")


@lru_cache(maxsize=1024)
def _in_room(room: str) -> dict[str, Metric]:
    needs = (*ROOMS, Need(f"a room called {room}", lambda s: np.full(len(s), room in s.play.rooms)))
    ending = _ending(room)
    measures = (*room_action_measures(room, ending, needs), *room_state_measures(room, ending, needs))
    return {metric.key: metric for metric in measures}


def generated_measures(rooms: Iterable[str] = ()) -> dict[str, Metric]:
    """All that the grammar makes for a map with these rooms."""
    found: dict[str, Metric] = {}
    for room in rooms:
        found = _in_room(room) | found
    return found | _in_no_room()


def may_be_replaced(metric: Metric) -> bool:
    """Whether a user's own metric may take this one's key. Decisions and the policy table rest on the others."""
    return bool(metric.needs) and metric.family in ("shown", "behaviour")


def built_in(key: str, rooms: Iterable[str | None] = ()) -> Metric | None:
    """The declared or generated measure with this key, if there is one.

    A key may end in the name of a room. Where that is none of `rooms`, as in a plan that is read before any game,
    the name is spelt from the key.
    """
    if found := BUILT_IN.get(key) or _in_no_room().get(key):
        return found
    _, is_in, name = key.partition(_IN)
    named = (room for room in rooms if room and _ending(room) == _IN + name)
    return _in_room(next(named, name.replace("_", " ").title())).get(key) if is_in and name else None


def generated_among(names: Iterable[str]) -> dict[str, MetricInfo]:
    """The generated measures that names such as `key:role` stand for. They are too many to list, so are looked up."""
    found = (built_in(name.partition(":")[0].strip()) for name in names)
    return {metric.key: metric.info for metric in found if metric and metric.generated}
