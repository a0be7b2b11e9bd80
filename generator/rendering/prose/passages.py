"""A report's words as HTML that a Markdown page can hold."""

import html
import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from markupsafe import Markup
from msgspec import Struct, field

from generator.archive.layout import Archive
from generator.archive.reasons.matching import WrittenWords
from generator.archive.records.schema import Record
from generator.rendering import escape, headings
from generator.rendering.prose.images import data_address, find_image
from generator.rendering.prose.links import WORD, Links, LinkTarget
from generator.rendering.prose.parsing import converter, is_plain, parse, web_address

if TYPE_CHECKING:
    from markdown_it.token import Token

_LIST_ITEM = re.compile(r"(?:[-*•]|\d+[.)]) ")


class Passage(Struct):
    """One text of a reasons file, converted."""

    html: Markup = field(default_factory=Markup)
    links: list[tuple[str, LinkTarget]] = []
    """Each link within the site, as it was written, and where it leads."""
    missing_images: list[str] = []


class Prose:
    """The summary, finding, verdict and episode reasons of one report."""

    def __init__(self, archive: Archive, record: Record, words: WrittenWords) -> None:
        self.archive, self._name, self._words = archive, record.head.name, words
        self.links = Links(record.head, lambda: record)

    def html(self, key: str | int) -> Markup:
        """The words under a key of the report, or about the episode in a row. Empty if there are none."""
        return self._passages.get(key, Passage()).html

    @cached_property
    def linked_episodes(self) -> list[int]:
        """The rows that the words link to or name, each of which needs a page."""
        rows = (target.row for passage in self._passages.values() for _, target in passage.links)
        return [row for row in dict.fromkeys(rows) if row is not None]

    @cached_property
    def _passages(self) -> dict[str | int, Passage]:
        texts: dict[str | int, str] = {key: self._words.reasons.text(key) for key in ("verdict", "summary", "finding")}
        texts.update(self._words.episodes.items())
        anchors: set[str] = set()
        return {key: self.convert(str(key), text, anchors) for key, text in texts.items() if text}

    def convert(self, key: str, text: str, anchors: set[str]) -> Passage:
        """Convert the text under a key. Its headings' ids avoid those in `anchors`, and are added to them.

        Markdown becomes a block of HTML. Plain text becomes HTML that fits in a sentence, a list or a table's cell.
        """
        plain = is_plain(key)
        passage, blocks = Passage(), parse(text, plain=plain)
        for opening, block in zip([None, *blocks], blocks, strict=False):
            if block.type == "inline":
                if opening and opening.type == "heading_open":
                    title = "".join(t.content for t in block.children or [] if t.type in ("text", "code_inline"))
                    opening.attrs["id"] = headings.anchor(title, anchors)
                block.content = "".join(self._inline(block.children or [], passage, plain))
                block.children = [block.copy(type="html_inline", children=None)]
            elif block.type.startswith("heading"):  # below the page's own headings
                block.tag = f"h{min(int(block.tag[1]) + 2, 6)}"
        if plain:
            passage.html = Markup("<br><br>".join(block.content for block in blocks if block.content))
        else:
            markdown = converter(plain=False)
            passage.html = _as_one_block(markdown.renderer.render(blocks, markdown.options, {}))
        return passage

    def _inline(self, tokens: list["Token"], passage: Passage, plain: bool) -> Iterator[str]:
        in_link = False
        for token, following in zip(tokens, [*tokens[1:], None], strict=False):
            match token.type:
                case "text":
                    yield self._text(token.content, passage, in_link)
                case "code_inline":
                    yield f"<code>{self._text(token.content, passage, in_link)}</code>"
                case "link_open":
                    in_link = True
                    yield self._link(str(token.attrs["href"]), passage, str(token.attrs.get("title", "")))
                case "link_close":
                    in_link = False
                    yield "</a>"
                case "image":
                    yield self._image(token, passage, in_link)
                case "softbreak":  # plain text has no lists, so its items at least keep their lines
                    yield "<br>" if plain and following and _LIST_ITEM.match(following.content) else " "
                case "html_inline":
                    yield token.content
                case _:  # emphasis, and a forced line break
                    yield f"</{token.tag}>" if token.nesting < 0 else f"<{token.tag}>"

    def _text(self, text: str, passage: Passage, in_link: bool) -> str:
        """Escaped text, in which each episode's name links to its page."""
        pieces, done = [], 0
        for word in () if in_link else WORD.finditer(text):
            if (row := self.links.named_episode(word[0])) is not None:
                link = self._link_to(word[0], self.links.episode(row), passage)
                pieces += [escaped(text[done : word.start()]), f"{link}{escaped(word[0])}</a>"]
                done = word.end()
        return "".join([*pieces, escaped(text[done:])])

    def _link(self, address: str, passage: Passage, title: str = "") -> str:
        if url := web_address(address):
            return opening_tag("a", href=url, title=title)
        return self._link_to(address, self.links.target(address), passage, title)

    def _link_to(self, written: str, target: LinkTarget, passage: Passage, title: str = "") -> str:
        passage.links.append((written, target))
        return opening_tag("a", href=target.address_from(self.links.folder), title=title)

    def _image(self, token: "Token", passage: Passage, in_link: bool) -> str:
        address = str(token.attrs["src"])
        if web_address(address):  # shown, it would make readers call another host
            label = escaped(token.content or address)
            return label if in_link else f"{self._link(address, passage)}{label}</a>"
        if image := find_image(self.archive, self._name, address):
            others = {name: str(token.attrs.get(name, "")) for name in ("title", "width")}
            return opening_tag("img", src=data_address(image), alt=token.content or image.name, **others)
        passage.missing_images.append(address)
        return escaped(f"![{token.content}]({address})")


def escaped(text: str) -> str:
    """Text that stays text in HTML and in Markdown."""
    return " " if text.isspace() else str(escape.markdown(text))


def opening_tag(name: str, **attributes: str) -> str:
    """In numeric entities, an attribute ends neither its tag nor a table's cell."""
    values = {key: re.sub(r"[|\s\\`*]", lambda c: f"&#{ord(c[0])};", html.escape(v)) for key, v in attributes.items()}
    return f"""<{name} {" ".join(f'{key}="{value}"' for key, value in values.items() if value)}>"""


def _as_one_block(markup: str) -> Markup:
    """HTML with its tags balanced, on one line, so that no site builder reads any of it as Markdown again."""
    import nh3

    attributes = {"*": {"id", "title", "style"}, "a": {"href"}, "img": {"src", "alt", "width"}, "ol": {"start"}}
    schemes = {"https", "http", "mailto", "data"}
    clean = nh3.clean(markup, attributes=attributes, url_schemes=schemes, filter_style_properties={"text-align"})
    one_line = clean.replace("\n", "&#10;").replace("[", "&#91;")
    return Markup(f'<div class="prose">{one_line}</div>')
