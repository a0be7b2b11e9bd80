"""A few episodes from each arm that are worth watching side by side."""

import numpy as np
from msgspec.structs import replace

from generator.measures.examples import Side, find_examples
from generator.measures.figures import Flagged, Pick, Scope
from generator.measures.watchlist import Marks, failed
from generator.reports.comparison.arms import Run


def picks(run: Run, focus: list[tuple[str, Scope]]) -> list[Flagged]:
    """For each arm: its best, a typical and its worst seat on each metric in focus, its rarest flag, and a timeout."""
    chosen: dict[int, Flagged] = {}

    def take(options: list[Flagged], pick: Pick, arm: int) -> None:
        if item := next((item for item in options if item.row not in chosen), None):
            chosen[item.row] = replace(item, pick=pick, page=True, place=len(chosen) + 1, arm=arm)

    for number, arm in enumerate(run.arms):
        marks = Marks(run.seats, arm.own)
        for key, role in focus:
            column, among = run.columns[key], np.isin(np.arange(len(run.seats)), arm.chosen[role])
            sides: dict[Pick, Side] = {"best": "high", "typical": "typical", "worst": "low"}
            if column.metric.sign < 0:
                sides |= {"best": "low", "worst": "high"}
            for pick, side in sides.items():
                if side != "typical" or not column.metric.rate:
                    examples = find_examples(run.seats, column, among, side, most=1, skip=chosen)
                    take([marks.entry(example.row, [example]) for example in examples], pick, number)
        take([marks.entry(row) for row in marks.rarest_first()[: len(chosen) + 1]], "rarest_flag", number)
        rows = [row for row, held in zip(arm.rows, arm.episodes, strict=True) if held in arm.own_failures[:1]]
        take([failed(run.seats.tables, row, [arm.policy]) for row in rows], "own_timeout", number)
    return list(chosen.values())
