"""A candidate against the baseline: each metric's change, measured within the groups of games that both arms share."""

from functools import cached_property

import numpy as np
from msgspec import Struct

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


class MetricTest(Struct, frozen=True):
    """One metric's change, which has no verdict yet, and the test behind it."""

    delta: Delta
    fits: tuple[Fit | None, Fit | None]
    """What was tested: each arm on the common mix of groups."""
    difference: Difference | None
    """None under 10 episodes in an arm."""
    gap: Gap | None
    """Why it can neither gain nor pass a check. It can still show a harm."""
    seats: tuple[Indexes, Indexes]
    """Each arm's seats that the test counts."""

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
        """Whether both arms are one build, so that no difference between them is a gain or a harm."""
        return not set(self.base.names).isdisjoint(self.cand.names)

    @cached_property
    def size(self) -> float:
        """The clean episodes of two equal arms that would be as precise as these: the harmonic mean of their sizes."""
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
        found = []
        for compared in self.matching.rosters:
            base, cand = (arm.seats_in(compared.games, role) for arm in self.arms)
            if len(base) or len(cand):
                test = self._test(metric, role, (base, cand))
                change = RosterChange(
                    metric=metric,
                    role=role,
                    opponents=compared.roster.opponents,
                    rotates=compared.roster.rotates,
                    imposters=compared.imposters,
                    estimates=test.delta.estimates,
                    ci=test.delta.ci,
                    p=test.delta.p_raw,
                    variant=compared.variant,
                )
                found.append((change, test))
        return found if len(found) > 1 else []

    def seats_on_one_mix(self, role: Role) -> tuple[Indexes, Indexes]:
        """Each arm's seats in this role, thinned until both have the same mix of groups. For tests without weights."""
        if self._groups is None:
            return self.base.in_role[role], self.cand.in_role[role]
        size = max(groups.max() for groups in self._groups) + 1
        counts = []
        for arm, group_of_episode in zip(self.arms, self._groups, strict=True):
            groups = group_of_episode[arm.games_as(role)]
            counts.append(np.bincount(groups[groups >= 0], minlength=size))
        # Each group keeps the smaller of its two shares of an arm.
        shares = np.minimum(*(in_arm / max(in_arm.sum(), 1) for in_arm in counts))

        kept = []
        for arm, group_of_episode, in_arm in zip(self.arms, self._groups, counts, strict=True):
            games, wanted = arm.games_as(role), np.ceil(shares * in_arm.sum() - 1e-9).astype(int)
            groups = group_of_episode[games]
            chosen = np.concatenate([games[groups == group][:most] for group, most in enumerate(wanted)])
            kept.append(arm.seats_in(chosen, role))
        return kept[0], kept[1]

    def small_sample_p(self, test: MetricTest) -> float | None:
        """The p of a change that has too few episodes for the usual test. None if an arm has no value at all."""
        if test.delta.change is None:
            return None
        base, cand = (self._episode_totals(test.delta.metric, seats) for seats in test.seats)
        return permutation_p(base, cand)

    def _test(self, metric: str, role: Scope, seats: tuple[Indexes, Indexes]) -> MetricTest:
        """Test a metric between these seats of each arm.

        The values that are shown are each arm's own. The change, its interval and its p compare like with like.
        """
        if metric == OPS_KEY:
            fits = own_fits = self.base.fit(metric, role), self.cand.fit(metric, role)
        else:
            column = self.base.columns[metric]
            fits = own_fits = column.fit(seats[0]), column.fit(seats[1])
            if self._groups and all(own_fits):
                seats, fits = self._on_a_common_mix(metric, seats, self._groups)

        base, cand = fits
        found = difference(base, cand, paired=bool(self.shared) and role != "all")
        p = found.p if found else None
        if metric == OPS_KEY and base and cand:  # own failures are rare, so their test is exact
            p = fisher_p(self.base.crash_share, self.cand.crash_share)
        change = cand.value - base.value if base and cand else None
        own_base, own_cand = map(estimate, own_fits)
        delta = Delta(
            metric=metric,
            role=role,
            base=own_base.value,
            cand=own_cand.value,
            n_base=own_base.episodes,
            n_cand=own_cand.episodes,
            estimates=(own_base, own_cand),
            balanced=(base.value, cand.value) if base and cand and fits is not own_fits else None,
            change=change,
            ci=found.ci if found else None,
            p_raw=p,
            effect=change / found.sd if found and found.sd and change is not None else None,
            sd=found.sd if found else None,
        )
        gap = gap_in(self.arms, metric, role, (base.n if base else 0, cand.n if cand else 0))
        return MetricTest(delta, fits, found, gap, seats)

    def _on_a_common_mix(
        self, metric: str, seats: tuple[Indexes, Indexes], groups: tuple[Indexes, Indexes]
    ) -> tuple[tuple[Indexes, Indexes], tuple[Fit | None, Fit | None]]:
        """Those of the seats that can be compared, and each arm's fit once both have the same mix of groups.

        A group's weight is that of Mantel and Haenszel (J Natl Cancer Inst 22, 1959), `a × b / (a + b)` for the arms'
        totals in it, so a group in which one arm has no value is out.
        """
        column, episode_of = self.base.columns[metric], self.base.seats.episode
        denominators = np.ones(len(episode_of)) if column.den is None else column.den
        size = max(group_of_episode.max() for group_of_episode in groups) + 1
        usable, totals = [], []
        for in_arm, group_of_episode in zip(seats, groups, strict=True):
            chosen = in_arm[column.known[in_arm] & (group_of_episode[episode_of[in_arm]] >= 0)]
            usable.append(chosen)
            totals.append(np.bincount(group_of_episode[episode_of[chosen]], denominators[chosen], size))

        base, cand = totals
        in_both = (base > 0) & (cand > 0)
        if not in_both.any():
            return seats, (None, None)
        mix = base * cand / np.where(in_both, base + cand, 1)

        kept, fits = [], []
        for chosen, group_of_episode, total in zip(usable, groups, totals, strict=True):
            # Weighted so, each group has its share of the mix, and the arm's whole denominator stays what it was.
            weights = mix / mix.sum() * total[in_both].sum() / np.where(in_both, total, 1)
            group_of_seat = group_of_episode[episode_of[chosen]]
            is_shared = in_both[group_of_seat]
            kept.append(chosen[is_shared])
            fitted = column.fit(chosen[is_shared], weights[group_of_seat[is_shared]])
            fits.append(fitted and within_groups(fitted, group_of_episode[fitted.episodes]))
        return (kept[0], kept[1]), (fits[0], fits[1])

    def _episode_totals(self, metric: str, seats: Indexes) -> tuple[Floats, Floats]:
        """The numerator and the denominator of each episode in which these seats have a value."""
        column = self.base.columns[metric]
        seats = seats[column.known[seats]]
        episodes = np.unique(self.base.seats.episode[seats], return_inverse=True)[1]
        denominators = np.bincount(episodes, None if column.den is None else column.den[seats])
        return np.bincount(episodes, column.num[seats]).astype(float), denominators.astype(float)
