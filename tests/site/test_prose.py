"""People's words on the pages: nothing vanishes, and links and images work on the site and in an export."""

import html
import json
import random
import re
from base64 import b64encode

import pytest

from generator.rendering.prose.parsing import without_comments
from tests.support.cli import Workplace
from tests.support.games import game, games
from tests.support.serving import mkdocs_serve, static_site

PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="37" height="11"><rect width="37" height="11"/></svg>'
NAMED, LINKED, ANNOTATED = "20260901T1200_4be03db0", "20260901T1201_77aa00ff", "20260901T1202_0badf00d"
SUMMARY = f"""\
![the plot](plot.svg) and ![far away](https://example.com/far.png)

See [this game]({LINKED}.md), [its seats]({LINKED}.md#seats), {NAMED}, [below](#next), [the method](#method),
[the other report](../other/index.md) and [the glossary](../../report-assets/glossary/).

## Next

Hunt sooner."""


def write_reasons(work, name, words):
    lines = (f'"{key}": |-\n' + "".join(f"  {line}\n" for line in text.splitlines()) for key, text in words.items())
    (work.root / "reasons" / f"{name}.yml").write_text("".join(lines), encoding="utf-8")


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    work = Workplace(tmp_path_factory.mktemp("prose") / "archive")
    for name in (NAMED, LINKED, ANNOTATED):
        game(work.root.parent / "games", name=name)
    games(work.root.parent / "others", 1)
    work.run("batch", "../games", "--name", "main", "--max-pages", 0)
    work.run("batch", "../others", "--name", "other")
    (work.root / "reasons" / "plot.svg").write_text(PICTURE)
    reason = f"First it *waited*.\n\nThen, as in {NAMED}, it left. ![again](plot.svg)"
    write_reasons(work, "main", {"summary": SUMMARY, ANNOTATED: reason})
    return work


def assert_words_show(page):
    assert page.eval_on_selector_all(".prose img", "all => all.map(image => image.naturalWidth)") == [37]
    assert page.get_by_role("link", name="far away").get_attribute("href") == "https://example.com/far.png"
    reason = page.locator("li", has_text="First it")
    assert f"First it *waited*.\n\nThen, as in {NAMED}, it left." in reason.inner_text()
    assert reason.locator("img").evaluate("image => image.naturalWidth") == 37


@pytest.mark.parametrize("builder", ["mkdocs", "zensical"])
def test_links_and_images_work_on_the_site(written, visit, builder):
    written.run("check")
    written.run("render")
    written.spawn(builder, "build", "--strict")
    with static_site(written.root / "site") as address:
        page = visit().open(f"{address}batches/main/")
        assert_words_show(page)
        links = page.eval_on_selector_all(".prose a", "all => Object.fromEntries(all.map(a => [a.text, a.href]))")
        del links["far away"]
        assert {text: link.removeprefix(address) for text, link in links.items()} == {
            "this game": f"batches/main/{LINKED}/",
            "its seats": f"batches/main/{LINKED}/#seats",
            NAMED: f"batches/main/{NAMED}/",
            "below": "batches/main/#next",
            "the method": "batches/main/#method",
            "the other report": "batches/other/",
            "the glossary": "report-assets/glossary/",
        }
        assert all(page.request.get(link).ok for link in links.values())
        assert page.inner_text("#next") == "Next"


def test_links_and_images_work_in_an_export(written, visit):
    written.run("export", "main", "--out", "../main.html")
    page = visit(offline=True).open((written.root.parent / "main.html").as_uri())
    assert_words_show(page)
    lands_on = "a => document.getElementById(a.hash.slice(1)).closest('section, article').id"
    for text, section in (("this game", LINKED), ("its seats", LINKED), (NAMED, NAMED), ("below", None)):
        link = page.locator(".prose").get_by_role("link", name=text)
        assert link.evaluate(lands_on) == (f"episode-{section}" if section else ""), text
    assert "the other report" in page.inner_text(".prose")
    assert page.get_by_role("link", name="the other report").count() == 0


@pytest.fixture
def reported(work):
    game(work.root.parent / "games", name=NAMED)
    work.run("batch", "../games", "--name", "main")
    return work


def exported(work, **words):
    write_reasons(work, "main", words)
    work.run("export", "main", "--out", "../main.html")
    return (work.root.parent / "main.html").read_text(encoding="utf-8").partition("<script>")[0]


def test_an_export_links_to_other_reports_on_the_published_site(reported):
    config = reported.root / "mkdocs.yml"
    config.write_text(config.read_text() + "site_url: https://example.com/reports\n")
    page = exported(reported, summary="[the run](../../ab/hunt/index.md#method)")
    assert 'href="https://example.com/reports/ab/hunt/#method"' in page


def test_what_only_looks_like_markup_stays_as_text(reported):
    lines = [
        "skips if p<bar and votes if p>bar",
        "when a<b and c>d",
        "List<int>, Vec<u> and Map<a, b>",
        "<policy> votes[i](x) </div> <?php ?>",
        "[note]: flaky",
        "<script>alert(1)</script> <b onclick=alert(2)>x</b> [y](javascript:alert(3))",
    ]
    page = exported(reported, summary="\n\n".join([*lines, "<kbd>Tab</kbd>"]))
    prose = html.unescape(re.search('<div class="prose">(.*)</div>', page)[1].replace("<p>", "\0").replace("</p>", ""))
    assert [paragraph.strip() for paragraph in prose.split("\0")[1:-1]] == lines
    assert "<kbd>Tab</kbd>" in page
    assert not re.search("<script|<b |javascript:[^<]*>y", page)


def test_a_table_row_with_a_stray_bar_keeps_its_words(reported):
    page = exported(reported, summary="| When | Rule |\n|---|---|\n| late | skip | or vote |")
    assert "<td>skip | or vote</td>" in page


def test_an_episodes_id_links_by_itself_whole_or_short(reported):
    request = json.loads((reported.root.parent / "games" / NAMED / "episode.json").read_text())
    names = [request["episode_id"], request["episode_id"][:8], request["id"], request["id"][:13], NAMED]
    page = exported(reported, summary=f"{', '.join(names)}. Not deadbeef, nor 12.")
    prose = re.search('<div class="prose">(.*)</div>', page)[1]
    assert re.findall(f'<a href="#episode-{NAMED}"[^>]*>(.*?)</a>', prose) == names
    assert prose.count("<a ") == len(names)


def test_only_an_image_file_inside_the_archive_is_shown(reported):
    outside, private = reported.root.parent / "outside.svg", reported.root / "config.json"
    outside.write_text(PICTURE)
    private.write_text('{"tokens": ["secret"]}')
    (reported.root / "disguised.png").symlink_to(private)
    (reported.root / "way-out.svg").symlink_to(outside)
    names = ["../outside.svg", str(outside), "config.json", "disguised.png", "way-out.svg"]
    page = exported(reported, summary="\n\n".join(f"![x]({name})" for name in names))
    assert "<img" not in page
    assert b64encode(private.read_bytes()).decode() not in page
    assert reported.run("check", status=1).out.count("is missing") == len(names)


def test_check_names_each_dead_link_and_missing_image_with_its_line(reported):
    dead = ["[a](nowhere.md)", "[b](#nowhere)", "[c](../gone/index.md)", f"[d]({NAMED}.md#nowhere)", "![e](plot.png)"]
    alive = [f"[f]({NAMED}.md#t=5&seat=1)", "[g](table.csv)", "[h](../../policies/crewborg.md)", "[i](/notes/)"]
    (reported.root / "content" / "notes.md").write_text("# Notes\n")
    write_reasons(reported, "main", {"summary": "\n".join(dead + alive), NAMED: "As in [j](nowhere.md)."})
    errors = re.findall(r"error: reasons/main.yml:(\d+): the (link|image)", reported.run("check", status=1).out)
    expected = [(2, "link"), (3, "link"), (4, "link"), (5, "link"), (6, "image"), (12, "link")]
    assert sorted((int(line), kind) for line, kind in errors) == expected


def test_under_serve_every_episode_page_says_that_the_reasons_file_is_broken(two_reports):
    game(two_reports.root.parent / "first", name=ANNOTATED)
    two_reports.run("batch", "../first", "--name", "first")
    (two_reports.root / "reasons" / "first.yml").write_text(f"{ANNOTATED}: Fine.\ntitle: not: yaml\n")
    with mkdocs_serve(two_reports.root) as preview:
        for page in ("first-game", ANNOTATED):  # a flagged episode, and one that only its reason gives a page
            assert "first.yml:2" in preview.get(f"batches/first/{page}/"), page


def test_a_comment_is_left_out_of_every_page_whatever_it_holds(two_reports):
    summary = (
        "Before. <!-- hidden one\n\n- hidden two > three\n- `hidden` four\n\n--> After.\n\n"
        "- one\n<!-- hidden five -->\n- two\n\nWrite `<!-- this -->`, or:\n\n```\n<!-- that -->\n```"
    )
    words = {"summary": summary, "verdict": "Ship. <!-- hidden six -->", "first-game": "Idle. <!-- hidden\n\n7 -->"}
    write_reasons(two_reports, "first", words)
    two_reports.run("render")
    pages = [page.read_text(encoding="utf-8") for page in (two_reports.root / "content").rglob("*.md")]
    everything = "".join([*pages, two_reports.run("list").out])
    assert not re.search("hidden (one|two|five|six|7)|hidden.{0,9} four", everything)
    shown = html.unescape((two_reports.root / "content/batches/first/index.md").read_text(encoding="utf-8"))
    assert re.search("<p>Before. +After.</p>", shown)
    assert "<li>one</li>\n<li>two</li>" in shown
    assert ("<code><!-- this --></code>" in shown, "<code><!-- that -->\n</code>" in shown) == (True, True)


def test_words_are_right_on_the_report_and_in_every_list(two_reports, visit):
    verdict = "See [the PR](https://example.com/pr/7), [this game](first-game.md) and [that](../second/)."
    summary = "## Method\n\nAt https://example.com/a_(b)?c=1&d=2. (Or www.example.com/x.) Not `https://example.com/c`."
    write_reasons(two_reports, "first", {"verdict": verdict, "summary": summary})
    (two_reports.root / "content" / "notes.md").write_text("# Notes\n\nAn ordinary paragraph.\n")
    two_reports.spawn("mkdocs", "build", "--strict")
    assert "See the PR, this game and that." in two_reports.run("list").out
    with static_site(two_reports.root / "site") as address:
        visitor = visit()
        for path in ("", "batches/", "policies/crewborg/", "batches/first/"):
            page = visitor.open(address + path)
            links = [page.get_by_role("link", name=name, exact=True).first for name in ("the PR", "this game", "that")]
            expected = ["https://example.com/pr/7", f"{address}batches/first/first-game/", f"{address}batches/second/"]
            assert [link.evaluate("a => a.href") for link in links] == expected, path
        bare = page.eval_on_selector_all(".prose a", "all => all.map(a => a.href)")
        assert bare == ["https://example.com/a_(b)?c=1&d=2", "https://www.example.com/x"]
        assert page.eval_on_selector_all("[id=method]", "all => all.map(e => e.tagName)") == ["H2"]
        size = "getComputedStyle(document.querySelector('h1 + p')).fontSize"
        assert (page.evaluate(size), visitor.open(f"{address}notes/").evaluate(size)) == ("13px", "15px")


@pytest.mark.parametrize(("setting", "ending"), [("true", "second/second-game/"), ("false", "second/second-game.html")])
def test_an_exports_links_follow_the_sites_kind_of_address(two_reports, configure, setting, ending):
    configure(f"site_url: https://example.com/reports\nuse_directory_urls: {setting}\n")
    write_reasons(two_reports, "first", {"summary": "[There](../second/second-game.md#seats)"})
    two_reports.run("export", "first", "--out", "first.html")
    export = (two_reports.root / "first.html").read_text(encoding="utf-8")
    assert f'href="https://example.com/reports/batches/{ending}#seats"' in export


def test_a_comment_changes_nothing_wherever_it_stands_between_lines():
    rng = random.Random("comments")
    lines = ["Plain.", "", "- item", "1. step", "> quote", "## Heading", "a `code` span", "| a | b |", "*it* > that"]
    for _ in range(300):
        text, hidden = rng.choices(lines, k=6), rng.choices([*lines, "```", "<!--"], k=4)
        place = rng.randrange(len(text))
        commented = [*text[:place], "<!--", *hidden, "-->", *text[place:]]
        assert without_comments("\n".join(commented)) == "\n".join(text)
