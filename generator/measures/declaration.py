"""How a measure is declared: its role, its better side, its words, and its rows.

Estimates, tests, plans, findings, examples, lanes and the glossary all follow from a `Metric`. The functions here make
its rows from the parts in `play.py`, `ballots.py` and `movement.py`.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Literal

import numpy as np
from msgspec import Struct

from generator.measures.figures import Family, MetricInfo, Scope, Unit
from generator.measures.needs import Needs
from generator.measures.play import NOBODY, Acts
from generator.measures.seats import Seats
from generator.measures.spans import Spans
from generator.stats.estimates import Floats, Indexes, Mask
from generator.text import TICKS_A_SECOND

BOTH: tuple[Scope, ...] = ("crew", "imposter")
CREW: tuple[Scope, ...] = ("crew",)
IMPOSTER: tuple[Scope, ...] = ("imposter",)
NO_TICK = -1


class Rows(Struct, frozen=True):
    """What a measure counts. Over a set of seats, its figure is the sum of `value` over the sum of `per`."""

    seat: Indexes
    value: Floats
    """NaN makes the seat's figure unknown."""
    per: Floats | None = None
    """Without it, the figure is a mean over the seats, and a seat with no row counts 0."""
    tick: Indexes | None = None
    """When it happened. The rows that have a tick are the measure's examples, and the others have NO_TICK."""
    ticks: Indexes | None = None
    """How long it lasted."""
    other: Indexes | None = None
    """The seat that the row's words name, or NOBODY."""
    one_per_seat: bool = False
    """Whether each seat has exactly one row, in order, so that there is nothing to add up."""

    @property
    def timing(self) -> tuple[Indexes, Indexes, Indexes]:
        """`tick`, `ticks` and `other`, with any that was not given filled in."""
        tick, ticks, other = (
            np.broadcast_to(instead, len(self.seat)) if column is None else column
            for column, instead in ((self.tick, NO_TICK), (self.ticks, 0), (self.other, NOBODY))
        )
        return tick, ticks, other

    def __add__(self, more: "Rows") -> "Rows":
        """The rows of both. Where only one has `per`, the other's rows add nothing to it."""
        both, per = (self, more), None
        if self.per is not None or more.per is not None:
            per = np.concatenate([np.zeros(len(rows.seat)) if rows.per is None else rows.per for rows in both])
        tick, ticks, other = map(np.append, self.timing, more.timing)
        return Rows(np.append(self.seat, more.seat), np.append(self.value, more.value), per, tick, ticks, other)


class Words(Struct, frozen=True):
    """How a measure is said, to follow a policy's name or "it". `rendering/telling.py` fills these in.

    | Markup | For a batch | For one game |
    |---|---|---|
    | `<makes|made>` | makes | made |
    | `{}` | the figure, with its unit | the same |
    | `{its:kill}` | 60% of its kills | 3 of its 5 kills |
    | `{the:task}` | 60% of the tasks | 3 of the 5 tasks |
    | `{count:kill}` | 1.5 kills per game | 2 kills |
    | `[more|fewer]` | the first if the figure is the higher | the first if it is above 0 |
    """

    figure: str
    """Such as `<abandons|abandoned> {the:task} that it <starts|started>`."""
    change: str
    """With no figure, such as `abandons [more|fewer] tasks`."""
    moment: str = ""
    """One row, such as `[abandoned|completed] a task {where}`. It may have `{}`, `{other}` and `{lasting}` too.

    At a kill or a vent, `{act}` is that event as an episode's page tells it, and the row then stands in its place.
    """
    game: str = ""
    """One game, where `figure` will not do for that."""


def in_tense(text: str, *, past: bool = False) -> str:
    """Words with each `<makes|made>` put in the present, or in the past."""
    return re.sub(r"<([^<>|]*)\|([^<>|]*)>", r"\2" if past else r"\1", text)


class Metric(Struct, frozen=True):
    """A measure of a seat's game."""

    key: str
    label: str
    roles: tuple[Scope, ...]
    better: Literal["higher", "lower"] | None
    """None where neither side is better."""
    family: Family
    meaning: str
    rows: Callable[[Seats], Rows]
    words: Words | None = None
    """Without them it is told by its label."""
    needs: Needs = ()
    """With none, it reads only the results."""
    rate: bool = False
    """Whether it is a share, from 0 to 1."""
    unit: Unit | None = None
    lane: str = ""
    """Its name in the legend of an episode's lanes, if every page is to mark it there."""
    high_shown_by: tuple[str, ...] = ()
    low_shown_by: tuple[str, ...] = ()
    """The measures whose rows show a high or a low value of this one, where it has no such row of its own."""
    bears_on: str = "win_rate"
    """For a behaviour, the outcome that a plan tests it by."""
    counted_in: tuple[str, ...] = ()
    """For a behaviour, the outcomes that count the very same acts, and so add nothing to a headline that tells it."""
    replaces: str = ""
    """For a measure from line of sight, the guess from rooms that it makes needless."""
    about_place: bool = False
    """Whether a map of where the seats go helps to show it."""
    by_room: bool = False
    """Whether a finding on it says in which room it mostly happens."""
    room: str | None = None
    """The one room that it is about, which its words call `{room}`."""
    team: bool = False
    """Whether a whole side shares its value, as with a win."""
    contested: bool = False
    """Whether teammates compete for it, as imposters do for victims, so that one seat's loss is another's gain."""
    any_scale: bool = False
    """Whether its unit is the user's choice, and so must not change a test."""
    signed: bool = False
    """Whether it can be negative even when no seat's value is. The intervals of other such means stop at 0."""
    most: Callable[[Seats], Floats] | None = None
    """The highest value that each seat could have, where a mean can come near it."""
    in_meetings: bool = False
    """Whether it is about votes or chat. The scan groups those apart from the measures of play."""
    generated: bool = False
    """Whether the scan's grammar made it."""
    narrows: str = ""
    """For a generated measure under a condition, such as "after a kill", the key of the one without it."""
    own: bool = False
    """Whether a user declared it."""
    may_be_zero: bool = False
    """Whether its user says that 0 for every seat is a true value, and no sign of a misspelt name."""

    @property
    def info(self) -> MetricInfo:
        return MetricInfo(self.label, self.roles, self.better, self.rate, self.family, self.unit, self.room, self.own)

    @property
    def sign(self) -> int:
        """-1 where lower is better, else 1."""
        return -1 if self.better == "lower" else 1

    @property
    def sources(self) -> tuple[str, ...]:
        """The plain names of what it reads."""
        names = tuple(dict.fromkeys(source.name for source in self.needs)) or ("results",)
        return tuple(name for name in names if name != "events" or not self.snapshots)

    @property
    def events(self) -> bool:
        """Whether it is known only for episodes with a complete timeline."""
        return any(source.name in ("events", "snapshots") for source in self.needs)

    @property
    def snapshots(self) -> bool:
        return any(source.name == "snapshots" for source in self.needs)


def per_seat(values: Floats, per: Floats | None = None) -> Rows:
    """One row for each seat."""
    return Rows(_every_seat(len(values)), values, per, one_per_seat=True)


@lru_cache(maxsize=2)
def _every_seat(seats: int) -> Indexes:
    indexes = np.arange(seats)
    indexes.flags.writeable = False
    return indexes


def counted(acts: Acts, values: Floats | Indexes | Mask | None = None) -> Rows:
    """How many of these acts a seat did in a game, or the sum of their values."""
    value = np.ones(len(acts)) if values is None else values.astype(float)
    return Rows(acts.seat, value, None, acts.tick, acts.ticks, acts.other)


def averaged(acts: Acts, values: Floats | Indexes | Mask) -> Rows:
    """The mean value of these acts, leaving out NaN. For a condition, that is the share of them that meet it."""
    known = ~np.isnan(values)
    acts = acts[known]
    return Rows(acts.seat, values[known].astype(float), np.ones(len(acts)), acts.tick, acts.ticks, acts.other)


def over_time(spans: Spans, values: Floats | Indexes, ticks_each: float = 1) -> Rows:
    """Values over the time that these stretches take, in units of so many ticks. One under a second is no example."""
    ticks = spans.ticks
    tick = np.where(ticks < TICKS_A_SECOND, NO_TICK, spans.tick)
    return Rows(spans.owner, values.astype(float), ticks / ticks_each, tick, ticks)


def share_of_time(during: Spans, whole: Spans) -> Rows:
    """The share of the `whole` time that lies in `during`."""
    inside, outside = whole & during, whole - during
    return over_time(inside, inside.ticks) + over_time(outside, np.zeros(len(outside)))


def per_minute(acts: Acts, whole: Spans) -> Rows:
    """How often these acts come in the `whole` time. An act that ends a stretch, as a report does, belongs to it."""
    acts = acts[whole.holds(np.where(acts.tick > 0, acts.at - 1, acts.at))]
    waits = whole.cut_at(acts.at)
    return counted(acts) + over_time(waits, np.zeros(len(waits)), 60 * TICKS_A_SECOND)
