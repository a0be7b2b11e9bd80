"""Stretches of time, against Python's own sets of ticks."""

from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from generator.measures.spans import STRIDE, Spans

stretches = st.lists(st.tuples(st.integers(0, 2), st.integers(0, 30), st.integers(0, 8)), max_size=8)
"""Each is an owner, a first tick and a length. They may overlap, and there may be none."""
places = st.lists(st.tuples(st.integers(0, 2), st.integers(0, 40)), max_size=8)


def covering(given_stretches, *depths):
    start = np.array([owner * STRIDE + tick for owner, tick, _ in given_stretches], np.intp)
    return Spans.covered(start, start + np.array([ticks for *_, ticks in given_stretches], np.intp), *depths)


def depth(given_stretches):
    return Counter(owner * STRIDE + tick + step for owner, tick, ticks in given_stretches for step in range(ticks))


def ticks_of(spans):
    """Also checks that they are in order, apart and not empty."""
    ticks = [tick for start, end in zip(spans.start, spans.end, strict=True) for tick in range(start, end)]
    assert ticks == sorted(set(ticks))
    assert (spans.ticks > 0).all()
    return set(ticks)


@given(stretches, st.integers(1, 3), st.integers(1, 3))
def test_covered_counts_the_stretches_over_each_tick(some, least, most):
    assert ticks_of(covering(some, least, most)) == {tick for tick, n in depth(some).items() if least <= n <= most}


@given(stretches, stretches)
def test_intersection_and_difference_are_those_of_sets(first, second):
    assert ticks_of(covering(first) & covering(second)) == depth(first).keys() & depth(second).keys()
    assert ticks_of(covering(first) - covering(second)) == depth(first).keys() - depth(second).keys()


@given(stretches, places)
def test_points_are_found_counted_up_to_and_cut_at(some, chosen):
    spans, ticks = covering(some), sorted(depth(some))
    at = np.array([owner * STRIDE + tick for owner, tick in chosen], np.intp)
    assert spans.holds(at).tolist() == [point in ticks for point in at]
    assert spans.elapsed(at).tolist() == [sum(tick < point for tick in ticks) for point in at]
    pieces = spans.cut_at(at)
    assert ticks_of(pieces) == set(ticks)
    assert set(pieces.start) == set(spans.start) | (set(at) & set(ticks))
    for point, reached in zip(at, spans.after(at, np.full(len(at), 3)), strict=True):
        later = [tick for tick in ticks if tick >= point]
        assert reached == later[3] if len(later) > 3 else reached > max(ticks, default=0)
