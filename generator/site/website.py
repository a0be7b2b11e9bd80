"""Our part of the built site: all of it at once for `mkdocs build`, or the part that a request needs for `serve`."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cached_property
from pathlib import Path

from generator.archive.layout import REPORT_FOLDERS, Archive
from generator.archive.records.schema import Head
from generator.errors import CrewriftError, Warn
from generator.rendering import paths
from generator.rendering.prose.images import image_places
from generator.site import assets
from generator.site.bundles import Bundle, ReportBundles, ReportJob, spanning_bundle
from generator.site.markup import locate
from generator.site.output import Output
from generator.site.renderer import Renderer
from generator.site.search import Document, SearchIndex
from generator.site.size import trimmed_reports

FRONT_PAGES = (
    "index.md",
    *(f"{folder}/index.md" for folder in REPORT_FOLDERS.values()),
    paths.POLICIES,
    paths.GLOSSARY,
)
"""The pages that every archive has, in the nav's order."""


class Website:
    """The pages, records and search index of one build. Nothing is read or made until it is needed."""

    def __init__(
        self, archive: Archive, warn: Warn, is_wanted: Callable[[str], bool], *, directory_urls: bool, preview: bool
    ) -> None:
        """`is_wanted` is false for a path that the site excludes, or at which the user has a file of their own."""
        self.archive = archive
        self.own_documents: list[Document] = []
        """The search entries of the user's own pages."""
        self._warn, self._is_wanted, self._directory_urls = warn, is_wanted, directory_urls
        self._preview = preview
        self._renderer = Renderer(archive, warn, preview=preview)
        self._reports = ReportBundles(archive, directory_urls, preview)
        self._report_paths: dict[str, set[str]] = {}
        self._policies: dict[str, Bundle] = {}

    def has(self, path: str) -> bool:
        """Whether this path within content/ is one of our pages or files."""
        if not self._is_wanted(path):
            return False
        if path in FRONT_PAGES:
            return True
        with self._unless_broken():
            if job := self._job_for(path):
                if job.name not in self._report_paths:
                    self._report_paths[job.name] = self._reports.one(job).paths
                return path in self._report_paths[job.name]
            return path in self.bundle_for(path).paths
        return True

    def bundle_for(self, path: str) -> Bundle:
        """The bundle that would hold this path, which is within content/ or within the site."""
        if job := self._job_for(path):
            return self._reports.one(job)
        if path == assets.PATH:
            return self._chart_script
        folder, name, *_ = f"{path}/".split("/")
        if folder == "policies":
            return self._policy(f"policies/{name.removesuffix('.html').removesuffix('.md') or 'index'}.md")
        return self._front

    def search_bundle(self) -> Bundle:
        """The search index alone. Reports that are not in the cache must be made for it."""
        index = SearchIndex()
        for bundle in self._bundles():
            index.add(self._wanted_documents(bundle))
        return self._finish(index)

    def write_all(self, output: Output) -> dict[str, list[str]]:
        """Write everything, and return each path that a page can link to, with the paths that it links to."""
        links: dict[str, list[str]] = {}
        index = SearchIndex()
        for bundle in self._bundles(with_chart_script=True):
            self.write(bundle, output)
            index.add(self._wanted_documents(bundle))
            links |= {path: [] for path in bundle.files} | {article.path: article.links for article in bundle.articles}
        self.write(self._finish(index), output)
        output.remove_stale()
        return {path: targets for path, targets in links.items() if self._is_wanted(path)}

    def write(self, bundle: Bundle, output: Output) -> None:
        """Write one bundle, and pass its warnings on."""
        for warning in bundle.warnings:
            self._warn(warning)
        for article in bundle.articles:
            if self._is_wanted(article.path):
                page = output.wrap(article).encode(errors="xmlcharrefreplace")
                output.write(locate(article.path, self._directory_urls).file, page)
        for path, content in bundle.files.items():
            if self._is_wanted(path):
                output.write(path, content)

    def image_places(self, path: str) -> list[Path]:
        """Wherever an image is, or may yet arrive, that people's words show in the report that has this path."""
        job = self._job_for(path)
        return image_places(self.archive, job.name) if job else []

    def title(self, path: str) -> str:
        """The title of one of our pages, escaped for HTML."""
        with self._unless_broken():
            return next((article.title for article in self.bundle_for(path).articles if article.path == path), path)
        return path

    def main_pages(self) -> list[str]:
        """The front pages and each report's main page, which are known without making any."""
        return list(filter(self._is_wanted, [*FRONT_PAGES, *map(paths.report_page, self._heads)]))

    def _unless_broken(self) -> AbstractContextManager[object, bool | None]:
        """A preview goes on past a page that cannot be made, which says why when it is asked for."""
        return suppress(CrewriftError) if self._preview else nullcontext()

    def _bundles(self, *, with_chart_script: bool = False) -> Iterator[Bundle]:
        jobs = [ReportJob(head.name, head.name in self._trimmed) for head in self._heads]
        with self._reports.many(jobs) as reports:
            if with_chart_script:
                yield self._chart_script
            yield spanning_bundle(self._renderer.policy_pages(self._heads), self._directory_urls)
            yield self._front
            yield from reports

    def _wanted_documents(self, bundle: Bundle) -> Iterable[Document]:
        return (document for document in bundle.documents if self._is_wanted(document.path))

    def _finish(self, index: SearchIndex) -> Bundle:
        index.add(self.own_documents)
        return Bundle(files=index.files())

    def _job_for(self, path: str) -> ReportJob | None:
        folder, name, *_ = f"{path}/".split("/")
        if folder == "records":
            name = name.removesuffix(".gz").removesuffix(".json")
        if folder in ("records", *REPORT_FOLDERS.values()) and name in self._names:
            return ReportJob(name, name in self._trimmed)
        return None

    @cached_property
    def _names(self) -> set[str]:
        return {file.stem for file in self.archive.record_paths()}

    @cached_property
    def _heads(self) -> list[Head]:
        return self._renderer.heads()

    @cached_property
    def _trimmed(self) -> set[str]:
        if self.archive.config.settings.full_reports is None:  # then one report's pages need no other's head
            return set()
        return trimmed_reports(self.archive, self._heads)

    @cached_property
    def _front(self) -> Bundle:
        return spanning_bundle(self._renderer.front_pages(self._heads), self._directory_urls)

    def _policy(self, path: str) -> Bundle:
        """One policy's page alone, or their index: there can be hundreds."""
        if path not in self._policies:
            self._policies[path] = spanning_bundle(self._renderer.policy_pages(self._heads, path), self._directory_urls)
        return self._policies[path]

    @property
    def _chart_script(self) -> Bundle:
        return Bundle(files={assets.PATH: assets.chart_script().encode()})
