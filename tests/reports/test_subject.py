"""Which policy a report is about."""

import re
import shutil

import pytest

from tests.reports.cases import NEW, OLD, headline, play, value
from tests.support.games import RIVALS, game


@pytest.fixture
def two_versions(batch):
    play(batch, 2, 0)
    play(batch, 0, 3, policy=NEW)
    play(batch, 1, 0, policy="crewborg-next:v700")
    return batch


@pytest.mark.parametrize(
    ("options", "versions"),
    [
        ((), [OLD, NEW]),
        (("--policy", "crewborg"), [OLD, NEW]),
        (("--policy", NEW), [NEW]),
        (("--version", "70"), [OLD]),
        (("--policy", "crewborg", "--version", "v71"), [NEW]),
        (("--policy", "rival-a"), ["rival-a:v1"]),
    ],
)
def test_each_version_of_the_subject_gets_its_own_headline(work, two_versions, options, versions):
    record = work.report("batch", two_versions, *options)
    assert sorted(re.findall(r"^(\S+) won \d", work.last.out, re.MULTILINE)) == versions
    assert (value(record, "win_rate"), value(record, "win_rate", policy=NEW)) == (1, 0)


@pytest.mark.parametrize(
    "options",
    [("--policy", "crew"), ("--policy", "crewborg:v7"), ("--version", 72), ("--policy", OLD, "--version", 71)],
)
def test_a_subject_that_did_not_play_lists_those_that_did(work, two_versions, options):
    assert f"{OLD}, {NEW}" in work.run("batch", two_versions, *options, status=2).err


def test_a_long_list_of_policies_starts_with_the_name_that_was_asked_for(work, batch):
    game(batch, policies=[*(f"ant{number}:v1" for number in range(40)), OLD])
    assert f"are {OLD}, " in work.run("batch", batch, "--policy", NEW, status=2).err


def test_without_the_default_the_subject_is_in_strictly_the_most_episodes(work, batch):
    game(batch, policies=["solo:v1", *["swarm:v1"] * 7])
    assert work.report("batch", batch)["subject"] is None
    game(batch, policies=["solo:v2", *RIVALS])
    assert work.report("batch", batch)["subject"] == "solo"


def test_without_a_subject_any_seat_can_be_flagged(work, batch):
    game(batch, policies=["other:v1", *RIVALS], kills={7: 0})
    record = work.report("batch", batch)
    assert "8 policies played 1 clean game: the crew won 1 and the imposters 0." in work.last.out
    assert record["flagged"][0]["draft"].startswith("rival-g:v1 as imposter made no kill")


def test_play_is_credited_by_seat_and_not_by_display_name(work, batch):
    shown = {"names": ["Crewborg (2)", "Crewborg", *RIVALS[:6]]}
    game(batch, policies=(OLD, NEW, *RIVALS[:6]), tasks={0: 2, 1: 8}, results=shown)
    record = work.report("batch", batch)
    assert (value(record, "tasks_mean"), value(record, "tasks_mean", policy=NEW)) == (2, 8)


@pytest.mark.parametrize("options", [(), ("--baseline", "crewborg"), ("--candidate", NEW)])
def test_the_arms_subjects_are_the_versions_that_differ(work, base, cand, options):
    play(base, 1, 0)
    play(cand, 1, 0, policy=NEW, rivals=["newcomer:v1", *RIVALS[1:]])
    record = work.report("ab", base, cand, *options)
    assert (record["baseline"], record["candidate"]) == (OLD, NEW)


def test_two_changed_policies_are_listed_as_choices(work, base, cand):
    play(base, 1, 0)
    play(cand, 1, 0, policy=NEW, rivals=["rival-a:v2", *RIVALS[1:]])
    assert f"{NEW} and rival-a:v2" in work.run("ab", base, cand, status=2).err


@pytest.mark.parametrize(("name", "said"), [("crewborg", f"covers {OLD} and {NEW}"), ("nobody", f"{OLD}, {NEW}")])
def test_an_arm_never_merges_versions_or_goes_without_its_subject(work, two_versions, cand, name, said):
    play(cand, 1, 0, policy="crewborg:v72")
    assert said in work.run("ab", two_versions, cand, "--baseline", name, status=2).err


@pytest.mark.parametrize("options", [("--baseline", OLD, "--candidate", OLD), ("--baseline", "crewborg")])
def test_one_version_in_two_folders_is_a_valid_run(work, base, cand, options):
    play(base, 5, 7)
    play(cand, 6, 6)
    work.report("ab", base, cand, *options)
    assert headline(work).startswith(f"Noise. The second run of {OLD} is within noise of the first:")


def test_one_version_on_the_same_episodes_is_refused(work, base, cand):
    copied = play(base, 2, 0)[0]
    play(cand, 2, 0)
    shutil.copytree(copied, cand / "renamed")
    for other, shared in ((base, "2 episodes"), (cand, "1 episode")):
        assert f"share {shared}" in work.run("ab", base, other, "--baseline", OLD, "--candidate", OLD, status=2).err
    assert "--baseline and --candidate" in work.run("ab", base, base, status=2).err


def test_in_one_folder_naming_one_version_finds_the_other(work, two_versions):
    record = work.report("ab", two_versions, two_versions, "--candidate", NEW)
    samples = record["baseline_sample"], record["arms"][0]["sample"]
    assert [(arm["policy"], arm["clean"], arm["absent"]) for arm in samples] == [(OLD, 2, 4), (NEW, 3, 3)]
