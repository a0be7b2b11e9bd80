"""The arithmetic, against published check values, scipy.stats and its own invariants."""

import json

import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

from generator.stats import comparisons
from generator.stats import estimates as stats
from tests.sources.helpers import row, save_rows, whole_game
from tests.support.games import RIVALS, game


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


def ratio(num, den, **options):
    return stats.fit(np.arange(len(num)), np.array(num, float), np.array(den, float), **{"rate": True} | options)


def ticks(seed, share, games=100):
    """Each game's stalled ticks and its ticks alive, with stalls as uneven as an exponential."""
    rng = np.random.default_rng(seed)
    alive = rng.integers(1000, 9000, games)
    return np.rint(alive * np.minimum(rng.exponential(share, games), 1)), alive


def test_a_ratios_error_is_the_jackknifes():
    num, den = ticks(0, 0.05, games=400)
    left_out = (num.sum() - num) / (den.sum() - den)
    error = np.sqrt(399 * left_out.var())
    assert np.sqrt(ratio(num, den, rate=False).variance) == pytest.approx(error, rel=0.005)
    low, high = stats.estimate(ratio(num, den)).ci
    assert (high - low) / 2 == pytest.approx(1.96 * error, rel=0.01)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("games", [(20, 20), (100, 100), (100, 30), (30, 100)])
def test_a_share_that_goes_to_exactly_none_or_all_is_as_clear_as_one_that_nearly_does(games, mirrored):
    def arm(seed, share, size):
        num, den = ticks(seed, share, size)
        return ratio(den - num if mirrored else num, den)

    base = arm(1, 0.05, games[0])
    nearly, wholly = (comparisons.difference(base, arm(2, share, games[1])) for share in (0.001, 0))
    assert wholly.p < 0.001
    assert wholly.direction == nearly.direction == (1 if mirrored else -1)
    assert wholly.ci[0] < -(base.value - mirrored) < wholly.ci[1]


def test_a_share_that_never_varies_within_an_arm_can_differ():
    assert comparisons.difference(ratio([250] * 20, [5000] * 20), ratio([0] * 20, [5000] * 20)).p < 1e-9
    assert comparisons.difference(ratio([0] * 20, [5000] * 20), ratio([0] * 20, [5000] * 20)).p == 1


def test_independent_trials_against_none_are_tested_as_their_totals_are():
    wrong = np.random.default_rng(0).binomial(6, 0.03, 2000)
    by_game = comparisons.difference(ratio(wrong, [6] * 2000), ratio([0] * 2000, [6] * 2000))
    assert by_game.se == pytest.approx(np.sqrt(0.03 * 0.97 / 12_000), rel=0.05)


@pytest.mark.parametrize(("stalled_games", "found"), [(1, False), (4, False), (8, True)])
def test_a_few_long_stalls_against_none_count_as_a_few_games(stalled_games, found):
    assert (scipy.stats.fisher_exact([[stalled_games, 100 - stalled_games], [0, 100]]).pvalue < 0.05) == found
    base = ratio([2000] * stalled_games + [0] * (100 - stalled_games), [5000] * 100)
    assert comparisons.differs(base, ratio([0] * 100, [5000] * 100), 0.05) == found


@pytest.mark.parametrize("games", [(100, 100), (20, 200)])
@pytest.mark.parametrize("chance", [0.01, 0.04, 0.1])
def test_equal_shares_that_are_often_zero_seldom_differ(games, chance):
    rng = np.random.default_rng(0)

    def arm(size):
        num, den = ticks(rng, 0.2, size)
        return ratio(num * (rng.random(size) < chance), den)

    assert np.mean([comparisons.differs(*map(arm, games), 0.05) for _ in range(500)]) <= 0.06


@pytest.mark.parametrize("events", [0, 1, 5, 20])
def test_single_rare_events_get_the_exact_poisson_interval(events):
    exact = np.nan_to_num(scipy.stats.chi2.ppf([0.025, 0.975], [2 * events, 2 * events + 2])) / 2 / 5000
    assert stats.gamma_interval(events / 5000, events / 5000**2, 1 / 5000) == pytest.approx(tuple(exact))


@pytest.mark.parametrize("games", [30, 100])
@pytest.mark.parametrize(("chance", "size"), [(0.02, 1), (0.05, 1), (0.05, 1.5), (0.15, 2), (0.4, 1.5)])
def test_the_interval_of_a_rare_counts_mean_covers_the_truth(games, chance, size):
    rng = np.random.default_rng(0)
    samples = (rng.random((1000, games)) < chance) * rng.geometric(1 / size, (1000, games))
    intervals = [stats.estimate(mean(sample, bounds=(0, np.inf))).ci for sample in samples]
    assert np.mean([low <= chance * size <= high for low, high in intervals]) >= 0.93


def test_a_report_gives_few_missed_votes_a_wide_enough_interval(work, tmp_path):
    for number in range(100):
        game(tmp_path / "in", results={"vote_timeout": [int(number < 2)] + [0] * 7})
    crew = work.report("batch", tmp_path / "in")["policies"]["crewborg:v70"]["crew"]
    # Two events of size 1 have a sum of 2 and a variance of 2. One more of size 2 makes those 4 and 6.
    ends = scipy.stats.gamma.ppf([0.025, 0.975], [2**2 / 2, 4**2 / 6], scale=[2 / 2, 6 / 4])
    assert crew["metrics"]["missed_votes_mean"]["ci"] == pytest.approx(list(ends / 100), rel=0.03)


def test_a_perfect_fix_of_a_share_of_ticks_is_better(work, tmp_path):
    for arm, version, share in (("base", 70, 0.05), ("cand", 71, 0)):
        for num, den in zip(*ticks(version, share, 30), strict=True):
            folder = game(tmp_path / arm, policies=(f"crewborg:v{version}", *RIVALS))
            (folder / "metrics.json").write_text(json.dumps({"stuck": {"num": [num] * 8, "den": [int(den)] * 8}}))
    (tmp_path / "plan.yml").write_text(
        "primary: [stuck]\nmetrics:\n  stuck: {direction: lower, kind: rate, may_be_zero: true}\n"
    )
    assert (
        work.report("ab", tmp_path / "base", tmp_path / "cand", "--plan", tmp_path / "plan.yml")["decision"] == "better"
    )


def test_stalls_that_end_altogether_are_better(work, tmp_path):
    for arm, version, last_task in (("base", 70, 500), ("cand", 71, 200)):
        for number in range(20):
            folder = game(tmp_path / arm, policies=(f"crewborg:v{version}", *RIVALS), tasks={0: 8})
            save_rows(
                folder,
                whole_game(
                    row(100, "entered_room", 0, room="Bridge"), row(last_task + 5 * number, "completed_task", 0)
                ),
            )
    record = work.report("ab", tmp_path / "base", tmp_path / "cand", "--target", "stall_share")
    [stalls] = [delta for delta in record["deltas"] if delta["target"]]
    assert (record["decision"], stalls["cand"]) == ("better", 0)
    assert stalls["base"] == pytest.approx(0.05, abs=0.005)
