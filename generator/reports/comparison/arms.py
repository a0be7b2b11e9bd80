"""The arms of a comparison, over one table of seats."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from generator.measures.figures import Scope
from generator.measures.metrics import OPS_KEY
from generator.model.episode import ROLES, UNKNOWN_POLICY, Episode
from generator.reports.evidence import Evidence
from generator.stats import estimates
from generator.stats.estimates import Fit, Indexes, Mask

_FEW_CANCELLED = 0.05
"""Cancelled episodes count as finished while they are at most this share of an arm. More is a run stopped early."""


class Arm:
    """One version of a policy, and the episodes by which it is judged."""

    def __init__(self, evidence: Evidence, number: int, policy: str, planned: int | None) -> None:
        seats = evidence.seats
        self.evidence, self.number, self.policy = evidence, number, policy
        self.episodes = evidence.arm(number)
        self.own: Mask = seats.of([policy]) & np.isin(seats.episode, evidence.tables.arms[number])
        """The subject's seats."""
        self.in_role: dict[Scope, Indexes] = {role: (self.own & seats.playing(role)).nonzero()[0] for role in ROLES}
        self.games: Indexes = seats.games(self.own.nonzero()[0])
        """The numbers of the clean episodes that it played."""
        self.clean = [evidence.episodes[game] for game in self.games.tolist()]

        counted = [episode for episode in self.episodes if episode.cause != "duplicate"]
        # A request's size counts all of its episodes. A size that the user planned counts only the subject's.
        ended = [e for e in counted if e.finished and (planned is None or self._may_have_played(e))]
        cancelled = sum(episode.cancelled for episode in ended)
        self.cancelled = cancelled if cancelled > _FEW_CANCELLED * len(ended) else 0
        """Episodes that do not count as finished, because cancelling them stopped the run early."""
        self.finished = len(ended) - self.cancelled
        self.pending = sum(not episode.finished and self._may_have_played(episode) for episode in counted)
        # Where nothing states a size, the cancelled episodes themselves show how many were asked for.
        asked_for = len(ended) + self.pending if self.cancelled else 0
        self.planned = planned or max(evidence.planned[number] or 0, asked_for) or None
        self.dead = [e for e in counted if e.cause and e.finished and self._may_have_played(e)]
        self.own_failures = [episode for episode in self.dead if policy in _blamed(episode)]
        # Where other seats failed too, the platform is the likelier cause, and that must not decide a run.
        self.crashes = [episode for episode in self.own_failures if _blamed(episode) == {policy}]
        self.unexplained = [episode for episode in self.dead if self._may_be_own_crash(episode)]

    def _may_be_own_crash(self, episode: Episode) -> bool:
        """No named policy is blamed, or the subject is, with a few others. Most seats failing is the platform."""
        blamed = _blamed(episode)
        return blamed <= {UNKNOWN_POLICY} or (
            blamed > {self.policy} and 2 * len(episode.at_fault) <= len(episode.policies)
        )

    def _may_have_played(self, episode: Episode) -> bool:
        return self.policy in episode.policies or UNKNOWN_POLICY in episode.policies or not episode.policies

    @property
    def interim(self) -> bool:
        return bool(self.pending) or self.finished < (self.planned or 0)

    @property
    def dead_by_others(self) -> int:
        return len(self.dead) - len(self.crashes)

    def games_as(self, role: Scope) -> Indexes:
        """The numbers of the clean episodes in which the subject held this role."""
        return self.evidence.seats.games(self.in_role[role])

    @cached_property
    def plays_itself(self) -> bool:
        """Whether the subject sat on both sides in all of its games, or as good as all."""
        return len(np.intersect1d(self.games_as("crew"), self.games_as("imposter"))) > 0.98 * len(self.games)

    def fit(self, metric: str, role: Scope) -> Fit | None:
        if metric == OPS_KEY:
            return estimates.share(len(self.crashes), len(self.games) + len(self.crashes))
        return self.evidence.columns[metric].fit(self.in_role[role])


def _blamed(episode: Episode) -> set[str]:
    return {episode.policies[slot] for slot in episode.at_fault}


@dataclass(frozen=True)
class Pair:
    """Two arms that are compared. Each candidate makes one with the baseline."""

    base: Arm
    cand: Arm

    @property
    def arms(self) -> tuple[Arm, Arm]:
        return self.base, self.cand

    @property
    def evidence(self) -> Evidence:
        return self.base.evidence

    @cached_property
    def shared(self) -> frozenset[int]:
        """The numbers of the clean episodes that count in both arms."""
        return frozenset(np.intersect1d(self.base.games, self.cand.games, assume_unique=True).tolist())

    @property
    def same_version(self) -> bool:
        return self.base.policy == self.cand.policy

    @property
    def interim(self) -> bool:
        return self.base.interim or self.cand.interim

    @property
    def size(self) -> float:
        """The clean episodes of two equal arms that would be as precise as these."""
        return 2 / sum(1 / max(len(arm.games), 1) for arm in self.arms)
