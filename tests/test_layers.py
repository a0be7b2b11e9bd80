"""The import rule, and what each command may load."""

import ast
import sys
from graphlib import TopologicalSorter

import pytest

from tests.support.games import games
from tests.support.recordings import PROJECT

LAYERS = [
    "model",
    "sources stats",
    "measures",
    "experiment",
    "archive",
    "rendering",
    "reports",
    "site",
    "pipeline",
    "query",
    "cli",
]
RANK = {folder: rank for rank, layer in enumerate(LAYERS, 1) for folder in layer.split()}
"""Modules directly under generator/ are plumbing, and rank 0."""


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import, which this test cannot follow"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_a_layer_imports_only_from_those_below_it():
    edges = {
        (path.relative_to(PROJECT).parts[1], name.split(".")[1])
        for path in (PROJECT / "generator").rglob("*.py")
        for name in imports(path)
        if name.startswith("generator.")
    }
    assert ("site", "archive") in edges
    assert {path.name for path in (PROJECT / "generator").glob("[!_]*/") if path.is_dir()} == RANK.keys()
    assert [(a, b) for a, b in edges if a != b and b in RANK and RANK.get(a, 0) <= RANK[b]] == []


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions and for type checking count too."""
    paths = (PROJECT / "generator").rglob("*.py")
    modules = {".".join(path.relative_to(PROJECT).with_suffix("").parts): path for path in paths}
    graph = {
        module: {found for name in imports(path) for found in (name, name.rpartition(".")[0]) if found in modules}
        for module, path in modules.items()
    }
    order = list(TopologicalSorter(graph).static_order())  # which raises an error that names any circle
    assert order.index("generator.errors") < order.index("generator.site.plugin")


SLOW = {
    "numpy",
    "duckdb",
    "scipy.special",
    "scipy.stats",
    "jinja2",
    "altair",
    "vl_convert",
    "httpx",
    "mkdocs",
    "markdown",
    "tqdm",
}


@pytest.mark.parametrize(
    ("command", "allowed"),
    [
        ("--help", set()),
        ("batch --help", set()),
        ("list", set()),
        ("check", set()),
        ("batch games", {"numpy", "scipy.special", "jinja2"}),
        ("query SELECT(1)", {"numpy", "duckdb"}),
        ("rm first", {"numpy", "jinja2"}),
    ],
)
def test_a_command_loads_no_slow_library_that_it_does_not_use(work, command, allowed):
    games(work.root / "games", 2)
    work.run("batch", "games", "--name", "first")
    start = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules)); from generator.cli.main import main; main()"
    )
    loaded = work.spawn(sys.executable, "-c", start, *command.split()).out.splitlines()[-1].split()
    assert set(loaded) & SLOW == allowed


def test_reading_can_start_before_any_slow_library_is_imported(work):
    """Otherwise the workers would wait for those imports."""
    modules = "cli.ab cli.batch cli.reporting reports.batch.question reports.comparison.question"
    imports = "; ".join(f"import generator.{module}" for module in f"{modules} reports.comparison.advice".split())
    loaded = work.spawn(sys.executable, "-c", f"{imports}; import sys; print(*sys.modules)").out.split()
    assert "generator.sources.loading" in loaded
    assert set(loaded) & SLOW == set()
