"""How a candidate met each primary metric, guard and mechanism check."""

import math
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from generator.measures.figures import MetricInfo
from generator.reports.comparison.deltas import Measured
from generator.reports.comparison.rules import Rule, Rules
from generator.reports.comparison.schema import Check, Delta, Subject
from generator.reports.comparison.verdicts import Trial, about
from generator.stats.comparisons import ALPHA, detectable, ratio_interval
from generator.stats.estimates import Z
from generator.stats.types import FEWEST_TO_TEST

_MOST_EPISODES = 100_000
"""A check that would need more an arm is too close to settle."""
_ROUNDING = 1e-9


def checks(
    trial: Trial, rules: Rules, deltas: Mapping[Subject, Delta], metrics: Mapping[str, MetricInfo]
) -> list[Check]:
    """One check for each primary metric, and one for each bound in each role that was played."""
    found = [_primary(rule, deltas, metrics[rule.metric], trial.pair.size) for rule in rules.primaries]
    for rule in rules.others:
        for subject in _played(rule, trial):
            check = Check(*subject, rule.kind, rule.bound, rule.limit)
            judge = _moves if rule.limit is None else _within_bound
            found.append(check if trial.confounded else judge(check, trial.measured[subject], trial.pair.size))
    return found


def _played(rule: Rule, trial: Trial) -> Iterator[Subject]:
    """A rule that names no role does not fail for a role that neither arm played, unless that leaves nothing."""
    played = [r for r in rule.roles if r == "all" or any(len(arm.in_role[r]) for arm in trial.pair.arms)]
    return ((rule.metric, role) for role in played or rule.roles)


def _primary(rule: Rule, deltas: Mapping[Subject, Delta], info: MetricInfo, episodes: float) -> Check:
    """A primary metric with two roles is met by a gain in either. A loss in the other counts as a regression."""
    sign = 1 if info.better == "higher" else -1
    delta = max(
        (deltas[subject] for subject in rule.subjects),
        key=lambda d: (d.verdict == "improved", d.verdict != "n/a", sign * (d.effect or 0), d.n_cand),
    )
    check = Check(delta.metric, delta.role, "primary", "improves", None, value=delta.change, ci=delta.ci)
    if delta.verdict == "n/a" or delta.change is None or delta.ci is None:
        return check
    passed = delta.verdict == "improved"
    firm = passed or max(sign * end for end in delta.ci) < 0
    needed = None if firm else _episodes_for(delta.detectable, sign * delta.change, episodes)
    return replace(check, passed=passed, firm=firm, measured=True, episodes_to_settle=needed)


def _moves(check: Check, measured: Measured, episodes: float) -> Check:
    test, change = measured.test, measured.delta.change
    if test is None or change is None:
        return replace(check, value=change)
    sign, firm = 1 if check.bound == "moves_up" else -1, test.p < ALPHA
    needed = None if firm else _episodes_for(detectable(test.se, ALPHA), sign * change, episodes)
    passed = firm and test.direction == sign
    return replace(check, passed=passed, firm=firm, measured=True, value=change, ci=test.ci, episodes_to_settle=needed)


def _within_bound(check: Check, measured: Measured, episodes: float) -> Check:
    """A bound is judged on the estimate. It is firm when the whole interval is on the same side."""
    assert check.limit is not None
    delta, (base, cand) = measured.delta, measured.fits
    if check.bound in ("at_least", "at_most"):
        value, ci = delta.cand, delta.estimates[1].ci
    elif check.bound in ("max_drop", "max_rise"):
        value, ci = delta.change, delta.ci
    elif base and cand and base.value == 0:  # there is no ratio, and any rise is past the bound
        firm = bool(delta.ci and delta.ci[0] > 0)
        return replace(check, passed=cand.value <= 0, firm=firm, measured=True)
    elif base and cand and base.value > 0:
        value, ci = cand.value / base.value, ratio_interval(base, cand)
    else:
        value, ci = None, None
    if value is None:
        return check

    def margin(figure: float) -> float:
        """How far a figure is on the allowed side of the bound."""
        limit = check.limit or 0.0
        gap = {"at_least": figure - limit, "max_drop": figure + limit}.get(check.bound, limit - figure)
        return 0.0 if math.isclose(gap, 0, abs_tol=_ROUNDING * abs(limit)) else gap

    passed = margin(value) >= 0
    check = replace(check, passed=passed, measured=True, value=value, ci=ci)
    if ci is None:
        return check
    if all((margin(end) >= 0) == passed for end in ci):
        return replace(check, firm=delta.n_cand >= FEWEST_TO_TEST)
    reach = detectable((ci[1] - ci[0]) / (2 * Z), ALPHA)
    return replace(check, episodes_to_settle=_episodes_for(reach, abs(margin(value)), episodes))


def _episodes_for(reach: float | None, distance: float, episodes: float) -> int | None:
    """The episodes an arm with which a run that can now detect `reach` could detect `distance`."""
    if not reach or distance <= 0:
        return None
    needed = episodes * (reach / distance) ** 2
    return about(needed) if needed <= _MOST_EPISODES else None
