"""What the scan finds, on real play and on games that are built to differ in one way."""

import re

import pytest

from generator.measures.metrics import BUILT_IN
from tests.measures.built_games import built, visits
from tests.reports.cases import NEW, OLD, declare, value
from tests.sources.helpers import meeting, save_rows, whole_game
from tests.support.cli import Workplace
from tests.support.games import RIVALS, game, games
from tests.support.raw_events import RawGame


@pytest.fixture(scope="module")
def dropping(real, tmp_path_factory):
    work = Workplace(tmp_path_factory.mktemp("dropping") / "archive")
    return work, work.report("batch", real("bug-2"), "--policy", "mybot", "--name", "drops")


def behaviours(record):
    return [finding for finding in record["findings"] if finding["kind"] == "behaviour"]


def test_the_first_screen_says_that_it_abandons_its_tasks_and_links_to_moments_at_which_it_did(real, dropping):
    work, record = dropping
    [found], first_screen = behaviours(record), work.page(record).partition("## ")[0]
    told = found["role"], found["metric"], found["label"], found["good"]
    assert told == ("crew", "abandoned_task_rate", "Tasks abandoned", False)
    assert "task_drop_frequency" in found["related"]
    opening = (
        r"✗ As crew, mybot:v3 \*\*abandons 5\d% of the tasks that it starts\*\*\. The field abandons \d+%\. It also"
    )
    assert re.search(opening, first_screen)
    assert "--snapshot-every" not in first_screen
    links = re.findall(r"\((\S+)\.md\?t=(\d+)&seat=(\d)\)", first_screen)[:3]
    assert len(links) == 3
    for folder, (_, tick, slot) in zip(found["examples"], links, strict=True):
        attempts = {attempt[:2]: attempt[3] for attempt in RawGame(real("bug-2") / folder).task_attempts()}
        assert attempts[int(slot), int(tick)] is None  # it was started then, and never completed


def test_a_record_keeps_no_generated_measure_that_is_not_a_finding(dropping):
    _, record = dropping
    assert len(record["metrics"]) < 70


@pytest.mark.parametrize(
    ("name", "leading"),
    [("sound", {}), ("bug-6", {"imposter": "seen_vents_mean"})],
)
def test_a_bug_leads_its_role_and_the_sound_role_gets_nothing(work, real, name, leading):
    record = work.report("batch", real(name), "--policy", "mybot", "--max-pages", 0)
    assert {finding["role"]: finding["metric"] for finding in reversed(behaviours(record))} == leading


def loiters(slot, number):
    """An imposter keeps it company, so that no declared behaviour differs."""
    return visits(slot, "Med Bay", 200 + number) + visits(6, "Med Bay", 200 + number)


def test_a_difference_that_nobody_declared_is_told_and_can_be_planned_and_targeted(work, tmp_path):
    def like_the_others(slot, number):
        return visits(slot, "Reactor", 210 + number)

    built(tmp_path / "old", 30, loiters)
    built(tmp_path / "new", 30, like_the_others, NEW)
    record = work.report("batch", tmp_path / "old", "--policy", OLD, "--name", "old")
    found = behaviours(record)[0]
    assert (found["good"], found["metric"] in BUILT_IN) == (None, False)
    assert work.last.out.splitlines()[2].startswith(f"◆ As crew, {OLD} spends ")
    assert "time_share_in_med_bay" in [found["metric"], *found["related"]]

    work.run("plan", "fix", "--from", "old", "--finding", 1)
    fixed = work.report("ab", tmp_path / "old", tmp_path / "new", "--plan", "plans/fix.yml")
    [primary] = [delta for delta in fixed["deltas"] if delta["target"]]
    assert (primary["metric"], primary["base"]) == (found["metric"], pytest.approx(found["value"]))
    [changed] = fixed["arms"][0]["behaviours"]
    assert found["metric"] in [changed["metric"], *changed["related"]]
    assert f"Its play changed ({changed['metric']}): as crew, it now " in work.last.out

    # With no plan to name it, a generated measure is in no table of metrics. It is still among the findings.
    unplanned = work.report("ab", tmp_path / "old", tmp_path / "new", "--name", "a")
    [changed] = unplanned["arms"][0]["behaviours"]
    assert changed["metric"] not in [delta["metric"] for delta in unplanned["deltas"]]
    listed = work.run("show", "a", "--findings").out.splitlines()[-1]
    assert listed.startswith(f"| {NEW} | {changed['metric']}:crew | ")

    named = work.report(
        "ab", tmp_path / "old", tmp_path / "new", "--target", "time_share_in_med_bay:crew:lower", "--name", "b"
    )
    [target] = [delta for delta in named["deltas"] if delta["target"]]
    assert (target["base"], target["cand"]) == (pytest.approx((200 + 14.5) / 2900), 0)


def test_a_users_metric_replaces_the_generated_one_of_its_key_in_a_batch_too_large_to_scan_whole(work, batch):
    def measures_found(record):
        return [key for finding in behaviours(record) for key in (finding["metric"], *finding["related"])]

    key = "time_share_in_med_bay"
    built(batch, 30, loiters)
    games(batch, 871, policies=("other:v1", *RIVALS))
    record = work.report("batch", batch, "--policy", OLD, "--name", "large")
    assert (record["episodes"]["clean"], key in measures_found(record)) == (901, True)

    declare(work, **{key: {"sql": "tasks"}})
    record = work.report("batch", "--name", "large")
    assert value(record, key) == 8
    assert behaviours(record)
    assert key not in measures_found(record)


def test_a_finding_that_does_not_exist_is_refused_with_how_many_there_are(dropping):
    work, record = dropping
    refused = work.run("plan", "none", "--from", "drops", "--finding", 99, status=2)
    assert f"has {len(record['findings'])} finding" in refused.err
    assert "--from" in work.run("plan", "none", "--finding", 1, status=2).err
    assert not (work.root / "plans" / "none.yml").exists()


def test_one_game_cannot_make_a_finding(work, batch):
    built(batch, 30, lambda slot, number: visits(slot, "Reactor", 2800 if number == 0 else 200 + 9 * slot + number))
    assert behaviours(work.report("batch", batch, "--policy", OLD)) == []


def test_pressing_the_button_in_every_game_is_a_finding_with_no_side(work, batch):
    def presses(slot, number):
        call = [each | {"player": slot} if each["key"] == "vote_called_button" else each for each in meeting(1500, {})]
        return visits(slot, "Reactor", 200 + 9 * slot + number) + call

    built(batch, 20, presses)
    [found] = behaviours(work.report("batch", batch, "--policy", OLD))
    assert (found["metric"], found["value"], found["field"], found["good"]) == ("button_calls_mean", 1, 0, None)
    assert "button_frequency" in found["related"]


def test_a_policy_that_skips_is_said_to_skip_and_not_to_miss_the_imposter(work, batch):
    def skips(slot, number):
        votes = {voter: None if voter == slot else 7 for voter in range(6)}
        return visits(slot, "Reactor", 200 + 9 * slot + number) + meeting(1500, votes | {6: None, 7: None})

    built(batch, 24, skips)
    found = behaviours(work.report("batch", batch, "--policy", OLD))
    assert [finding["metric"] for finding in found] == ["skip_rate", "right_vote_rate"]
    assert work.last.out.splitlines()[2].startswith(f"◆ As crew, {OLD} skips 100% of its votes. The field skips 0%.")


@pytest.mark.parametrize("events", [(), ("--no-events",)])
def test_missed_votes_are_told_once_on_the_first_screen(work, batch, events):
    for number in range(24):
        slot = number % 6
        missed = {"vote_timeout": [int(seat == slot) for seat in range(8)]}
        folder = game(batch, policies=(*RIVALS[:slot], OLD, *RIVALS[slot:]), results=missed)
        save_rows(folder, whole_game(*meeting(500, {voter: None for voter in range(8) if voter != slot}), end=3000))
    record = work.report("batch", batch, "--policy", OLD, *events)
    values = {finding["metric"]: (finding["value"], finding["field"]) for finding in record["findings"]}
    assert values["no_vote_rate"] == (1, 0)
    for text in (work.last.out.partition("\n- ")[0], work.page(record).partition("## ")[0]):
        told = "misses 100% of its votes" in text, "misses a vote in 100% of its games" in text
        assert told == (not events, bool(events))


def test_the_same_games_always_give_the_same_findings(work, real, dropping):
    assert work.report("batch", real("bug-2"), "--policy", "mybot")["findings"] == dropping[1]["findings"]


def test_votes_for_one_seat_are_told_as_that(work, tmp_path):
    for number in range(36):
        slot = number % 3
        votes = {voter: 3 + (voter + number // 3) % 5 for voter in range(3)} | {slot: 5}
        folder = game(tmp_path / "games", policies=(*RIVALS[:slot], OLD, *RIVALS[slot:]))
        save_rows(folder, whole_game(*meeting(500, votes), end=3000))
    record = work.report("batch", tmp_path / "games", "--policy", OLD)
    assert "gives 100% of its votes to the player in seat 5" in work.last.out
    assert "vote_at_seat_5_rate" in [finding["metric"] for finding in behaviours(record)]
