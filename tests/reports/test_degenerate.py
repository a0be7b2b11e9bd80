"""Odd but valid input gives a report: no traceback, no numpy warning, and no NaN in a record or page."""

import json
import re

import pytest

from tests.reports.cases import NEW, OLD, delta, play
from tests.support.games import RIVALS, dead_game, game

COLUMNS = ("win", "tasks", "kills", "vote_players", "vote_skip", "vote_timeout")
TABLES = {
    "one episode": {"times": 1},
    "self-play": {"held": 8, "rivals": []},
    "two seats": {"rivals": RIVALS[:1], "imposters": (1,)},
    "64 seats": {"rivals": [f"bot{number}:v1" for number in range(63)], "imposters": range(50, 64)},
    "only draws": {"winner": None},
    "only roles": {"results": dict.fromkeys(COLUMNS, ...), "request": {"game_config": ..., "created_at": ...}},
    "all null": {"results": {key: [None] * 8 for key in (*COLUMNS, "scores")}},
    "some null": {"results": {key: [0, None] * 4 for key in COLUMNS} | {"vote_timeout": [1, None] * 4}},
    "no wins": {"results": {"win": ..., "scores": [-40, *[108] * 7], "vote_timeout": [1] * 8, "vote_skip": ...}},
    "huge scores": {"results": {"scores": [1e12, -1e12] * 4}},
}


def lay(into, policy, times=11, held=1, rivals=RIVALS, **options):
    for number in range(times):
        usual = {"winner": "crew" if number % 2 else "imposter", "imposters": (6, 7) if number % 11 else (0, 1)}
        game(into, policies=(*[policy] * held, *rivals), **usual | options)


def assert_sound(work, record):
    pages = [path.read_text() for path in work.folder(record).glob("*.md")]
    assert not re.findall(r".{0,40}\b(?:nan|NaN|inf|(?<=\w )None)\b.{0,20}", "\n".join([json.dumps(record), *pages]))
    work.run("check")  # a NaN is stored as a null, which no longer loads as a number


@pytest.mark.parametrize("table", TABLES)
def test_odd_tables(work, base, cand, table):
    lay(base, OLD, **TABLES[table])
    lay(cand, NEW, **TABLES[table])
    assert_sound(work, work.report("batch", base, "--max-pages", 2))
    record = work.report("ab", base, cand, "--target", "score_mean")
    assert record["decision"] in ("noise", "insufficient")
    assert_sound(work, record)


@pytest.mark.parametrize(("clean", "decision"), [(12, "worse"), (0, "insufficient")])
def test_an_arm_that_only_crashed(work, base, cand, clean, decision):
    play(base, clean, 0)
    dead_game(base, 0)
    for _ in range(12):
        dead_game(cand, 0, policies=(NEW, *RIVALS))
    record = work.report("ab", base, cand)
    assert (record["decision"], delta(record, "ops_fail_rate", "all")["cand"]) == (decision, 1)
    assert_sound(work, record)


def test_a_subject_that_only_crashed(work, batch):
    play(batch, 2, 0, policy="other:v1")
    dead_game(batch, 0)
    record = work.report("batch", batch)
    assert f"{OLD} played in no clean episode." in work.page(record)
    assert_sound(work, record)


def test_all_the_odd_recordings_at_once(work, recordings):
    folders = [recordings / name for name in ("faults", "faults-reward", "scenarios", "live-server")]
    record = work.report("batch", *folders, "--max-pages", 5)
    assert record["episodes"]["clean"] == 16 + 3 + 15 + 2
    assert_sound(work, record)
