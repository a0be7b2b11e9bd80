import multiprocessing
import os
import shutil
from functools import partial

import pytest
from hypothesis import HealthCheck, settings

from generator.sources import loading
from tests.support.browser import Visitor
from tests.support.cli import Workplace
from tests.support.recordings import unpack, unpack_real

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=100, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--start-method",
        choices=multiprocessing.get_all_start_methods(),
        help="Read even the smallest batches in worker processes that start this way. macOS uses spawn.",
    )


def pytest_configure(config):
    if method := config.getoption("--start-method"):
        multiprocessing.set_start_method(method, force=True)
        loading.CHUNK_WORK = 0


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory):
    """No test sees the user's login, cache or git settings."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("SOFTMAX_TOKEN", "COGAMES_API_URL", "GITHUB_ACTIONS"):
            patch.delenv(name, raising=False)
        patch.setenv("SOFTMAX_CONFIG_DIR", str(tmp_path_factory.mktemp("softmax")))
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        for who in ("AUTHOR", "COMMITTER"):
            patch.setenv(f"GIT_{who}_NAME", "test")
            patch.setenv(f"GIT_{who}_EMAIL", "test@example.invalid")
        yield


@pytest.fixture(scope="session")
def recordings(tmp_path_factory):
    return unpack(tmp_path_factory.mktemp("recordings"), ["episodes"])


@pytest.fixture(scope="session")
def planted(tmp_path_factory):
    """The recordings with planted faults, and the sweep. They take some seconds to unpack."""
    return unpack(tmp_path_factory.mktemp("planted"), ["causes"])


@pytest.fixture(scope="session")
def real(tmp_path_factory):
    """`real("bug-2")` gives the folder of one set of games that real policies played, with snapshots."""
    return partial(unpack_real, tmp_path_factory.mktemp("real"))


@pytest.fixture
def work(tmp_path):
    """An empty folder in which to run commands."""
    return Workplace(tmp_path / "archive")


@pytest.fixture(scope="session")
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("browser tests need `chromium` on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture
def visit(chromium):
    """`visit(**context_options)` gives a Visitor."""
    visitors = []

    def new(**options):
        visitors.append(Visitor(chromium, **options))
        return visitors[-1]

    yield new
    for visitor in visitors:
        visitor.context.close()
    assert [fault for visitor in visitors for fault in visitor.faults] == []
