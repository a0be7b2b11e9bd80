"""How a seat spends its time: each state, under each condition."""

from collections.abc import Callable, Iterator

import numpy as np
from msgspec import Struct

from generator.measures.declaration import BOTH, CREW, IMPOSTER, Metric, Rows, Words, over_time, share_of_time
from generator.measures.figures import Scope
from generator.measures.grammar.conditions import GHOST, WHILE_ALIVE, Condition, generated, shared
from generator.measures.movement import CLOSE_PX
from generator.measures.needs import ROOMS, SNAPSHOTS, TASK_STARTS, Needs
from generator.measures.play import NOWHERE
from generator.measures.seats import Seats
from generator.measures.spans import Spans
from generator.text import TICKS_A_SECOND


class State(Struct, frozen=True):
    key: str
    phrase: str
    """To follow "spends its time" and "was", such as `standing still`."""
    spans: Callable[[Seats], Spans]
    needs: Needs
    roles: tuple[Scope, ...] = BOTH
    of_ghosts: bool = False
    """Whether it is known for the dead too."""
    about_place: bool = True


def _at_a_task(s: Seats) -> Spans:
    return Spans.covered(s.play.attempts.at, s.play.attempts.at + s.play.attempts.ticks)


def _in_a_crowd(s: Seats) -> Spans:
    everyone = np.ones(len(s), bool)
    return s.play.in_room_with(everyone, everyone, 3)


# fmt: off
STATES = (
    State("still", "standing still", lambda s: s.movement.still, SNAPSHOTS, of_ghosts=True),
    State("idle", "standing still away from any task", lambda s: s.movement.still - _at_a_task(s),
          SNAPSHOTS + TASK_STARTS, CREW, of_ghosts=True),
    State("at_task", "working on a task", _at_a_task, TASK_STARTS, CREW, of_ghosts=True, about_place=False),
    State("beside_player", "right beside another player", lambda s: s.movement.within_px(CLOSE_PX), SNAPSHOTS),
    State("beside_crewmate", "right beside a crewmate",
          lambda s: s.movement.within_px(CLOSE_PX, imposters=False), SNAPSHOTS),
    State("beside_imposter", "right beside an imposter",
          lambda s: s.movement.within_px(CLOSE_PX, crew=False), SNAPSHOTS),
    State("seen_by_crewmate", "in view of a crewmate", lambda s: s.movement.in_sight_of(s.crew), SNAPSHOTS),
    State("seen_by_imposter", "in view of an imposter", lambda s: s.movement.in_sight_of(s.imposter), SNAPSHOTS),
    State("room_alone", "alone in a room", lambda s: s.play.alone_in_room, ROOMS),
    State("crowd", "in a room with two or more others", _in_a_crowd, ROOMS),
    State("with_partner", "in a room with its partner",
          lambda s: s.play.in_room_with(s.imposter, s.imposter, 2), ROOMS, IMPOSTER),
    State("corridor", "in the corridors", lambda s: s.play.stays[s.play.stay_room == NOWHERE], ROOMS),
)
# fmt: on


def _share(key: str, state: State, when: Condition, room: str | None = None) -> Metric:
    return generated(
        key,
        f"time {state.phrase}{when.phrase}",
        state.roles,
        state.needs,
        lambda s: share_of_time(s.once(state.spans), s.once(when.of)),
        Words(
            f"<spends|spent> {{}} of its {'time' if when.key else 'life'} {state.phrase}{when.phrase}",
            f"spends [more|less] time {state.phrase}{when.phrase}",
            f"[was|was not] {state.phrase} for {{lasting}}{when.phrase}",
        ),
        rate=True,
        about_place=state.about_place,
        room=room,
        when=when,
    )


def _speed(when: Condition) -> Metric:
    def rows(s: Seats) -> Rows:
        walks = s.movement.walking & s.once(when.of)
        return over_time(walks, s.movement.walked(walks.start, walks.end), TICKS_A_SECOND)

    words = Words(
        f"<walks|walked> at {{}}{when.phrase}",
        f"walks [faster|more slowly]{when.phrase}",
        f"walked at {{}} for {{lasting}}{when.phrase}",
    )
    label = f"walking speed{when.phrase}"
    return generated(f"speed{when.key}", label, BOTH, SNAPSHOTS, rows, words, "px/s", about_place=True, when=when)


def state_measures() -> Iterator[Metric]:
    """Those that name no room."""
    for when in (*WHILE_ALIVE, GHOST):
        yield _speed(when)
        for state in STATES:
            if shared(state.roles, when.roles) and (state.of_ghosts or when is not GHOST):
                yield _share(f"{state.key}_share{when.key}", state, when)


def room_state_measures(room: str, ending: str, has_room: Needs) -> Iterator[Metric]:
    """The time in one room. Their keys have this `ending`."""
    state = State("", "in {room}", lambda s: s.play.stays[s.play.stay_room == s.play.rooms.index(room)], has_room)
    for when in WHILE_ALIVE:
        yield _share(f"time_share{when.key}{ending}", state, when, room)
