"""`query`, `show` and `list --json`."""

import csv
import io
import json
import re
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter

import duckdb
import pytest

from generator.query.catalog import TABLES
from tests.reports.cases import NEW, OLD, play
from tests.support.cli import Workplace, environment
from tests.support.games import RIVALS, game, games
from tests.support.recordings import PROJECT, truths
from tests.support.stored import open_fixture

SETS = ["league", "scenarios", "league-reward"]


@pytest.fixture(scope="module")
def archive(recordings, tmp_path_factory):
    """Reports on copies of three recorded sets, which are then deleted."""
    top = tmp_path_factory.mktemp("query")
    work = Workplace(top / "archive")
    for name in SETS:
        work.run("batch", shutil.copytree(recordings / name, top / name), "--name", name)
        shutil.rmtree(top / name)
    return work


def timed_games(work, recordings, name):
    """The truth of each clean game with a complete timeline, by identity."""
    truth = truths(recordings, name)
    rows = work.query("FROM episodes WHERE cause IS NULL AND timeline = 'complete'", "--report", name)
    assert len(rows) > 0.8 * len(truth)
    return {row["episode"]: truth[row["episode_dir"]] for row in rows}


def rows_of(work, name, sql):
    return Counter(tuple(row.values()) for row in work.query(sql, "--report", name))


@pytest.mark.parametrize("name", SETS)
def test_fates_killers_and_endings_are_the_engines_with_the_folders_gone(archive, recordings, name):
    truth = timed_games(archive, recordings, name)
    seats = [(episode, seat) for episode, played in truth.items() for seat in played["seats"]]
    assert rows_of(
        archive, name, "SELECT episode, slot, role, won, fate, reward FROM seats WHERE fate NOT NULL"
    ) == Counter((episode, s["slot"], s["role"], s["won"], s["fate"], s["reward"]) for episode, s in seats)
    assert rows_of(archive, name, "SELECT episode, tick, killer_slot, victim_slot FROM kills") == Counter(
        (episode, s["tick"], s["killer_slot"], s["slot"]) for episode, s in seats if s["fate"] == "killed"
    )
    endings = "SELECT episode, winner, ended_by FROM episodes WHERE cause IS NULL AND timeline = 'complete'"
    assert rows_of(archive, name, endings) == Counter((e, t["outcome"], t["ended_by"]) for e, t in truth.items())


@pytest.mark.parametrize("name", SETS)
def test_meetings_and_votes_are_the_engines(archive, recordings, name):
    truth = timed_games(archive, recordings, name)
    meetings = [(e, number, m) for e, played in truth.items() for number, m in enumerate(played["meetings"], 1)]
    assert rows_of(archive, name, "SELECT episode, meeting, ejected_slot FROM meetings") == Counter(
        (episode, number, meeting["ejected_slot"]) for episode, number, meeting in meetings
    )
    assert rows_of(archive, name, "SELECT episode, meeting, voter_slot, target_slot, kind FROM votes") == Counter(
        (episode, number, int(voter), *((vote, "player") if isinstance(vote, int) else (None, vote)))
        for episode, number, meeting in meetings
        for voter, vote in meeting["votes"].items()
    )


def test_a_metric_by_hand_equals_the_reports(archive):
    sql = (
        "SELECT sum(right_votes) / sum(right_votes + wrong_votes) AS x FROM seats WHERE role = 'crew' AND policy = '%s'"
    )
    record = json.loads(archive.run("show", "league", "--json", "-").out)
    for policy, figures in record["policies"].items():
        assert archive.query(sql % policy, "--report", "league") == [
            {"x": pytest.approx(figures["crew"]["metrics"]["vote_accuracy"]["value"])}
        ]


def test_every_recipe_and_example_gives_rows(archive):
    recipes = re.findall(r"```sql\n(.*?)```", (PROJECT / "docs" / "queries.md").read_text(encoding="utf-8"), re.DOTALL)
    examples = re.findall(r'crewrift-gen query "(.*)"', archive.run("query").out)
    assert len(recipes) > 5
    assert len(examples) > 1
    assert [sql for sql in recipes + examples if not archive.query(sql)] == []


def test_the_listed_columns_are_the_real_ones(archive):
    listed = {
        (row["table"], row["column"], row["type"]) for row in json.loads(archive.run("query", "--format", "json").out)
    }
    real = archive.query("SELECT table_name, column_name, data_type FROM duckdb_columns() WHERE NOT internal")
    assert listed == {tuple(row.values()) for row in real}


def test_tables_take_under_4_kb_an_episode(archive):
    record = json.loads((archive.root / "content" / "records" / "league.json").read_bytes())
    assert len(json.dumps(record["tables"], separators=(",", ":"))) < 4000 * record["episodes"]["found"]


def test_an_episode_in_two_reports_counts_once_and_its_fullest_copy_counts(work, recordings, tmp_path):
    for folder in sorted((recordings / "ab-base").iterdir())[:5]:
        shutil.copytree(folder, tmp_path / "few" / folder.name)
    work.run("batch", tmp_path / "few", "--name", "b-few")
    work.run("batch", recordings / "ab-base", "--name", "a-all", "--no-events")
    assert work.query("SELECT count(*) AS seats, count(fate) AS timed FROM seats") == [{"seats": 640, "timed": 40}]
    assert work.query("SELECT count(*) AS n FROM episodes") == [{"n": 80}]
    assert work.query(
        "SELECT report, count(*) AS n FROM report_episodes JOIN episodes USING (episode) GROUP BY 1 ORDER BY 1"
    ) == [
        {"report": "a-all", "n": 80},
        {"report": "b-few", "n": 5},
    ]


def test_an_episode_known_by_either_of_its_ids_counts_once(work, tmp_path):
    both = game(tmp_path / "both")
    row = json.loads((both / "episode.json").read_text())
    game(tmp_path / "one", request={"id": row["id"], "episode_id": ...})
    work.run("batch", tmp_path / "both", "--name", "both")
    work.run("batch", tmp_path / "one", "--name", "one")
    assert work.query("SELECT count(*) AS n FROM seats") == [{"n": 8}]
    assert work.query("SELECT DISTINCT episode FROM report_episodes") == [{"episode": row["episode_id"]}]


def test_an_episode_that_both_arms_hold_is_in_each(work, tmp_path):
    games(tmp_path / "in", 3, policies=("crewborg:v70", "crewborg:v71", *RIVALS[:6]))
    work.run("ab", tmp_path / "in", tmp_path / "in", "--baseline", "crewborg:v70", "--candidate", "crewborg:v71")
    by_arm = work.query("SELECT arm, count(*) AS n FROM report_episodes GROUP BY ALL ORDER BY ALL")
    assert by_arm == [{"arm": 0, "n": 3}, {"arm": 1, "n": 3}]
    assert work.query("SELECT count(*) AS n FROM episodes") == [{"n": 3}]


@pytest.mark.parametrize("sql", ["FROM seats, kills LIMIT 1", "DESCRIBE votes", "SHOW TABLES", "FROM main.MEETINGS"])
def test_a_table_is_found_however_it_is_named(archive, sql):
    assert archive.query(sql)


@pytest.mark.parametrize(
    ("sql", "said"),
    [("SELEC 1", "syntax error"), ("FROM seat", "seat does not exist"), ("SELECT wins FROM seats", "wins")],
)
def test_bad_sql_gets_the_message_and_the_tables(archive, sql, said):
    done = archive.run("query", sql, status=2)
    assert said in done.err
    assert "episodes, seats, kills, meetings, votes" in done.err
    assert done.out == ""


def test_text_stays_text_in_each_format(work, tmp_path):
    name = '=HYPERLINK("x")|é'
    game(tmp_path / "in", policies=(f"{name}:v1", *RIVALS))
    work.run("batch", tmp_path / "in")
    sql = 'SELECT policy AS "@who", -1 AS n, NULL AS n FROM seats WHERE slot = 0'
    assert list(csv.reader(io.StringIO(work.run("query", sql, "--format", "csv").out))) == [
        ["'@who", "n", "n"],
        [f"'{name}:v1", "-1", ""],
    ]
    assert work.query(sql) == [{"@who": f"{name}:v1", "n": -1, "n_1": None}]
    assert work.run("query", sql).out.splitlines()[2] == '| =HYPERLINK("x")\\|é:v1 | -1  | NULL |'


def test_export_writes_a_parquet_file_for_each_table(archive, tmp_path):
    archive.run("query", "--export", tmp_path / "it's here", "--report", "league")
    counts = {
        path.stem: duckdb.read_parquet(str(path)).count("*").fetchall()[0][0]
        for path in (tmp_path / "it's here").iterdir()
    }
    assert (counts["episodes"], counts["seats"], counts["report_episodes"]) == (120, 112 * 8, 120)
    assert {"kills", "meetings", "votes"} <= counts.keys()


def test_an_empty_archive_has_empty_tables(work):
    work.run("init")
    assert work.query("SELECT count(*) AS n FROM seats JOIN report_episodes USING (episode)") == [{"n": 0}]
    assert json.loads(work.run("list", "--json", "-").out) == []


def test_a_damaged_table_is_named_and_never_counted(work, tmp_path):
    game(tmp_path / "in")
    work.run("batch", tmp_path / "in", "--name", "daily")
    path = work.root / "content" / "records" / "daily.json"
    path.write_text(path.read_text().replace('"slot":[0,1,', '"slot":[1,'))
    assert "daily.json:1: does not load" in work.run("query", "FROM seats", status=2).err


def test_show_prints_what_the_run_printed(work, tmp_path):
    games(tmp_path / "in", 3)
    made = work.run("batch", tmp_path / "in", "--name", "daily").out
    shutil.rmtree(tmp_path / "in")
    shown = work.run("show", "daily").out
    assert "crewborg:v70" in shown
    assert [line for line in shown.splitlines() if line not in made.splitlines()] == []
    assert work.run("show", "daily", "--json", "-").out == (work.root / "content/records/daily.json").read_text()
    assert "Did you mean daily?" in work.run("show", "dail", status=2).err


def test_list_as_json_has_an_object_for_each_report(archive):
    listed = {item["name"]: item for item in json.loads(archive.run("list", "--json", "-").out)}
    assert listed.keys() == set(SETS)
    league = {key: listed["league"][key] for key in ("kind", "found", "clean", "date", "page")}
    assert league == {
        "kind": "batch",
        "found": 120,
        "clean": 112,
        "date": "2026-08-10",
        "page": "content/batches/league/index.md",
    }


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT 1; COPY seats TO 'reasons/daily.yml'",
        "EXPLAIN ANALYZE COPY seats TO 'reasons/daily.yml'",
        "PREPARE p AS COPY seats TO 'reasons/daily.yml'; EXECUTE p",
        "WITH saved AS (COPY seats TO 'reasons/daily.yml') SELECT 1",
        "COPY (PIVOT seats ON role) TO 'reasons/daily.yml'",
        "WITH gone AS (DELETE FROM seats RETURNING *) FROM gone",
        "EXPORT DATABASE 'reasons'",
        "ATTACH 'notes.db'",
        "CREATE TABLE mine AS FROM seats",
        "SET log_query_path = 'reasons/daily.yml'; SELECT 1",
    ],
)
def test_a_query_only_reads(work, record, sql):
    before = work.files()
    assert "A query only reads" in work.run("query", sql, status=2).err
    assert work.files() == before


@pytest.mark.parametrize(
    "sql",
    [
        "FROM query('WITH saved AS (COPY seats TO ''reasons/daily.yml'') SELECT 1')",
        "FROM enable_logging(storage = 'file', storage_path = 'reasons/daily.csv')",
        "FROM enable_profiling(format = 'json', save_location = 'reasons/daily.yml'); SELECT 1",
        "PRAGMA profiling_output = 'reasons/daily.yml'; PRAGMA enable_profiling; SELECT 1",
    ],
)
def test_a_query_writes_no_file_through_a_function_or_a_setting(work, record, sql):
    before = work.files()
    work.run("query", sql, status=2)
    assert work.files() == before


def test_a_query_may_read_the_users_own_files(archive, tmp_path):
    (tmp_path / "notes.csv").write_text("slot,note\n0,first\n")
    for table in (f"'{tmp_path}/notes.csv'", f"read_csv('{tmp_path}/notes.csv')"):
        sql = f"SELECT note, count(tasks) AS n FROM seats JOIN {table} USING (slot) GROUP BY ALL"
        assert archive.query(sql, "--report", "league") == [{"note": "first", "n": 112}]


def test_show_tables_lists_ours_and_no_others(archive):
    assert {row["name"] for row in archive.query("SHOW TABLES")} == TABLES.keys()


def test_a_pivot_has_its_tables(archive):
    sql = "PIVOT (SELECT role FROM seats) ON role USING count(*)"
    assert archive.query(sql, "--report", "league") == [{"crew": 6 * 112, "imposter": 2 * 112}]


ENDLESS = "SELECT count(*) FROM range(1000000000000000)"


def test_a_query_that_runs_away_is_stopped(archive):
    assert "stopped after 0.2 seconds" in archive.run("query", ENDLESS, "--seconds", "0.2", status=2).err


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on memory")
def test_a_query_whose_planning_runs_away_is_stopped(archive):
    sql = f"SELECT {'nullif(' * 60}tasks{', 1)' * 60} FROM seats"  # each nullif repeats its first argument
    assert "was stopped" in archive.spawn("crewrift-gen", "query", sql, status=2).err


def test_ctrl_c_ends_a_query_without_a_traceback(archive):
    """The warning about `log` comes just before the query starts."""
    command = ["crewrift-gen", "query", f"{ENDLESS} WHERE range >= (SELECT count(*) FROM log)"]
    # A shell starts its background jobs with Ctrl-C ignored, and the tests may be one.
    options = {"stderr": subprocess.PIPE, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(command, cwd=archive.root, env=environment(), text=True, **options) as process:
        process.stderr.readline()
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        assert process.stderr.read().strip() == "Aborted!"


def test_figures_and_findings_are_the_records(work, planted):
    record = work.report("batch", planted / "case-08", "--name", "misses")
    stored = record["policies"][record["findings"][0]["policy"]]["crew"]["metrics"]["missed_vote_rate"]
    which = f"WHERE policy = '{record['findings'][0]['policy']}' AND role = 'crew' AND metric = 'missed_vote_rate'"
    assert work.query(f"SELECT report, arm, value, [low, high] AS ci, episodes FROM figures {which}") == [
        {"report": "misses", "arm": 0, **{key: stored[key] for key in ("value", "ci", "episodes")}}
    ]
    keys = ["policy", "role", "metric", "value", "field", "p", "kind", "good"]
    assert work.query(f"SELECT {', '.join(keys)} FROM findings ORDER BY finding") == [
        {key: finding[key] for key in keys} for finding in record["findings"]
    ]


def test_a_comparisons_figures_have_a_row_for_each_arm(work, tmp_path):
    for name, policy, wins in (("old", OLD, 1), ("new", NEW, 3)):
        play(tmp_path / name, wins, 4 - wins, policy=policy)
    work.run("ab", tmp_path / "old", tmp_path / "new")
    rows = work.query("SELECT arm, policy, value FROM figures WHERE metric = 'win_rate' AND role = 'crew' ORDER BY 1")
    assert [tuple(row.values()) for row in rows] == [(0, OLD, 0.25), (1, NEW, 0.75)]


def test_folders_are_queried_with_their_logs_and_need_no_archive(work, tmp_path):
    lines = [
        '{"tick": 5, "event": "domain.flee", "data": {"room": "Caf\\u00e9", "p": NaN}}',
        '{"event": "flat", "room": "Bridge"}',
        '{"kind": "metric", "name": "kills"}',
        "plain text",
    ]
    for name, text in (("a", "\n".join(lines)), ("b", lines[0][:-9])):
        (game(tmp_path / name) / "logs").mkdir()
        (next((tmp_path / name).iterdir()) / "logs" / "policy_agent_3.log").write_text(text)
    sql = "SELECT slot, tick, event, data->>'room' AS room FROM log JOIN seats USING (episode, slot) ORDER BY event"
    done = work.run("query", "--episodes", tmp_path / "a", tmp_path / "b", sql, "--format", "csv")
    assert done.out.splitlines()[1:] == ["3,5,domain.flee,Café", "3,,flat,Bridge"]
    assert "1 of 2 logs" in done.err
    assert work.query("SELECT count(*) AS n FROM episodes", "--episodes", tmp_path / "a", tmp_path / "b") == [{"n": 2}]
    assert "There is no folder typo" in work.run("query", sql, "--episodes", tmp_path / "a", "typo", status=2).err
    work.run("query", "--episodes", tmp_path / "a", "--export", tmp_path / "out")
    assert not (tmp_path / "out" / "log.parquet").exists()
    assert work.files() == {}


@pytest.mark.parametrize(
    ("condition", "events"),
    [
        ("event = 'a'", "a"),
        ("event IN ('a', 'c')", "ac"),
        ("event = 'a' OR event = 'b'", "ab"),
        ("event = 'a' OR tick = 2", "ac"),
        ("event <> 'a'", "bc"),
        ("event NOT IN ('a', 'b')", "c"),
        ("event IN ('a', NULL)", "a"),
        ("event > 'a' AND event IN ('a', 'b')", "b"),
        ("event = 'a' OR event LIKE 'c%'", "ac"),
        ("upper(event) = 'B'", "b"),
        ("event = 'B' COLLATE NOCASE", "b"),
        ("event = 'a' AND EXISTS (FROM log WHERE event = 'c')", "a"),
        ("event = 'a' AND (SELECT count(*) FROM log) = 3", "a"),
    ],
)
def test_reading_only_the_events_that_a_query_names_changes_no_answer(work, tmp_path, condition, events):
    folder = game(tmp_path / "in")
    (folder / "logs").mkdir()
    lines = [json.dumps({"tick": tick, "event": event}) for tick, event in enumerate("abc")]
    (folder / "logs" / "policy_agent_0.log").write_text("\n".join(lines))
    rows = work.query(f"SELECT event FROM log WHERE {condition} ORDER BY 1", "--episodes", folder)
    assert "".join(row["event"] for row in rows) == events


def test_a_table_says_which_episodes_it_lacks(archive):
    assert (
        "112 of 112 clean episodes lack the snapshots" in archive.run("query", "FROM vents", "--report", "league").err
    )
    assert "--episodes" in archive.run("query", "FROM log").err


@pytest.mark.parametrize(
    ("sql", "is_biased"),
    [
        ("SELECT avg(won::INT) FROM seats WHERE fate IS NOT NULL", True),
        ("SELECT count(*) FROM kills", True),
        ("SELECT winner FROM episodes WHERE timeline = 'complete'", True),
        ("SELECT avg(won::INT) FROM seats", False),
    ],
)
def test_an_answer_from_the_events_of_a_format_1_record_says_that_it_is_biased(tmp_path, sql, is_biased):
    work = open_fixture("format-1", tmp_path)
    assert ("may be biased" in work.run("query", sql).out) is is_biased
    assert ("may be biased" in work.run("query", sql, "--format", "json").err) is is_biased


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT sum(COLUMNS('^task.$')) FROM seats",
        "SELECT sum(TRY(COLUMNS('^task.$') + 0)) FROM seats",
        "SELECT sum(#7) FROM seats",
        "SELECT sum(g) FROM seats renamed(a, b, c, d, e, f, g)",
        "SELECT sum((to_json(seat) ->> ('task' || 's'))::INT) FROM seats seat",
        "SELECT sum(COLUMNS('^task.$')) FROM (FROM seats)",
        "SELECT sum(TASKS) FROM seats",
    ],
)
def test_a_column_is_whole_however_a_query_reaches_it(archive, recordings, sql):
    """A query gets only the columns that it reads."""
    clean = {row["episode_dir"] for row in archive.query("FROM episodes WHERE cause IS NULL", "--report", "league")}
    results = [json.loads((recordings / "league" / name / "results.json").read_text()) for name in clean]
    assert rows_of(archive, "league", sql) == {(sum(sum(each["tasks"]) for each in results),): 1}


@pytest.mark.parametrize("indent", [None, 0, 2])
def test_a_record_that_a_formatter_laid_out_gives_the_same_answers(work, recordings, indent):
    work.run("batch", recordings / "scenarios", "--name", "games")
    sql = "SELECT episode, slot, kills, tick FROM seats JOIN kills USING (episode) ORDER BY ALL"
    before, path = work.query(sql), work.root / "content" / "records" / "games.json"
    path.write_text(json.dumps(json.loads(path.read_text()), indent=indent))
    assert before
    assert work.query(sql) == before
