"""What a batch finds, on recordings with planted faults and on built games."""

import re

import pytest

from benchmarks import findings as benchmark
from generator.reports.evidence import Evidence
from tests.reports.cases import OLD, column, found, names, play
from tests.support.recordings import planted_truth
from tests.support.stored import open_fixture, stored_record

PLANTED = {name: {role: metric} for name, (role, metric, _) in benchmark.FAULTS.items()}
PLANTED["case-09"] = PLANTED["case-05"] | PLANTED["case-02"]


def report(work, planted, name, *options):
    return work.report("batch", planted / name, "--policy", planted_truth(planted, name)["subject"], *options)


def first_behaviours(record):
    first = {}
    for finding in record["findings"]:
        if finding["kind"] == "behaviour":
            first.setdefault(finding["role"], finding)
    return first


@pytest.mark.parametrize("name", PLANTED)
def test_the_planted_fault_is_the_first_behaviour_of_its_role(work, planted, name):
    record = report(work, planted, name, "--max-pages", 0)
    first = first_behaviours(record)
    assert all(finding["good"] is False for finding in first.values())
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
    assert " ".join(stall) == "policy role metric kind good value field ci p room examples label related game"
    lead = (
        "✗ As crew, crewborg:v101 **is stalled for 21% of its life**, mostly in Storage Deck. For the field it is 3%."
    )
    assert lead in page.partition("## ")[0]
    assert work.last.out.splitlines()[2].startswith(lead.replace("**", ""))
    assert "time_share_in_storage_deck" in stall["related"]
    assert [finding["kind"] for finding in record["findings"]].count("behaviour") == 1
    assert work.last.out.count("--snapshot-every 12") == page.count("--snapshot-every 12") == 1
    assert f"crewrift-gen plan stall-share --from {record['name']}" in page
    work.run("plan", "stall-share", "--from", record["name"])
    assert "because" not in page

    links = re.findall(r"\((\w+)\.md\?t=(\d+)&seat=0\)", page.partition("## ")[0])[:3]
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


def test_findings_are_ranked_by_effect_and_a_fault_is_told_before_a_strength_each_with_its_sign(work, batch):
    play(batch, 15, 0, tasks={0: 7})
    missed = play(batch, 15, 0, tasks={0: 7}, results={"vote_timeout": column(1)})
    record = work.report("batch", batch, "--policy", OLD)
    assert found(record) == [("crew", "tasks_mean", True), ("crew", "no_vote_rate", False)]
    tasks, votes = record["findings"]
    assert (tasks["value"], tasks["field"], votes["value"], votes["field"]) == (7, 6, 0.5, 0)
    assert len(set(votes["examples"]) & names(missed)) == 3
    assert work.last.out.splitlines()[2:4] == [
        f"✗ As crew, {OLD} misses a vote in 50% of its games. For the field it is 0%.",
        "✓ As crew, it finishes 7.00 tasks per game. The field finishes 6.00.",
    ]


def test_few_games_support_no_finding_and_get_a_notice(work, batch):
    play(batch, 9, 0, tasks={0: 0})
    play(batch, 0, 20, "imposter")
    record = work.report("batch", batch, "--policy", OLD)
    assert record["findings"] == []
    assert "As crew, there are too few games to compare it with the field." in work.last.out
    assert f"Small sample: {OLD} has under 20 appearances in a role (9 as crew)." in work.page(record)


@pytest.mark.parametrize("as_arms", [False, True])
def test_a_subject_like_the_field_seldom_gets_a_behaviour(planted, as_arms):
    columns, trials = Evidence.of([benchmark.read_sets(planted, ["case-03"])]).columns, 60
    share = benchmark.false_behaviours(columns, 60, trials, seed=1, as_arms=as_arms)
    assert share <= 0.05 + 2 * (0.05 * 0.95 / trials) ** 0.5


def test_a_batch_with_no_subject_says_at_once_to_name_one(work, batch):
    play(batch, 6, 6, policy="other:v1")
    record = work.report("batch", batch)
    advice = "so there are no findings. To get some, give --policy NAME."
    assert (record["subject"], work.last.out.splitlines()[2].endswith(advice)) == (None, True)
    assert advice in work.page(record).partition("## ")[0].replace("\\", "")


def test_a_game_under_a_finding_is_not_listed_again_and_an_odd_reward_is_not_worth_watching(league):
    listed = [item for item in league["flagged"] + league["unflagged"] if item.get("place")]
    odd = {"score_low", "score_high", "unusual_profile", "imposter_lost", "crew_low_tasks"}
    assert any(set(item["flags"]) <= odd for item in league["flagged"] if not item.get("examples"))
    assert [item for item in listed if not item.get("examples") and set(item["flags"]) <= odd] == []


def test_the_games_to_watch_leave_out_those_that_the_findings_list(work, planted):
    record = report(work, planted, "case-01")
    to_watch = work.page(record).partition("## Episodes to watch")[2].partition("<details")[0]
    folders = re.findall(r"^\d+\. \[(\S+?)\]", to_watch.replace("\\", ""), re.MULTILINE)
    assert len(folders) == 3
    assert set(folders).isdisjoint(folder for finding in record["findings"] for folder in finding["examples"])


def test_each_game_of_a_mixed_batch_is_named_and_judged_apart(work, batch):
    """Over both games it does fewer tasks than the field, only because it played more of the game with fewer."""
    for name, games, tasks, others in (("crewrift", 12, 8, 40), ("crewrift_prime", 40, 3, 12)):
        options = {"tasks": dict.fromkeys(range(6), tasks), "request": {"coworld_name": name}}
        play(batch, games * (tasks == 8), games * (tasks == 3), **options)
        play(batch, others * (tasks == 8), others * (tasks == 3), policy="other:v1", **options)
    record = work.report("batch", batch, "--policy", OLD)
    apart = {game["name"]: game["policies"][OLD]["crew"] for game in record["games"]}
    assert {name: (own["wins"], own["seats"]) for name, own in apart.items()} == {
        "crewrift": (12, 12),
        "crewrift_prime": (0, 40),
    }
    assert record["findings"] == []
    for text in (work.last.out, work.page(record).replace("\\", "")):
        assert f"In crewrift, {OLD} won 12 of 12 as crew" in text
        assert f"In crewrift_prime, {OLD} won 0 of 40 as crew" in text
        assert "12/52" not in text
        assert "12 of 52" not in text


def test_the_benchmark_finds_the_textbook_sample_size_for_two_win_rates():
    arms = map(benchmark.winning_arm, (0.6, 0.35))  # the usual formula gives 62 an arm
    assert benchmark.episodes_needed(*arms, direction=-1, trials=400, seed=1) in (60, 80)


def test_a_format_2_record_that_is_analysed_again_keeps_its_finding_and_the_room(tmp_path):
    work = open_fixture("format-2", tmp_path)
    before = stored_record("format-2", "batch")["findings"][0]
    after = work.report("batch", "--name", "batch")["findings"][0]
    assert before["room"] == "Storage Deck"
    assert [after[key] for key in ("metric", "value", "field", "room")] == [
        before[key] for key in ("metric", "value", "field", "room")
    ]
