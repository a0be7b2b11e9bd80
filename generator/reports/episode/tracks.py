"""Where the player draws each seat over time: at its positions, or without those, in the room that it was in."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

from generator.model.rows import PositionRow
from generator.model.timeline import CORRIDORS, Point, Room, periods_of_play
from generator.reports.episode.game import Game

Track = list[tuple[int, int, int]]
"""(tick, x, y), in order. Two points on one tick are a jump, which the player never draws as a walk."""

_LONGEST_GUESS = 12
"""Ticks for which a player is taken to keep its pace after its last known position."""


def walked_tracks(game: Game, vent_places: Sequence[Point]) -> list[Track]:
    """Each seat's positions, with a jump at each vent that it used and at the end of each meeting."""
    samples: list[Track] = [[] for _ in game.seats]
    for position in game.tables.rows("positions", PositionRow, game.number):
        samples[position.slot].append((position.tick, position.x, position.y))
    rounds = periods_of_play(game.start, game.end, [(meeting.tick, meeting.end_tick) for meeting in game.meetings])
    tracks = []
    for slot, own_samples in enumerate(samples):
        track: Track = []
        for start, stop in rounds if own_samples else ():
            vents = [vent.tick for vent in game.vents if vent.slot == slot and start < vent.tick < stop]
            for first, last in pairwise([start, *vents, stop]):
                leg = [sample for sample in own_samples if first <= sample[0] < last]
                if first == start:
                    origin = own_samples[0][1:]  # every round starts where the first one did
                else:
                    after = next((sample[1:] for sample in own_samples if sample[0] >= first), track[-1][1:])
                    origin = min(vent_places, key=lambda vent: math.dist(vent, after), default=after)
                _add_leg(track, leg if leg and leg[0][0] == first else [(first, *origin), *leg], last)
        tracks.append(track)
    return tracks


def _add_leg(track: Track, leg: Track, last: int) -> None:
    """Jump to the start of an unbroken walk, follow it, and keep its final pace until the tick `last`."""
    if track and track[-1][0] != leg[0][0]:
        track.append((leg[0][0], *track[-1][1:]))
    (before, x0, y0), (tick, x, y) = leg[max(len(leg) - 2, 0)], leg[-1]
    onward = min(last - tick, _LONGEST_GUESS) / max(tick - before, 1)
    leg = [*leg, (last, round(x + (x - x0) * onward), round(y + (y - y0) * onward))]
    # A point between two equal steps adds nothing, as when a player stands or runs straight.
    steps = [(tick - tick0, x - x0, y - y0) for (tick0, x0, y0), (tick, x, y) in pairwise(leg)]
    turns = [point for point, (into, out_of) in zip(leg[1:-1], pairwise(steps), strict=True) if into != out_of]
    track += [leg[0], *turns, leg[-1]]


def room_tracks(game: Game, rooms: Mapping[str, Room]) -> list[Track]:
    """Each seat's place in each room that it entered."""
    tracks: list[Track] = [[] for _ in game.seats]
    places = {name: places_in_room(len(tracks), room) for name, room in rooms.items()}
    for stay in game.stays:
        x, y = places[stay.room or CORRIDORS][stay.slot]
        tracks[stay.slot].append((stay.tick, x, y))
    return tracks


@lru_cache(maxsize=256)  # every game has the same few rooms
def places_in_room(seats: int, room: Room) -> Sequence[Point]:
    """Each seat has a place of its own in every room, on a grid below the room's name."""
    columns = math.ceil(math.sqrt(2 * seats))
    lines = math.ceil(seats / columns)
    places = []
    for slot in range(seats):
        across, down = (slot % columns + 0.5) / columns, 0.3 + 0.7 * (slot // columns + 0.5) / lines
        places.append((round(room.x + room.width * across), round(room.y + room.height * down)))
    return places


def place_at(track: Track, tick: int) -> Point | None:
    """Where a walked track is on a tick, before any jump on that tick. None for an empty track."""
    for (before, x0, y0), (after, x1, y1) in pairwise(track):
        if after >= tick:
            share = max(tick - before, 0) / max(after - before, 1)
            return round(x0 + (x1 - x0) * share), round(y0 + (y1 - y0) * share)
    return track[-1][1:] if track else None


def as_steps(track: Track) -> list[int]:
    """A track as the differences from each point to the next, which compress to a third of the size."""
    steps: list[int] = []
    for (tick0, x0, y0), (tick, x, y) in pairwise([(0, 0, 0), *track]):
        steps += tick - tick0, x - x0, y - y0
    return steps
