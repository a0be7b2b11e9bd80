"""A policy's page counts each episode once, and its figures are the reports' own."""

import json
import random
import shutil

import pytest

from tests.site.ledger.pages import chart, log, play, rows
from tests.support.games import RIVALS, SUBJECT, dead_game, game, games
from tests.support.recordings import PROJECT

NEW = "crewborg:v71"


def games_of(work, version=SUBJECT):
    return log(work)[version]["Games"]


def in_percent(ci):
    return f"{100 * ci[0]:.0f}–{100 * ci[1]:.0f}%"


def test_overlapping_reports_count_each_episode_once(work, tmp_path):
    first = games(tmp_path / "early", 3)[0]
    play(tmp_path / "later", SUBJECT, 4, wins=4, day=1)
    shutil.copytree(first, tmp_path / "later" / "renamed")
    work.run("batch", tmp_path / "early", "--name", "early")
    work.run("batch", tmp_path / "early", "--name", "rival", "--policy", "rival-a")
    work.run("batch", tmp_path / "later", "--name", "later")
    work.run("batch", tmp_path / "early", tmp_path / "later", "--name", "pool")
    work.run("render")
    assert games_of(work) == "7"
    assert [point["tip"].partition(",")[0] for point in chart(work, "Win rate as crew")] == [
        "100% (3 of 3",
        "100% (4 of 4",
    ]


def test_any_mix_of_reports_counts_the_games_that_query_counts(work, tmp_path):
    rng = random.Random(5)
    folders = [play(tmp_path / f"day{day}", SUBJECT, 3, rng.randrange(4), day) for day in range(6)]
    for number in range(5):
        work.run("batch", *rng.sample(folders, 2), "--name", f"mix{number}")
    work.run("render")
    [truth] = work.query(f"SELECT count(*) AS games, count_if(won) AS wins FROM seats WHERE policy = '{SUBJECT}'")
    assert games_of(work) == str(truth["games"])
    assert f"*{truth['wins']}/{truth['games']}," in log(work)[SUBJECT]["Won as crew"]


def test_an_episode_known_by_either_of_its_ids_counts_once(work, tmp_path):
    game(tmp_path / "early", request={"id": "ereq_1", "episode_id": None})
    game(tmp_path / "full", request={"id": "ereq_1", "episode_id": "game-1"})
    game(tmp_path / "league", request={"id": "game-1", "episode_id": None})
    for name in ("early", "full", "league"):
        work.run("batch", tmp_path / name, "--name", name)
    work.run("render")
    assert games_of(work) == "1"


def test_once_rendered_history_follows_new_and_removed_reports(work, tmp_path):
    work.run("batch", play(tmp_path / "early", SUBJECT, 3), "--name", "early")
    work.run("render")
    work.run("batch", play(tmp_path / "later", SUBJECT, 4))
    assert games_of(work) == "7"
    work.run("rm", "early")
    assert games_of(work) == "4"


def test_games_are_not_seats_and_there_is_one_interval(work, tmp_path):
    for folder, seats, count, wins in (("a", 3, 8, 7), ("a", 1, 9, 2), ("b", 2, 6, 3), ("b", 1, 5, 4)):
        play(tmp_path / folder, SUBJECT, count, wins, policies=(*[SUBJECT] * seats, *RIVALS[: 8 - seats]))
    records = {
        name: work.report("batch", *(tmp_path / folder for folder in name), "--name", name, "--policy", "crewborg")
        for name in ("a", "b", "ab")
    }
    work.run("rm", "ab")
    work.run("render")
    ci = {name: in_percent(r["policies"][SUBJECT]["crew"]["metrics"]["win_rate"]["ci"]) for name, r in records.items()}
    assert games_of(work) == "28"
    assert log(work)[SUBJECT]["Won as crew"] == f"66% *33/50, {ci['ab']}*"
    for table in (rows(work, "batches/index"), rows(work, "policies/crewborg", "## Reports")):
        assert {row["Won as crew"] for row in table} == {f"70% *23/33, {ci['a']}*", f"59% *10/17, {ci['b']}*"}


def test_the_field_is_the_games_without_any_version_and_holds_no_opponent(work, tmp_path):
    play(tmp_path / "day", SUBJECT, 10, wins=10, tasks={0: 2})
    play(tmp_path / "day", NEW, 10, imposters=(0, 7), tasks=dict.fromkeys(range(1, 7), 1))
    play(tmp_path / "day", "other:v1", 10, wins=3, tasks=dict.fromkeys(range(6), 4))
    record = work.report("batch", tmp_path / "day", "--policy", "crewborg")
    work.run("render")
    assert record["field"]["crew"]["metrics"]["win_rate"]["value"] == 0.3
    [wins], [tasks] = chart(work, "Win rate as crew"), chart(work, "Tasks per game as crew")
    assert (wins["value"], wins["field"]) == (1, 0.3)
    assert (tasks["value"], tasks["field"]) == (2, pytest.approx((50 * 6 + 60 * 4) / 110, abs=1e-3))
    for page in ("batches/index", "policies/crewborg"):
        text = (work.root / "content" / f"{page}.md").read_text(encoding="utf-8")
        assert "30%</data> *18/60*" in text
        assert "70%</data> *14/20*" in text


def test_a_baseline_is_dated_on_its_own_day(work, tmp_path):
    work.run("ab", play(tmp_path / "base", SUBJECT, 4, 2), play(tmp_path / "cand", NEW, 4, 2, day=9))
    work.run("render")
    points = [(point["version"], point["date"], point["point"]) for point in chart(work, "Win rate as crew")]
    assert points == [("v70", "2026-09-01", 0), ("v71", "2026-09-10", 1)]
    assert log(work)[SUBJECT]["Version"] == f"{SUBJECT} *2026-09-01*"


def test_a_version_that_only_crashed_is_listed_with_each_crash_once(work, tmp_path):
    for _ in range(3):
        dead_game(tmp_path / "cand", 0, policies=(NEW, *RIVALS))
    for name in ("one", "other"):
        work.run("ab", play(tmp_path / name, SUBJECT, 2), tmp_path / "cand", "--name", name)
    work.run("render")
    assert (games_of(work), games_of(work, NEW)) == ("4", "0 *and 3 crashes*")


def test_own_metrics_are_followed_also_when_a_batch_held_the_games_first(work, tmp_path):
    base, cand = play(tmp_path / "base", SUBJECT, 4, tasks={0: 3}), play(tmp_path / "cand", NEW, 4, day=1)
    work.run("batch", base)
    (tmp_path / "plan.yml").write_text("metrics:\n  doubled: {sql: 2 * tasks, role: crew}\n")
    work.run("ab", base, cand, "--plan", tmp_path / "plan.yml")
    work.run("render")
    assert [(point["version"], point["value"]) for point in chart(work, "doubled as crew")] == [("v70", 6), ("v71", 12)]


def test_format_1_reports_keep_their_place(work):
    stored = PROJECT / "tests" / "fixtures" / "format-1"
    work.run("init", "--source", "git+https://example.com/crewrift-gen")
    shutil.copytree(stored, work.root, dirs_exist_ok=True)
    work.run("render")
    batch, run = (json.loads((stored / "content" / "records" / f"{n}.json").read_bytes()) for n in ("batch", "ab"))
    wins = batch["policies"][SUBJECT]["crew"]
    assert in_percent(wins["metrics"]["win_rate"]["ci"]) in rows(work, "batches/index")[0]["Won as crew"]
    assert log(work)[run["candidate"]]["Decision and verdict"].startswith(run["decision"])
    # Its tables have events only for the episodes with pages, so these must be the figures that it stored.
    [killed] = chart(work, "Killed as crew")
    assert (killed["value"], killed["field"]) == (
        pytest.approx(wins["metrics"]["killed_rate"]["value"], abs=1e-3),
        None,
    )
    with pytest.raises(ValueError, match="not in list"):
        chart(work, "Time stalled as crew")
