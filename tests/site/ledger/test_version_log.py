"""The version log, and the person's verdict wherever the tool's decision is shown."""

import json
from itertools import pairwise

import pytest

from tests.archive.helpers import append
from tests.site.ledger.pages import chart, log, play, rows, text_of
from tests.support.games import SUBJECT
from tests.support.serving import static_site

NEW = "crewborg:v71"
VERDICT = "Do NOT ship: it <wins> | only by luck."


@pytest.fixture
def run(work, tmp_path):
    """A `better` run, with a verdict against it."""
    arms = play(tmp_path / "base", SUBJECT, 30, wins=3), play(tmp_path / "cand", NEW, 30, wins=27)
    record = work.report("ab", *arms, "--name", "run", "--verdict", VERDICT)
    assert record["decision"] == "better"
    return record


def test_better_never_stands_without_the_verdict(work, run):
    work.run("render")
    for page in ("index", "ab/index", "policies/crewborg"):
        assert f"Verdict: {VERDICT}" in text_of(work, page), page
    [line] = [line for line in work.run("list").out.splitlines() if "better" in line]
    assert "Do NOT ship" in line
    [item] = json.loads(work.run("list", "--json", "-").out)
    assert (item["verdict"], item["verdict_outdated"], item["winner"]) == (VERDICT, False, NEW)


def test_a_verdict_is_marked_once_the_decision_has_turned(work, run, tmp_path):
    work.run("ab", play(tmp_path / "base", SUBJECT, 24, wins=24), play(tmp_path / "cand", NEW, 24))
    work.run("render")
    for page in ("index", "ab/index", "policies/crewborg"):
        assert "Verdict, outdated (written under “better”): Do NOT" in text_of(work, page), page
    assert "Outdated (written under better): Do NOT" in work.run("list").out
    assert json.loads(work.run("list", "--json", "-").out)[0]["verdict_outdated"]


def test_a_verdict_on_a_batch_is_shown_too(work, tmp_path):
    append(work.reasons(work.report("batch", play(tmp_path / "day", SUBJECT, 2))), "verdict: Retire it.\n")
    work.run("render")
    assert (
        log(work)[SUBJECT]["Decision and verdict"] == rows(work, "batches/index")[0]["Verdict"] == "Verdict: Retire it."
    )


def test_each_arm_of_a_sweep_has_its_own_decision_and_a_probe_stands_under_its_baseline(work, tmp_path):
    wins = {SUBJECT: 15, NEW: 30, "crewborg:v72": 0, "probe:v1": 15}
    arms = [play(tmp_path / f"arm{n}", policy, 30, won) for n, (policy, won) in enumerate(wins.items())]
    (tmp_path / "plan.yml").write_text("hypothesis: Tasks first wins more.\nprimary: [win_rate:crew]\n")
    work.run("ab", *arms, "--plan", tmp_path / "plan.yml")
    work.run("render")
    assert [(label, row["Decision and verdict"], row["Hypothesis"]) for label, row in log(work).items()] == [
        (
            "crewborg:v72",
            "worse against v70, in a sweep of 3 that v71 won Got worse: win_rate as crew.",
            "Tasks first wins more.",
        ),
        (NEW, "better against v70, the winner of 3", "Tasks first wins more."),
        (SUBJECT, "the baseline", "–"),
        ("↳ [probe:v1]", "noise against v70, in a sweep of 3 that v71 won", "Tasks first wins more."),
    ]
    assert log(work, "probe")["probe:v1"]["Decision and verdict"].startswith(f"noise against {SUBJECT}")
    assert rows(work, "ab/index")[0]["Decision and verdict"] == f"better {NEW} wins"


def test_a_version_that_was_judged_twice_has_its_latest_run_first(work, run, tmp_path):
    work.run("ab", tmp_path / "base", play(tmp_path / "again", NEW, 30, wins=3, day=3), "--name", "again")
    work.run("render")
    assert log(work)[NEW]["Decision and verdict"] == "noise (stale) against v70"
    assert log(work)[f"↳ {NEW}"]["Decision and verdict"].startswith("better against v70 Verdict: Do NOT ship")


@pytest.mark.parametrize("names", [("a", "b"), ("b", "a")])
def test_of_two_runs_on_the_same_games_the_one_judged_later_leads(work, tmp_path, names):
    arms = play(tmp_path / "base", SUBJECT, 30, wins=3), play(tmp_path / "cand", NEW, 30, wins=27)
    first, second = names
    work.run("ab", *arms, "--name", first)
    work.run("ab", *arms, "--name", second, "--planned", 200)
    work.run("ab", *arms, "--name", first)  # which decides nothing new
    work.run("render")
    assert "interim" in log(work)[NEW]["Decision and verdict"]
    assert "interim" not in log(work)[f"↳ {NEW}"]["Decision and verdict"]
    assert [item["name"] for item in json.loads(work.run("list", "--json", "-").out)] == [second, first]


def test_no_arm_of_an_unfinished_sweep_is_plainly_better(work, tmp_path):
    arms = [(SUBJECT, 30, 3), (NEW, 30, 30), ("crewborg:v72", 12, 2)]
    work.run("ab", *(play(tmp_path / f"arm{n}", *arm) for n, arm in enumerate(arms)), "--planned", 30)
    work.run("render")
    assert log(work)[NEW]["Decision and verdict"].startswith("better (interim) against v70, in a sweep of 2 with no")
    assert 'class="good"' not in (work.root / "content" / "policies" / "crewborg.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("together", [False, True], ids=["in two batches", "in one"])
def test_each_game_is_named_and_its_figures_stand_apart(work, tmp_path, together):
    for day, (name, wins) in enumerate((("crewrift", 8), ("crewrift_prime", 2))):
        play(tmp_path / "games" / name, SUBJECT, 10, wins, day, request={"coworld_name": name})
    for folder in [tmp_path / "games"] if together else (tmp_path / "games").iterdir():
        work.run("batch", folder)
    work.run("render")
    for name, wins in (("crewrift", "80% *8/10"), ("crewrift_prime", "20% *2/10")):
        [row] = rows(work, "policies/crewborg", f"### {name}\n")
        assert (row["Games"], row["Won as crew"][:9]) == ("10", wins)
    assert "10/20" not in text_of(work, "policies/crewborg") + text_of(work, "batches/index")
    assert "crewrift_prime" in text_of(work, "batches/index")


def test_an_earlier_look_is_shown_with_the_decision_that_followed_it(work, tmp_path):
    arms = play(tmp_path / "base", SUBJECT, 20, wins=8), play(tmp_path / "cand", NEW, 20, wins=10)
    work.run("ab", *arms, "--target", "win_rate:crew", "--name", "run")
    work.run("ab", play(arms[0], SUBJECT, 10, wins=1), play(arms[1], NEW, 10, wins=9), "--name", "run")
    work.run("render")
    look = "An earlier look: noise at 20 episodes per arm, on win_rate:crew."
    for cell in (log(work)[NEW]["Decision and verdict"], rows(work, "ab/index")[0]["Decision and verdict"]):
        assert ("second look" in cell, look in cell) == (True, True)
    assert look in work.run("list").out
    [earlier] = json.loads(work.run("list", "--json", "-").out)[0]["earlier_looks"]
    assert (earlier["policy"], earlier["episodes"], earlier["decision"]) == (NEW, 20, "noise")


def test_a_losing_arm_has_its_failed_guard_and_a_link_to_its_own_checks(work, tmp_path, visit):
    arms = [play(tmp_path / "base", SUBJECT, 30, 3), play(tmp_path / "good", NEW, 30, 27)]
    arms.append(play(tmp_path / "bad", "crewborg:v72", 30, 10))
    (tmp_path / "plan.yml").write_text("primary: [win_rate:crew]\nguards:\n  win_rate:crew: {at_least: 70%}\n")
    work.run("ab", *arms, "--plan", tmp_path / "plan.yml", "--name", "sweep")
    work.run("render")
    assert "Failed guard: win_rate:crew at_least 0.7." in log(work)["crewborg:v72"]["Decision and verdict"]
    assert "Failed" not in log(work)[NEW]["Decision and verdict"]
    [failed] = json.loads(work.run("list", "--json", "-").out)[0]["failed_checks"]
    assert (failed["policy"], failed["metric"], failed["firm"]) == ("crewborg:v72", "win_rate", True)
    work.spawn("mkdocs", "build", "--strict")
    with static_site(work.root / "site") as address:
        page = visit().open(f"{address}policies/crewborg/")
        page.locator("tr:has(#version-v72) a").click()
        page.locator("details[open] > summary", has_text="crewborg:v72 in detail").wait_for()


def test_a_mechanism_check_that_failed_is_named_beside_the_decision(work, tmp_path):
    arms = play(tmp_path / "base", SUBJECT, 30, 3), play(tmp_path / "cand", NEW, 30, 27)
    (tmp_path / "plan.yml").write_text("primary: [win_rate:crew]\nmechanism:\n  tasks_mean:crew: {at_least: 99}\n")
    work.run("ab", *arms, "--plan", tmp_path / "plan.yml", "--name", "run")
    work.run("render")
    for shown in (log(work)[NEW]["Decision and verdict"], work.run("list").out):
        assert "Not passed: tasks_mean:crew at_least 99." in shown


def test_the_home_page_leads_with_each_reports_own_finding(work, run, tmp_path):
    batch = work.report("batch", tmp_path / "cand")
    for record, folder in ((run, "ab"), (batch, "batches")):
        lead = text_of(work, f"{folder}/{record['name']}/index").partition(record["name"] + "\n")[2].split("\n\n")
        finding = next(paragraph.strip() for paragraph in lead if NEW in paragraph and "#" not in paragraph)
        assert finding in text_of(work, "index")


def test_a_long_history_draws_the_latest_report_of_every_version_first(work, tmp_path, monkeypatch):
    monkeypatch.setattr("generator.site.ledger.trend.MOST_POINTS", 3)
    for day, version in enumerate((9, 10, 10, 10)):
        work.run("batch", play(tmp_path / str(day), f"crewborg:v{version}", 1, day=day), "--policy", "crewborg")
    work.run("render")
    points = [(point["version"], point["date"][-2:]) for point in chart(work, "Win rate as crew")]
    assert points == [("v9", "01"), ("v10", "03"), ("v10", "04")]
    assert "are not drawn" in text_of(work, "policies/crewborg")


def test_in_a_browser_on_a_phone(work, run, tmp_path, visit):
    work.run("ab", tmp_path / "base", tmp_path / "cand", "--name", "unfinished", "--planned", "200")
    work.run("ab", tmp_path / "base", play(tmp_path / "late", NEW, 30, wins=27, day=5), "--name", "stale")
    work.spawn("mkdocs", "build", "--strict")
    visitor = visit(viewport={"width": 375, "height": 800})
    with static_site(work.root / "site") as address:
        for path in ("ab/", "policies/crewborg/"):
            page = visitor.open(address + path)
            box = page.locator(".judged", has_text="Do NOT ship").bounding_box()
            assert box["x"] + box["width"] <= 375 - 16, path

        points = page.locator(".role-mark.mark-symbol > path")
        boxes = [point.bounding_box() for point in points.all()]
        assert len(boxes) == 3
        assert all(a["x"] + a["width"] < b["x"] for a, b in pairwise(boxes))
        page.select_option(".chart select", label="Tasks per game as crew")
        page.wait_for_function("document.querySelector('.role-mark.mark-symbol > path').__data__.datum.value === 6")
        points.first.hover()
        assert page.text_content("#vg-tooltip-element").startswith(f"{SUBJECT}, 2026-09-01, 30 games: 6.00 (")

        page = visitor.open(address + "ab/?decision=better")
        assert page.locator("tbody tr:visible a").evaluate_all("all => all.map(a => a.href)") == [address + "ab/run/"]
        assert page.locator("select[name=decision] option").all_inner_texts() == ["any", "better", "interim", "stale"]


def test_the_glossary_has_the_words_that_pages_use(work, run):
    words = "interim stale harm unchecked overload behaviour finding primary guard mechanism firm narrowly untested"
    terms = [line.split("|")[1].lower() for line in text_of(work, "report-assets/glossary").splitlines() if "|" in line]
    assert [
        word
        for word in [*words.split(), "sweep", "winner", "roster", "parity", "second look", "stage"]
        if word not in " ".join(terms)
    ] == []
    behaviours = rows(work, "report-assets/glossary", "## Behaviours")
    assert {(row["Needs"], row["In A/B"]) for row in behaviours} == {
        ("events", "behaviour"),
        ("snapshots", "behaviour"),
    }
