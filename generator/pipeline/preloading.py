"""Imports what a report needs after the reading. That takes a while, so it is done while workers read."""

from importlib import import_module


def import_later_steps() -> None:
    """Import NumPy, SciPy, Jinja and our own modules that use them."""
    for module in ("scipy.special", "generator.pipeline.publishing", "generator.reports.summary", "filelock"):
        import_module(module)
