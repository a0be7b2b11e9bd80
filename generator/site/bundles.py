"""Bundles: groups of pages that are made together, converted to HTML and ready for the theme.

Each report is one bundle, which is cached. The front pages are another, and the policies' pages a third.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from generator.archive.layout import Archive
from generator.archive.records.side_file import side_path
from generator.cache import Cache
from generator.errors import BadFile, CrewriftError
from generator.files import cache_folder
from generator.garbage import free_finished_work
from generator.rendering import paths
from generator.rendering.paths import Pages
from generator.rendering.prose.images import image_files
from generator.rendering.templates import Templates
from generator.reports.view import Report, report_pages
from generator.site import search
from generator.site.data_files import Files, move_charts_out
from generator.site.fingerprint import fingerprint, folder_fingerprint, program_fingerprint
from generator.site.markup import Article, convert_page, locate
from generator.site.record_files import record_files
from generator.site.renderer import Renderer
from generator.site.search import Document, SearchResult, Weight
from generator.workers import cores, in_processes

CACHE_BYTES = 500 * 2**20
"""Room for about 1,500 reports."""
_WORTH_A_POOL = 8
"""Fewer reports than this are made sooner than worker processes start."""


class Bundle(Struct, frozen=True):
    articles: list[Article] = []
    files: Files = {}
    """What goes into the site as it is, such as a table to download."""
    documents: list[Document] = []
    """Its entries in the search index."""
    warnings: list[str] = []

    @property
    def paths(self) -> set[str]:
        """What a page can link to in it."""
        return {*(article.path for article in self.articles), *self.files}


def convert_pages(pages: Pages, directory_urls: bool) -> tuple[list[Article], Files]:
    """Convert the Markdown among `pages`, and encode the rest."""
    articles = [convert_page(path, text, directory_urls) for path, text in pages.items() if path.endswith(".md")]
    return articles, {path: text.encode() for path, text in pages.items() if not path.endswith(".md")}


def spanning_bundle(pages: Pages, directory_urls: bool) -> Bundle:
    """The bundle of pages that span reports. Any change to any report can change them, so they are not cached."""
    articles, files = convert_pages(pages, directory_urls)
    documents = []
    for article in articles:
        if search.is_searched(article.meta):
            of_a_policy = article.path.startswith("policies/") and article.path != paths.POLICIES
            index = search.policy_document if of_a_policy else search.page_document
            documents.append(index(article, locate(article.path, directory_urls).url))
    return Bundle(articles, files, documents)


class ReportJob(Struct, frozen=True):
    """A report whose bundle is wanted."""

    name: str
    trimmed: bool
    """Whether it keeps only its shortlisted and annotated episodes' pages."""


class ReportBundles(Struct, frozen=True):
    """Gives each report's bundle, from the cache if all that it was made from is unchanged."""

    archive: Archive
    directory_urls: bool
    preview: bool

    def one(self, job: ReportJob) -> Bundle:
        """One report's bundle."""
        key = self._key(job)
        encoded = _cache().get(key) if key else None
        if encoded is None:
            encoded = self._make_and_cache(job)
            _cache().trim()
        return _decode(encoded)

    @contextmanager
    def many(self, jobs: Sequence[ReportJob]) -> Iterator[Iterator[Bundle]]:
        """The bundles, in order. Missing ones are made on every core, from now on, while the block does other work."""
        missing = dict.fromkeys(job for job in jobs if not (key := self._key(job)) or key not in _cache())
        if len(missing) < _WORTH_A_POOL or cores() == 1:
            yield map(self.one, jobs)
            return
        with in_processes(self._make_and_cache, missing, spawn=self.preview) as made:
            yield (_decode(next(made)) if job in missing else self.one(job) for job in jobs)
        _cache().trim()

    def _key(self, job: ReportJob) -> bytes | None:
        """A hash of all that the report's pages depend on, or None if one of its files cannot be read."""
        archive = self.archive
        with suppress(OSError, BadFile):
            record, reasons = archive.record_path(job.name), archive.reasons_path(job.name)
            images = {
                os.path.relpath(image, archive.root): image.read_bytes() for image in image_files(archive, job.name)
            }
            return fingerprint(
                program_fingerprint(),
                folder_fingerprint(archive.templates),
                repr((job, self.directory_urls, archive.config, archive.edit_url(reasons))),
                record.read_bytes(),
                *(file.read_bytes() if file.exists() else b"" for file in (side_path(record), reasons)),
                *images.keys(),
                *images.values(),
            )
        return None

    def _make_and_cache(self, job: ReportJob) -> bytes:
        key = self._key(job)
        try:
            bundle = self._make(job)
        except CrewriftError as error:
            raise CrewriftError(str(error)) from None  # a worker cannot send its subclasses back
        free_finished_work()
        encoded = msgspec.msgpack.encode(bundle)
        # Warnings name files as seen from the current folder. And a file saved just now may be in the pages already.
        if key and not bundle.warnings and key == self._key(job):
            _cache().put(key, encoded)
        return encoded

    def _make(self, job: ReportJob) -> Bundle:
        warnings: list[str] = []
        renderer = Renderer(self.archive, warnings.append, preview=self.preview)
        report = renderer.stored_report(job.name, trimmed=job.trimmed)
        if report is None:
            return Bundle(warnings=warnings)
        report = replace(report, has_gzipped_record=True)
        own_templates = self.archive.templates
        templates = renderer.templates if self.preview else _templates(own_templates, folder_fingerprint(own_templates))
        pages = report_pages(report, templates)
        markdown = {path: page for path, page in pages.items() if path.endswith(".md")}
        slimmed, chart_files = move_charts_out(markdown, paths.report_folder(report.record.head))
        articles, files = convert_pages(pages | slimmed, self.directory_urls)
        with suppress(FileNotFoundError):  # `rm` may be at work
            files |= record_files(job.name, self.archive.record_path(job.name).read_bytes())
        documents = list(_report_documents(report, articles, self.directory_urls))
        return Bundle(articles, files | chart_files, documents, warnings)


def _report_documents(report: Report, articles: list[Article], directory_urls: bool) -> Iterator[Document]:
    """Index a report's page and every one of its episodes, with a page or without."""
    by_path = {article.path: article for article in articles}
    folder, report_path = paths.report_folder(report.record.head), paths.report_page(report.record.head)
    report_url = locate(report_path, directory_urls).url
    if search.is_searched(by_path[report_path].meta):
        yield search.page_document(by_path[report_path], report_url, text=Weight.REPORT_TEXT)
    for index in dict.fromkeys([*report.paged, *range(len(report.record.stored.rows))]):
        entry = report.entry(index)
        ids = entry.row.dir, entry.row.identity, entry.row.id or ""
        if index not in report.paged:
            lines = [("", "", f"An episode with no page of its own, in {report.title}")]
            result = SearchResult(f"{report_url}#episode-{entry.stem}", entry.row.dir, lines, entry.replay)
            yield search.pageless_document(report_path, result, ids)
        elif search.is_searched((article := by_path[f"{folder}/{entry.stem}.md"]).meta):
            url = locate(article.path, directory_urls).url
            yield search.page_document(article, url, title=Weight.EPISODE_TITLE, ids=ids)


@lru_cache(maxsize=1)
def _templates(overrides: Path, state: bytes) -> Templates:
    """Loaded once for all the reports that a process makes in a build. `state` changes whenever an override does."""
    return Templates(overrides)


def _cache() -> Cache:
    return Cache(cache_folder("pages"), CACHE_BYTES)


def _decode(encoded: bytes) -> Bundle:
    return msgspec.msgpack.decode(encoded, type=Bundle)
