"""How a candidate met each primary metric, guard and mechanism check."""

import math
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from generator.experiment.contrasts import Contrast, MetricTest
from generator.experiment.results import Bound, Check, Delta, MetricRole
from generator.experiment.rules import Rule, Rules
from generator.stats.comparisons import ALPHA, detectable, ratio_interval
from generator.stats.estimates import Z
from generator.stats.types import Interval

_MOST_EPISODES = 100_000
"""A check that would need more per arm is too close to settle."""
_ROUNDING = 1e-9


def checks(contrast: Contrast, rules: Rules, deltas: Sequence[Delta], level: float) -> list[Check]:
    """One check for each primary metric, and one for each bound in each role that was played.

    `deltas` have their verdicts, and `level` is the p under which a metric counts as having moved.
    """
    judged = {delta.metric_role: delta for delta in deltas}
    found = [_primary(rule, [judged[each] for each in rule.metric_roles], contrast, rules) for rule in rules.primaries]
    for rule in rules.others:
        for metric_role in _played(rule, contrast):
            check = Check(*metric_role, rule.kind, rule.bound, rule.limit)
            found.append(check if contrast.matching.is_confounded else _bounded(check, contrast, level))
    return found


def _played(rule: Rule, contrast: Contrast) -> Iterator[MetricRole]:
    """A rule that names no role does not apply to a role that neither arm played, unless that leaves nothing."""
    played = [role for role in rule.roles if role == "all" or any(len(arm.in_role[role]) for arm in contrast.arms)]
    return ((rule.metric, role) for role in played or rule.roles)


def _primary(rule: Rule, deltas: Sequence[Delta], contrast: Contrast, rules: Rules) -> Check:
    """A primary metric with two roles is met by a gain in either. A loss in the other counts as a regression."""
    sign = rules.sign(rule.metric)

    def merit(delta: Delta) -> tuple[bool, bool, float, int]:
        return delta.verdict == "improved", delta.verdict != "n/a", sign * (delta.effect or 0), delta.n_cand

    delta = max(deltas, key=merit)
    check = Check(delta.metric, delta.role, "primary", "improves", None, value=delta.change, ci=delta.ci)
    if delta.verdict == "n/a" or delta.change is None:
        return replace(check, value=None, ci=None, gap=contrast.test(*delta.metric_role).gap)
    passed = delta.verdict == "improved"
    firm = passed or delta.ci is None or max(sign * end for end in delta.ci) < 0
    needed = None if firm else _episodes_for(delta.detectable, sign * delta.change, contrast.size)
    return replace(check, passed=passed, firm=firm, measured=True, episodes_to_settle=needed)


def _bounded(check: Check, contrast: Contrast, level: float) -> Check:
    """A guard or a mechanism check, with its result."""
    test = contrast.test(check.metric, check.role)
    result = _moves(check, test, contrast.size, level) if check.limit is None else _within(check, test, contrast.size)
    # A metric that is 0 throughout cannot pass by that, but it can fail by it.
    if test.gap and (test.gap.cause != "zero" or result.passed):
        return replace(check, gap=test.gap)
    return result


def _moves(check: Check, test: MetricTest, episodes: float, level: float) -> Check:
    """A check that asks a metric to move passes when the move is beyond chance, and in the right direction."""
    found, change = test.difference, test.delta.change
    if found is None or change is None:
        return replace(check, value=change)
    sign = 1 if check.bound == "moves_up" else -1
    firm = found.p < level
    needed = None if firm else _episodes_for(detectable(found.se, ALPHA), sign * change, episodes)
    passed = firm and found.direction == sign
    return replace(check, passed=passed, firm=firm, measured=True, value=change, ci=found.ci, episodes_to_settle=needed)


def _within(check: Check, test: MetricTest, episodes: float) -> Check:
    """A bound is judged on the estimate. It is firm when the whole interval is on the same side."""
    assert check.limit is not None
    value, ci = _bounded_figure(check.bound, test)
    if value is None:
        return check
    room = margin(check.bound, check.limit, value)
    check = replace(check, passed=room >= 0, measured=True, value=value if math.isfinite(value) else None, ci=ci)
    if ci is None:
        return check
    if all((margin(check.bound, check.limit or 0, end) >= 0) == check.passed for end in ci):
        return replace(check, firm=True)
    reach = detectable((ci[1] - ci[0]) / (2 * Z), ALPHA)
    return replace(check, episodes_to_settle=_episodes_for(reach, abs(room), episodes))


def _bounded_figure(bound: Bound, test: MetricTest) -> tuple[float | None, Interval | None]:
    """The figure that a bound is about, and its interval: the candidate's value, the change or the ratio."""
    delta, (base, cand) = test.delta, test.fits
    if bound in ("at_least", "at_most"):
        return delta.cand, delta.estimates[1].ci
    if bound != "max_ratio":
        return delta.change, delta.ci
    if not (base and cand) or base.value < 0:
        return None, None
    if base.value > 0:
        return cand.value / base.value, ratio_interval(base, cand)
    # A baseline with no events is taken to have had one, so that a single event in the candidate is no endless rise.
    if not base.step:  # the metric counts no events
        return math.inf if cand.value > 0 else 0.0, None
    return cand.value / (base.step / base.denominator), None


def margin(bound: Bound, limit: float, figure: float) -> float:
    """How far a figure is on the allowed side of a bound. It is negative on the other side."""
    gap = {"at_least": figure - limit, "max_drop": figure + limit}.get(bound, limit - figure)
    return 0.0 if math.isclose(gap, 0, abs_tol=_ROUNDING * abs(limit)) else gap


def breaks(guard: Rule, test: MetricTest) -> bool:
    """Whether the test's estimate is past the guard's bound. A guard that asks for a move allows no fall at all."""
    value = None if guard.limit is None else _bounded_figure(guard.bound, test)[0]
    return value is None or margin(guard.bound, guard.limit or 0, value) < 0


def _episodes_for(reach: float | None, distance: float, episodes: float) -> int | None:
    """Sample size per arm needed to detect `distance`, given that `episodes` per arm can detect `reach`."""
    if not reach or distance <= 0:
        return None
    needed = episodes * (reach / distance) ** 2
    return round_to_2_figures(needed) if needed <= _MOST_EPISODES else None


def round_to_2_figures(episodes: float) -> int:
    """Such as 1,200 for 1,234, since every estimate of the episodes needed is rough."""
    return int(float(f"{episodes:.2g}"))
