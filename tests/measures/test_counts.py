"""Each seat's counts and moments: against the engine's own counters, and on games small enough for arithmetic."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from generator.measures.columns import measure
from generator.measures.metrics import BUILT_IN, generated_measures
from generator.measures.seats import Seats
from generator.model.counts import Moment
from generator.model.tabulating import tabulate
from generator.reports.episode.game import Game
from generator.sources.loading import load
from tests.sources.helpers import meeting, row, save_rows, whole_game
from tests.support.games import game
from tests.support.recordings import planted_truth


@pytest.fixture(scope="module")
def planted_sets(planted):
    return {folder.name: games_in(folder) for folder in planted.glob("[cs]*-*")}


def games_in(folder):
    loaded = load([folder], True, None)
    assert loaded.warnings == []
    seats = Seats(tabulate(loaded.episodes))
    return [Game(seats.tables, number, measured_with=lambda: seats) for number in seats.clean.tolist()]


def test_the_subjects_counts_are_the_engines(planted, planted_sets):
    assert len(planted_sets) == 18
    for name, episodes in planted_sets.items():
        true_games = planted_truth(planted, name)["episodes"]
        assert len(episodes) == len(true_games)
        for episode in episodes:
            truth, counts = true_games[episode.row.dir], episode.counts[0]
            engine = truth["subject"]
            votes = [engine["votesImposter"], engine["votesCrew"]]
            assert abs(counts.ready_ticks - engine["readyTicks"]) <= 2
            assert (counts.ticks_alive, counts.lone_crew_ticks) == (engine["aliveTicks"], engine["loneTicks"])
            assert (counts.ghost_tasks, counts.tasks_left_at_death) == (
                engine["ghostTasks"],
                engine["tasksLeftAtDeath"],
            )
            assert counts.meetings_called - counts.button_calls == engine["reports"]
            assert [counts.right_votes, counts.wrong_votes] == (votes if engine["role"] == "crew" else votes[::-1])
            assert counts.timed_out_votes == engine["votesTimeout"]
            assert counts.meetings_alive == sum(votes) + engine["votesSkip"] + engine["votesTimeout"]
            assert episode.row.ended_by == {"tasks": "tasks_done"}.get(truth["ended_by"], truth["ended_by"])


def test_stalls_name_the_room_where_the_subject_gets_stuck(planted_sets):
    ticks = Counter()
    for episode in planted_sets["case-01"]:
        for moment in episode.moments:
            ticks[moment.room] += moment.ticks if (moment.slot, moment.kind) == (0, "stall") else 0
    assert ticks["Storage Deck"] > ticks.total() / 2


def played(tmp_path, *rows, end=3000, **options):
    """Play starts at tick 100, seats 6 and 7 are the imposters, the cooldown is 500 ticks and the quota 8 tasks."""
    folder = save_rows(game(tmp_path, **options), whole_game(*sorted(rows, key=lambda each: each["ts"]), end=end))
    return games_in(folder)[0]


def visit(slot, room, first, last=None):
    return [row(first, "entered_room", slot, room=room), *([row(last, "left_room", slot, room=room)] if last else [])]


def kill(tick, killer, victim):
    return row(tick, "kill", killer, victim_slot=victim)


def report(tick, caller, body):
    """A meeting that stops play for 1,000 ticks."""
    called = row(tick, "vote_called_body", caller, body_owner_slot=body)
    return [row(tick, "phase", phase="MeetingCall"), called, row(tick + 1000, "phase", phase="Playing")]


def moments(one, slot, kind):
    return [moment for moment in one.moments if (moment.slot, moment.kind) == (slot, kind)]


def test_the_cooldown_restarts_with_a_kill_and_a_report_but_not_a_button(tmp_path):
    one = played(tmp_path, kill(700, 7, 1), *report(1000, 0, 1), *meeting(2600, {}))
    assert moments(one, 7, "kill_ready") == [Moment(7, "kill_ready", 600, 100), Moment(7, "kill_ready", 2500, 496)]
    assert [counts.ready_ticks for counts in one.counts[5:]] == [0, 400 + 496, 100 + 496]
    assert [counts.first_kill_ticks for counts in one.counts[5:]] == [None, None, 600]


def test_the_button_restarts_the_cooldown_where_the_games_settings_say_so(tmp_path):
    settings = {"tasksPerPlayer": 8, "killCooldownTicks": 500, "buttonResetsKillCooldowns": True}
    one = played(tmp_path, *meeting(2000, {}), request={"game_config": settings})
    assert one.counts[7].ready_ticks == (2000 - 600) + (3000 - 2004 - 500)


def test_a_chance_needs_a_ready_kill_and_exactly_one_living_crewmate_in_a_room(tmp_path):
    crew = *visit(0, "Bridge", 500, 1000), *visit(1, "Bridge", 800, 900)
    one = played(tmp_path, *visit(7, "Bridge", 400, 1200), *visit(6, "Bridge", 650, 700), *crew)
    assert (one.counts[7].lone_crew_ticks, one.counts[7].passed_up_ticks) == (300 + 100, 200 + 100)
    assert moments(one, 7, "passed_up") == [
        Moment(7, "passed_up", 600, 200, "Bridge", 0),
        Moment(7, "passed_up", 900, 100, "Bridge", 0),
    ]
    assert [one.counts[slot].alone_ticks for slot in (0, 2, 7)] == [0, 0, 100 + 200]


def test_witnesses_are_living_crew_and_lingering_ends_when_play_stops(tmp_path):
    present = [each for slot in (0, 1, 6, 7) for each in visit(slot, "Bridge", 200)]
    gone = row(750, "left_room", 7, room="Bridge")
    one = played(tmp_path, *present, kill(700, 7, 0), gone, kill(800, 6, 1), kill(850, 7, 2), *report(1000, 3, 1))
    assert moments(one, 7, "witnessed") == [Moment(7, "witnessed", 700, 0, "Bridge", 1)]
    told = [(counts.witnessed_kills, counts.room_kills, counts.linger_ticks) for counts in one.counts[6:]]
    assert told == [(0, 1, 200), (1, 1, 50)]
    assert [counts.first_victim for counts in one.counts[:3]] == [1, 0, 0]


def test_a_kill_in_a_corridor_has_no_room_whatever_its_body_row_says(tmp_path):
    rows = *visit(1, "Bridge", 200, 650), *visit(0, "Bridge", 200), kill(700, 7, 1), row(700, "body", 1, room="Bridge")
    one = played(tmp_path, *rows)
    assert (one.kills[1].room, one.counts[0].bodies_seen) == (None, 0)


def test_a_body_is_seen_once_and_only_until_the_next_meeting(tmp_path):
    passers = *visit(2, "Bridge", 750, 780), *visit(2, "Bridge", 800, 820), *visit(3, "Bridge", 2100)
    rows = *visit(1, "Bridge", 200), *visit(4, "Bridge", 200, 700), kill(700, 7, 1), *visit(0, "Bridge", 990)
    one = played(tmp_path, *rows, *passers, *report(1000, 0, 1))
    assert [counts.bodies_seen for counts in one.counts[:5]] == [1, 0, 1, 0, 0]
    assert [counts.bodies_reported for counts in one.counts[:5]] == [1, 0, 0, 0, 0]
    assert moments(one, 2, "body_passed") == [Moment(2, "body_passed", 750, 30, "Bridge", 1)]


def test_a_stall_is_over_15_seconds_in_one_place_with_tasks_left(tmp_path):
    rows = *visit(0, "Bridge", 460, 2000), row(900, "completed_task", 0), row(1000, "completed_task", 0)
    one = played(tmp_path, *rows, row(2400, "completed_task", 0), tasks={0: 8})
    assert moments(one, 0, "stall") == [
        Moment(0, "stall", 460, 440, "Bridge"),
        Moment(0, "stall", 1000, 1000, "Bridge"),
        Moment(0, "stall", 2000, 400, None),
    ]
    assert (one.counts[0].stall_ticks, one.counts[7].stall_ticks) == (1840, 0)


def test_votes_are_judged_by_side_and_by_who_was_ejected(tmp_path):
    first = *meeting(200, {0: 7, 1: 6, 2: 3, 6: 0}), row(204, "died", 7)
    second = *meeting(400, {0: 2, 2: 2, 6: 2}), row(404, "died", 2)
    counts = played(tmp_path, *first, *second).counts
    told = [(seat.right_votes, seat.wrong_votes, seat.converted_votes, seat.misejections) for seat in counts]
    assert [told[slot] for slot in (0, 1, 2, 6)] == [(1, 1, 1, 1), (1, 0, 0, 0), (0, 2, 0, 0), (2, 0, 1, 0)]
    assert [(counts[slot].meetings_alive, counts[slot].timed_out_votes) for slot in (1, 7)] == [(2, 1), (1, 1)]


def test_what_no_file_says_is_unknown(tmp_path):
    counts = played(tmp_path, *visit(1, "Bridge", 200), kill(700, 7, 1), request={"game_config": ...}).counts
    assert (counts[7].ready_ticks, counts[7].passed_up_ticks, counts[7].lone_crew_ticks) == (None, None, 0)
    assert (counts[1].stall_ticks, counts[1].tasks_left_at_death, counts[1].ghost_tasks) == (None, None, 0)


def test_a_long_game_keeps_its_longest_moments_and_exact_counts(tmp_path):
    visits = [each for n in range(1, 1001) for each in visit(0, "Bridge", 2000 * n, 2000 * n + 24 + n)]
    one = played(tmp_path, *visit(7, "Bridge", 200), *visits, end=2_100_000)
    assert one.counts[7].passed_up_ticks == sum(range(25, 1025))
    assert len(one.moments) == 40
    assert max(moment.ticks for moment in moments(one, 7, "passed_up")) == 1024
    assert moments(one, 6, "kill_ready")


happenings = st.tuples(
    st.integers(100, 400), st.sampled_from(["enter", "leave", "start", "done", "kill", "meet"]), st.integers(0, 7)
)


@settings(max_examples=25)
@given(st.lists(happenings, max_size=12), st.integers(100, 400))
def test_every_measure_can_be_worked_out_for_any_game(tmp_path_factory, some, end):
    def rows(tick, what, slot):
        return {
            "enter": visit(slot, "Bridge", tick),
            "leave": [row(tick, "left_room", slot, room="Bridge")],
            "start": [row(tick, "started_task", slot % 6, task=1)],
            "done": [row(tick, "completed_task", slot % 6, task=1)],
            "kill": [kill(tick, 7, slot % 6)],
            "meet": meeting(tick, {slot: 7}, chat=[(slot, "red sus")]),
        }[what]

    in_play = [each for one in some for each in rows(*one) if each["ts"] <= end]
    folder = game(tmp_path_factory.mktemp("any"))
    save_rows(folder, whole_game(*sorted(in_play, key=lambda each: each["ts"]), end=end))
    columns = measure(Seats(tabulate(load([folder], True, None).episodes)))
    for key in (*BUILT_IN, *generated_measures(["Bridge"])):
        _, values = columns[key].values(np.arange(len(columns.seats)))
        assert np.isfinite(values).all()
        assert columns[key].metric.signed or key == "penalty_mean" or (values >= 0).all(), key
        assert not columns[key].metric.rate or (values <= 1).all(), key
