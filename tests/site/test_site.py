"""The built site in a real browser, under a sub-path."""

import csv
import re

import pytest

from tests.support.browser import CHARTS_DRAWN
from tests.support.cli import Workplace
from tests.support.games import RIVALS, game
from tests.support.player import Player
from tests.support.recordings import truths
from tests.support.serving import static_site

REASON = "Dawdled beside the reactor for ages."


@pytest.fixture(scope="module")
def site(recordings, tmp_path_factory):
    work = Workplace(tmp_path_factory.mktemp("site") / "archive")
    work.league = work.report("batch", recordings / "league", "--name", "league", "--max-pages", 15)
    work.run("ab", recordings / "ab-base", recordings / "ab-cand", "--name", "hunt", "--target", "kills_mean")
    work.old = work.report("batch", recordings / "league-win01", "--name", "old", "--max-pages", 2)
    near_miss = game(work.root / "near", policies=("crewborg:v700", *RIVALS), name="near-miss")
    (work.root / "words.yml").write_text(f"{near_miss.name}: The crew lost, and nearly won nothing.\n")
    work.run("batch", "near", "--name", "zz-near", "--reasons", "words.yml")
    work.annotated = work.league["flagged"][0]
    reasons = work.reasons(work.league)
    key = f'"{work.annotated["episode_dir"]}": |-\n'
    reasons.write_text(reasons.read_text().replace(key, f"{key}  {REASON}\n"))
    config = work.root / "mkdocs.yml"
    config.write_text(config.read_text() + "repo_url: https://github.com/example/reports\n")
    work.spawn("mkdocs", "build", "--strict")
    with static_site(work.root / "site") as work.address:
        yield work


def episode(record, index=0):
    return f"batches/{record['name']}/{record['flagged'][index]['episode_dir']}/"


@pytest.mark.parametrize(("width", "scheme"), [(375, "light"), (768, "dark"), (1280, "light")])
def test_every_kind_of_page_draws_its_charts_within_the_window(site, visit, width, scheme):
    visitor = visit(viewport={"width": width, "height": 800}, color_scheme=scheme)
    charted = ["batches/league/", "ab/hunt/", episode(site.league), episode(site.old), "policies/crewborg/"]
    for path in ["", "batches/", "ab/", "policies/", "report-assets/glossary/", *charted]:
        page = visitor.open(site.address + path)
        page.eval_on_selector_all("details", "all => all.forEach(fold => fold.open = true)")
        page.wait_for_function(CHARTS_DRAWN)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        assert page.locator("h1").count() == 1, path
        marks = page.eval_on_selector_all(
            "figure.chart", "all => all.map(f => f.querySelectorAll('.role-mark > *').length)"
        )
        assert all(marks), path
        assert bool(marks) == (path in charted), path


def test_charts_follow_the_colour_scheme(site, visit):
    page = visit(color_scheme="light").open(site.address + "policies/crewborg/")
    ink = "getComputedStyle(document.querySelector('.role-axis-label text')).fill"
    assert page.evaluate(ink) == "rgb(17, 24, 39)"
    page.click("label[title='Switch to the dark scheme']")
    page.wait_for_function(f"{ink} === 'rgb(236, 231, 218)'")


def test_the_policy_table_sorts_and_marks_the_subject(site, visit):
    table = visit().open(site.address + "batches/league/").locator("table", has_text="Kills/g").first
    kills = {
        label: policy["imposter"]["metrics"]["kills_mean"]["value"] for label, policy in site.league["policies"].items()
    }
    for descending in (True, False):
        table.get_by_role("button", name="Kills/g").click()
        shown = [round(kills[label], 2) for label in table.locator("td:first-child").all_inner_texts()]
        assert shown == sorted((round(value, 2) for value in kills.values()), reverse=descending)
    assert table.locator("td strong").all_inner_texts() == ["crewborg:v70"]


def test_the_heat_map_switches_role_and_gives_counts_on_hover(site, visit, recordings):
    def played(truth, policy, role):
        return any((seat["policy"], seat["role"]) == (policy, role) for seat in truth["seats"])

    met = [
        truth["outcome"] == "imposter"
        for truth in truths(recordings, "league").values()
        if truth["expand_exit_status"] == 0
        and played(truth, "crewborg:v70", "imposter")
        and played(truth, "sleuth:v5", "crew")
    ]
    page = visit().open(site.address + "batches/league/")
    figure = page.locator("figure.chart", has=page.locator("input[type=radio]"))
    figure.get_by_label("As imposter").check()
    cells = figure.locator(".role-mark.mark-rect > path")
    find = (
        "all => all.findIndex(c => c.__data__.datum.name == 'crewborg:v70' && c.__data__.datum.opponent == 'sleuth:v5')"
    )
    cells.nth(cells.evaluate_all(find)).hover(force=True)
    tip = page.locator("#vg-tooltip-element").inner_text()
    assert tip.startswith(f"crewborg:v70 as imposter won {sum(met)} of {len(met)} games against sleuth:v5")


def test_the_room_map_shows_who_was_alive_and_the_bodies(site, visit, recordings):
    for record, recorded in ((site.league, "league"), (site.old, "league-win01")):  # with a map, and without
        truth = truths(recordings, recorded)[record["flagged"][0]["episode_dir"]]
        first_kill = min(seat["tick"] for seat in truth["seats"] if seat["fate"] == "killed")
        player = Player(visit().open(site.address + episode(record)))
        for tick, bodies in ((truth["playing_start_tick"], 0), (first_kill, 1)):
            player.go_to(tick)
            alive = [str(seat["slot"]) for seat in truth["seats"] if seat.get("tick", tick + 1) > tick]
            assert sorted(player.figure.locator(".map .player:visible").all_text_contents()) == alive
            assert player.figure.locator(".map .body").count() == bodies
        player.button("Previous moment").click()
        assert player.tick < first_kill


def test_search_ranks_a_policy_above_its_longer_namesake(site, visit):
    results = visit().search(site.address, "crewborg:v70")
    near_misses = [index for index, path in enumerate(results) if "zz-near" in path]
    assert results[0].startswith("policies/crewborg/")
    assert {"batches/league/", "ab/hunt/", "batches/old/"} == set(results[1:4])
    assert near_misses == [len(results) - 2, len(results) - 1]


def test_search_finds_an_episode_by_its_whole_or_short_id_or_its_reason(site, visit):
    visitor, id = visit(), site.annotated["episode_id"]
    for query in (id, id[:8], site.annotated["episode_dir"], "dawdled reactor"):
        assert visitor.search(site.address, query)[0] == episode(site.league), query
    pageless = site.league["flagged"][-1]
    found = visitor.search(site.address, pageless["episode_id"])
    assert found == [f"batches/league/#episode-{pageless['episode_dir']}"]


def test_search_for_a_flag_passes_over_pages_that_only_have_its_words(site, visit):
    results = visit().search(site.address, "crew_lost_nearly_won")
    flagged = {
        episode(site.league, n)
        for n, f in enumerate(site.league["flagged"])
        if "crew_lost_nearly_won" in f["flags"] and f.get("page")
    }
    assert flagged
    assert flagged <= set(results)
    assert not [path for path in results if "zz-near" in path]


def test_an_index_filters_by_policy_flag_and_decision(site, visit):
    visitor = visit()
    page = visitor.open(site.address + "batches/")
    shown = page.locator("tbody tr:visible td:first-child")
    assert shown.count() == 3
    page.select_option("select[name=policy]", "crewborg:v700")
    assert shown.all_inner_texts() == ["crewborg:v700 in near"]
    page.select_option("select[name=flag]", "operational_failure")
    assert shown.count() == 0
    page = visitor.open(site.address + "ab/?decision=better")
    assert page.input_value("select[name=decision]") == "better"
    assert shown.all_inner_texts() == ["crewborg:v71 against crewborg:v70, on kills_mean"]


def test_a_report_offers_its_record_its_table_and_an_edit_link(site, visit):
    page = visit().open(site.address + "batches/league/")
    record, table = (
        page.get_by_role("link", name=name, exact=True).evaluate("a => a.href") for name in ("record", "table")
    )
    assert page.request.get(record).json()["name"] == "league"
    rows = {
        row["policy"]: row for row in csv.DictReader(page.request.get(table).body().decode("utf-8-sig").splitlines())
    }
    assert (rows["crewborg:v70"]["crew_wins"], rows["crewborg:v70"]["crew_seats"]) == ("34", "75")
    edit = page.locator("li", has_text=REASON).get_by_role("link", name="edit")
    assert edit.get_attribute("href") == "https://github.com/example/reports/edit/main/reasons/league.yml"


def test_an_episode_page_leads_to_its_neighbours_and_its_report(site, visit):
    page = visit().open(site.address + episode(site.league))
    page.get_by_role("link", name=re.compile("›$")).click()
    page.get_by_role("link", name=f"‹ {site.annotated['episode_dir']}").click()
    assert REASON in page.inner_text("article")
    page.get_by_role("link", name="Back to the report").click()
    assert page.inner_text("h1") == "crewborg:v70 in league"
