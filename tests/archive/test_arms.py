"""What a run's arms are made from: folders, stored reports, or the report's own stored episodes."""

import json
import shutil

import pytest

from tests.archive.helpers import reports
from tests.support.games import RIVALS, game, games
from tests.support.stored import open_fixture

TARGET = "--target", "win_rate:crew"


def played(into, version, count, wins):
    policies = f"crewborg:v{version}", *RIVALS
    games(into, wins, policies=policies), games(into, count - wins, policies=policies, winner="imposter")
    return into


def cancelled(into, version, count):
    for folder in games(into, count, policies=(f"crewborg:v{version}", *RIVALS), request={"status": "cancelled"}):
        (folder / "results.json").unlink()
    return into


def crew_wins(arm):
    [delta] = [delta for delta in arm["deltas"] if (delta["metric"], delta["role"]) == ("win_rate", "crew")]
    return delta["base"], delta["cand"], delta["n_base"], delta["n_cand"]


def test_a_batch_is_analysed_again_with_no_folder(work, recordings, tmp_path):
    shutil.copytree(recordings / "scenarios", tmp_path / "in")
    work.run("batch", tmp_path / "in", "--name", "r")
    shutil.rmtree(tmp_path / "in")
    before = work.files()
    assert "Updated the report r." in work.run("batch", "--name", "r").out
    assert work.files() == before


def test_a_metric_that_is_declared_later_is_measured_on_the_stored_episodes(work, record, download):
    shutil.rmtree(download)
    config = "docs_dir: content\nextra: {crewrift: {metrics: {twice: {sql: 2 * tasks}}}}"
    (work.root / "mkdocs.yml").write_text(config)
    again = work.report("batch", "--name", "daily")
    assert again["policies"]["crewborg:v70"]["crew"]["metrics"]["twice"]["value"] == 12


def test_a_stored_batch_takes_another_subject_only_with_replace(work, record):
    assert "is about crewborg" in work.run("batch", "--name", "daily", "--policy", "rival-a", status=2).err
    again = work.report("batch", "--name", "daily", "--policy", "rival-a", "--replace")
    assert (again["subject"], again["episodes"]["clean"]) == ("rival-a", 3)


def test_a_comparison_is_analysed_again_with_no_folder(work, tmp_path):
    arms = [played(tmp_path / f"v{version}", version, 20, wins) for version, wins in ((70, 4), (71, 18), (72, 5))]
    (arms[1] / "request.json").write_text(json.dumps({"id": "xreq_1", "episode_count": 30}))
    work.run("ab", *arms, *TARGET, "--name", "r")
    for folder in arms:
        shutil.rmtree(folder)
    before = work.files()
    work.run("ab", "--name", "r", "--gate", status=1)
    assert work.files() == before
    again = work.report("ab", "--name", "r", "--verdict", "Wait for the rest.")
    assert (crew_wins(again["arms"][0]), "interim" in again["warnings"]) == ((0.2, 0.9, 20, 20), True)


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("batch", "or --name NAME"),
        ("ab", "or --name NAME"),
        ("batch --name dayly", "Did you mean daily?"),
        ("ab --name daily", "crewrift-gen batch --name daily"),
        ("ab report:dayly .", "Did you mean daily?"),
        ("ab report:daily", "Missing argument"),
    ],
)
def test_a_run_without_episodes_says_what_to_give(work, record, command, said):
    before = work.files()
    assert said in work.run(*command.split(), status=2).err
    assert work.files() == before


def test_older_records_are_analysed_again_only_if_nothing_is_lost(tmp_path):
    work = open_fixture("format-2", tmp_path / "2")
    before = work.query("FROM seats ORDER BY ALL")
    assert work.report("batch", "--name", "batch")["findings"][0]["metric"] == "stall_share"
    assert work.report("ab", "--name", "sweep")["decision"] == "better"
    assert work.query("FROM seats ORDER BY ALL") == before
    work = open_fixture("format-1", tmp_path / "1")
    assert "used the events of" in work.run("batch", "--name", "batch", status=2).err


def test_a_stored_batch_is_an_arm(work, tmp_path):
    work.run("batch", played(tmp_path / "base", 70, 20, 4), "--name", "base")
    shutil.rmtree(tmp_path / "base")
    stored = work.files()["content/records/base.json"]
    record = work.report("ab", "report:base", played(tmp_path / "cand", 71, 20, 18), *TARGET, "--gate")
    assert (record["baseline"], crew_wins(record)) == ("crewborg:v70", (0.2, 0.9, 20, 20))
    assert work.report("ab", "report:base", tmp_path / "cand")["name"] == record["name"]
    assert work.files()["content/records/base.json"] == stored
    assert work.query("SELECT count(*) AS games FROM episodes") == [{"games": 40}]


def test_a_stored_comparison_gives_the_arm_on_the_same_side_unless_one_is_named(work, tmp_path):
    arms = [played(tmp_path / f"v{version}", version, 10, version - 68) for version in (70, 71, 72, 73)]
    work.run("ab", *arms[:3], "--name", "sweep")
    assert crew_wins(work.report("ab", "report:sweep", arms[3])) == (0.2, 0.5, 10, 10)
    assert crew_wins(work.report("ab", "report:sweep", arms[3], "--baseline", "crewborg:v72")) == (0.4, 0.5, 10, 10)
    assert "Name one of them with --candidate" in work.run("ab", arms[3], "report:sweep", status=2).err
    assert crew_wins(work.report("ab", arms[3], "report:sweep", "--candidate", "crewborg:v71")) == (0.5, 0.3, 10, 10)


def test_requests_of_one_version_are_one_arm(work, tmp_path):
    base = played(tmp_path / "base", 70, 80, 32)
    lucky, unlucky = played(tmp_path / "first", 71, 40, 32), played(tmp_path / "second", 71, 40, 4)
    shutil.copytree(min(lucky.iterdir()), unlucky / "again")
    record = work.report("ab", base, lucky, unlucky, *TARGET, "--gate", status=1)
    assert (len(record["arms"]), record["decision"], crew_wins(record)) == (1, "noise", (0.4, 0.45, 80, 80))
    assert "first and second hold one version, crewborg:v71, and so are one arm." in work.last.out
    work.run("ab", base, lucky, unlucky)
    assert reports(work) == [record["name"]]


def test_two_runs_of_one_version_stay_two_arms(work, tmp_path):
    old, *new = (played(tmp_path / name, 70, 10, wins) for name, wins in (("old", 2), ("new", 4), ("newer", 8)))
    assert crew_wins(work.report("ab", old, new[0], "--baseline", "crewborg")) == (0.2, 0.4, 10, 10)
    assert crew_wins(work.report("ab", old, *new, "--baseline", "crewborg")) == (0.2, 0.6, 10, 20)


@pytest.mark.parametrize("place", [0, 1])
def test_a_sweep_goes_on_without_an_arm_that_was_cancelled(work, tmp_path, place):
    base, candidates = played(tmp_path / "base", 70, 20, 4), [played(tmp_path / "v71", 71, 20, 18)]
    candidates.insert(place, cancelled(tmp_path / "v72", 72, 20))
    record = work.report("ab", base, *candidates, *TARGET)
    assert ([arm["policy"] for arm in record["arms"]], crew_wins(record)) == (["crewborg:v71"], (0.2, 0.9, 20, 20))
    assert "v72 is left out, since none of its 20 episodes was played" in work.last.out
    assert "nothing to report on" in work.run("ab", base, tmp_path / "v72", tmp_path / "v72", status=2).err


def test_a_lost_request_counts_against_its_version(work, tmp_path):
    base, good = played(tmp_path / "base", 70, 40, 8), played(tmp_path / "first", 71, 40, 36)
    record = work.report("ab", base, good, cancelled(tmp_path / "second", 71, 40), *TARGET, "--gate", status=1)
    assert (record["episodes"]["found"], len(record["arms"])) == (120, 1)


def test_a_verdict_asks_for_the_name_where_two_plans_judged_the_same_arms(work, tmp_path):
    arms = [played(tmp_path / f"v{version}", version, 3, 1) for version in (70, 71, 72)]
    for name in ("strict", "loose"):
        (work.root / f"{name}.yml").write_text("hypothesis: It wins more.\nprimary: win_rate:crew\n")
        work.run("ab", *arms, "--plan", f"{name}.yml", "--name", name)
    before = work.files()
    assert "Choose one with --name" in work.run("ab", *arms, "--verdict", "Ship.", status=2).err
    assert work.files() == before
    assert work.report("ab", *arms, "--plan", "strict.yml", "--verdict", "Ship.")["name"] == "strict"
    work.run("ab", *arms, "--name", "plain")
    assert "Choose one with --name" in work.run("ab", *arms, "--verdict", "Wait.", status=2).err


def test_the_newer_of_two_reports_has_the_corrected_results(work, tmp_path):
    folder = game(tmp_path / "in")
    whole = json.loads((folder / "results.json").read_text())
    for name, tasks in (("a", 1), ("z", 2), ("a", 3), ("m", 3), ("z", 1)):
        (folder / "results.json").write_text(json.dumps(whole | {"tasks": [tasks, *whole["tasks"][1:]]}))
        work.run("batch", tmp_path / "in", "--name", name)
        assert work.query("SELECT tasks FROM seats WHERE slot = 0") == [{"tasks": tasks}]
    work.run("batch", "--name", "a")
    assert work.query("SELECT tasks FROM seats WHERE slot = 0") == [{"tasks": 1}]
