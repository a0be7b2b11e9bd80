"""What `fetch` does when the server refuses, fails or sends nonsense."""

import pytest
from msgspec.structs import replace

from generator.sources.observatory import download
from tests.support.observatory import Reply, refusal


def results_of(row):
    return f"{row['id']}/artifacts/results"


def test_403_and_404_are_counted_apart_and_stop_nothing(platform, rows, fetch, saved):
    platform.fail(results_of(rows[0]), 403)
    platform.fail(results_of(rows[1]), 403)
    platform.fail(results_of(rows[2]), 404)
    out = fetch().out

    assert "1 of 4 episodes with results" in out
    assert "Missing results.json for 2 episodes, not permitted (403)" in out
    folder = saved()[rows[2]["id"]]
    assert f"Missing results.json for 1 episode, not found (404): `{folder.name}` (request id `req-1234`)" in out
    assert all((folder / "replay.json").exists() for folder in saved().values())

    platform.heal()
    assert "4 of 4 episodes with results (3 downloaded" in fetch().out


@pytest.mark.parametrize("status", [400, 403, 422])
def test_a_refusal_is_not_asked_again(platform, rows, fetch, status):
    platform.fail(results_of(rows[0]), status)
    assert f"({status})" in fetch().out
    assert len(platform.asked(results_of(rows[0]))) == 1


def test_results_that_lag_the_status_are_waited_for(platform, rows, fetch):
    platform.fail(results_of(rows[0]), 404, times=2)
    assert "4 of 4 episodes with results" in fetch().out


def test_a_policys_game_with_a_hidden_seat_map_keeps_its_results(platform, rows, fetch):
    platform.fail(rows[0]["id"], 403)
    out = fetch(source=("--policy", "crewborg")).out
    assert "4 of 4 episodes with results" in out
    assert "Missing seat map for 1 episode, not permitted (403)" in out


def test_401_midway_stops_the_run_and_says_how_to_log_in(platform, rows, fetch):
    platform.fail("/replay", 401)
    assert "softmax login" in fetch("--jobs", 1, status=2).err
    assert len(platform.asked("/results")) == 1


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_is_honoured(platform, rows, fetch, status):
    platform.fail(results_of(rows[0]), refusal(status, Retry_After=1), times=1)
    assert "4 of 4 episodes with results" in fetch().out
    first, second = platform.asked(results_of(rows[0]))
    assert second.time - first.time >= 1


@pytest.mark.parametrize(
    ("reply", "requests", "advice"), [(refusal(429, Retry_After=3600), 1, "in 3,600 s"), (refusal(429), 10, "later")]
)
def test_a_rate_limit_that_lasts_stops_the_run(platform, rows, fetch, reply, requests, advice):
    platform.fail("/results", reply)
    assert f"Try again {advice}" in fetch("--jobs", 1, status=2).err
    assert len(platform.asked("/results")) == requests


@pytest.mark.parametrize(
    "reply",
    [refusal(500), Reply(504, b"<html>Gateway time-out</html>"), Reply(body=b"x" * 100, cut=True)],
    ids=["500", "html", "cut"],
)
@pytest.mark.parametrize("ending", ["/episodes", "/results", "/replay"])
def test_a_passing_failure_is_tried_again(platform, rows, fetch, saved, reply, ending):
    platform.fail(ending, reply, times=3)
    assert "Missing" not in fetch().out
    for id, served in platform.files.items():
        assert (saved()[id] / "results.json").read_bytes() == served["artifacts/results"]
        assert (saved()[id] / "replay.json").read_bytes() == served["artifacts/replay"]


@pytest.mark.parametrize(
    ("reply", "cause"), [(refusal(500), "server error (500)"), (Reply(body=b"{}", stall=True), "timed out")]
)
def test_a_lasting_failure_gets_four_attempts_and_fails_the_run(monkeypatch, platform, rows, fetch, reply, cause):
    monkeypatch.setattr(download, "RETRY_POLICY", replace(download.RETRY_POLICY, timeout_seconds=0.3))
    platform.fail(results_of(rows[0]), reply)
    done = fetch(status=2)

    assert "3 of 4 episodes with results" in done.out
    assert f"Missing results.json for 1 episode, {cause}" in done.out
    assert "run the same command again" in done.err
    assert len(platform.asked(results_of(rows[0]))) == 4


def test_a_server_that_goes_down_is_not_asked_for_every_episode(platform, recordings, fetch):
    platform.add_request("xreq_1", recordings / "ab-base", 40)
    platform.fail("/results", 502)
    assert "has stopped answering" in fetch("--jobs", 1, "--no-replay", "--no-logs", status=2).err
    assert len(platform.asked("/results")) == 12 * 4


def test_an_unreachable_server_is_named(platform, fetch):
    platform.close()
    assert f"at {platform.url}: connection failed" in fetch(status=2).err


@pytest.mark.parametrize(
    ("body", "cause"),
    [(b"<html>Sign in to the Wi-Fi</html>", "not the JSON that was expected"), (b" " * (5 << 20), "limit of 4 MiB")],
    ids=["html", "huge"],
)
def test_results_that_cannot_be_read_are_not_saved(platform, rows, fetch, saved, body, cause):
    platform.fail(results_of(rows[0]), Reply(body=body))
    assert cause in fetch().out
    assert not (saved()[rows[0]["id"]] / "results.json").exists()


@pytest.mark.parametrize(
    "page",
    [[], {"entries": [{}]}, {"entries": [], "next_cursor": "again"}, b"[" * 100_000, b"\xff"],
    ids=["list", "no id", "loop", "deep", "binary"],
)
def test_a_list_that_makes_no_sense_is_an_error(platform, fetch, page):
    platform.fail("/episodes", Reply(body=page))
    assert "cannot list round round_1" in fetch(source=("--round", "round_1"), status=2).err


def test_a_redirect_loop_costs_one_file(platform, rows, fetch):
    platform.fail(results_of(rows[0]), Reply(302, headers={"Location": "results"}))
    assert "Missing results.json for 1 episode, redirected to no usable address" in fetch().out
