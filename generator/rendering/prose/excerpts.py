"""The start of a verdict, for the pages that list reports and for the terminal."""

import re
from collections.abc import Iterator

from markupsafe import Markup

from generator.rendering.prose.links import Links
from generator.rendering.prose.parsing import parse, web_address
from generator.rendering.prose.passages import escaped, opening_tag
from generator.text import one_line

_MAY_HAVE_MARKUP = re.compile(r"\]\(|\]\[|\]:|<!--|://|www\.", re.IGNORECASE)


def excerpt_html(text: str, most: int, links: Links, folder: str) -> Markup:
    """About `most` characters of a plain text, on one line, with links that work from a page in `folder`."""
    html = []
    for words, address in _cut(text, most):
        if address:
            href = web_address(address) or links.target(address).address_from(folder)
            html.append(f"{opening_tag('a', href=href)}{escaped(words)}</a>")
        else:
            html.append(escaped(words))
    return Markup("".join(html))


def excerpt_text(text: str, most: int) -> str:
    """About `most` characters of a plain text, on one line, with only the words of each link."""
    return one_line("".join(words for words, _ in _cut(text, most)))


def _cut(text: str, most: int) -> Iterator[tuple[str, str | None]]:
    """The first pieces of the text. Where it is too long, they end after a whole word and then with an ellipsis."""
    for words, address in _pieces(text):
        if len(words) > most:
            start = words[: most + 1]
            yield f"{start.rpartition(' ')[0] or start[:most]}…", address
            return
        most -= len(words)
        yield words, address


def _pieces(text: str) -> Iterator[tuple[str, str | None]]:
    """The text in pieces, each with the address that it links to, if any. An image gives its description."""
    if not _MAY_HAVE_MARKUP.search(text):  # most have none, and the parser is slow to import
        yield one_line(text), None
        return
    address = None
    paragraphs = [block.children for block in parse(text, plain=True) if block.children]
    for number, tokens in enumerate(paragraphs):
        if number:
            yield " ", None
        for token in tokens:
            if token.type in ("link_open", "link_close"):
                address = str(token.attrs["href"]) if token.type == "link_open" else None
            elif token.content or token.type.endswith("break"):
                yield token.content or " ", address
