"""What `fetch` selects and writes, and how it resumes."""

import json
import signal
import subprocess
import time

import pytest

from tests.support.cli import environment
from tests.support.observatory import Reply


def ids(rows):
    return {row["id"] for row in rows}


def newest(rows, count):
    return sorted(rows, key=lambda row: row["created_at"])[-count:]


def names(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*") if path.is_file()}


def test_a_request_is_saved_as_served_with_its_size(work, platform, rows, fetch, saved):
    done = fetch()

    assert (
        done.out
        == "**request xreq_1**: 4 of 4 episodes with results (4 downloaded, 0 already here).\n\nFolder: games\n"
    )
    assert json.loads((work.root / "games/xreq_1.request.json").read_text()) == {"id": "xreq_1", "episode_count": 4}
    for row in rows:
        folder, served = saved()[row["id"]], platform.files[row["id"]]
        (seat,) = (seat for seat in row["participants"] if seat["policy_name"] == "crewborg")
        version, n = seat["policy_version_id"], seat["position"]
        expected = {
            "results.json": served["artifacts/results"],
            "replay.json": served["artifacts/replay"],
            f"logs/policy_agent_{n}.log": served[f"{version}/policy-logs/{n}"],
            f"artifacts/policy_artifact_{n}.zip": served[f"{version}/policy-artifact/{n}"],
        }
        assert {name: (folder / name).read_bytes() for name in names(folder) - {"episode.json"}} == expected
        episode = json.loads((folder / "episode.json").read_text())
        assert (episode["participants"], episode["game_config"]) == (row["participants"], row["game_config"])
    assert all(seen.headers["user-agent"].startswith("crewrift-gen/") for seen in platform.seen)


def test_replays_and_logs_can_be_left_out_and_added_later(platform, rows, fetch, saved):
    fetch("--no-replay", "--no-logs")
    assert [names(folder) for folder in saved().values()] == [{"episode.json", "results.json"}] * 4
    assert len(platform.seen) == 2 + 4

    fetch()
    assert [len(names(folder)) for folder in saved().values()] == [5] * 4
    assert len(platform.asked("/results")) == 4


@pytest.mark.parametrize("source", [("--xreq", "xreq_1"), ("--round", "round_1"), ("--policy", "crewborg")])
def test_a_second_run_asks_only_for_the_list(work, platform, rows, fetch, source):
    platform.rounds["round_1"] = rows
    fetch(source=source)
    before = work.files()
    platform.seen.clear()

    assert "(0 downloaded, 4 already here)" in fetch(source=source).out
    assert not [seen for seen in platform.seen if "ereq_" in seen.path]
    assert work.files() == before


def test_a_deleted_log_is_fetched_again(work, rows, fetch):
    fetch()
    before = work.files()
    next(work.root.rglob("*.log")).unlink()

    assert "(1 downloaded, 3 already here)" in fetch().out
    assert work.files() == before


def test_a_round_is_paged_by_cursor_and_gets_its_settings(platform, recordings, fetch, saved):
    rows = platform.add_round("round_1", recordings / "ab-base", 7)
    platform.page_size = 3
    fetch(source=("--round", "round_1"))

    assert len(platform.asked("/round_1/episodes")) == 3
    for row in rows:
        assert json.loads((saved()[row["id"]] / "episode.json").read_text())["game_config"] == row["game_config"]


@pytest.mark.parametrize(("newest_first", "pages"), [(True, 1), (False, 2)])
def test_n_takes_the_newest_in_whatever_order_they_are_listed(platform, recordings, fetch, saved, newest_first, pages):
    rows = platform.add_round("round_1", recordings / "league")
    platform.newest_first = newest_first
    fetch("-n", 3, source=("--round", "round_1"))

    assert set(saved()) == ids(newest(rows, 3))
    assert len(platform.asked("/round_1/episodes")) == pages


@pytest.mark.parametrize(
    ("policy", "arms"), [("crewborg:v70", [0]), ("crewborg:v71", [1]), ("crewborg", [0, 1]), ("sleuth", [0, 1])]
)
def test_a_policy_is_one_version_or_all_and_need_not_be_ones_own(platform, recordings, fetch, saved, policy, arms):
    games = [platform.add_episodes(recordings / name, 3) for name in ("ab-base", "ab-cand")]
    platform.page_size = 1
    fetch(source=("--policy", policy))

    assert set(saved()) == ids(row for arm in arms for row in games[arm])
    assert all(len(json.loads((f / "episode.json").read_text())["participants"]) == 8 for f in saved().values())


@pytest.mark.parametrize("jobs", [1, 3])
def test_jobs_is_the_number_of_requests_at_once(platform, rows, fetch, jobs):
    platform.latency = 0.03
    fetch("--jobs", jobs, "--no-logs")
    assert min(jobs, 2) <= platform.most_at_once <= jobs


def test_an_unfinished_episode_has_its_status_and_is_refreshed(rows, fetch, saved):
    rows[0]["status"], rows[1]["status"] = "running", "some_new_status"
    assert "2 episodes not finished yet" in fetch().out
    folder = saved()[rows[0]["id"]]
    assert names(folder) == {"episode.json"}
    assert json.loads((folder / "episode.json").read_text())["status"] == "running"

    rows[0]["status"] = rows[1]["status"] = "completed"
    assert "(2 downloaded, 2 already here)" in fetch().out
    assert json.loads((folder / "episode.json").read_text())["status"] == "completed"


def test_a_failed_episode_gets_its_error_and_lacks_nothing(platform, rows, fetch, saved):
    info = {"error_type": "player_error", "message": "crashed", "failed_policy_index": 2}
    rows[0]["status"], rows[1]["status"] = "failed", "cancelled"
    platform.files[rows[0]["id"]], platform.files[rows[1]["id"]] = {"artifacts/error-info": info}, {}
    done = fetch()

    assert json.loads((saved()[rows[0]["id"]] / "error_info.json").read_text()) == info
    assert "2 episodes failed or cancelled" in done.out
    assert "Missing" not in done.out


def test_watch_waits_for_every_episode_though_the_request_has_failed(platform, rows, fetch):
    platform.requests["xreq_1"]["status"] = "failed"
    for row in rows:
        row["status"] = "running"
    waiting = iter(rows)
    platform.on("/episodes", lambda _: next(waiting).update(status="completed"))
    done = fetch("--watch")

    assert "4 of 4 episodes with results (4 downloaded" in done.out
    assert "3 of 4 episodes have ended" in done.err
    assert len(platform.asked("/results")) == 4


def test_watch_waits_for_episodes_not_yet_listed_and_outlasts_an_outage(platform, rows, fetch):
    platform.requests["xreq_1"]["status"] = "running"
    platform.fail("/episodes", Reply(body=rows[:1]), times=1)
    platform.fail("/episodes", 503, times=5)
    done = fetch("--watch")

    assert "4 of 4 episodes with results" in done.out
    assert "still watching" in done.err


def test_a_killed_run_leaves_no_half_file_and_the_next_completes_it(work, platform, rows, fetch, saved):
    last = min(rows, key=lambda row: row["created_at"])["id"]
    platform.fail(f"{last}/artifacts/replay", Reply(body=b"x" * 1_000_000, stall=True), times=1)
    options = ["--xreq", "xreq_1", "--jobs", "1", "--server", platform.url, "--out", "games"]
    with subprocess.Popen(["crewrift-gen", "fetch", *options], cwd=work.root, env=environment(platform.env)) as process:
        while process.poll() is None and not (last in saved() and len(platform.asked("/replay")) == 4):
            time.sleep(0.01)
        while process.poll() is None and not list(saved()[last].glob(".*.partial")):
            time.sleep(0.01)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert names(saved()[last]) == {"episode.json", "results.json"}

    platform.seen.clear()
    assert "(1 downloaded, 3 already here)" in fetch().out
    assert [last in seen.path for seen in platform.seen if "ereq_" in seen.path] == [True] * 4
    fetch(out="whole")
    files = work.files()
    assert {n[5:]: files[n] for n in files if n[:5] == "games"} == {n[5:]: files[n] for n in files if n[:5] == "whole"}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ((), "exactly one of"),
        (("--xreq", "xreq_1", "--round", "round_1"), "exactly one of"),
        (("--round", "round_1", "--watch"), "needs --xreq"),
        (("--xreq", "../xreq_1"), "is not the id of an experience request"),
        (("--xreq", "xreq_2"), "not found (404); Not found; request id req-1234"),
        (("--policy", "crewborg:v9"), "knows no policy crewborg:v9"),
    ],
)
def test_a_bad_selection_is_explained_and_writes_nothing(work, rows, fetch, source, message):
    assert message in fetch(source=source, status=2).err
    assert not work.files()


@pytest.mark.parametrize("status", [404, 405])
def test_a_round_is_listed_by_the_clients_route_when_the_other_is_gone(
    work, platform, recordings, fetch, saved, status
):
    rows = platform.add_round("round_1", recordings / "ab-base", 3)
    platform.fail("/round_1/episodes", status)
    fetch(source=("--round", "round_1"))
    assert set(saved()) == {row["id"] for row in rows}
    assert work.report("batch", "games")["policies"]["crewborg:v70"]["ops_failures"] == 0
    assert "not found (404)" in fetch(source=("--round", "round_2"), status=2).err
