"""Past a limit comes a clear refusal, within a cap on memory and processor time."""

import json
import os
import re
import resource

from generator import limits
from tests.sources.helpers import causes, meeting, row, save_rows, whole_game
from tests.support.games import game, games
from tests.support.recordings import PROJECT

DEEP = "[" * 200_000 + "]" * 200_000


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (600 * limits.MIB,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


def capped_batch(work, folder):
    """The record, and each warning by the name of its episode's folder."""
    one_thread = {"OPENBLAS_NUM_THREADS": "1"}  # each thread reserves memory
    done = work.spawn("crewrift-gen", "batch", folder, "--json", "out.json", preexec_fn=cap, env=one_thread)
    warnings = dict(re.findall(rf"warning: {re.escape(str(folder))}/([^/]+)/(.*)", done.err))
    return json.loads((work.root / "out.json").read_text()), warnings


def test_an_episode_past_a_limit_is_excluded_with_the_cause(work, tmp_path):
    batch = game(tmp_path / "in").parent
    os.truncate(game(batch, name="large") / "results.json", 1 << 32)
    (game(batch, name="deep") / "episode.json").write_text(f'{{"unknown": {DEEP}}}')
    (game(batch, name="deep config") / "episode.json").write_text(f'{{"game_config": {{"a": {DEEP}}}}}')
    game(batch, name="seats", policies=[f"p{slot}:v1" for slot in range(limits.SEATS + 1)])
    game(batch, name="position", request={"participants": [{"position": 10**12, "policy_name": "a"}]})
    game(batch, name="name", request={"participants": [{"policy_name": "a" * limits.MIB}]})
    game(batch, name="count", tasks={0: 10**30})
    expected = {
        "large": "larger than the limit of 4 MiB",
        "deep": "nests too deeply",
        "deep config": "nests too deeply",
        "seats": "length <= 64",
        "position": "outside the limit of 0 to 63",
        "name": "length <= 200",
        "count": "<= 1000000",
    }
    record, warnings = capped_batch(work, batch)
    assert causes(record) == dict.fromkeys(expected, "unreadable")
    assert {name: words for name, words in expected.items() if words in warnings[name]} == expected


def test_events_or_metrics_past_a_limit_are_left_out_with_the_cause(work, tmp_path):
    batch = tmp_path / "in"
    os.truncate(save_rows(game(batch, name="large"), []) / "events.jsonl", limits.EVENTS_BYTES + 1)
    os.truncate(save_rows(game(batch, name="line"), []) / "events.jsonl", limits.EVENTS_BYTES)
    (game(batch, name="deep") / "events.jsonl").write_text(f'{{"ts": 1, "key": "kill", "x": {DEEP}}}\n')
    save_rows(game(batch, name="meetings"), whole_game(*meeting(200, {}) * (limits.GAME_EVENTS + 1)))
    save_rows(game(batch, name="seat"), [row(1, "player_joined", 10**9)])
    (game(batch, name="deep metrics") / "metrics.json").write_text(DEEP)
    (game(batch, name="many metrics") / "metrics.json").write_text(json.dumps({n: [] for n in range(200_000)}))
    expected = {
        "large": "limit of 512 MiB",
        "line": "line past the limit of 1 MiB",
        "deep": "nests too deeply",
        "meetings": "limit of 5,000 tasks, votes and meetings",
        "seat": "<= 63",
        "deep metrics": "nests too deeply",
        "many metrics": "limit of 200 metrics",
    }
    record, warnings = capped_batch(work, batch)
    assert (record["episodes"]["clean"], record["episodes"]["timelines"]) == (len(expected), 0)
    assert {name: words for name, words in expected.items() if words in warnings[name]} == expected


def test_a_game_at_the_limit_of_seats_is_read(work, tmp_path):
    folder = game(tmp_path, policies=[f"p{slot % 4}:v1" for slot in range(limits.SEATS)])
    assert work.report("batch", save_rows(folder, whole_game()))["episodes"]["timelines"] == 1


def test_too_many_episodes_are_refused(work, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "EPISODES", 2)
    games(tmp_path / "in", 3)
    assert "more than the limit of 2 episodes" in work.run("episode", tmp_path / "in", status=2).err


def test_the_manual_lists_every_limit():
    manual = (PROJECT / "docs/inputs.md").read_text(encoding="utf-8")
    listed = re.findall(r"^\| `([A-Z_]+)` \| ([\d,]+)( [KM]iB)? \|", manual, re.MULTILINE)
    units = {"": 1, " KiB": 1024, " MiB": limits.MIB}
    values = {name: int(number.replace(",", "")) * units[unit] for name, number, unit in listed}
    assert values == {name: value for name, value in vars(limits).items() if name.isupper() and name != "MIB"}
