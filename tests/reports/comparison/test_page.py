"""What a comparison's page and its summary in the terminal show."""

import re

import pytest

from tests.experiment.gate import plan
from tests.reports.cases import NEW, OLD, delta, play
from tests.support.browser import Visitor
from tests.support.cli import Workplace


@pytest.fixture(scope="module")
def stuck(planted, tmp_path_factory):
    """A version with no planted fault against one that gets stuck in Storage Deck, with a finding and an export."""
    work = Workplace(tmp_path_factory.mktemp("stuck") / "archive")
    (work.root / "finding.md").write_text("It waits by the crates.")
    record = work.report("ab", planted / "case-03", planted / "case-01", "--finding", "finding.md", "--out", "run.html")
    return work, record


def section(page, heading):
    return page.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]


def test_the_planted_fault_is_what_changed_and_each_arm_has_a_game_at_the_moment(stuck):
    work, record = stuck
    first = section(work.page(record), "What changed in its play").strip().split("\n\n")[0]
    assert first.startswith("- As crew, it now **is stalled for 21% of its life**")
    links = dict(re.findall(r"\[The (\w+)'s game\]\((\S+)\)", first))
    assert links.keys() == {"baseline", "candidate"}
    stem, tick, seat = re.fullmatch(r"(.+)\.md\?t=(\d+)&seat=(\d)", links["candidate"]).groups()
    stalls = work.query(
        f"SELECT room FROM moments JOIN episodes USING (episode) "
        f"WHERE episode_dir = '{stem}' AND kind = 'stall' AND tick = {tick} AND slot = {seat}"
    )
    assert stalls == [{"room": "Storage Deck"}]


def test_the_terminal_names_the_behaviour_and_a_game_within_4_kb(stuck):
    out = stuck[0].run("show", stuck[1]["name"]).out
    assert re.search(
        r"Its play changed \(stall_share\): as crew, it now is stalled .* Watch \S+, seat 0, from \S+", out
    )
    assert ("\nNext: " in out, len(out.encode()) <= 4096) == (True, True)


def test_the_persons_finding_is_the_first_section(stuck):
    page = stuck[0].page(stuck[1])
    assert re.search(r"\n## (.*)", page)[1] == "Finding"
    assert "It waits by the crates." in section(page, "Finding")


def test_a_behaviour_decides_only_as_the_target(stuck, work, planted):
    assert (delta(stuck[1], "stall_share")["verdict"], delta(stuck[1], "stall_share")["moved"]) == ("n/a", True)
    aimed = work.report("ab", planted / "case-03", planted / "case-01", "--target", "stall_share")
    assert (delta(aimed, "stall_share")["verdict"], aimed["decision"]) == ("regressed", "worse")


def test_the_page_and_the_terminal_agree_on_what_to_do_when_only_the_play_changed(work, planted):
    record = work.report("ab", planted / "case-01", planted / "case-03", "--target", "kills_mean")
    said = next(line for line in work.last.out.splitlines() if line.startswith("Next: ")).removeprefix("Next: ")
    assert said.startswith("Stop. Its play changed, but no gain is shown in kills")
    assert f"**Next.** {said}" in work.page(record)


def test_an_interval_that_excludes_zero_is_not_called_noise(work, base, cand):
    play(base, 15, 25)
    play(cand, 25, 15, policy=NEW)
    record = work.report("ab", base, cand)
    assert (record["decision"], delta(record, "win_rate")["ci"][0] > 0) == ("noise", True)
    row = next(line for line in work.page(record).splitlines() if line.startswith("| Win rate as crew"))
    assert ("not proven" in row, "has no proven gain" in work.last.out, "within noise" in row) == (True, True, False)


def test_the_regression_scan_names_a_failed_guard(work, base, cand):
    play(base, 10, 30)
    play(cand, 30, 10, policy=NEW)
    record = work.report("ab", base, cand, *plan(work, "guards:\n  tasks_mean: {at_least: 7}\n"))
    scan = section(work.page(record), "Regression scan")
    assert ("**Failed:** the guard on tasks" in scan, "none got worse" in scan) == (True, False)


def test_a_phone_shows_each_change_and_its_verdict_without_scrolling(stuck, chromium):
    visitor = Visitor(chromium, viewport={"width": 375, "height": 800})
    page = visitor.open((stuck[0].root / "run.html").as_uri())
    for table in (page.locator("table").first, visitor.unfold("As crew").locator("table")):
        for heading in ("Change", "Verdict"):
            box = table.locator("th", has_text=heading).bounding_box()
            assert box["x"] + 60 <= 375
    assert visitor.faults == []


def test_the_page_links_to_each_arms_policy(work, base, cand):
    play(base, 1, 1)
    play(cand, 1, 1, policy="probe:v1")
    page = work.page(work.report("ab", base, cand))
    assert f"[{OLD}](../../policies/crewborg.md)" in page
    assert "[probe:v1](../../policies/probe.md)" in page


def test_the_record_holds_none_of_the_pages_sentences(work, base, cand):
    play(base, 0, 12)
    play(cand, 12, 0, policy=NEW)
    record = work.report("ab", base, cand, "--planned", 80)
    stored = (work.root / "content" / "records" / f"{record['name']}.json").read_text()
    sentences = "is ahead of", "episodes have finished", "role is unchecked", "settings alike"
    assert [(words in work.page(record), words in stored) for words in sentences] == [(True, False)] * 4


def test_a_fault_that_the_candidate_fixed_leads_what_changed(work, planted):
    out = work.run("ab", planted / "case-01", planted / "case-03").out
    assert re.search(r"Its play changed \((\w+)\)", out)[1] == "stall_share"


def test_a_bound_in_ticks_is_told_in_seconds_as_its_figure_is(work, recordings):
    (work.root / "plan.yml").write_text(
        "primary: [first_kill_ticks_mean]\nguards:\n  linger_ticks_mean: {at_most: 240}\n"
    )
    record = work.report("ab", recordings / "ab-base", recordings / "ab-cand", "--plan", "plan.yml")
    assert "the plan asks for at most 10 s." in work.last.out
    page, seconds = work.page(record), delta(record, "first_kill_ticks_mean", "imposter")["base"] / 24
    assert "at most 10 s" in page
    assert re.search(rf"\| Time to first kill .* \| [^|*]*{seconds:.1f} s[^|*]*\*", page)
    medians = re.search(r"in seconds\. Medians: ([\d.]+) and", page)
    assert seconds / 2 < float(medians[1]) < seconds * 2
