"""Every link within the README, the changelog and the manual leads to a file, and to a heading that it has."""

import re
from functools import cache
from urllib.parse import urlsplit

import pytest
from markdown_it import MarkdownIt

from tests.support.recordings import PROJECT

PAGES = sorted([*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md"), *PROJECT.glob("sample/*.md")])


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def addresses(page):
    """Those of its links and images. What stands in a code block is an example, and no link."""
    inline = [child for token in tokens(page) for child in token.children or ()]
    return [address for child in inline if (address := child.attrGet("href") or child.attrGet("src"))]


def anchors(page):
    """As GitHub makes them: in lower case, without punctuation, and with a hyphen for each space."""
    parsed = tokens(page)
    titles = [parsed[place + 1].content for place, token in enumerate(parsed) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def dead_links(page):
    dead = []
    for address in addresses(page):
        url = urlsplit(address)
        target = (page.parent / url.path).resolve() if url.path else page
        if not url.scheme and (not target.exists() or (url.fragment and url.fragment not in anchors(target))):
            dead.append(address)
    return dead


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(PROJECT)))
def test_no_link_is_dead(page):
    assert dead_links(page) == []


def test_a_missing_file_or_heading_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("## `ab --json`\n\n[a](#ab---json) [b](page.md#ab) ![c](gone.png) `[d](example.md)`\n")
    assert dead_links(page) == ["page.md#ab", "gone.png"]


def test_the_readme_leads_to_every_page_of_the_manual():
    linked = {urlsplit(address).path for address in addresses(PROJECT / "README.md")}
    assert {f"docs/{page.name}" for page in PROJECT.glob("docs/*.md")} <= linked
