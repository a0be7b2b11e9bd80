"""What an episode's page says."""

import json
import re
import shutil

import pytest

from tests.reports.cases import NEW, OLD, column, play
from tests.sources.helpers import LOST_AS_CREW, copy, save_rows, whole_game
from tests.support.cli import Workplace
from tests.support.games import game
from tests.support.recordings import PROJECT, planted_truth, truths

ENDINGS = {
    "tasks_done": r"The crew won by finishing all \d+ of its tasks",
    "imposters_ejected": "The crew won by ejecting every imposter",
    "imposter_parity": r"The imposters won after .*\*\* The imposters win once the living crew no longer outnumbers",
    "time_limit": "The crew won on the time limit",
}


def drawing(page, name):
    """A chart's tables, each as a list of rows by column."""
    charts = map(json.loads, re.findall("data-chart='([^']*)'", page))
    tables = next(chart for chart in charts if chart["name"] == name)["tables"]
    return {key: [dict(zip(head, row, strict=True)) for row in rows] for key, (head, *rows) in tables.items()}


def reasons_for(work, *names):
    path = work.root.parent / "given.yml"
    path.write_text("".join(f'"{name}": About {name}.\n' for name in names))
    return path


def pages_of_all(work, folder):
    """Every episode's page, by folder. A reason gives each one a page."""
    names = [path.name for path in folder.iterdir()]
    record = work.report("batch", folder, "--reasons", reasons_for(work, *names))
    return {name: work.page(record, name) for name in names}


@pytest.fixture(scope="module")
def league_pages(recordings, tmp_path_factory):
    return pages_of_all(Workplace(tmp_path_factory.mktemp("pages") / "archive"), recordings / "league")


def test_every_page_says_how_its_game_ended(league_pages, recordings):
    games = {name: t["ended_by"] for name, t in truths(recordings, "league").items() if t["ended_by"] in ENDINGS}
    assert set(games.values()) == ENDINGS.keys()
    assert [name for name, ending in games.items() if not re.search(ENDINGS[ending], league_pages[name])] == []


def test_an_unusual_game_is_told_with_its_median(league_pages, recordings):
    name = next(name for name in league_pages if name.endswith("_d3f21dcc"))
    minutes, seconds = divmod(round(truths(recordings, "league")[name]["playing_ticks"] / 24), 60)
    assert f"had an unusual game: {minutes} min {seconds} s of play, against its usual 1 min" in league_pages[name]


def bodies_and_rooms(page):
    """For each body on the map: where it is drawn, and where its seat was on the tick before."""
    tables = drawing(page, "replay")

    def room_at(x, y):
        return next(r["name"] for r in tables["rooms"] if 0 <= x - r["x"] < r["w"] and 0 <= y - r["y"] < r["h"])

    for body in tables["bodies"]:
        if steps := tables["seats"][body["slot"]]["path"]:
            yield room_at(body["x"], body["y"]), room_at(sum(steps[1::3]), sum(steps[2::3]))


def test_a_body_is_drawn_where_its_seat_was(league_pages):
    places = [pair for page in league_pages.values() if '"replay"' in page for pair in bodies_and_rooms(page)]
    assert places.count(("Corridors", "Corridors")) > 50
    assert (
        sum(drawn != was for drawn, was in places) <= len(places) / 50
    )  # a few die on the tick that they cross a door


@pytest.fixture(scope="module")
def format_1_pages(tmp_path_factory):
    work = Workplace(tmp_path_factory.mktemp("format-1") / "archive")
    work.run("init")
    shutil.copytree(PROJECT / "tests/fixtures/format-1", work.root, dirs_exist_ok=True)
    work.run("render")
    return [path.read_text(encoding="utf-8") for path in work.root.glob("content/*/*/*.md")]


def test_format_1_drafts_keep_what_only_they_say_and_get_the_new_ending(format_1_pages):
    text = "".join(format_1_pages)
    stored = json.loads((PROJECT / "tests/fixtures/format-1/content/records/ab.json").read_bytes())["flagged"]
    assert any(re.search("[Tt]he (win went to|imposters lost with)", item["draft"]) for item in stored)
    assert [item for item in stored if item["draft"].partition(". ")[0] not in text] == []
    assert re.findall("[Tt]he (?:win went to|imposters lost with)", text) == []


def test_format_1_bodies_are_drawn_in_the_corridors_too(format_1_pages):
    places = [pair for page in format_1_pages if '"replay"' in page for pair in bodies_and_rooms(page)]
    assert {drawn for drawn, was in places if was == "Corridors"} == {"Corridors"}


def kills_of_seat_0(folder):
    return json.loads((folder / "results.json").read_text())["kills"][0]


def test_a_game_with_no_kill_explains_itself(work, planted):
    truth = planted_truth(planted, "case-11")["episodes"]
    name, seat = next(
        (name, episode["subject"])
        for name, episode in truth.items()
        if 500 < episode["subject"]["readyTicks"] < 1400 and not kills_of_seat_0(planted / "case-11" / name)
    )
    folder = planted / "case-11" / name
    page = work.page(work.report("batch", folder, "--policy", "crewborg"), name)
    for text in (page, work.run("episode", folder, "--policy", "crewborg").out):
        ready = re.search(r"It made no kill\. Its kill was ready for (\d+) s of", text)
        assert int(ready[1]) == pytest.approx(seat["readyTicks"] / 24, abs=1)
        assert "had its kill ready for" in text
    on_lane = [span["until"] - span["at"] for span in drawing(page, "lanes")["spans"] if span["kind"] == "kill ready"]
    assert sum(on_lane) == pytest.approx(seat["readyTicks"], abs=2)


def test_a_reason_written_after_the_folder_is_gone_gets_its_map_lanes_and_meetings(work, recordings, tmp_path):
    folder = copy(recordings / LOST_AS_CREW, tmp_path / "in")
    record = work.report("batch", folder, "--max-pages", 0, "--policy", "crewborg")
    shutil.rmtree(folder)
    work.reasons(record).write_text(f'"{folder.name}": It walked into Med Bay alone.\n')
    work.run("render")
    page, truth = work.page(record, folder.name), truths(recordings, "league")[folder.name]
    assert len(drawing(page, "lanes")["tasks"]) == sum(seat["tasks"] for seat in truth["seats"])
    assert len(re.findall(r"\*\*Meeting \d", page)) == len(truth["meetings"])
    assert "Nobody was ejected. Votes: 3 for green, 2 for pink, 2 skips and 1 missed." in page
    assert all(seat["path"] for seat in drawing(page, "replay")["seats"])


def test_a_page_is_worded_from_the_facts_and_not_from_the_stored_draft(work, batch):
    [folder] = play(batch, 1, 0, results={"vote_timeout": column(1)})
    record = work.report("batch", batch)
    path = work.root / "content/records" / f"{record['name']}.json"
    assert path.read_text().count("missed its only vote") == 1
    path.write_text(path.read_text().replace("missed its only vote", "an older wording"))
    work.run("render")
    assert "missed its only vote" in work.page(record, folder.name)
    assert "older wording" not in work.page(record, folder.name) + work.page(record)


def test_an_imposter_example_opens_on_the_imposter_seat(work, base, cand):
    for folder, policy in ((base, OLD), (cand, NEW)):
        for kills in range(4):
            play(folder, 1, 0, policy=policy, held=2, imposters=(1, 7), kills={1: kills})
    record = work.report("ab", base, cand, "--target", "kills_mean")
    examples = [item["episode_dir"] for item in record["flagged"] if item.get("examples")]
    assert len(examples) >= 4
    assert all(re.search(r"\n# crewborg:v7\d lost as imposter in", work.page(record, name)) for name in examples)


@pytest.mark.parametrize(
    ("quota", "options", "says"),
    [
        (8, {"tasks": dict.fromkeys(range(6), 8)}, "The crew won by finishing all 48 of its tasks."),
        (8, {}, "The crew won either by ejecting every imposter or on the time limit, with 36 of its 48 tasks done."),
        (None, {}, "The crew won, with 36 tasks done."),
        (None, {"tasks": {0: 2}}, "The crew won either by ejecting every imposter or on the time limit, with 32 tasks"),
        (8, {"winner": "imposter"}, "The imposters won after 2 kills, with 36 of the crew's 48 tasks done."),
        (8, {"winner": None}, "The game was drawn, with 36 of the crew's 48 tasks done."),
    ],
)
def test_without_events_the_ending_is_what_the_results_allow(work, batch, quota, options, says):
    config = {"game_config": {"tasksPerPlayer": quota} if quota else None}
    assert says in work.run("episode", game(batch, request=config, **options)).out


def test_an_unknown_quota_is_in_no_sentence_or_chart(work, batch):
    folder = game(batch, winner="imposter", tasks=dict.fromkeys(range(6), 7), request={"game_config": None})
    save_rows(folder, whole_game())
    record = work.report("batch", batch)
    page = work.page(record, folder.name)
    assert "lost with 42 of the crew's tasks done, 7 of them its own" in record["flagged"][0]["draft"]
    assert re.findall(r"\b(?:48|8) (?:of its )?tasks", page) == []
    assert {(row["of"], row["stated"]) for row in drawing(page, "race")["rows"] if row["line"] == 0} == {(42, 0)}


def test_an_episode_with_only_rewards_says_why_tasks_and_kills_are_unknown(work, recordings, tmp_path):
    folder = copy(recordings / LOST_AS_CREW, tmp_path / "in")
    for path in folder.iterdir():
        if path.name != "episode.json":
            path.unlink()
    page = pages_of_all(work, folder.parent)[folder.name]
    assert "**The imposters won.**" in page
    assert "only each seat's reward" in page


def test_the_printed_command_works_with_the_reports_folder_put_in(work, recordings, tmp_path):
    folder = copy(recordings / LOST_AS_CREW, tmp_path / "week 1" / "monday")
    page = work.page(work.report("batch", tmp_path / "week 1", "--policy", "crewborg"), folder.name)
    _, *words = re.search("<code>(.*)</code>", page)[1].split()
    out = work.run(*(word.replace("PATH/TO", str(tmp_path / "week 1")) for word in words)).out
    assert out.startswith(f"# {OLD} lost as crew in {folder.name}")


def test_the_lanes_legend_names_the_moments_that_are_drawn(work, planted, visit):
    name = "20260820T0602_f5ea4f8c"  # the subject is crew, and is stuck twice
    work.run(
        "batch",
        planted / "case-01" / name,
        "--policy",
        "crewborg",
        "--reasons",
        reasons_for(work, name),
        "--out",
        "one.html",
    )
    page = visit(offline=True).open((work.root / "one.html").as_uri())
    lanes = page.locator("section figure.chart").first
    legend = lanes.locator(".role-legend-label").all_text_contents()
    assert "stalled" in legend
    assert "kill ready" not in legend


def test_an_event_that_an_example_shows_is_listed_once(work, real):
    record = work.report("batch", real("crewborg"), "--policy", "crewborg")
    lists = [
        re.findall(r"^- \[.*\?t=(\d+).*\): (skipped|killed)", page.read_text(), re.M)
        for page in work.folder(record).glob("2*")
    ]
    assert any(verb == "skipped" for events in lists for _, verb in events)
    assert [events for events in lists if len(events) != len(set(events))] == []
