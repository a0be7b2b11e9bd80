"""The player in an episode's page, in a real browser. The truth comes from the raw events."""

import json
import math
import random
import re
import shutil

import pytest

from tests.sources.helpers import copy, meeting, read_rows, save_rows, whole_game
from tests.support.browser import CHARTS_DRAWN
from tests.support.cli import Workplace
from tests.support.games import game
from tests.support.player import LEAD_IN, Player, in_view
from tests.support.raw_events import RawGame
from tests.support.serving import static_site

PHONE = {"viewport": {"width": 375, "height": 720}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def site(real, recordings, tmp_path_factory):
    """A report on `bug-6`, whose subject vents, one on `bug-2`, and one without positions."""
    work = Workplace(tmp_path_factory.mktemp("player") / "archive")
    work.folder_of_game = next(folder for folder in sorted(real("bug-6").iterdir()) if len(RawGame(folder).vents()) > 3)
    work.raw = RawGame(work.folder_of_game)
    work.colors = {slot: value["color"] for _, slot, value in work.raw.of("player_manifest")}
    work.subject = work.raw.vents()[0][0]
    (work.root.parent / "reasons.yml").write_text(f'"{work.folder_of_game.name}": It vents.\n')
    options = "--policy", "mybot", "--max-pages", 4
    work.run("batch", real("bug-6"), *options, "--name", "vents", "--reasons", "../reasons.yml", "--out", "../one.html")
    work.run("batch", real("bug-2"), *options, "--name", "tasks")
    work.league = work.report("batch", recordings / "league", "--max-pages", 3, "--name", "league")
    work.spawn("mkdocs", "build", "--strict")
    with static_site(work.root / "site") as work.address:  # which is under a sub-path
        work.game = f"{work.address}batches/vents/{work.folder_of_game.name}/"
        yield work


def snapshot(raw, tick):
    return {slot: state for at, slot, state in raw.states if at == tick}


@pytest.mark.parametrize("where", ["site", "disk", "export"])
def test_at_five_ticks_every_player_is_within_ten_pixels_of_its_snapshot(site, visit, where):
    name = site.folder_of_game.name
    address, within = {
        "site": (site.game, "article"),
        "disk": ((site.root / "site/batches/vents" / name / "index.html").as_uri(), "article"),
        "export": ((site.root.parent / "one.html").as_uri(), f"#episode-{name}"),
    }[where]
    player = Player(visit(offline=where != "site").open(address), within)
    # Most of these ticks fall between two of the positions that a record keeps.
    ticks = sorted({tick for tick, _, _ in site.raw.states if any(a + 12 <= tick < b - 12 for a, b in site.raw.rounds)})
    for tick in random.Random(where).sample(ticks, 5):
        player.go_to(tick)
        truth = {site.colors[slot]: (state["x"], state["y"]) for slot, state in snapshot(site.raw, tick).items()}
        places = player.places()
        assert len(truth) == len(places) == 8
        assert max(math.dist(places[color], truth[color]) for color in truth) <= 10, tick


def test_a_findings_link_opens_before_its_moment_and_plays_by_touch_on_a_phone(site, visit):
    page = visit(**PHONE).open(f"{site.address}batches/tasks/")
    link = page.locator("a[href*='?t=']").first
    tick, seat = map(int, re.search(r"t=(\d+)&seat=(\d+)", link.get_attribute("href")).groups())
    link.tap()
    player = Player(page)
    player.wait_for_tick(f"< {tick}")
    page.wait_for_function("e => Math.abs(e.getBoundingClientRect().top) < 20", arg=player.figure.element_handle())
    assert tick - LEAD_IN <= player.tick
    assert player.chosen == seat
    assert player.sentence.startswith("mybot:")
    frame, token = player.figure.locator(".map"), player.figure.locator(".player.chosen")
    assert all(in_view(part) for part in (frame, player.figure.locator(".sentence"), player.button("Follow")))
    before = player.places()
    player.button("Play").tap()
    player.wait_for_tick(f">= {tick}")
    player.button("Pause").tap()
    assert player.places() != before
    assert in_view(token, frame)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_the_play_button_keeps_its_size_when_it_reads_pause(site, visit):
    player = Player(visit().open(site.game))
    stopped = player.button("Play").bounding_box()
    player.button("Play").click()
    playing = player.button("Pause").bounding_box()
    assert (playing["width"], playing["height"]) == pytest.approx((stopped["width"], stopped["height"]), abs=0.5)
    assert player.button("Pause").evaluate("button => button.scrollWidth <= button.clientWidth")


def test_a_vent_is_a_jump_and_the_phones_view_follows_it(site, visit):
    player, (slot, tick) = Player(visit(**PHONE).open(site.game)), site.raw.vents()[0]
    vents = [(vent["x"] + 7, vent["y"] + 7) for vent in site.raw.of("map_geometry")[0][2]["vents"]]
    nearest = []
    for at in (tick - 1, tick):
        player.go_to(at, slot)
        place = player.places()[site.colors[slot]]
        nearest.append(min(vents, key=lambda vent: math.dist(vent, place)))
        assert math.dist(nearest[-1], place) < 30
        assert in_view(player.figure.locator(".player.chosen"), player.figure.locator(".map"))
    assert nearest[0] != nearest[1]
    assert "vent" in player.figure.locator(".map .label").all_inner_texts()


def test_a_kill_leaves_a_body_and_a_ghost_until_the_meeting_ends(site, visit):
    player = Player(visit().open(site.game))
    victim, tick, x, y = min(site.raw.bodies(), key=lambda body: body[1])
    color = site.colors[victim]
    player.go_to(tick - 1)
    assert player.places(".map .body") == player.places(".map .ghost") == {}
    player.go_to(tick)
    assert math.dist(player.places(".map .body")[color], (x, y)) < 2
    assert list(player.places(".map .ghost")) == [color]
    assert "kill" in player.figure.locator(".map .label").all_inner_texts()
    roles = {site.colors[slot]: value["role"] for _, slot, value in site.raw.of("player_manifest")}
    assert set(player.places(".map .imposter")) == {color for color, role in roles.items() if role == "imposter"}
    player.go_to(site.raw.rounds[1][0])
    assert player.places(".map .body") == {}


def test_the_seats_in_view_are_those_that_the_chosen_seat_saw(site, visit):
    player = Player(visit().open(site.game))
    living = [row for row in site.raw.sightings() if not row[2] and row[4] - row[3] > 4]
    for slot, _, _, first, _ in random.Random(0).sample(living, 4):
        player.go_to(first + 2, slot)
        truth = [target for seer, target, body, a, b in site.raw.sightings() if seer == slot and a <= first + 2 < b]
        states = player.figure.locator(".roster .state").all_inner_texts()
        assert [seat for seat, state in enumerate(states) if state.endswith("in view")] == sorted(truth)


def test_the_keys_play_step_change_the_speed_and_choose_a_seat(site, visit):
    page = visit().open(f"{site.game}?t=0&seat={site.subject}")
    player, start = Player(page), site.raw.rounds[0][0]
    page.wait_for_function("document.activeElement.matches('figure.replay')")
    for key, tick in (("ArrowRight", start + 48), ("ArrowLeft", start), ("n", site.raw.vents()[0][1]), ("p", start)):
        page.keyboard.press(key)
        assert player.tick == tick
    for key in "++5f ":
        page.keyboard.press("Space" if key == " " else key)
    player.wait_for_tick(f"> {start + 24}")
    assert (player.figure.get_by_label("Speed").input_value(), player.chosen) == ("4", 5)
    assert player.button("Follow").get_attribute("aria-pressed") == "true"
    page.keyboard.press("End")
    player.button("Play").wait_for()
    assert player.tick == site.raw.over


def test_the_lanes_the_map_and_the_transcript_keep_in_step(site, visit):
    page = visit().open(site.game)
    player, cursor = Player(page), page.locator(".lanes .cursor")
    marks = page.locator(".lanes .role-mark.mark-symbol > path")

    def middle_of(words):
        box = marks.nth(
            marks.evaluate_all(f"all => all.findIndex(m => /{words}/.test(m.__data__.tooltip))")
        ).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    slot, vent = site.raw.vents()[0]
    player.go_to(vent - 1, slot)
    player.button("Next moment").click()
    assert cursor.bounding_box()["x"] == pytest.approx(middle_of("vent")[0], abs=3)

    kill, _, victim = site.raw.of("kill")[0]
    page.locator(".lanes").scroll_into_view_if_needed()
    page.mouse.click(*middle_of(f"At {kill // 1440}:{kill // 24 % 60:02} it was killed"))
    assert (player.chosen, player.tick) == (victim["victim_slot"], pytest.approx(kill, abs=6))

    votes = sorted((tick, slot) for number, slot, tick in site.raw.votes() if number == 1)
    lines = page.locator(".transcript").first.locator("li")
    assert lines.locator("span:nth-child(2) .chip").all_inner_texts() == [site.colors[slot] for _, slot in votes]
    lines.last.get_by_role("button").click()
    assert player.tick == votes[-1][0]
    assert lines.last.get_attribute("aria-current") == "step"
    assert player.figure.locator(".lines li").last.get_attribute("aria-current") == "step"
    assert cursor.bounding_box()["x"] == pytest.approx(middle_of("voted .* in meeting 1")[0], abs=3)


def test_without_positions_a_meeting_plays_in_a_few_seconds(site, visit, recordings):
    name = next(item["episode_dir"] for item in site.league["flagged"] if item["page"] and "failure" not in str(item))
    (_, called), (resumed, _) = RawGame(recordings / "league" / name).rounds[:2]
    assert resumed - called > 20 * 24
    visitor = visit()
    player = Player(visitor.open(f"{site.address}batches/league/{name}/"))
    player.go_to(called)
    assert player.figure.locator(".lines li").count() >= 3
    visitor.page.clock.install()
    visitor.page.clock.pause_at(2e9)
    player.button("Play").click()
    visitor.page.clock.run_for(3000)
    assert called < player.tick < resumed
    visitor.page.clock.run_for(3000)
    assert resumed < player.tick < resumed + 48


@pytest.mark.parametrize(("motion", "few"), [("reduce", True), ("no-preference", False)])
def test_with_reduced_motion_playing_shows_still_pictures(site, visit, motion, few):
    page = visit(reduced_motion=motion).open(site.game)
    player = Player(page)
    player.go_to(site.raw.rounds[0][0] + 24)
    page.clock.install()
    page.clock.pause_at(2e9)
    player.button("Play").click()
    pictures = set()
    for _ in range(10):
        page.clock.run_for(100)
        pictures.add(str(player.places()))
    assert len(pictures) <= 3 if few else len(pictures) == 10


def test_turning_the_phone_and_back_keep_the_moment_and_the_next_episode_opens_at_its_own(site, visit):
    page = visit(**PHONE).open(site.game)
    player, tick = Player(page), site.raw.rounds[1][0] + 100
    player.go_to(tick, 6)
    page.set_viewport_size({"width": 720, "height": 375})
    page.wait_for_function("document.querySelector('.lanes svg').clientWidth > 600")
    assert (player.tick, player.chosen) == (tick, 6)
    player.button("Next moment").tap()
    moved_to = player.tick
    page.get_by_role("link", name=re.compile("^‹ |›$")).first.tap()
    page.wait_for_url(re.compile(r"/\?t=\d+&seat=\d$"))
    page.go_back()
    Player(page).wait_for_tick(f"== {moved_to}")
    assert Player(page).chosen == 6


def test_a_moment_in_the_list_moves_the_player_without_loading_the_page_again(site, visit):
    page = visit().open(site.game)
    page.evaluate("window.neverReloaded = true")
    page.locator("li", has_text=" vent ").nth(1).get_by_role("link").click()
    Player(page).wait_for_tick(f"== {site.raw.vents()[1][1] - LEAD_IN}")
    assert page.evaluate("window.neverReloaded")
    assert page.url.endswith(f"?t={site.raw.vents()[1][1]}&seat={site.subject}")
    Player(page).button("Next moment").click()
    page.locator(".contents").get_by_role("link", name="Meetings").click()
    page.wait_for_url("**#meetings")
    assert Player(page).tick == site.raw.vents()[1][1]


@pytest.mark.parametrize("options", [PHONE, {}])
def test_no_rooms_name_is_cut_and_the_lanes_keep_the_colours(site, visit, options):
    page = visit(**options).open(site.game)
    player = Player(page)
    if options:
        player.button("Follow").tap()
    names = player.figure.locator(".room")
    assert names.all_inner_texts() == [room["name"] for room in site.raw.of("map_geometry")[0][2]["rooms"]]
    assert all(in_view(name, player.figure.locator(".map")) for name in names.all())
    titles = " ".join(page.locator(".lanes .role-axis-label text").all_text_contents())
    assert all(color in titles for color in site.colors.values())


def test_the_floor_holds_where_the_living_walked_and_not_the_space_between_rooms(site, visit):
    page = visit().open(site.game)
    on_floor = "(ground, points) => points.map(([x, y]) => ground.isPointInFill(new DOMPoint(x, y)))"
    walked = [(state["x"], state["y"]) for _, _, state in site.raw.states if state["alive"]]
    assert all(page.locator(".ground").evaluate(on_floor, walked))
    everywhere = [(x, y) for x in range(0, 1235, 20) for y in range(0, 659, 20)]
    assert 0.15 < sum(page.locator(".ground").evaluate(on_floor, everywhere)) / len(everywhere) < 0.4


def test_chat_and_names_stay_text_in_the_player(work, tmp_path, visit):
    name, said = "<img src=x onerror=alert(1)>:v1", "</script><img src=x onerror=alert(2)>' ]("
    folder = save_rows(game(tmp_path / "in", policies=[name] * 8), whole_game(*meeting(200, {1: 2}, [(1, said)])))
    (tmp_path / "reasons.yml").write_text(json.dumps({folder.name: "Odd."}))
    work.run("batch", folder, "--reasons", tmp_path / "reasons.yml", "--out", "one.html")
    shutil.rmtree(folder)
    page = visit(offline=True).open((work.root / "one.html").as_uri())
    player = Player(page)
    assert name in player.figure.locator(".roster").inner_text()
    page.locator(".transcript li button").first.click()
    page.wait_for_function(CHARTS_DRAWN)
    assert said in player.figure.locator(".lines").inner_text()
    assert page.locator("article img").count() == 0


def test_the_heat_map_keeps_its_row_names_and_its_role_on_a_phone(site, visit):
    visitor = visit(**PHONE)
    page = visitor.open(f"{site.address}batches/league/")
    page.eval_on_selector_all("details", "all => all.forEach(fold => fold.open = true)")
    page.wait_for_function(CHARTS_DRAWN)
    figure = page.locator("figure.chart", has=page.locator("input[type=radio]"))
    figure.get_by_label("As imposter").check()
    figure.locator(".canvas").evaluate("canvas => (canvas.scrollIntoView(), canvas.scrollTo(9999, 0))")
    assert figure.locator(".canvas").evaluate("canvas => canvas.scrollLeft") > 100
    assert in_view(figure.locator(".row-names text", has_text="crewborg:v70").last)

    page.set_viewport_size({"width": 720, "height": 375})
    figure.locator(".row-names").wait_for(state="detached")
    assert figure.get_by_label("As imposter").is_checked()
    page.locator("a[href*='?t=']").first.click()
    Player(page)
    page.go_back()
    assert figure.get_by_label("As imposter").is_checked()


def test_the_glossarys_meanings_can_be_read_whole_on_a_phone(site, visit):
    page = visit(**PHONE).open(f"{site.address}report-assets/glossary/")
    page.eval_on_selector_all("details", "all => all.forEach(fold => fold.open = true)")
    cut = "all => all.filter(cell => cell.getBoundingClientRect().right > 361).map(cell => cell.textContent)"
    assert page.locator("td:nth-child(2)").count() > 50
    assert page.locator("td:nth-child(2)").evaluate_all(cut) == []


def test_odd_and_broken_games_play_to_their_end(work, recordings, real, tmp_path, visit):
    """The scenarios have timeouts, draws and several games. The real games get coarser snapshots, or are cut off."""
    for folder, keep in zip(
        sorted(real("bug-6").iterdir()),
        (lambda row: row["key"] != "player_state" or row["ts"] % 48 == 0, lambda row: row["ts"] < 1500),
        strict=False,
    ):
        save_rows(copy(folder, tmp_path / "in"), list(filter(keep, read_rows(folder))))
    folders = recordings / "scenarios", tmp_path / "in"
    (tmp_path / "reasons.yml").write_text(json.dumps({game.name: "Odd." for f in folders for game in f.iterdir()}))
    work.run("batch", *folders, "--reasons", tmp_path / "reasons.yml", "--out", "one.html")
    page = visit(offline=True).open((work.root / "one.html").as_uri())
    sections = page.locator("section:has(.replay)").evaluate_all("all => all.map(section => section.id)")
    assert len(sections) >= 10
    for section in sections:
        player = Player(page, f"#{section}")
        player.figure.focus()
        ticks = []
        for key in ("Home", "n", "n", "ArrowRight", "End"):
            page.keyboard.press(key)
            ticks.append(player.tick)
        assert ticks == sorted(ticks)
        assert "NaN" not in player.figure.inner_html()
