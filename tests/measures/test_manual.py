"""The manual's tables of built-in metrics are made from the declarations. `UPDATE_SNAPSHOTS=1` rewrites them."""

import os
import re

from generator.measures.behaviours import BEHAVIOURS
from generator.measures.outcomes import OUTCOMES
from tests.support.recordings import PROJECT

MANUAL = PROJECT / "docs" / "metrics.md"


def table(heading, metrics):
    lines = [f"|{heading}|Role, better side, test|Is|", "|---|---|---|"]
    for metric in metrics:
        role = metric.roles[0] if len(metric.roles) == 1 else "each"
        test = {"shown": "target", "behaviour": None}.get(metric.family, metric.family)
        kind = ", ".join(filter(None, (role, metric.better or "neither", test)))
        needs = " Needs snapshots." if metric.snapshots else ""
        lines.append(f"|`{metric.key}`|{kind}|{metric.meaning}{needs}|")
    return "\n".join(lines) + "\n"


def test_the_manual_lists_every_declared_metric_as_it_is_declared():
    text = expected = MANUAL.read_text(encoding="utf-8")
    groups = {
        "Outcome": [metric for metric in OUTCOMES if not metric.events],
        "Outcome from events": [metric for metric in OUTCOMES if metric.events],
        "Behaviour": BEHAVIOURS,
    }
    for heading, metrics in groups.items():
        [old] = re.findall(rf"^\|{heading}\|.*\n(?:\|.*\n)+", text, re.MULTILINE)
        expected = expected.replace(old, table(heading, metrics))
    if os.environ.get("UPDATE_SNAPSHOTS"):
        MANUAL.write_text(expected, encoding="utf-8")
    assert MANUAL.read_text(encoding="utf-8") == expected
