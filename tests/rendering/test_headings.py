"""A heading has the same anchor under our converter as under Python-Markdown, which Zensical uses."""

from hypothesis import given
from hypothesis import strategies as st
from markdown.extensions.toc import slugify, unique

from generator.rendering.headings import anchor


@given(st.lists(st.text("aB1 -:é🎉&", max_size=4), max_size=6))
def test_anchors_are_python_markdowns(titles):
    ours, theirs = set(), set()
    assert [anchor(title, ours) for title in titles] == [unique(slugify(title, "-"), theirs) for title in titles]
