"""The traps in the expander's rows, and the size of what is kept."""

import json
import tracemalloc

import pytest

from generator import limits
from generator.sources.replays.events import read_events
from tests.sources.helpers import LOST_AS_CREW, case, copy, facts, meeting, read_rows, row, save_rows, whole_game
from tests.support.games import SUBJECT, game
from tests.support.recordings import truths

MISSED_A_VOTE = {"vote_timeout": [1] + [0] * 7}
"""Results that flag the subject, so that the episode gets a page and its timeline is stored."""


def test_rows_after_the_game_over_tick_are_ignored(work, tmp_path):
    *rows, last = whole_game(*meeting(200, {}), row(9000, "score", 0, amount=100, reason="winning"))
    invented = [row(9001, "died", 0), row(9001, "score", 0, amount=1, reason="completing task")]
    told = facts(work, save_rows(game(tmp_path), [*rows, *invented, row(9072, "phase", phase="Lobby"), last]))
    seat = told["seats"][0]
    assert (told["complete"], seat["fate"], seat["score_breakdown"]) == (True, "survived", {"winning": 100})


def test_an_ejection_that_ends_the_game_follows_the_game_over_row(work, tmp_path):
    *rows, last = whole_game(*meeting(8996, dict.fromkeys(range(8), 7))[:-1])
    told = facts(work, save_rows(game(tmp_path), [*rows, row(9000, "died", 7, phase="GameOver"), last]))
    assert (told["meetings"][0]["ejected_slot"], told["seats"][7]["fate"]) == (7, "ejected")


def test_only_the_living_miss_a_vote(work, tmp_path):
    killed = row(120, "entered_room", 1, room="Bridge"), row(150, "kill", 7, victim_slot=1)
    rows = whole_game(*killed, *meeting(200, {0: 0}))
    told = facts(work, save_rows(game(tmp_path), rows))
    assert told["meetings"][0]["votes"] == {"0": 0} | dict.fromkeys("234567", "timeout")
    assert [told["seats"][1][key] for key in ("fate", "killer_slot", "room")] == ["killed", 7, "Bridge"]


def test_without_a_manifest_roles_do_not_come_from_the_lobby(work, recordings):
    key, truth = next(iter(truths(recordings, "league-reward").items()))
    folder = copy(recordings / "league-reward" / key, work.root)
    (folder / "results.json").unlink()
    assert "player_manifest" not in (folder / "events.jsonl").read_text()
    assert [seat["role"] for seat in facts(work, folder)["seats"]] == [seat["role"] for seat in truth["seats"]]


def test_a_game_that_never_began_has_no_roles_or_survivors(work, recordings):
    told = facts(work, case(recordings, "connect_timeout_one")[0])
    assert {(seat["role"], seat["fate"], seat["features"]) for seat in told["seats"]} == {(None, "unknown", None)}


def test_only_complete_timelines_enter_statistics(work, tmp_path):
    killed = row(150, "kill", 7, victim_slot=0)
    save_rows(game(tmp_path / "in"), whole_game())
    save_rows(game(tmp_path / "in"), whole_game(killed))
    save_rows(game(tmp_path / "in"), whole_game(killed)[:2])
    game(tmp_path / "in")
    record = work.report("batch", tmp_path / "in")
    assert record["policies"][SUBJECT]["crew"]["metrics"]["killed_rate"]["value"] == 1 / 2
    assert [record["episodes"][key] for key in ("clean", "timelines", "partial_timelines")] == [4, 2, 1]


def test_a_partial_timeline_knows_deaths_but_no_survivors(work, tmp_path):
    rows = [*whole_game(row(150, "kill", 7, victim_slot=0))[:2], *meeting(200, {1: 7})[:3]]
    told = facts(work, save_rows(game(tmp_path), rows))
    assert [seat["fate"] for seat in told["seats"]] == ["killed"] + ["unknown"] * 7
    assert told["meetings"][0]["votes"] == {"1": 7}
    assert "The events stop before its outcome" in work.last.out


@pytest.mark.parametrize(
    "extra",
    [
        row(200, "player_state", 0, room=None, x=5),
        row(200, "vent_used", 0, room=3, target_slot=-1, width="wide"),
        {"ts": 200.5, "key": "note", "value": "text"},
    ],
)
def test_rows_of_other_kinds_change_nothing(work, tmp_path, extra):
    folder = game(tmp_path)
    assert facts(work, save_rows(folder, whole_game(extra))) == facts(work, save_rows(folder, whole_game()))


def test_a_second_run_appended_to_the_file_counts_nothing_twice(work, tmp_path, recordings):
    folder = copy(recordings / LOST_AS_CREW, tmp_path)
    assert facts(work, save_rows(folder, read_rows(folder) * 2)) == facts(work, recordings / LOST_AS_CREW)


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("tick 1\n  phase Playing\n", "events.jsonl:1: is not a row of `expand_replay --format jsonl`"),
        ("", "has no events"),
        (json.dumps(row(1, "kill", 7, victim_slot=9)), "names seat 9, but the episode has 8 seats"),
        (json.dumps(row(1, "player_manifest", 0, role="imposter")), "not this game's"),
    ],
)
def test_unusable_events_cost_only_the_timeline(work, tmp_path, content, problem):
    (game(tmp_path / "in", results=MISSED_A_VOTE) / "events.jsonl").write_text(content)
    record = work.report("batch", tmp_path / "in")
    assert (record["episodes"]["clean"], record["episodes"]["timelines"]) == (1, 0)
    assert work.last.err.count(problem) == 1


def test_memory_does_not_grow_with_the_event_file(tmp_path):
    def peak(count):
        kinds = "revived", "chat", "score", "player_state"
        rows = (row(300 + n, kinds[n % 4], 0, room=f"r{n}", text="x" * 200, reason=f"r{n}") for n in range(count))
        path = save_rows(tmp_path, whole_game(*meeting(200, {}), *rows, end=10**6)) / "events.jsonl"
        tracemalloc.start()
        try:
            assert read_events(str(path)).complete
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(40_000) < peak(4_000) + limits.MIB // 4


def test_a_game_with_too_many_moves_gets_no_timeline(work, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "GAME_MOVES", 100)
    rows = [row(200 + n, "entered_room", 0, room=f"Room {n % 2}") for n in range(101)]
    assert not facts(work, save_rows(game(tmp_path), whole_game(*rows)))["complete"]
    assert "more than the limit of 100 moves" in work.last.err


def test_a_long_game_keeps_every_move_vote_and_message(work, tmp_path):
    rows = [row(200 + n, "entered_room", n % 8, room=f"Room {n % 13}") for n in range(20_000)]
    for number in range(30):
        rows += meeting(30_000 + 10 * number, dict.fromkeys(range(8), 7), [(1, "é" * 300)] * 6)
    save_rows(game(tmp_path / "in", results=MISSED_A_VOTE), whole_game(*rows, end=40_000))
    work.run("batch", tmp_path / "in")
    moves = "SELECT count(*) FROM stays WHERE tick BETWEEN 200 AND 29000"
    counted = f"SELECT ({moves}) AS moves, (SELECT count(*) FROM votes) AS votes, (SELECT count(*) FROM chats) AS chats"
    assert work.query(counted) == [{"moves": 20_000, "votes": 240, "chats": 180}]


def test_recorded_timelines_share_one_map(work, recordings):
    record = work.report("batch", recordings / "faults")
    assert len(record["game_maps"]) == 1
