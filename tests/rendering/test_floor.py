"""The floor that is traced from positions."""

from itertools import pairwise
from types import SimpleNamespace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from generator.model.timeline import GameMap
from generator.rendering.floor import trace_floor

MAP = GameMap(300, 200, ())
PLACES = st.tuples(st.integers(0, MAP.width), st.integers(0, MAP.height))


def floor_of(walk, *, alive=True):
    columns = {"episode": [0] * len(walk), "slot": [0] * len(walk), "alive": [alive] * len(walk)}
    columns |= {"x": [x for x, _ in walk], "y": [y for _, y in walk]}
    return trace_floor(SimpleNamespace(array=lambda _, name: np.array(columns[name]), map_of=lambda _: MAP), MAP)


def is_on(floor, x, y):
    """Whether a ray from the point crosses the outlines an odd number of times."""
    x, y, crossings = x + 0.1, y + 0.3, 0
    for outline in floor:
        corners = list(zip(outline[::2], outline[1::2], strict=True))
        for (x0, y0), (x1, y1) in pairwise([*corners, corners[0]]):
            crossings += (y0 > y) != (y1 > y) and x < x0 + (x1 - x0) * (y - y0) / (y1 - y0)
    return crossings % 2 == 1


@given(st.lists(PLACES, min_size=1, max_size=25), PLACES)
def test_the_floor_has_every_place_that_was_visited_and_none_far_from_them(walk, other):
    floor = floor_of(walk)
    assert all(is_on(floor, *place) for place in walk)
    if all(max(abs(x - other[0]), abs(y - other[1])) > 50 for x, y in walk):
        assert not is_on(floor, *other)


def test_a_step_leaves_floor_and_a_jump_or_a_ghost_does_not():
    assert is_on(floor_of([(100, 100), (148, 100)]), 124, 100)
    assert not is_on(floor_of([(20, 100), (280, 100)]), 150, 100)
    assert floor_of([(100, 100), (148, 100)], alive=False) == []
