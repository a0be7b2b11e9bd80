"""Measured: every check and every gain rests on enough episodes, and on ones that were not picked by their result."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from generator.experiment.arms import Arm
from generator.experiment.results import Check, Gap, GateCondition, MetricRole, Unchecked
from generator.experiment.rules import Rules
from generator.measures.figures import Scope
from generator.measures.metrics import OPS_KEY
from generator.stats.comparisons import BALANCE_ALPHA
from generator.stats.exact import fisher_p
from generator.stats.types import FEWEST_TO_TEST


def gap_in(arms: tuple[Arm, Arm], metric: str, role: Scope, with_values: tuple[int, int]) -> Gap | None:
    """Why a metric can neither pass a check nor gain, or None if it can.

    `with_values` are the episodes of each arm that have a value for it and can be compared.
    """
    in_base, in_cand = with_values
    if metric == OPS_KEY:
        return Gap("few", (in_base, in_base), (in_cand, in_cand)) if min(with_values) < FEWEST_TO_TEST else None
    column = arms[0].columns[metric]
    base, cand = shares = [_with_source(arm, metric, role) for arm in arms]
    if any(has < could for has, could in shares) and fisher_p(base, cand) < BALANCE_ALPHA:
        return Gap("uneven", base, cand, column.sources)
    if any(2 * has < could for has, could in shares):
        return Gap("source", base, cand, column.sources)
    if min(with_values) < FEWEST_TO_TEST:
        return Gap("few", (in_base, len(arms[0].games_as(role))), (in_cand, len(arms[1].games_as(role))))
    # A misspelt or renamed event, or a misspelt value, gives 0 everywhere, and would pass as a perfect fix. An event
    # that the candidate has only in its other role is spelt right.
    if column.metric.own and not column.metric.may_be_zero and not _has_any(arms[1], metric):
        return Gap("zero")
    return None


def _has_any(arm: Arm, metric: str) -> bool:
    return not all(is_always_zero(arm, metric, role) for role in arm.columns[metric].metric.roles)


def is_always_zero(arm: Arm, metric: str, role: Scope) -> bool:
    return not np.any(arm.columns[metric].values(arm.in_role[role])[1])


def _with_source(arm: Arm, metric: str, role: Scope) -> tuple[int, int]:
    """The arm's episodes in this role that have the metric's sources, and those that should have them."""
    column, own = arm.columns[metric], arm.in_role[role]
    asked = own[~column.unasked[own]]
    return len(arm.seats.games(asked[column.sourced[asked]])), len(arm.seats.games(asked))


def gaps_in_harm_tests(gap_of: Callable[[str, Scope], Gap | None], rules: Rules) -> dict[MetricRole, Gap]:
    """Each metric in which a harm would count by default, and that could not be measured."""
    gaps = {}
    for metric, info in rules.metrics.items():
        for role in info.roles if info.family in ("core", "exploratory") else ():
            if gap := gap_of(metric, role):
                gaps[metric, role] = gap
    return gaps


def unchecked(gaps: Mapping[MetricRole, Gap]) -> list[Unchecked]:
    """These metrics, in groups that share a role and a reason."""
    groups: dict[tuple[object, ...], Unchecked] = {}
    for (metric, role), gap in gaps.items():
        if gap.cause != "zero":  # such a metric was looked at, and can be no worse than 0
            groups.setdefault((role, gap.cause, gap.sources), Unchecked(role, gap, [])).metrics.append(metric)
    return list(groups.values())


def condition(checks: Sequence[Check], gaps: Mapping[MetricRole, Gap], can_gain: bool) -> GateCondition:
    """Whether a candidate was measured.

    `gaps` are those of the metrics in which a harm counts. A source that one arm lacks more than the other may hide a
    harm in any of them. `can_gain` says whether what the candidate must gain in was tested.
    """
    every_gap = [*gaps.values(), *(check.gap for check in checks if check.gap)]
    reasons = ["partial"] if any(gap.cause == "uneven" for gap in every_gap) else []
    return GateCondition("measured", can_gain and not reasons and all(check.measured for check in checks), reasons)
