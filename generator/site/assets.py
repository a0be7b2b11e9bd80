"""What draws the charts in a browser: Vega, and each kind of chart compiled once."""

import json
from importlib import import_module
from pathlib import Path

from generator.cache import Cache
from generator.files import cache_folder
from generator.rendering import paths
from generator.site.fingerprint import program_fingerprint

PATH = f"{paths.ASSETS}/charts.js"
_CACHE_BYTES = 10 * 2**20


def chart_script() -> str:
    """The script at `PATH`. Making it takes seconds, so it is cached until this package or a library changes."""
    cache, key = Cache(cache_folder("charts"), _CACHE_BYTES), program_fingerprint()
    script = cache.get(key)
    if script is None:
        script = _compile().encode()
        cache.put(key, script)
        cache.trim()
    return script.decode()


def _compile() -> str:
    import altair
    import vl_convert
    from altair.utils.schemapi import debug_mode

    from generator.rendering import charts

    # Each kind of page keeps its charts in a charts.py of its own.
    package = Path(__file__).parents[1]
    modules = (".".join(path.relative_to(package.parent).with_suffix("").parts) for path in package.rglob("charts.py"))
    every_chart = {name: chart for module in sorted(modules) for name, chart in import_module(module).CHARTS.items()}
    with debug_mode(False):  # Altair would check each chart against Vega-Lite's schema again at every step
        specs = {name: charts.styled(chart()).to_dict() for name, chart in every_chart.items()}
    vega_lite = ".".join(altair.SCHEMA_VERSION.split(".")[:2])
    vega = vl_convert.javascript_bundle(vl_version=vega_lite)  # type: ignore[call-arg]
    return (
        f"/* {paths.stamp(PATH)}.\n"
        "   It holds Vega, Vega-Lite and Vega-Embed: University of Washington Interactive Data Lab, BSD-3-Clause. */\n"
        f"window.crewriftCharts = {json.dumps(specs, separators=(',', ':'))};\n(() => {{\n{vega}\n}})();\n"
    )
