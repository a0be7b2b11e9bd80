"""The calibration benchmark in small. Each limit is the full run's, widened by two standard errors of so few trials."""

import math

import numpy as np
import pytest

from benchmarks import calibration

TRIALS = 300


def slack(share):
    return 2 * math.sqrt(share * (1 - share) / TRIALS)


@pytest.fixture(scope="module")
def games(recordings):
    return calibration.read_games(recordings / "league")


@pytest.fixture
def dealer(games):
    return calibration.Dealer(games, np.random.default_rng(1))


@pytest.mark.parametrize("held", [1, 3, 8, None])
def test_identical_policies_seldom_get_a_verdict(dealer, held):
    outcome = calibration.identical(dealer, held, TRIALS)
    limits = {"target": 0.06, "better": 0.035, "any": 0.09, "any, no target": 0.05, "confounded": 0.005}
    assert {key: outcome[key] for key, limit in limits.items() if outcome[key] > limit + slack(limit)} == {}
    assert outcome.worst("change ")[0] >= 0.93 - slack(0.93)
    assert outcome.worst("value ")[0] >= 0.93 - slack(0.93)


def test_fifteen_points_more_crew_wins_are_often_found(dealer):
    assert calibration.stronger(dealer, TRIALS)["found"] >= 0.43 - slack(0.43)


def test_a_table_of_seats_gives_the_same_report_for_the_same_seed(games, tmp_path, capsys):
    lines = ["game,slot,policy,role,score,win,tasks,kills,clean"]
    for number, game in enumerate(games):
        r = game.results
        for slot, policy in enumerate(game.policies):
            role = "crew" if game.roles[slot] == "c" else "imposter"
            seat = policy, role, int(r.scores[slot]), game.wins[slot], r.tasks[slot], r.kills[slot]
            lines.append(",".join(map(str, (number, slot, *seat, int(number >= 12)))))
    (tmp_path / "seats.csv").write_text("\n".join(lines))
    reports = []
    for _ in range(2):
        calibration.main([str(tmp_path / "seats.csv"), "--trials", "3"])
        reports.append(capsys.readouterr().out)
    assert reports[0] == reports[1]
    assert reports[0].startswith("100 clean games")
