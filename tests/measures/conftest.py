from tests.reports.conftest import _numpy_warnings_fail, batch, league

__all__ = ["_numpy_warnings_fail", "batch", "league"]
