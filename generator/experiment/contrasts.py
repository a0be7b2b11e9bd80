"""A candidate against the baseline: each metric's change, measured within the groups of games that both arms share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from generator.experiment.arms import Arm, shared_games
from generator.experiment.conditions.alike import Matching
from generator.experiment.conditions.measured import gap_in
from generator.experiment.results import Delta, Gap, MetricRole, RosterChange
from generator.measures.figures import Scope
from generator.measures.metrics import OPS_KEY
from generator.model.timeline import Role
from generator.stats.comparisons import Difference, difference, within_groups
from generator.stats.estimates import Fit, Floats, Indexes, estimate
from generator.stats.exact import fisher_p, permutation_p


@dataclass(frozen=True)
class MetricTest:
    """One metric's change, which has no verdict yet, and the test behind it."""

    delta: Delta
    fits: tuple[Fit | None, Fit | None]
    """What was tested: each arm on the common mix of groups."""
    difference: Difference | None
    """None under 10 episodes in an arm."""
    gap: Gap | None
    """Why it can neither gain nor pass a check. It can still show a harm."""
    seats: tuple[Indexes, Indexes]

    @property
    def direction(self) -> int:
        """1 if the candidate is higher, -1 if it is lower, else 0."""
        if self.difference and self.delta.metric != OPS_KEY:
            return self.difference.direction
        return int(np.sign(self.delta.change or 0))


class Contrast:
    """Two arms that are compared. Each candidate makes one with the baseline."""

    def __init__(self, base: Arm, cand: Arm) -> None:
        self.base, self.cand, self.arms = base, cand, (base, cand)
        self.shared = len(shared_games(base, cand))
        """How many clean episodes count in both arms."""
        self.matching = Matching(base, cand)
        self._groups = self.matching.groups()
        self._tests: dict[MetricRole, MetricTest] = {}

    @property
    def same_version(self) -> bool:
        return not set(self.base.names).isdisjoint(self.cand.names)

    @cached_property
    def size(self) -> float:
        """The clean episodes of two equal arms that would be as precise as these."""
        return 2 / sum(1 / max(len(arm.games), 1) for arm in self.arms)

    def test(self, metric: str, role: Scope) -> MetricTest:
        """The metric's change over all the games that can be compared."""
        if (metric, role) not in self._tests:
            seats = [arm.in_role.get(role, np.zeros(0, np.intp)) for arm in self.arms]
            self._tests[metric, role] = self._test(metric, role, (seats[0], seats[1]))
        return self._tests[metric, role]

    def by_roster(self, metric: str, role: Scope) -> list[tuple[RosterChange, MetricTest]]:
        """The metric's change within each roster in which the subject held this role, where there are several."""
        if role == "all" or len(self.matching.rosters) < 2:
            return []
        found, episode_of = [], self.base.seats.episode
        for compared in self.matching.rosters:
            base, cand = (
                arm.in_role[role][np.isin(episode_of[arm.in_role[role]], compared.games)] for arm in self.arms
            )
            if len(base) or len(cand):
                test, roster = self._test(metric, role, (base, cand)), compared.roster
                figures = test.delta.estimates, test.delta.ci, test.delta.p_raw
                change = RosterChange(
                    metric, role, roster.opponents, roster.rotates, compared.imposters, *figures, compared.variant
                )
                found.append((change, test))
        return found if len(found) > 1 else []

    def seats_on_one_mix(self, role: Role) -> tuple[Indexes, Indexes]:
        """Each arm's seats in this role, thinned until both have the same mix of groups. For tests without weights."""
        if self._groups is None:
            return self.base.in_role[role], self.cand.in_role[role]
        games = [arm.games_as(role) for arm in self.arms]
        groups = [its_groups[its_games] for its_groups, its_games in zip(self._groups, games, strict=True)]
        size = max(its.max() for its in self._groups) + 1
        counts = [np.bincount(its[its >= 0], minlength=size) for its in groups]
        shares = np.minimum(*(its / max(its.sum(), 1) for its in counts))
        kept = []
        for arm, its_games, its_groups, its_counts in zip(self.arms, games, groups, counts, strict=True):
            wanted = np.ceil(shares * its_counts.sum() - 1e-9).astype(int)
            chosen = np.concatenate([its_games[its_groups == group][:most] for group, most in enumerate(wanted)])
            kept.append(arm.in_role[role][np.isin(arm.seats.episode[arm.in_role[role]], chosen)])
        return kept[0], kept[1]

    def small_sample_p(self, test: MetricTest) -> float | None:
        """The p of a change that has too few episodes for the usual test. None if an arm has no value at all."""
        if test.delta.change is None:
            return None
        base, cand = (self._episode_totals(test.delta.metric, seats) for seats in test.seats)
        return permutation_p(base, cand)

    def _test(self, metric: str, role: Scope, seats: tuple[Indexes, Indexes]) -> MetricTest:
        """The values shown are each arm's own. The change, its interval and its p compare like with like."""
        if metric == OPS_KEY:
            fits = plain = self.base.fit(metric, role), self.cand.fit(metric, role)
        else:
            column = self.base.columns[metric]
            fits = plain = column.fit(seats[0]), column.fit(seats[1])
            if self._groups and all(plain):
                seats, fits = self._on_a_common_mix(metric, seats, self._groups)
        a, b = fits
        found = difference(a, b, paired=bool(self.shared) and role != "all")
        p = found.p if found else None
        if metric == OPS_KEY and a and b:  # own failures are rare, so their test is exact
            p = fisher_p(self.base.crash_share, self.cand.crash_share)
        change = b.value - a.value if a and b else None
        base, cand = map(estimate, plain)
        delta = Delta(
            metric=metric,
            role=role,
            base=base.value,
            cand=cand.value,
            n_base=base.episodes,
            n_cand=cand.episodes,
            estimates=(base, cand),
            balanced=(a.value, b.value) if a and b and fits is not plain else None,
            change=change,
            ci=found.ci if found else None,
            p_raw=p,
            effect=change / found.sd if found and found.sd and change is not None else None,
            sd=found.sd if found else None,
        )
        gap = gap_in(self.arms, metric, role, (a.n if a else 0, b.n if b else 0))
        return MetricTest(delta, fits, found, gap, seats)

    def _on_a_common_mix(
        self, metric: str, seats: tuple[Indexes, Indexes], groups: tuple[Indexes, Indexes]
    ) -> tuple[tuple[Indexes, Indexes], tuple[Fit | None, Fit | None]]:
        """Those of the seats that can be compared, and each arm's fit once both have the same mix of groups.

        A group's weight is that of Mantel and Haenszel (J Natl Cancer Inst 22, 1959), `a × b / (a + b)` for the arms'
        totals in it, so a group in which one arm has no value is out.
        """
        column, episode_of = self.base.columns[metric], self.base.seats.episode
        amount = np.ones(len(episode_of)) if column.den is None else column.den
        size = max(its.max() for its in groups) + 1
        chosen, totals = [], []
        for its_seats, its_groups in zip(seats, groups, strict=True):
            chosen.append(its_seats[column.known[its_seats] & (its_groups[episode_of[its_seats]] >= 0)])
            totals.append(np.bincount(its_groups[episode_of[chosen[-1]]], amount[chosen[-1]], size))
        base, cand = totals
        in_both = (base > 0) & (cand > 0)
        if not in_both.any():
            return seats, (None, None)
        mix = base * cand / np.where(in_both, base + cand, 1)
        kept, fits = [], []
        for its_seats, its_groups, total in zip(chosen, groups, totals, strict=True):
            weights = mix / mix.sum() * total[in_both].sum() / np.where(in_both, total, 1)
            kept.append(its_seats[in_both[its_groups[episode_of[its_seats]]]])
            fitted = column.fit(kept[-1], weights[its_groups[episode_of[kept[-1]]]])
            fits.append(fitted and within_groups(fitted, its_groups[fitted.episodes]))
        return (kept[0], kept[1]), (fits[0], fits[1])

    def _episode_totals(self, metric: str, seats: Indexes) -> tuple[Floats, Floats]:
        """The numerator and the denominator of each episode in which these seats have a value."""
        column = self.base.columns[metric]
        seats = seats[column.known[seats]]
        episodes = np.unique(self.base.seats.episode[seats], return_inverse=True)[1]
        denominators = np.bincount(episodes, None if column.den is None else column.den[seats])
        return np.bincount(episodes, column.num[seats]).astype(float), denominators.astype(float)
