"""Distributions of per-seat values."""

import numpy as np

from generator.analysis.figures import Norms, Spread
from generator.analysis.metrics import is_whole
from generator.analysis.seats import Seats
from generator.analysis.stats import Floats, Mask
from generator.episodes.episode import ROLES

_MOST_BINS = 16


def bin_edges(values: Floats) -> Floats | None:
    """None where each value can have a bar of its own."""
    if not len(values) or (np.ptp(values) < _MOST_BINS and is_whole(values)) or np.ptp(values) <= 1e-9 * abs(values[0]):
        return None
    return np.linspace(values.min(), values.max(), _MOST_BINS // 2 + 3)


def spread(values: Floats, edges: Floats | None) -> Spread | None:
    """Each bin is labelled by its value, or by its middle when there are `edges`."""
    if not len(values):
        return None
    if edges is None:
        labels, counts = np.unique(values, return_counts=True)
    else:
        labels, counts = (edges[1:] + edges[:-1]) / 2, np.histogram(values, edges)[0]
    low, q1, median, q3, high = np.quantile(values, [0, 0.25, 0.5, 0.75, 1]).tolist()
    bins = list(zip(labels.tolist(), counts.tolist(), strict=True))
    return Spread(len(values), low, q1, median, q3, high, float(values.mean()), bins)


def norms(seats: Seats, policy: str, among: Mask, arm: int = 0) -> list[Norms]:
    found = []
    for role in ROLES:
        chosen = (among & seats.playing(role)).nonzero()[0]
        measures = {"score": seats.score}
        if seats.score_scheme == "win_points":
            measures["reward"] = seats.reward
        measures |= {"tasks": seats.tasks} if role == "crew" else {"kills": seats.kills}
        measures |= {"votes": seats.votes, "skips": seats.skips, "missed_votes": seats.missed_votes}
        known = {key: column[chosen][~np.isnan(column[chosen])] for key, column in measures.items()}
        spreads = {key: summary for key, values in known.items() if (summary := spread(values, bin_edges(values)))}
        if spreads:
            found.append(Norms(policy, role, spreads, arm))
    return found
