"""What draws the charts in a browser: Vega, and each kind of chart compiled once."""

import contextlib
import hashlib
import json
from importlib.metadata import version
from pathlib import Path

from generator.errors import BadFile
from generator.files import cache_folder, write
from generator.rendering import paths

PATH = f"{paths.ASSETS}/charts.js"
_PACKAGE = Path(__file__).parents[1]


def chart_script() -> str:
    """Making it takes seconds, so it is kept until a chart or a library changes."""
    recipe = b"".join(path.read_bytes() for path in [Path(__file__), *sorted(_PACKAGE.rglob("charts.py"))])
    key = hashlib.sha256(recipe + f"{version('altair')} {version('vl-convert-python')}".encode()).hexdigest()[:16]
    cached = cache_folder("charts") / f"{key}.js"
    if cached.is_file():
        return cached.read_bytes().decode()
    script = _compile()
    with contextlib.suppress(BadFile, OSError):  # a home folder that cannot be written only costs time
        write(cached, script.encode())
    return script


def _compile() -> str:
    import altair
    import vl_convert

    from generator.rendering import charts
    from generator.reports.episode import charts as game_charts

    specs = {name: charts.styled(chart()).to_dict() for name, chart in (charts.CHARTS | game_charts.CHARTS).items()}
    vega_lite = ".".join(altair.SCHEMA_VERSION.split(".")[:2])
    vega = vl_convert.javascript_bundle(vl_version=vega_lite)  # type: ignore[call-arg]
    return (
        f"/* {paths.stamp(PATH)}.\n"
        "   It holds Vega, Vega-Lite and Vega-Embed: University of Washington Interactive Data Lab, BSD-3-Clause. */\n"
        f"window.crewriftCharts = {json.dumps(specs, separators=(',', ':'))};\n(() => {{\n{vega}\n}})();\n"
    )
