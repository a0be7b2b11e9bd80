"""The architecture page's recipe: a behaviour is added in one file, and works on a record that is older than it."""

import json
import re
import shutil
import sys

from tests.measures.built_games import built
from tests.sources.helpers import row
from tests.support.recordings import PROJECT

ARCHITECTURE = (PROJECT / "docs" / "architecture.md").read_text(encoding="utf-8")
RECIPE = re.search(r"## Add a measure.*?```python\n(.*?)\n```", ARCHITECTURE, re.DOTALL)[1]


def test_a_behaviour_added_in_one_file_reaches_a_finding_a_plan_a_lane_and_the_glossary(work, tmp_path):
    games = tmp_path / "games"
    built(games, 20, lambda slot, number: [row(900 + number, "entered_room", slot, room="Bridge")])
    assert "dawdling_share" not in work.report("batch", games, "--name", "old")["metrics"]
    shutil.rmtree(games)

    newer = tmp_path / "newer"
    behaviours = shutil.copytree(PROJECT / "generator", newer / "generator") / "measures" / "behaviours.py"
    behaviours.write_text(behaviours.read_text().replace("BEHAVIOURS = (\n", f"BEHAVIOURS = ({RECIPE},"))

    def run(*args):
        start = f"import sys; sys.path[:0] = {[str(newer), str(PROJECT)]}; from generator.cli.main import main; main()"
        return work.spawn(sys.executable, "-c", start, *args).out

    record = json.loads(run("batch", "--name", "old", "--json", "-"))
    [(number, finding)] = [(n, f) for n, f in enumerate(record["findings"], 1) if f["metric"] == "dawdling_share"]
    assert (finding["label"], finding["good"]) == ("Time between rooms", False)
    assert re.search(r"\*\*spends 28% of its life between rooms\*\*", work.page(record))

    run("plan", "fix", "--from", "old", "--finding", number)
    assert "lower its dawdling_share" in (work.root / "plans" / "fix.yml").read_text()
    [lanes] = [
        chart
        for chart in re.findall("data-chart='(.*?)'", work.page(record, finding["examples"][0]))
        if '"lanes"' in chart
    ]
    assert '"dawdling"' in lanes
    run("render")
    assert (
        "Time between rooms<br>`dawdling_share`"
        in (work.root / "content" / "report-assets" / "glossary.md").read_text()
    )
