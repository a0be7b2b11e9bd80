import pytest

from tests.archive.helpers import flagged
from tests.support.games import game


@pytest.fixture
def download(tmp_path):
    """Three games: `quiet` has no flag, and `first` and `second` have one."""
    folder = tmp_path / "download"
    flagged(folder, "first")
    flagged(folder, "second")
    game(folder, name="quiet")
    return folder


@pytest.fixture
def record(work, download):
    """The report `daily` on those games."""
    return work.report("batch", download, "--name", "daily")


@pytest.fixture
def reasons(work, record):
    return work.reasons(record)
