"""What a report remembers of the episodes that it saw, and of each time that they were judged.

These types stand on a record's first line, so a new report can consult the whole archive without loading it. A change
here is a change of the record format. Nothing here is slow to import.
"""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from generator.measures.figures import Scope

LookOutcome = Literal["gain", "no_gain", "unmeasured", "untested"]
"""What a look showed of its primary metrics: a gain, no gain, that one could not be measured, or nothing of any metric.
"""


class Failure(Struct, frozen=True, omit_defaults=True):
    """A harm that a look showed, or a guard that it failed."""

    metric: str
    role: Scope
    guard: str = ""
    """The guard, as in `Look.guards`. Empty for a metric that regressed."""
    definition: str = ""
    """A checksum of how the guard's metric was declared."""
    firm: bool = True


class UnmetCheck(Struct, frozen=True, omit_defaults=True):
    """A mechanism check that a look failed, or any check that it could not measure. The plan must keep it."""

    name: str
    """As in `Look.guards`."""
    definition: str = ""
    """A checksum of how its metric was declared. Empty if it had no result to judge by, and so may be repaired."""
    own: bool = False
    """Whether its metric is a user's own."""


class Look(Struct, frozen=True, kw_only=True):
    """One judgement of one candidate."""

    policy: str
    baseline: str
    episodes: int
    """How many had ended, in the smaller arm."""
    primary: tuple[str, ...]
    guards: tuple[str, ...]
    """Each as `ejected_rate:imposter max_rise 0.15`."""
    decision: str
    won: bool
    level: float
    """The p that a gain needed."""
    z: float | None
    """How far the weakest primary metric stood on the better side, in standard errors."""
    bound: float
    """The z that it needed: that of `level`, before any correction for several tests."""
    second: bool
    """Whether it was a second look."""
    report: str = ""
    """The report that made it, or nothing in that report's own record."""

    finished: bool
    planned: int
    up_to: int | None
    candidates: tuple[str, ...]
    """All that shared its error budget, itself included."""
    definitions: str
    """A checksum of how the primary metrics were declared."""
    sample: tuple[str, str]
    """Checksums of which episodes both arms had: all of them, and the clean ones."""
    measured: tuple[int, int]
    """The episodes in each arm that had a value for the primary metrics."""
    outcome: LookOutcome
    failures: tuple[Failure, ...]
    mechanism: tuple[str, ...] = ()
    """Its mechanism checks, named as `guards` are."""
    unmet: tuple[UnmetCheck, ...] = ()

    def is_same(self, other: "Look | None") -> bool:
        """Whether the two are one judgement, whichever reports made them."""
        return other is not None and replace(self, report=other.report) == other


class SeenRun(Struct, frozen=True, omit_defaults=True):
    """One version's episodes that were seen together: an arm of a comparison, or its games in a batch."""

    policies: tuple[str, ...]
    """The version, under each of its names."""
    seen: bytes
    """Every episode that it has ever had, as an array of `memory.SEEN`."""
    sample: str
    """A checksum of those that it has now."""
    requested: int = 0
    """The size of its requests, where a file stated it."""
    cancelled: int = 0
    planned: int = 0
    """Where some were cancelled, the episodes that it needed then, which replacements do not raise."""
    looks: tuple[Look, ...] = ()
    """Those in which it was a candidate, the oldest first."""
    judged: int | None = None
    """Which of the looks is this report's own judgement of it. None unless it is one of the report's candidates."""

    @property
    def own_look(self) -> Look | None:
        return None if self.judged is None else self.looks[self.judged]

    @property
    def earlier_looks(self) -> list[Look]:
        """The finished looks other than this report's own."""
        return [look for place, look in enumerate(self.looks) if look.finished and place != self.judged]
