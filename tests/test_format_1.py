"""Records and reasons as users stored them in format 1."""

import json
from itertools import accumulate

import pytest

from generator.archive.records.storage import load_tables
from generator.model.rows import ChatRow, StayRow
from tests.support.recordings import truths
from tests.support.stored import changed_files, lost_addresses, open_fixture, stored_record, within

PUBLIC_KEYS = {
    "batch": ["kind", "name", "subject", "episodes", "policies", "matchups"],
    "ab": ["kind", "name", "baseline", "candidate", "target", "decision", "warnings"],
}
PUBLIC_IN_LISTS = {
    "flagged": ["episode_dir", "episode_id", "flags", "draft", "viewer_url"],
    "deltas": ["metric", "role", "base", "cand", "n_base", "n_cand", "ci", "p_raw", "p", "effect", "verdict"],
}


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return open_fixture("format-1", tmp_path_factory.mktemp("format-1"))


@pytest.mark.parametrize("name", ["batch", "ab"])
def test_its_public_keys_keep_their_values(archive, name):
    old, new = stored_record("format-1", name), json.loads(archive.run("show", name, "--json", "-").out)
    assert [key for key in PUBLIC_KEYS[name] if not within(old[key], new[key])] == []
    for key in PUBLIC_IN_LISTS.keys() & old.keys():
        assert within([{field: item[field] for field in PUBLIC_IN_LISTS[key]} for item in old[key]], new[key])


@pytest.mark.parametrize("name", ["batch", "ab"])
def test_its_episodes_and_seats_are_in_the_tables(archive, name):
    old = stored_record("format-1", name)
    sql = "SELECT episode_dir, episode, cause, epoch(created) FROM episodes"
    assert [list(row.values()) for row in archive.query(sql, "--report", name)] == [
        [row[0], row[1], row[4], row[5]] for row in old["rows"]
    ]
    sql = "SELECT policy, role, won, score, tasks, kills, player_votes, skips, missed_votes FROM seats"
    assert [list(row.values()) for row in archive.query(sql, "--report", name)] == [
        [old["names"][policy], {"c": "crew", "i": "imposter"}[role], won == "1", *counts]
        for row in old["rows"]
        if row[4] is None
        for policy, role, won, *counts in zip(*row[9:18], strict=True)
    ]


def test_its_timelines_are_whole_and_what_it_did_not_store_is_null(archive):
    name = "batch"
    old, tables = stored_record("format-1", name), load_tables(archive.root / "content" / "records" / "batch.json")
    clean = {row[1] for row in old["rows"] if row[4] is None}
    timelines = {episode: kept["timeline"] for episode, kept in old["timelines"].items() if episode in clean}
    seats = archive.query("SELECT episode, slot, fate, stall_ticks FROM seats", "--report", name)
    assert len(timelines) > 1
    for seat in seats:
        kept = timelines.get(seat["episode"])
        assert (seat["fate"], seat["stall_ticks"]) == (kept and kept["seats"][seat["slot"]]["fate"], None)
    for episode, kept in timelines.items():
        mine = f"WHERE episode = '{episode}'"
        votes = archive.query(f"SELECT voter_slot, coalesce(target_slot::TEXT, kind) FROM votes {mine}")
        assert [list(vote.values()) for vote in votes] == [
            [voter, str(vote)] for meeting in kept.get("meetings", []) for voter, vote in meeting["votes"]
        ]
        tasks = [row["tick"] for row in archive.query(f"SELECT tick FROM tasks {mine}")]
        assert tasks == [tick for seat in kept["seats"] for tick in seat.get("tasks", [])]
        [stored] = [number for number, row in enumerate(tables.episodes) if row.identity == episode]
        chat = [[message.slot, message.text] for message in tables.rows("chats", ChatRow, stored)]
        assert chat == [message for meeting in kept.get("meetings", []) for message in meeting.get("chat", [])]
        for stay in tables.rows("stays", StayRow, stored):
            track = kept["seats"][stay.slot]["track"]
            entered = [
                room for tick, room in zip(accumulate(track[::2]), track[1::2], strict=True) if tick <= stay.tick
            ]
            assert stay.room == [*kept["rooms"], None][entered[-1]]
    assert min(len(tables.column(table, "slot")) for table in ("chats", "stays")) > 0


def test_its_pages_keep_their_addresses_and_reading_rewrites_nothing(archive):
    assert lost_addresses("format-1", archive) == []
    assert changed_files("format-1", archive) == []


def test_its_reports_render_with_their_reasons_and_timelines(archive, recordings):
    games = [truth for truth in list(truths(recordings, "league").values())[:12] if "timeout" not in truth["ended_by"]]
    crew = [s["won"] for truth in games for s in truth["seats"] if (s["policy"], s["role"]) == ("crewborg:v70", "crew")]
    batch = {"kind": "batch", "name": "batch"}
    assert "# A batch stored in format 1" in archive.page(batch)
    assert f"won {sum(crew)} of {len(crew)} " in archive.page(batch)
    episode = archive.page(batch, "20260810T0650_1027c4d1")
    assert "The crew fell one task short." in episode
    assert "in Med Bay at 6:05" in episode
    run = archive.page({"kind": "ab", "name": "ab"})
    assert "Run more games first." in run
    assert "Kills <strong>rose</strong>." in run


def test_its_kills_are_where_the_events_put_them(archive, work, recordings):
    work.run("batch", recordings / "league")
    sql = "SELECT episode, tick, killer_slot, victim_slot, room FROM kills"
    kills, from_events = archive.query(sql, "--report", "batch"), work.query(sql)
    assert any(kill["room"] is None for kill in kills)
    assert [kill for kill in kills if kill not in from_events] == []


def test_a_batch_that_had_events_is_analysed_again_only_with_its_folders_or_with_replace(tmp_path, recordings):
    work, old = open_fixture("format-1", tmp_path), stored_record("format-1", "batch")
    with_events = old["episodes"]["timelines"]
    assert len(old["timelines"]) < with_events  # only the episodes with pages kept theirs
    refusal = work.run("batch", "--name", "batch", status=2).err
    assert f"the events of {with_events} episodes" in refusal
    assert "Give its folders of episodes too, or add --replace" in refusal
    assert changed_files("format-1", work) == []

    folders = [recordings / "league" / row[0] for row in old["rows"]]
    assert work.report("batch", *folders, "--name", "batch")["episodes"]["timelines"] == with_events
    alone = open_fixture("format-1", tmp_path / "other").report("batch", "--name", "batch", "--replace")["episodes"]
    assert (alone["clean"], alone["timelines"]) == (old["episodes"]["clean"], 0)
