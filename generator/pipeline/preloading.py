"""Imports what a report needs after the reading. That takes a while, so it is done while workers read."""

import sys
from importlib import import_module
from importlib.util import LazyLoader, find_spec, module_from_spec

_UNUSED_BY_SCIPY = ("f2py", "testing", "polynomial")
"""Parts of NumPy that SciPy loads only because it says `from numpy import *`. They take half of its time to import."""


def import_later_steps() -> None:
    """Import NumPy, SciPy, Jinja and our own modules that use them."""
    for part in _UNUSED_BY_SCIPY:
        _import_on_first_use("numpy", part)
    for module in ("scipy.special", "generator.pipeline.publishing", "generator.reports.summary", "filelock"):
        import_module(module)


def _import_on_first_use(package: str, part: str) -> None:
    """Give a package one of its modules, whose code runs only once it is used. This is the recipe of `importlib`."""
    parent, name = import_module(package), f"{package}.{part}"
    if name not in sys.modules and (spec := find_spec(name)) and spec.loader:
        spec.loader = LazyLoader(spec.loader)
        module = sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(module)
        setattr(parent, part, module)
