"""Tests of many measures at once, by shuffling which units belong to which side.

If two sides do not differ, their labels could as well have fallen on the units in any other way. Dealing the labels
afresh many times shows how large the largest of all the measures' differences gets by chance, however sparse the
measures are and however they move together. This is the maxT method of Westfall and Young, "Resampling-Based Multiple
Testing" (1993).
"""

import numpy as np

from generator.stats.estimates import Floats, Indexes, Mask

SHUFFLES = 2_000
_TIE = 1e-3
"""Scores this close are equal but for rounding, which differs between machines."""


def shuffled_scores(values: Floats, ours: Mask, groups: Indexes, rng: np.random.Generator) -> Floats:
    """How far the sum over our units lies from what chance would give, in standard deviations.

    `values` has a row for each unit and a column for each measure. Labels are shuffled only within each of the
    `groups`. The result has a column for each measure: its first row is for the labels as they are, and each other
    row is for one shuffle.
    """
    labels = np.tile(ours.astype(np.float32), (SHUFFLES + 1, 1))
    order = np.argsort(groups, kind="stable")
    _, firsts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    centred = np.zeros(values.shape, np.float32)
    for size in np.unique(sizes):
        members = order[firsts[sizes == size, None] + np.arange(size)]
        labels[1:, members] = rng.permuted(labels[1:, members], axis=2)
        centred[members] = values[members] - values[members].mean(axis=1, keepdims=True)
    sums = (labels @ centred).astype(float)
    spread = np.sqrt((sums**2).mean(axis=0))
    return np.asarray(np.divide(sums, spread, out=np.zeros_like(sums), where=spread > 1e-4))


def chance_of(scores: Floats, largest: Floats) -> Floats:
    """For each score, the share of the deals in which the `largest` score of its family was at least as large."""
    return np.asarray((largest[:, None] >= scores - _TIE).mean(axis=0))
