"""A stand-in for the Observatory: two real HTTP servers on loopback, the API and its storage.

    with Observatory() as platform:
        rows = platform.add_request("xreq_1", recordings / "ab-base", 10)
        platform.fail(f"{rows[0]['id']}/artifacts/results", 503, times=2)
        work.run("fetch", "--xreq", "xreq_1", "--out", "games", "--server", platform.url, env=platform.env)

Rows are served as they stand when asked for, so a test may edit them. Their `replay_url` is on the storage server,
so that a client which falls back to it stays on loopback.
"""

import contextlib
import io
import json
import re
import threading
import time
import zipfile
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, unquote, urlsplit

TOKEN = "STAND-IN-USER-TOKEN"
OWN_POLICY = "crewborg"
"""The user may read only this policy's logs."""

_BASE = "/api/observatory"
_VIEWERS = "https://api.observatory.softmax-research.net/v2/coworlds/replays/static"
_SUMMARY = ("id", "status", "coworld_id", "round_id", "replay_url", "policy_version_ids", "created_at")


@dataclass
class Seen:
    host: str
    method: str
    path: str
    query: dict
    headers: dict
    body: object
    time: float


@dataclass
class Reply:
    status: int = 200
    body: object = b""
    """Bytes, or anything else as JSON."""
    headers: dict = field(default_factory=dict)
    cut: bool = False
    """Send half of the body and hang up."""
    stall: bool = False
    """Send half of the body and go quiet until the stand-in closes."""


def refusal(status, detail="refused", **headers):
    return Reply(status, {"detail": detail}, {name.replace("_", "-"): value for name, value in headers.items()})


def permanent_viewer(coworld_id, replay_url):
    return f"{_VIEWERS}/{coworld_id}/sha256%3Aabc123/index.html?v=2#replay={quote(replay_url, safe='')}"


def as_request_row(episode):
    """A recording's episode.json in the shape that the API lists."""
    if "participants" in episode:
        return episode
    seats = [
        {
            "position": agent["agent_id"],
            "kind": "policy",
            "policy_version_id": entry["policy"]["id"],
            "policy_name": entry["policy"]["name"],
            "version": entry["policy"]["version"],
        }
        for entry in episode["policy_results"]
        for agent in entry["agents"]
    ]
    return {
        "id": f"ereq_{episode['id']}",
        "episode_id": episode["id"],
        "status": "completed",
        "coworld_id": episode["tags"]["coworld_id"],
        "created_at": episode["created_at"],
        "participants": seats,
        "game_config": None,
    }


class Observatory:
    def __init__(self, latency=0.0, page_size=100):
        self.latency = latency
        self.page_size = page_size
        self.newest_first = True
        self.token = TOKEN
        self.env = {"SOFTMAX_TOKEN": TOKEN}
        self.rows = {}
        self.files = {}
        """By episode id, then by the route under that episode."""
        self.requests = {}
        self.rounds = {}
        self.seen = []
        self.redirect_files = False
        self.viewer = permanent_viewer
        self.most_at_once = 0
        self._at_once = 0
        self._rules = []
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._servers = [_Server(self, "api"), _Server(self, "storage")]
        self.url = f"http://127.0.0.1:{self._servers[0].server_port}/api"
        self.storage_url = f"http://127.0.0.1:{self._servers[1].server_port}"

    def __enter__(self):
        for server in self._servers:
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._closing.set()
        for server in self._servers:
            server.shutdown()
            server.server_close()

    def add_episodes(self, folder, count=None):
        """Serve the first `count` recordings in `folder`, and return their rows."""
        # Only a few recordings kept their replay, so every episode serves this one.
        replay = (folder.parent / "expander-examples" / "zlib" / "replay.json").read_bytes()
        rows = []
        for path in sorted(folder.iterdir())[:count]:
            row = as_request_row(json.loads((path / "episode.json").read_text()))
            row["replay_url"] = f"{self.storage_url}/{row['id']}/artifacts/replay"
            files = {"artifacts/results": (path / "results.json").read_bytes(), "artifacts/replay": replay}
            for seat in _own_seats(row):
                version, n = seat["policy_version_id"], seat["position"]
                files[f"{version}/policy-logs/{n}"] = f"game over: {row['id']} seat {n}\n".encode()
                files[f"{version}/policy-artifact/{n}"] = _telemetry()
            self.rows[row["id"]], self.files[row["id"]] = row, files
            rows.append(row)
        return rows

    def add_request(self, id, folder, count=None):
        rows = self.add_episodes(folder, count)
        self.requests[id] = {"id": id, "status": "completed", "episode_count": len(rows), "episodes": rows}
        return rows

    def add_round(self, id, folder, count=None):
        self.rounds[id] = self.add_episodes(folder, count)
        return self.rounds[id]

    def on(self, ending, action, times=None, host="api"):
        """Call `action(seen)` for paths with this ending. A Reply from it replaces the usual one."""
        self._rules.append({"ending": ending, "action": action, "times": times, "host": host})

    def fail(self, ending, reply, times=None, host="api"):
        """Answer paths with this ending with a Reply or a bare status, `times` times or always."""
        self.on(ending, lambda _: refusal(reply) if isinstance(reply, int) else reply, times, host)

    def heal(self):
        self._rules.clear()

    def asked(self, ending="", host="api"):
        return [seen for seen in self.seen if seen.host == host and seen.path.endswith(ending)]

    def _answer(self, seen):
        with self._lock:
            self.seen.append(seen)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
            rules = (r for r in self._rules if r["host"] == seen.host and seen.path.endswith(r["ending"]))
            rule = next((r for r in rules if r["times"] != 0), None)
            if rule and rule["times"]:
                rule["times"] -= 1
        time.sleep(self.latency)
        with self._lock:
            self._at_once -= 1
        return (rule and rule["action"](seen)) or (self._api(seen) if seen.host == "api" else self._storage(seen))

    def _storage(self, seen):
        id, _, name = seen.path[1:].partition("/")
        data = self.files.get(unquote(id), {}).get(name)
        return Reply(404, b"<Error/>") if data is None else Reply(body=data)

    def _api(self, seen):
        if not seen.path.startswith(f"{_BASE}/"):
            return refusal(404)
        parts = [unquote(part) for part in seen.path.removeprefix(f"{_BASE}/").split("/")]
        if parts[:2] != ["v2", "rounds"] and seen.headers.get("authorization") != f"Bearer {self.token}":
            return refusal(401, "Not authenticated")
        match seen.method, *parts:
            case "POST", "v2", "coworlds", "replays", "session":
                viewer = self.viewer(seen.body["coworld_id"], seen.body["replay_uri"])
                return Reply(body={"viewer_url": viewer, "ready": True})
            case "GET", "v2", "experience-requests", id if id in self.requests:
                return Reply(body=self.requests[id])
            case "GET", "v2", "experience-requests", id, "episodes" if id in self.requests:
                return Reply(body=self.requests[id]["episodes"])
            case "GET", "v2", "rounds", id, "episodes" if id in self.rounds:
                rows = [{key: row[key] for key in row if key != "game_config"} for row in self.rounds[id]]
                return self._page(rows, seen.query)
            case "GET", "v2", "rounds", id, "episode-requests" if id in self.rounds:
                return self._page([{key: row.get(key) for key in _SUMMARY} for row in self.rounds[id]], seen.query)
            case "GET", "stats", "policy-versions":
                return self._page(self._versions(seen.query), seen.query)
            case "GET", "v2", "policy-versions", id, "episode-requests":
                rows = [r for r in self.rows.values() if any(s["policy_version_id"] == id for s in r["participants"])]
                return self._page([{key: row.get(key) for key in _SUMMARY} for row in rows], seen.query)
            case "GET", "v2", "episode-requests", id, *rest if id in self.rows:
                return self._episode(self.rows[id], "/".join(rest))
        return refusal(404, "Not found")

    def _episode(self, row, name):
        if not name:
            return Reply(body=row)
        if name == "policy-artifacts":
            seats = [{key: s[key] for key in ("position", "policy_version_id")} for s in _own_seats(row)]
            return Reply(body=[seat | {"has_log": True, "has_artifact": True} for seat in seats])
        if name not in self.files[row["id"]] or row["status"] not in ("completed", "failed"):
            return refusal(404, "Not found")
        if self.redirect_files:
            return Reply(302, headers={"Location": f"{self.storage_url}/{row['id']}/{name}?signature=SIGNED"})
        return Reply(body=self.files[row["id"]][name])

    def _versions(self, query):
        versions = {
            seat["policy_version_id"]: {"id": seat["policy_version_id"], "name": name, "version": seat["version"]}
            for row in self.rows.values()
            for seat in row["participants"]
            if (name := seat["policy_name"]) == query["name_exact"]
            and query.get("version") in (None, str(seat["version"]))
            and (name == OWN_POLICY or "mine" not in query)
        }
        return list(versions.values())

    def _page(self, entries, query):
        entries = sorted(entries, key=lambda entry: entry.get("created_at", ""), reverse=self.newest_first)
        start = int(re.sub(r"\D", "", query.get("cursor", "0")))
        end = start + min(int(query["limit"]), self.page_size)
        cursor = f"after+{end}&=" if end < len(entries) else None  # opaque, and in need of escaping
        return Reply(body={"entries": entries[start:end], "next_cursor": cursor})


def _own_seats(row):
    return [seat for seat in row["participants"] if seat["policy_name"] == OWN_POLICY]


def _telemetry():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("telemetry.jsonl", '{"kind": "trace", "tick": 1, "event": "domain.role_resolved"}\n')
    return data.getvalue()


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, platform, role):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.platform = platform
        self.role = role


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    # Else each reply on a kept connection waits 40 ms for an acknowledgement.
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):  # a client that was killed
            super().handle()

    def do_GET(self):
        platform, url = self.server.platform, urlsplit(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        sent = json.loads(self.rfile.read(int(headers.get("content-length", 0))) or "null")
        query = dict(parse_qsl(url.query))
        reply = platform._answer(Seen(self.server.role, self.command, url.path, query, headers, sent, time.monotonic()))
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(body), "X-Request-Id": "req-1234", **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.close_connection = reply.cut or reply.stall
        self.wfile.write(body[: len(body) // 2] if self.close_connection else body)
        if reply.stall:
            platform._closing.wait()

    do_POST = do_GET

    def log_message(self, *_):
        pass
