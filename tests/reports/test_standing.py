"""The subject against the field: headlines, claims, cautions and ratings."""

import math
import random

import numpy as np
import pytest

from tests.reports.cases import OLD, column, names, play
from tests.support.games import RIVALS, game


def test_the_headline_gives_both_roles_with_their_counts(league):
    assert "won 34 of 75 as crew (45%), within noise of the field's" in league["headlines"][0]
    assert "won 12 of 24 as imposter (50%)" in league["headlines"][0]


def test_the_slow_hunters_one_claim_is_its_kills(league):
    claims = league["versions"][0]["claims"]
    assert [(c["metric"], c["role"], c["strength"]) for c in claims] == [("kills_mean", "imposter", False)]


def test_a_low_win_rate_that_the_field_shares_is_no_weakness(work, batch):
    play(batch, 6, 19)
    record = work.report("batch", batch)
    assert "won 6 of 25 as crew (24%), within noise of the field's 24%" in record["headlines"][0]
    assert record["versions"][0]["claims"] == []


def test_claims_are_ranked_by_size_and_link_to_games_that_show_them(work, batch):
    play(batch, 15, 0, tasks={0: 8})
    missed = play(batch, 15, 0, tasks={0: 8}, results={"vote_timeout": column(1)})
    record = work.report("batch", batch)
    tasks, votes = record["versions"][0]["claims"]
    assert (tasks["metric"], tasks["strength"], tasks["own"]["value"], tasks["field"]["value"]) == (
        "tasks_mean",
        True,
        8,
        6,
    )
    assert (votes["metric"], votes["strength"], len(votes["examples"])) == ("no_vote_rate", False, 3)
    assert {record["rows"][row][0] for row in votes["examples"]} <= names(missed)


def test_a_clear_gap_in_wins_is_in_the_headline(work, batch):
    play(batch, 20, 0)
    play(batch, 0, 40, policy="other:v1")
    assert "(100%), above the field's" in work.report("batch", batch)["headlines"][0]


def test_few_games_support_no_claim_and_get_a_notice(work, batch):
    play(batch, 9, 0, tasks={0: 0})
    play(batch, 0, 20, "imposter")
    record = work.report("batch", batch)
    assert record["versions"][0]["claims"] == []
    assert record["notes"] == [f"Small sample: {OLD} has under 20 appearances in a role (9 as crew)."]


def test_a_rival_in_half_of_the_seats_is_pointed_out_but_the_subject_is_not(work, batch):
    play(batch, 2, 2, held=2, rivals=[*["swarm:v1"] * 4, *RIVALS])
    uneven = [note for note in work.report("batch", batch)["notes"] if note.startswith("Uneven")]
    assert [note.partition(",")[0] for note in uneven] == ["Uneven seating: swarm:v1 held 4 seats a game"]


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
    assert [note.partition(",")[0] for note in record["notes"]] == [f"{OLD} sat in every game"]
