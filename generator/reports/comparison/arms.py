"""The two arms of an A/B run, over one seat table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from generator.errors import CrewriftError
from generator.measures.figures import Scope
from generator.measures.metrics import OPS_KEY, Metric, columns, own_failure
from generator.measures.seats import Seats
from generator.model.episode import Episode
from generator.sources.folders.duplicates import game_ids
from generator.stats import estimates as stats
from generator.stats.estimates import Fit, Indexes
from generator.text import count


@dataclass(frozen=True)
class ArmInput:
    policy: str
    episodes: Sequence[Episode]
    planned: int | None = None


class Arm:
    def __init__(self, given: ArmInput, rows: list[int], games: list[int], seats: Seats) -> None:
        self.policy, self.episodes, self.planned = given.policy, given.episodes, given.planned
        self.rows = rows
        """Each of its episodes as an index into the run's."""
        inside = np.zeros(len(seats.episodes), bool)
        inside[games] = True
        self.own = seats.of([self.policy]) & inside[seats.episode]
        """The subject's seats."""
        self.games: Indexes = seats.games(self.own.nonzero()[0])
        """The clean games that it played, as the seat table numbers them."""
        self.clean = [seats.episodes[game] for game in self.games.tolist()]
        self.finished = sum(e.finished for e in self.episodes if e.cause != "duplicate")
        self.broken = [
            e for e in self.episodes if e.cause not in (None, "duplicate") and e.finished and self.policy in e.policies
        ]
        self.own_failures = [e for e in self.broken if own_failure(e, self.policy)]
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
    def __init__(self, base: ArmInput, cand: ArmInput, own_metrics: Sequence[Metric] = ()) -> None:
        self.episodes = list(base.episodes)
        """Both arms' episodes. One that both hold is here once."""
        ids = game_ids([*base.episodes, *cand.episodes])
        in_base = {(ids[row], episode.cause): row for row, episode in enumerate(base.episodes)}
        cand_rows = []
        for episode, id in zip(cand.episodes, ids[len(base.episodes) :], strict=True):
            row = in_base.get((id, episode.cause), len(self.episodes))
            if row == len(self.episodes):
                self.episodes.append(episode)
            cand_rows.append(row)
        self.rows = [row for row, episode in enumerate(self.episodes) if episode.cause is None]
        """Each game of the seat table as an index into `episodes`."""
        game_of = dict(zip(self.rows, range(len(self.rows)), strict=True))
        self.seats = Seats([self.episodes[row] for row in self.rows])
        self.columns = columns(self.seats, own_metrics)
        self.base, self.cand = self.arms = tuple(
            Arm(given, rows, [game_of[row] for row in rows if row in game_of], self.seats)
            for given, rows in ((base, list(range(len(base.episodes)))), (cand, cand_rows))
        )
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
