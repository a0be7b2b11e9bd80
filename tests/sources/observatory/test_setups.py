"""Fetching as staff, into a repository, and through a proxy."""

import select
import socket
import socketserver
import threading

import pytest

ELEVATED = "x-use-elevated-privileges"


def test_the_staff_header_is_sent_only_when_asked_for_and_only_to_the_api(platform, rows, fetch):
    platform.redirect_files = True
    fetch(out="plain")
    assert not any(ELEVATED in seen.headers for seen in platform.seen)
    platform.seen.clear()
    fetch("--elevated")
    assert {(seen.host, seen.headers.get(ELEVATED)) for seen in platform.seen} == {("api", "true"), ("storage", None)}


def test_git_takes_nothing_from_a_folder_that_fetch_made(work, rows, fetch):
    work.spawn("git", "init")
    fetch(out="games/v71")
    assert work.spawn("git", "status", "--porcelain").out == ""


def test_a_folder_that_was_there_gets_no_gitignore(work, rows, fetch):
    fetch(out=".")
    assert not (work.root / ".gitignore").exists()


class _Socks5(socketserver.BaseRequestHandler):
    """Relays to a port on loopback, and to nowhere else."""

    def handle(self):
        self.request.recv(16)
        self.request.sendall(self.server.greeting)
        if not (asked := self.request.recv(300)):
            return
        self.server.ports.append(int.from_bytes(asked[-2:]))
        with socket.create_connection(("127.0.0.1", self.server.ports[-1])) as target:
            self.request.sendall(b"\5\0\0\1" + bytes(6))
            other = {self.request: target, target: self.request}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(1 << 16):
                other[ready].sendall(data)


@pytest.fixture
def proxy():
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Socks5) as server:
        server.daemon_threads, server.ports, server.greeting = True, [], b"\5\0"
        server.url = f"socks5://127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def through(platform, proxy_url):
    unset = [case(f"{name}_proxy") for name in ("all", "http", "https", "no") for case in (str.lower, str.upper)]
    return platform.env | dict.fromkeys(unset) | {"ALL_PROXY": proxy_url}


def test_a_socks_proxy_carries_the_download(platform, rows, fetch, saved, proxy):
    fetch(env=through(platform, proxy.url))
    assert len(saved()) == len(rows)
    assert {f"http://127.0.0.1:{port}/api" for port in proxy.ports} == {platform.url}


def test_a_proxy_that_does_not_speak_socks_is_a_failed_connection(platform, rows, fetch, proxy):
    proxy.greeting = b"HTTP/1.1 400 Bad Request\r\n\r\n"
    assert "connection failed" in fetch(env=through(platform, proxy.url), status=2).err


def test_a_proxy_of_an_unknown_kind_stops_a_download_but_not_a_report(work, platform, rows, recordings, fetch):
    env = through(platform, "socks4://ann:FAKE@127.0.0.1:1")
    error = fetch(env=env, status=2).err
    assert ("socks5://" in error, "FAKE" in error) == (True, False)
    options = ("--no-events", "--max-pages", 1, "--mint-replays", "--server", platform.url)
    assert work.report("batch", recordings / "scenarios", *options, env=env)["episodes"]["clean"] == 15
    assert "ALL_PROXY" in work.last.err
