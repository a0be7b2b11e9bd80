"""The tables that come from events and snapshots hold what the raw events say, with the folders gone."""

import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from generator.model.number_table import NumberTable
from tests.sources.helpers import meeting, read_rows, row, save_rows, whole_game, write_rows
from tests.support.cli import Workplace
from tests.support.games import game
from tests.support.raw_events import QUERIES, RawGame, queried


@pytest.fixture(scope="module")
def stored(real, recordings, tmp_path_factory):
    """An archive made from folders that are then deleted, and each folder's raw game."""
    root = tmp_path_factory.mktemp("stored")
    sets = {real("bug-2"): 3, real("bug-6"): 6, real("live"): 2, recordings / "ab-base": 4}
    folders = [folder for source, most in sets.items() for folder in sorted(source.glob("*/"))[:most]]
    for folder in folders:
        shutil.copytree(folder, root / "in" / folder.name)
    work = Workplace(root / "archive")
    work.run("batch", root / "in", "--max-pages", 0)
    shutil.rmtree(root / "in")
    return work, {folder.name: RawGame(folder) for folder in folders}


@pytest.mark.parametrize("table", QUERIES)
def test_a_table_equals_the_raw_events(stored, table):
    work, raw_games = stored
    expected = {name: rows for name, raw in raw_games.items() if (rows := getattr(raw, table)())}
    assert len(expected) >= 2
    assert queried(work, table) == expected


def test_a_kill_is_where_its_body_lay(stored):
    work, raw_games = stored
    sql = "SELECT episode_dir, victim_slot, tick, x, y FROM kills JOIN episodes USING (episode)"
    bodies = {(name, *body) for name, raw in raw_games.items() for body in raw.bodies()}
    assert len(bodies) > 10
    assert bodies <= {tuple(kill.values()) for kill in work.query(sql)}


def test_ready_time_agrees_with_the_snapshots_own_cooldowns(stored):
    work, raw_games = stored
    sql = "SELECT episode_dir, slot, ready_ticks FROM seats JOIN episodes USING (episode) WHERE role = 'imposter'"
    seats = [seat for seat in work.query(sql) if raw_games[seat["episode_dir"]].states]
    assert len(seats) == 22
    for seat in seats:
        expected, stretches = raw_games[seat["episode_dir"]].ready_ticks(seat["slot"])
        assert abs(seat["ready_ticks"] - expected) <= stretches


def with_coarser_snapshots(folder, into, every):
    """The events as the expander would have written them at this interval, which is a multiple of 12."""
    shutil.copytree(folder, into)
    rows = read_rows(folder)
    rows[0]["value"]["snapshot_every_ticks"] = every
    eventful = {each["ts"] for each in rows if not each["key"].endswith(("_state", "_interval"))}
    kept = [
        each for each in rows if not each["key"].endswith("_state") or each["ts"] in eventful or not each["ts"] % every
    ]
    return write_rows(into, kept)


def test_coarser_snapshots_give_evenly_spaced_positions_and_the_same_vents(work, real, tmp_path):
    raw_games = {}
    for folder in sorted(real("bug-6").iterdir())[:6]:
        raw_games[folder.name] = RawGame(folder)
        with_coarser_snapshots(folder, tmp_path / "in" / folder.name, 48)
    work.run("batch", tmp_path / "in", "--max-pages", 0)
    assert work.query("SELECT DISTINCT position_ticks FROM episodes") == [{"position_ticks": 48}]
    assert queried(work, "positions") == {name: raw.positions(48) for name, raw in raw_games.items()}
    assert queried(work, "vents") == {name: raw.vents() for name, raw in raw_games.items() if raw.vents()}


def state(tick, slot, **values):
    return row(tick, "player_state", slot, **{"phase": "Playing", "alive": True, "x": tick, "y": 5} | values)


def table_of(work, tmp_path, sql, *rows):
    work.run("batch", save_rows(game(tmp_path / "in"), whole_game(*rows, end=1000)))
    return [tuple(each.values()) for each in work.query(sql)]


@pytest.mark.parametrize(("every", "ticks"), [(1, [108, 120, 132]), (5, [105, 120, 135]), (12, [108, 120, 132])])
def test_positions_are_evenly_spaced_at_any_interval(work, tmp_path, every, ticks):
    rows = [row(100, "episode_metadata", snapshot_every_ticks=every)]
    rows += [state(tick, 0) for tick in range(100, 140) if tick % every == 0 or tick == 113]
    assert table_of(work, tmp_path, "SELECT tick, x FROM positions ORDER BY 1", *rows) == [(t, t) for t in ticks]


def test_a_cooldown_that_a_meeting_paused_is_no_second_vent(work, tmp_path):
    rows = [state(108, 7), state(120, 7, vent_cooldown=25), state(132, 7, vent_cooldown=13), *meeting(133, {})]
    rows += [state(300, 7, vent_cooldown=12), state(360, 7, vent_cooldown=10)]
    assert table_of(work, tmp_path, "SELECT slot, tick FROM vents ORDER BY 2", *rows) == [(7, 115), (7, 340)]


def test_an_attempt_ends_when_it_is_done_let_go_or_cut_short(work, tmp_path):
    def start(tick, task):
        return row(tick, "started_task", 1, task=task)

    rows = [start(110, 3), start(150, 3), row(221, "completed_task", 1, task=3), start(300, 4), start(500, 5)]
    rows += [*meeting(520, {}), start(600, 6), row(610, "kill", 7, victim_slot=1), start(700, 6)]
    rows += [state(708, 1, active_task=6), state(720, 1, active_task=-1), start(990, 6)]
    sql = "SELECT tick, end_tick, completed, interrupted FROM task_attempts ORDER BY 1"
    assert table_of(work, tmp_path, sql, *rows) == [
        (110, 150, False, False),
        (150, 221, True, False),
        (300, 372, False, False),
        (500, 520, False, True),
        (600, 610, False, True),
        (700, 720, False, False),
        (990, 1000, False, True),
    ]


def test_snapshots_of_an_unknown_shape_cost_only_the_positions(work, tmp_path):
    rows = [state(108, 0), state(120, 0, x="left"), row(130, "kill", 7, victim_slot=1)]
    folder = save_rows(game(tmp_path / "in"), whole_game(*rows))
    assert "the episode goes without positions" in work.run("batch", folder).err
    assert work.query("SELECT timeline, snapshots FROM episodes") == [{"timeline": "complete", "snapshots": None}]


def test_settings_are_stored_once_and_queried_by_episode(work, tmp_path):
    for cooldown in (500, 500, 100):
        config = {"killCooldownTicks": cooldown, "closedRoster": True, "seed": 7, "apiToken": 123456}
        game(tmp_path / "in", request={"game_config": config})
    assert len(work.report("batch", tmp_path / "in")["settings"]) == 2
    found = work.query("SELECT key, value, count(*) FROM settings GROUP BY ALL ORDER BY ALL")
    expected = [("closedRoster", "true", 3), ("killCooldownTicks", "100", 1), ("killCooldownTicks", "500", 2)]
    assert [tuple(each.values()) for each in found] == expected


@given(st.lists(st.integers(-(2**31), 2**31 - 1), min_size=1))
def test_any_column_of_numbers_reads_back(numbers):
    stored = NumberTable([len(numbers)], {"tick": np.array(numbers, np.int32)}).compressed(["tick"])
    assert NumberTable.decompressed(stored, 1, ["tick"]).codes("tick").tolist() == numbers
