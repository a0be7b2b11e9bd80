"""Each metric's change between two arms, measured within the rosters that both met."""

from dataclasses import dataclass

import numpy as np

from generator.measures.columns import Column
from generator.measures.figures import Scope
from generator.reports.comparison.arms import Pair
from generator.reports.comparison.rosters import Rosters
from generator.reports.comparison.schema import Delta, RosterChange, Subject
from generator.stats.comparisons import Difference, cochran, difference, within_groups
from generator.stats.estimates import Fit, Indexes, estimate


@dataclass(frozen=True)
class Measured:
    """A delta that has no verdict yet, and the test behind it."""

    delta: Delta
    fits: tuple[Fit | None, Fit | None]
    """What was tested: each arm on the common mix of rosters."""
    test: Difference | None


def measure_delta(pair: Pair, rosters: Rosters | None, metric: str, role: Scope) -> Measured:
    """The values shown are each arm's own. The change, its interval and its p compare like with like."""
    plain = pair.base.fit(metric, role), pair.cand.fit(metric, role)
    groups = rosters.group_numbers[role] if rosters and role != "all" and all(plain) else None
    a, b = fits = plain if groups is None else _on_a_common_mix(pair, pair.evidence.columns[metric], role, groups)
    test = difference(a, b, paired=bool(pair.shared) and role != "all")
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
        balanced=(a.value, b.value) if a and b and groups is not None else None,
        change=change,
        ci=test.ci if test else None,
        p_raw=test.p if test else None,
        effect=change / test.sd if test and test.sd and change is not None else None,
        sd=test.sd if test else None,
    )
    return Measured(delta, fits, test)


def _on_a_common_mix(pair: Pair, column: Column, role: Scope, groups: Indexes) -> tuple[Fit | None, Fit | None]:
    """Reweight both arms' seats to Mantel and Haenszel's mix of groups, in which a group that one arm lacks is out."""
    group_of_seat = groups[pair.evidence.seats.episode]
    amount = np.ones(len(group_of_seat)) if column.den is None else column.den
    chosen = [s[column.known[s] & (group_of_seat[s] >= 0)] for s in (arm.in_role[role] for arm in pair.arms)]
    base, cand = totals = [np.bincount(group_of_seat[s], amount[s], groups.max() + 1) for s in chosen]
    in_both = (base > 0) & (cand > 0)
    if not in_both.any():
        return None, None
    mix = base * cand / np.where(in_both, base + cand, 1)
    fits = []
    for seats, total in zip(chosen, totals, strict=True):
        weights = mix / mix.sum() * total[in_both].sum() / np.where(in_both, total, 1)
        kept = seats[in_both[group_of_seat[seats]]]
        fitted = column.fit(kept, weights[group_of_seat[kept]])
        fits.append(fitted and within_groups(fitted, groups[fitted.episodes]))
    return fits[0], fits[1]


def changes_by_roster(pair: Pair, rosters: Rosters, subject: Subject) -> tuple[list[RosterChange], float | None]:
    """The metric's change within each roster, where there are several, and the p that those changes agree."""
    metric, role = subject
    if role == "all" or len(rosters.groups[role]) < 2:
        return [], None
    seats, column = pair.evidence.seats, pair.evidence.columns[metric]
    changes, tests = [], []
    for group in rosters.groups[role]:
        base, cand = (
            column.fit(arm.in_role[role][np.isin(seats.episode[arm.in_role[role]], [each.game for each in lineups])])
            for arm, lineups in zip(pair.arms, group.lineups, strict=True)
        )
        test = difference(base, cand, paired=bool(pair.shared))
        estimates = estimate(base), estimate(cand)
        ci, p = (test.ci, test.p) if test else (None, None)
        changes.append(
            RosterChange(metric, role, group.opponents, group.rotates, group.imposters, estimates, ci, p, group.variant)
        )
        tests += [(test.gap, test.se**2)] if test else []
    return changes, cochran(tests)
