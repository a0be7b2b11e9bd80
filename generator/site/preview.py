"""Under `mkdocs serve`, pages are made when a browser asks for them, so a rebuild does no work for any report."""

import html
import os
import posixpath
import threading
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from mkdocs.livereload import LiveReloadServer
from msgspec.structs import replace
from watchdog.observers.polling import PollingObserverVFS

from generator.archive.layout import REPORT_FOLDERS
from generator.errors import CrewriftError
from generator.site import search
from generator.site.bundles import Bundle
from generator.site.markup import Article
from generator.site.output import Output
from generator.site.website import Website


class Preview:
    """Stands between the browser and MkDocs' server, and fills the site's folder with what a request finds missing."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        """Guards `_build` and the site's folder, which a rebuild empties."""
        self._indexing = threading.Lock()
        self._build: tuple[Website, Output] | None = None
        self.own_folders: set[Path] = set()
        """The folders that hold a file of the user's."""

    def start_build(self) -> None:
        with self._lock:
            if self._build:
                self._build[1].remove_written()  # under --dirty, MkDocs does not
            self._build = None

    def finish_build(self, website: Website, output: Output) -> None:
        with self._lock:
            self._build = website, output

    def attach(self, server: LiveReloadServer) -> None:
        """Answer the server's requests from now on."""

        def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
            address = environ["PATH_INFO"].encode("latin-1").decode(errors="ignore")
            path = posixpath.normpath(f"/{address.removeprefix(server.mount_path)}").lstrip("/")
            ours = f"{address}/".startswith(server.mount_path)
            tried = None
            while True:
                # The server waits for a rebuild to end. One that starts after it answers means trying again.
                response, body = _held_response(server.serve_request, environ)
                build = self._build
                if not (ours and response[0].startswith("404")) or (build and build is tried):
                    start_response(*response)
                    return body
                if tried := build:
                    self._make(path, build)
                    for image in build[0].images_for(path):
                        server.watch(str(image))

        server.set_app(application)

    def watch(self, server: LiveReloadServer, content: Path, watched: list[str]) -> None:
        """Have the server watch these paths, without the rendered pages: polling thousands would keep a core busy."""
        report_folders = {str(content / folder) for folder in REPORT_FOLDERS.values()}

        def entries(folder: str | None) -> Iterator[os.DirEntry[str]]:
            with os.scandir(folder) as found:
                for entry in found:
                    if folder not in report_folders or not entry.is_dir() or Path(entry) in self.own_folders:
                        yield entry

        for path in watched:
            server.unwatch(path)
        server.observer = PollingObserverVFS(os.stat, entries, polling_interval=server.observer.timeout)  # type: ignore[assignment]
        for path in watched:
            server.watch(path)

    def _make(self, path: str, build: tuple[Website, Output]) -> None:
        website, output = build
        if path.startswith(f"{search.FOLDER}/"):
            with self._indexing:  # it can take long, so two tabs must not both do it
                if not (output.folder / search.FOLDER / "contents.js").exists():
                    self._write(path, build, website.search_bundle)
        else:
            self._write(path, build, lambda: website.bundle_for(path))

    def _write(self, path: str, build: tuple[Website, Output], make: Callable[[], Bundle]) -> None:
        try:
            bundle = make()
        except CrewriftError as error:
            bundle = Bundle(warnings=[str(error)])
        if bundle.warnings and not path.endswith((".js", ".csv", ".json", ".gz")):
            # A file is written only once, so this one counts only if the bundle lacks the page that was asked for.
            bundle = replace(bundle, articles=[*bundle.articles, _error_page(path, bundle.warnings)])
        with self._lock:
            if build is self._build:
                build[0].write(bundle, build[1])


def _error_page(path: str, problems: list[str]) -> Article:
    """A page that says why the one at this address cannot be made. It reloads by itself once that is mended."""
    source = f"{path.removesuffix('.html')}.md" if path.endswith(".html") else posixpath.join(path, "index.md")
    title = "This page cannot be made"
    reasons = "".join(f"<p>{html.escape(problem)}</p>" for problem in problems)
    return Article(source, {"title": title}, f"<h1>{title}</h1>{reasons}", [])


def _held_response(application: Callable[..., Any], environ: WSGIEnvironment) -> tuple[Any, Iterable[bytes]]:
    """Run a WSGI application without sending anything. Returns its status and headers, and its body."""
    responses = []
    body = application(environ, lambda status, headers: responses.append((status, headers)))
    return responses[-1], body
