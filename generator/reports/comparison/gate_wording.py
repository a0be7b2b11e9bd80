"""The gate's four conditions in words: what each one found, and what would meet one that failed."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from generator.experiment.looks import Failure, Look
from generator.experiment.results import (
    FEW_SHORT,
    WARNINGS,
    Candidate,
    ConditionName,
    GateCondition,
    MetricRole,
    Sample,
    SecondLook,
)
from generator.model.episode import ROLES
from generator.reports.comparison import check_wording
from generator.reports.comparison.balance_wording import confounds, row_of
from generator.reports.comparison.schema import ComparisonFigures
from generator.stats.types import FEWEST_TO_TEST
from generator.text import capitalised, count, listing, uncapitalised

_FRESH_RUN = "judge it on fresh episodes"
_WHY_SECOND: dict[SecondLook, str] = {
    "no_gain": "an earlier look at these episodes showed no gain",
    "primary_changed": "the primary metric was chosen or changed after a look at these episodes",
    "cut_short": "the run was made smaller after a look at it",
    "rules_loosened": "these episodes were judged before",
}


class Fault(NamedTuple):
    """Why a condition failed, and what would meet it. Each is a clause."""

    fact: str
    cure: str


class ConditionRow(NamedTuple):
    label: str
    met: bool
    text: str


def condition_rows(figures: ComparisonFigures, arm: Candidate) -> list[ConditionRow]:
    """The page's table of conditions."""
    rows = []
    for condition in arm.conditions:
        said = [f"{capitalised(fact)}. {capitalised(cure)}." for fact, cure in _faults(figures, arm, condition)]
        if condition.reasons == ["interim"]:
            said.append(f"So far {_losses((figures.baseline_sample, arm.sample))}.")
        text = " ".join(said) or _what_was_shown(figures, arm, condition.name)
        rows.append(ConditionRow(_label(condition).capitalize(), condition.met, text))
    return rows


def faults(figures: ComparisonFigures, arm: Candidate) -> list[tuple[str, Fault]]:
    """Each way in which a condition failed, with the condition's name.

    Between unlike arms only that is told, since nothing else is worth putting right before it.
    """
    conditions = [each for each in arm.conditions if each.name == "alike" or arm.decision != "confounded"]
    return [(_label(condition), fault) for condition in conditions for fault in _faults(figures, arm, condition)]


def _label(condition: GateCondition) -> str:
    return condition.name.replace("_", " ")


def _faults(figures: ComparisonFigures, arm: Candidate, condition: GateCondition) -> Iterator[Fault]:
    if condition.met:
        return iter(())
    faults_of = {"complete": _incomplete, "measured": unmeasured, "alike": _unlike, "decided_once": _decided_before}
    return faults_of[condition.name](figures, arm)


def _what_was_shown(figures: ComparisonFigures, arm: Candidate, name: ConditionName) -> str:
    both = figures.baseline_sample, arm.sample
    if name == "complete":
        return f"Both arms have finished. {capitalised(_losses(both))}."
    if name == "measured":
        unchecked = check_wording.unchecked(figures, arm)
        return f"Not checked for harm: {unchecked}." if unchecked else "Every check had enough episodes and files."
    if name == "alike":
        if any(arm.left_out):
            return f"{_games(arm.left_out)} had no counterpart, and the tests leave those out."
        return "No difference shows in the opponents, the game or the time."
    if arm.second_look:
        return f"A second look, since {_WHY_SECOND[arm.second_look]}. The gain holds at p under 0.001."
    if arm.look and arm.look.up_to:
        return f"A planned look, at {arm.look.episodes:,} of up to {count(arm.look.up_to, 'episode')} per arm."
    return "No earlier look at these episodes counts against it."


def _losses(both: tuple[Sample, Sample]) -> str:
    base, cand = ("{:,} of {:,}".format(*sample.lost_so_far) for sample in both)
    deleted = sum(sample.deleted for sample in both)
    gone = f", counting {deleted:,} that an earlier report saw and the folders now lack" if deleted else ""
    return f"the baseline lost {base} episodes and the candidate {cand}{gone}"


def _incomplete(figures: ComparisonFigures, arm: Candidate) -> Iterator[Fault]:
    both = figures.baseline_sample, arm.sample
    if short := [sample for sample in both if sample.finished < sample.expected]:
        base, cand = (f"{sample.finished:,} of {sample.expected:,}" for sample in both)
        fact = f"{base} episodes have finished in the baseline and {cand} in the candidate"
        withdrawn = sum(sample.cancelled + sample.deleted for sample in short)
        if withdrawn and not any(sample.pending for sample in short):
            yield Fault(f"{fact}, not counting {withdrawn:,} that were cancelled or deleted", "play replacements")
        elif all(
            0 < sample.expected - sample.finished <= min(sample.pending, FEW_SHORT * sample.expected)
            for sample in short
        ):
            waiting = listing([folder for sample in short for folder in sample.waiting], most=3)
            yield Fault(fact, f"download the results of {waiting}, or delete what is stuck for good and add --replace")
        else:
            yield Fault(fact, "let the rest finish or play replacements, and download them")
    elif "interim" in arm.warnings and "deleted" not in arm.warnings:
        needed = max(sample.clean_needed for sample in both)
        base, cand = (f"{sample.clean:,}" for sample in both)
        fact = f"each arm needs {needed:,} clean episodes, half of its size, and they have {base} and {cand}"
        yield Fault(fact, "find out why so many fail, and play replacements")
    if "deleted" in arm.warnings:
        yield Fault(_losses(both), "bring those episodes back, or run both arms afresh")
    elif {"overload", "unexplained"} & set(arm.warnings):
        how = "mostly through other seats' timeouts" if "overload" in arm.warnings else "mostly with nobody to blame"
        fact = f"{_losses(both)}, {how}, which is too uneven for chance"
        yield Fault(fact, "find out why episodes were lost, and run both arms afresh")


def unmeasured(figures: ComparisonFigures, arm: Candidate) -> Iterator[Fault]:
    """What could not be measured. Checks that lack the same thing are told once."""
    if arm.decision == "confounded":
        yield Fault("no metric is tested between unlike arms", "make the arms alike")
        return
    gaps = {
        check.gap: check_wording.name(figures, check.metric, check.role) for check in arm.checks if not check.measured
    }
    known = {gap.sources for gap in gaps if gap}
    for group in arm.unchecked:
        if group.gap.cause == "uneven" and group.gap.sources not in known:
            known.add(group.gap.sources)
            gaps[group.gap] = f"the check for harm in {check_wording.name(figures, group.metrics[0], group.role)}"
    for gap, name in gaps.items():
        fact, cure = check_wording.gap_in_words(gap)
        yield Fault(f"{name} {fact}", cure)
    if not gaps:
        yield Fault(f"a test needs {FEWEST_TO_TEST} clean episodes in a role in each arm", "play more episodes")


def _unlike(figures: ComparisonFigures, arm: Candidate) -> Iterator[Fault]:
    if arm.decision == "confounded":
        cure = "run both arms with the same opponents, roles, game and settings"
        yield Fault(f"the arms differ in {listing(confounds(arm), most=3)}", cure)
    for check in arm.balance_checks:
        row = row_of(check)
        if check.topic == "opponents" and check.matched is None:
            fact = "so many opponents were met by one arm only that the arms may have drawn from different pools"
            yield Fault(fact, "run both against one fixed roster")
        elif check.topic == "lone_settings" and check.matched is False:
            lone = listing([*check.base, *check.cand], most=5) or "some settings"
            yield Fault(f"only one arm's settings give {lone}", "run both with the same config")
        elif check.topic == "seats" and check.matched is False:
            fact = f"the subject's seat was {row.base} in the baseline, against {row.cand} in the candidate"
            yield Fault(fact, "seat both versions alike, since some faults show only in some seats")
        elif check.topic == "time" and check.matched is False:
            yield Fault(
                _time_apart(check.base["median"] - check.cand["median"], check.unmatched),
                "run both arms on the same day, since the field drifts",
            )
    if "self_play" in arm.warnings:
        fact = "the candidate played against itself, so a gain may only show a weaker other side"
        yield Fault(fact, "run both versions against the same other policies")


def _time_apart(seconds: float, unmatched: tuple[int, int]) -> str:
    hours = abs(seconds) / 3600
    if hours > 24:
        return f"the arms ran {count(hours / 24, 'day') if hours > 72 else count(math.ceil(hours), 'hour')} apart"
    return f"{_games(unmatched)} ran over 24 hours from the other arm's"


def _games(of_each_arm: tuple[int, int]) -> str:
    return f"{count(of_each_arm[0], 'game')} of the baseline and {of_each_arm[1]:,} of the candidate"


def _decided_before(figures: ComparisonFigures, arm: Candidate) -> Iterator[Fault]:
    if arm.earlier_failures:
        failed = listing([_failure(figures, failure) for failure in arm.earlier_failures], most=3)
        yield Fault(
            f"in an earlier look at these episodes {failed}, which stands whatever the rules become", _FRESH_RUN
        )
    elif arm.dropped_checks:
        names = listing([check.name for check in arm.dropped_checks], most=3)
        checks, them = ("check", "it") if len(arm.dropped_checks) == 1 else ("checks", "them")
        fact = f"the plan dropped or changed the {checks} {names}, which an earlier look at these episodes did not pass"
        yield Fault(fact, f"put {them} back in the plan and pass {them}, or judge the candidate on fresh episodes")
    elif arm.doubts:
        yield Fault(f"it is too early to rule out a harm in {_names(figures, arm.doubts)}", "play the next stage")
    elif arm.second_look:
        fact = f"this is a second look ({_WHY_SECOND[arm.second_look]}), so a gain needs p under 0.001"
        yield Fault(fact, f"{_FRESH_RUN}, under a plan with up_to if you may want to add more")


def _failure(figures: ComparisonFigures, failure: Failure) -> str:
    if failure.guard:
        return f"the guard {failure.guard} {'failed' if failure.firm else 'narrowly failed'}"
    return f"{check_wording.name(figures, failure.metric, failure.role)} got worse"


def _names(figures: ComparisonFigures, metric_roles: list[MetricRole]) -> str:
    return listing([check_wording.name(figures, metric, role) for metric, role in metric_roles])


def look_in_words(look: Look) -> str:
    """Such as `noise at 80 episodes per arm, on win_rate:crew`."""
    target = f"on {listing(look.primary)}" if look.primary else "with no target"
    among = f", among {len(look.candidates)} candidates" if len(look.candidates) > 1 else ""
    where = f", in the report {look.report}" if look.report else ""
    return f"{look.decision} at {count(look.episodes, 'episode')} per arm, {target}{among}{where}"


def rules_of(figures: ComparisonFigures, look: Look) -> str:
    """What a look was judged by, and where, as far as that is not plain from this report."""
    parts = [
        listing(look.primary) or "no target",
        f"against {look.baseline}" if look.baseline != figures.baseline else "",
        f"among {len(look.candidates)} candidates" if len(look.candidates) > 1 else "",
        f"guarded by {listing(look.guards)}" if look.guards else "",
        f"in the report {look.report}" if look.report else "",
    ]
    return ", ".join(filter(None, parts))


def cautions(figures: ComparisonFigures, arm: Candidate) -> list[str]:
    """A sentence for each of a candidate's warnings that belongs to no condition.

    A record in an older format has no conditions, so there every warning gets one.
    """
    if figures.format_1:
        return figures.format_1.notes
    found: list[str] = []
    for warning in arm.warnings:
        condition, meaning = WARNINGS[warning]
        if condition is None:
            found += _caution(warning, figures, arm)
        elif not arm.conditions:
            found.append(f"{warning.capitalize()}: {uncapitalised(meaning)}")
    return found


def _caution(warning: str, figures: ComparisonFigures, arm: Candidate) -> Iterator[str]:
    both = figures.baseline_sample, arm.sample
    match warning:
        case "same_version":
            yield "Both arms are one version, so no difference between them is a gain or a loss: it is chance or drift."
        case "role_mix":
            row = next(row_of(check) for check in arm.balance_checks if check.topic == "roles")
            mix = f"{row.base} in the baseline, against {row.cand} in the candidate"
            yield f"The role mix differs: {mix}. Each role is compared on its own."
        case "unchecked":
            yield from _unchecked_roles(both)
        case "requests_disagree":
            on = _names(figures, list(dict.fromkeys(each for sample in both for each in sample.pools_disagree)))
            yield f"The requests pooled in one arm disagree beyond chance on {on}."
        case "rosters_disagree":
            yield f"The change in {_names(figures, arm.rosters_disagree)} differs from roster to roster beyond chance."


def _unchecked_roles(both: tuple[Sample, Sample]) -> Iterator[str]:
    for role in ROLES:
        base, cand = (sample.by_role[role] for sample in both)
        if not (base or cand):
            yield f"The {role} role is unchecked: the subject never played it in a clean episode."
        elif min(base, cand) < FEWEST_TO_TEST:
            yield (
                f"The {role} role is unchecked, except for a very large harm: a full test needs {FEWEST_TO_TEST} "
                f"episodes in each arm, and they have {base:,} and {cand:,}."
            )
