"""Every metric, declared once. Tables, charts, tests, the JSON and the glossary follow from METRICS."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from generator.measures.figures import Family, MetricInfo, Scope
from generator.measures.seats import Seats, where_known
from generator.model.episode import Episode
from generator.stats import estimates as stats
from generator.stats.estimates import Fit, Floats, Indexes, Mask

BOTH: tuple[Scope, ...] = ("crew", "imposter")
CREW: tuple[Scope, ...] = ("crew",)
IMPOSTER: tuple[Scope, ...] = ("imposter",)


@dataclass(frozen=True)
class Metric:
    key: str
    label: str
    roles: tuple[Scope, ...]
    better: Literal["higher", "lower"] | None
    """None for a plain count, which is shown but never compared."""
    family: Family
    meaning: str
    formula: Callable[[Seats], Floats | tuple[Floats, Floats]]
    """Each seat's value, or its numerator and denominator."""
    rate: bool = False
    any_scale: bool = False
    """Its unit is the user's choice, and must not change a test."""

    @property
    def info(self) -> MetricInfo:
        return MetricInfo(self.label, self.roles, self.better, self.rate, self.family)

    @property
    def sign(self) -> int:
        return -1 if self.better == "lower" else 1


def low_tasks(s: Seats) -> Floats:
    return where_known(s.crew & (2 * s.tasks <= s.quota), s.tasks)


def nearly_won(s: Seats) -> Floats:
    return where_known(s.crew & (s.lost == 1) & (100 * s.team_tasks >= 85 * s.team_quota), s.lost, s.team_tasks)


def no_kills(s: Seats) -> Floats:
    return where_known(s.imposter & (s.kills == 0), s.kills)


def missed_a_vote(s: Seats) -> Floats:
    return where_known(s.missed_votes > 0, s.missed_votes)


# fmt: off
METRICS = (
    Metric("win_rate", "Win rate", BOTH, "higher", "core",
           "The share of seats whose side won. Dead players win with their side, and nobody wins a draw.",
           lambda s: s.win, rate=True),
    Metric("score_mean", "Score", BOTH, "higher", "shown",
           "The mean score: win points or the reward, whichever most of the report's episodes use.",
           lambda s: s.score),
    Metric("tasks_mean", "Tasks a game", CREW, "higher", "core",
           "Tasks completed, a ghost's included (Tasks/g).",
           lambda s: s.tasks),
    Metric("crew_low_tasks_rate", "Low-task games", CREW, "lower", "core",
           "The share of seats that did half of their tasks or fewer.",
           low_tasks, rate=True),
    Metric("crew_lost_nearly_won_rate", "Lost when nearly won", CREW, "lower", "shown",
           "The share of seats that lost with at least 85% of the team's tasks done. Losing sooner lowers it too.",
           nearly_won, rate=True),
    Metric("kills_mean", "Kills a game", IMPOSTER, "higher", "core",
           "Kills made (Kills/g).",
           lambda s: s.kills),
    Metric("imposter_no_kills_rate", "No-kill games", IMPOSTER, "lower", "core",
           "The share of seats that made no kill.",
           no_kills, rate=True),
    Metric("no_vote_rate", "Games with a missed vote", BOTH, "lower", "core",
           "The share of seats that let at least one vote time out.",
           missed_a_vote, rate=True),
    Metric("votes_mean", "Votes for a player", BOTH, None, "shown",
           "Votes cast for a player (Voted/g).",
           lambda s: s.votes),
    Metric("skips_mean", "Skipped votes", BOTH, None, "shown",
           "Votes cast to skip (Skip/g).",
           lambda s: s.skips),
    Metric("missed_votes_mean", "Missed votes", BOTH, None, "shown",
           "Votes that timed out (NoVote/g).",
           lambda s: s.missed_votes),
    Metric("penalty_mean", "Penalty points", BOTH, "lower", "shown",
           "100 a win + tasks + 10 a kill − the reward. Only where the reward is known.",
           lambda s: s.penalty),
    Metric("vote_accuracy", "Vote accuracy", CREW, "higher", "exploratory",
           "Votes for an imposter over votes for any player. From events.",
           lambda s: (s.events.right_votes, s.events.player_votes), rate=True),
    Metric("killed_rate", "Killed", CREW, "lower", "exploratory",
           "The share of seats that were killed. From events.",
           lambda s: s.events.killed, rate=True),
    Metric("ejected_rate", "Ejected", BOTH, "lower", "exploratory",
           "The share of seats that were voted out. From events.",
           lambda s: s.events.ejected, rate=True),
    Metric("ticks_alive_mean", "Ticks alive", BOTH, "higher", "shown",
           "Ticks of play until death or the end, meetings not counted. A faster win lowers it too. From events.",
           lambda s: s.events.ticks_alive),
    Metric("first_kill_ticks_mean", "Ticks to first kill", IMPOSTER, "lower", "exploratory",
           "Ticks of play until the seat's own first kill, among seats that killed. From events.",
           lambda s: s.events.first_kill_ticks),
    Metric("meetings_called_mean", "Meetings called", BOTH, "higher", "shown",
           "Bodies reported and buttons pressed. From events.",
           lambda s: s.events.meetings_called),
    Metric("idle_penalty_mean", "Idle penalty", CREW, "lower", "exploratory",
           "Points lost for standing still with tasks left, one for each 20 seconds. From events.",
           lambda s: s.events.idle_penalty),
)
# fmt: on

OPS_KEY = "ops_fail_rate"
OPS = MetricInfo("Own timeouts", ("all",), "lower", rate=True, family="core")
OPS_MEANING = (
    "The share of the episodes that ran in which the policy's own seat timed out, or was blamed for a failure (Ops%)."
)
"""Declared apart, because it counts episodes, excluded ones too, where the others count clean seats."""


def own_failure(episode: Episode, policy: str) -> bool:
    return any(episode.policies[slot] == policy for slot in episode.at_fault)


class Column:
    """A metric's values for every seat."""

    def __init__(self, metric: Metric, seats: Seats) -> None:
        self.metric = metric
        self._episode = seats.episode
        values = metric.formula(seats)
        self.den: Floats | None
        self.num, self.den = values if isinstance(values, tuple) else (values, None)
        self.known: Mask = ~np.isnan(self.num) if self.den is None else ~np.isnan(self.num) & (self.den > 0)
        self.empty = not self.known.any()
        if metric.rate:
            self._step = 1.0
        elif metric.any_scale:
            self._step = stats.common_step(self.num[self.known])
        else:
            self._step = float(is_whole(self.num[self.known]))

    def fit(self, chosen: Indexes) -> Fit | None:
        if self.empty:
            return None
        den = None if self.den is None else self.den[chosen]
        return stats.fit(self._episode[chosen], self.num[chosen], den, rate=self.metric.rate, step=self._step)

    def values(self, chosen: Indexes) -> tuple[Indexes, Floats]:
        """Those of the chosen seats that have a value, and the values."""
        chosen = chosen[self.known[chosen]]
        return chosen, self.num[chosen] if self.den is None else self.num[chosen] / self.den[chosen]


def is_whole(values: Floats) -> bool:
    return bool((values == np.rint(values)).all())


def columns(seats: Seats, own: Sequence[Metric]) -> dict[str, Column]:
    return {metric.key: Column(metric, seats) for metric in (*METRICS, *own)}
