"""The anchors of a page's headings, and the contents line that is made from them."""

import html
import re
import unicodedata
from functools import lru_cache

CONTENTS_MARK = "<!-- contents -->"
_HEADING = re.compile(r"\n(#{1,6}) +(.+?) *$", re.MULTILINE)  # a search for `^` would try every character
_HEADING_IN_WORDS = re.compile(r'(<h[3-6]) id="([^"]+)"')
"""Templates write their headings in Markdown, and people's words arrive as HTML."""
_ID = re.compile(r' id="([^"]+)"')
_MARKUP = re.compile(r"<[^>]*>|\]\([^)]*\)|[*`\[]")


def anchor(title: str, taken: set[str]) -> str:
    """The id that Python-Markdown gives a heading with this text. It is added to `taken`, the page's ids so far."""
    found = base = _slug(title)
    repeats = 0
    while not found or found in taken:
        repeats += 1
        found = f"{base}_{repeats}"
    taken.add(found)
    return found


@lru_cache(maxsize=256)  # every episode's page has the same few
def _slug(title: str) -> str:
    letters = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode()
    return re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", letters).strip().lower())


def headings(page: str) -> list[tuple[int, str, str]]:
    """Each heading of a rendered Markdown page: its level, its anchor, and its text, which is still escaped."""
    taken: set[str] = set()
    titles = [(len(marks), _MARKUP.sub("", title)) for marks, title in _HEADING.findall(f"\n{page}")]
    return [(level, anchor(html.unescape(title), taken), title) for level, title in titles]


def with_own_anchors(page: str) -> str:
    """The page with its own anchors intact: a heading in people's words, such as `## Findings`, takes another."""
    if not _HEADING_IN_WORDS.search(page):
        return page
    own = {id for _, id, _ in headings(page)} | set(_ID.findall(_HEADING_IN_WORDS.sub("", page)))
    taken = own | set(_ID.findall(page))
    return _HEADING_IN_WORDS.sub(
        lambda found: f'{found[1]} id="{anchor(found[2], taken)}"' if found[2] in own else found[0], page
    )


def with_contents(page: str) -> str:
    """The page with a line of links to its `##` headings where the template left CONTENTS_MARK."""
    if CONTENTS_MARK not in page:
        return page
    links = " ".join(f'<a href="#{id}">{title}</a>' for level, id, title in headings(page) if level == 2)
    return page.replace(CONTENTS_MARK, f'<nav class="contents" aria-label="Contents">{links}</nav>' if links else "")
