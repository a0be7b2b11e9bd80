"""The gate's fourth condition: episodes get one chance at 5%, and a harm stays with them."""

import json
import shutil

import pytest

from tests.experiment.gate import WINS, delete, failed, gate, plan, said
from tests.reports.cases import NEW, OLD, column, delta, headline, play
from tests.support.recordings import PROJECT


def near_miss(base, cand):
    """15 against 22 wins in 40 games has a p of 0.12."""
    play(base, 15, 25)
    return play(cand, 22, 18, policy=NEW)


def top_up(base, cand):
    """18 against 32 wins in 55 games has a p of 0.007."""
    play(base, 3, 12)
    play(cand, 10, 5, policy=NEW)


def is_second_look(record, arm=0):
    return "second_look" in record["arms"][arm]["warnings"]


@pytest.mark.parametrize("options", [(), ("--replace",), ("--name", "again"), ("--planned", 55)])
def test_adding_episodes_after_a_near_miss_is_a_second_look(work, base, cand, options):
    near_miss(base, cand)
    gate(work, base, cand, *WINS, opens=False)
    top_up(base, cand)
    for _ in range(2):  # the same run again stays what it was
        record = gate(work, base, cand, *WINS, *options, opens=False)
        assert 0.001 < delta(record, "win_rate")["p"] < 0.05
        assert (record["decision"], failed(record), is_second_look(record)) == ("noise", ["decided_once"], True)
        assert [(look["episodes"], look["level"]) for look in record["looks"]] == [(40, 0.05), (55, 0.001)]
    assert "An earlier look: noise at 40 episodes per arm, on win_rate:crew" in work.last.out
    assert "within noise" not in headline(work)
    assert "| 40 | noise |" in work.page(record)
    assert "second_look" in work.run("list").out


def test_the_same_episodes_in_a_new_archive_open_the_gate(work, base, cand):
    near_miss(base, cand)
    top_up(base, cand)
    gate(work, base, cand, *WINS, opens=True)


def test_a_second_look_can_still_show_a_clear_gain(work, base, cand):
    near_miss(base, cand)
    gate(work, base, cand, *WINS, opens=False)
    play(base, 5, 35)
    play(cand, 35, 5, policy=NEW)
    assert is_second_look(gate(work, base, cand, *WINS, opens=True))


def test_a_look_outlives_its_report_and_the_name_of_its_folders(work, base, cand, tmp_path):
    near_miss(base, cand)
    work.run("ab", base, cand, *WINS, "--name", "trial")
    play(tmp_path / "a", 5, 5, policy="other:v1")
    play(tmp_path / "b", 5, 5, policy="other:v2")
    work.run("ab", tmp_path / "a", tmp_path / "b", "--name", "trial", "--replace")
    top_up(base, cand)
    assert is_second_look(gate(work, base.rename(tmp_path / "x"), cand.rename(tmp_path / "y"), *WINS, opens=False))


def test_a_look_in_an_older_format_counts(work, recordings):
    shutil.copytree(PROJECT / "tests" / "fixtures" / "format-1", work.root, dirs_exist_ok=True)
    work.run("init")
    stored = json.loads((work.root / "content" / "records" / "ab.json").read_bytes())
    record = work.report("ab", recordings / "ab-base", recordings / "ab-cand", "--target", "tasks_mean")
    assert is_second_look(record)
    assert (record["looks"][0]["primary"], record["looks"][0]["decision"]) == (
        [stored["target"]],
        stored["decision"],
    )


@pytest.mark.parametrize("first", [("--target", "tasks_mean"), (), ("--target", "win_rate")])
def test_choosing_the_primary_after_a_look_is_a_second_look(work, base, cand, first):
    play(base, 15, 25)
    play(cand, 24, 16, policy=NEW)
    work.run("ab", base, cand, *first)
    assert first or "Naming one now, for these episodes, is a second look" in work.run("ab", base, cand).out
    assert is_second_look(gate(work, base, cand, *WINS, opens=False))
    assert "the primary metric was chosen or changed" in said(work)


def test_another_definition_of_the_primary_is_a_second_look(work, base, cand):
    for arm, policy, high in ((base, OLD, 15), (cand, NEW, 25)):
        play(arm, high, 0, policy=policy, tasks={0: 7})
        play(arm, 40 - high, 0, policy=policy, tasks={0: 6})
    rules = "primary: [busy]\nmetrics:\n  busy: {sql: tasks >= %d, direction: higher}\n"
    gate(work, base, cand, *plan(work, rules % 6), opens=False)
    assert is_second_look(gate(work, base, cand, *plan(work, rules % 7), opens=False))


@pytest.mark.parametrize("options", [("--planned", 30), ("--name", "again")])
def test_lowering_the_planned_size_is_a_second_look(work, base, cand, options):
    play(base, 8, 22)
    play(cand, 18, 12, policy=NEW)
    gate(work, base, cand, *WINS, "--planned", 80, opens=False)
    for _ in range(2):
        assert is_second_look(gate(work, base, cand, *WINS, *options, opens=False))


def test_watching_a_run_until_its_planned_size_is_no_second_look(work, base, cand):
    for step in range(3):
        play(base, 3, 7)
        play(cand, 6, 4, policy=NEW)
        record = gate(work, base, cand, *WINS, "--planned", 30, opens=step == 2)
    assert (is_second_look(record), len(record["looks"])) == (False, 1)


def test_a_sweeps_best_arm_alone_is_a_second_look(work, tmp_path):
    folders = [tmp_path / f"arm{number}" for number in range(4)]
    for number, wins in enumerate((20, 29, 20, 21)):
        play(folders[number], wins, 40 - wins, policy=f"crewborg:v{70 + number}")
    gate(work, *folders, *WINS, opens=False)
    assert is_second_look(gate(work, *folders[:2], *WINS, opens=False))
    assert "among 3 candidates" in work.last.out


def test_another_baseline_for_the_same_candidate_is_a_second_look(work, base, cand, tmp_path):
    near_miss(base, cand)
    gate(work, base, cand, *WINS, opens=False)
    play(tmp_path / "unlucky", 11, 29)
    assert is_second_look(gate(work, tmp_path / "unlucky", cand, *WINS, opens=False))


def test_reusing_the_baseline_is_no_second_look(work, base, cand, tmp_path):
    near_miss(base, cand)
    gate(work, base, cand, *WINS, opens=False)
    play(tmp_path / "next", 25, 15, policy="crewborg:v72")
    assert len(gate(work, base, tmp_path / "next", *WINS, opens=True)["looks"]) == 1


def test_supplying_missing_results_is_no_second_look(work, base, cand):
    play(base, 15, 25)
    late = play(cand, 25, 15, policy=NEW)[:5]
    results = [(folder / "results.json").read_bytes() for folder in late]
    for folder in late:
        (folder / "results.json").write_text("{")
    assert gate(work, base, cand, *WINS, "--planned", 35, opens=False)["decision"] == "noise"
    for folder, content in zip(late, results, strict=True):
        (folder / "results.json").write_bytes(content)
    assert not is_second_look(gate(work, base, cand, *WINS, opens=True))


def test_deleting_a_few_losses_is_a_second_look(work, base, cand):
    losses = near_miss(base, cand)[22:]
    gate(work, base, cand, *WINS, opens=False)
    delete(losses[:5])
    record = gate(work, base, cand, *WINS, "--replace", opens=False)
    assert (delta(record, "win_rate")["p"] < 0.05, is_second_look(record)) == (True, True)


GUARD = "primary: [win_rate]\nguards:\n  no_vote_rate: {max_rise: %d%%}\n"


def with_missed_votes(base, cand, games, missed):
    """The candidate wins far more, and misses a vote in some games."""
    play(base, games // 4, 3 * games // 4)
    play(cand, 3 * games // 4, games // 4 - missed, policy=NEW)
    play(cand, 0, missed, policy=NEW, results={"vote_timeout": column(1)})


@pytest.mark.parametrize("later", [GUARD % 30, "primary: [win_rate]\n"])
def test_a_failed_guard_stays_with_its_episodes(work, base, cand, later):
    with_missed_votes(base, cand, 40, 3)
    gate(work, base, cand, *plan(work, GUARD % 5), opens=False)
    record = gate(work, base, cand, *plan(work, later, "looser"), "--name", "new", opens=False)
    assert (record["decision"], record["warnings"][:2]) == ("better", ["second_look", "earlier_harm"])
    assert "the guard no_vote_rate:crew max_rise 0.05 narrowly failed" in said(work)


def test_a_harm_stays_with_its_episodes_when_a_guard_would_allow_it(work, base, cand):
    with_missed_votes(base, cand, 48, 12)
    assert gate(work, base, cand, "--target", "win_rate", opens=False)["decision"] == "mixed"
    assert "earlier_harm" in gate(work, base, cand, *plan(work, GUARD % 50), opens=False)["warnings"]


@pytest.mark.parametrize(("more", "opens"), [(40, False), (160, True)])
def test_only_a_firm_pass_clears_a_close_failure(work, base, cand, more, opens):
    with_missed_votes(base, cand, 40, 3)
    gate(work, base, cand, *plan(work, GUARD % 5), opens=False)
    with_missed_votes(base, cand, more, 0)
    record = gate(work, base, cand, *plan(work, GUARD % 5), opens=opens)
    assert (record["decision"], "earlier_harm" in record["warnings"]) == ("better", not opens)


MECHANISM = "primary: [win_rate]\nmechanism:\n  busy: {at_least: %d%%}\nmetrics:\n  busy: {sql: tasks >= %d}\n"


def with_a_gain_and_busy_games(base, cand):
    """The candidate wins 30 of 40 against 10, and does 7 tasks in a quarter of its games."""
    play(base, 10, 30)
    play(cand, 30, 0, policy=NEW)
    play(cand, 0, 10, policy=NEW, tasks={0: 7})


@pytest.mark.parametrize("later", ["primary: [win_rate]\n", MECHANISM % (20, 7), MECHANISM % (50, 6)])
def test_a_failed_mechanism_check_cannot_be_dropped_loosened_or_redefined(work, base, cand, later):
    with_a_gain_and_busy_games(base, cand)
    assert gate(work, base, cand, *plan(work, MECHANISM % (50, 7)), opens=False)["decision"] == "untested"
    for options in ((), (), ("--name", "new")):
        record = gate(work, base, cand, *plan(work, later), *options, opens=False)
        assert (record["decision"], failed(record)) == ("better", ["decided_once"])
        assert "check_dropped" in record["warnings"]
    assert "changed the check busy:crew at_least 0.5, which an earlier look" in said(work)
    assert "to meet that, put it back in the plan and pass it" in said(work)

    play(base, 10, 30)
    play(cand, 30, 10, policy=NEW, tasks={0: 7})  # which makes 50 of 80
    gate(work, base, cand, *plan(work, MECHANISM % (50, 7)), opens=True)


@pytest.mark.parametrize(("planned", "opens"), [(60, False), (80, True)])
def test_a_check_may_be_dropped_until_over_half_of_the_run_is_seen(work, base, cand, planned, opens):
    with_a_gain_and_busy_games(base, cand)
    gate(work, base, cand, *plan(work, MECHANISM % (50, 7)), "--planned", planned, opens=False)
    play(base, 5, planned - 45)
    play(cand, planned - 45, 5, policy=NEW)
    for _ in range(2):
        gate(work, base, cand, *plan(work, "primary: [win_rate]\n"), opens=opens)


def test_a_guard_that_could_not_be_measured_cannot_be_dropped(work, base, cand):
    with_missed_votes(base, cand, 40, 0)
    for games in (4, 6):
        play(base, games // 2, games // 2, "imposter")
        play(cand, games // 2, games // 2, "imposter", policy=NEW)
        if games == 4:
            assert gate(work, base, cand, *plan(work, GUARD % 5), opens=False)["decision"] == "insufficient"
        gate(work, base, cand, *plan(work, GUARD.replace("no_vote_rate", "no_vote_rate:crew") % 5), opens=False)
        assert "changed the check no_vote_rate:imposter max_rise 0.05" in said(work)
    assert not is_second_look(gate(work, base, cand, *plan(work, GUARD % 5), opens=True))


@pytest.mark.parametrize(("keys", "opens"), [(["slips", "errors"], True), (["slips"], False)])
def test_a_misspelt_key_may_be_corrected_but_a_check_that_was_there_does_not_replace_it(work, base, cand, keys, opens):
    for folder in play(base, 10, 30) + play(cand, 30, 10, policy=NEW):
        (folder / "metrics.json").write_text(json.dumps({"errors": [1] * 8, "slips": [1] * 8}))

    def guarding(keys):
        guards, metrics = {key: {"at_most": 2} for key in keys}, {key: {"direction": "lower"} for key in keys}
        return plan(work, json.dumps({"primary": ["win_rate"], "guards": guards, "metrics": metrics}))

    assert gate(work, base, cand, *guarding(["slips", "erors"]), opens=False)["decision"] == "insufficient"
    assert not is_second_look(gate(work, base, cand, *guarding(keys), opens=opens))


def test_making_a_report_again_changes_nothing(work, base, cand):
    near_miss(base, cand)
    work.run("ab", base, cand, *WINS)
    top_up(base, cand)
    work.run("ab", base, cand, *WINS)
    before = work.files()
    work.run("ab", base, cand, *WINS)
    assert work.files() == before


@pytest.mark.parametrize(("first_wins", "opens"), [(30, False), (24, True)])
def test_swapping_the_arms_is_a_second_look_after_noise_but_not_after_a_clear_result(
    work, base, cand, first_wins, opens
):
    play(base, 41, 39)
    play(cand, first_wins, 80 - first_wins, policy=NEW)
    gate(work, base, cand, *WINS, opens=False)
    play(base, 11, 9)
    play(cand, 7, 13, policy=NEW)
    assert ("second_look" in gate(work, cand, base, *WINS, opens=opens)["warnings"]) != opens
