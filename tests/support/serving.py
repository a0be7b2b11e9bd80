"""Servers on loopback: a built site, and `mkdocs serve`."""

import contextlib
import functools
import http.server
import signal
import socket
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import httpx

from tests.support.browser import close_pages_at
from tests.support.cli import environment


class _Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def handle(self):
        with contextlib.suppress(ConnectionError):  # a page that was closed
            super().handle()

    def send_error(self, code, *args):
        """As GitHub Pages does, answer a missing address with the site's 404 page."""
        page = Path(self.directory, self.path.split("/")[1], "404.html")
        if code == 404 and page.is_file():
            self.error_message_format = page.read_text(encoding="utf-8").replace("%", "%%")
        super().send_error(code, *args)


@contextlib.contextmanager
def static_site(folder):
    """Yields the folder's address. Its parent is what is served, so the site lives under a sub-path."""
    folder = Path(folder)
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(_Quiet, directory=folder.parent))
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}/{folder.name}/"
    try:
        yield address
    finally:
        close_pages_at(address)
        server.shutdown()
        server.server_close()


class Preview:
    def __init__(self, address, process, log, patience):
        self.address, self._process, self._log, self._patience = address, process, log, patience
        self._client = httpx.Client(timeout=patience, trust_env=False, verify=False)  # plain HTTP needs no certificates

    def response(self, path):
        return self._client.get(self.address + path)

    def get(self, path):
        return self.response(path).text

    def log(self):
        return Path(self._log).read_text()

    def wait_for(self, path, text):
        deadline = time.monotonic() + self._patience
        while time.monotonic() < deadline and self._process.poll() is None:
            with contextlib.suppress(httpx.TransportError):
                if text in (page := self.get(path)):
                    return page
            time.sleep(0.05)
        raise AssertionError(f"{path} never showed {text!r}:\n{self.log()}")


@contextlib.contextmanager
def mkdocs_serve(folder, *options, patience=90, program="mkdocs", env=None, under=""):
    """Yields a Preview once the home page is served. `under` is the path of the site's `site_url`."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen(
            [program, "serve", "-a", address, *options], cwd=folder, env=environment(env), stdout=log, stderr=log
        )
        try:
            preview = Preview(f"http://{address}/{under}", process, log.name, patience)
            preview.wait_for("", "Latest reports")
            yield preview
        finally:
            close_pages_at(f"http://{address}")
            process.send_signal(signal.SIGINT)  # so that it removes its temporary site
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(10)
            process.kill()
            process.wait()
