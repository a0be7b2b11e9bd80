"""The table `own_metrics`: the values that came from logs and from metrics.json, which no record can work out again.

A row is found by its *origin* and not by its metric's key. So a renamed metric keeps its values, and a changed one
never takes those of its earlier self.
"""

from collections.abc import Mapping
from hashlib import sha256

import numpy as np
from msgspec.structs import replace

from generator.measures.declared import Declared
from generator.measures.seats import Seats
from generator.measures.sql.running import SeatValues
from generator.model.rows import OwnMetricRow
from generator.model.tables import Columns, columns_of
from generator.stats.estimates import Floats, Mask


def origin(metric: str, log_event: str | None, query: str | None) -> str:
    """What a row's value was taken from, given these three of its columns."""
    if log_event:
        return log_event.removeprefix("domain.")
    return f"query {query}" if query else f"{metric} in metrics.json"


class KeptValues:
    """Holds an earlier run's rows, stands in with them for files that are gone, and makes the new table."""

    def __init__(self, seats: Seats) -> None:
        self._seats = seats
        tables = seats.tables
        self._earlier = {name: tables.column("own_metrics", name) for name in ("episode", *columns_of(OwnMetricRow))}
        self._seat = seats.named_in("own_metrics")
        named = (self._earlier[name] for name in ("metric", "log_event", "query"))
        self._origins = np.array(list(map(origin, *named)), object)
        self._is_replaced = np.zeros(len(self._seat), bool)
        self._new: list[Columns] = []

    def complete(self, key: str, declared: Declared, fresh: SeatValues, applies: Mask) -> SeatValues:
        """A metric's values, with the earlier ones for the seats whose files are gone. The new table will hold them."""
        names = {"metric": key, "log_event": declared.log_event, "query": _checksum(declared.query)}
        is_same = (self._origins == origin(key, names["log_event"], names["query"])) & (self._seat >= 0)
        rows = is_same.nonzero()[0]
        rows = rows[applies[self._seat[rows]]]
        self._is_replaced[rows] = True
        rows = rows[~fresh.sourced[self._seat[rows]]]
        values = self._with_earlier(fresh, rows.tolist()) if len(rows) else fresh

        # A query's null is stored, since it shows that the seat's log was read.
        stored = (applies & (values.sourced if declared.queries else ~np.isnan(values.value))).nonzero()[0]
        self._new.append(
            {
                "episode": self._seats.episode[stored].tolist(),
                "slot": self._seats.slot[stored].tolist(),
                "value": _nullable(values.value[stored]),
                "per": [None] * len(stored) if values.per is None else _nullable(values.per[stored]),
                "tick": [None if tick is None else int(tick) for tick in _nullable(values.tick[stored])],
                **{name: [text] * len(stored) for name, text in names.items()},
            }
        )
        return values

    def _with_earlier(self, fresh: SeatValues, rows: list[int]) -> SeatValues:
        seats = self._seat[rows]
        earlier = {
            name: np.array([self._earlier[name][row] for row in rows], float) for name in ("value", "per", "tick")
        }
        value, tick, per = fresh.value.copy(), fresh.tick.copy(), None
        value[seats], tick[seats] = earlier["value"], earlier["tick"]
        if fresh.per is not None or not np.isnan(earlier["per"]).all():
            per = np.ones(len(value)) if fresh.per is None else fresh.per.copy()
            per[seats] = np.nan_to_num(earlier["per"], nan=1.0)
        is_kept = np.isin(np.arange(len(value)), seats)
        sources = {name: has_it | is_kept for name, has_it in fresh.sources.items()}
        return replace(fresh, value=value, per=per, tick=tick, sources=sources)

    def unused(self, key: str) -> bool:
        """Whether there are earlier values under this key that no declaration has taken."""
        return any(self._earlier["metric"][row] == key for row in (~self._is_replaced).nonzero()[0].tolist())

    def table(self, has_log: Mask, in_metrics_json: Mapping[str, Mask]) -> Columns:
        """The new table. An earlier row that no metric uses goes only if its file is at hand to give it again."""
        kept = []
        for row in (~self._is_replaced).nonzero()[0].tolist():
            is_from_log = self._earlier["log_event"][row] or self._earlier["query"][row]
            at_hand = has_log if is_from_log else in_metrics_json.get(self._earlier["metric"][row])
            if at_hand is None or self._seat[row] < 0 or not at_hand[self._seat[row]]:
                kept.append(row)
        columns: Columns = {}
        for name, earlier in self._earlier.items():
            columns[name] = [value for part in self._new for value in part[name]] + [earlier[row] for row in kept]
        order = np.lexsort((columns["slot"], columns["episode"])).tolist()
        return {name: [values[row] for row in order] for name, values in columns.items()}


def _checksum(query: str | None) -> str | None:
    """Laying a query out anew does not change it."""
    return sha256(" ".join(query.split()).rstrip("; ").encode()).hexdigest()[:12] if query else None


def _nullable(values: Floats) -> list[float | None]:
    return [None if value != value else value for value in values.tolist()]
