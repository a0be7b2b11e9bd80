"""Rounding keeps a figure's meaning."""

from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from generator.rendering import numbers
from generator.text import decimals, number, percent

RATE, MEAN = SimpleNamespace(rate=True, unit=None), SimpleNamespace(rate=False, unit=None)


def read(text):
    return float(text.replace("−", "-").replace(",", "").removesuffix("%").removesuffix(" points"))


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (percent(1 / 2500), "0.04%"),
        (percent(2499 / 2500), "99.96%"),
        (percent(1 / 200), "0.5%"),
        (percent(0.145), "15%"),
        (percent(1 - 2**-53), "100%"),
        (numbers.p_value(0.04996), "0.049"),
        (numbers.p_value(0.05), "0.050"),
        (numbers.change(RATE, -0.0004), "−0.04 points"),
        (numbers.change(RATE, 0.3 - 0.1 - 0.2), "0.0 points"),
        (numbers.change(MEAN, -0.0), "0.00"),
        (numbers.move(RATE, None, None), "not measured"),
        (numbers.move(RATE, None, 0.35), "unknown to 35%"),
    ],
)
def test_a_figure_reads_as_what_it_is(written, expected):
    assert written == expected


@given(st.integers(0, 30), st.integers(30, 3_000_000), st.booleans())
def test_a_percentage_is_never_or_always_only_when_the_count_is(few, total, from_the_top):
    count = total - few if from_the_top else few
    shown = read(percent(count / total))
    assert (shown == 0, shown == 100) == (count == 0, count == total)
    assert abs(shown - 100 * count / total) <= 0.5 + 1e-9


@given(st.integers(-(10**6), 10**6), st.integers(0, 9))
def test_a_difference_keeps_its_sign(digits, scale):
    value = digits / 10**scale
    for text in (numbers.change(RATE, value), numbers.change(MEAN, value), decimals(value, 2), number(value)):
        assert (read(text) > 0, read(text) < 0, text.startswith("−")) == (value > 0, value < 0, value < 0)


@given(st.sampled_from([0.01, 0.025, 0.05, 0.1]), st.floats(-0.005, 0.005))
def test_a_p_value_stays_on_its_side_of_a_threshold(threshold, offset):
    p = threshold + offset
    assert (read(numbers.p_value(p)) < threshold) == (p < threshold)


@pytest.mark.parametrize(
    ("interval", "better", "expected"),
    [
        ((0.34, 1.0), "higher", ""),  # 2 wins of 2
        ((0.70, 0.90), "higher", "good"),
        ((0.52, 0.62), "higher", "bad"),  # over half, and still under par
        ((0.70, 0.90), "lower", "bad"),
        ((0.70, 0.90), None, ""),
    ],
)
def test_a_tone_needs_an_interval_clear_of_par(interval, better, expected):
    assert numbers.tone(interval, 0.66, better) == expected


@given(st.integers(1, 10**9))
def test_a_half_rounds_away_from_zero(hundredths):
    half_below, expected = (10 * hundredths - 5) / 1000, f"{hundredths // 100:,}.{hundredths % 100:02}"
    assert (decimals(half_below, 2), decimals(-half_below, 2)) == (expected, f"−{expected}")
