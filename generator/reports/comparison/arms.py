"""The two arms of an A/B run, over one seat table."""

from collections.abc import Sequence

import numpy as np

from generator.errors import CrewriftError
from generator.measures.figures import Scope
from generator.measures.metrics import OPS_KEY
from generator.reports.question import Evidence
from generator.stats import estimates as stats
from generator.stats.estimates import Fit, Indexes
from generator.text import count


class Arm:
    def __init__(self, evidence: Evidence, arm: int, policy: str, planned: int | None) -> None:
        seats = evidence.seats
        self.policy, self.episodes, self.planned = policy, evidence.arm(arm), planned or evidence.planned[arm]
        self.rows = evidence.tables.arms[arm]
        """The numbers of its episodes."""
        self.own = seats.of([self.policy]) & np.isin(seats.episode, self.rows)
        """The subject's seats."""
        self.games: Indexes = seats.games(self.own.nonzero()[0])
        """The clean games that it played, as the seat table numbers them."""
        self.clean = [evidence.episodes[game] for game in self.games.tolist()]
        self.finished = sum(e.finished for e in self.episodes if e.cause != "duplicate")
        self.broken = [
            e for e in self.episodes if e.cause not in (None, "duplicate") and e.finished and self.policy in e.policies
        ]
        self.own_failures = [e for e in self.broken if self.policy in (e.policies[slot] for slot in e.at_fault)]
        # Where other seats failed too, the platform is the likelier cause, and that must not decide a run.
        self.crashes = [e for e in self.own_failures if all(e.policies[slot] == self.policy for slot in e.at_fault)]
        self.dead_by_others = len(self.broken) - len(self.crashes)
        self.chosen: dict[Scope, Indexes] = {
            "crew": (self.own & seats.crew).nonzero()[0],
            "imposter": (self.own & seats.imposter).nonzero()[0],
        }

    @property
    def interim(self) -> bool:
        return self.planned is not None and self.finished < self.planned


class Run:
    def __init__(self, evidence: Evidence, policies: Sequence[str], planned: int | None = None) -> None:
        self.episodes, self.seats, self.columns = evidence.episodes, evidence.seats, evidence.columns
        self.arms = [Arm(evidence, arm, policy, planned) for arm, policy in enumerate(policies)]
        base, cand = self.base, self.cand = self.arms
        self.shared = len(np.intersect1d(self.base.games, self.cand.games, assume_unique=True))
        if self.shared and base.policy == cand.policy:
            raise CrewriftError(
                f"Both arms are {base.policy} and they share {count(self.shared, 'episode')}, which would be compared "
                "with itself. Give two folders of different episodes, or two versions."
            )

    def fit(self, arm: Arm, metric: str, role: Scope) -> Fit | None:
        if metric == OPS_KEY:
            return stats.share(len(arm.crashes), len(arm.games) + len(arm.crashes))
        return self.columns[metric].fit(arm.chosen[role])
