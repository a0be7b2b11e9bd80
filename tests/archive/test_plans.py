"""Reading a plan: whatever way it is typed gives the same rules, and any mistake is an error with its line."""

import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from generator.archive.layout import Archive
from generator.archive.plans.reading import parse_plan, read_plan
from generator.errors import BadFile
from generator.experiment.plans.schema import Bounds, Plan
from generator.measures.declared import Declared
from tests.reports.cases import declare
from tests.support.recordings import PROJECT

TEXT = """\
hypothesis: Hunting sooner wins more kills.
episodes: 1000
primary: [kills_mean, win_rate:imposter]
guards:
  ejected_rate:imposter: {max_rise: 0.15}
  vote_accuracy: {at_least: 60%}
  misejections_mean: {max_ratio: 1.5}
mechanism:
  passed_up_share: {moves: down}
  flees: {at_least: 0.5}
metrics:
  flees: {log_event: domain.post_kill_flee, role: imposter}
"""
RULES = Plan(
    name="plans/hunt.yml",
    hypothesis="Hunting sooner wins more kills.",
    episodes=1000,
    primary=["kills_mean", "win_rate:imposter"],
    guards={
        "ejected_rate:imposter": Bounds(max_rise=0.15),
        "vote_accuracy": Bounds(at_least=0.6),
        "misejections_mean": Bounds(max_ratio=1.5),
    },
    mechanism={"passed_up_share": Bounds(moves="down"), "flees": Bounds(at_least=0.5)},
    metrics={"flees": Declared(log_event="domain.post_kill_flee", role="imposter")},
)


def save(work, text, name="hunt.yml"):
    path = work.root / "plans" / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def read(work, text):
    return read_plan(Archive.locate(work.root), save(work, text))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", "  \n\n"),
        ("hypothesis", "\ufeffhypothesis"),
        ("hypothesis", "---\n# Why\nhypothesis"),
        ("imposter}\n", "imposter}\n---\n"),
        (": ", ":\t"),
        (" ", "\u00a0"),
        ("1000", "1,000"),
        ("60%", "60 %"),
        ("60%", "'60\u00a0%'"),
        ("60%", ".6"),
        ("0.15", "15%"),
        ("0.15", "15 points"),
        ("0.15", "+15pp"),
        ("1.5", "1.5x"),
        ("1.5", "1.5 ×"),
        ("down", "Down"),
        ("[kills_mean, win_rate:imposter]", "kills_mean, win_rate:imposter"),
        ("[kills_mean, win_rate:imposter]", "\n- kills_mean\n- win_rate: imposter"),
        ("win_rate:imposter", "win_rate: imposter"),
        ("ejected_rate:imposter", "'ejected_rate: imposter'"),
        (" {at_least: 60%}", "\n    at_least: 60%"),
        ("{at_least: 60%}", "{<<: {at_least: 10%}, at_least: 60%}"),
        ("\n  ", "\n  - "),
    ],
)
def test_a_plan_is_read_alike_however_it_is_typed(work, old, new):
    assert replace(read(work, TEXT.replace(old, new)), text="") == RULES


def test_line_ends_and_a_byte_order_mark_do_not_reach_the_stored_text(work):
    assert read(work, "\ufeff" + TEXT.replace("\n", "\r\n")).text == TEXT


def test_one_primary_needs_no_list(work):
    assert read(work, "primary: kills_mean\nguards:\n").primary == ["kills_mean"]


@pytest.mark.parametrize(
    ("old", "new", "line", "said"),
    [
        ("guards", "gaurds", 4, "Did you mean guards?"),
        ("vote_accuracy", "vote_acuracy", 6, "Did you mean vote_accuracy?"),
        ("  flees: {at", "  flee: {at", 10, "Did you mean flees?"),
        ("kills_mean", "Kills_Mean", 3, "Did you mean kills_mean?"),
        ("ejected_rate:imposter", "ejected_rate:impostor", 5, "Did you mean ejected_rate:imposter?"),
        ("ejected_rate:imposter", "ejected_rate imposter", 5, "Did you mean ejected_rate:imposter?"),
        ("ejected_rate:imposter", "ejected_rate: imposter", 5, "write a role with no space"),
        ("ejected_rate:imposter: {max_rise: 0.15}", "ejected_rate: {imposter: {max_rise: 0.15}}", 5, "Write the role"),
        ("vote_accuracy", "vote_accuracy:imposter", 6, "applies to crew"),
        ("max_rise", "max_raise", 5, "Did you mean max_rise?"),
        ("max_rise: ", "max_rise:", 5, "a space after its colon"),
        ("0.15", "0,15", 5, "with a point"),
        ("0.15", "-0.15", 5, "without a minus"),
        ("0.15", "1", 5, "Did you mean 1%?"),
        ("0.15", "1.5x", 5, "max_ratio"),
        ("0.15", "0.15, max_rise: 0.9", 5, "twice"),
        ("60%", "60", 6, "Did you mean 60%?"),
        ("60%", "160%", 6, "from 0% to 100%"),
        ("60%", ".nan", 6, "not a number"),
        ("60%", "true", 6, "not a number"),
        ("60%", "[60%]", 6, "a single value"),
        ("60%", "", 6, "no value"),
        ("60%", "60%, at_most: 50%", 6, "can never pass"),
        ("{at_least: 60%}", "{}", 6, "no bound"),
        ("{at_least: 60%}", "", 6, "no bound"),
        ("{at_least: 60%}", "60%", 6, "must have keys and values"),
        ("{max_ratio: 1.5}", "{max_rise: 50%}", 7, "a mean, not a rate"),
        ("{max_ratio: 1.5}", "{max_ratio: 50%}", 7, "candidate's value over the baseline's"),
        ("0.5}", "50%}", 10, "a mean, not a rate"),
        ("misejections_mean", "vote_accuracy", 7, "twice; the first is on line 6"),
        ("misejections_mean", "'ejected_rate: imposter'", 7, "twice"),
        ("mechanism", "guards", 8, "twice; the first is on line 4"),
        ("mechanism", "  mechanism", 8, "Check its indentation"),
        ("mechanism", "---\nmechanism", 9, "after a `---` line"),
        ("  vote_accuracy", "\tvote_accuracy", 6, "not tabs"),
        ("down", "dwon", 9, "Did you mean down?"),
        ("1000", "eighty", 2, "a whole number"),
        ("1000", "0", 2, "a whole number"),
        ("1000", "1.000", 2, "a whole number"),
        ("kills_mean", "flees", 3, "no better side"),
        ("kills_mean", "chats_mean", 3, "no better side"),
        ("kills_mean", "win_rate", 3, "a primary twice"),
        ("log_event", "log_events", 12, "Did you mean log_event?"),
        ("role: imposter", "role: impostor", 12, "Did you mean imposter?"),
        ("log_event: domain.post_kill_flee", "sql: least(kills, 2)", 12, "put quotes around text"),
        ("role: imposter", "sql: kills", 12, "has both"),
        ("  flees: {log", "  kills_mean: {log", 12, "is built in"),
        ("{moves: down}", "&loop {<<: *loop}", 9, "holds itself"),
        ("{moves: down}", "[" * 40 + "]" * 40, 9, "past the limit"),
        (TEXT, f"```yaml\n{TEXT}```\n", 1, "remove the ``` lines"),
        (TEXT, "# nothing\n", 1, "is empty"),
        (TEXT, "kills_mean\n", 1, "must have keys and values"),
    ],
)
def test_a_mistake_is_an_error_with_its_line(work, old, new, line, said):
    with pytest.raises(BadFile) as caught:
        read(work, TEXT.replace(old, new))
    assert (caught.value.line, said in caught.value.problem) == (line, True), caught.value


@given(st.integers(TEXT.index("guards"), TEXT.index("metrics") - 1), st.sampled_from(["", *"x_ :,{}\t\n-"]))
def test_no_slip_of_one_key_silently_drops_a_check(place, typed):
    try:
        plan = parse_plan(TEXT[:place] + typed + TEXT[place + 1 :], PROJECT / "hunt.yml", {})
    except BadFile:
        return
    assert (plan.guards.keys(), plan.mechanism.keys()) == (RULES.guards.keys(), RULES.mechanism.keys())


def test_a_direction_lets_any_metric_be_a_primary(work):
    declare(work, follows={"direction": "lower"})
    plan = read(work, "primary: [chats_mean, follows]\nmetrics: {chats_mean: {direction: higher}}")
    assert plan.primary == ["chats_mean", "follows"]


def test_check_annotates_each_faulty_plan(work):
    declare(work, done={"sql": "tasks >= 7"}, shared={"sql": "taks"})
    save(work, (PROJECT / "sample/plan.yml").read_bytes(), "good.yml")
    save(work, TEXT.replace("max_rise", "max_raise"), "misspelt.yaml")
    save(work, "primary: kills_mean\nmetrics:\n  mine: {sql: tasks >}\n", "subquery.yml")
    save(work, "guards:\n  own: {at_most: 60}\nmetrics:\n  own: {sql: won}\n", "percent.yml")
    save(work, TEXT.encode("utf-16"), "utf16.yml")
    out = work.run("check", status=1, env={"GITHUB_ACTIONS": "true"}).out
    assert "::error file=plans/misspelt.yaml,line=5::There is no bound `max_raise`. Did you mean max_rise?" in out
    assert "::error file=plans/subquery.yml,line=3::The metric mine cannot be used: its sql failed. Parser Error" in out
    assert "::error file=plans/percent.yml,line=2::own has `at_most: 60`." in out
    assert "::error file=plans/utf16.yml,line=1::is not UTF-8" in out
    assert "::error file=mkdocs.yml,line=1::The metric shared cannot be used: its sql failed. Binder Error" in out
    assert "Checked 0 reports and 5 plans: 5 errors" in out


@pytest.mark.parametrize(("plan", "unwanted"), [(None, {"numpy", "scipy", "duckdb"}), (TEXT, {"duckdb"})])
def test_check_loads_no_library_that_it_does_not_need(work, plan, unwanted):
    work.run("init")
    if plan:
        save(work, plan)
    script = (
        "import sys; from generator.cli.main import cli; cli(['check'], standalone_mode=False); print(*sys.modules)"
    )
    loaded = work.spawn(sys.executable, "-c", script).out
    assert unwanted & set(loaded.split()) == set()
