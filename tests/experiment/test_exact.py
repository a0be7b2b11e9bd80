"""The tests for small samples, against SciPy's and against counting."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from generator.stats.exact import fisher_p, permutation_p
from generator.stats.stages import bounds

shares = st.integers(1, 300).flatmap(lambda size: st.tuples(st.integers(0, size), st.just(size)))


@given(shares, shares)
def test_fishers_test_agrees_with_scipys(a, b):
    expected = stats.fisher_exact([[a[0], a[1] - a[0]], [b[0], b[1] - b[0]]]).pvalue
    assert fisher_p(a, b) == pytest.approx(expected, rel=1e-6, abs=1e-200)


def test_a_permutation_test_of_ratios_agrees_with_scipys():
    rng = np.random.default_rng(1)
    per = rng.integers(1, 9, 14).astype(float)
    values = rng.binomial(per.astype(int), [0.2] * 5 + [0.6] * 9).astype(float)

    def gap(a, b):
        return values[a].sum() / per[a].sum() - values[b].sum() / per[b].sum()

    expected = stats.permutation_test((np.arange(5), np.arange(5, 14)), gap, vectorized=False).pvalue
    assert permutation_p((values[5:], per[5:]), (values[:5], per[:5])) == pytest.approx(expected)


def test_a_sampled_permutation_test_is_near_the_exact_chance():
    wins = np.array([1.0] * 30 + [0.0] * 30), np.zeros(6)
    p = permutation_p(*((each, np.ones(len(each))) for each in wins))
    assert p == pytest.approx(2 * math.comb(36, 6) / math.comb(66, 6), rel=0.1)


def test_uneven_looks_spend_five_percent_in_all():
    looks = (0.1, 0.13, 0.6, 0.61, 1.0)
    steps = np.random.default_rng(1).normal(size=(400_000, 5)) * np.sqrt(np.diff(looks, prepend=0))
    crossed = np.abs(steps.cumsum(axis=1) / np.sqrt(looks)) > bounds(looks)
    spent = np.logical_or.accumulate(crossed, axis=1).mean(axis=0)
    assert spent == pytest.approx([0.05 * share**2 for share in looks], abs=1e-3)
