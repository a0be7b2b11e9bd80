"""Users' own metrics, from their declarations and each episode's metrics.json."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from generator.errors import CrewriftError, Warn
from generator.measures.declared import Declared
from generator.measures.metrics import BOTH, METRICS, OPS_KEY, Metric
from generator.measures.seats import Seats
from generator.model.episode import Episode
from generator.stats.estimates import Floats
from generator.text import listing


def own_metrics(declared: Mapping[str, Declared], episodes: Sequence[Episode], warn: Warn) -> list[Metric]:
    built_in = {OPS_KEY, *(metric.key for metric in METRICS)}
    if taken := sorted(built_in & declared.keys()):
        raise CrewriftError(f"mkdocs.yml declares {listing(taken)}, which is built in. Give your metric another key.")
    given = [episode.own_metrics for episode in episodes if episode.own_metrics]
    if undeclared := sorted({key for metrics in given for key in metrics} - declared.keys()):
        warn(f"metrics.json holds {listing(undeclared)}, not declared under extra.crewrift.metrics in mkdocs.yml")
    metrics = []
    for key, spec in declared.items():
        arrays = [metrics[key] for metrics in given if key in metrics]
        pairs = (pair for array in arrays for pair in array.ratios if pair)
        counted = all(0 <= num <= den and num.is_integer() and den.is_integer() for num, den in pairs)
        if spec.kind == "rate" and not counted:
            raise CrewriftError(f"{key} is declared a rate, but is not all whole counts from 0 to the denominator.")
        rate = spec.kind == "rate" or (spec.kind is None and counted and any(array.paired for array in arrays))
        roles = BOTH if spec.role in ("both", "all") else (spec.role,)
        label, value, per = spec.label or key, partial(_part, key, 0, episodes), partial(_part, key, 1, episodes)
        metrics.append(Metric(key, label, roles, spec.direction, "exploratory", "", value, per, rate, any_scale=True))
    return metrics


def _part(key: str, part: int, episodes: Sequence[Episode], seats: Seats) -> Floats:
    """Each seat's numerator (part 0) or denominator (part 1)."""
    values = []
    for number, slot in zip(seats.episode.tolist(), seats.slot.tolist(), strict=True):
        given = (episodes[number].own_metrics or {}).get(key)
        pair = given.ratios[slot] if given else None
        values.append(pair[part] if pair else np.nan)
    return np.array(values)
