"""The parts of a seat's game by which actions and states are told apart."""

from collections.abc import Callable
from dataclasses import dataclass

from generator.measures.declaration import BOTH, CREW, IMPOSTER, Metric, Rows, Words, in_tense
from generator.measures.figures import Scope, Unit
from generator.measures.needs import COOLDOWN, QUOTA, Needs
from generator.measures.play import EARLY_TICKS
from generator.measures.seats import Seats
from generator.measures.spans import Spans
from generator.text import duration


@dataclass(frozen=True)
class Condition:
    key: str
    """The end of a measure's key."""
    phrase: str
    """To follow what the seat does, such as ` as a ghost`."""
    time: str
    """The time of which a share is given, such as `its time as a ghost`."""
    of: Callable[[Seats], Spans]
    roles: tuple[Scope, ...] = BOTH
    needs: Needs = ()


# fmt: off
ALIVE = Condition("", "", "its life", lambda s: s.play.alive)
GHOST = Condition("_as_ghost", " as a ghost", "its time as a ghost", lambda s: s.play.ghost)
WHILE_ALIVE = (
    ALIVE,
    Condition("_with_tasks_left", " while it <has|had> tasks left", "its life with tasks left",
              lambda s: s.play.alive & s.play.with_tasks_left, CREW, QUOTA),
    Condition("_with_tasks_done", " once its tasks <are|were> done", "its life after its last task",
              lambda s: s.play.alive - s.play.with_tasks_left, CREW, QUOTA),
    Condition("_kill_ready", " while its kill <is|was> ready", "its time with its kill ready",
              lambda s: s.play.kill_ready, IMPOSTER, COOLDOWN),
    Condition("_on_cooldown", " while its kill <is|was> on cooldown", "its time on cooldown",
              lambda s: s.play.alive - s.play.kill_ready, IMPOSTER, COOLDOWN),
    Condition("_early", " early in a round", f"the first {duration(EARLY_TICKS)} of a round", lambda s: s.play.early),
    Condition("_later", " later in a round", f"its life after a round's first {duration(EARLY_TICKS)}",
              lambda s: s.play.alive - s.play.early),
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
    label = in_tense(label)
    return Metric(
        key,
        label[:1].upper() + label[1:],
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
