"""Each metric's verdict, with the tests corrected for their number.

A candidate's tests fall into families, and each family has the look's whole error budget under Holm's correction. A
gain must hold up among the same family's tests of *all* the candidates, so that trying more arms does not find a winner
by chance. A harm need only hold up among its own arm's, so that more arms do not hide it.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from generator.experiment.checks import breaks, round_to_2_figures
from generator.experiment.conditions.decided_once import LookInContext
from generator.experiment.contrasts import Contrast, MetricTest
from generator.experiment.results import Delta, MetricRole, RosterChange, Verdict
from generator.experiment.rules import Rules
from generator.measures.figures import Scope
from generator.measures.metrics import OPS_KEY
from generator.model.episode import ROLES
from generator.stats.comparisons import ALPHA, detectable, holm
from generator.stats.estimates import round_down

WIN_RATES: list[MetricRole] = [("win_rate", role) for role in ROLES]


@dataclass
class Verdicts:
    """What the tests say of one candidate."""

    deltas: list[Delta] = field(default_factory=list)
    rosters: list[RosterChange] = field(default_factory=list)
    """Its wins against each roster, where there are several."""
    doubts: list[MetricRole] = field(default_factory=list)
    """The metrics that would be harms at 5%, although they are none at this look's level."""


class _Corrected(NamedTuple):
    p: float
    sharing: int
    """The tests among which its error budget was split: it and those that found nothing."""


_UNCORRECTED = _Corrected(1.0, 1)


@dataclass(eq=False)
class _Entry:
    """One test in its family."""

    test: MetricTest
    family: Hashable
    p: float
    context: LookInContext
    can_gain: bool
    as_harm: _Corrected = _UNCORRECTED
    as_gain: _Corrected = _UNCORRECTED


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
    entries = [_entries(*pair, rules) for pair in zip(contrasts, contexts, strict=True)]
    by_roster = [_roster_entries(*pair, rules) for pair in zip(contrasts, contexts, strict=True)]
    for own, own_rosters in zip(entries, by_roster, strict=True):
        _correct_harms([*own.values(), *(entry for _, entry in own_rosters if entry)])
    candidates = max(len(context.candidates) for context in contexts)
    _correct_gains([entry for own in entries for entry in own.values() if entry.can_gain], candidates / len(contrasts))

    found = []
    for contrast, own, own_rosters in zip(contrasts, entries, by_roster, strict=True):
        verdicts = Verdicts()
        for metric_role in metrics_to_test(contrast, rules):
            delta = _judged(contrast, contrast.test(*metric_role), own.get(metric_role), rules)
            verdicts.deltas.append(delta)
            if delta.verdict != "regressed" and _is_harm(own.get(metric_role), contrast, rules, ALPHA):
                verdicts.doubts.append(metric_role)
        for change, entry in own_rosters:
            regressed = entry is not None and _is_harm(entry, contrast, rules, entry.context.harm_level)
            verdicts.rosters.append(replace(change, regressed=regressed))
            if not regressed and _is_harm(entry, contrast, rules, ALPHA):
                verdicts.doubts.append((change.metric, change.role))
        found.append(verdicts)
    return found


def _entries(contrast: Contrast, context: LookInContext, rules: Rules) -> dict[MetricRole, _Entry]:
    """The tests that are made. A metric that could not be measured is still tested for harm, at any size."""
    entries = {}
    for metric_role in [] if contrast.matching.is_confounded else metrics_to_test(contrast, rules):
        test, family = contrast.test(*metric_role), _family(metric_role, contrast, rules)
        p = test.delta.p_raw
        if p is None and family not in (None, "behaviour"):
            p = contrast.small_sample_p(test)
        if family and p is not None:
            entries[metric_role] = _Entry(test, family, p, context, can_gain=test.gap is None)
    return entries


def _roster_entries(
    contrast: Contrast, context: LookInContext, rules: Rules
) -> list[tuple[RosterChange, _Entry | None]]:
    """Wins against each roster join the exploratory family, since gains elsewhere can hide a collapse against one.

    Where a guard allows the wins to fall, only a roster that is past its bound can be a harm.
    """
    found = []
    for metric_role in WIN_RATES:
        guards = rules.guards_against_harm(*metric_role)
        for change, test in contrast.by_roster(*metric_role):
            p = contrast.small_sample_p(test) if change.p is None else change.p
            is_allowed = bool(guards) and not any(breaks(guard, test) for guard in guards)
            found.append((change, None if p is None or is_allowed else _Entry(test, "exploratory", p, context, False)))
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
    return "own failures" if metric == OPS_KEY else family


def _by_family(entries: Sequence[_Entry]) -> list[list[_Entry]]:
    families: defaultdict[Hashable, list[_Entry]] = defaultdict(list)
    for entry in entries:
        families[entry.family].append(entry)
    return list(families.values())


def _correct_harms(entries: Sequence[_Entry]) -> None:
    """Sets `as_harm` in one candidate's entries."""
    for family in _by_family(entries):
        levels = [entry.context.harm_level for entry in family]
        for entry, corrected in zip(family, _holm([entry.p for entry in family], levels, 0), strict=True):
            entry.as_harm = corrected


def _correct_gains(entries: Sequence[_Entry], scale: float) -> None:
    """Sets `as_gain` in all the candidates' entries. `scale` is over 1 where a staged sweep has dropped some arms."""
    for family in _by_family(entries):
        levels, dropped = [entry.context.gain_level for entry in family], round(len(family) * max(scale - 1, 0))
        for entry, corrected in zip(family, _holm([entry.p for entry in family], levels, dropped), strict=True):
            entry.as_gain = corrected


def _holm(p_values: list[float], levels: list[float], dropped: int) -> list[_Corrected]:
    """Holm's correction, with `dropped` more tests that found nothing."""
    adjusted = holm([*p_values, *[1.0] * dropped])[: len(p_values)]
    moved = [p < level for p, level in zip(adjusted, levels, strict=True)]
    return [_Corrected(p, moved.count(False) + dropped + own) for p, own in zip(adjusted, moved, strict=True)]


def _is_harm(entry: _Entry | None, contrast: Contrast, rules: Rules, level: float) -> bool:
    if entry is None or entry.family == "behaviour" or contrast.same_version:
        return False
    return entry.test.direction == -rules.sign(entry.test.delta.metric) and entry.as_harm.p < level


def _judged(contrast: Contrast, test: MetricTest, entry: _Entry | None, rules: Rules) -> Delta:
    """The test's delta, with its verdict."""
    metric, role = test.delta.metric_role
    is_primary, is_guarded = (metric, role) in rules.named("primary"), bool(rules.guards_against_harm(metric, role))
    delta = replace(test.delta, target=is_primary, guarded=is_guarded)
    if entry is None:
        return delta
    context, is_descriptive = entry.context, entry.family == "behaviour"
    if _is_harm(entry, contrast, rules, context.harm_level):
        delta = replace(delta, p_raw=entry.p, p=entry.as_harm.p, verdict="regressed", moved=True)
        return _with_power(delta, test, context.harm_level / entry.as_harm.sharing, contrast, entry, rules)
    if not entry.can_gain:
        return delta
    is_gain = test.direction == rules.sign(metric) and not is_descriptive
    p, level = (entry.as_gain.p, context.gain_level) if is_gain else (entry.as_harm.p, context.harm_level)
    moved = p < level
    verdict: Verdict = "n/a" if is_descriptive else "improved" if moved and not contrast.same_version else "noise"
    is_prominent = is_primary or rules.metrics[metric].family == "core"
    watch = is_prominent and not moved and not is_gain and entry.p < ALPHA
    delta = replace(delta, p=p, verdict=verdict, moved=moved, watch=watch)
    return _with_power(delta, test, context.gain_level / entry.as_gain.sharing, contrast, entry, rules)


def _with_power(delta: Delta, test: MetricTest, level: float, contrast: Contrast, entry: _Entry, rules: Rules) -> Delta:
    """What the test could detect at the level that it was really made at, and what a smaller change would need."""
    base = test.fits[0]
    if not (base and test.difference and test.difference.se):
        return delta
    size = detectable(test.difference.se, level)
    least, most = (0.0, 1.0) if base.rate else base.bounds
    room = {"higher": most - base.value, "lower": base.value - least, None: size}[rules.metrics[delta.metric].better]
    smaller = round_down(0.6 * min(size, room if room > 1e-9 * size else size))
    in_a_fresh_run = detectable(test.difference.se, ALPHA / entry.as_gain.sharing)
    episodes = round_to_2_figures(contrast.size * (in_a_fresh_run / smaller) ** 2)
    return replace(delta, detectable=size, out_of_reach=size > room, smaller=smaller, episodes_for_smaller=episodes)
