"""The search index, in small files that the theme's search.js loads only when a query needs them.

    contents.js       the first word of each word file, and the first number of each result file
    words-HASH.js     sorted words, each with the results that have it and how strongly
    results-HASH.js   what the list of results shows: addresses, titles and text

search.js must split a query into words as `_terms` and `_words` split a page.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from enum import IntEnum
from functools import lru_cache
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from generator.rendering import paths
from generator.site.data_files import Files, add_data_file, data_script, in_groups
from generator.site.markup import Article, plain_text

FOLDER = f"{paths.ASSETS}/search"
END_MARK = "<!-- search ends here -->"
"""A page is searched up to here. An episode's chat and its neighbours' names would only bury the right result."""

_FILE_SIZE = 40_000
"""Characters in a file of the index, before it is compressed."""
_EXCERPT = 200
"""Characters that the list of results shows of a section."""
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
"""Thai, Japanese and Chinese put no spaces between words, so each character counts as one."""
_WORD = re.compile(rf"[0-9a-f]{{8}}(?:-[0-9a-f]{{4}}){{3}}-[0-9a-f]{{12}}|[^\W_{_UNSPACED}]+|[{_UNSPACED}]")
_TERM = re.compile(rf"[^\W_{_UNSPACED}]+(?:[_:.'-][^\W_{_UNSPACED}]+)*|[{_UNSPACED}]")
_VERSION = re.compile(r'<span id="(version-[^"]*)">(.*?)</span>(.*?)(?=<tr>|</table>)', re.S)
"""A row of a policy's version log."""
_HEADING = re.compile(r'<h[1-6] id="([^"]*)"[^>]*>(.*?)</h[1-6]>', re.S)


class Weight(IntEnum):
    """How strongly a word points to a result, by where the word stands. It must fit in three bits."""

    REPORT_TEXT = 0
    TEXT = 1
    EPISODE_TITLE = 2
    TITLE = 3
    ID_WITHOUT_PAGE = 4
    EPISODE_ID = 5
    PART_OF_POLICY_NAME = 6
    POLICY_NAME = 7


class SearchResult(Struct, frozen=True, array_like=True):
    """What the list of results shows of a page, or of an episode that has no page."""

    url: str
    title: str
    sections: list[tuple[str, str, str]]
    """The anchor, heading and text of each."""
    replay: str | None = None


class Document(Struct, frozen=True, array_like=True):
    """A result, and the words that find it."""

    path: str
    """The page that it leads to, within content/."""
    result: SearchResult
    weights: dict[str, int]


def page_document(
    article: Article,
    url: str,
    *,
    title: Weight = Weight.TITLE,
    text: Weight = Weight.TEXT,
    ids: Iterable[str] = (),
) -> Document:
    """Index a page. `title` and `text` are the weights of its words, and `ids` name its episode."""
    result = SearchResult(url, plain_text(article.title), list(_sections(article.html.partition(END_MARK)[0])))
    body = " ".join(f"{heading} {text}" for _, heading, text in result.sections)
    weights = _weigh({text: body, title: result.title, Weight.EPISODE_ID: " ".join(ids)})
    return Document(article.path, result, weights)


def policy_document(article: Article, url: str) -> Document:
    """Index a policy's page, whose title is the policy's name. It comes first for that name and for each version.

    Each version is a section, at which the page opens when the query names it.
    """
    document = page_document(article, url)
    versions = [(anchor, plain_text(label), plain_text(row)) for anchor, label, row in _VERSION.findall(article.html)]
    names = " ".join([document.result.title, *(label for _, label, _ in versions)])
    weights = _weigh({Weight.PART_OF_POLICY_NAME: names}) | dict.fromkeys(_terms(names), Weight.POLICY_NAME.value)
    rows = [(anchor, label, f"{label} {text[:_EXCERPT]}") for anchor, label, text in versions]
    result = replace(document.result, sections=document.result.sections + rows)
    return Document(document.path, result, document.weights | weights)


def pageless_document(path: str, result: SearchResult, ids: Iterable[str]) -> Document:
    """Index an episode that has no page. Only its ids find it, and it leads to its report at `path`.

    Reports that share a baseline all hold its episodes, so a page that another report gives it comes first.
    """
    return Document(path, result, _weigh({Weight.ID_WITHOUT_PAGE: " ".join(ids)}))


def is_searched(meta: Mapping[str, object]) -> bool:
    """Whether a page with this front matter is searched. The way to opt out is Material's."""
    options = meta.get("search")
    return not (isinstance(options, dict) and options.get("exclude"))


class SearchIndex:
    """Collects documents. Of two results that match equally well, the one that was added first is listed first."""

    def __init__(self) -> None:
        self._results: list[SearchResult] = []
        self._hits: dict[str, list[int]] = defaultdict(list)
        """By word, a result's number times eight plus the word's weight, in rising order."""

    def add(self, documents: Iterable[Document]) -> None:
        for document in documents:
            base = len(self._results) * 8
            self._results.append(document.result)
            for word, weight in document.weights.items():
                self._hits[word].append(base + weight)

    def files(self) -> Files:
        """The index's files, by their paths in the site."""
        files: Files = {}
        word_files, result_files, number = [], [], 0
        for words in in_groups(sorted(self._hits), lambda word: len(word) + 3 * len(self._hits[word]), _FILE_SIZE):
            entries = [(word, _gaps(self._hits[word])) for word in words]
            word_files.append((words[0], add_data_file(files, f"{FOLDER}/words-", entries)))
        for results in in_groups(self._results, _size, _FILE_SIZE):
            result_files.append((number, add_data_file(files, f"{FOLDER}/results-", results)))
            number += len(results)
        return files | {f"{FOLDER}/contents.js": data_script({"words": word_files, "results": result_files})}


def _sections(markup: str) -> Iterator[tuple[str, str, str]]:
    opening, *rest = _HEADING.split(markup)
    if text := plain_text(opening):
        yield "", "", text
    for anchor, heading, body in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        yield anchor, plain_text(heading), plain_text(body)


def _weigh(texts: Mapping[Weight, str]) -> dict[str, int]:
    """Each word's greatest weight."""
    weights: dict[str, int] = {}
    for weight, text in sorted(texts.items()):
        weights |= dict.fromkeys(chain.from_iterable(map(_words, dict.fromkeys(text.split()))), weight.value)
    return weights


def _terms(text: str) -> list[str]:
    """Split at spaces and punctuation, keeping names such as `crewborg:v70` whole. Case and accents are dropped."""
    decomposed = unicodedata.normalize("NFKD", re.sub("[\u2018\u2019\u02bc]", "'", text))
    return _TERM.findall(re.sub("[\u0300-\u036f]", "", decomposed).lower())


@lru_cache(maxsize=4096)  # a report's pages use the same few hundred again and again
def _words(text: str) -> list[str]:
    """The terms, and the words that they are made of: also `crewborg` and `v70`. A UUID is one word."""
    terms = list(dict.fromkeys(_terms(text)))
    return terms + _WORD.findall(" ".join(terms))


def _gaps(numbers: list[int]) -> list[int]:
    """Rising numbers as the differences between them, which compress far better."""
    return [number - before for before, number in zip([0, *numbers], numbers, strict=False)]


def _size(result: SearchResult) -> int:
    return len(result.url + result.title + (result.replay or "")) + sum(len(text) for _, _, text in result.sections)
