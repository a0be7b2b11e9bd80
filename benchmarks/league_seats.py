"""Reads league-seats.csv: real league games, a row a seat, with game, slot, policy, role, score, win, tasks, kills
and clean. docs/statistics.md says where it comes from."""

import csv
from collections import defaultdict
from pathlib import Path

from generator.model.episode import Episode, Results, Source


def clean_games(path: Path) -> list[Episode]:
    """The games that the table itself calls clean."""
    games = defaultdict(list)
    with path.open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if row["clean"] == "1":
                games[row["game"]].append(row)
    return [_episode(name, sorted(rows, key=lambda row: int(row["slot"]))) for name, rows in games.items()]


def _episode(name: str, seats: list[dict[str, str]]) -> Episode:
    scores, tasks, kills = (tuple(int(seat[column]) for seat in seats) for column in ("score", "tasks", "kills"))
    return Episode(
        Source(name, name, None, None),
        identity=name,
        cause=None,
        policies=tuple(seat["policy"] for seat in seats),
        roles="".join(seat["role"][0] for seat in seats),
        wins="".join(seat["win"] for seat in seats),
        results=Results(scores, tasks=tasks, kills=kills),
        finished=True,
    )
