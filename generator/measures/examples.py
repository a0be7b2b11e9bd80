"""The games that show a metric best, and the moment in each from which to watch."""

from collections.abc import Collection
from typing import Literal

import numpy as np

from generator.measures.columns import Column
from generator.measures.figures import Example
from generator.measures.occurrences import best_moment, timed
from generator.stats.estimates import Floats, Indexes, Mask

Side = Literal["high", "low", "typical"]


def find_examples(
    column: Column,
    among: Mask,
    side: Side,
    *,
    par: float | None = None,
    room: str | None = None,
    most: int = 3,
    skip: Collection[int] = (),
) -> list[Example]:
    """The games in which one of these seats best shows a high, a low or a typical value of a metric, best first.

    A high or a low example lies beyond `par`, if that is given. With a `room`, games that show it there come first.
    The episodes whose numbers are in `skip` are passed over.
    """
    seats = column.seats
    chosen, values = column.values(among.nonzero()[0])
    if not len(chosen):
        return []
    clarity = _clarity(column, chosen, values, side, par)
    # Among equals: a game with events, then one whose other results lean the same way, then a long wait for a kill.
    effort = np.nan_to_num(np.where(seats.crew[chosen], seats["tasks"][chosen], seats["kills"][chosen]))
    leaning = {"high": 1, "low": -1, "typical": 0}[side] * column.metric.sign * effort
    keys = [np.nan_to_num(seats["ready_ticks"][chosen]), leaning, seats.has_events[chosen], clarity]
    if room is not None:
        keys.append(_most_in_room(column, room)[chosen])
    order = np.lexsort([-np.asarray(key, float) for key in keys])
    if par is not None and side != "typical":
        order = order[clarity[order] > 0]

    examples: dict[int, Example] = {}
    for place in order.tolist():
        if len(examples) == most:
            break
        number = seats.episode.item(chosen[place])
        if number not in examples and number not in skip:
            examples[number] = _example(column, chosen.item(place), values.item(place), side, par, room)
    return list(examples.values())


def _example(column: Column, seat: int, value: float, side: Side, par: float | None, room: str | None) -> Example:
    """Where no moment shows it, as with a win, the game is watched from the start of play."""
    seats, number = column.seats, column.seats.episode.item(seat)
    against = column.mean if par is None else par
    shown = best_moment(seats, column.metric, seat, "low" if side == "low" else "high", against, room)
    tick = shown.tick if shown else seats.tables.episodes[number].start_tick
    per = None if column.den is None else column.den.item(seat)
    return Example(column.metric.key, number, seats.slot.item(seat), value, par, tick=tick, per=per, shown=shown)


def _clarity(column: Column, chosen: Indexes, values: Floats, side: Side, par: float | None) -> Floats:
    """How clearly each seat shows the side. A ratio weighs by its denominator: 3 of 3 shows more than 1 of 1."""
    if side == "typical":
        return np.asarray(-np.abs(values - np.median(values)))
    distance = values - (values.mean() if par is None else par)
    return np.asarray((1 if side == "high" else -1) * distance * (1 if column.den is None else column.den[chosen]))


def _most_in_room(column: Column, room: str) -> Floats:
    """For each seat, the value of its largest row in the room; 0 if it has none."""
    rows, largest = timed(column.seats, column.metric), np.zeros(len(column.seats))
    counted = (rows.value > 0).nonzero()[0]
    there = counted[rows.rooms(counted) == room]
    np.maximum.at(largest, rows.seat[there], rows.value[there])
    return largest
