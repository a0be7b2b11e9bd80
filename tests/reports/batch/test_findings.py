"""What a batch finds, on recordings with planted faults and on built games."""

import re

import pytest

from benchmarks import findings as benchmark
from tests.reports.cases import OLD, column, found, names, play
from tests.support.recordings import planted_truth

PLANTED = {name: {role: metric} for name, (role, metric, _) in benchmark.FAULTS.items()}
PLANTED["case-09"] = PLANTED["case-05"] | PLANTED["case-02"]


def report(work, planted, name, *options):
    return work.report("batch", planted / name, "--policy", planted_truth(planted, name)["subject"], *options)


@pytest.mark.parametrize("name", PLANTED)
def test_the_planted_fault_is_the_first_bad_behaviour_of_its_role(work, planted, name):
    record = report(work, planted, name, "--max-pages", 0)
    first = {}
    for finding in record["findings"]:
        if finding["kind"] == "behaviour" and not finding["good"]:
            first.setdefault(finding["role"], finding)
    assert {role: finding["metric"] for role, finding in first.items()} == PLANTED[name]
    for fault in planted_truth(planted, name)["faults"]:
        assert first[fault["role"]]["room"] == fault["room"]


@pytest.mark.parametrize("name", benchmark.FAULT_FREE)
def test_a_set_without_a_fault_has_no_bad_finding_and_says_what_it_could_have_found(work, planted, name):
    record = report(work, planted, name, "--max-pages", 0)
    assert [finding for finding in record["findings"] if not finding["good"]] == []
    assert "A batch of this size could have found gaps of about" in work.last.out


def test_the_page_leads_with_the_finding_and_its_examples_open_at_the_stall(work, planted):
    record = report(work, planted, "case-01")
    page, stall = work.page(record), record["findings"][0]
    assert list(stall) == ["policy", "role", "metric", "kind", "good", "value", "field", "ci", "p", "room", "examples"]
    lead = "As crew, crewborg:v101 is stalled for 21% of its life, against the field's 3%, mostly in Storage Deck."
    assert lead in page.partition("## ")[0]
    assert work.last.out.splitlines()[2].startswith(lead)
    assert f"crewrift-gen plan stall-share --from {record['name']}" in page
    work.run("plan", "stall-share", "--from", record["name"])
    assert "because" not in page

    links = re.findall(r"\((\w+)\.md\?t=(\d+)&seat=0\)", page.partition("## ")[0])
    assert [folder for folder, _ in links] == stall["examples"]
    assert len(links) == 3
    stalls = work.query(
        "SELECT episode_dir, tick FROM moments JOIN episodes USING (episode) "
        "WHERE kind = 'stall' AND slot = 0 AND room = 'Storage Deck'"
    )
    assert {(folder, int(tick)) for folder, tick in links} <= {(row["episode_dir"], row["tick"]) for row in stalls}


@pytest.mark.parametrize("pages", [4, 50])
def test_every_example_has_a_page(work, planted, pages):
    record = report(work, planted, "case-09", "--max-pages", pages)
    examples = {folder for finding in record["findings"] for folder in finding["examples"]}
    written = {path.stem for path in work.folder(record).glob("*.md")} - {"index"}
    assert examples <= written
    assert 4 <= len(examples) <= len(written) <= pages


def test_the_slow_hunters_kills_lead_the_page_and_the_shortlist(work, league):
    bad = [finding for finding in league["findings"] if not finding["good"]]
    assert {finding["role"] for finding in bad} == {"imposter"}
    assert (bad[0]["metric"], bad[0]["value"]) == (
        "kills_mean",
        league["policies"][OLD]["imposter"]["metrics"]["kills_mean"]["value"],
    )
    places = {item["episode_dir"]: item.get("place") for item in league["flagged"] + league["unflagged"]}
    assert [places[folder] for folder in bad[0]["examples"]] == [1, 2, 3]


def test_findings_are_ranked_by_effect_and_the_bad_one_is_told_first(work, batch):
    play(batch, 15, 0, tasks={0: 7})
    missed = play(batch, 15, 0, tasks={0: 7}, results={"vote_timeout": column(1)})
    record = work.report("batch", batch, "--policy", OLD)
    assert found(record) == [("crew", "tasks_mean", True), ("crew", "no_vote_rate", False)]
    tasks, votes = record["findings"]
    assert (tasks["value"], tasks["field"], votes["value"], votes["field"]) == (7, 6, 0.5, 0)
    assert len(set(votes["examples"]) & names(missed)) == 3
    assert f"As crew, {OLD} misses a vote in 50% of its games, against the field's 0%." in work.last.out


def test_few_games_support_no_finding_and_get_a_notice(work, batch):
    play(batch, 9, 0, tasks={0: 0})
    play(batch, 0, 20, "imposter")
    record = work.report("batch", batch, "--policy", OLD)
    assert record["findings"] == []
    assert "As crew, there are too few games to compare it with the field." in work.last.out
    assert f"Small sample: {OLD} has under 20 appearances in a role (9 as crew)." in work.page(record)


def test_a_subject_like_the_field_seldom_gets_a_bad_finding(planted):
    games, trials = benchmark.read_sets(planted, benchmark.FAULT_FREE), 150
    shares = benchmark.false_findings(games, trials, seed=1, seating=benchmark.SEATINGS[0])
    assert shares["bad"] <= 0.06 + 2 * (0.06 * 0.94 / trials) ** 0.5


def test_the_benchmark_finds_the_textbook_sample_size_for_two_win_rates():
    arms = map(benchmark.winning_arm, (0.6, 0.35))  # the usual formula gives 62 an arm
    assert benchmark.episodes_needed(*arms, direction=-1, trials=400, seed=1) in (60, 80)
