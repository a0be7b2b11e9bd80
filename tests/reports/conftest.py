import warnings

import pytest

from tests.support.cli import Workplace


@pytest.fixture(autouse=True)
def _numpy_warnings_fail():
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        yield


@pytest.fixture
def batch(tmp_path):
    return tmp_path / "batch"


@pytest.fixture
def base(tmp_path):
    return tmp_path / "base"


@pytest.fixture
def cand(tmp_path):
    return tmp_path / "cand"


@pytest.fixture(scope="session")
def league(recordings, tmp_path_factory):
    """The record of the recorded league."""
    return Workplace(tmp_path_factory.mktemp("league") / "archive").report("batch", recordings / "league")
