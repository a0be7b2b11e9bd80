"""Every metric of one version in one batch or arm, with its interval and the field's value."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from pathlib import Path

from msgspec import Struct

from generator.archive.layout import Archive
from generator.garbage import free_finished_work
from generator.measures.columns import Column, measure
from generator.measures.field import Field
from generator.measures.figures import Figures, MetricInfo, Scope
from generator.measures.played import episodes_by_first_arm
from generator.measures.seats import Seats
from generator.model.episode import ROLES
from generator.rendering import numbers as say
from generator.reports.kinds import load_record
from generator.site.ledger.history import Appearance
from generator.site.ledger.result_cache import ResultCache
from generator.site.listed import named_games
from generator.stats.types import Estimate
from generator.text import whole


class Reading(Struct, frozen=True, array_like=True, gc=False):
    """One metric at one point, as the chart draws it."""

    key: str
    role: Scope
    name: str
    rate: bool
    value: float
    low: float | None
    high: float | None
    field: float | None
    text: str


ReadingKey = tuple[str, int, str, str | None]
"""A report's name, an arm, a version and a game."""


def place_of(appearance: Appearance) -> ReadingKey:
    return appearance.report.name, appearance.arm, appearance.version, appearance.game


def take_readings(
    archive: Archive, results: ResultCache, appearances: Iterable[Appearance]
) -> dict[ReadingKey, list[Reading]]:
    """The readings of each appearance. A record is opened once at most, and only if the cache lacks something."""
    by_report = defaultdict(list)
    for each in appearances:
        by_report[each.report.name].append(each)
    readings = {}
    for name, wanted in by_report.items():
        meter = _Meter(archive.record_path(name))
        free_finished_work()
        for each in wanted:
            question = "readings", each.arm, each.version, each.left_out
            readings[place_of(each)] = results.recall(question, [name], list[Reading], partial(meter.read, each))
    return readings


class _Meter(Struct, frozen=True, dict=True):
    """Measures the appearances in one record."""

    path: Path

    @cached_property
    def _record(self) -> tuple[Figures, Seats, Mapping[str, Column]]:
        record = load_record(self.path)
        seats = Seats(record.stored.tables)
        columns: Mapping[str, Column] = measure(seats)
        if record.figures.from_format_1:  # its tables have events only for the episodes with pages, a biased few
            columns = {key: column for key, column in columns.items() if not column.metric.events}
        return record.figures, seats, columns

    def read(self, source: Appearance) -> list[Reading]:
        """Built-in metrics over the episodes that count here, and then whatever else the report has for them."""
        figures, seats, columns = self._record
        episodes = episodes_by_first_arm(seats.tables)[source.arm]
        counted = seats.in_episodes(sorted(set(episodes) - set(source.left_out)))
        own, field = counted & seats.of([source.version]), Field(seats, source.version, counted)
        readings = []
        for role in ROLES:
            chosen = (own & seats.playing(role)).nonzero()[0]
            for key, column in columns.items():
                if role in column.metric.roles and (estimate := column.estimate(chosen)).value is not None:
                    fit = field.fit(column, role)
                    readings.append(_reading(key, role, column.metric.info, estimate, fit.value if fit else None))

        # Users' own metrics are stored only as figures over a whole arm, which fit only if its games are these.
        if source.counted.games in (0, source.played.games) and len(named_games(source.report.card)) < 2:
            its_games = set(seats.games(seats.of([source.version]).nonzero()[0]).tolist())
            for arm, numbers in enumerate(seats.tables.arms):
                if its_games.intersection(numbers) == its_games.intersection(episodes):
                    readings += [
                        _reading(key, role, figures.metrics[key], estimate, others)
                        for key, role, estimate, others in figures.estimates(source.version, arm)
                        if key not in columns and role != "all" and estimate.value is not None
                    ]
        return readings


def _reading(key: str, role: Scope, info: MetricInfo, estimate: Estimate, field: float | None) -> Reading:
    assert estimate.value is not None
    facts = [f"{whole(estimate.total)} of {whole(estimate.over)}"] if info.rate else []
    facts += [say.interval(info, estimate.ci)] if estimate.ci else []
    text = say.value(info, estimate.value) + (f" ({', '.join(facts)})" if facts else "")
    text += "" if field is None else f"; the field {say.value(info, field)}"
    low, high, others = (None if x is None else _drawn(info, x) for x in (*(estimate.ci or (None, None)), field))
    value = _drawn(info, estimate.value)
    return Reading(key, role, f"{info.label} as {role}", info.rate, value, low, high, others, text)


def _drawn(info: MetricInfo, amount: float) -> float:
    """In the unit of its tooltip, and with no more digits than a chart can show."""
    return float(f"{say.in_shown_unit(info, amount):.4g}")
