"""Other people's text stays text, read back from a browser."""

import csv
import html
import json
import re

import markdown
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from generator.rendering import escape
from generator.text import one_line
from tests.support.games import RIVALS, game, games
from tests.support.serving import static_site

AWKWARD = [
    "<script>alert(1)</script>",
    "<img src=x onerror=alert(2)>",
    "\"'><svg onload=alert(3)>",
    "[x](javascript:alert(4))",
    "![i](x){: onerror=alert(5) }",
    "a | b `c` *d* _e_ \\",
    "# &lt;b&gt; &amp; {{ 7 * 7 }} {% raw %}",
    '--8<-- "mkdocs.yml"',
    "1. é 🎉 </title></textarea><!--",
]
PIECES = [*"\\`*_[]()<>&|#{}~!-+=:.\"' \t\n\r\x02\u202e1aé🎉", "---", "&amp;", "<b>", "http://x.example", "[a]: b"]


@settings(max_examples=12)
@given(
    st.lists(
        st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).filter(one_line),
        min_size=25,
        max_size=40,
    )
)
def test_any_text_reads_back_in_every_position(blank_page, texts):
    def read_back(shape, selector):
        source = "\n\n<!-- -->\n\n".join(shape.replace("@", escape.markdown(text)) for text in texts)
        blank_page.set_content(markdown.markdown(source, extensions=["tables", "toc"]))
        return blank_page.eval_on_selector_all(
            selector, "all => all.map(e => [e.textContent.trim(), e.children.length])"
        )

    expected = [[one_line(text), 0] for text in texts]
    for shape, selector in [("@", "p"), ("## @", "h2"), ("- @", "li"), ("[@](x)", "a"), ("| h |\n|---|\n| @ |", "td")]:
        assert read_back(shape, selector) == expected, shape
    blocks = "".join(
        f"<figure data-rows='{escape.data([text])}'>{escape.attribute(text)}</figure>\n\n" for text in texts
    )
    blank_page.set_content(markdown.markdown(blocks))
    figures = blank_page.eval_on_selector_all(
        "figure", "all => all.map(e => [e.textContent, JSON.parse(e.dataset.rows)[0]])"
    )
    assert [[shown, one_line(data)] for shown, data in figures] == [[one_line(text)] * 2 for text in texts]


@pytest.fixture(scope="module")
def blank_page(chromium):
    page = chromium.new_page()
    yield page
    page.close()


def test_names_titles_reasons_and_chat_stay_text_everywhere(work, visit, recordings):
    subject, *others = policies = [f"{name}:v1" for name in AWKWARD[:8]]
    everything = " ".join(AWKWARD)
    source = recordings / "league" / "20260810T0650_1027c4d1"
    results = json.loads((source / "results.json").read_text()) | {"names": policies}
    folder = game(work.root / "games", policies=policies, results=results, name="<b>[x] *y*")
    events = re.sub(
        r'"(text|room)":"[^"\\]*"',
        lambda m: f'"{m[1]}":{json.dumps(AWKWARD[1])}',
        (source / "events.jsonl").read_text(),
    )
    (folder / "events.jsonl").write_text(events)
    (work.root / "words.json").write_text(json.dumps({folder.name: everything, "verdict": everything}))
    record = work.report(
        "batch",
        "games",
        "--policy",
        subject,
        "--title",
        everything,
        "--reasons",
        "words.json",
        "--name",
        "odd",
        "--out",
        "odd.html",
    )
    [page_name] = [path.stem for path in work.folder(record).glob("*.md") if path.stem != "index"]
    work.spawn("mkdocs", "build", "--strict")
    visitor = visit()
    foreign = "article :is(img, script, b, svg[onload], a[href^=javascript])"
    with static_site(work.root / "site") as address:
        for path in ("", "batches/", "policies/", f"batches/odd/{page_name}/", "batches/odd/"):
            page = visitor.open(address + path)
            assert page.locator(foreign).count() == 0, path
            assert (subject if path == "policies/" else everything) in page.text_content("article"), path
        assert page.title() == f"{everything} - Crewrift reports"
        names = page.locator("table", has_text="NoVote/g").locator("td:first-child")
        assert set(names.all_text_contents()) == set(policies)
        points = visitor.unfold("Win rates by role").locator(".role-mark.mark-symbol > path")
        for index in range(len(policies)):
            points.nth(index).hover()
            assert page.text_content("#vg-tooltip-element").startswith(tuple(policies))
            assert page.locator("#vg-tooltip-element *").count() == 0

        page = visitor.open(f"{address}batches/odd/{page_name}/")
        assert f"“{AWKWARD[1]}”" in page.text_content("article")
        assert "batches/odd/" in visitor.search(address, "onerror=alert(2)>")
        assert page.locator(".search-results :is(img, script, b, svg[onload])").count() == 0
        assert everything in page.locator(".search-results strong").all_text_contents()
        assert len(others) + 1 == len(list((work.root / "site" / "policies").glob("*/index.html")))
    page = visit().open((work.root / "odd.html").as_uri())
    assert (page.title(), page.locator(foreign).count()) == (everything, 0)


def test_a_finding_is_markdown_with_nothing_that_runs_or_calls_out(work, visit):
    games(work.root / "games", 2)
    finding = (
        "# Why\n\nIt **hunts**.\n\n```\na  <b>\n\nc\n```\n\n</div>\n\n![x](https://example.com/x.png)\n\n"
        + "\n\n".join(AWKWARD)
    )
    (work.root / "words.json").write_text(json.dumps({"summary": finding}))
    work.run("batch", "games", "--reasons", "words.json", "--out", "page.html")
    prose = visit().open((work.root / "page.html").as_uri()).locator(".prose")
    assert prose.locator("strong").all_inner_texts() == ["hunts"]
    assert prose.locator("pre").text_content() == "a  <b>\n\nc\n"
    assert prose.locator("img, script, svg, h1, [onerror], a[href^=javascript]").count() == 0


def test_a_name_is_never_a_formula_in_the_csv(work):
    names = ["=1+1", "+cmd", "-2", "@SUM(A1)", "\t=x", "a;=b"]
    game(work.root / "games", policies=[*(f"{name}:v1" for name in names), *RIVALS[:2]])
    record = work.report("batch", "games")
    with (work.folder(record) / "table.csv").open(encoding="utf-8-sig", newline="") as table:
        cells = {row["policy"] for row in csv.DictReader(table)}
    assert cells == {"'=1+1:v1", "'+cmd:v1", "'-2:v1", "'@SUM(A1):v1", "'=x:v1", "a;'=b:v1", *RIVALS[:2]}


def test_text_that_looks_like_an_attribute_is_unchanged_in_an_export(work):
    game(work.root / "games", name="only")
    said = 'It said id="seats" and href="#seats" twice.'
    (work.root / "words.json").write_text(json.dumps({"only": said}))
    work.run("batch", "games", "--reasons", "words.json", "--out", "one.html")
    page = html.unescape((work.root / "one.html").read_text(encoding="utf-8"))
    assert page.count(said) == page.count("It said id=") > 1
