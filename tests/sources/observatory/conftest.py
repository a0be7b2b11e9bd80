import json

import pytest

from generator.sources.observatory import client, download
from tests.support.observatory import Observatory


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr(client, "FIRST_BACKOFF_SECONDS", 0.002)
    monkeypatch.setattr(download, "FIRST_POLL_SECONDS", 0.01)
    monkeypatch.setattr(download, "LAG_SECONDS", (0.01, 0.01))


@pytest.fixture
def platform():
    with Observatory() as stand_in:
        yield stand_in


@pytest.fixture
def rows(platform, recordings):
    """The four episodes of the request that `fetch` asks for."""
    return platform.add_request("xreq_1", recordings / "ab-base", 4)


@pytest.fixture
def fetch(work, platform):
    def run(*options, source=("--xreq", "xreq_1"), out="games", status=0, env=None):
        env = platform.env if env is None else env
        return work.run("fetch", *source, *options, "--server", platform.url, "--out", out, status=status, env=env)

    return run


@pytest.fixture
def saved(work):
    """The folder of each episode that `fetch` has written, by id."""
    return lambda: {json.loads(p.read_bytes())["id"]: p.parent for p in work.root.glob("games/*/episode.json")}
