"""An experiment's rules, as a record stores them. A change here is a change of the record format."""

from typing import Literal

from msgspec import Struct

from generator.measures.declared import Declared

Provenance = Literal["before", "after", "replaced", "never", "unknown"]
"""Whether git has a plan's file with this text from before the first episode, only from after it, or not at all.

It is `replaced` when the file had held the text once, but held another when the games began.
It is `unknown` when git holds the text but cannot say which came first: the episodes have no dates, or the clone is
shallow and its history does not reach back to them.
"""


class Bounds(Struct, frozen=True, omit_defaults=True):
    """What a guard or a mechanism check asks of a metric. Rates are fractions."""

    at_least: float | None = None
    at_most: float | None = None
    max_drop: float | None = None
    max_rise: float | None = None
    max_ratio: float | None = None
    """The candidate's value over the baseline's."""
    moves: Literal["up", "down"] | None = None


class Plan(Struct, frozen=True, kw_only=True):
    """Metrics are named as `key` or `key:role`."""

    name: str
    """The file's path within the archive, or only its name if it lies elsewhere."""
    text: str = ""
    """The whole file, with line feeds for its line ends."""
    hypothesis: str = ""
    episodes: int | None = None
    up_to: int | None = None
    """The most episodes per arm at which a staged run may be judged."""
    primary: list[str] = []
    guards: dict[str, Bounds] = {}
    mechanism: dict[str, Bounds] = {}
    metrics: dict[str, Declared] = {}
    committed_at: int | None = None
    """The time of the first commit in which the file holds this text. None if there is no such commit."""
    periods: list[tuple[int, int | None]] = []
    """From when and until when the file held this text. Older records have only `committed_at`."""
    shallow: bool = False
    """Whether git's history was cut short, so that an earlier commit may hold the text too."""

    def provenance(self, first_episode: int | None) -> Provenance:
        """Whether the plan was committed before the first episode, which was created at this time."""
        if self.committed_at is None:
            return "never"
        if first_episode is None:
            return "unknown"
        for since, until in self.periods or [(self.committed_at, None)]:
            if since < first_episode and (until is None or first_episode <= until):
                return "before"
        if self.committed_at < first_episode:
            return "replaced"
        return "unknown" if self.shallow else "after"
