"""Users' own metrics: from SQL over a seat, from counts in its log, or from each episode's metrics.json."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from generator import limits
from generator.errors import BadMetric, Warn
from generator.measures.columns import is_whole
from generator.measures.declared import Declared
from generator.measures.expressions.sandbox import Expression, Outcome, Values, evaluate
from generator.measures.figures import Family, MetricInfo
from generator.measures.log_counts import count_events
from generator.measures.metrics import BOTH, BUILT_IN, OPS_KEY, Metric
from generator.measures.seats import Seats
from generator.model.episode import Episode
from generator.model.tables import Columns
from generator.stats.estimates import Floats, Mask
from generator.text import listing


@dataclass(frozen=True)
class OwnMetrics:
    metrics: list[Metric]
    table: Columns
    """The table `own_metrics`: the values that came from files, which a record could not work out again."""


def declared_info(key: str, declared: Declared) -> MetricInfo:
    """What a declaration says of its metric. A built-in metric with no better side may be given one, and no more."""
    if key in BUILT_IN or key == OPS_KEY:
        if key == OPS_KEY or BUILT_IN[key].better or declared != Declared(declared.direction):
            raise BadMetric(key, "is built in. Give your metric another key.")
        return replace(BUILT_IN[key], better=declared.direction).info
    roles = (declared.only_role,) if declared.only_role else BOTH
    family: Family = "exploratory" if declared.direction else "shown"
    return MetricInfo(declared.label or key, roles, declared.direction, declared.kind == "rate", family)


def expressions_of(declarations: Iterable[Declared]) -> list[Expression]:
    """Every `sql` and `per` of these declarations."""
    return [Expression(text, each.only_role) for each in declarations for text in (each.sql, each.per) if text]


def values_of(key: str, declared: Declared, outcomes: Mapping[Expression, Outcome]) -> dict[str, Values]:
    """The values of a metric's `sql` and `per`, by those names. Raises BadMetric if either was refused."""
    values = {}
    for setting, text in (("sql", declared.sql), ("per", declared.per)):
        outcome = outcomes.get(Expression(text, declared.only_role)) if text else None
        if isinstance(outcome, str):
            raise BadMetric(key, f"is refused: its {setting} {outcome}")
        if outcome:
            values[setting] = outcome
    return values


def own_metrics(declared: Mapping[str, Declared], episodes: Sequence[Episode], seats: Seats, warn: Warn) -> OwnMetrics:
    """Measure the declared metrics for every clean seat. Raises BadMetric for the first that cannot be used."""
    infos = {key: declared_info(key, each) for key, each in declared.items()}
    own = {key: each for key, each in declared.items() if key not in BUILT_IN}
    if len(own) > limits.OWN_METRICS:
        raise BadMetric(list(own)[limits.OWN_METRICS], f"is past the limit of {limits.OWN_METRICS} metrics.")
    outcomes = evaluate(expressions_of(own.values()), seats.tables)
    computed = {key: values_of(key, each, outcomes) for key, each in own.items()}
    counts = count_events(_seats_by_event(own.values(), seats), episodes, seats, warn)
    _warn_of_undeclared(own, episodes, warn)

    metrics = [replace(BUILT_IN[key], better=infos[key].better) for key in declared if key in BUILT_IN]
    from_files: dict[str, tuple[Floats, Floats | None]] = {}
    for key, each in own.items():
        sql, per = computed[key].get("sql"), computed[key].get("per")
        den = per.numbers if per else None
        sources = {"events": seats.has_events} if _reads_events(each) else {}
        if sql:
            num = sql.numbers
        elif each.log_event:
            num = np.where(_applies(each, seats), counts[each.log_event], np.nan)
            from_files[key] = num, None
            sources["a whole log"] = ~np.isnan(num)
        else:
            num, den = from_files[key] = _from_metrics_json(key, episodes, seats)
            num = np.where(_applies(each, seats), num, np.nan)
            sources["metrics.json"] = np.array([key in (e.own_metrics or {}) for e in episodes], bool)[seats.episode]
        metric = _metric(key, each, infos[key], num, den, is_condition=bool(sql and sql.is_condition))
        metrics.append(_with_sources(metric, sources or {"results": np.ones(len(seats), bool)}))
    return OwnMetrics(metrics, _table(from_files, own, seats))


def _reads_events(declared: Declared) -> bool:
    from generator.measures.database import KNOWN_WITHOUT_EVENTS, sql_columns, words_in  # which loads DuckDB

    named = words_in(f"select {declared.sql or ''} {declared.per or ''}") or set()
    return bool(named & (sql_columns("seats").keys() - KNOWN_WITHOUT_EVENTS))


def _with_sources(metric: Metric, sources: Mapping[str, Mask]) -> Metric:
    sourced = np.all(list(sources.values()), axis=0)
    return replace(metric, sources=tuple(sources), sourced=lambda _: sourced)


def _applies(declared: Declared, seats: Seats) -> Mask:
    return seats.playing(declared.only_role) if declared.only_role else np.ones(len(seats), bool)


def _seats_by_event(declarations: Iterable[Declared], seats: Seats) -> dict[str, Mask]:
    wanted: dict[str, Mask] = {}
    for each in declarations:
        if each.log_event:
            wanted[each.log_event] = _applies(each, seats) | wanted.get(each.log_event, False)
    return wanted


def _warn_of_undeclared(declared: Mapping[str, Declared], episodes: Sequence[Episode], warn: Warn) -> None:
    given = {key for episode in episodes if episode.own_metrics for key in episode.own_metrics}
    if undeclared := sorted(given - declared.keys()):
        warn(f"metrics.json holds {listing(undeclared)}, not declared under extra.crewrift.metrics in mkdocs.yml")


def _from_metrics_json(key: str, episodes: Sequence[Episode], seats: Seats) -> tuple[Floats, Floats | None]:
    """Each seat's numerator, and its denominator if any file gives denominators."""
    given = [(episode.own_metrics or {}).get(key) for episode in episodes]
    pairs = np.full((len(seats), 2), np.nan)
    for seat, (number, slot) in enumerate(zip(seats.episode.tolist(), seats.slot.tolist(), strict=True)):
        if (metric := given[number]) and (pair := metric.ratios[slot]):
            pairs[seat] = pair
    return pairs[:, 0], pairs[:, 1] if any(metric.paired for metric in given if metric) else None


def _metric(
    key: str, declared: Declared, info: MetricInfo, num: Floats, den: Floats | None, *, is_condition: bool
) -> Metric:
    per = np.ones(len(num)) if den is None else den
    if (per < 0).any():
        raise BadMetric(key, "has a negative denominator for some seats.")
    known = ~np.isnan(num) & (per > 0)
    tops, bottoms = num[known], per[known]
    sizes = np.abs(np.concatenate([tops, bottoms]))
    if ((sizes >= 1e30) | ((sizes > 0) & (sizes <= 1e-30))).any():
        raise BadMetric(key, "has a value outside the limit of 1e-30 to 1e30 in size.")
    are_counts = is_whole(tops) and is_whole(bottoms) and bool(((tops >= 0) & (tops <= bottoms)).all())
    if declared.kind == "rate" and not are_counts:
        raise BadMetric(key, "is declared a rate, but is not all whole counts from 0 to the denominator.")
    rate = declared.kind == "rate" if declared.kind else are_counts and (is_condition or den is not None)
    value = np.where(known, num, np.nan)
    metric = Metric(key, info.label, info.roles, info.better, info.family, "", lambda _: value, lambda _: per, rate)
    return replace(metric, any_scale=True, own=True, may_be_zero=declared.may_be_zero)


def _table(
    values: Mapping[str, tuple[Floats, Floats | None]], declared: Mapping[str, Declared], seats: Seats
) -> Columns:
    """A row for each seat and metric with a value, in the order of the seats."""
    keys = list(values)
    nums = np.array([num for num, _ in values.values()]).reshape(len(keys), len(seats))
    seat, metric = (~np.isnan(nums.T)).nonzero()
    dens = [den for _, den in values.values()]
    return {
        "episode": seats.episode[seat].tolist(),
        "slot": seats.slot[seat].tolist(),
        "metric": [keys[index] for index in metric],
        "value": nums[metric, seat].tolist(),
        "per": [
            None if (den := dens[index]) is None else float(den[row]) for index, row in zip(metric, seat, strict=True)
        ],
        "log_event": [declared[keys[index]].log_event for index in metric],
    }
