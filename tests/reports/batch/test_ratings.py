"""Ratings that allow for teammates and opponents."""

import math
import random
import re

import numpy as np
import pytest

from tests.reports.cases import OLD
from tests.support.games import game


def simulate(into, count, crew, imposter, seat):
    """Games whose winners follow the rating model."""
    rng = random.Random(1)
    for _ in range(count):
        table = seat(rng)
        odds = -0.5 + sum(crew[label] for label in table[:6]) - sum(imposter[label] for label in table[6:])
        game(into, policies=table, winner="crew" if rng.random() < 1 / (1 + math.exp(-odds)) else "imposter")


def ratings(record, role):
    return {label: policy[role]["rating"] for label, policy in record["policies"].items()}


POOL = [f"bot{number}:v1" for number in range(14)]
LEVEL = dict.fromkeys([*POOL, OLD], 0)


def test_ratings_recover_known_skills(work, batch):
    skills = np.linspace(-0.8, 0.8, len(POOL)).tolist()
    true = {"crew": dict(zip(POOL, skills, strict=True)), "imposter": dict(zip(POOL, skills[::-1], strict=True))}
    simulate(batch, 1000, true["crew"], true["imposter"], lambda rng: rng.sample(POOL, 8))
    record = work.report("batch", batch, "--max-pages", 0)
    for role, skill in true.items():
        rated = ratings(record, role)
        assert np.corrcoef([[skill[label], rated[label]["value"]] for label in POOL], rowvar=False)[0, 1] > 0.85
        assert sum(rated[label]["ci"][0] < skill[label] < rated[label]["ci"][1] for label in POOL) >= len(POOL) - 1


@pytest.mark.parametrize(("count", "pool", "rated"), [(399, 14, False), (400, 14, True), (400, 8, False)])
def test_ratings_need_400_games_on_varied_rosters(work, batch, count, pool, rated):
    simulate(batch, count, LEVEL, LEVEL, lambda rng: rng.sample(POOL[:pool], 8))
    record = work.report("batch", batch, "--max-pages", 0)
    assert {rating is not None for rating in ratings(record, "crew").values()} == {rated}


def test_a_policy_in_every_game_is_told_that_its_two_ratings_are_one(work, batch):
    simulate(batch, 400, LEVEL, LEVEL, lambda rng: rng.sample([OLD, *rng.sample(POOL, 7)], 8))
    record = work.report("batch", batch, "--max-pages", 0)
    assert re.findall(r"(\S+) sat in every game, or nearly", work.page(record)) == [OLD]
