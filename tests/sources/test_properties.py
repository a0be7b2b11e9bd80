"""Whatever a file holds, the readers give a sound value or a message."""

import contextlib
import json

import msgspec
from hypothesis import assume, given
from hypothesis import strategies as st

from generator.errors import BadFile
from generator.model.episode import Episode
from generator.model.tabulating import tabulate
from generator.rendering.templates import Templates
from generator.reports.episode import fact_sheet
from generator.reports.episode.game import Game
from generator.sources.folders.episode_json import Request
from generator.sources.loading import load
from generator.sources.replays.events import read_events
from tests.sources.helpers import LOST_AS_CREW, edit, row, save_rows, whole_game
from tests.support.games import game

SCALARS = st.none() | st.booleans() | st.integers(-2, 70) | st.integers() | st.floats() | st.text(max_size=5)
KEYS = st.sampled_from(["position", "policy", "name", "policy_name", "agents", "agent_id", "maxGames", "scores"])
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3))
COLUMNS = st.lists(st.none() | st.integers(0, 9), min_size=8, max_size=8) | VALUES
RESULT_KEYS = ["scores", "names", "win", "imposter", "crew", "tasks", "kills", "connect_timeout"]

SLOTS = st.integers(0, 7)
KINDS = "phase kill body died vote_called_body vote_cast chat score entered_room left_room completed_task"
ROWS = st.builds(
    row,
    st.integers(0, 10_000),
    st.sampled_from(KINDS.split()),
    SLOTS,
    phase=st.sampled_from(["Playing", "MeetingCall", "Voting", "VoteResult", "GameOver", "Lobby"]),
    victim_slot=SLOTS,
    target_slot=st.none() | SLOTS,
    body_owner_slot=st.none() | SLOTS,
    room=st.sampled_from(["Bridge", "", None]),
    amount=st.integers(-10, 100),
)
TERMINAL = Templates(None, terminal=True)


@given(
    st.dictionaries(st.sampled_from(Request.__struct_fields__), VALUES, max_size=2),
    st.dictionaries(st.sampled_from(RESULT_KEYS), COLUMNS, max_size=2),
)
def test_any_values_give_one_episode_that_is_sound_or_explained(tmp_path_factory, request_keys, result_keys):
    folder = game(tmp_path_factory.mktemp("in"))
    edit(folder / "episode.json", **request_keys)
    edit(folder / "results.json", **result_keys)
    loaded = load([folder], True, None)
    [episode] = loaded.episodes
    assert episode.cause != "unreadable" or loaded.warnings
    assert episode.cause or (set(episode.roles) == {"c", "i"} and len(episode.policies) == len(episode.wins) == 8)
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(episode), type=Episode) == episode


@given(st.lists(ROWS, max_size=25))
def test_rows_in_any_order_give_a_timeline_that_can_be_told(tmp_path_factory, rows):
    folder = save_rows(game(tmp_path_factory.mktemp("in")), whole_game(*rows))
    [episode] = load([folder], True, None).episodes
    told = Game(tabulate([episode]), 0, [])
    assume(told.tables.episodes[0].timeline)  # a seat that is killed twice makes the events disagree with the results
    assert fact_sheet.as_text(told, TERMINAL, source=episode.source, report=None, has_expander=False)
    for seat in json.loads(fact_sheet.as_json(told))["seats"]:
        assert (seat["fate"] == "killed") == (seat["killer_slot"] is not None)
        assert seat["features"]["ticks_alive"] >= 0
        assert all(count is None or count >= 0 for name, count in seat["features"].items() if name.endswith("ticks"))


@given(data=st.data())
def test_a_file_cut_anywhere_is_never_complete_and_invents_no_death(tmp_path_factory, recordings, data):
    whole = recordings / LOST_AS_CREW / "events.jsonl"
    content = whole.read_bytes().rstrip()
    cut = tmp_path_factory.mktemp("in") / "events.jsonl"
    cut.write_bytes(content[: data.draw(st.integers(content.index(b"\n"), len(content) - 1))])
    events = read_events(str(cut))
    assert not events.complete
    assert {(seat.death_tick, seat.slot) for seat in events.seats if seat.fate == "killed"} <= {
        (8763, 3),
        (8923, 4),
        (17326, 1),
        (18514, 6),
    }


@given(
    st.lists(st.binary(max_size=6) | st.sampled_from([b"\n", b"{", b'{"ts":1,"key":"kill"}', b'{"ts":1,"key":"x"}']))
)
def test_any_bytes_give_events_or_a_message(tmp_path_factory, parts):
    path = tmp_path_factory.mktemp("in") / "events.jsonl"
    path.write_bytes(b"".join(parts))
    with contextlib.suppress(BadFile):
        assert not read_events(str(path)).complete
