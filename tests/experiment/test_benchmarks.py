"""The gate's benchmark in small. It judges in memory, so it must decide as the command line does."""

import numpy as np
import pytest

from benchmarks.calibration import read_games
from benchmarks.dealing import Dealer
from benchmarks.gate import trials
from benchmarks.gate.histories import history
from tests.support.games import game

SIZE = 40


@pytest.fixture(scope="module")
def games(recordings):
    return read_games(recordings / "league")


def write(into, dealt, recorded):
    results = recorded.results
    return game(
        into,
        name=dealt.id,
        policies=dealt.policies,
        imposters=[slot for slot, role in enumerate(recorded.roles) if role == "i"],
        winner={"c": "crew", "i": "imposter"}[recorded.roles[recorded.wins.index("1")]],
        results={"tasks": results.tasks, "kills": results.kills, "vote_timeout": results.vote_timeout},
        request={"id": dealt.id, "episode_id": ...},
    )


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_careless_history_is_judged_as_the_command_line_judges_it(work, games, tmp_path, seed):
    commands, recorded = history(games, SIZE, np.random.default_rng(seed)), {each.identity: each for each in games}
    for step, (command, judged) in enumerate(zip(commands, trials.looks_of(games, commands), strict=True)):
        folders = [tmp_path / str(step) / f"{command.name}-{number}" for number in range(len(command.arms))]
        for folder, arm in zip(folders, command.arms, strict=True):
            for dealt in arm:
                write(folder, dealt, recorded[dealt.source])
        (tmp_path / "plan.yml").write_text(command.plan)
        named = [word for policy in command.policies[1:] for word in ("--candidate", policy)]
        options = (
            "--plan",
            tmp_path / "plan.yml",
            "--name",
            command.name,
            "--replace",
            "--baseline",
            command.policies[0],
        )
        record = work.report("ab", *folders, *options, *named)
        assert [(arm["decision"], arm["warnings"], arm["look"]["level"]) for arm in record["arms"]] == [
            (arm.decision, arm.warnings, arm.look.level) for arm in judged.candidates
        ]


def test_fair_runs_open_the_gate_and_a_reused_baseline_costs_nothing(games):
    dealer = Dealer(games, np.random.default_rng(1))
    assert sum(trials.fair_run(dealer, 0.3)["opens"] for _ in range(30)) >= 25  # 92% less two standard errors
    runs = [trials.reused_baseline(dealer) for _ in range(10)]
    assert [run["reused"] for run in runs] == [run["fresh"] for run in runs]


def test_a_loop_that_obeys_next_ships_a_large_gain_early(games):
    dealer = Dealer(games, np.random.default_rng(1))
    runs = [trials.staged(dealer, gains=3) for _ in range(10)]
    assert sum(run["ships"] for run in runs) >= 8
    assert max(run["games"] for run in runs) <= 300
