"""The calibration benchmark in small. Each bound is the full run's, widened by two standard errors of so few trials."""

import pytest

from benchmarks import calibration

TRIALS = 100


@pytest.fixture(scope="module")
def games(recordings):
    return calibration.read_games(recordings / "league")


@pytest.mark.parametrize("case", calibration.cases(), ids=lambda case: case.title)
def test_a_case_keeps_within_its_bounds(games, planted, case):
    outcome = calibration.run(
        (case, calibration.fault_free_games(planted) if case.needs_events else games, TRIALS, [1])
    )
    # The worst of some thirty coverages needs more trials than this to mean anything.
    figures = [figure for figure in case.figures if not figure.key.endswith(" ")]
    assert {figure.label: outcome.share(figure) for figure in figures if outcome.is_clearly_past(figure)} == {}
    assert all(outcome.share(figure)[1] == TRIALS for figure in figures)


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
        calibration.main([str(tmp_path / "seats.csv"), "--trials", "2"])
        reports.append(capsys.readouterr().out)
    assert reports[0] == reports[1]
    assert reports[0].startswith("100 clean games")
