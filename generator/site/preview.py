"""Under `mkdocs serve`, pages are made when a browser asks for them, so a rebuild does no work for any report."""

import html
import logging
import os
import posixpath
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

import mkdocs
from mkdocs.livereload import LiveReloadServer
from msgspec.structs import replace

from generator.errors import BadFile, CrewriftError
from generator.rendering.templates import place_in_template
from generator.site import search
from generator.site.bundles import Bundle
from generator.site.markup import Article
from generator.site.output import Output
from generator.site.website import Website

_FAILURE_PAGE = "crewrift-failure.html"
"""Within the site's folder. It answers every request while the last rebuild has failed."""


class Preview:
    """Stands between the browser and MkDocs' server, and fills the site's folder with what a request finds missing."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        """Guards `_build` and the site's folder, which a rebuild empties."""
        self._indexing = threading.Lock()
        self._build: tuple[Website, Output] | None = None
        self._has_failed = False
        self._steps = 0
        """Counts each start and end of a build, so that a request can tell that one came in between."""

    def start_build(self) -> None:
        with self._lock:
            if self._build:
                self._build[1].remove_written()  # under --dirty, MkDocs does not
            self._build = None
            self._steps += 1

    def finish_build(self, website: Website, output: Output) -> None:
        with self._lock:
            self._build = website, output
            self._steps += 1

    def attach(self, server: LiveReloadServer) -> None:
        """Answer the server's requests, and run its rebuilds, from now on."""
        rebuild, folder = server.builder, os.getcwd()
        server.builder = lambda: self._rebuild(rebuild, folder, Path(server.root))
        server.set_app(lambda environ, start_response: self._answer(server, environ, start_response))

    def _rebuild(self, rebuild: Callable[[], None], folder: str, site: Path) -> None:
        """Run MkDocs' rebuild. If that fails, MkDocs would leave every request waiting, so a page says why."""
        self.start_build()
        log, errors = logging.getLogger(mkdocs.__name__), BufferingHandler(capacity=100)
        errors.setLevel(logging.ERROR)
        log.addHandler(errors)
        try:
            with suppress(OSError):  # a switch of branches may have removed the folder and made it anew
                os.chdir(folder)
            rebuild()
            self._has_failed = False
        except Exception as error:
            place = place_in_template(error)
            log.error(BadFile(place[0], f"template error: {error}", place[1]) if place else error)
            body = _problems_html("The site cannot be built", [record.getMessage() for record in errors.buffer])
            page = f'<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><body>{body}</body>'
            (site / _FAILURE_PAGE).write_text(page, encoding="utf-8", errors="replace")
            self._has_failed = True
        finally:
            log.removeHandler(errors)

    def _answer(self, server: LiveReloadServer, environ: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        address = environ["PATH_INFO"].encode("latin-1").decode(errors="ignore")
        if address.startswith("/livereload/") or not f"{address}/".startswith(server.mount_path):
            return server.serve_request(environ, respond)
        path = posixpath.normpath(f"/{address.removeprefix(server.mount_path)}").lstrip("/")

        def stand_in(status: str, file: str) -> Iterable[bytes]:
            """Asked for by its name, a page gets the script that reloads it after the next rebuild."""
            named = f"{server.mount_path}{file}".encode().decode("latin-1")
            (_, headers), body = _held_response(server.serve_request, environ | {"PATH_INFO": named})
            respond(status, headers)
            return body

        tried = None
        while True:
            # The server waits for a rebuild to end. One that starts after it answers means trying again.
            before = self._steps
            response, body = _held_response(server.serve_request, environ)
            if self._has_failed:
                return stand_in("500 Internal Server Error", _FAILURE_PAGE)
            if not response[0].startswith("404"):
                respond(*response)
                return body
            build = self._build
            if build and build is not tried:
                tried = build
                for image in build[0].image_places(path):
                    server.watch(str(image))
                self._make(path, build)
            elif before == self._steps:
                return stand_in(response[0], "404.html")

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
    return Article(source, {"title": title}, _problems_html(title, problems), [])


def _problems_html(title: str, problems: list[str]) -> str:
    return f"<h1>{title}</h1>" + "".join(f"<p>{html.escape(problem)}</p>" for problem in problems)


def _held_response(application: Callable[..., Any], environ: WSGIEnvironment) -> tuple[Any, Iterable[bytes]]:
    """Run a WSGI application without sending anything. Returns its status and headers, and its body."""
    responses = []
    body = application(environ, lambda status, headers: responses.append((status, headers)))
    return responses[-1], body
