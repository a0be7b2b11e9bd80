"""Each candidate's decision, and which candidate wins."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean

from generator.measures.figures import MetricInfo
from generator.measures.metrics import OPS_KEY
from generator.reports.comparison.schema import Candidate, Check, Decision, Delta, Subject
from generator.reports.comparison.verdicts import Trial


def decide(
    trial: Trial, deltas: Sequence[Delta], checks: Sequence[Check], metrics: Mapping[str, MetricInfo]
) -> Decision:
    """The table in docs/comparisons.md, read from the top."""
    if trial.confounded:
        return "confounded"
    primaries = [check for check in checks if check.kind == "primary"]
    guards = [check for check in checks if check.kind == "guard"]
    if primaries:
        gained = any(check.passed for check in primaries)
        succeeded = all(check.passed for check in primaries)
        testable = all(check.measured for check in primaries)
    else:  # any gain can offset a harm, but only one in a core metric makes a candidate better
        of_play = [delta for delta in deltas if delta.metric != OPS_KEY]
        core = {delta.verdict for delta in of_play if metrics[delta.metric].family == "core"}
        gained = any(delta.verdict == "improved" for delta in of_play)
        succeeded, testable = "improved" in core, bool(core - {"n/a"})

    if trial.pair.same_version:
        return "noise" if testable else "insufficient"
    if any(delta.verdict == "regressed" for delta in deltas) or any(g.measured and not g.passed for g in guards):
        return "mixed" if gained else "worse"
    if not testable:
        return "insufficient"
    if not all(check.passed for check in checks if check.kind == "mechanism"):
        return "untested"
    if not succeeded:
        return "noise"
    return "better" if all(guard.passed for guard in guards) else "insufficient"


def ranking(arms: Sequence[Candidate], first_primary: Sequence[Subject], info: MetricInfo) -> list[int]:
    """The candidates' places, from the best on the first primary metric. Those that are not comparable come last."""

    def standing(place: int) -> tuple[bool, float]:
        deltas = [delta for delta in arms[place].deltas if delta.subject in first_primary and delta.ci]
        changes = [(1 if info.better == "higher" else -1) * (delta.change or 0) for delta in deltas]
        return arms[place].decision != "confounded", fmean(changes) if changes else -math.inf

    return sorted(range(len(arms)), key=standing, reverse=True)


def winner_among(arms: Sequence[Candidate], ranked: Sequence[int]) -> int | None:
    """The best `better` arm that nothing holds back. While any arm is unfinished it may yet win, so none does."""
    if any("interim" in arm.warnings for arm in arms):
        return None
    return next((place for place in ranked if arms[place].decision == "better" and not arms[place].holds), None)
