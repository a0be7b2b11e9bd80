"""Metrics that users write as SQL over one seat, and what such an expression may not do."""

import duckdb
import pytest

from generator import limits
from generator.measures.database import Database
from generator.measures.expressions.rules import FUNCTIONS
from generator.measures.expressions.sandbox import Expression, evaluate
from generator.measures.expressions.worker import locked_down
from generator.measures.seats import Seats
from generator.model.tabulating import tabulate
from tests.reports.cases import NEW, OLD, column, declare, delta, play
from tests.support.recordings import PROJECT

NEVER_ENDS = f"{'nullif(' * 60}tasks{', 1)' * 60}"
"""Planning it takes 2 ** 60 steps, because each nullif repeats its first argument."""


def outcomes(*texts):
    return list(evaluate([Expression(text, None) for text in texts], tabulate([])).values())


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


def test_only_a_plain_expression_is_run(tmp_path):
    secret, written = tmp_path / "secret.csv", tmp_path / "written.csv"
    secret.write_text("31337\n")
    refusals = {
        f"(SELECT length(content) FROM read_text('{secret}'))": "a subquery",
        f"tasks IN (FROM '{secret}')": "a subquery",
        "EXISTS (SELECT 1)": "a subquery",
        "(WITH RECURSIVE n AS (SELECT 1 AS i UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n)": "a subquery",
        f"length(read_text('{secret}'))": "calls read_text()",
        f"column0 FROM read_csv('{secret}')": "more than one expression",
        f"1) END FROM read_csv('{secret}') --": "not valid SQL",
        f"1; COPY seats TO '{written}'": "a second statement",
        f"1; LOAD '{tmp_path}/own.duckdb_extension'": "a second statement",
        "LOAD json": "is a statement",
        "1; SELECT 2": "a second statement",
        "1 UNION SELECT 2": "more than one expression",
        "tasks WHERE won": "more than one expression",
        "DISTINCT tasks": "more than one expression",
        "tasks, kills": "more than one expression",
        "tasks kills": "more than one expression",
        "sum(tasks)": "the aggregate sum()",
        "count(*)": "the aggregate count()",
        "tasks.stddev()": "which a metric may not",
        "lag(tasks) OVER ()": "a window function",
        "COLUMNS('tasks')": "COLUMNS",
        "CASE WHEN won THEN abs(random()) END": "calls random()",
        "current_date IS NULL": "no column of seats",
        "'now'::TIMESTAMP IS NULL": "casts to TIMESTAMP",
        "length(getenv('HOME'))": "calls getenv()",
        "length(repeat('x', 10000000000))": "calls repeat()",
        "length(range(10000000000))": "calls range()",
        "unnest([1, 2])": "calls unnest()",
        "$1": "PARAMETER",
        "task >= 7": "Did you mean tasks?",
        "tasks >=": "not valid SQL",
        "policy": "gives VARCHAR",
        "[tasks]": "gives BIGINT[]",
        "tasks + policy": "cannot be worked out",
        "1" + " + 1" * 500: "longer than the limit",
    }
    for (text, said), outcome in zip(refusals.items(), outcomes(*refusals), strict=True):
        assert said in str(outcome), text
        assert "31337" not in str(outcome)
    assert not written.exists()


def test_the_usual_forms_of_sql_are_allowed():
    allowed = [
        "tasks BETWEEN 1 AND 2 AND NOT won OR fate IS NULL",
        "CASE role WHEN 'crew' THEN tasks ELSE kills END",
        "won::INT + CAST(tasks AS DOUBLE) + TRY_CAST(color AS INT) + kills::DECIMAL(8, 2) + score::FLOAT",
        "fate IN ('killed', 'ejected') AND color NOT IN ['red'] AND policy NOT ILIKE 'a%' AND won IS TRUE",
        '-seats.tasks // 2 % 3 ** 2 * "kills" + ifnull(skips, 0) + if(won, 1, 0) + greatest(1, nullif(tasks, 0))',
        "episode = 'x' AND team_tasks > quota",
    ]
    assert [outcome for outcome in outcomes(*allowed) if isinstance(outcome, str)] == []


def test_the_connection_reaches_no_file_even_without_the_rules(tmp_path):
    (tmp_path / "secret.csv").write_text("1\n")
    connection = locked_down(Database(Seats(tabulate([]))))
    for sql in (f"FROM '{tmp_path}/secret.csv'", f"LOAD '{tmp_path}/own.duckdb_extension'", "SET threads = 2"):
        with pytest.raises(duckdb.Error, match=r"disabled|locked"):
            connection.execute(sql)


def test_one_that_never_ends_is_stopped(work, batch, monkeypatch):
    monkeypatch.setattr(limits, "SQL_SECONDS", 1)
    declare(work, endless={"sql": NEVER_ENDS})
    play(batch, 1, 0)
    before = work.files()
    said = work.run("batch", batch, status=2).err
    assert "mkdocs.yml: The metric endless is refused: its sql was stopped at the limit" in said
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
        ({"per": "tasks"}, "needs sql or log_event"),
    ],
)
def test_a_formula_that_cannot_hold_is_refused(work, batch, metric, said):
    declare(work, mine=metric)
    play(batch, 1, 0)
    assert said in work.run("batch", batch, status=2).err


def test_a_missing_space_does_not_drop_a_denominator(work):
    (work.root / "mkdocs.yml").write_text("extra: {crewrift: {metrics: {mine: {sql: kills, per:tasks}}}}")
    assert "per:tasks" in work.run("check", status=2).err


def test_the_manual_lists_every_function():
    manual = (PROJECT / "docs/own-metrics.md").read_text(encoding="utf-8")
    assert [name for name in FUNCTIONS if f"`{name}`" not in manual] == []
