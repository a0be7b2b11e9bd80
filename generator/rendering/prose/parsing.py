"""A person's text as markdown-it tokens, in which nothing that they typed is lost and no tag of theirs can run."""

import html
import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from generator.archive.layout import Archive
from generator.archive.reasons.parsing import ReasonsEntry, read_reasons
from generator.errors import BadFile
from generator.text import printable

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_core import StateCore
    from markdown_it.token import Token

_FORMATTING_TAGS = (
    "b i u s em strong del ins mark small sub sup kbd code pre br hr p blockquote ul ol li details summary "
    "table thead tbody tr th td"
)
_KNOWN_TAGS = {name: set[str]() for name in _FORMATTING_TAGS.split()} | {
    "a": {"href", "title"},
    "img": {"src", "alt", "title", "width", "height"},
}
"""The HTML that a person may use, with each tag's attributes. Anything else between angle brackets is text."""
_NEVER_CLOSED = ("br", "hr", "img")
_TAG = re.compile(r"<(?P<closes>/?)(?P<name>[\w-]+)(?P<attributes>.*?)/?>", re.DOTALL)
_ATTRIBUTE = re.compile(r"""([^\s=]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+)))?""")
_WEB_ADDRESS = re.compile(r"https?://|mailto:", re.IGNORECASE)
_LOCAL_ADDRESS = re.compile(r"(?![^/?#]*:)(?:.*[#/]|.*\.[A-Za-z]\w+(?:\?|$)|(?=.*\d).{8})")
"""An anchor, a path, a file's name or an episode's id, with no scheme such as `javascript:`."""
_BARE_ADDRESS = re.compile(
    r"""((?<![\w/@.])(?:https?://|www\.)(?:[^\s<>()"]|\([^\s<>()]*\))+(?<![.,:;!?'’”*\]]))""", re.IGNORECASE
)
"""As on GitHub, it leaves out the sentence's own punctuation, and a closing bracket that it did not open."""
_CODE_OR_COMMENT = re.compile(
    r"^[ >]*(?P<fence>```|~~~)[^`\n]*\n.*?^[ >]*(?P=fence)"
    r"|(?<!`)(?P<ticks>`+)[^`\n][^\n]*?(?<!`)(?P=ticks)(?!`)"
    r"|\\."
    r"|(?P<comment>^ *<!--(?:(?!-->).)*--> *\n|<!--.*?-->)",  # on lines of its own, it leaves no blank line behind
    re.DOTALL | re.MULTILINE,
)
_MAY_LINK = re.compile(r"\][(:]|<a\s|<img\s", re.IGNORECASE)


def is_plain(key: str) -> bool:
    """Whether the text under this key of a reasons file is plain, in which `*` and `_` are only characters."""
    return key not in ("summary", "finding")


def entries_with_links(archive: Archive, report_name: str) -> list[ReasonsEntry]:
    """Those entries of a report's reasons that may hold a link or an image. A file that does not parse has none."""
    try:
        path = archive.reasons_path(report_name)
        if not path.exists() or not _MAY_LINK.search(path.read_bytes().decode(errors="replace")):
            return []
        return [entry for entry in read_reasons(path).entries if entry.key != "title" and _MAY_LINK.search(entry.text)]
    except (BadFile, OSError):
        return []


def web_address(address: str) -> str | None:
    """The address in full if it leads to another site, and None if it leads within this one."""
    if address.startswith("//"):
        return f"https:{address}"
    return address if _WEB_ADDRESS.match(address) else None


def without_comments(text: str) -> str:
    """The text without its `<!-- comments -->`, whatever they hold. One that is quoted as code stays."""
    return _CODE_OR_COMMENT.sub(lambda found: "" if found["comment"] else found[0], text) if "-->" in text else text


def _is_address(address: str) -> bool:
    """Whether brackets around this make a link. If not, as in `votes[i](x)` or `[note]: flaky`, they stay text."""
    return bool(web_address(address)) or _LOCAL_ADDRESS.match(address) is not None


@cache
def converter(*, plain: bool) -> "MarkdownIt":
    """CommonMark with tables, or for `plain` text only paragraphs, links and images."""
    from markdown_it import MarkdownIt  # slow to import, and most reports have no words yet

    if plain:
        markdown = MarkdownIt("zero").enable(["link", "image", "newline"])
    else:
        markdown = MarkdownIt("js-default", {"html": True}).disable("html_block")
        markdown.core.ruler.after("block", "extra_cells", _keep_extra_cells)
    markdown.validateLink = _is_address  # type: ignore[method-assign, assignment]
    return markdown


def _keep_extra_cells(state: "StateCore") -> None:
    """A table drops the cells of a row that has more than its heading, as a stray `|` makes. They join the last one."""
    lines = state.src.split("\n")
    cells: list[Token] = []
    for token in state.tokens:
        if token.type == "tr_open":
            cells = []
        elif token.type == "inline":
            cells.append(token)
        elif token.type == "tr_close" and cells[-1].map:
            row = lines[cells[-1].map[0]].strip("> \t").removeprefix("|").removesuffix("|")
            written = re.split(r"(?<!\\)\|", row)
            if len(written) > len(cells):
                cells[-1].content = "|".join(written[len(cells) - 1 :]).strip()


def parse(text: str, *, plain: bool) -> list["Token"]:
    """The text's blocks. A known `<a>` or `<img>` becomes the token that its Markdown form gives."""
    blocks = converter(plain=plain).parse(without_comments(printable(text)))
    unclosed: dict[str, list[tuple[Token, dict[str, str]]]] = {name: [] for name in _KNOWN_TAGS}
    for token in inline_tokens(blocks):
        if token.type != "html_inline":
            continue
        token.type = "text"  # until it proves to be a known tag, which `List<b>` with no `</b>` is not
        tag = _TAG.fullmatch(token.content)
        if not tag or (name := tag["name"].lower()) not in _KNOWN_TAGS:
            continue
        given = {key.lower(): html.unescape("".join(value)) for key, *value in _ATTRIBUTE.findall(tag["attributes"])}
        if not given.keys() <= _KNOWN_TAGS[name]:
            continue
        if name in ("a", "img") and not (tag["closes"] or _is_address(given.get("href") or given.get("src", ""))):
            continue
        if name in _NEVER_CLOSED and not tag["closes"]:
            _as_tag(token, name, given)
        elif not tag["closes"]:
            unclosed[name].append((token, given))
        elif unclosed[name]:
            opening, attributes = unclosed[name].pop()
            _as_tag(opening, name, attributes)
            token.type = "link_close" if name == "a" else "html_inline"
    for block in blocks:
        block.children = block.children and list(_with_bare_links(block.children))
    return blocks


def _with_bare_links(tokens: list["Token"]) -> Iterator["Token"]:
    """The tokens, with each web address that stands bare in their text made a link."""
    in_link = False
    for token in tokens:
        if token.type in ("link_open", "link_close"):
            in_link = token.type == "link_open"
        if token.type != "text" or in_link:
            yield token
            continue
        for number, piece in enumerate(_BARE_ADDRESS.split(token.content)):
            if number % 2:
                yield token.copy(type="link_open", attrs={"href": web_address(piece) or f"https://{piece}"})
            yield token.copy(content=piece)
            if number % 2:
                yield token.copy(type="link_close")


def _as_tag(token: "Token", name: str, attributes: dict[str, str]) -> None:
    token.type = {"a": "link_open", "img": "image"}.get(name, "html_inline")
    token.attrs = dict(attributes)
    if name == "img":
        token.content = attributes.get("alt", "")


def inline_tokens(blocks: list["Token"]) -> Iterator["Token"]:
    for block in blocks:
        yield from block.children or []
