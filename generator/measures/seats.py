"""The seats of clean episodes, as NumPy arrays. Metrics and flags are formulas over these columns."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from generator import limits
from generator.measures.figures import ScoreScheme
from generator.model.counts import SeatCounts
from generator.model.rows import SeatRow
from generator.model.tables import Tables, columns_of
from generator.model.timeline import Role
from generator.stats.estimates import Floats, Indexes, Mask


class Seats:
    """`seats["tasks"]` is a column of floats, in which NaN means unknown.

    The columns are those of `SeatRow` and `SeatCounts`, and those that `DERIVED` works out from them.
    """

    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self._stored = tables.others["seats"]
        self._columns: dict[str, Floats] = {}
        is_clean = np.array([row.cause is None for row in tables.episodes], bool)
        episode = np.array(self._stored["episode"], np.intp)
        self._kept: Mask = is_clean[episode]
        self.clean: Indexes = is_clean.nonzero()[0]
        """The numbers of the clean episodes."""
        self.episode: Indexes = episode[self._kept]
        """Each seat's episode, by its number in the tables."""
        self.slot: Indexes = self.stored("slot", np.intp)
        policies = self.stored("policy", object).tolist()
        self.labels: list[str] = sorted(set(policies))
        self._codes = {label: code for code, label in enumerate(self.labels)}
        self.policy: Indexes = np.fromiter(map(self._codes.__getitem__, policies), np.intp, len(policies))
        """Each seat's policy, as an index into `labels`."""
        self.imposter: Mask = self.stored("role", object) == "imposter"
        self.crew: Mask = ~self.imposter

    def __len__(self) -> int:
        return len(self.episode)

    def __getitem__(self, name: str) -> Floats:
        if name not in self._columns:
            self._columns[name] = DERIVED[name].formula(self) if name in DERIVED else self.stored(name, float)
        return self._columns[name]

    def stored(self, name: str, dtype: type) -> Any:
        """A column as the record has it."""
        if name not in self._stored:
            if name not in columns_of(SeatRow) and name not in columns_of(SeatCounts):
                raise KeyError(name)
            return np.full(len(self), None, dtype)
        return np.fromiter(self._stored[name], dtype, len(self._kept))[self._kept]

    def of_episode(self, field: str, dtype: type = float) -> Any:
        """For each seat, a field of its episode's row."""
        return np.array([getattr(row, field) for row in self.tables.episodes], dtype)[self.episode]

    def named_in(self, table: str, slot_column: str = "slot") -> Indexes:
        """Joins another table to the seats: for each of its rows, the seat that this column names, or -1 for none."""
        episodes, slots = (np.array(self.tables.column(table, name), float) for name in ("episode", slot_column))
        # The seats are in order of episode and slot, so their keys are sorted. The NaN catches rows that match no seat.
        wanted, keys = episodes * limits.SEATS + slots, np.append(self.episode * limits.SEATS + self.slot, np.nan)
        found = keys.searchsorted(wanted)
        return np.where(keys[found] == wanted, found, -1)

    def of(self, labels: Iterable[str]) -> Mask:
        """The seats of these policies."""
        return np.isin(self.policy, [self._codes[label] for label in labels if label in self._codes])

    def playing(self, role: Role) -> Mask:
        return self.crew if role == "crew" else self.imposter

    def per_episode(self, column: Floats | Mask) -> Floats:
        """The column's sum in each episode, by the episode's number."""
        return np.bincount(self.episode, column, len(self.tables.episodes)).astype(float)

    def episode_total(self, column: Floats | Mask) -> Floats:
        """For each seat, the column's sum over its episode."""
        return self.per_episode(column)[self.episode]

    def groups(self, keys: Indexes, among: Mask) -> dict[int, Indexes]:
        """The chosen seats, split by key."""
        chosen = among.nonzero()[0]
        chosen = chosen[np.argsort(keys[chosen], kind="stable")]
        values, firsts = np.unique(keys[chosen], return_index=True)
        return dict(zip(values.tolist(), np.split(chosen, firsts[1:]), strict=False))

    @cached_property
    def by_policy(self) -> dict[str, Indexes]:
        return {self.labels[code]: group for code, group in self.groups(self.policy, np.ones(len(self), bool)).items()}

    def games(self, chosen: Indexes) -> Indexes:
        """The numbers of the episodes that these seats were in. The seats must be in order."""
        episodes = self.episode[chosen]
        return episodes.compress(np.diff(episodes, prepend=-1) != 0)

    def won_by(self, role: Role) -> Mask:
        """Whether that side won each episode, by the episode's number."""
        return self.per_episode(self.playing(role) & (self["won"] == 1)) > 0

    @cached_property
    def unknown(self) -> Floats:
        """A column in which no value is known."""
        return np.full(len(self), np.nan)

    @cached_property
    def has_events(self) -> Mask:
        """Whether the seat's episode has a complete timeline."""
        return np.asarray(self.of_episode("timeline", object) == "complete")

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
    return np.where(np.isnan(sum(inputs, np.zeros(len(condition)))), np.nan, condition)


@dataclass(frozen=True)
class Derived:
    """A column of `seats` that is worked out, and so not stored."""

    type: type
    meaning: str
    formula: Callable[[Seats], Floats]


def _fate_is(fate: str) -> Callable[[Seats], Floats]:
    return lambda s: np.where(s.has_events, s.stored("fate", object) == fate, np.nan)


# fmt: off
DERIVED: dict[str, Derived] = {
    "lost": Derived(bool, "Whether the other side won; nobody loses a draw",
                    lambda s: (1 - s["won"]) * (s.episode_total(s["won"] == 1) > 0)),
    "killed": Derived(bool, "Whether it was killed", _fate_is("killed")),
    "ejected": Derived(bool, "Whether it was voted out", _fate_is("ejected")),
    "reward": Derived(float, "100 a win, 1 a task and 10 a kill, less penalties",
                      lambda s: np.where(s.in_win_points, s.stored("reward", float), s["score"])),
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
