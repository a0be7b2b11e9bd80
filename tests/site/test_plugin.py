"""`mkdocs build`: links, the archive's own files and overrides, and the set-ups that people have."""

import json
import re
import shutil
import zipfile

import pytest

from tests.support.games import game
from tests.support.serving import static_site

RELEASED_PLUGINS = "  - crewrift\n  - material/search:\n      separator: '[\\s\\-:,.()]+'\n"


def built(work, path):
    return (work.root / "site" / path).read_text(encoding="utf-8")


def test_a_build_stops_at_a_broken_reasons_file_and_names_its_line(two_reports):
    (two_reports.root / "reasons" / "first.yml").write_text("title: Fine\nverdict: not: yaml\n")
    error = two_reports.spawn("mkdocs", "build", status=1).err
    assert "first.yml:2:" in error
    assert "Traceback" not in error


def test_a_build_ignores_stale_pages_on_disk_and_keeps_the_users_own(two_reports):
    root = two_reports.root
    (root / "content" / "records" / "second.json").unlink()  # as after pulling a colleague's `rm`
    (root / "content" / "notes.md").write_text("# Notes\n\nSee [the report](batches/first/index.md).\n")
    (root / "content" / "index.md").write_text("# Our own home\n")
    before = two_reports.files()
    two_reports.spawn("mkdocs", "build", "--strict")
    assert not (root / "site" / "batches" / "second").exists()
    assert "Our own home" in (root / "site" / "index.html").read_text(encoding="utf-8")
    assert "../batches/first/" in (root / "site" / "notes" / "index.html").read_text(encoding="utf-8")
    assert {path: data for path, data in two_reports.files().items() if not path.startswith("site/")} == before


def test_an_archives_own_template_theme_file_and_font_setting_win(two_reports):
    root = two_reports.root
    (root / "site_templates" / "episode").mkdir()
    (root / "site_templates" / "episode/page.md.j2").write_text("# Ours: {{ entry.row.dir }}\n")
    style = root / "site_templates" / "theme" / "assets" / "crewrift" / "style.css"
    style.parent.mkdir(parents=True)
    style.write_text("body { color: teal }")
    (root / "mkdocs.yml").write_text(
        (root / "mkdocs.yml").read_text().replace("hosted_fonts: false", "hosted_fonts: true")
    )
    two_reports.spawn("mkdocs", "build", "--strict")
    page = (root / "site" / "batches" / "first" / "first-game" / "index.html").read_text(encoding="utf-8")
    assert "Ours: first-game" in page
    assert "fonts.googleapis.com" in page
    assert (root / "site" / "assets" / "crewrift" / "style.css").read_text() == "body { color: teal }"

    (root / "site_templates" / "episode/page.md.j2").write_text("# Ours\n{% if %}\n")
    assert "episode/page.md.j2:2: template error" in two_reports.run("render", status=2).err


def test_strict_finds_a_broken_link_in_our_pages_and_in_the_users_also_from_the_cache(two_reports):
    root = two_reports.root
    (root / "content" / "notes.md").write_text("# Notes\n\n[The game](batches/first/first-game.md)\n")
    (root / "site_templates" / "episode").mkdir()
    (root / "site_templates" / "episode/page.md.j2").write_text("# Ours\n\n[Notes](../../notes.md#notes)\n")
    two_reports.spawn("mkdocs", "build", "--strict")
    assert 'href="../../../notes/#notes"' in built(two_reports, "batches/first/first-game/index.html")
    assert 'href="../batches/first/first-game/"' in built(two_reports, "notes/index.html")

    (root / "content" / "notes.md").unlink()
    (root / "content" / "more.md").write_text("# More\n\n[No such game](batches/first/third-game.md)\n")
    error = two_reports.spawn("mkdocs", "build", "--strict", status=1).err
    assert "'batches/first/first-game.md' links to 'notes.md'" in error
    assert "'batches/first/third-game.md'" in error


def test_the_site_has_the_users_pages_and_images_but_nothing_of_a_download(two_reports):
    content = two_reports.root / "content"
    episode = game(content / "v71" / "deep")
    (episode / "logs").mkdir()
    private = {
        episode / "logs" / "policy_agent_0.log": "SECRET",
        episode / "config.json": json.dumps({"tokens": ["SECRET"]}),
        content / "flat" / "ereq_1d7f4275.json": json.dumps({"requester_user_id": "SECRET"}),
        content / "run.json": json.dumps({"tokens": ["SECRET"]}),
        content / "batches" / "first" / "renamed.LOG": "SECRET",
    }
    own = ["v71/notes.md", "v71/plot.png", "batches/first/plot.png", "data/curve.json", "data/curve.csv"]
    for path, text in (private | {content / path: "[1]" for path in own}).items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    with zipfile.ZipFile(content / "artifact.zip", "w") as packed:
        packed.writestr("trace.txt", "SECRET")
    two_reports.spawn("mkdocs", "build", "--strict")
    site = {path.removeprefix("site/"): data for path, data in two_reports.files().items() if path.startswith("site/")}
    assert [path for path, data in site.items() if b"SECRET" in data or path.startswith("v71/deep")] == []
    assert {path.replace(".md", "/index.html") for path in own} <= site.keys()


def test_an_excluded_report_is_in_neither_the_site_nor_its_search(two_reports, configure, visit):
    configure("exclude_docs: |\n  /batches/second/\n  /records/second.json\n")
    two_reports.spawn("mkdocs", "build", "--strict")
    assert list((two_reports.root / "site").rglob("second*")) == []
    with static_site(two_reports.root / "site") as address:
        visitor = visit()
        assert [path for path in visitor.search(address, "second-game") if "second" in path] == []
        assert visitor.search(address, "first-game")[0] == "batches/first/first-game/"


def test_with_a_site_url_each_page_has_its_own_address_and_is_in_the_sitemap(two_reports, configure):
    configure("site_url: https://example.com/reports/\n")
    two_reports.spawn("mkdocs", "build", "--strict")
    site = two_reports.root / "site"
    folders = [page.parent.relative_to(site).as_posix() for page in site.rglob("index.html")]
    addresses = {folder: f"https://example.com/reports/{folder}/".replace("/./", "/") for folder in folders}
    assert "batches/second/second-game" in addresses
    assert sorted(re.findall("<loc>(.*)</loc>", built(two_reports, "sitemap.xml"))) == sorted(addresses.values())
    for folder, address in addresses.items():
        assert f'<link rel="canonical" href="{address}">' in built(two_reports, f"{folder}/index.html")


def test_the_404_page_leads_home_under_a_sub_path_with_no_site_url(two_reports, visit):
    two_reports.spawn("mkdocs", "build", "--strict")
    with static_site(two_reports.root / "site") as address:
        visitor = visit()
        page = visitor.open(address + "batches/gone/episode/")
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 253, 244)"
        page.locator(f"a[href='{address}']").click()
        assert page.inner_text("h1") == "Latest reports"
        visitor.faults[:] = [fault for fault in visitor.faults if "404" not in fault]


def test_the_nav_can_name_a_report_or_be_left_out(two_reports, configure):
    def sections(path):
        line = re.search('<nav class="sections.*?</nav>', built(two_reports, path), re.DOTALL)[0]
        return re.findall(r'( aria-current="page")?>([^<>]+)</a>', line)

    (two_reports.root / "content" / "notes.md").write_text("# Notes\n")
    configure("  - Glossary: report-assets/glossary.md\n", "  - batches/first/index.md\n")
    two_reports.spawn("mkdocs", "build", "--strict")
    assert sections("batches/first/index.html")[-1] == (' aria-current="page"', "crewborg:v70 in first")
    assert sections("notes/index.html")[-1] == ("", "crewborg:v70 in first")

    configure(re.search(r"\nnav:\n(  - .*\n)+", (two_reports.root / "mkdocs.yml").read_text())[0], "\n")
    two_reports.spawn("mkdocs", "build", "--strict")
    titles = [title for _, title in sections("index.html")]
    assert (titles[0], titles[-1], len(titles)) == ("Latest reports", "Notes", 6)


@pytest.mark.parametrize("plugins", [RELEASED_PLUGINS, "  - crewrift\n  - search\n"])
def test_search_works_beside_another_search_plugin(two_reports, configure, visit, plugins):
    configure("  - crewrift\n", plugins)
    two_reports.spawn("mkdocs", "build", "--strict")
    with static_site(two_reports.root / "site") as address:
        assert visit().search(address, "second-game")[0] == "batches/second/second-game/"


def test_an_offline_site_opens_from_disk_with_its_search_and_charts(two_reports, configure, visit, tmp_path):
    configure("  - crewrift\n", "  - crewrift\n  - material/offline\n")
    two_reports.spawn("mkdocs", "build", "--strict")
    site = shutil.move(two_reports.root / "site", tmp_path / "elsewhere")
    visitor = visit()
    assert visitor.search((site / "index.html").as_uri(), "second-game")[0].endswith("/batches/second/second-game.html")
    visitor.page.keyboard.press("Enter")
    visitor.page.locator("figure.chart svg").first.wait_for()
    visitor.page.get_by_role("link", name="Back to the report").first.click()
    assert visitor.page.inner_text("h1") == "crewborg:v70 in second"
