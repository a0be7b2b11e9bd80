"""One unit and one rounding, wherever a figure is given."""

import re

import pytest

from generator.text import number, percent
from tests.reports.cases import OLD, play
from tests.sources.helpers import row, save_rows, whole_game


@pytest.mark.parametrize(("value", "said"), [(0.825, "0.83"), (1.425, "1.43"), (-0.125, "−0.13"), (12.25, "12.3")])
def test_a_half_rounds_away_from_zero(value, said):
    assert number(value) == said


@pytest.mark.parametrize(
    ("rate", "said"), [(0.0096, "1%"), (0.01, "1%"), (0.004, "0.4%"), (0.9904, "99%"), (0.996, "99.6%")]
)
def test_a_share_has_a_decimal_only_where_it_would_read_as_never_or_always(rate, said):
    assert percent(rate) == said


def test_the_summary_rounds_a_half_up(work, batch):
    play(batch, 33, 0, "imposter", kills={0: 1})
    play(batch, 7, 0, "imposter", kills={0: 0})
    assert "| 0.83 |" in work.run("batch", batch, "--policy", OLD).out


def test_a_length_of_time_is_in_seconds_on_the_page_and_in_ticks_in_the_json(work, batch):
    for late, folder in enumerate(play(batch, 12, 0, "imposter")):
        kills = row(340 + late, "kill", 1, victim_slot=2), row(1300 + late, "kill", 0, victim_slot=3)
        save_rows(folder, whole_game(*kills))
    record = work.report("batch", batch, "--policy", OLD)
    [found] = [finding for finding in record["findings"] if finding["metric"] == "first_kill_ticks_mean"]
    assert (found["value"], found["field"]) == (1205.5, 245.5)
    findings = work.page(record).partition("## How")[0]
    assert re.search(r"\| Time to first kill \| [^|*]*50\.2 s", work.page(record))
    assert "takes 50.2 s to make its first kill" in findings
    assert "ticks" not in findings.replace("first_kill_ticks_mean", "").replace("first-kill-ticks-mean", "")
