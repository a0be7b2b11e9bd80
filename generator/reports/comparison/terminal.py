"""A comparison's tables for standard output. The first row of each holds its headings."""

from collections.abc import Collection, Sequence

from generator.errors import CrewriftError
from generator.experiment.results import Candidate, Delta
from generator.rendering import numbers as say
from generator.reports.comparison import check_wording, gate_wording, wording
from generator.reports.comparison.play_wording import with_figures
from generator.reports.comparison.view import ComparisonReport
from generator.reports.example_places import where
from generator.text import listing, whole


def find_arm(report: ComparisonReport, name: str) -> Candidate:
    """The candidate with this place from 1, or with this policy, such as `crewborg:v71` or just `v71`."""
    arms = report.figures.arms
    found = []
    for place, arm in enumerate(arms, 1):
        labels = arm.policy, *arm.sample.other_names
        versions = [label.rpartition(":")[2] for label in labels]
        if name in (str(place), report.name_of(arm), *labels, *versions):
            found.append(arm)
    if len(found) != 1:
        choices = listing([f"{place} ({arm.policy})" for place, arm in enumerate(arms, 1)])
        raise CrewriftError(f"{name} does not name one candidate. Give its version or its number: {choices}.")
    return found[0]


def metric_rows(report: ComparisonReport, arm: Candidate, keys: Collection[str] | None = None) -> list[list[str]]:
    """One candidate against the baseline, metric by metric.

    With `keys` it has those metrics, even where they could not be measured. Otherwise it has all that could be.
    """
    rows = [["Metric", "Baseline", "Candidate", "Games", "Change", "95% interval", "p", "Verdict"]]
    for delta in arm.deltas:
        has_values = bool(delta.n_base or delta.n_cand)
        if has_values if keys is None else delta.metric in keys:
            info = report.figures.metrics[delta.metric]
            values = say.value(info, delta.base), say.value(info, delta.cand)
            games = ", ".join(whole(estimate.episodes) for estimate in delta.estimates)
            change = say.change(info, delta.change), say.change_interval(info, delta.ci), say.p_value(delta.p)
            rows.append([_key(delta), *values, games, *change, _verdict(delta) or say.NONE])
    return rows


def sweep_rows(report: ComparisonReport) -> list[list[str]]:
    """Every metric in every arm, with the verdicts that are more than noise."""
    figures = report.figures
    rows = [["Metric", figures.baseline, *map(report.name_of, figures.arms)]]
    measured = {d.metric_role: d for arm in figures.arms for d in arm.deltas if d.n_base or d.n_cand}
    for metric_role, any_delta in measured.items():
        info = figures.metrics[any_delta.metric]
        row = [_key(any_delta), say.value(info, any_delta.base)]
        for arm in figures.arms:
            delta = arm.delta(*metric_role)
            verdict = _verdict(delta) if delta else ""
            row.append(f"{say.value(info, delta.cand if delta else None)} {'' if verdict == 'noise' else verdict}")
        rows.append(row)
    return rows


def behaviour_rows(report: ComparisonReport, arms: Sequence[Candidate]) -> list[list[str]]:
    """What changed in each candidate's play, with one of its games that shows it."""
    rows = [["Candidate", "Metric", "Baseline", "Value", "p", "Example"]]
    for arm in arms:
        for stored in arm.behaviours:
            info, moved = report.figures.metrics[stored.metric], with_figures(arm, stored)
            values = say.value(info, moved.before), say.value(info, moved.after), say.p_value(moved.p)
            rows.append([report.name_of(arm), f"{moved.metric}:{moved.role}", *values, where(report, moved.cand)])
    return rows


def arm_rows(report: ComparisonReport) -> list[list[str]]:
    """Each arm's size and decision."""
    figures, base = report.figures, report.figures.baseline_sample
    rows = [["Arm", "Policy", "Clean", "Found", "Decision", "Next", "Why it does not win"]]
    rows.append(["0", base.policy, whole(base.clean), whole(base.found), "the baseline", say.NONE, say.NONE])
    for place, arm in enumerate(figures.arms, 1):
        why_not = "It wins" if figures.winner and arm is figures.leader else wording.why_not(figures, arm)
        sizes = whole(arm.sample.clean), whole(arm.sample.found)
        rows.append([str(place), arm.policy, *sizes, wording.decision_label(arm), arm.action or say.NONE, why_not])
    return rows


def check_rows(report: ComparisonReport, arm: Candidate) -> list[list[str]]:
    """One candidate's checks, its other harms and gains, and the gate's conditions."""
    figures = report.figures
    rows = [["Check", "On", "Result", "Detail"]]
    for check in arm.checks:
        info = figures.metrics[check.metric]
        if check.measured:
            interval = check_wording.check_interval(info, check)
            detail = check_wording.check_against_bound(figures, check) + (interval and f" (95% interval {interval})")
        else:
            detail = "; ".join(check_wording.gap_in_words(check.gap))
        rows.append([check.kind, f"{check.metric}:{check.role}", check_wording.check_result(check), detail])
    for kind, delta in report.notable(arm):
        if not delta.target:
            rows.append(["default", _key(delta), kind.lower(), check_wording.change_in_words(figures, delta)])
    for roster in arm.rosters:
        if roster.regressed:
            detail = check_wording.roster_moved(figures, roster)
            rows.append(["default", f"{roster.metric}:{roster.role}", "regressed", detail])
    for condition in gate_wording.condition_rows(figures, arm):
        rows.append(["condition", condition.label.lower(), "met" if condition.met else "not met", condition.text])
    return rows


def _key(delta: Delta) -> str:
    """As --target and a plan name it."""
    return f"{delta.metric}:{delta.role}"


def _verdict(delta: Delta) -> str:
    if delta.verdict in ("improved", "regressed"):
        return delta.verdict
    return "possible harm" if delta.watch else "changed" if delta.moved else delta.verdict.replace("n/a", "")
