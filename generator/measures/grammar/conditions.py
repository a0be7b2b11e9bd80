"""The parts of a seat's game by which actions and states are told apart."""

from collections.abc import Callable

from msgspec import Struct

from generator.measures.declaration import BOTH, CREW, IMPOSTER, Metric, Rows, Words, in_tense
from generator.measures.figures import Scope, Unit
from generator.measures.needs import COOLDOWN, QUOTA, Needs
from generator.measures.seats import Seats
from generator.measures.spans import Spans
from generator.text import capitalised


class Condition(Struct, frozen=True):
    key: str
    """The end of a measure's key."""
    phrase: str
    """To follow what the seat does, such as ` as a ghost`."""
    of: Callable[[Seats], Spans]
    roles: tuple[Scope, ...] = BOTH
    needs: Needs = ()


# fmt: off
ALIVE = Condition("", "", lambda s: s.play.alive)
GHOST = Condition("_as_ghost", " as a ghost", lambda s: s.play.ghost)
BY_COOLDOWN = (
    Condition("_kill_ready", " while its kill <is|was> ready", lambda s: s.play.kill_ready, IMPOSTER, COOLDOWN),
    Condition("_on_cooldown", " while its kill <is|was> on cooldown",
              lambda s: s.play.alive - s.play.kill_ready, IMPOSTER, COOLDOWN),
)
WHILE_ALIVE = (
    ALIVE,
    Condition("_with_tasks_left", " while it <has|had> tasks left",
              lambda s: s.play.alive & s.play.with_tasks_left, CREW, QUOTA),
    Condition("_with_tasks_done", " once its tasks <are|were> done",
              lambda s: s.play.alive - s.play.with_tasks_left, CREW, QUOTA),
    *BY_COOLDOWN,
    Condition("_early", " early in a round", lambda s: s.play.early),
    Condition("_later", " later in a round", lambda s: s.play.alive - s.play.early),
)
# fmt: on


def generated(
    key: str,
    label: str,
    roles: tuple[Scope, ...],
    needs: Needs,
    rows: Callable[[Seats], Rows],
    words: Words,
    unit: Unit | None = None,
    *,
    rate: bool = False,
    about_place: bool = False,
    room: str | None = None,
    when: Condition = ALIVE,
) -> Metric:
    """A behaviour with no better side, over one part of the game. Its label may have the markup of tenses."""
    label = in_tense(label).replace("{room}", room or "")
    return Metric(
        key,
        capitalised(label),
        shared(roles, when.roles),
        None,
        "behaviour",
        "",
        rows,
        words,
        needs=needs + when.needs,
        rate=rate,
        unit=unit,
        about_place=about_place or room is not None,
        room=room,
        generated=True,
        narrows=key.replace(when.key, "", 1) if when.key else "",
    )


def shared(first: tuple[Scope, ...], second: tuple[Scope, ...]) -> tuple[Scope, ...]:
    """The roles that both have."""
    return tuple(role for role in first if role in second)
