"""Several reports' tables as one set, in which each episode counts once."""

from collections.abc import Sequence
from itertools import accumulate, chain, repeat

import numpy as np
from msgspec.structs import replace

from generator.archive.sameness import copy_that_counts
from generator.model.tables import Columns, Tables


def pool(reports: Sequence[Tables]) -> tuple[Tables, list[list[str]]]:
    """The pooled tables, and for each report the identity that each of its episodes has in them.

    Of an episode's copies, the one that says most counts and the others are marked as duplicates. Between equals, the
    first report's counts.
    """
    rows = [row for tables in reports for row in tables.episodes]
    counted = copy_that_counts(rows)
    episodes = [
        row if counted[number] == number else replace(row, cause="duplicate") for number, row in enumerate(rows)
    ]
    starts = [0, *accumulate(len(tables.episodes) for tables in reports)]
    others = {name: _joined([tables.others[name] for tables in reports], starts) for name in reports[0].others}
    others["own_metrics"] = _of_every_copy(others["own_metrics"], counted)
    identities = [
        [rows[copy].identity for copy in counted[start : start + len(tables.episodes)]]
        for start, tables in zip(starts, reports, strict=False)
    ]
    return Tables(episodes, [list(range(len(rows)))], others), identities


def _of_every_copy(own_metrics: Columns, counted: Sequence[int]) -> Columns:
    """Reports on one episode may declare different metrics, so the copy that counts takes those of all, once each."""
    numbers = [counted[number] for number in own_metrics["episode"]]
    others = (own_metrics.get(name) or repeat(None) for name in ("slot", "metric", "log_event"))
    first_row: dict[object, int] = {}
    for row, key in enumerate(zip(numbers, *others, strict=False)):
        first_row.setdefault(key, row)
    kept = sorted(first_row.values(), key=numbers.__getitem__)
    return {name: [values[row] for row in kept] for name, values in (own_metrics | {"episode": numbers}).items()}


def _joined(parts: Sequence[Columns], starts: Sequence[int]) -> Columns:
    """One table after another, with their episodes numbered from these starts."""
    sizes = [len(part["episode"]) for part in parts]
    columns: Columns = {}
    for name in dict.fromkeys(chain.from_iterable(parts)):
        columns[name] = []
        for part, size in zip(parts, sizes, strict=True):
            columns[name] += part.get(name) or [None] * size
    columns["episode"] = (np.array(columns["episode"], np.intp) + np.repeat(starts[:-1], sizes)).tolist()
    return columns
