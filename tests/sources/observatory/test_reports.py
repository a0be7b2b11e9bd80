"""From the platform to a report: fetched folders, and `--mint-replays`."""

import json
import socket

import pytest

from generator.sources.loading import load
from generator.sources.observatory import mint
from generator.sources.observatory.client import RetryPolicy
from tests.sources.helpers import seats_and_wins
from tests.support.observatory import TOKEN, Reply, permanent_viewer

WATCH_PAGE = "https://softmax.com/observatory/coworld-replays/"
PAGES = 3


@pytest.mark.parametrize("name", ["league", "ab-base"])
def test_a_fetched_folder_gives_the_figures_of_the_recordings(work, platform, recordings, fetch, name):
    rows = platform.add_round("round_1", recordings / name)
    fetch(source=("--round", "round_1"))
    direct = work.report("batch", recordings / name, "--no-events", "--name", "direct", "--max-pages", 1)
    fetched = work.report("batch", "games", "--no-events", "--name", "fetched", "--max-pages", 1)

    assert (
        fetched["episodes"]["found"] == fetched["episodes"]["clean"] + len(direct["episodes"]["excluded"]) == len(rows)
    )
    assert fetched["policies"] == direct["policies"]
    assert fetched["matchups"] == direct["matchups"]
    assert sorted(entry["flags"] for entry in fetched["flagged"]) == sorted(e["flags"] for e in direct["flagged"])


def test_an_early_look_at_a_request_is_interim(work, platform, recordings, fetch):
    platform.add_request("xreq_base", recordings / "ab-base", 30)
    late = platform.add_request("xreq_cand", recordings / "ab-cand", 30)[15:]

    def warnings(status):
        for row in late:
            row["status"] = status
        for arm in ("base", "cand"):
            fetch("--no-replay", "--no-logs", source=("--xreq", f"xreq_{arm}"), out=arm)
        return work.report("ab", "base", "cand")["warnings"]

    assert "interim" in warnings("running")
    assert "interim" not in warnings("completed")


@pytest.fixture
def batch(work, platform, recordings):
    def run(*options, env=None):
        options = ("--no-events", "--max-pages", PAGES, "--server", platform.url, *options)
        return work.report("batch", recordings / "ab-base", *options, env=platform.env if env is None else env)

    return run


def minted(record):
    return [entry for entry in record["flagged"] if not entry["viewer_url"].startswith(WATCH_PAGE)]


def test_without_the_flag_a_report_opens_no_connection(monkeypatch, platform, batch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("opened a connection"))
    assert not minted(batch())
    assert not platform.seen


def test_episodes_with_pages_get_minted_links(work, platform, recordings, batch):
    record = batch("--mint-replays")

    assert len(minted(record)) == len(platform.seen) == PAGES
    for entry in minted(record):
        row = json.loads((recordings / "ab-base" / entry["episode_dir"] / "episode.json").read_text())
        body = {"coworld_id": row["coworld_id"], "replay_uri": row["replay_url"], "episode_id": row["episode_id"]}
        assert body in [seen.body for seen in platform.seen]
        assert entry["viewer_url"] == permanent_viewer(row["coworld_id"], row["replay_url"])
    assert "warning" not in work.last.err


def test_ab_mints_links_too(work, platform, recordings):
    arms = recordings / "ab-base", recordings / "ab-cand"
    record = work.report("ab", *arms, "--no-events", "--mint-replays", "--server", platform.url, env=platform.env)
    assert platform.seen
    for seen in platform.seen:
        assert permanent_viewer(seen.body["coworld_id"], seen.body["replay_uri"]) in json.dumps(record)


def test_one_temporary_link_does_not_cost_the_others(work, platform, batch):
    platform.fail("/session", Reply(body={"viewer_url": "https://proxy.invalid/?grant=HUSH"}), times=1)
    assert len(minted(batch("--mint-replays"))) == PAGES - 1
    assert work.last.err.count("warning:") == 1


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        (lambda p: p.env.clear(), "no token"),
        (lambda p: p.close(), "cannot be reached"),
        (lambda p: p.fail("/session", Reply(body=b"{}", stall=True)), "timed out"),
        (lambda p: p.fail("/session", 401), "softmax login"),
        (lambda p: p.fail("/session", 503), "server error (503)"),
        (lambda p: p.fail("/session", Reply(body={})), "not the JSON"),
        (lambda p: setattr(p, "viewer", lambda *_: "https://game.invalid/HUSH/client/replay"), "temporary"),
        (lambda p: setattr(p, "viewer", lambda id, url: permanent_viewer(id, f"{url}?sig=HUSH")), "temporary"),
    ],
    ids=["no token", "no network", "silence", "401", "503", "no link", "container", "signed"],
)
def test_trouble_leaves_the_offline_link_and_one_warning(monkeypatch, work, platform, batch, trouble, cause):
    monkeypatch.setattr(mint, "RETRY_POLICY", RetryPolicy(attempts=2, timeout_seconds=0.3, longest_wait_seconds=1))
    trouble(platform)

    assert not minted(batch("--mint-replays"))
    assert work.last.err.count("warning:") == 1
    assert cause in work.last.err
    written = b"".join([*work.files().values(), work.last.out.encode(), work.last.err.encode()])
    assert b"HUSH" not in written
    assert TOKEN.encode() not in written


def test_the_gate_stays_shut_until_a_request_is_wholly_downloaded(work, platform, recordings, fetch):
    platform.add_request("xreq_base", recordings / "ab-base", 40)
    late = platform.add_request("xreq_cand", recordings / "ab-cand", 40)[-5:]
    for row in late:
        # With its rewards such a game counts at once, but its kills are still to come.
        scores = json.loads(platform.files[row["id"]]["artifacts/results"])["scores"]
        row["participant_scores"] = [{"position": slot, "score": score} for slot, score in enumerate(scores)]
        platform.fail(f"{row['id']}/artifacts/results", 503)
    gate = ("ab", "base", "cand", "--target", "kills_mean", "--gate")

    fetch("--no-replay", "--no-logs", source=("--xreq", "xreq_base"), out="base")
    fetch("--no-replay", "--no-logs", source=("--xreq", "xreq_cand"), out="cand", status=2)
    assert "interim" in work.report(*gate, status=1)["warnings"]

    platform.heal()
    fetch("--no-replay", "--no-logs", source=("--xreq", "xreq_cand"), out="cand")
    finished = work.report(*gate)
    assert (finished["decision"], "interim" in finished["warnings"]) == ("better", False)


def test_refused_results_are_explained_and_the_rewards_take_over(work, platform, recordings, fetch):
    rows = platform.add_round("round_1", recordings / "ab-base", 6)
    for row in rows:
        row["round_id"] = None  # so that only the refusal says that no results will come
    platform.fail("/artifacts/results", 403)

    done = fetch("--no-replay", source=("--round", "round_1"))
    assert "only by whoever requested the games" in done.out
    episodes = load([work.root / "games"], False, None).episodes
    assert {(episode.cause, episode.results_from, episode.finished) for episode in episodes} == {
        (None, "rewards", True)
    }
    from_rewards = work.report("batch", "games")

    platform.heal()
    fetch("--no-replay", source=("--round", "round_1"))
    assert not list(work.root.glob("games/*/results.refused"))
    assert seats_and_wins(work.report("batch", "games")) == seats_and_wins(from_rewards)
