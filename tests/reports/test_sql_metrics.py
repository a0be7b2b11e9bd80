"""Metrics that users write as a query, or as SQL over one seat, and what such SQL cannot do."""

import re
import shutil

import pytest

from generator import limits
from generator.errors import BadMetric
from generator.measures.declared import Declared
from generator.measures.seats import Seats
from generator.measures.sql.running import run_in
from generator.measures.sql.sandbox import open_sandbox
from generator.model.tabulating import tabulate
from tests.reports.cases import NEW, OLD, column, declare, delta, play, value
from tests.support.raw_events import RawGame

NEVER_ENDS = {
    "in planning": {"sql": f"{'nullif(' * 60}tasks{', 1)' * 60}"},  # each nullif repeats its first argument
    "in running": {"query": "SELECT episode, slot, count(*) AS value FROM seats, range(1000000000000) GROUP BY ALL"},
    "in memory": {"query": "SELECT episode, slot, len(range(tasks + 2000000000)) AS value FROM seats"},
}


def refusals(*declarations):
    """Why each is refused, or None, as `check` finds it: over tables with no rows."""
    found = []
    with open_sandbox() as sandbox:
        for declaration in declarations:
            try:
                run_in(sandbox, {"mine": Declared(**declaration)}, Seats(tabulate([])), [], print)
                found.append(None)
            except BadMetric as error:
                found.append(str(error))
    return found


def test_an_expression_is_a_rate_a_mean_or_a_ratio_of_sums(work, batch):
    declare(
        work,
        nearly_done={"sql": "tasks >= 7", "role": "crew", "direction": "higher", "label": "Nearly done"},
        tasks_left={"sql": "8 - Tasks -- of the usual eight", "role": "crew"},
        skipped={"sql": "skips", "per": "skips + player_votes"},
        a_vote={"sql": "tasks / player_votes", "role": "crew"},
        crew_only={"sql": "ln(tasks) * 0", "role": "crew"},  # an imposter's 0 tasks would be an error
        needs_events={"sql": "fate = 'killed'"},
    )
    for tasks, skips, votes in [(8, 1, 2), (7, 0, 1), (2, 0, 0), (3, 1, 0)]:
        play(batch, 1, 0, tasks={0: tasks}, results={"vote_skip": column(skips), "vote_players": column(votes)})
    record = work.report("batch", batch)
    found = {
        key: (figure["value"], figure["episodes"], record["metrics"][key]["rate"])
        for key, figure in record["policies"][OLD]["crew"]["metrics"].items()
        if figure["value"] is not None
    }
    assert found["nearly_done"] == (2 / 4, 4, True)
    assert found["tasks_left"] == ((0 + 1 + 6 + 5) / 4, 4, False)
    assert found["skipped"] == (2 / 5, 3, True)
    assert found["a_vote"] == ((8 / 2 + 7 / 1) / 2, 2, False)
    assert "needs_events" not in found
    assert "Nearly done" in work.page(record)


def test_a_copy_of_a_built_in_metric_gets_its_test(work, base, cand):
    declare(work, did_all={"sql": "tasks >= 8", "role": "crew", "direction": "higher"})
    for folder, policy, done in ((base, OLD, 9), (cand, NEW, 13)):
        play(folder, done, 0, policy=policy, tasks={0: 8})
        play(folder, 30 - done, 0, policy=policy)
    # Agresti-Caffo for 9 of 30 against 13 of 30.
    assert delta(work.report("ab", base, cand), "did_all")["p_raw"] == pytest.approx(0.2976, abs=5e-5)


def test_the_glossary_shows_a_formula_as_text(work, batch):
    declare(work, odd={"sql": "policy || '<b>' = '*x*'", "per": "tasks + 1"}, flees={"log_event": "flee"})
    play(batch, 1, 0)
    work.run("batch", batch)
    work.spawn("mkdocs", "build", "--strict")
    glossary = (work.root / "site/report-assets/glossary/index.html").read_text(encoding="utf-8")
    assert "policy || '&lt;b&gt;' = '*x*' for each seat, over tasks + 1." in glossary
    assert "the count of <code>flee</code> in each seat's log" in glossary


@pytest.mark.parametrize(
    "sql",
    [
        "skips / player_votes >= 0.9",
        "skips // player_votes",
        "skips % player_votes = 0",
        "ln(player_votes) = 0",
        "log(player_votes) + log(2, player_votes) + log2(player_votes) + sqrt(player_votes - 1) + 1",
        "(skips / player_votes)::TEXT = '1.0'",
    ],
)
def test_a_division_by_zero_leaves_its_seat_out(work, batch, sql):
    declare(work, mine={"sql": sql, "role": "crew"})
    for votes in (1, 0, 0):
        play(batch, 1, 0, results={"vote_skip": column(votes), "vote_players": column(votes)})
    mine = work.report("batch", batch)["policies"][OLD]["crew"]["metrics"]["mine"]
    assert (mine["value"], mine["episodes"]) == (1, 1)


def test_the_interval_of_a_count_that_is_0_everywhere_is_a_built_in_counts(work, batch):
    declare(work, mine={"sql": "skips", "may_be_zero": True})
    play(batch, 10, 0)
    metrics = work.report("batch", batch)["policies"][OLD]["crew"]["metrics"]
    assert metrics["mine"]["ci"] == metrics["skips_mean"]["ci"] != [0, 0]


def test_a_query_adds_its_rows_up_for_each_seat(work, batch):
    rows = "FROM seats, range(tasks) done(task) WHERE tasks > 2"
    declare(
        work,
        no_row_is_0={"query": f"SELECT episode, slot, 1 AS value {rows};  -- one row for each task"},
        ratio={"query": f"SELECT episode, slot, task >= 3 AS Value, 1 AS per {rows}"},
        over_seats={"query": f"SELECT episode, slot, 1 AS value {rows}", "per": "tasks + 1"},
        null_is_unknown={"query": "SELECT episode, slot, nullif(tasks, 8) AS value FROM seats"},
        of_others={
            "query": "SELECT episode, slot, (tasks - avg(tasks) OVER (PARTITION BY slot)) ** 2 AS value FROM seats"
        },
    )
    for tasks in (8, 5, 2):
        play(batch, 1, 0, tasks={0: tasks})
    record = work.report("batch", batch)
    expected = {
        "no_row_is_0": (8 + 5 + 0) / 3,
        "ratio": (5 + 2) / (8 + 5),
        "over_seats": (8 + 5) / (9 + 6 + 3),
        "null_is_unknown": (5 + 2) / 2,
        "of_others": (9 + 0 + 9) / 3,
    }
    assert {key: value(record, key) for key in expected} == pytest.approx(expected)
    assert [record["metrics"][key]["rate"] for key in ("no_row_is_0", "ratio")] == [False, True]


def test_a_querys_rows_with_a_tick_are_the_moments_of_its_findings_examples(work, recordings):
    rows = "tasks JOIN seats USING (episode, slot)"
    query = f"SELECT episode, slot, policy LIKE 'crewborg%' AS value, 1 AS per, tick FROM {rows}"
    declare(work, own_tasks={"query": query, "role": "crew", "direction": "lower"})
    record = work.report("batch", recordings / "ab-base", "--policy", "crewborg", "--name", "daily")
    [finding] = [each for each in record["findings"] if each["metric"] == "own_tasks"]
    listed = work.run("show", "daily", "--findings").out
    folder, slot, tick = re.search(r"own_tasks:crew.*\| (\S+), seat (\d), tick (\d+)", listed).groups()
    assert folder == finding["examples"][0]
    first_task = min(
        t for t, who, _ in RawGame(recordings / "ab-base" / folder).of("completed_task") if who == int(slot)
    )
    assert int(tick) == first_task


def test_a_seat_that_lacks_what_a_query_reads_is_unknown(work, recordings, tmp_path):
    """Three games have events, and none has snapshots or a log."""
    for index, folder in enumerate(sorted((recordings / "ab-base").iterdir())[:5]):
        left_out = shutil.ignore_patterns("logs", "artifacts", *(["events*"] if index > 2 else []))
        shutil.copytree(folder, tmp_path / "in" / folder.name, ignore=left_out)
    counting = "SELECT episode, slot, 1 AS value FROM {}".format
    declare(
        work,
        results={"query": counting("(FROM seats) JOIN episodes USING (episode) WHERE winner NOT NULL")},
        table={"query": counting("tasks")},
        column={"sql": "coalesce(killed, false)"},
        ending={"query": counting("seats JOIN episodes USING (episode) WHERE ended_by = 'tasks_done'")},
        snapshots={"query": counting("vents")},
        log={"query": counting("log")},
    )
    figures = work.report("batch", tmp_path / "in")["policies"][OLD]
    measured = {
        key: sum(figures[role]["metrics"][key]["episodes"] for role in ("crew", "imposter"))
        for key in ("results", "table", "column", "ending", "snapshots", "log")
    }
    assert measured == {"results": 5, "table": 3, "column": 3, "ending": 3, "snapshots": 0, "log": 0}
    assert "No seat has snapshots, which the metric snapshots needs." in work.last.err


def test_a_query_reaches_no_file_and_changes_nothing(tmp_path):
    secret, written = tmp_path / "secret.csv", tmp_path / "written.csv"
    secret.write_text("31337\n")
    plain = "SELECT episode, slot, 1 AS value FROM seats"
    said = {
        f"SELECT episode, slot, length(content) AS value FROM seats, read_text('{secret}')": "disabled",
        f"{plain} WHERE tasks IN (FROM '{secret}')": "disabled",
        f"{plain}, glob('{tmp_path}/*')": "disabled",
        f"WITH saved AS (COPY seats TO '{written}') {plain}": "failed",
        f"WITH gone AS (DELETE FROM seats RETURNING *) {plain}": "failed",
        f"{plain}, enable_logging(storage = 'file', storage_path = '{written}')": "failed",
        f"{plain}; COPY seats TO '{written}'": "one SELECT",
        f"LOAD '{tmp_path}/own.duckdb_extension'": "one SELECT",
        f"EXPLAIN ANALYZE COPY seats TO '{written}'": "one SELECT",
        "SET threads = 2": "one SELECT",
        "SELECT episode, slot, length(getenv('HOME')) AS value FROM seats": "getenv",
    }
    for (text, expected), refusal in zip(said.items(), refusals(*({"query": text} for text in said)), strict=True):
        assert expected in str(refusal), text
        assert "31337" not in refusal
    assert not written.exists()


def test_bad_sql_gets_duckdbs_message():
    said = [
        ({"sql": "task >= 7"}, 'its sql failed. Binder Error: Referenced column "task" not found'),
        ({"sql": "tasks", "per": "tasks >="}, "its per failed. Parser Error"),
        ({"sql": "sum(tasks)"}, "GROUP BY"),
        ({"sql": "policy"}, "gives VARCHAR as its value"),
        ({"sql": "tasks, kills"}, "must be a number or a condition"),
        ({"query": "SELECT episode, voter_slot, 1 FROM votes"}, "its query lacks slot and value"),
        ({"query": "SELECT episode, slot, 1 AS value, event AS tick FROM log"}, "gives VARCHAR as its tick"),
        ({"query": "SELECT episode, slot, 1 AS value FROM vote"}, 'Did you mean "votes"'),
    ]
    for (_, expected), refusal in zip(said, refusals(*(declaration for declaration, _ in said)), strict=True):
        assert expected in str(refusal)


def test_the_usual_forms_of_sql_are_allowed():
    allowed = [
        "tasks BETWEEN 1 AND 2 AND NOT won OR fate IS NULL",
        "CASE role WHEN 'crew' THEN tasks ELSE kills END",
        "won::INT + CAST(tasks AS DOUBLE) + TRY_CAST(color AS INT) + kills::DECIMAL(8, 2) + score::FLOAT",
        "fate IN ('killed', 'ejected') AND color NOT IN ['red'] AND policy NOT ILIKE 'a%' AND won IS TRUE",
        '-seats.tasks // 2 % 3 ** 2 * "kills" + ifnull(skips, 0) + if(won, 1, 0) + greatest(1, nullif(tasks, 0))',
        "episode = 'x' AND team_tasks > quota",
        "EXISTS (FROM kills WHERE kills.episode = seats.episode AND killer_slot = slot)",
    ]
    assert refusals(*({"sql": sql} for sql in allowed)) == [None] * len(allowed)


def test_a_mistake_in_a_plan_is_told_with_its_file_line_and_metric(work, base, cand):
    work.run("init")
    plan = work.root / "plans" / "mine.yml"
    plan.parent.mkdir(exist_ok=True)
    plan.write_text("primary: win_rate\nmetrics:\n  early:\n    query: |\n      SELECT tik\n      FROM votes\n")
    play(base, 1, 0)
    play(cand, 1, 0, policy=NEW)
    said = 'mine.yml:3: The metric early cannot be used: its query failed. Binder Error: Referenced column "tik"'
    assert said in work.run("ab", base, cand, "--plan", plan, status=2).err
    checked = work.run("check", status=None)
    assert checked.status
    assert said in checked.out + checked.err


@pytest.mark.parametrize("case", NEVER_ENDS)
def test_one_that_runs_away_is_stopped(work, batch, monkeypatch, case):
    monkeypatch.setattr(limits, "SQL_SECONDS", 1)
    declare(work, endless=NEVER_ENDS[case])
    play(batch, 1, 0)
    before = work.files()
    said = work.run("batch", batch, status=2).err
    assert re.search("mkdocs.yml: The metric endless cannot be used: its (sql|query) was stopped at the limit", said)
    assert work.files() == before


def test_a_file_named_like_a_library_is_not_run(work, batch):
    declare(work, done={"sql": "tasks"})
    (work.root / "duckdb.py").write_text("open('was-run', 'w')")
    play(batch, 1, 0)
    work.run("batch", batch)
    assert not (work.root / "was-run").exists()


@pytest.mark.parametrize(
    ("metric", "said"),
    [
        ({"sql": "tasks", "per": "-1"}, "a negative denominator"),
        ({"sql": "1e200"}, "outside the limit"),
        ({"sql": "tasks", "kind": "rate"}, "declared a rate"),
        ({"sql": "tasks", "log_event": "flee"}, "has both"),
        ({"per": "tasks"}, "needs query, sql or log_event"),
        ({"query": "SELECT episode, slot, 1 AS value, 1 AS per FROM seats", "per": "tasks"}, "two denominators"),
        ({"query": "SELECT policy AS episode, slot, 1 AS value FROM seats"}, "no episode's identity"),
    ],
)
def test_a_formula_that_cannot_hold_is_refused(work, batch, metric, said):
    declare(work, mine=metric)
    play(batch, 1, 0)
    assert said in work.run("batch", batch, status=2).err


def test_a_missing_space_does_not_drop_a_denominator(work):
    (work.root / "mkdocs.yml").write_text("extra: {crewrift: {metrics: {mine: {sql: kills, per:tasks}}}}")
    assert "per:tasks" in work.run("check", status=2).err
