"""Whom the arms met: like is compared with like, and unlike arms get no verdict."""

import random

import pytest

from tests.measures.built_games import visits
from tests.reports.cases import NEW, OLD, delta, headline, play
from tests.sources.helpers import save_rows, whole_game
from tests.support.games import RIVALS, game

NAMED = "--baseline", OLD, "--candidate", NEW
EASY, HARD = ([f"{name}{number}:v1" for number in range(7)] for name in ("easy", "hard"))


def pool(name, first, size, seats):
    return [f"{name}{(first + seat) % size}:v1" for seat in range(seats)]


def rotate(into, policy, games, wins, rivals):
    """`rivals` gives the opponents of each game, by its number."""
    for number in range(games):
        play(into, int(number < wins), int(number >= wins), policy=policy, rivals=rivals(number))


def opponents_row(work, record):
    return next(line for line in work.page(record).splitlines() if line.startswith("| Opponents (seats"))


@pytest.mark.parametrize("games", [1, 3, 19])
def test_arms_with_no_opponent_in_common_are_confounded_at_any_size(work, base, cand, games):
    rotate(base, OLD, games, 0, lambda n: pool("strong", 7 * n, 40, 7))
    rotate(cand, NEW, games, games, lambda n: pool("weak", 7 * n, 40, 7))
    assert work.report("ab", base, cand, *NAMED, "--gate", status=1)["decision"] == "confounded"


@pytest.mark.parametrize(("games", "seats"), [(80, 3), (20, 3), (80, 1)])
def test_some_seats_from_separate_pools_confound(work, base, cand, games, seats):
    rng = random.Random(1)
    for arm, policy, name, wins in ((base, OLD, "strong", games // 4), (cand, NEW, "weak", 3 * games // 4)):
        own = pool(name, 0, 40, 40)
        rotate(arm, policy, games, wins, lambda n, own=own: pool("common", n, 9, 7 - seats) + rng.sample(own, seats))
    assert work.report("ab", base, cand, *NAMED)["decision"] == "confounded"


def test_where_opponents_never_recur_the_check_cannot_tell_and_the_gate_stays_closed(work, base, cand):
    rotate(base, OLD, 30, 5, lambda n: RIVALS[:4] + pool("strong", 3 * n, 1000, 3))
    rotate(cand, NEW, 30, 25, lambda n: RIVALS[:4] + pool("weak", 3 * n, 1000, 3))
    record = work.report("ab", base, cand, *NAMED, "--gate", status=1)
    assert (record["warnings"][0], record["winner"]) == ("unverified", None)
    assert "| cannot tell |" in opponents_row(work, record)


def test_a_fair_run_on_rotating_rosters_opens_the_gate(work, base, cand):
    rng, rivals = random.Random(1), pool("rival", 0, 30, 30)
    rotate(base, OLD, 60, 15, lambda _: rng.sample(rivals, 7))
    rotate(cand, NEW, 60, 45, lambda _: rng.sample(rivals, 7))
    record = work.report("ab", base, cand, *NAMED, "--gate")
    assert (record["winner"], delta(record, "win_rate")["change"]) == (NEW, 0.5)
    assert "| yes |" in opponents_row(work, record)


@pytest.mark.parametrize("one_folder", [False, True])
def test_versions_that_each_met_the_others_imposters_are_confounded(work, base, cand, one_folder):
    play(base, 5, 15, rivals=[*RIVALS[:5], NEW, NEW])
    play(base if one_folder else cand, 15, 5, policy=NEW, rivals=[*RIVALS[:5], OLD, OLD])
    assert work.report("ab", base, base if one_folder else cand, *NAMED)["decision"] == "confounded"


def test_the_baseline_may_sit_among_both_arms_opponents(work, base, cand):
    play(base, 4, 16, rivals=[*RIVALS[:6], OLD])
    play(cand, 18, 2, policy=NEW, rivals=[*RIVALS[:6], OLD])
    assert work.report("ab", base, cand, *NAMED, "--gate")["winner"] == NEW


def two_rosters(into, policy, easy, hard):
    """Each is the wins and the games."""
    for name, rivals, (wins, games) in (("easy", EASY, easy), ("hard", HARD, hard)):
        play(into / name, wins, games - wins, policy=policy, rivals=rivals)


def test_more_easy_games_are_no_gain(work, base, cand):
    two_rosters(base, OLD, (12, 20), (3, 60))
    two_rosters(cand, NEW, (36, 60), (1, 20))
    record = work.report("ab", base, cand, "--target", "win_rate:crew")
    wins = delta(record, "win_rate")
    assert (record["decision"], wins["base"], wins["cand"]) == ("noise", 15 / 80, 37 / 80)
    assert (wins["change"], wins["balanced"]) == (pytest.approx(0), pytest.approx([0.325, 0.325]))
    assert "from 33% to 33% on the same mix of rosters" in headline(work)


def test_more_games_against_an_easy_pool_are_no_gain(work, base, cand):
    rng = random.Random(1)
    for arm, policy, (easy, hard) in ((base, OLD, (40, 60)), (cand, NEW, (60, 40))):
        rotate(arm, policy, easy, easy * 9 // 10, lambda _: rng.sample(pool("easy", 0, 14, 14), 7))
        rotate(arm, policy, hard, 0, lambda _: rng.sample(pool("hard", 0, 14, 14), 7))
    record = work.report("ab", base, cand, "--target", "win_rate:crew")
    assert (record["decision"], delta(record, "win_rate")["change"]) == ("noise", pytest.approx(0))


def test_more_games_against_one_roster_are_no_change_in_its_play(work, base, cand):
    """Either version stays long in Reactor against the easy roster, and hardly at all against the hard one."""
    for arm, policy, sizes in ((base, OLD, (12, 36)), (cand, NEW, (36, 12))):
        for rivals, games, ticks in zip((EASY, HARD), sizes, (2000, 100), strict=True):
            for number, folder in enumerate(
                play(arm, games, 0, policy=policy, rivals=rivals, tasks=dict.fromkeys(range(6), 8))
            ):
                save_rows(folder, whole_game(*visits(0, "Reactor", ticks + 20 * (number % 4)), end=3000))
    record = work.report("ab", base, cand)
    assert (record["arms"][0]["sample"]["timelines"], record["arms"][0]["behaviours"]) == (48, [])


def test_more_hard_games_hide_no_gain(work, base, cand):
    two_rosters(base, OLD, (36, 60), (1, 20))
    two_rosters(cand, NEW, (18, 20), (21, 60))
    record = work.report("ab", base, cand, "--target", "win_rate:crew", "--gate")
    assert delta(record, "win_rate")["change"] == pytest.approx(0.3)


def test_each_rosters_own_change_is_shown(work, base, cand):
    two_rosters(base, OLD, (36, 40), (10, 40))
    two_rosters(cand, NEW, (16, 40), (10, 40))
    record = work.report("ab", base, cand, "--target", "win_rate:crew")
    rows = {line[2:6]: line for line in work.page(record).splitlines() if line.startswith(("| easy0", "| hard0"))}
    assert ("−50.0 points" in rows["easy"], "| 0.0 points" in rows["hard"]) == (True, True)
    assert "rosters_disagree" in record["warnings"]


@pytest.mark.parametrize(("extra", "decision"), [(3, "noise"), (30, "confounded")])
def test_a_roster_that_only_one_arm_met_earns_nothing(work, base, cand, extra, decision):
    play(base, 2, 38, rivals=HARD)
    play(cand, 2, 38, policy=NEW, rivals=HARD)
    play(cand, extra, 0, policy=NEW, rivals=EASY)
    record = work.report("ab", base, cand, "--target", "win_rate:crew")
    assert record["decision"] == decision
    if decision == "noise":
        assert (delta(record, "win_rate")["change"], record["arms"][0]["left_out"]) == (pytest.approx(0), [0, 3])


def test_the_same_policies_in_other_rosters_are_other_opponents(work, base, cand):
    for rivals in (EASY, HARD):
        play(base, 5, 15, rivals=rivals)
    for rivals in (EASY[:5] + HARD[5:], HARD[:5] + EASY[5:]):
        play(cand, 15, 5, policy=NEW, rivals=rivals)
    assert work.report("ab", base, cand)["decision"] == "confounded"


@pytest.mark.parametrize(
    ("role", "imposters", "said"), [("imposter", (0, 2), "its partner as imposter"), ("crew", (4, 5), "that it faced")]
)
def test_one_roster_with_other_imposters_is_confounded(work, base, cand, role, imposters, said):
    play(base, 1, 11, role)
    play(cand, 11, 1, role, policy=NEW, imposters=imposters)
    record = work.report("ab", base, cand)
    assert (record["decision"], record["warnings"], said in headline(work)) == (
        "confounded",
        ["sides", "unchecked"],
        True,
    )


def test_one_roster_pinned_in_two_ways_is_compared_within_each(work, base, cand):
    for arm, policy, (easy, hard) in ((base, OLD, (30, 50)), (cand, NEW, (50, 30))):
        play(arm, easy * 9 // 10, easy // 10, policy=policy, imposters=(4, 5))
        play(arm, 0, hard, policy=policy)
    record = work.report("ab", base, cand, "--target", "win_rate:crew")
    assert (record["decision"], delta(record, "win_rate")["change"]) == ("noise", pytest.approx(0))


@pytest.mark.parametrize(
    ("request_", "named"),
    [
        ({"game_config": {"tasksPerPlayer": 8, "maxGames": 1, "killCooldownTicks": 900}}, "killCooldownTicks 900"),
        ({"coworld_id": "cow_2"}, "game version cow"),
    ],
)
def test_more_games_in_an_easier_variant_are_no_gain(work, base, cand, request_, named):
    for arm, policy, (easy, hard) in ((base, OLD, (30, 50)), (cand, NEW, (45, 35))):
        play(arm, easy, 0, policy=policy, request=request_)
        play(arm, 0, hard, policy=policy)
    record = work.report("ab", base, cand, "--target", "win_rate:crew")
    assert (record["decision"], delta(record, "win_rate")["change"]) == ("noise", pytest.approx(0))
    assert f"; with {named}" in work.page(record)


def test_another_seat_closes_the_gate(work, base, cand):
    play(base, 2, 18)
    for _ in range(20):
        game(cand, policies=(*RIVALS[:4], NEW, *RIVALS[4:]))
    record = work.report("ab", base, cand, "--gate", status=1)
    assert record["warnings"][0] == "reseated"
    assert "0 in the baseline, against 4 in the candidate" in work.last.out
