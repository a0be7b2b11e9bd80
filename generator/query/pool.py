"""Several reports' tables as one set, in which each episode counts once."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
from msgspec import Struct

from generator.measures.kept_values import origin
from generator.measures.seats import Seats
from generator.measures.sql.schema import Arrays, table_arrays
from generator.model.episode import Source
from generator.model.tables import Tables
from generator.query.catalog import REPORT_TABLES
from generator.query.report_rows import TableRow, figure_rows, finding_rows
from generator.sources.sameness import copy_that_counts
from generator.stats.estimates import Mask


class PoolPart(Struct, frozen=True, dict=True):
    """The episodes of one report, or those of the folders that a query was given."""

    tables: Tables
    record: Path | None = None
    sources: Sequence[Source] = ()
    """For folders, where each episode's files are."""

    @cached_property
    def seats(self) -> Seats:
        return Seats(self.tables)


class PooledEpisodes:
    """Of an episode's copies, only the one that `copy_that_counts` chooses has rows."""

    def __init__(self, parts: Sequence[PoolPart]) -> None:
        self.parts = parts
        rows = [row for part in parts for row in part.tables.episodes]
        copies = iter(enumerate(copy_that_counts(rows)))
        self.identities: list[np.ndarray] = []
        """For each part, by episode number, the identity of the copy that counts."""
        self.counts: list[Mask] = []
        """For each part, by episode number, whether its own copy is the one that counts."""
        for part in parts:
            own = list(islice(copies, len(part.tables.episodes)))
            self.identities.append(np.array([rows[counted].identity for _, counted in own], object))
            self.counts.append(np.array([index == counted for index, counted in own], bool))

    def arrays(self, table: str, columns: Collection[str]) -> Arrays:
        """These columns of any table but `log`. There must be at least one part."""
        if table in REPORT_TABLES:
            return _by_column(table, self._report_rows(table))
        if table == "own_metrics":
            return self._own_metrics()
        pieces: list[Arrays] = []
        for part, identities, counts in zip(self.parts, self.identities, self.counts, strict=True):
            if counts.any() or not pieces:
                arrays = table_arrays(part.seats, table, columns)
                kept = counts[arrays["episode"]]
                arrays["episode"] = identities[arrays["episode"]]
                pieces.append({name: values[kept] for name, values in arrays.items()})
        return _joined(pieces)

    def _report_rows(self, table: str) -> Iterable[TableRow]:
        for part, identities in zip(self.parts, self.identities, strict=True):
            if part.record and table == "report_episodes":
                for arm, numbers in enumerate(part.tables.arms):
                    yield from ((part.record.stem, arm, identity) for identity in dict.fromkeys(identities[numbers]))
            elif part.record:
                yield from figure_rows(part.record) if table == "figures" else finding_rows(part.record)

    def _own_metrics(self) -> Arrays:
        """Reports on one episode may declare different metrics, so it has those of all its copies, once each.

        Where one key stands for several things, each gets a name of its own, so that no sum can mix them.
        """
        columns = ("slot", "metric", "value", "per", "log_event", "query", "tick")
        pieces = [table_arrays(part.seats, "own_metrics", columns) for part in self.parts]
        counts = np.concatenate([own[piece["episode"]] for own, piece in zip(self.counts, pieces, strict=True)])
        for piece, identities in zip(pieces, self.identities, strict=True):
            piece["episode"] = identities[piece["episode"]]
        arrays = _joined(pieces)
        origins = list(map(origin, arrays["metric"], arrays["log_event"], arrays["query"]))
        meanings = defaultdict(set)
        for key, its_origin in zip(arrays["metric"], origins, strict=True):
            meanings[key].add(its_origin)

        chosen: dict[tuple[object, ...], int] = {}
        for row, key in enumerate(arrays["metric"].tolist()):
            if len(meanings[key]) > 1:
                arrays["metric"][row] = f"{key} ({origins[row]})"
            cell = arrays["episode"][row], arrays["slot"][row], arrays["metric"][row]
            if counts[row] or cell not in chosen:
                chosen[cell] = row
        return {name: values[list(chosen.values())] for name, values in arrays.items()}


def _joined(pieces: Sequence[Arrays]) -> Arrays:
    return {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}


def _by_column(table: str, rows: Iterable[TableRow]) -> Arrays:
    rows = list(rows)
    return {
        name: np.array([row[index] for row in rows], object if column.type == "VARCHAR" else float)
        for index, (name, column) in enumerate(REPORT_TABLES[table].items())
    }
