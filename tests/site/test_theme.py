"""What the theme's shared pieces and scripts do in a real browser."""

import re

import pytest

from generator.rendering.templates import Templates
from tests.support.browser import CHARTS_DRAWN
from tests.support.cli import Workplace
from tests.support.games import game
from tests.support.player import LEAD_IN, Player, in_view
from tests.support.recordings import truths
from tests.support.serving import static_site

PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True, "is_mobile": True}
LONG_NAMES = [
    f"crewborg-experiment-{kind}-with-a-very-long-tail:v{n}" for kind in ("hunt", "hide") for n in (70, 71, 170, 171)
]
PIECES = """\
{% import "shared/parts.md.j2" as parts %}
# Pieces

{{ parts.contents() }}

## Wins & losses: {{ "a_b <é>" }}

| Policy | Rate | Kills a game | Tasks a game | Votes a game | Skips a game | Verdict |
|---|--:|--:|--:|--:|--:|---|
{% for name, rate in (("b", 0.501), ("none", none), ("c", 0.504), ("a", 0.496)) %}
| {{ name }} | {{ parts.figure(rate, "50%", "bad" if name == "a") }} | 1.00 | 2.00 | 3.00 | 4.00 | within noise |
{% endfor %}

[Go inside](#inside)

{% call parts.fold("Reference") %}
### Inside

| Folded | Table |
|---|---|
| one | two |

{{ chart | safe }}
{% endcall %}

## Wins & losses: {{ "a_b <é>" }}

{% for _ in range(40) %}
Filler.

{% endfor %}
[Leave]({{ episode }})

{% for _ in range(40) %}
Filler.

{% endfor %}
"""


@pytest.fixture(scope="module")
def site(recordings, tmp_path_factory):
    """A real report, one with long names, and a page of the shared pieces. `instant` is it with Material's feature."""
    work = Workplace(tmp_path_factory.mktemp("theme") / "archive")
    work.league = work.report("batch", recordings / "league", "--name", "league", "--out", "../league.html")
    for turn in range(8):
        game(work.root.parent / "long", policies=LONG_NAMES[turn:] + LONG_NAMES[:turn])
    work.run("batch", "../long", "--name", "long", "--policy", LONG_NAMES[0])
    work.stem = next(f["episode_dir"] for f in work.league["flagged"] if f["place"] and "operational" not in str(f))
    work.truth = truths(recordings, "league")[work.stem]

    (work.root.parent / "pieces.md.j2").write_text(PIECES, encoding="utf-8")
    chart = re.search('<figure class="chart".*</figure>', work.page(work.league, work.stem))[0]
    values = {"chart": chart, "episode": f"batches/league/{work.stem}.md"}
    page = Templates(work.root.parent).page("pieces.md.j2", "pieces.md", **values).split("\n---\n", 1)[1]
    (work.root / "content" / "pieces.md").write_text(page, encoding="utf-8")
    work.spawn("mkdocs", "build", "--strict")
    with static_site(work.root / "site") as work.address:
        yield work


def test_a_tap_on_a_phone_shows_a_marks_counts_within_the_screen(site, visit, recordings):
    seats = [
        truth["outcome"] == "crew"
        for truth in truths(recordings, "league").values()
        for seat in truth["seats"]
        if truth["expand_exit_status"] == 0 and (seat["policy"], seat["role"]) == ("slowpoke:v2", "crew")
    ]
    visitor = visit(**PHONE)
    page = visitor.open(site.address + "batches/league/")
    visitor.unfold("Win rates by role")
    marks = page.locator(".role-mark.mark-symbol > path")
    wanted = "all => all.findIndex(mark => /^slowpoke:v2 as crew: won/.test(mark.__data__.tooltip))"
    mark = marks.nth(marks.evaluate_all(wanted))
    mark.evaluate("mark => mark.scrollIntoView({block: 'center'})")
    box = mark.bounding_box()
    page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] - 3)  # a finger is never exact
    tooltip = page.get_by_role("tooltip")
    assert f"slowpoke:v2 as crew: won {sum(seats)} of {len(seats)}" in tooltip.inner_text()
    assert in_view(tooltip)
    page.touchscreen.tap(4, 4)
    assert tooltip.is_hidden()


def test_long_names_stay_apart_and_charts_fit_a_phone_without_a_warning(site, visit):
    visitor, warnings = visit(**PHONE), []
    visitor.page.on("console", lambda said: said.type == "warning" and warnings.append(said.text))
    visitor.open(site.address + "batches/long/")
    figure = visitor.unfold("Win rates by role").locator("figure.chart")
    labels = figure.locator(".role-axis-label text", has_text=":v").all_text_contents()
    assert len(set(labels)) == len(LONG_NAMES)
    assert sorted(re.search(r"(hunt|hide).*(:v\d+)$", label).groups() for label in labels) == sorted(
        (name.split("-")[2], name[name.index(":") :]) for name in LONG_NAMES
    )
    edges = figure.locator("text").evaluate_all("all => all.map(text => text.getBoundingClientRect().right)")
    assert max(edges) <= 375
    assert warnings == []


def test_a_table_sorts_by_true_values_and_marks_a_tone_with_a_sign(site, visit):
    table = visit().open(site.address + "pieces/").locator("table").first
    for expected in (["c", "b", "a", "none"], ["a", "b", "c", "none"]):
        table.get_by_role("button", name="Rate").click()
        assert table.locator("td:first-child").all_inner_texts() == expected
    assert table.locator(".good").count() == 0
    assert "✗" in table.locator(".bad").evaluate("cell => getComputedStyle(cell, '::before').content")


def test_a_wide_table_keeps_its_names_and_says_which_columns_are_out_of_view(site, visit):
    page = visit(**PHONE).open(site.address + "pieces/")
    assert page.locator(".more-columns").first.inner_text().endswith("Verdict")
    page.locator(".scroll").first.evaluate("frame => frame.scrollTo(9999, 0)")
    assert in_view(page.locator("td", has_text="none"))
    assert in_view(page.locator("th", has_text="Verdict"))


def test_the_contents_line_leads_to_each_section(site, visit):
    page = visit().open(site.address + "pieces/")
    assert page.locator(".contents a").all_inner_texts() == ["Wins & losses: a_b <é>"] * 2
    assert page.eval_on_selector_all(".contents a", "all => all.map(a => a.hash.slice(1))") == (
        page.eval_on_selector_all("article h2", "all => all.map(heading => heading.id)")
    )


@pytest.mark.parametrize("way", ["click", "link", "address", "print"])
def test_a_fold_holds_tables_and_draws_its_charts_when_it_opens(site, visit, way):
    page = visit().open(site.address + ("pieces/#inside" if way == "address" else "pieces/"))
    if way == "print":  # the browser lays the pages out as soon as this event is over
        page.wait_for_function("window.crewriftCharts")
        page.evaluate(f"addEventListener('afterprint', () => window.printed = {CHARTS_DRAWN}, {{capture: true}})")
        page.evaluate("addEventListener('beforeprint', () => window.opened = document.querySelector('details').open)")
        page.pdf()
        assert page.evaluate("[window.opened, window.printed, document.querySelector('details').open]") == [
            True,
            True,
            False,
        ]
        return
    if way != "address":
        assert page.locator("details td").first.is_hidden()
        page.get_by_text("Reference" if way == "click" else "Go inside").click()
    page.wait_for_selector("details .role-mark > *", state="attached")
    assert page.locator("details td").all_inner_texts() == ["one", "two"]
    assert page.locator("details h2").count() == 0


def leave_and_come_back(page):
    page.get_by_text("Reference").click()
    page.wait_for_function(CHARTS_DRAWN)
    link = page.get_by_role("link", name="Leave")
    link.evaluate("link => link.scrollIntoView({block: 'center'})")
    top = link.bounding_box()["y"]
    link.click()
    page.wait_for_selector("input[type=range]", state="attached")
    page.go_back()
    page.wait_for_selector("details[open] .canvas[role=img]")
    page.wait_for_function(
        "([link, top]) => Math.abs(link.getBoundingClientRect().y - top) < 3", arg=[link.element_handle(), top]
    )


def test_back_returns_to_the_same_place_with_the_same_folds_open(site, visit):
    leave_and_come_back(visit().open(site.address + "pieces/"))


def test_charts_draw_and_back_keeps_its_place_under_instant_navigation(site, visit):
    with static_site(site.root / "instant") as address:
        settings = (
            f"INHERIT: mkdocs.yml\nsite_url: {address}\ntheme:\n  features: [navigation.tabs, navigation.instant]\n"
        )
        (site.root / "instant.yml").write_text(settings)
        site.spawn("mkdocs", "build", "-f", "instant.yml", "-d", "instant")
        page = visit().open(address + "pieces/")
        page.wait_for_load_state("networkidle")  # Material follows links by itself once it has the sitemap
        page.evaluate("window.neverReloaded = true")
        leave_and_come_back(page)
        assert page.evaluate("window.neverReloaded")


@pytest.mark.parametrize("form", ["{page}?{moment}", "{page}#{moment}", "{export}?{moment}"])
def test_an_address_opens_an_episode_at_a_moment_and_a_seat(site, visit, form):
    victim = next(seat for seat in site.truth["seats"] if seat["fate"] == "killed")
    tick, slot = victim["tick"], victim["slot"]
    page = visit().open(
        form.format(
            page=f"{site.address}batches/league/{site.stem}/",
            export=f"{(site.root.parent / 'league.html').as_uri()}#episode-{site.stem}",
            moment=f"t={tick}&seat={slot}",
        )
    )
    player = Player(page, f"#episode-{site.stem}" if "export" in form else "article")
    player.wait_for_tick(f"== {tick - LEAD_IN}")
    assert player.chosen == slot
    assert " was killed by " in player.sentence
    page.wait_for_function("e => e.getBoundingClientRect().top < 20", arg=player.figure.element_handle())
    assert in_view(player.figure)
