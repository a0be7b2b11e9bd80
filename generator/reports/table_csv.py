"""A report's main table as CSV."""

import csv
import io
from collections.abc import Iterator

from generator.archive.records.schema import Record
from generator.measures.figures import AbFigures, BatchFigures
from generator.model.episode import ROLES
from generator.text import one_line

HEADERS = ("\ufeffpolicy,seats,crew_seats,", "\ufeffmetric,role,base,cand,")
"""How the two kinds begin. The byte-order mark makes Excel read UTF-8."""
_Cells = list[str | float | None]


def table_csv(record: Record) -> str:
    figures, output = record.figures, io.StringIO()
    rows = _deltas(figures) if isinstance(figures, AbFigures) else _policies(figures)
    csv.writer(output).writerows([_inert(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return f"\ufeff{output.getvalue()}"


def _inert(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula. Where `;` is the separator, one can start mid-name."""
    parts = one_line(text).split(";")
    return ";".join(f"'{part}" if part.lstrip(' "').startswith(("=", "+", "-", "@")) else part for part in parts)


def _policies(figures: BatchFigures) -> Iterator[_Cells]:
    measures = [(role, key) for role in ROLES for key, info in figures.metrics.items() if role in info.roles]
    counts = [
        "policy",
        "seats",
        "crew_seats",
        "crew_wins",
        "imposter_seats",
        "imposter_wins",
        "win_rate",
        "ops_fail_rate",
    ]
    yield [*counts, *(f"{role}_{key}{end}" for role, key in measures for end in ("", "_low", "_high"))]
    for label, policy in figures.policies.items():
        crew, imposter = policy.crew, policy.imposter
        cells: _Cells = [label, policy.both.seats, crew.seats, crew.wins, imposter.seats, imposter.wins]
        cells += [policy.both.metrics["win_rate"].value, policy.ops.value]
        for role, key in measures:
            estimate = policy.role(role).metrics[key]
            cells += [estimate.value, *(estimate.ci or (None, None))]
        yield cells


def _deltas(figures: AbFigures) -> Iterator[_Cells]:
    yield [
        "metric",
        "role",
        "base",
        "cand",
        "n_base",
        "n_cand",
        "change",
        "low",
        "high",
        "p_raw",
        "p",
        "effect",
        "verdict",
    ]
    for d in figures.deltas:
        low, high = d.ci or (None, None)
        yield [
            d.metric,
            d.role,
            d.base,
            d.cand,
            d.n_base,
            d.n_cand,
            d.change,
            low,
            high,
            d.p_raw,
            d.p,
            d.effect,
            d.verdict,
        ]
