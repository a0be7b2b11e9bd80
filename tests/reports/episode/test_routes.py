"""Where the subject goes, beside where the field goes."""

import html
import json
import re
from collections import Counter

import pytest

from tests.support.raw_events import RawGame


def test_a_finding_about_movement_shows_both_on_the_same_floor(work, real, visit):
    record = work.report("batch", real("bug-1"), "--policy", "mybot", "--max-pages", 1, "--out", "one.html")
    visits = {True: Counter(), False: Counter()}
    for folder in real("bug-1").iterdir():
        raw = RawGame(folder)
        seats = {slot: (seat["address"] == "mybot", seat["role"]) for _, slot, seat in raw.of("player_manifest")}
        if (True, "crew") in seats.values():  # crew who played against it are not in the field
            for slot, _, x, y, alive in raw.positions():
                visits[seats[slot][0]][x // 18 * 18, y // 18 * 18] += alive and seats[slot][1] == "crew"

    charts = map(json.loads, map(html.unescape, re.findall("data-chart='([^']*)'", work.page(record))))
    own, field = [chart for chart in charts if chart["name"] == "routes"][:2]
    assert own["tables"]["floor"] == field["tables"]["floor"]
    for chart, counts in ((own, +visits[True]), (field, +visits[False])):
        shares = {(x, y): share for x, y, share in chart["tables"]["rows"][1:]}
        assert shares == pytest.approx({square: n / counts.total() for square, n in counts.items()}, rel=0.05)

    page = visit(offline=True, viewport={"width": 375, "height": 720}).open((work.root / "one.html").as_uri())
    page.eval_on_selector_all("details", "all => all.forEach(fold => fold.open = true)")
    figure = page.locator("figure.chart", has_text="spends its time alive as crew").first
    figure.locator(".mark-rect > path").first.wait_for(state="attached")
    assert figure.locator(".mark-rect > path").count() == len(own["tables"]["rows"]) - 1
    assert "Hydroponics" in figure.locator("text").all_text_contents()
