"""Each metric's verdict, with the tests corrected for their number.

A candidate's tests fall into families, and each family has the look's whole error budget under Holm's correction. A
gain must hold up among the same family's tests of *all* the candidates, so that trying more arms does not find a winner
by chance. A harm need only hold up among its own arm's, so that more arms do not hide it.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from generator.experiment.checks import breaks, round_to_2_figures
from generator.experiment.conditions.decided_once import LookInContext
from generator.experiment.contrasts import Contrast, MetricTest
from generator.experiment.results import Delta, MetricRole, RosterChange, Verdict
from generator.experiment.rules import Rules
from generator.measures.figures import Scope
from generator.measures.metrics import OPS_KEY
from generator.model.episode import ROLES
from generator.stats.comparisons import ALPHA, STRICT_ALPHA, detectable, holm
from generator.stats.estimates import round_down

WIN_RATES: list[MetricRole] = [("win_rate", role) for role in ROLES]
_OWN_FAILURES = "own failures"
_SMALLER_CHANGE = 0.6
"""The share of the detectable change for which a page says how many episodes it would take."""


class Verdicts(Struct):
    """What the tests say of one candidate."""

    deltas: list[Delta] = []
    rosters: list[RosterChange] = []
    """Its wins against each roster, where there are several."""
    doubts: list[MetricRole] = []
    """The metrics that would be harms at 5%, although they are none at this look's level."""


class _Corrected(NamedTuple):
    """A test's result after Holm's correction."""

    p: float
    sharing: int
    """The tests among which its error budget was split: it and those that found nothing."""


_UNCORRECTED = _Corrected(1.0, 1)


class _FamilyMember(Struct, eq=False):
    """One test in its family."""

    test: MetricTest
    family: Hashable
    """Equal for the tests that share an error budget: a primary's rule, or a name such as `core`."""
    p: float
    """Before any correction."""
    context: LookInContext
    can_gain: bool
    """False for a test that only looks for harm."""
    as_harm: _Corrected = _UNCORRECTED
    """Corrected among its own candidate's tests."""
    as_gain: _Corrected = _UNCORRECTED
    """Corrected among the tests of all the candidates."""


def metrics_to_test(contrast: Contrast, rules: Rules) -> list[MetricRole]:
    """The core metrics, those that a rule names, and every other for which either arm has a value."""
    named = rules.named()
    return [
        (metric, role)
        for metric, info in rules.metrics.items()
        for role in info.roles
        if (metric, role) in named or info.family == "core" or _has_values(contrast, metric, role)
    ]


def _has_values(contrast: Contrast, metric: str, role: Scope) -> bool:
    column = contrast.base.columns[metric]
    return not column.empty and any(column.known[arm.in_role[role]].any() for arm in contrast.arms)


def with_verdicts(contrasts: Sequence[Contrast], contexts: Sequence[LookInContext], rules: Rules) -> list[Verdicts]:
    """The verdicts on each candidate, at the levels of its look."""
    of_metrics, of_rosters = [], []
    for contrast, context in zip(contrasts, contexts, strict=True):
        by_metric, by_roster = _members(contrast, context, rules), _roster_members(contrast, context, rules)
        _correct_harms([*by_metric.values(), *(member for _, member in by_roster if member)])
        of_metrics.append(by_metric)
        of_rosters.append(by_roster)

    may_gain = [member for by_metric in of_metrics for member in by_metric.values() if member.can_gain]
    ever_tried = max(len(context.candidates) for context in contexts)
    _correct_gains(may_gain, ever_tried / len(contrasts))

    return [
        _verdicts(contrast, by_metric, by_roster, rules)
        for contrast, by_metric, by_roster in zip(contrasts, of_metrics, of_rosters, strict=True)
    ]


def _verdicts(
    contrast: Contrast,
    by_metric: Mapping[MetricRole, _FamilyMember],
    by_roster: Sequence[tuple[RosterChange, _FamilyMember | None]],
    rules: Rules,
) -> Verdicts:
    """One candidate's verdicts, once its tests have been corrected."""
    verdicts = Verdicts()
    for metric_role in metrics_to_test(contrast, rules):
        member = by_metric.get(metric_role)
        delta = _judged(contrast, contrast.test(*metric_role), member, rules)
        verdicts.deltas.append(delta)
        if delta.verdict != "regressed" and _is_harm(member, contrast, rules, ALPHA):
            verdicts.doubts.append(metric_role)
    for change, member in by_roster:
        regressed = member is not None and _is_harm(member, contrast, rules, member.context.harm_level)
        verdicts.rosters.append(replace(change, regressed=regressed))
        if not regressed and _is_harm(member, contrast, rules, ALPHA):
            verdicts.doubts.append((change.metric, change.role))
    return verdicts


def _members(contrast: Contrast, context: LookInContext, rules: Rules) -> dict[MetricRole, _FamilyMember]:
    """The tests that are made. A metric that could not be measured is still tested for harm, at any size."""
    if contrast.matching.is_confounded:
        return {}
    members = {}
    for metric_role in metrics_to_test(contrast, rules):
        test, family = contrast.test(*metric_role), _family(metric_role, contrast, rules)
        p = test.delta.p_raw
        if p is None and family not in (None, "behaviour"):
            p = contrast.small_sample_p(test)
        if family and p is not None:
            members[metric_role] = _FamilyMember(test, family, p, context, can_gain=test.gap is None)
    return members


def _roster_members(
    contrast: Contrast, context: LookInContext, rules: Rules
) -> list[tuple[RosterChange, _FamilyMember | None]]:
    """Wins against each roster join the exploratory family, since gains elsewhere can hide a collapse against one.

    Where a guard allows the wins to fall, only a roster that is past its bound can be a harm.
    """
    found: list[tuple[RosterChange, _FamilyMember | None]] = []
    for metric_role in WIN_RATES:
        guards = rules.guards_against_harm(*metric_role)
        for change, test in contrast.by_roster(*metric_role):
            p = contrast.small_sample_p(test) if change.p is None else change.p
            is_allowed = bool(guards) and not any(breaks(guard, test) for guard in guards)
            if p is None or is_allowed:
                found.append((change, None))
            else:
                found.append((change, _FamilyMember(test, "exploratory", p, context, can_gain=False)))
    return found


def _family(metric_role: MetricRole, contrast: Contrast, rules: Rules) -> Hashable | None:
    """The family in which a metric is tested. None if it gets no test."""
    metric, role = metric_role
    for rule in rules.primaries:
        if metric_role in rule.metric_roles:
            return rule
    # Where the subject plays itself, one side's gain is the other side's loss. Both are one test.
    is_mirror = metric in ("win_rate", "score_mean") and any(rule.metric == metric for rule in rules.primaries)
    if is_mirror and contrast.base.plays_itself and contrast.cand.plays_itself:
        return metric_role
    family = rules.metrics[metric].family
    if family == "shown" or rules.guards_against_harm(metric, role):
        return None
    return _OWN_FAILURES if metric == OPS_KEY else family


def _by_family(members: Sequence[_FamilyMember]) -> list[list[_FamilyMember]]:
    families: defaultdict[Hashable, list[_FamilyMember]] = defaultdict(list)
    for member in members:
        families[member.family].append(member)
    return list(families.values())


def _correct_harms(members: Sequence[_FamilyMember]) -> None:
    """Sets `as_harm` in one candidate's tests."""
    for family in _by_family(members):
        levels = [member.context.harm_level for member in family]
        for member, corrected in zip(family, _holm([member.p for member in family], levels, 0), strict=True):
            member.as_harm = corrected


def _correct_gains(members: Sequence[_FamilyMember], scale: float) -> None:
    """Sets `as_gain` in the tests of all the candidates.

    `scale` is the candidates that were ever tried over those that are here. Where a staged sweep has dropped some,
    each family grows by that factor, with tests that found nothing.
    """
    for family in _by_family(members):
        levels = [member.context.gain_level for member in family]
        dropped = round(len(family) * max(scale - 1, 0))
        for member, corrected in zip(family, _holm([member.p for member in family], levels, dropped), strict=True):
            member.as_gain = corrected


def _holm(p_values: list[float], levels: list[float], dropped: int) -> list[_Corrected]:
    """Holm's correction, with `dropped` more tests that found nothing."""
    adjusted = holm([*p_values, *[1.0] * dropped])[: len(p_values)]
    moved = [p < level for p, level in zip(adjusted, levels, strict=True)]
    found_nothing = moved.count(False) + dropped
    return [_Corrected(p, found_nothing + int(has_moved)) for p, has_moved in zip(adjusted, moved, strict=True)]


def _is_harm(member: _FamilyMember | None, contrast: Contrast, rules: Rules, level: float) -> bool:
    """Whether the metric moved to its worse side, with a corrected p under this level."""
    if member is None or member.family == "behaviour" or contrast.same_version:
        return False
    return member.test.direction == -rules.sign(member.test.delta.metric) and member.as_harm.p < level


def _judged(contrast: Contrast, test: MetricTest, member: _FamilyMember | None, rules: Rules) -> Delta:
    """The test's delta, with its verdict."""
    metric, role = test.delta.metric_role
    is_primary, is_guarded = (metric, role) in rules.named("primary"), bool(rules.guards_against_harm(metric, role))
    delta = replace(test.delta, target=is_primary, guarded=is_guarded)
    if member is None:
        return delta
    context, is_descriptive = member.context, member.family == "behaviour"
    if _is_harm(member, contrast, rules, context.harm_level):
        delta = replace(delta, p_raw=member.p, p=member.as_harm.p, verdict="regressed", moved=True)
        return _with_power(delta, test, context.harm_level / member.as_harm.sharing, contrast, member, rules)
    if not member.can_gain:
        return delta
    is_gain = test.direction == rules.sign(metric) and not is_descriptive
    p, level = (member.as_gain.p, context.gain_level) if is_gain else (member.as_harm.p, context.harm_level)
    if is_gain and member.family == _OWN_FAILURES:  # that family's budget is for finding a harm
        level = min(level, STRICT_ALPHA)
    moved = p < level
    verdict: Verdict = "noise"
    if is_descriptive:
        verdict = "n/a"
    elif moved and not contrast.same_version:  # a move to the worse side was dealt with above
        verdict = "improved"
    is_prominent = is_primary or rules.metrics[metric].family == "core"
    watch = is_prominent and not moved and not is_gain and member.p < ALPHA
    delta = replace(delta, p=p, verdict=verdict, moved=moved, watch=watch)
    return _with_power(delta, test, context.gain_level / member.as_gain.sharing, contrast, member, rules)


def _with_power(
    delta: Delta, test: MetricTest, level: float, contrast: Contrast, member: _FamilyMember, rules: Rules
) -> Delta:
    """What the test could detect at the level that it was really made at, and what a smaller change would need."""
    base = test.fits[0]
    if not (base and test.difference and test.difference.se):
        return delta
    size = detectable(test.difference.se, level)
    least, most = (0.0, 1.0) if base.rate else base.bounds
    # How far the metric could possibly improve on the baseline's value.
    room = {"higher": most - base.value, "lower": base.value - least, None: size}[rules.metrics[delta.metric].better]
    has_room = room > 1e-9 * size
    smaller = round_down(_SMALLER_CHANGE * (min(size, room) if has_room else size))
    in_a_fresh_run = detectable(test.difference.se, ALPHA / member.as_gain.sharing)
    episodes = round_to_2_figures(contrast.size * (in_a_fresh_run / smaller) ** 2)
    return replace(delta, detectable=size, out_of_reach=size > room, smaller=smaller, episodes_for_smaller=episodes)
