"""What `show` prints for a program that reads only standard output."""

import csv
import json

import pytest

from tests.reports.cases import NEW, OLD, column, declare, play
from tests.support.cli import Workplace
from tests.support.games import dead_game, game, games

NEWEST = "crewborg:v72"
PLAN = "primary: tasks_mean\nguards:\n  win_rate:crew: {max_drop: 10 points}\n"


def table(text):
    """The last Markdown table in a text, as a dictionary for each row."""
    lines = [paragraph for paragraph in text.strip().split("\n\n") if paragraph.startswith("|")][-1].splitlines()
    headings, _, *rows = ([cell.strip() for cell in line.strip("|").split(" | ")] for line in lines)
    return [dict(zip(headings, row, strict=True)) for row in rows]


def row(text, heading, value):
    [found] = [each for each in table(text) if each[heading] == value]
    return found


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """v71 does more tasks than v70 and wins as often. v72 does more too, and never wins."""
    top = tmp_path_factory.mktemp("show")
    work = Workplace(top / "archive")
    declare(work, did_all={"sql": "tasks = 8", "role": "crew", "direction": "higher"})
    for policy, wins, tasks in ((OLD, 15, (1, 2)), (NEW, 15, (7, 8)), (NEWEST, 0, (7, 8))):
        play(top / policy[-3:], wins, 15 - wins, policy=policy, tasks={0: tasks[0]})
        play(top / policy[-3:], 0, 15, policy=policy, tasks={0: tasks[1]})
    (top / "plan.yml").write_text(PLAN)
    work.run("batch", top / "v70", "--policy", "crewborg", "--name", "daily")
    work.made = work.run("ab", top / "v70", top / "v71", top / "v72", "--plan", top / "plan.yml", "--name", "sweep")
    return work


def test_a_batchs_metrics_are_its_subjects_or_a_named_policys(archive):
    tasks = row(archive.run("show", "daily", "--metrics").out, "Metric", "tasks_mean:crew")
    assert (tasks["Value"], tasks["Games"], tasks["Field"]) == ("1.50", "30", "6.00")
    assert row(archive.run("show", "daily", "--policy", "rival-a").out, "Metric", "tasks_mean:crew")["Value"] == "6.00"
    assert "Did you mean" in archive.run("show", "daily", "--policy", "rival-a:v", status=2).err


def test_a_batchs_findings_are_all_listed_with_a_game_that_shows_each(archive):
    record = json.loads(archive.run("show", "daily", "--json", "-").out)
    out = archive.run("show", "daily", "--findings").out
    assert sorted(each["Metric"] for each in table(out)) == sorted(
        f"{finding['metric']}:{finding['role']}" for finding in record["findings"]
    )
    first = table(out)[0]
    assert first["Side"] == "bad"
    archive.run("episode", first["Example"].partition(",")[0])
    numbered = archive.query("SELECT finding, metric || ':' || role AS key FROM findings", "--report", "daily")
    assert {(str(each["finding"]), each["key"]) for each in numbered} == {(r["No."], r["Metric"]) for r in table(out)}


def test_the_figures_of_two_games_stand_apart(work, batch):
    play(batch, 3, 0, request={"coworld_name": "crewrift"})
    play(batch, 0, 2, request={"coworld_name": "crewrift_prime"})
    work.run("batch", batch, "--policy", "crewborg", "--name", "two")
    rows = [each for each in table(work.run("show", "two", "--metrics").out) if each["Metric"] == "win_rate:crew"]
    assert [(each["Game"], each["Value"]) for each in rows] == [("crewrift", "100%"), ("crewrift_prime", "0%")]
    sql = f"SELECT game, value FROM figures WHERE (policy, role, metric) = ('{OLD}', 'crew', 'win_rate')"
    assert work.query(sql) == [{"game": "crewrift", "value": 1}, {"game": "crewrift_prime", "value": 0}]


def test_the_json_names_the_games_that_a_figure_adds_together(work, batch):
    play(batch, 3, 0, request={"coworld_name": "crewrift"})
    play(batch, 0, 2, request={"coworld_name": "crewrift_prime"})
    play(batch, 1, 0, policy=NEW, request={"coworld_name": "crewrift"})
    record = work.report("batch", batch, "--policy", OLD, "--name", "two")
    both = ["crewrift", "crewrift_prime"]
    assert [record["policies"][policy].get("pooled_over") for policy in (OLD, NEW)] == [both, None]

    def against_one_rival(part, policy):
        [found] = [each for each in part["matchups"] if (each["policy"], each["opponent"]) == (policy, "rival-g:v1")]
        return found["wins"], found["games"], found.get("pooled_over")

    assert [against_one_rival(record, policy) for policy in (OLD, NEW)] == [(3, 5, both), (1, 1, None)]
    assert [against_one_rival(game, OLD) for game in record["games"]] == [(3, 3, None), (0, 2, None)]
    for done in (
        work.last,
        work.run("show", "two", "--json", "-"),
        work.run("show", "two", "--metrics", "--json", "-"),
    ):
        assert "add 2 different games together" in done.err

    work.spawn("mkdocs", "build")
    published = json.loads((work.root / "site" / "records" / "two.json").read_bytes())
    assert (published["policies"][OLD]["pooled_over"], published["matchups"]) == (both, record["matchups"])
    [spreadsheet] = (work.root / "site" / "batches" / "two").glob("*.csv")
    rows = [each for each in csv.DictReader(spreadsheet.read_text("utf-8-sig").splitlines()) if each["policy"] == OLD]
    assert [(each["game"], each["crew_wins"], each["seats"]) for each in rows] == [
        (both[0], "3", "3"),
        (both[1], "0", "2"),
    ]


def test_a_sweeps_metrics_have_a_column_for_each_arm(archive):
    wins = row(archive.run("show", "sweep", "--metrics").out, "Metric", "win_rate:crew")
    assert [cell.split()[0] for cell in wins.values()] == ["win_rate:crew", "50%", "50%", "0%"]


@pytest.mark.parametrize("arm", ["2", "v72", NEWEST])
def test_one_arm_has_its_checks_and_its_own_metrics(archive, arm):
    guard = row(archive.run("show", "sweep", "--arm", arm).out, "Check", "guard")
    assert (guard["On"], guard["Result"]) == ("win_rate:crew", "failed")
    assert guard["Detail"].startswith("−50.0 points")
    tasks = row(archive.run("show", "sweep", "--arm", arm, "--metrics").out, "Metric", "tasks_mean:crew")
    assert [tasks[key] for key in ("Baseline", "Candidate", "Change", "Verdict")] == [
        "1.50",
        "7.50",
        "+6.00",
        "improved",
    ]


def test_arm_alone_lists_the_arms(archive):
    arms = table(archive.run("show", "sweep", "--arm").out)
    assert [(arm["Policy"], arm["Clean"], arm["Decision"]) for arm in arms] == [
        (OLD, "30", "the baseline"),
        (NEW, "30", "better"),
        (NEWEST, "30", "mixed"),
    ]


def test_a_policys_ledger_needs_no_report(archive):
    versions = [each["Version"] for each in table(archive.run("show", "--policy", "crewborg").out)]
    assert {OLD, NEW, NEWEST} <= {version.split()[0] for version in versions}
    as_json = json.loads(archive.run("show", "--policy", "crewborg", "--json", "-").out)
    assert [each["Version"] for each in as_json] == versions


@pytest.mark.parametrize(
    ("args", "said"),
    [
        ((), "Name a report"),
        (("--metrics", "--policy", "crewborg"), "Name a report"),
        (("daily", "--arm", "1"), "A batch has no arms"),
        (("sweep", "--arm", "v99"), "1 (crewborg:v71) and 2 (crewborg:v72)"),
    ],
)
def test_what_cannot_be_shown_is_explained(archive, args, said):
    assert said in archive.run("show", *args, status=2).err


def test_own_metrics_are_in_both_kinds_of_summary(archive):
    own = row(archive.made.out, "Metric", "did_all:crew")
    assert (own["Baseline"], own["Candidate"]) == ("0%", "50%")
    assert row(archive.run("show", "daily").out, "Metric", "did_all:crew")["Value"] == "0%"


def test_a_summary_that_is_cut_short_names_the_command_for_the_rest(work, batch):
    declare(work, **{f"own_{number}": {"role": "crew"} for number in range(60)})
    folder = game(batch)
    (folder / "metrics.json").write_text(json.dumps({f"own_{number}": column(number) for number in range(60)}))
    out = work.run("batch", batch, "--policy", "crewborg", "--name", "many").out
    assert len(out.encode()) <= 4000
    assert "own_59" not in out
    assert "For the rest: crewrift-gen show many --full" in out
    whole = work.run("show", "many", "--full").out
    assert row(whole, "Metric", "own_59:crew")["Value"] == "59.0"
    assert "cut short" not in whole


def test_a_whole_summary_does_not_say_that_it_is_cut_short(work, batch):
    game(batch)
    assert "cut short" not in work.run("batch", batch).out


def test_fewer_episodes_to_watch_do_not_make_a_summary_cut_short(work, planted):
    out = work.run("batch", planted / "case-01", "--name", "stuck", "--policy", "crewborg").out
    assert ("\n7. " in work.run("show", "stuck", "--full").out, "\n7. " in out) == (True, False)
    assert "cut short" not in out


def test_a_batchs_figures_have_its_own_timeouts(work, batch):
    games(batch, 9)
    dead_game(batch, 0)
    work.run("batch", batch, "--name", "week")
    assert row(work.run("show", "week", "--metrics").out, "Metric", "ops_fail_rate:all")["Value"] == "10%"
    sql = "SELECT value FROM figures WHERE metric = 'ops_fail_rate' AND policy = 'crewborg:v70'"
    assert work.query(sql) == [{"value": 0.1}]
