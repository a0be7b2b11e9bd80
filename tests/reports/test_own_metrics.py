"""Users' own metrics get the statistics of the built-in ones."""

import json

import pytest

from tests.reports.cases import NEW, OLD, column, declare, delta, play, value

FOLLOWS = {"label": "Times followed", "role": "crew", "direction": "lower"}


def measured(into, values, policy=OLD):
    """A game for each value, which seat 0 has. A pair is a numerator and a denominator."""
    for own in values:
        [folder] = play(into, 1, 0, policy=policy)
        arrays = {"num": column(own[0]), "den": column(own[1], 1)} if isinstance(own, tuple) else column(own)
        (folder / "metrics.json").write_text(json.dumps({"follows": arrays}))


@pytest.mark.parametrize(
    ("values", "mean", "episodes", "rate"),
    [([3, 0, None, 1.5], 1.5, 3, False), ([(1, 2), (3, 8), (0, 0), (None, 4), (1, None)], 0.4, 2, True)],
)
def test_nulls_and_zero_denominators_leave_a_seat_out(work, batch, values, mean, episodes, rate):
    declare(work, follows=FOLLOWS)
    measured(batch, values)
    play(batch, 1, 0)
    record = work.report("batch", batch)
    follows = record["policies"][OLD]["crew"]["metrics"]["follows"]
    assert (follows["value"], follows["episodes"], record["metrics"]["follows"]["rate"]) == (mean, episodes, rate)
    assert "follows" not in record["policies"][OLD]["imposter"]["metrics"]
    assert "Times followed" in work.page(record)


@pytest.mark.parametrize(
    ("before", "after"), [([0] * 12, [0] * 9 + [1] * 3), ([8] * 12, [5] * 12), (range(12), range(3, 15))]
)
def test_p_is_the_same_at_any_scale(work, tmp_path, before, after):
    declare(work, follows=FOLLOWS)
    found = []
    for scale in (1, 1e-9, 1000):
        base, cand = tmp_path / f"base{scale}", tmp_path / f"cand{scale}"
        measured(base, [scale * number for number in before])
        measured(cand, [scale * number for number in after], NEW)
        follows = delta(work.report("ab", base, cand, "--target", "follows"), "follows")
        found.append([follows["p"], *(end / scale for end in follows["ci"])])
    assert found[1:] == [pytest.approx(found[0], rel=1e-9, abs=0)] * 2


def test_a_rate_gets_the_test_of_a_win_rate(work, base, cand):
    declare(work, follows=FOLLOWS)
    measured(base, [(1, 1)] * 9 + [(0, 1)] * 21)
    measured(cand, [(1, 1)] * 13 + [(0, 1)] * 17, NEW)
    assert delta(work.report("ab", base, cand), "follows")["p_raw"] == pytest.approx(0.2976, abs=5e-5)


@pytest.mark.parametrize(
    ("direction", "verdict", "aimed"), [("lower", "improved", "better"), ("higher", "regressed", "worse")]
)
def test_its_regression_always_counts_and_its_gain_only_as_the_target(work, base, cand, direction, verdict, aimed):
    declare(work, follows=FOLLOWS | {"direction": direction})
    measured(base, [5, 6] * 6)
    measured(cand, [1, 2] * 6, NEW)
    record = work.report("ab", base, cand)
    assert (delta(record, "follows")["verdict"], record["decision"]) == (
        verdict,
        "worse" if verdict == "regressed" else "noise",
    )
    assert work.report("ab", base, cand, "--target", "follows:crew")["decision"] == aimed


def test_an_undeclared_metric_is_pointed_out(work, batch):
    measured(batch, [1])
    assert value(work.report("batch", batch), "win_rate") == 1
    assert "follows, not declared" in work.last.err


@pytest.mark.parametrize(
    ("metrics", "said"), [({"win_rate": FOLLOWS}, "built in"), ({"follows": FOLLOWS | {"kind": "rate"}}, "a rate")]
)
def test_a_declaration_that_cannot_hold_is_refused(work, batch, metrics, said):
    declare(work, **metrics)
    measured(batch, [3])
    assert said in work.run("batch", batch, status=2).err


@pytest.mark.parametrize(("written", "kept"), [("true", True), ("False", False)])
def test_a_plan_may_say_that_zero_is_a_true_value(work, base, cand, tmp_path, written, kept):
    declare(work, follows=FOLLOWS | {"may_be_zero": True})
    plan = tmp_path / "plan.yml"
    plan.write_text(f"primary: win_rate\nmetrics:\n  idle: {{sql: tasks = 0, may_be_zero: {written}}}\n")
    measured(base, [1])
    measured(cand, [0], NEW)
    assert work.report("ab", base, cand, "--plan", plan)["plan"]["metrics"]["idle"].get("may_be_zero", False) is kept
