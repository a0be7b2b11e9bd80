from tests.reports.conftest import _numpy_warnings_fail, base, batch, cand

__all__ = ["_numpy_warnings_fail", "base", "batch", "cand"]
