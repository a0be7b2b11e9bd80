"""Each metric's verdict, with the tests corrected for their number.

A candidate's tests fall into families, and each family has an error budget of 5% under Holm's correction. A gain must
hold up among the same family's tests of *all* the candidates, so that trying more arms does not find a winner by
chance. A harm need only hold up among its own arm's, so that more arms do not hide it.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from generator.measures.figures import MetricInfo
from generator.reports.comparison.arms import Pair
from generator.reports.comparison.deltas import Measured
from generator.reports.comparison.rules import Rules
from generator.reports.comparison.schema import Delta, Subject, Verdict
from generator.stats.comparisons import ALPHA, STRICT_ALPHA, detectable, holm
from generator.stats.estimates import round_down

_Place = tuple[int, Subject]
"""A candidate's number, and one of its metrics."""


@dataclass(frozen=True)
class Trial:
    """One candidate against the baseline, measured and waiting for its verdicts."""

    pair: Pair
    measured: dict[Subject, Measured]
    confounded: bool

    @property
    def alpha(self) -> float:
        """An unfinished run may be looked at again, so it needs far stronger evidence (Haybittle-Peto)."""
        return STRICT_ALPHA if self.pair.interim else ALPHA


@dataclass(frozen=True)
class _Corrected:
    p: float
    sharing: int
    """The tests among which its error budget was split: it and those that found nothing."""


def with_verdicts(trials: Sequence[Trial], rules: Rules, metrics: Mapping[str, MetricInfo]) -> list[list[Delta]]:
    """Each trial's deltas, with their verdicts and with what the run could have detected."""
    primary, guarded = rules.subjects("primary"), rules.subjects("guard")
    in_one_arm: defaultdict[Hashable, list[_Place]] = defaultdict(list)
    in_all_arms: defaultdict[Hashable, list[_Place]] = defaultdict(list)
    for number, trial in enumerate(trials):
        for subject, measured in trial.measured.items():
            family = _family(subject, trial.pair, rules, metrics[subject[0]])
            if family and measured.test and not trial.confounded:
                in_one_arm[number, family].append((number, subject))
                in_all_arms[family].append((number, subject))
    as_harm, as_gain = _corrected(in_one_arm, trials), _corrected(in_all_arms, trials)

    def judged(number: int, subject: Subject) -> Delta:
        trial, info = trials[number], metrics[subject[0]]
        delta, test = trial.measured[subject].delta, trial.measured[subject].test
        delta = replace(delta, target=subject in primary, guarded=subject in guarded)
        if test is None or (number, subject) not in as_harm:
            return delta
        is_descriptive = info.family == "behaviour" and not delta.target
        is_gain = test.direction == (1 if info.better == "higher" else -1)
        corrected = (as_gain if is_gain and not is_descriptive else as_harm)[number, subject]
        moved = corrected.p < trial.alpha
        verdict: Verdict = "noise" if not moved or trial.pair.same_version else "improved" if is_gain else "regressed"
        watch = not moved and not is_gain and test.p < ALPHA and (delta.target or info.family == "core")
        delta = replace(delta, p=corrected.p, verdict="n/a" if is_descriptive else verdict, moved=moved, watch=watch)
        return _with_power(delta, test.se, corrected.sharing, trial)

    return [[judged(number, subject) for subject in trial.measured] for number, trial in enumerate(trials)]


def _family(subject: Subject, pair: Pair, rules: Rules, info: MetricInfo) -> Hashable | None:
    """The family in which a metric is tested. None if it gets no test."""
    metric, _ = subject
    for rule in rules.primaries:
        if subject in rule.subjects:
            return rule
    # Where the subject plays itself, one side's gain is the other side's loss. Both are one test.
    is_mirror = metric in ("win_rate", "score_mean") and any(rule.metric == metric for rule in rules.primaries)
    if is_mirror and pair.base.plays_itself and pair.cand.plays_itself:
        return subject
    return None if info.family == "shown" or subject in rules.subjects("guard") else info.family


def _corrected(families: Mapping[Hashable, list[_Place]], trials: Sequence[Trial]) -> dict[_Place, _Corrected]:
    found = {}
    for places in families.values():
        adjusted = holm([trials[number].measured[subject].delta.p_raw or 0.0 for number, subject in places])
        moved = [p < trials[number].alpha for p, (number, _) in zip(adjusted, places, strict=True)]
        for place, p, has_moved in zip(places, adjusted, moved, strict=True):
            found[place] = _Corrected(p, moved.count(False) + has_moved)
    return found


def _with_power(delta: Delta, se: float, sharing: int, trial: Trial) -> Delta:
    """What the test could detect at the level that it was really made at, and what a smaller change would need."""
    if not se:
        return delta
    size = detectable(se, trial.alpha / sharing)
    smaller = round_down(0.6 * size)
    episodes = about(trial.pair.size * (detectable(se, ALPHA / sharing) / smaller) ** 2)
    return replace(delta, detectable=size, smaller=smaller, episodes_for_smaller=episodes)


def about(episodes: float) -> int:
    """To two digits, since every estimate of the episodes needed is rough."""
    return int(float(f"{episodes:.2g}"))
