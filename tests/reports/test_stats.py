"""The arithmetic, against published check values, scipy.stats and its own invariants."""

import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

from generator.stats import comparisons
from generator.stats import estimates as stats


def mean(values, seats=1, **options):
    episodes = np.repeat(np.arange(len(values)), seats)
    return stats.fit(episodes, np.repeat(np.array(values, float), seats), **{"rate": False} | options)


def rate(wins, games, seats=1):
    return mean([1] * wins + [0] * (games - wins), seats, rate=True)


rates = st.integers(10, 200).flatmap(lambda games: st.tuples(st.integers(0, games), st.just(games)))
counts = st.lists(st.integers(0, 8), min_size=10, max_size=60)
fits = st.tuples(rates, rates).map(lambda pair: [rate(*arm) for arm in pair]) | st.tuples(counts, counts).map(
    lambda pair: [mean(arm) for arm in pair]
)


@pytest.mark.parametrize(
    ("a", "b", "p", "ci"),
    [
        (rate(9, 30), rate(13, 30), pytest.approx(0.2976, abs=5e-5), (-0.1102, 0.3602)),
        (rate(9, 30, seats=6), rate(13, 30, seats=6), pytest.approx(0.2976, abs=5e-5), (-0.1102, 0.3602)),
        (rate(0, 75), rate(0, 75), 1, (-0.0358, 0.0358)),
        (rate(0, 159), rate(14, 163), pytest.approx(0.00031, abs=5e-6), (0.0387, 0.1307)),
        (mean([8] * 40), mean([5] * 40), pytest.approx(0, abs=1e-20), (-3.0704, -2.9296)),
    ],
)
def test_check_values(a, b, p, ci):
    found = comparisons.difference(a, b)
    assert (found.p, found.ci) == (p, pytest.approx(ci, abs=5e-5))


@given(rates)
def test_a_rates_interval_is_wilsons_to_within_one_trial(arm):
    wins, games = arm
    expected = scipy.stats.binomtest(wins, games).proportion_ci(method="wilson")
    assert stats.estimate(rate(wins, games)).ci == pytest.approx(tuple(expected), abs=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_means_agree_with_student_and_welch(seed):
    a, b = np.random.default_rng(seed).normal([[5], [6]], [[1], [3]], (2, 40))
    welch, found = (
        scipy.stats.ttest_ind(b, a, equal_var=False),
        comparisons.difference(mean(a, step=0), mean(b, step=0)),
    )
    assert (found.p, found.ci) == (pytest.approx(welch.pvalue), pytest.approx(tuple(welch.confidence_interval())))
    assert stats.estimate(mean(a, step=0)).ci == pytest.approx(
        tuple(scipy.stats.ttest_1samp(a, 0).confidence_interval())
    )


def test_shared_games_have_the_error_of_a_paired_test():
    a, noise = np.random.default_rng(0).normal(0, [[3], [1]], (2, 50))
    found = comparisons.difference(mean(a, step=0), mean(a + noise, step=0), paired=True)
    assert found.se == pytest.approx(scipy.stats.sem(noise))


def test_holm_takes_the_running_maximum():
    assert comparisons.holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_nine_episodes_get_no_test_however_many_seats_they_hold():
    assert comparisons.difference(rate(0, 9, seats=6), rate(30, 30)) is None
    assert comparisons.difference(rate(0, 10), rate(30, 30)) is not None


@given(rates, rates, st.integers(2, 8))
def test_repeating_every_seat_changes_no_win_rate_test(a, b, seats):
    once, repeated = (comparisons.difference(rate(*a, n), rate(*b, n)) for n in (1, seats))
    assert (repeated.p, repeated.ci) == (pytest.approx(once.p), pytest.approx(once.ci))


@given(fits, st.booleans())
def test_swapping_the_arms_mirrors_the_result(pair, paired):
    forth, back = comparisons.difference(*pair, paired=paired), comparisons.difference(*pair[::-1], paired=paired)
    assert (back.p, back.ci) == (pytest.approx(forth.p), pytest.approx((-forth.ci[1], -forth.ci[0])))


@given(fits, st.booleans())
def test_the_interval_excludes_zero_exactly_when_p_is_under_five_percent(pair, paired):
    found = comparisons.difference(*pair, paired=paired)
    assert (found.p < 0.05) == (not found.ci[0] <= 0 <= found.ci[1])


@given(counts, st.sampled_from([1e-12, 0.001, 0.3, 7, 1e15]))
def test_the_common_step_follows_the_scale(values, scale):
    assert stats.common_step(np.array(values) * scale) == pytest.approx(np.gcd.reduce(values) * scale, rel=1e-9, abs=0)


def test_continuous_values_have_no_common_step():
    assert stats.common_step(np.random.default_rng(0).random(50)) == 0
