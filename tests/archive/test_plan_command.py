"""`crewrift-gen plan`, and a plan's own metrics in `ab --plan`."""

import html
import json
import re

import pytest

from generator.archive.layout import Archive
from generator.archive.plans.reading import read_plan
from generator.experiment.plans.schema import Bounds
from tests.archive.helpers import arm
from tests.reports.cases import NEW, column, delta, play
from tests.support.recordings import PROJECT


def written(work, name="next"):
    return read_plan(Archive.locate(work.root), work.root / "plans" / f"{name}.yml")


@pytest.fixture
def arms(tmp_path):
    arm(tmp_path / "base", 70), arm(tmp_path / "cand", 71)
    return tmp_path / "base", tmp_path / "cand"


def test_a_new_plan_is_valid_and_so_are_its_examples(work):
    work.run("init")
    assert "plans/next.yml" in work.run("plan", "next").out
    assert written(work).primary == ["win_rate"]
    path = work.root / "plans" / "next.yml"
    path.write_text(re.sub(r"(?m)^  # ", "  ", path.read_text()))
    plan = written(work)
    assert (len(plan.guards), len(plan.mechanism), len(plan.metrics)) == (2, 1, 2)
    assert "1 plan: 0 errors" in work.run("check").out


@pytest.mark.parametrize("name", ["next", "Next", "plans/next.yml", "../outside", "a b"])
def test_it_replaces_nothing_and_stays_in_plans(work, name):
    (work.root / "plans").mkdir()
    (work.root / "plans" / "next.yaml").write_text("mine")
    work.run("plan", name, status=2)
    assert work.files() == {"plans/next.yaml": b"mine"}


@pytest.mark.parametrize(
    ("case", "primary", "mechanism", "guard"),
    [
        ("case-11", "kills_mean", {"passed_up_share": Bounds(moves="down")}, "ejected_rate:imposter"),
        ("case-06", "report_rate", {}, "vote_accuracy"),  # this fault costs no wins, so no run could show that it does
    ],
)
def test_from_a_batch_it_tests_the_planted_fault(work, planted, case, primary, mechanism, guard):
    work.run("batch", planted / case, "--name", "daily")
    work.run("plan", "next", "--from", "daily")
    plan = written(work)
    assert (plan.primary, plan.mechanism) == ([primary], mechanism)
    assert guard in plan.guards
    assert 80 <= plan.episodes <= 400


def test_the_sample_plan_picks_one_of_the_two_quickest_hunters(work, planted):
    sweep = [planted / f"sweep-v{version}" for version in range(80, 85)]
    record = work.report("ab", *sweep, "--plan", PROJECT / "sample/plan.yml", "--gate")
    assert record["winner"] in ("crewborg:v83", "crewborg:v84")


def test_without_events_it_asks_for_nothing_that_needs_them(work, tmp_path):
    for tasks in (1, 2):
        play(tmp_path / "batch", 10, 10, tasks={0: tasks})
    work.run("batch", tmp_path / "batch", "--name", "daily")
    work.run("plan", "next", "--from", "daily")
    plan = written(work)
    assert plan.primary in (["tasks_mean"], ["crew_low_tasks_rate"])
    assert (list(plan.guards), plan.mechanism) == (["win_rate:crew"], {})


def test_a_batch_with_no_finding_gives_a_general_plan(work, record):
    assert "no finding" in work.run("plan", "next", "--from", "daily").out
    assert "Did you mean daily?" in work.run("plan", "other", "--from", "dayly", status=2).err
    assert [path.name for path in (work.root / "plans").iterdir()] == ["next.yml"]


def test_from_a_comparison_it_takes_the_targets_or_the_plan(work, arms):
    work.run("ab", *arms, "--target", "win_rate:crew", "--planned", 60, "--name", "first")
    work.run("plan", "next", "--from", "first")
    assert (written(work).primary, written(work).episodes) == (["win_rate:crew"], 60)

    path = work.root / "plans" / "next.yml"
    path.write_text(path.read_text().replace("guards:\n", "guards:\n  tasks_mean: {max_drop: 0.5} # agreed\n"))
    work.run("ab", *arms, "--plan", path, "--name", "second")
    path.unlink()
    work.run("plan", "again", "--from", "second")
    again = written(work, "again")
    assert again.guards == {"tasks_mean": Bounds(max_drop=0.5)}
    assert "# agreed" in again.text
    assert "--plan plans/again.yml" in again.text


def test_a_plan_is_judged_on_its_own_metrics_and_stored_without_its_path(work, tmp_path):
    for folder, policy, tasks in ((tmp_path / "base", "crewborg:v70", 6), (tmp_path / "cand", NEW, 7)):
        play(folder, 12, 0, policy=policy, tasks={0: tasks})
    plan = tmp_path / "plan.yml"
    plan.write_text("primary: nearly_done\nmetrics:\n  nearly_done: {sql: tasks >= 7, role: crew, direction: higher}")
    record = work.report("ab", tmp_path / "base", tmp_path / "cand", "--plan", plan)
    nearly_done = delta(record, "nearly_done")
    assert (nearly_done["base"], nearly_done["cand"], record["decision"]) == (0, 1, "better")
    assert "`nearly_done` is tasks >= 7 for each seat." in html.unescape(work.page(record))
    assert str(tmp_path) not in json.dumps(record)


@pytest.mark.parametrize(
    ("metric", "said"),
    [
        ("{sql: 'taks'}", "plan.yml:4: The metric mine cannot be used: its sql failed. Binder Error"),
        ("{}", "plan.yml:2: mine has `at_most: 60`. This metric is a rate"),
    ],
)
def test_a_mistake_that_shows_only_in_the_values_stops_the_run(work, arms, tmp_path, metric, said):
    for folder in arms[0].iterdir():
        (folder / "metrics.json").write_text(json.dumps({"mine": {"num": column(1), "den": column(2)}}))
    (tmp_path / "plan.yml").write_text(f"guards:\n  mine: {{at_most: 60}}\nmetrics:\n  mine: {metric}\n")
    assert said in work.run("ab", *arms, "--plan", tmp_path / "plan.yml", status=2).err
    assert work.files() == {}
