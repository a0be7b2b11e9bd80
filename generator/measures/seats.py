"""The seats of clean episodes with all that is known of them. Measures and flags are formulas over this."""

import math
from collections.abc import Callable, Collection
from functools import cached_property

import numpy as np
from msgspec import Struct

from generator.measures.counts import COUNTS, count_column
from generator.measures.figures import ScoreScheme
from generator.measures.needs import Recorded
from generator.model.counts import SeatCounts
from generator.model.rows import SeatRow
from generator.model.tables import Tables, columns_of
from generator.model.timeline import Role
from generator.stats.estimates import Floats, Mask


class Seats(Recorded):
    """`seats["tasks"]` is a column of floats, in which NaN means unknown.

    The columns are those of `SeatRow`, those that `DERIVED` works out from them, and the counts from events that
    `SeatCounts` describes.
    """

    def __init__(self, tables: Tables, only: Collection[int] | None = None) -> None:
        super().__init__(tables, only)
        self._columns: dict[str, Floats] = {}

    def __getitem__(self, name: str) -> Floats:
        if name not in self._columns:
            if name in DERIVED:
                self._columns[name] = DERIVED[name].formula(self)
            elif name in COUNTS:
                self._columns[name] = count_column(self, name)
            elif name in columns_of(SeatRow):
                self._columns[name] = self.stored(name, float)
            else:
                raise KeyError(name)
        return self._columns[name]

    def counts(self, number: int) -> list[SeatCounts]:
        """One episode's counts, by slot. All are None unless its timeline is complete."""
        rows = self._all_counts[self.first_seat[number] : self.first_seat[number + 1]].tolist()
        return [SeatCounts(*[None if math.isnan(value) else int(value) for value in row]) for row in rows]

    @cached_property
    def _all_counts(self) -> Floats:
        return np.column_stack([count_column(self, name) for name in columns_of(SeatCounts)])

    def won_by(self, role: Role) -> Mask:
        """Whether that side won each episode, by the episode's number."""
        return self.per_episode(self.playing(role) & (self["won"] == 1)) > 0

    @cached_property
    def in_win_points(self) -> Mask:
        """Whether the seat's episode scores 0 for every loser and 1 or 3 for every winner."""
        score, won = self["score"], self["won"]
        fits = ((score == 0) & (won != 1)) | (((score == 1) | (score == 3)) & (won != 0)) | np.isnan(score)
        return np.asarray(self.episode_total(~fits) == 0)

    @cached_property
    def scored_in(self) -> dict[ScoreScheme, Mask]:
        """The episodes in each scheme, by number. One whose scores are all unknown is in neither."""
        scored, points = self.per_episode(~np.isnan(self["score"])) > 0, self.per_episode(self.in_win_points) > 0
        return {"win_points": scored & points, "reward": scored & ~points}

    @cached_property
    def score_scheme(self) -> ScoreScheme:
        """The scheme of most episodes."""
        return max(self.scored_in, key=lambda scheme: self.scored_in[scheme].sum())

    @cached_property
    def comparable_score(self) -> Floats:
        """Win points and rewards are never averaged together, so a score in the rarer scheme is unknown here."""
        return np.where(self.in_win_points == (self.score_scheme == "win_points"), self["score"], np.nan)


def where_known(condition: Mask, *inputs: Floats) -> Floats:
    """A condition as 1 or 0, and unknown where any of its inputs is."""
    known = condition.astype(float)
    for column in inputs:
        known[np.isnan(column)] = np.nan
    return known


class Derived(Struct, frozen=True):
    """A column of `seats` that is worked out, and so not stored."""

    type: type
    meaning: str
    formula: Callable[[Seats], Floats]


def _fate_is(fate: str) -> Callable[[Seats], Floats]:
    return lambda s: np.where(s.has_events, s.has_text("fate", fate), np.nan)


# fmt: off
DERIVED: dict[str, Derived] = {
    "lost": Derived(bool, "Whether the other side won; nobody loses a draw",
                    lambda s: (1 - s["won"]) * (s.episode_total(s["won"] == 1) > 0)),
    "killed": Derived(bool, "Whether it was killed", _fate_is("killed")),
    "ejected": Derived(bool, "Whether it was voted out", _fate_is("ejected")),
    "reward": Derived(float, "100 a win, 1 a task and 10 a kill, less penalties",
                      lambda s: np.where(s.in_win_points, count_column(s, "reward"), s["score"])),
    "penalty": Derived(float, "Reward points lost for missed votes and for standing still",
                       lambda s: 100 * s["won"] + s["tasks"] + 10 * s["kills"] - s["reward"]),
    "quota": Derived(int, "The tasks for each crewmate, as in episodes.quota", lambda s: s.of_episode("quota")),
    "team_tasks": Derived(int, "The tasks that the whole crew completed",
                          lambda s: s.episode_total(np.where(s.crew, s["tasks"], 0))),
    "team_quota": Derived(int, "The tasks that the whole crew had", lambda s: s.episode_total(s.crew) * s["quota"]),
    "team_kills": Derived(int, "The kills that all the imposters made",
                          lambda s: s.episode_total(np.where(s.imposter, s["kills"], 0))),
}
# fmt: on
