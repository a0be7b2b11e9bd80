"""Imports SciPy's special functions without the parts of NumPy that SciPy names and never uses."""

import sys
from importlib import import_module
from importlib.util import LazyLoader, find_spec, module_from_spec

import numpy as np

_UNUSED = ("f2py", "testing", "polynomial", "random")
"""`scipy.special` copies every name in NumPy, which would import these too. That takes an eighth of a small report."""


def import_special_functions() -> None:
    """Import `scipy.special`. Each unused part of NumPy still loads if something asks for anything in it."""
    for name in _UNUSED:
        if f"numpy.{name}" not in sys.modules and (spec := find_spec(f"numpy.{name}")) and spec.loader:
            spec.loader = LazyLoader(spec.loader)
            sys.modules[spec.name] = module = module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(np, name, module)
    import_module("scipy.special")
