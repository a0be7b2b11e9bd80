"""Each seat's counts and moments: against the engine's own counters, and on games small enough for arithmetic."""

from collections import Counter
from statistics import mean, stdev

import pytest

from generator.model.counts import Moment
from generator.sources.loading import load
from generator.sources.replays.counting import with_counts
from generator.sources.replays.events import read_events
from tests.sources.helpers import SETS, meeting, row, save_rows, whole_game
from tests.support.games import game
from tests.support.recordings import planted_truth, truths

SHOWS_AS = {
    "case-11": ("i", "passed_up_ticks", "ticks_alive", +1),
    "case-05": ("i", "witnessed_kills", "room_kills", +1),
    "case-12": ("i", "linger_ticks", "room_kills", +1),
    "case-04": ("i", "lone_crew_ticks", "ticks_alive", -1),
    "case-02": ("c", "ghost_tasks", "tasks_left_at_death", -1),
    "case-01": ("c", "stall_ticks", "ticks_alive", +1),
    "case-13": ("c", "wrong_votes", "meetings_alive", +1),
    "case-06": ("c", "bodies_reported", "bodies_seen", -1),
    "case-08": ("c", "timed_out_votes", "meetings_alive", +1),
}
"""Each planted fault's role, the ratio of counts that it moves, and which way."""
ENDINGS = {"tasks_done", "imposters_ejected", "imposter_parity", "time_limit"}


@pytest.fixture(scope="module")
def planted_sets(planted):
    return {folder.name: load([folder], True, None).episodes for folder in planted.glob("[cs]*-*")}


def counted(episode):
    events = read_events(episode.source.events, episode)
    return with_counts(events.timeline, events.rules)


def test_the_subjects_counts_are_the_engines(planted, planted_sets):
    assert len(planted_sets) == 18
    for name, episodes in planted_sets.items():
        true_games = planted_truth(planted, name)["episodes"]
        assert len(episodes) == len(true_games)
        for episode in episodes:
            truth, counts = true_games[episode.source.name], counted(episode).counts[0]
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
            assert counted(episode).ended_by == {"tasks": "tasks_done"}.get(truth["ended_by"], truth["ended_by"])


@pytest.mark.parametrize("name", SETS)
def test_endings_are_the_true_ones(recordings, name):
    true_games = truths(recordings, name)
    for episode in load([recordings / name], True, None).episodes:
        truth = true_games[episode.source.name]
        if episode.cause != "several_games":  # its events are of the first game, and its truth of the last
            told = truth["ended_by"] in ENDINGS and truth["expand_exit_status"] == 0
            assert counted(episode).ended_by == (truth["ended_by"] if told else None)


def gap_to_teammates(episodes, role, numerator, denominator):
    """The subject's ratio less its teammates', in standard errors."""
    sides = [[], []]
    for episode in episodes:
        for slot, counts in enumerate(counted(episode).counts):
            if episode.roles[slot] == episode.roles[0] == role:
                sides[slot > 0].append((getattr(counts, numerator), getattr(counts, denominator)))
    ratios, variance = [], 0
    for seats in sides:
        ratios.append(sum(top for top, _ in seats) / sum(bottom for _, bottom in seats))
        spread = stdev(top - ratios[-1] * bottom for top, bottom in seats) / mean(bottom for _, bottom in seats)
        variance += spread**2 / len(seats)
    return (ratios[0] - ratios[1]) / variance**0.5


@pytest.mark.parametrize("name", SHOWS_AS)
def test_a_planted_fault_stands_out_only_where_it_was_planted(planted_sets, name):
    *ratio, direction = SHOWS_AS[name]
    assert direction * gap_to_teammates(planted_sets[name], *ratio) > 3
    for faultless in ("case-03", "case-07", "case-10"):
        assert direction * gap_to_teammates(planted_sets[faultless], *ratio) < 3


def test_stalls_name_the_room_where_the_subject_gets_stuck(planted_sets):
    ticks = Counter()
    for episode in planted_sets["case-01"]:
        for moment in counted(episode).moments:
            ticks[moment.room] += moment.ticks if (moment.slot, moment.kind) == (0, "stall") else 0
    assert ticks["Storage Deck"] > ticks.total() / 2


def timeline_of(tmp_path, *rows, end=3000, **options):
    """Play starts at tick 100, seats 6 and 7 are the imposters, the cooldown is 500 ticks and the quota 8 tasks."""
    folder = save_rows(game(tmp_path, **options), whole_game(*sorted(rows, key=lambda each: each["ts"]), end=end))
    loaded = load([folder], True, None)
    assert loaded.warnings == []
    return counted(loaded.episodes[0])


def visit(slot, room, first, last=None):
    return [row(first, "entered_room", slot, room=room), *([row(last, "left_room", slot, room=room)] if last else [])]


def kill(tick, killer, victim):
    return row(tick, "kill", killer, victim_slot=victim)


def report(tick, caller, body):
    """A meeting that stops play for 1,000 ticks."""
    called = row(tick, "vote_called_body", caller, body_owner_slot=body)
    return [row(tick, "phase", phase="MeetingCall"), called, row(tick + 1000, "phase", phase="Playing")]


def moments(timeline, slot, kind):
    return [moment for moment in timeline.moments if (moment.slot, moment.kind) == (slot, kind)]


def test_the_cooldown_restarts_with_a_kill_and_a_report_but_not_a_button(tmp_path):
    timeline = timeline_of(tmp_path, kill(700, 7, 1), *report(1000, 0, 1), *meeting(2600, {}))
    assert moments(timeline, 7, "kill_ready") == [Moment(7, "kill_ready", 600, 100), Moment(7, "kill_ready", 2500, 496)]
    assert [counts.ready_ticks for counts in timeline.counts[5:]] == [0, 400 + 496, 100 + 496]
    assert [counts.first_kill_ticks for counts in timeline.counts[5:]] == [None, None, 600]


def test_a_chance_needs_a_ready_kill_and_exactly_one_living_crewmate_in_a_room(tmp_path):
    crew = *visit(0, "Bridge", 500, 1000), *visit(1, "Bridge", 800, 900)
    timeline = timeline_of(tmp_path, *visit(7, "Bridge", 400, 1200), *visit(6, "Bridge", 650, 700), *crew)
    assert (timeline.counts[7].lone_crew_ticks, timeline.counts[7].passed_up_ticks) == (300 + 100, 200 + 100)
    assert moments(timeline, 7, "passed_up") == [
        Moment(7, "passed_up", 600, 200, "Bridge", 0),
        Moment(7, "passed_up", 900, 100, "Bridge", 0),
    ]
    assert [timeline.counts[slot].alone_ticks for slot in (0, 2, 7)] == [0, 0, 100 + 200]


def test_witnesses_are_living_crew_and_lingering_ends_when_play_stops(tmp_path):
    present = [each for slot in (0, 1, 6, 7) for each in visit(slot, "Bridge", 200)]
    gone = row(750, "left_room", 7, room="Bridge")
    timeline = timeline_of(
        tmp_path, *present, kill(700, 7, 0), gone, kill(800, 6, 1), kill(850, 7, 2), *report(1000, 3, 1)
    )
    assert moments(timeline, 7, "witnessed") == [Moment(7, "witnessed", 700, 0, "Bridge", 1)]
    told = [(counts.witnessed_kills, counts.room_kills, counts.linger_ticks) for counts in timeline.counts[6:]]
    assert told == [(0, 1, 200), (1, 1, 50)]
    assert [counts.first_victim for counts in timeline.counts[:3]] == [1, 0, 0]


def test_a_kill_in_a_corridor_has_no_room_whatever_its_body_row_says(tmp_path):
    rows = *visit(1, "Bridge", 200, 650), *visit(0, "Bridge", 200), kill(700, 7, 1), row(700, "body", 1, room="Bridge")
    timeline = timeline_of(tmp_path, *rows)
    assert (timeline.seats[1].room, timeline.counts[0].bodies_seen) == (None, 0)


def test_a_body_is_seen_once_and_only_until_the_next_meeting(tmp_path):
    passers = *visit(2, "Bridge", 750, 780), *visit(2, "Bridge", 800, 820), *visit(3, "Bridge", 2100)
    rows = *visit(1, "Bridge", 200), *visit(4, "Bridge", 200, 700), kill(700, 7, 1), *visit(0, "Bridge", 990)
    timeline = timeline_of(tmp_path, *rows, *passers, *report(1000, 0, 1))
    assert [counts.bodies_seen for counts in timeline.counts[:5]] == [1, 0, 1, 0, 0]
    assert [counts.bodies_reported for counts in timeline.counts[:5]] == [1, 0, 0, 0, 0]
    assert moments(timeline, 2, "body_passed") == [Moment(2, "body_passed", 750, 30, "Bridge", 1)]


def test_a_stall_is_over_15_seconds_in_one_place_with_tasks_left(tmp_path):
    rows = *visit(0, "Bridge", 460, 2000), row(900, "completed_task", 0), row(1000, "completed_task", 0)
    timeline = timeline_of(tmp_path, *rows, row(2400, "completed_task", 0), tasks={0: 8})
    assert moments(timeline, 0, "stall") == [
        Moment(0, "stall", 460, 440, "Bridge"),
        Moment(0, "stall", 1000, 1000, "Bridge"),
        Moment(0, "stall", 2000, 400, None),
    ]
    assert (timeline.counts[0].stall_ticks, timeline.counts[7].stall_ticks) == (1840, 0)


def test_votes_are_judged_by_side_and_by_who_was_ejected(tmp_path):
    first = *meeting(200, {0: 7, 1: 6, 2: 3, 6: 0}), row(204, "died", 7)
    second = *meeting(400, {0: 2, 2: 2, 6: 2}), row(404, "died", 2)
    counts = timeline_of(tmp_path, *first, *second).counts
    told = [(seat.right_votes, seat.wrong_votes, seat.converted_votes, seat.misejections) for seat in counts]
    assert [told[slot] for slot in (0, 1, 2, 6)] == [(1, 1, 1, 1), (1, 0, 0, 0), (0, 2, 0, 0), (2, 0, 1, 0)]
    assert [(counts[slot].meetings_alive, counts[slot].timed_out_votes) for slot in (1, 7)] == [(2, 1), (1, 1)]


def test_what_no_file_says_is_unknown(tmp_path):
    counts = timeline_of(tmp_path, *visit(1, "Bridge", 200), kill(700, 7, 1), request={"game_config": ...}).counts
    assert (counts[7].ready_ticks, counts[7].passed_up_ticks, counts[7].lone_crew_ticks) == (None, None, 0)
    assert (counts[1].stall_ticks, counts[1].tasks_left_at_death, counts[1].ghost_tasks) == (None, None, 0)


def test_a_long_game_keeps_its_longest_moments_and_exact_counts(tmp_path):
    visits = [each for n in range(1, 1001) for each in visit(0, "Bridge", 2000 * n, 2000 * n + 24 + n)]
    timeline = timeline_of(tmp_path, *visit(7, "Bridge", 200), *visits, end=2_100_000)
    assert timeline.thinned
    assert timeline.counts[7].passed_up_ticks == sum(range(25, 1025))
    assert len(timeline.moments) == 40
    assert max(moment.ticks for moment in moments(timeline, 7, "passed_up")) == 1024
    assert moments(timeline, 6, "kill_ready")
