"""Users' own metrics: from a query over the tables and the logs, or from each episode's metrics.json."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from generator import limits
from generator.errors import BadMetric, Warn
from generator.measures.columns import is_whole
from generator.measures.declaration import BOTH, NO_TICK, Metric, Rows
from generator.measures.declared import Declared
from generator.measures.figures import Family, MetricInfo
from generator.measures.kept_values import KeptValues
from generator.measures.metrics import OPS_KEY, built_in, may_be_replaced
from generator.measures.needs import Need, Recorded
from generator.measures.seats import Seats
from generator.measures.sql.running import WHOLE_LOG, SeatValues, run_queries
from generator.model.episode import Episode
from generator.model.tables import Columns
from generator.stats.estimates import Mask
from generator.text import listing


class OwnMetrics(Struct, frozen=True):
    metrics: list[Metric]
    table: Columns
    """The table `own_metrics`: the values that came from files, which a record could not work out again."""


def given_a_side(key: str, declared: Declared, rooms: Sequence[str] = ()) -> Metric | None:
    """The built-in metric to which this declaration only gives a better side. None if it declares one of its own.

    Raises BadMetric if it would change what a decision rests on.
    """
    metric = built_in(key, rooms)
    if metric and not metric.better and declared == Declared(declared.direction):
        return replace(metric, better=declared.direction)
    if key == OPS_KEY or (metric and not may_be_replaced(metric)):
        raise BadMetric(key, "is built in. Give your metric another key.")
    return None


def declared_info(key: str, declared: Declared) -> MetricInfo:
    """What a declaration says of its metric."""
    metric = given_a_side(key, declared)
    return metric.info if metric else _own_info(key, declared)


def _own_info(key: str, declared: Declared) -> MetricInfo:
    roles = (declared.only_role,) if declared.only_role else BOTH
    family: Family = "exploratory" if declared.direction else "shown"
    return MetricInfo(declared.label or key, roles, declared.direction, declared.kind == "rate", family, own=True)


def own_metrics(
    declared: Mapping[str, Declared], episodes: Sequence[Episode | None], seats: Seats, warn: Warn
) -> OwnMetrics:
    """Measure the declared metrics for every clean seat. Raises BadMetric for the first that cannot be used.

    `episodes` has, by number, each episode that was just read from its folder. Where a folder or a log is gone, the
    rows that the seats' table `own_metrics` already holds stand in for it.
    """
    in_metrics_json = _keys_in_metrics_json(episodes, seats)
    from_files = {*in_metrics_json, *seats.tables.column("own_metrics", "metric")}
    sided = {key: given_a_side(key, each, seats.play.rooms) for key, each in declared.items()}
    metrics = [
        metric for key, metric in sided.items() if metric and not (key in from_files and may_be_replaced(metric))
    ]
    own = {key: each for key, each in declared.items() if key not in {metric.key for metric in metrics}}
    if len(own) > limits.OWN_METRICS:
        raise BadMetric(list(own)[limits.OWN_METRICS], f"is past the limit of {limits.OWN_METRICS} metrics.")
    queried = run_queries(own, seats, [episode.source if episode else None for episode in episodes], warn)
    if undeclared := sorted(in_metrics_json.keys() - own.keys()):
        warn(f"metrics.json holds {listing(undeclared)}, not declared under extra.crewrift.metrics in mkdocs.yml")

    kept, has_log, everyone = KeptValues(seats), np.zeros(len(seats), bool), np.ones(len(seats), bool)
    for key, each in own.items():
        applies = seats.playing(each.only_role) if each.only_role else everyone
        if not each.queries:
            values = kept.complete(key, each, _from_metrics_json(key, episodes, seats), everyone)
        elif WHOLE_LOG in (values := next(iter(queried[key].values()))).sources:
            has_log |= values.sources[WHOLE_LOG]
            values = kept.complete(key, each, values, applies)
        if each.per:
            values = _over(key, values, queried[key]["per"])
        values = replace(values, value=np.where(applies, values.value, np.nan))
        _warn_of_nothing(key, each, values, applies, kept, warn)
        metrics.append(_metric(key, each, _own_info(key, each), values))
    return OwnMetrics(metrics, kept.table(has_log, in_metrics_json))


def _keys_in_metrics_json(episodes: Sequence[Episode | None], seats: Seats) -> dict[str, Mask]:
    """For each key that any metrics.json holds, the seats whose episodes have it."""
    numbers: dict[str, list[int]] = {}
    for number, episode in enumerate(episodes):
        for key in (episode and episode.own_metrics) or ():
            numbers.setdefault(key, []).append(number)
    return {key: seats.in_episodes(having) for key, having in numbers.items()}


def _from_metrics_json(key: str, episodes: Sequence[Episode | None], seats: Seats) -> SeatValues:
    """Each seat's numerator, and its denominator if any file gives denominators."""
    given = [(episode.own_metrics or {}).get(key) if episode else None for episode in episodes]
    pairs = np.full((len(seats), 2), np.nan)
    for seat, (number, slot) in enumerate(zip(seats.episode.tolist(), seats.slot.tolist(), strict=True)):
        if (metric := given[number]) and (pair := metric.ratios[slot]):
            pairs[seat] = pair
    per = pairs[:, 1] if any(metric.paired for metric in given if metric) else None
    has_key = np.array([metric is not None for metric in given], bool)[seats.episode]
    return SeatValues(pairs[:, 0], per, seats.unknown, {"metrics.json": has_key})


def _over(key: str, values: SeatValues, per: SeatValues) -> SeatValues:
    """The values, with those of the setting `per` as their denominators."""
    if values.per is not None:
        raise BadMetric(key, "has two denominators: the setting per, and its query's column per. Keep one.")
    sources = values.sources | {name: has_it & values.sources.get(name, True) for name, has_it in per.sources.items()}
    return replace(values, per=per.value, sources=sources)


def _warn_of_nothing(
    key: str, declared: Declared, values: SeatValues, applies: Mask, kept: KeptValues, warn: Warn
) -> None:
    """Say why a metric has no value, or only zeros."""
    lacking = [name for name, has_it in values.sources.items() if applies.any() and not has_it[applies].any()]
    if kept.unused(key) and not values.sourced[applies].all():
        warn(
            f"The metric {key} has changed, and cannot be worked out again for seats whose files are gone. "
            "Its earlier values stay in the record, and count again if you restore its declaration."
        )
    elif lacking:
        warn(f"No seat has {listing(lacking)}, which the metric {key} needs.")
    elif not declared.may_be_zero and values.sourced[applies].any() and not np.nan_to_num(values.value).any():
        warn(
            f"The metric {key} finds nothing for any seat. Check its spelling, "
            "or give it `may_be_zero: true` if that is right."
        )


def _metric(key: str, declared: Declared, info: MetricInfo, values: SeatValues) -> Metric:
    per = np.ones(len(values.value)) if values.per is None else values.per
    if (per < 0).any():
        raise BadMetric(key, "has a negative denominator for some seats.")
    known = ~np.isnan(values.value) & (per > 0)
    tops, bottoms = values.value[known], per[known]
    sizes = np.abs(np.concatenate([tops, bottoms]))
    if ((sizes >= 1e30) | ((sizes > 0) & (sizes <= 1e-30))).any():
        raise BadMetric(key, "has a value outside the limit of 1e-30 to 1e30 in size.")
    are_counts = is_whole(tops) and is_whole(bottoms) and bool(((tops >= 0) & (tops <= bottoms)).all())
    if declared.kind == "rate" and not are_counts:
        raise BadMetric(key, "is declared a rate, but is not all whole counts from 0 to the denominator.")
    rate = declared.kind == "rate" if declared.kind else are_counts and (values.is_condition or values.per is not None)
    tick = np.nan_to_num(values.tick, nan=NO_TICK).clip(NO_TICK, 2**31 - 1).astype(np.intp)
    rows = Rows(np.arange(len(per)), np.where(known, values.value, np.nan), per, tick)
    sources = values.sources or {"results": values.sourced}
    return Metric(
        key,
        info.label,
        info.roles,
        info.better,
        info.family,
        "",
        lambda _: rows,
        needs=tuple(Need(name, partial(_given, having)) for name, having in sources.items()),
        rate=rate,
        any_scale=True,
        own=True,
        may_be_zero=declared.may_be_zero,
    )


def _given(having: Mask, _: Recorded) -> Mask:
    return having
