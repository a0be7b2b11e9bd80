"""The games that are chosen to show a metric, the moments in them, and their places on the watchlist."""

import pytest

from generator.measures.counts import moments_table
from generator.measures.examples import find_examples
from generator.measures.metrics import METRICS
from generator.measures.watchlist import watchlist
from generator.reports.evidence import Evidence
from generator.sources.loading import load
from tests.reports.cases import OLD, column, play
from tests.support.games import game
from tests.support.recordings import planted_truth, truths


def read(folder):
    return Evidence.of([load([folder], True, None).episodes])


def examples_of(evidence, metric, role, side, policy=OLD, **options):
    seats = evidence.seats
    return find_examples(evidence.columns[metric], seats.of([policy]) & seats.playing(role), side, **options)


def folders(evidence, examples):
    return [evidence.tables.episodes[example.row].dir for example in examples]


@pytest.mark.parametrize(
    ("case", "metric", "role", "side", "shows_it"),
    [
        ("case-11", "passed_up_share", "imposter", "high", lambda s: s["readyTicks"] > 800),
        (
            "case-04",
            "lone_crew_share",
            "imposter",
            "low",
            lambda s: s["loneTicks"] < s["aliveTicks"] / 10,
        ),
        ("case-13", "wrong_vote_rate", "crew", "high", lambda s: s["votesCrew"] > 1),
        ("case-02", "ghost_task_rate", "crew", "low", lambda s: s["tasksLeftAtDeath"] > s["ghostTasks"]),
        ("case-06", "report_rate", "crew", "low", lambda s: s["reports"] == 0),
        ("case-08", "missed_vote_rate", "crew", "high", lambda s: s["votesTimeout"] > 0),
    ],
)
def test_examples_are_games_in_which_the_engine_saw_the_fault(planted, case, metric, role, side, shows_it):
    evidence, truth = read(planted / case), planted_truth(planted, case)
    examples = examples_of(evidence, metric, role, side, truth["subject"])
    seats = [truth["episodes"][folder]["subject"] for folder in folders(evidence, examples)]
    assert [(e.slot, e.shown.metric, e.shown.high) for e in examples] == [(0, metric, side == "high")] * 3
    assert all(seat["role"] == role and shows_it(seat) for seat in seats)


def test_a_moment_has_the_tick_that_the_engine_gives(recordings):
    evidence, games = read(recordings / "league"), truths(recordings, "league")
    for metric in ("killed_rate", "missed_vote_rate"):
        examples = examples_of(evidence, metric, "crew", "high", par=0)
        assert examples
        for example, folder in zip(examples, folders(evidence, examples), strict=True):
            seat, meetings = games[folder]["seats"][example.slot], games[folder]["meetings"]
            missed = [m["call_tick"] for m in meetings if m["votes"].get(str(example.slot)) == "timeout"]
            assert example.tick == (seat["tick"] if metric == "killed_rate" else missed[0])


def test_a_room_brings_the_moments_in_it_first(planted):
    evidence = read(planted / "case-01")
    columns = (moments_table(evidence.seats)[name] for name in ("kind", "room", "episode", "slot", "tick"))
    stalls = [tuple(rest) for kind, *rest in zip(*columns, strict=True) if kind == "stall" and rest[0]]
    room = min({room for room, *_ in stalls}, key=[room for room, *_ in stalls].count)
    [example] = find_examples(evidence.columns["stall_share"], evidence.seats.crew, "high", room=room, most=1)
    assert (room, example.row, example.slot, example.tick) in stalls


def test_without_events_examples_are_the_extremes_beyond_par_and_have_no_tick(batch):
    for done in (1, 2, 3, 5, 8):
        game(batch, tasks={0: done}, name=f"did-{done}")
    evidence = read(batch)

    def chosen(side, **options):
        return folders(evidence, examples_of(evidence, "tasks_mean", "crew", side, **options))

    assert chosen("low") == ["did-1", "did-2", "did-3"]
    [lowest] = examples_of(evidence, "tasks_mean", "crew", "low", most=1)
    assert chosen("low", par=3, skip={lowest.row}) == ["did-2"]
    assert chosen("high", par=4) == ["did-8", "did-5"]
    assert chosen("typical", most=1) == ["did-3"]
    assert {example.tick for example in examples_of(evidence, "tasks_mean", "crew", "low")} == {None}


def test_a_game_is_an_example_once_however_many_seats_show_it(batch):
    play(batch, 2, 0, held=3, tasks={0: 5, 1: 1, 2: 2})
    assert [(e.row, e.slot) for e in examples_of(read(batch), "tasks_mean", "crew", "low")] == [(0, 1), (1, 1)]


def test_examples_get_pages_and_places_before_any_flag(batch):
    play(batch, 20, 0, results={"vote_timeout": column(1)})
    for done in (5, 4, 3):
        game(batch, tasks={0: done}, name=f"last-{done}")
    evidence = read(batch)
    examples = examples_of(evidence, "tasks_mean", "crew", "low")
    watch = watchlist(evidence.seats, evidence.seats.of([OLD]), [OLD], 4, examples)
    assert [(item.episode_dir, item.place, item.page) for item in watch.unflagged] == [
        ("last-3", 1, True),
        ("last-4", 2, True),
        ("last-5", 3, True),
    ]
    assert [item.place for item in watch.flagged if item.page] == [4]
    assert all(item.flags == ["no_vote_penalty"] for item in watch.flagged)


def test_a_declaration_names_only_measures_that_exist():
    named = {key for m in METRICS for key in (*m.high_shown_by, *m.low_shown_by, m.bears_on, m.replaces or m.key)}
    assert named <= {metric.key for metric in METRICS}
