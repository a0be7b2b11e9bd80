"""Search, in a real browser."""

import json
import random
import uuid
from datetime import timedelta

import pytest

from tests.support.cli import Workplace
from tests.support.games import RIVALS, START, game
from tests.support.serving import static_site

NOTES = "# Field notes\n\n## Vents\n\nIt didn’t self-report in the café. Nobody's fault: 殺されたのは誰.\n"


@pytest.fixture(scope="module")
def site(recordings, tmp_path_factory):
    work = Workplace(tmp_path_factory.mktemp("search") / "archive")
    work.league = work.report("batch", recordings / "league", "--name", "league", "--max-pages", 15, "--no-events")
    work.requested = game(work.root.parent / "requested", name="unremarkable")
    rng = random.Random("many")
    work.many = [str(uuid.UUID(int=rng.getrandbits(128))) for _ in range(1500)]
    for id in work.many:
        game(work.root.parent / "many", request={"id": f"ereq_{id}"})
    for name in ("requested", "many"):
        work.run("batch", work.root.parent / name, "--name", name)
    (work.root / "content" / "notes.md").write_text(NOTES, encoding="utf-8")
    (work.root / "content" / "draft.md").write_text(f"---\nsearch:\n  exclude: true\n---\n{NOTES}", encoding="utf-8")
    work.spawn("mkdocs", "build", "--strict")
    with static_site(work.root / "site") as work.address:
        yield work


def test_an_episode_with_no_flag_is_found_by_its_id_and_opens_its_report_at_a_line_about_it(site, visit, recordings):
    flagged = {item["episode_dir"] for item in site.league["flagged"] + site.league["episodes"]["excluded"]}
    folder = next(path for path in sorted((recordings / "league").iterdir()) if path.name not in flagged)
    id, visitor = json.loads((folder / "episode.json").read_text())["id"], visit()
    for query in (id, id.upper(), id[:8], folder.name):
        assert visitor.search(site.address, query) == [f"batches/league/#episode-{folder.name}"], query
    visitor.page.keyboard.press("Enter")
    line = visitor.page.locator(".found")
    assert folder.name in line.inner_text()
    assert id in line.get_by_role("link", name="Watch the replay").get_attribute("href")


def test_a_listed_episode_with_no_page_opens_its_report_at_its_row(site, visit):
    folder = site.league["flagged"][-1]["episode_dir"]
    visitor = visit()
    visitor.search(f"{site.address}batches/league/", site.league["flagged"][-1]["episode_id"])
    visitor.page.keyboard.press("Enter")
    row = visitor.page.locator(":is(tr, li).found")
    assert folder in row.inner_text()
    assert 0 < row.bounding_box()["y"] < 900


def test_an_episode_is_found_by_its_requests_id_or_its_games(site, visit):
    row, visitor = json.loads((site.requested / "episode.json").read_text()), visit()
    for query in (row["id"], row["id"][:13], row["id"][5:], row["id"][5:13], row["episode_id"], row["episode_id"][:8]):
        assert [path.split("/")[1] for path in visitor.search(site.address, query)] == ["requested"], query


def test_a_policys_page_comes_first_for_its_name_and_its_version(site, visit):
    visitor = visit()
    for query in ("crewborg", "crewborg:v70", "Crewborg v70", "sleuth:v5", "steady-eddie", "rival-a:v1"):
        name = query.lower().replace(" ", ":").partition(":")[0]
        assert visitor.search(site.address, query, whole_list=False)[0].startswith(f"policies/{name}/"), query


def test_the_users_own_page_is_found_however_its_words_are_typed(site, visit):
    visitor = visit()
    for query in ("didn't cafe", "didn’t CAFÉ", "nobody’s fault", "self-report café", "report-self cafe", "誰"):
        assert visitor.search(site.address, query) == ["notes/#vents"], query
    assert visitor.search(site.address, "café zeppelin") == []
    assert visitor.search(site.address, "(?*") == []


def test_the_index_loads_only_on_use_and_only_in_part(site, visit):
    visitor, loaded = visit(), []
    visitor.page.on("request", lambda request: "/search/" in request.url and loaded.append(request.url))
    visitor.open(f"{site.address}batches/league/")
    assert loaded == []
    assert len(list((site.root / "site" / "report-assets" / "search").iterdir())) > 10
    for id in (min(site.many), max(site.many), *site.many[:3]):
        loaded.clear()
        assert [path.split("/")[1] for path in visitor.search(site.address, id)] == ["many"]
        assert len(loaded) <= 4  # the contents, one or two files of words, and one of results


def test_search_and_charts_go_on_working_under_instant_navigation(two_reports, configure, visit):
    with static_site(two_reports.root / "site") as address:
        configure("  name: crewrift\n", "  name: crewrift\n  features: [navigation.instant]\n")
        configure(f"site_url: {address}\n")
        two_reports.spawn("mkdocs", "build", "--strict")
        visitor = visit()
        page = visitor.open(address)
        page.wait_for_load_state("networkidle")
        page.evaluate("window.sameDocument = true")
        for name in ("first", "second"):
            page.get_by_role("searchbox").fill(f"{name}-game")
            page.locator(f".search-results a[href$='/{name}-game/']").click()
            page.locator("h1", has_text=f"{name}-game").wait_for()
            page.locator("figure.chart svg").first.wait_for()
        assert page.evaluate("window.sameDocument")


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """Five reports share the episode `odd-one`, which has a page only in the oldest."""
    work = Workplace(tmp_path_factory.mktemp("shared") / "archive")
    game(work.root.parent / "v1", name="odd-one", policies=("crewborg:v1", *RIVALS))
    for number in range(2, 7):
        when = START + timedelta(hours=number)
        game(work.root.parent / f"v{number}", policies=(f"crewborg:v{number}", *RIVALS), when=when)
        work.run("batch", "../v1", f"../v{number}", "--name", f"run{number}", "--max-pages", 0)
    (work.root / "reasons" / "run2.yml").write_text("odd-one: Worth a look.\n")
    work.spawn("mkdocs", "build", "--strict")
    with static_site(work.root / "site") as work.address:
        yield work


def test_an_episodes_own_page_comes_before_the_reports_that_only_hold_it(shared, visit):
    first, *others = visit().search(shared.address, "odd-one")
    assert first == "batches/run2/odd-one/"
    assert others[:4] == [f"batches/run{number}/#episode-odd-one" for number in (6, 5, 4, 3)]


def test_enter_waits_for_the_query_in_the_box_and_a_version_opens_at_its_row(shared, visit):
    visitor = visit()
    assert visitor.search(shared.address, "crewborg")[0] == "policies/crewborg/"
    visitor.page.get_by_role("searchbox").fill("crewborg:v3")
    visitor.page.keyboard.press("Enter")
    visitor.page.wait_for_url(f"{shared.address}policies/crewborg/#version-v3")
    assert visitor.page.locator("tr:has(:target)").inner_text().startswith("crewborg:v3")


def test_results_and_links_lead_to_pages_in_a_site_opened_from_disk(shared, visit):
    visitor, top = visit(), (shared.root / "site").as_uri()
    assert visitor.search(f"{top}/index.html", "odd-one")[0] == f"{top}/batches/run2/odd-one/index.html"
    visitor.page.keyboard.press("Enter")
    visitor.page.get_by_role("link", name="Back to the report").first.click()
    visitor.page.wait_for_url(f"{top}/batches/run2/index.html*")
