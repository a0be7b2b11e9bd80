"""One arm of an experiment, over the report's table of seats."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from generator.measures.columns import Column
from generator.measures.figures import Scope
from generator.measures.metrics import OPS_KEY
from generator.measures.seats import Seats
from generator.model.episode import ROLES, UNKNOWN_POLICY
from generator.model.rows import EpisodeRow
from generator.stats import estimates
from generator.stats.estimates import Fit, Indexes, Mask


class Arm:
    """One version of a policy, and the episodes by which it is judged. Episodes go by their numbers in the tables."""

    def __init__(self, seats: Seats, columns: Mapping[str, Column], number: int, names: Sequence[str]) -> None:
        """`number` is the arm's place in the tables, and `names` are the labels under which its build played."""
        self.seats, self.columns, self.number, self.names = seats, columns, number, tuple(names)
        self.policy = names[0]
        tables = seats.tables
        self.episodes: list[int] = tables.arms[number]
        """All that its folders hold, with copies and with games that the subject did not play."""
        self.own: Mask = seats.of(names) & seats.in_episodes(self.episodes)
        """The subject's seats."""
        self.in_role: dict[Scope, Indexes] = {role: (self.own & seats.playing(role)).nonzero()[0] for role in ROLES}
        self.games: Indexes = seats.games(self.own.nonzero()[0])
        """The clean episodes that it played."""
        self.excluded = [
            episode
            for episode in self.episodes
            if tables.episodes[episode].cause not in (None, "duplicate") and self._may_have_played(episode)
        ]
        """The episodes that it may have played, and that gave no clean game."""
        self.own_failures = [episode for episode in self.excluded if not self.blamed(episode).isdisjoint(names)]
        """The excluded episodes for which a seat of the subject is to blame."""
        self.crashes = [episode for episode in self.own_failures if self.blamed(episode) <= set(names)]
        """Those for which it alone is. Where other seats failed too, the platform is the likelier cause."""

    def _may_have_played(self, episode: int) -> bool:
        policies = [seat.policy for seat in self.seats.tables.seats(episode)]
        return not policies or not {*self.names, UNKNOWN_POLICY}.isdisjoint(policies)

    def blamed(self, episode: int) -> set[str]:
        """The policies whose seats timed out in this episode, or were blamed for its failure."""
        return {seat.policy for seat in self.seats.tables.seats(episode) if seat.at_fault}

    @cached_property
    def rows(self) -> list[EpisodeRow]:
        """Its `games`, and then its `excluded` episodes."""
        return [self.seats.tables.episodes[episode] for episode in [*self.games.tolist(), *self.excluded]]

    def games_as(self, role: Scope) -> Indexes:
        """The clean episodes in which the subject held this role."""
        return self.seats.games(self.in_role[role])

    def seats_in(self, games: Indexes | Sequence[int], role: Scope) -> Indexes:
        """The subject's seats in this role in some of its games."""
        own = self.in_role[role]
        return own[np.isin(self.seats.episode[own], games)]

    @cached_property
    def plays_itself(self) -> bool:
        """Whether, in either role, the subject itself held at least half of the seats that it played against."""
        seats = self.seats
        for role in ROLES:
            if len(episodes := seats.episode[self.in_role[role]]):
                against = ~seats.playing(role)
                held_by_itself = seats.per_episode(against & self.own)[episodes].sum()
                if 2 * held_by_itself >= seats.per_episode(against)[episodes].sum():
                    return True
        return False

    def fit(self, metric: str, role: Scope) -> Fit | None:
        """The metric over the subject's seats in this role."""
        if metric == OPS_KEY:
            return estimates.share(*self.crash_share)
        return self.columns[metric].fit(self.in_role[role])

    @property
    def crash_share(self) -> tuple[int, int]:
        """The episodes that the subject alone broke, and those together with the clean ones."""
        return len(self.crashes), len(self.games) + len(self.crashes)


def shared_games(base: Arm, cand: Arm) -> Indexes:
    """The clean episodes that count in both arms."""
    return np.intersect1d(base.games, cand.games, assume_unique=True)
