"""The games that show a metric best, and the moment in each from which to watch."""

from collections.abc import Collection
from typing import Literal

import numpy as np

from generator.measures.columns import Column
from generator.measures.figures import Example
from generator.measures.seats import Seats
from generator.model.restoring import restore_timeline
from generator.model.seat_events import EventKind, key_event, seat_events
from generator.model.timeline import CORRIDORS
from generator.stats.estimates import Floats, Indexes, Mask

Side = Literal["high", "low", "typical"]
Kinds = tuple[EventKind, ...]

NO_KILL: Kinds = ("passed_up", "kill_ready", "death")
FEW_TASKS: Kinds = ("stall", "death")
WRONG_VOTE: Kinds = ("misejection", "wrong_vote")
_KILL: Kinds = ("kill",)
_DEATH: Kinds = ("death",)
_RIGHT_VOTE: Kinds = ("right_vote",)
_MISSED_VOTE: Kinds = ("missed_vote",)
_NAMED_SOMEONE: Kinds = (*_RIGHT_VOTE, *WRONG_VOTE)
_NAMED_NOBODY: Kinds = ("skip", *_MISSED_VOTE)
_NO_RIGHT_VOTE: Kinds = (*WRONG_VOTE, *_NAMED_NOBODY)

SHOWN_BY: dict[str, tuple[Kinds, Kinds]] = {
    "tasks_mean": ((), FEW_TASKS),
    "crew_low_tasks_rate": (FEW_TASKS, ()),
    "crew_lost_nearly_won_rate": (FEW_TASKS, ()),
    "all_tasks_rate": ((), FEW_TASKS),
    "kills_mean": (_KILL, NO_KILL),
    "imposter_no_kills_rate": (NO_KILL, _KILL),
    "no_vote_rate": (_MISSED_VOTE, (*_NAMED_SOMEONE, "skip")),
    "votes_mean": (_NAMED_SOMEONE, _NAMED_NOBODY),
    "skips_mean": (("skip",), _NAMED_SOMEONE),
    "missed_votes_mean": (_MISSED_VOTE, (*_NAMED_SOMEONE, "skip")),
    "penalty_mean": ((*_MISSED_VOTE, "stall"), ()),
    "vote_accuracy": (_RIGHT_VOTE, WRONG_VOTE),
    "net_votes_mean": (_RIGHT_VOTE, _NO_RIGHT_VOTE),
    "vote_coverage": (_NAMED_SOMEONE, _NAMED_NOBODY),
    "conversion_rate": (_RIGHT_VOTE, _RIGHT_VOTE),
    "misejections_mean": (WRONG_VOTE, (*_RIGHT_VOTE, "skip")),
    "killed_rate": (_DEATH, ()),
    "first_victim_rate": (_DEATH, ()),
    "ejected_rate": (_DEATH, ()),
    "ejected_after_witnessed_rate": (("witnessed",), ("witnessed",)),
    "ticks_alive_mean": ((), _DEATH),
    "first_kill_ticks_mean": (_KILL, _KILL),
    "kill_ready_share": (("kill_ready",), _KILL),
    "meetings_called_mean": (("report", "button"), ("body_passed",)),
    "idle_penalty_mean": (("stall",), ()),
    "passed_up_share": (("passed_up",), _KILL),
    "lone_crew_share": (("passed_up", *_KILL), ("kill_ready",)),
    "witnessed_kill_rate": (("witnessed",), _KILL),
    "linger_ticks_mean": (("linger",), _KILL),
    "ghost_task_rate": (_DEATH, _DEATH),
    "stall_share": (("stall",), ()),
    "report_rate": (("report",), ("body_passed",)),
    "wrong_vote_rate": (WRONG_VOTE, (*_RIGHT_VOTE, "skip")),
    "right_vote_rate": (_RIGHT_VOTE, _NO_RIGHT_VOTE),
    "missed_vote_rate": (_MISSED_VOTE, (*_NAMED_SOMEONE, "skip")),
    "button_calls_mean": (("button",), ()),
    "chats_mean": ((*_NAMED_SOMEONE, *_NAMED_NOBODY), (*_NAMED_SOMEONE, *_NAMED_NOBODY)),
}
"""For a metric, the kinds of event that show a high value and those that show a low one, the most telling first.

Where no event shows it, as with a win, the game is watched from the start of play.
"""


def find_examples(
    seats: Seats,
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
    chosen, values = column.values(among.nonzero()[0])
    if not len(chosen):
        return []
    when_high, when_low = SHOWN_BY.get(column.metric.key, ((), ()))
    kinds = when_low if side == "low" else when_high
    clarity = _clarity(column, chosen, values, side, par)
    # Among equals: a game with events, then one whose other results lean the same way, then a long wait for a kill.
    effort = np.nan_to_num(np.where(seats.crew, seats["tasks"], seats["kills"])[chosen])
    leaning = {"high": 1, "low": -1, "typical": 0}[side] * column.metric.sign * effort
    keys = [np.nan_to_num(seats["ready_ticks"][chosen]), leaning, seats.has_events[chosen], clarity]
    if room is not None and kinds:
        keys.append(_ticks_in_room(seats, chosen, kinds[0], room))
    order = np.lexsort([-np.asarray(key, float) for key in keys])
    if par is not None and side != "typical":
        order = order[clarity[order] > 0]

    examples: dict[int, Example] = {}
    for place in order.tolist():
        if len(examples) == most:
            break
        number, slot = seats.episode.item(chosen[place]), seats.slot.item(chosen[place])
        if number not in examples and number not in skip:
            moment, tick = _moment(seats, number, slot, kinds, room)
            examples[number] = Example(column.metric.key, number, slot, values.item(place), par, moment, tick)
    return list(examples.values())


def _clarity(column: Column, chosen: Indexes, values: Floats, side: Side, par: float | None) -> Floats:
    """How clearly each seat shows the side. A ratio weighs by its denominator: 3 of 3 shows more than 1 of 1."""
    if side == "typical":
        return np.asarray(-np.abs(values - np.median(values)))
    distance = values - (values.mean() if par is None else par)
    return np.asarray((1 if side == "high" else -1) * distance * (1 if column.den is None else column.den[chosen]))


def _ticks_in_room(seats: Seats, chosen: Indexes, kind: EventKind, room: str) -> Floats:
    """For each seat, its longest moment of this kind in the room, in ticks; -1 if it has none."""
    kinds, rooms, ticks = (np.array(seats.tables.column("moments", name), object) for name in ("kind", "room", "ticks"))
    whose = seats.named_in("moments")
    fits = (whose >= 0) & (kinds == kind) & (rooms == (None if room == CORRIDORS else room))
    longest = np.full(len(seats), -1.0)
    np.maximum.at(longest, whose[fits], ticks[fits].astype(float))
    return longest[chosen]


def _moment(
    seats: Seats, number: int, slot: int, kinds: Kinds, room: str | None
) -> tuple[EventKind | None, int | None]:
    timeline = restore_timeline(seats.tables, number, None)
    if timeline is None:
        return None, None
    event = key_event(seat_events(timeline, slot), kinds, room)
    return (event.kind, event.tick) if event else (None, timeline.start)
