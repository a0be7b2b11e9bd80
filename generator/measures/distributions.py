"""Distributions of per-seat values."""

import math

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from generator.measures.columns import is_whole
from generator.measures.figures import Figures, Norms, Spread
from generator.measures.seats import Seats
from generator.model.episode import ROLES
from generator.stats.estimates import Floats, Mask, round_down

_MOST_BINS = 16


class Bins(Struct, frozen=True):
    first: float
    width: float
    count: int

    @classmethod
    def over(cls, values: Floats) -> "Bins":
        """A bar for each whole number where they are few, else bars of a round width."""
        low, span = (float(values.min()), float(np.ptp(values))) if len(values) else (0.0, 0.0)
        if span <= 1e-9 * abs(low) or (span < _MOST_BINS and is_whole(values)):
            return cls(low, 1.0, int(span) + 1 if span < _MOST_BINS else 1)
        width = round_down(2.5 * span / _MOST_BINS)
        first = math.floor(low / width) * width
        return cls(first, width, int((low + span - first) / width + 1e-9) + 1)


def spread(values: Floats, bins: Bins | None = None) -> Spread | None:
    if not len(values):
        return None
    bins = bins or Bins.over(values)
    places = np.clip((values - bins.first) / bins.width + 1e-9, 0, bins.count - 1).astype(np.intp)
    counts = np.bincount(places, minlength=bins.count).tolist()
    low, q1, median, q3, high = np.quantile(values, [0, 0.25, 0.5, 0.75, 1]).tolist()
    return Spread(len(values), low, q1, median, q3, high, float(values.mean()), bins.first, bins.width, counts)


def with_norms(figures: Figures, seats: Seats) -> Figures:
    """The figures with the norms of each subject, and of any other policy that an episode's page is about."""
    tables = seats.tables
    paged = [item for item in figures.listed if item.page and not tables.episodes[item.row].cause]
    on_pages = [tables.seats(item.row)[item.slot or 0].policy for item in paged]
    found = []
    for arm, numbers in enumerate(tables.arms):
        in_arm = seats.in_episodes(numbers)
        for policy in dict.fromkeys([*figures.topic.versions, *on_pages]):
            found += _norms(seats, policy, seats.of([policy]) & in_arm, arm)
    return replace(figures, norms=found)


def _norms(seats: Seats, policy: str, among: Mask, arm: int) -> list[Norms]:
    found = []
    for role in ROLES:
        chosen = (among & seats.playing(role)).nonzero()[0]
        measures = {"score": seats.comparable_score}
        if seats.score_scheme == "win_points":
            measures["reward"] = seats["reward"]
        measures |= {"tasks": seats["tasks"]} if role == "crew" else {"kills": seats["kills"]}
        measures |= {"votes": seats["player_votes"], "skips": seats["skips"], "missed_votes": seats["missed_votes"]}
        known = {key: column[chosen][~np.isnan(column[chosen])] for key, column in measures.items()}
        spreads = {key: summary for key, values in known.items() if (summary := spread(values))}
        if spreads:
            found.append(Norms(policy, role, spreads, arm))
    return found
