"""Episodes go into tables, and the tables into JSON and back."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from generator.archive.records.table_json import decode_table, encode_table
from generator.measures.seats import Seats
from generator.model.tables import Tables
from generator.model.tabulating import tabulate
from generator.sources.loading import load
from tests.support.games import game, games


@given(st.lists(st.tuples(st.integers(0, 7), st.none() | st.sampled_from(["Bridge", ""]) | st.text(max_size=5))))
def test_any_column_of_text_reads_back(kills):
    columns = {
        "episode": [0] * len(kills),
        "victim_slot": [slot for slot, _ in kills],
        "room": [room for _, room in kills],
    }
    back = decode_table("kills", b"".join(encode_table(Tables([], [], {"kills": columns}), "kills")))
    assert {name: back.get(name, [None] * len(kills)) for name in columns} == columns


@pytest.mark.parametrize(("played", "most", "quota"), [(5, 2, 2), (5, 3, 4), (5, 6, 8), (1, 2, 8), (1, 9, 12)])
def test_an_unknown_quota_is_the_smallest_usual_one_that_enough_games_allow(work, tmp_path, played, most, quota):
    games(tmp_path / "in", played, tasks=dict.fromkeys(range(6), most), request={"game_config": None})
    game(tmp_path / "in", tasks={0: 12}, request={"game_config": {"tasksPerPlayer": 12}})
    work.run("batch", tmp_path / "in")
    found = work.query("SELECT DISTINCT tasks_per_player, quota FROM episodes ORDER BY ALL")
    assert found == [{"tasks_per_player": 12, "quota": 12}, {"tasks_per_player": None, "quota": quota}]


def test_rows_join_to_the_seats_that_they_name(recordings):
    """A kill in an excluded episode names no seat, because only clean episodes have them."""
    episodes = load([recordings / "league"], True, None).episodes
    episodes[::3] = [replace(episode, cause="failed_status") for episode in episodes[::3]]
    tables = tabulate(episodes)
    seats, kills = Seats(tables), tables.others["kills"]
    index_of = {seat: index for index, seat in enumerate(zip(seats.episode.tolist(), seats.slot.tolist(), strict=True))}
    for column in ("killer_slot", "victim_slot"):
        expected = [index_of.get(seat, -1) for seat in zip(kills["episode"], kills[column], strict=True)]
        assert seats.named_in("kills", column).tolist() == expected
        assert min(expected) == -1 < max(expected)


def test_a_policys_places_add_up_to_its_true_kills_and_deaths(work, recordings):
    record = json.loads(work.run("batch", recordings / "league", "--json", "-").out)
    [version] = record["versions"]
    excluded = {item["episode_dir"] for item in record["episodes"]["excluded"]}
    kills = deaths = 0
    for folder in (recordings / "league").iterdir():
        if folder.name not in excluded:
            rows = [json.loads(line) for line in (folder / "events.jsonl").read_text().splitlines()]
            names = json.loads((folder / "results.json").read_text())["names"]
            own = {slot for slot, name in enumerate(names) if name.startswith("crewborg")}
            kills += sum(row["key"] == "kill" and row["player"] in own for row in rows)
            deaths += sum(row["key"] == "kill" and row["value"]["victim_slot"] in own for row in rows)
    places = version["places"]
    assert (sum(place["kills"] for place in places), sum(place["deaths"] for place in places)) == (kills, deaths)
    assert min(kills, deaths) > 0
    assert places == sorted(places, key=lambda place: (-place["kills"] - place["deaths"], place["room"]))
