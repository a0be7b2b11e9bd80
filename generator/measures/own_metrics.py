"""Users' own metrics, from their declarations and each episode's metrics.json."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from generator.errors import CrewriftError, Warn
from generator.measures.declared import Declared
from generator.measures.figures import Family, MetricInfo
from generator.measures.metrics import BOTH, BUILT_IN, OPS_KEY, Metric
from generator.measures.seats import Seats
from generator.model.episode import Episode
from generator.stats.estimates import Floats
from generator.text import listing


def declared_info(key: str, declared: Declared) -> tuple[MetricInfo, bool | None]:
    """What a declaration alone says of its metric, and whether it is a rate: None if only its values can tell."""
    if key in BUILT_IN or key == OPS_KEY:
        if key == OPS_KEY or BUILT_IN[key].better or declared != Declared(declared.direction):
            raise CrewriftError(f"{key} is built in. Give your metric another key.")
        return replace(BUILT_IN[key], better=declared.direction).info, BUILT_IN[key].rate
    roles = BOTH if declared.role in ("both", "all") else (declared.role,)
    family: Family = "exploratory" if declared.direction else "shown"
    rate = declared.kind == "rate" if declared.kind else None
    return MetricInfo(declared.label or key, roles, declared.direction, bool(rate), family), rate


def own_metrics(declared: Mapping[str, Declared], episodes: Sequence[Episode], warn: Warn) -> list[Metric]:
    given = [episode.own_metrics for episode in episodes if episode.own_metrics]
    if undeclared := sorted({key for metrics in given for key in metrics} - declared.keys()):
        warn(f"metrics.json holds {listing(undeclared)}, not declared under extra.crewrift.metrics in mkdocs.yml")
    metrics = []
    for key, spec in declared.items():
        info, _ = declared_info(key, spec)
        if key in BUILT_IN:
            metrics.append(replace(BUILT_IN[key], better=info.better))
            continue
        arrays = [metrics[key] for metrics in given if key in metrics]
        pairs = (pair for array in arrays for pair in array.ratios if pair)
        counted = all(0 <= num <= den and num.is_integer() and den.is_integer() for num, den in pairs)
        if spec.kind == "rate" and not counted:
            raise CrewriftError(f"{key} is declared a rate, but is not all whole counts from 0 to the denominator.")
        rate = spec.kind == "rate" or (spec.kind is None and counted and any(array.paired for array in arrays))
        value, per = partial(_part, key, 0, episodes), partial(_part, key, 1, episodes)
        metrics.append(
            Metric(key, info.label, info.roles, info.better, info.family, "", value, per, rate, any_scale=True)
        )
    return metrics


def _part(key: str, part: int, episodes: Sequence[Episode], seats: Seats) -> Floats:
    """Each seat's numerator (part 0) or denominator (part 1)."""
    values = []
    for number, slot in zip(seats.episode.tolist(), seats.slot.tolist(), strict=True):
        given = (episodes[number].own_metrics or {}).get(key)
        pair = given.ratios[slot] if given else None
        values.append(pair[part] if pair else np.nan)
    return np.array(values)
