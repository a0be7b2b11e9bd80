"""Measures and findings on games that real policies played, against counts made from the raw events."""

import math
import re
from collections import Counter
from itertools import pairwise
from statistics import mean

import numpy as np
import pytest

from generator.measures.columns import measure
from generator.measures.figures import Example, Occurrence
from generator.measures.metrics import BUILT_IN, METRICS, built_in, generated_measures
from generator.measures.seats import Seats
from generator.rendering import telling
from generator.reports.evidence import Evidence
from generator.sources.loading import load
from tests.support.raw_events import RawGame


class Played:
    """A set of games, both as we measure them and as their raw rows."""

    def __init__(self, folder):
        self.evidence = Evidence.of([load([folder], True, None).episodes])
        self.games = [RawGame(folder / row.dir) for row in self.evidence.tables.episodes]

    def figure(self, key, role=None):
        seats = self.evidence.seats
        chosen = seats.playing(role) if role else seats.crew | seats.imposter
        return self.evidence.columns[key].estimate(chosen.nonzero()[0])


@pytest.fixture(scope="module")
def venting(real):
    return Played(real("bug-6"))


@pytest.fixture(scope="module")
def chatty(real):
    return Played(real("crewborg"))


def roles(game):
    return {slot: value["role"] for _, slot, value in game.of("player_manifest")}


def crew_who_saw(game, slot, tick):
    sightings = (each for each in game.sightings() if each[1] == slot and not each[2] and each[3] <= tick <= each[4])
    return {observer for observer, *_ in sightings if roles(game)[observer] == "crew"}


def ballots(game):
    """For each meeting, its votes as (tick, voter, target), with None for a skip."""
    meetings = {}
    for tick, slot, value in game.of("vote_cast"):
        meetings.setdefault(game.meeting_at(tick), []).append((tick, slot, value.get("target_slot")))
    return meetings


def test_kills_and_vents_are_in_view_when_a_crewmates_sighting_covers_them(venting):
    kills = [
        bool(crew_who_saw(game, slot, tick) - {value["victim_slot"]})
        for game in venting.games
        for tick, slot, value in game.of("kill")
    ]
    vents = [bool(crew_who_saw(game, slot, tick)) for game in venting.games for slot, tick in game.vents()]
    assert 0 < sum(kills) < len(kills)
    assert 0 < sum(vents) < len(vents)
    seen = venting.figure("seen_kill_rate", "imposter")
    assert (seen.total, seen.over) == (sum(kills), len(kills))
    assert venting.figure("seen_vents_mean", "imposter").total == sum(vents)


def test_a_body_in_view_counts_once_for_each_crewmate_who_saw_it(venting):
    seen = reported = 0
    for game in venting.games:
        pairs = {
            (slot, body) for slot, body, is_body, *_ in game.sightings() if is_body and roles(game)[slot] == "crew"
        }
        seen += len(pairs)
        reported += len(pairs & {(slot, value["body_owner_slot"]) for _, slot, value in game.of("vote_called_body")})
    found = venting.figure("seen_body_report_rate", "crew")
    assert (found.total, found.over) == (reported, seen)


def test_shares_of_time_and_speed_agree_with_the_raw_snapshots(venting):
    close, steps = [], []
    for game in venting.games:
        living = {}
        for slot, tick, x, y, alive in game.positions():
            if alive:
                living.setdefault(tick, {})[slot] = x, y
        vents = game.vents()
        for tick, places in living.items():
            for slot, place in places.items():
                close.append(any(math.dist(place, there) <= 24 for other, there in places.items() if other != slot))
                vented = any(who == slot and tick < when <= tick + 12 for who, when in vents)
                if slot in living.get(tick + 12, ()) and not vented:
                    steps.append(math.dist(place, living[tick + 12][slot]))
    assert venting.figure("close_share").value == pytest.approx(mean(close), abs=0.01)
    assert venting.figure("still_share").value == pytest.approx(steps.count(0) / len(close), abs=0.01)
    assert venting.figure("speed").value == pytest.approx(2 * mean(filter(None, steps)))


def test_the_distance_between_tasks_is_between_stations_within_a_round(venting):
    distances = [
        math.dist(before[4:], after[4:])
        for game in venting.games
        for before, after in pairwise(game.task_attempts())
        if before[0] == after[0] and game.meeting_at(before[1]) == game.meeting_at(after[1])
    ]
    assert venting.figure("task_start_distance", "crew").value == pytest.approx(mean(distances))


def test_the_measures_of_votes_agree_with_the_raw_votes(chatty):
    told = {key: [] for key in ("vote_delay_mean", "first_vote_rate", "lone_vote_rate", "following_votes_mean")}
    received = 0
    for game in chatty.games:
        for number, votes in ballots(game).items():
            for tick, slot, target in votes:
                told["vote_delay_mean"].append((tick - game.meetings[number - 1]) / 24)
                told["first_vote_rate"].append(tick == min(votes, key=lambda vote: vote[0])[0])
                if target is not None:
                    same = [when for when, voter, named in votes if named == target and voter != slot]
                    told["lone_vote_rate"].append(not same)
                    told["following_votes_mean"].append(sum(when > tick for when in same))
                    received += target != slot
    assert {key: chatty.figure(key).value for key in told} == pytest.approx({key: mean(told[key]) for key in told})
    assert chatty.figure("votes_received_mean").total == received


def test_an_ejected_imposter_counts_for_every_crewmate_of_its_game(chatty):
    caught = [any(roles(game)[slot] == "imposter" for _, slot, _ in game.of("died")) for game in chatty.games]
    assert 0 < chatty.figure("imposter_ejected_rate", "crew").value == pytest.approx(mean(caught))


def test_a_message_names_the_first_colour_in_it(chatty):
    named = Counter()
    for game in chatty.games:
        slots = {value["color"]: slot for _, slot, value in game.of("player_manifest")}
        for _, _, speaker, text in game.chats():
            words = [slots[word] for word in re.findall("[a-z]+", text.lower()) if slots.get(word, speaker) != speaker]
            named[roles(game)[words[0]] if words else None] += 1
    found = chatty.figure("chat_at_imposter_rate")
    assert (found.total, found.over) == (named["imposter"], named["imposter"] + named["crew"])
    assert found.over > 0


def test_the_grammar_makes_hundreds_of_measures_and_each_is_found_by_its_key(venting):
    rooms = venting.evidence.seats.play.rooms
    generated = generated_measures(rooms)
    assert len(generated) > 400
    assert generated.keys().isdisjoint(BUILT_IN)
    assert all(built_in(key).label == metric.label for key, metric in generated.items())
    assert (built_in("time_share_in_"), built_in("no_such_share_in_reactor")) == (None, None)


@pytest.mark.parametrize("high", [True, False])
def test_no_markup_is_left_in_any_sentence_and_a_name_is_never_taken_for_markup(high):
    room, name = "[a|b] {other} <c|d>", "{where} [e|f]"
    for metric in (*METRICS, *generated_measures([room]).values()):
        key, info, value = metric.key, metric.info, 0.5 * high
        sentences = (
            metric.label,
            telling.figure(key, info, value),
            telling.field_figure(key, info, value),
            telling.change(key, info, high),
            telling.in_game(Example(key, 0, 0, value, per=2), info),
            telling.at_moment(Occurrence(key, 1, 48, value, high, room, 1), {key: info}, lambda _: name, "killed"),
        )
        for sentence in sentences:
            assert re.fullmatch(r"[^\[\]{}<>|]+", sentence.replace(room, "R").replace(name, "N")), sentence
            assert "  " not in sentence
        assert metric.room is None or room in sentences[1]


def test_a_game_gives_the_same_values_alone_as_in_its_batch(venting, chatty):
    """A page measures a few games by themselves, and in one game many kinds of act never happen."""
    for played, number in ((venting, 0), (venting, 1), (chatty, 2), (chatty, 3)):
        seats, columns = played.evidence.seats, played.evidence.columns
        alone = measure(Seats(seats.tables, [number]))
        for key in (*BUILT_IN, *generated_measures(seats.play.rooms)):
            in_batch = columns[key].values((seats.episode == number).nonzero()[0])[1]
            assert alone[key].values(np.arange(8))[1] == pytest.approx(in_batch), key


def test_every_measure_of_turning_back_gets_the_map_of_routes():
    turns = [metric for key, metric in generated_measures([]).items() if key.startswith("turn_")]
    assert len(turns) > 10
    assert all(metric.about_place for metric in turns)
