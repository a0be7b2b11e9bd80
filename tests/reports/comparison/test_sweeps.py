"""Several candidates against one baseline."""

import pytest

from tests.experiment.gate import plan, without_results
from tests.reports.cases import NEW, OLD, column, delta, headline, play
from tests.sources.helpers import meeting, save_rows, whole_game
from tests.support.games import RIVALS, dead_game

WINS = "--target", "win_rate:crew"


def arms(tmp_path, wins, games=40, names=None):
    """A folder for each number of wins. The first is the baseline's."""
    names = names or [f"crewborg:v{70 + number}" for number in range(len(wins))]
    for number, (policy, won) in enumerate(zip(names, wins, strict=True)):
        play(tmp_path / f"arm{number}", won, games - won, policy=policy)
    return [tmp_path / f"arm{number}" for number in range(len(wins))]


def decisions(record):
    return [arm["decision"] for arm in record["arms"]]


def test_the_two_quickest_hunters_win_and_cannot_be_told_apart(work, planted):
    folders = [planted / f"sweep-v{version}" for version in range(80, 85)]
    record = work.report("ab", *folders, "--target", "kills_mean", "--gate", "--out", "sweep.html")
    best = {"crewborg:v83", "crewborg:v84"}
    assert [arm["policy"] for arm in record["arms"]] == [f"crewborg:v{version}" for version in range(81, 85)]
    assert record["candidate"] == record["winner"]
    assert {record["winner"], record["arms"][record["runner_up"]["arm"]]["policy"]} == best
    for page in (work.page(record), (work.root / "sweep.html").read_text(encoding="utf-8")):
        told = next(line for line in page.splitlines() if "cannot be told apart" in line)
        assert all(words in told for words in (*best, "likely overstated"))
        assert '"name":"across_arms"' in page.replace("&#34;", '"').replace("&quot;", '"')


def test_a_gain_is_corrected_across_the_candidates_and_a_harm_is_not(work, tmp_path):
    base, lucky, same, poor = arms(tmp_path, [20, 29, 20, 11])
    assert work.report("ab", base, lucky, *WINS)["decision"] == "better"
    record = work.report("ab", base, lucky, same, poor, *WINS, "--gate", status=1)
    gain = delta(record, "win_rate")
    assert (decisions(record), record["winner"], record["candidate"]) == (["noise", "noise", "worse"], None, NEW)
    assert gain["p"] == pytest.approx(3 * gain["p_raw"])
    assert headline(work) == "No winner: of 3 candidates, 2 are noise and 1 is worse."


def test_probes_may_have_other_names_and_a_clear_winner_is_said_to_be(work, tmp_path):
    record = work.report("ab", *arms(tmp_path, [5, 20, 38], names=[OLD, "probe-a:v1", "probe-b:v3"]), *WINS, "--gate")
    assert (record["baseline"], record["winner"], decisions(record)) == (OLD, "probe-b:v3", ["better", "better"])
    assert "clearly ahead of the runner-up, probe-a:v1" in work.last.out
    assert {line.rpartition(",")[2] for line in (work.folder(record) / "table.csv").read_text().splitlines()} == {
        "candidate",
        "probe-a:v1",
        "probe-b:v3",
    }


@pytest.mark.parametrize(
    ("spoilt", "standing"),
    [
        ({"rivals": ["newcomer:v1", *RIVALS[1:]]}, "confounded"),
        ({"tasks": {0: 2}}, "mixed"),
        ({"request": {"created_at": "2026-10-01T00:00:00Z"}}, "better"),
    ],
)
def test_an_arm_that_could_not_pass_the_gate_alone_does_not_win(work, tmp_path, spoilt, standing):
    folders = arms(tmp_path, [5, 25])
    play(tmp_path / "best", 40, 0, policy="crewborg:v72", **spoilt)
    record = work.report("ab", *folders, tmp_path / "best", *WINS, "--gate")
    assert (record["winner"], decisions(record)) == (NEW, ["better", standing])


def test_nobody_wins_while_an_arm_is_unfinished(work, tmp_path):
    folders = arms(tmp_path, [5, 35])
    play(tmp_path / "late", 2, 10, policy="crewborg:v72")
    record = work.report("ab", *folders, tmp_path / "late", *WINS, "--planned", 40, "--gate", status=1)
    assert (record["winner"], record["warnings"][0], headline(work)[:11]) == (None, "interim", "Unfinished.")
    assert "beats" not in work.page(record)


def test_twenty_arms_fit_the_terminal_and_one_more_is_refused(work, tmp_path):
    folders = arms(tmp_path, [0, *[10] * 20], games=10, names=[f"{'long-' * 38}name:v{n}" for n in range(21)])
    assert "past the limit of 20" in work.run("ab", *folders, status=2).err
    record = work.report("ab", *folders[:20], *WINS)
    assert (len(record["arms"]), len(work.last.out.encode()) <= 4096) == (19, True)


def test_one_folder_serves_several_named_candidates(work, batch):
    play(batch, 6, 6)
    named = "--baseline", OLD, "--candidate", RIVALS[0], "--candidate", RIVALS[1]
    assert [arm["policy"] for arm in work.report("ab", batch, batch, *named)["arms"]] == RIVALS[:2]
    assert "Give one for each folder" in work.run("ab", batch, batch, batch, batch, *named, status=2).err


def test_arms_that_only_crashed_have_no_winner(work, tmp_path):
    for number in range(3):
        dead_game(tmp_path / f"arm{number}", 0, policies=(f"crewborg:v{number}", *RIVALS))
    record = work.report("ab", *(tmp_path / f"arm{number}" for number in range(3)))
    assert (record["winner"], decisions(record)) == (None, ["insufficient"] * 2)


def test_one_version_is_not_compared_with_itself_on_the_same_games(work, tmp_path):
    base, _ = arms(tmp_path, [1, 1], games=2)
    assert "compared with itself" in work.run("ab", base, base, "--baseline", OLD, "--candidate", OLD, status=2).err


def test_the_page_names_an_arm_that_was_wholly_cancelled(work, tmp_path):
    folders = arms(tmp_path, [5, 25])
    without_results(tmp_path / "stopped", 10, "crewborg:v72", "cancelled")
    for given in ((*folders, tmp_path / "stopped", *WINS), ()):
        record = work.report("ab", *given, "--gate", "--name", "sweep")
        assert "crewborg:v72 is left out, since none of its episodes was played" in work.page(record)


def test_the_sentence_names_what_the_arms_were_ranked_on(work, planted):
    folders = [planted / f"sweep-v{version}" for version in range(80, 83)]
    out = work.run("ab", *folders, "--target", "win_rate", "--no-events").out
    assert "did best on win rate, averaged over both roles" in out


def test_with_nothing_to_rank_nobody_did_best(work, tmp_path):
    out = work.run("ab", *arms(tmp_path, [4, 0, 8], games=8), *WINS).out
    assert ("None can be ranked." in out, "did best" in out) == (True, False)


def test_the_summary_gives_every_losers_reason_and_every_failed_guard(work, tmp_path):
    folders = arms(tmp_path, [10, 30, 10])
    play(tmp_path / "rash", 36, 4, policy="crewborg:v73", tasks={0: 4}, results={"vote_timeout": column(1)})
    guards = "tasks_mean: {max_drop: 1}, no_vote_rate: {at_most: 50%}, crew_low_tasks_rate: {at_most: 95%}"
    out = work.run("ab", *folders, tmp_path / "rash", *plan(work, f"primary: [win_rate]\nguards: {{{guards}}}")).out
    rows = {line.split(" | ")[0][2:]: line for line in out.splitlines() if line.startswith("| crewborg")}
    assert rows["crewborg:v73"].count("the guard on") == 3
    assert "no gain is shown in win rate as crew" in rows["crewborg:v72"]


def vote(into, policy, right, wrong, games):
    """Crew games with two meetings, in which the subject casts these votes in all and skips the rest."""
    votes = [6] * right + [1] * wrong + [-1] * (2 * games - right - wrong)
    for number, folder in enumerate(play(into, games // 2, games // 2, policy=policy)):
        cast = [{0: target} if target >= 0 else {} for target in votes[number::games]]
        save_rows(folder, whole_game(*meeting(1000, cast[0]), *meeting(2000, cast[1])))


def test_more_votes_at_a_lower_accuracy_win_only_under_a_plan_that_allows_it(work, tmp_path):
    # Net correct votes of 0.41, 0.52, 0.33 and 0.84 a game, with accuracy falling from 94% to 77% in the last.
    for number, (right, wrong) in enumerate([(66, 4), (83, 5), (53, 3), (180, 54)]):
        vote(tmp_path / f"arm{number}", f"crewborg:v{number}", right, wrong, 150)
    folders = [tmp_path / f"arm{number}" for number in range(4)]
    for target in ((), ("--target", "net_votes_mean")):
        unplanned = work.report("ab", *folders, *target, "--gate", "--archive", tmp_path / str(len(target)), status=1)
        assert (decisions(unplanned)[2], unplanned["winner"]) == ("mixed", None)
    (tmp_path / "plan.yml").write_text("primary: [net_votes_mean]\nguards:\n  vote_accuracy: {at_least: 70%}\n")
    record = work.report("ab", *folders, "--plan", tmp_path / "plan.yml", "--gate")
    net = delta(record, "net_votes_mean")
    assert (record["winner"], round(net["base"], 2), net["cand"]) == ("crewborg:v3", 0.41, pytest.approx(0.84))


def test_the_summarys_table_has_the_change_in_each_role_that_was_ranked(work, tmp_path):
    for version, as_crew, as_imposter in ((70, 10, 10), (71, 12, 11), (72, 4, 15)):
        for role, wins in (("crew", as_crew), ("imposter", as_imposter)):
            play(tmp_path / f"v{version}", wins, 20 - wins, role, policy=f"crewborg:v{version}")
    out = work.run("ab", *sorted(tmp_path.glob("v7?")), "--target", "win_rate").out
    assert "| Change in win_rate:crew | Change in win_rate:imposter |" in out
    assert "| −30.0 points | +25.0 points |" in out
