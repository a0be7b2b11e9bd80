"""Decided once: episodes get one chance at the usual level, and what they showed stays with them.

Every further chance at 5% adds false gains, whether it comes from more episodes, another target or fewer arms. So a
*second look* needs p under 0.001. A plan with `up_to` may look several times, and shares the 5% among its looks.
"""

from collections.abc import Sequence
from operator import eq

from msgspec import Struct
from msgspec.structs import replace

from generator.experiment.conditions.measured import is_always_zero
from generator.experiment.contrasts import Contrast
from generator.experiment.looks import Failure, Look, LookOutcome, UnmetCheck
from generator.experiment.memory import Recalled, checksum
from generator.experiment.results import FEW_SHORT, Candidate, Check, GateCondition, Sample, SecondLook
from generator.experiment.rules import Rules, guard_name
from generator.stats.comparisons import ALPHA, STRICT_ALPHA
from generator.stats.stages import look_level, z_of


class LookInContext(Struct, frozen=True):
    """Where a candidate's look stands among the earlier ones at its episodes, and the levels that follow from that."""

    look: Look
    """This look, so far without its result."""
    earlier: tuple[Look, ...]
    """The earlier looks that count, and those whose harms stand."""
    seen: tuple[Look, ...]
    """The earlier looks against this baseline that saw enough of the run for their checks to have to stay."""
    stages: tuple[float, ...]
    """The share of `up_to` that had been played at each stage, this one included. Without stages it is (1,)."""
    second_look: SecondLook | None
    is_left_behind: bool = False
    """Whether a staged sweep has gone on without the candidate. It gets no new chance from the baseline's games."""

    @property
    def candidates(self) -> tuple[str, ...]:
        """All that share the error budget, with any that a staged sweep has dropped."""
        return self.look.candidates

    @property
    def harm_level(self) -> float:
        """The p under which a harm is shown.

        An unfinished run may be looked at again and again, so it needs far more (the Haybittle-Peto rule).
        """
        level = look_level(self.stages)
        return level if self.look.finished else min(level, STRICT_ALPHA)

    @property
    def gain_level(self) -> float:
        """The p under which a gain is shown. Only a gain is held to a stricter level on a second look."""
        return min(self.harm_level, STRICT_ALPHA) if self.second_look or self.is_left_behind else self.harm_level

    @property
    def mechanism_level(self) -> float:
        """The p under which a check that asks a metric to move is passed."""
        return look_level(self.stages) if self.look.finished else ALPHA


def in_context(
    contrast: Contrast,
    samples: tuple[Sample, Sample],
    recalled: tuple[Recalled, Recalled],
    rules: Rules,
    candidates: Sequence[str],
) -> LookInContext:
    """Set a candidate's look beside the earlier ones at its episodes, and so find the levels at which it is tested.

    `samples` and `recalled` are the baseline's and then the candidate's. `candidates` are all those of the run.
    """
    look, earlier = _new_look(contrast, samples, recalled, rules, candidates), recalled[1].looks
    guards = _bounds_by_name(rules)
    counted = [each for each in earlier if _counts(each, look, guards, samples[1])]
    stages = [each for each in counted if look.up_to and each.finished and _is_same_experiment(each, look)]

    # An arm that a staged sweep has dropped still had its share of the budget.
    dropped = {name for stage in stages for name in stage.candidates} - set(candidates)
    look = replace(look, candidates=(*look.candidates, *sorted(dropped)))

    has_shrunk = any(arm.has_shrunk for arm in recalled)
    is_left_behind = not has_shrunk and len(candidates) > 1 and _is_left_behind(look, stages)
    is_between_stages = not (has_shrunk or is_left_behind) and _is_between_stages(look, stages)
    if is_left_behind or is_between_stages:
        look = replace(look, finished=look.finished and not is_between_stages)
        unplanned = [each for each in counted if each not in stages]
        second_look = _why_second(unplanned, look)
    else:
        second_look = _second_look(look, counted, stages, has_shrunk=has_shrunk)
    if all(each.second for each in counted) and _was_tied_as_baseline(contrast, recalled):
        second_look = second_look or "no_gain"

    return LookInContext(
        look=look,
        earlier=tuple(each for each in earlier if each in counted or _regressions(each)),
        seen=tuple(each for each in earlier if _has_seen_enough(each, look)),
        stages=_shares_played(look, stages),
        second_look=second_look,
        is_left_behind=is_left_behind,
    )


def _is_left_behind(look: Look, stages: Sequence[Look]) -> bool:
    """Whether the baseline has played on since the candidate's last stage, and the candidate has not."""
    return look.episodes < (look.up_to or 0) and any(
        (stage.episodes, stage.measured[1]) == (look.episodes, look.measured[1]) and not _is_same_look(stage, look)
        for stage in stages
        if stage.measured[0] < look.measured[0]
    )


def _is_between_stages(look: Look, stages: Sequence[Look]) -> bool:
    """Whether only one arm has grown since the last stage, so that the next one is under way."""
    last = max(stages, key=lambda stage: stage.episodes, default=None)
    if last is None or look.episodes != last.episodes or look.episodes >= (look.up_to or 0):
        return False
    if any(_is_same_look(stage, look) for stage in stages):
        return False
    return any(now > then for now, then in zip(look.measured, last.measured, strict=True))


def _was_tied_as_baseline(contrast: Contrast, recalled: tuple[Recalled, Recalled]) -> bool:
    """Whether these arms were judged the other way round, and were within noise. That test looked both ways."""
    return not contrast.same_version and any(
        look.finished and look.decision == "noise" and look.report in recalled[1].reports
        for look in recalled[0].looks
        if look.baseline in contrast.cand.names
    )


def _bounds_by_name(rules: Rules) -> set[str]:
    """Every bound that the rules now set, named as `Failure.guard` names one."""
    return {
        guard_name(Check(metric, role, "guard", rule.bound, rule.limit))
        for rule in rules.others
        for metric, role in rule.metric_roles
    }


def _shares_played(look: Look, stages: Sequence[Look]) -> tuple[float, ...]:
    """The share of `up_to` at each earlier stage, and then at this look. An unfinished look counts as its plan's."""
    if not look.up_to:
        return (1.0,)
    size = min(max(look.episodes, 1 if look.finished else look.planned), look.up_to)
    earlier_sizes = sorted({stage.episodes for stage in stages if stage.episodes < size})
    return tuple(episodes / look.up_to for episodes in [*earlier_sizes, size])


def _second_look(look: Look, counted: Sequence[Look], stages: Sequence[Look], *, has_shrunk: bool) -> SecondLook | None:
    """Why this is a second look, or None if it is not.

    `counted` are the earlier looks that count, and `stages` those of them that belong to this staged run.
    """
    # The same look again is whatever it was the first time.
    if same := [each for each in counted if _is_same_look(each, look)]:
        if not all(each.second for each in same):
            return None
        return _why_second([each for each in counted if each not in same], look) or "no_gain"

    # Earlier stages were planned for, so long as the run has only grown since and none of them had reached `up_to`.
    size = min(look.episodes, look.up_to or 0)
    if not has_shrunk and all(stage.episodes < size for stage in stages):
        counted = [each for each in counted if each not in stages]
    return _why_second(counted, look)


def _new_look(
    contrast: Contrast,
    samples: tuple[Sample, Sample],
    recalled: tuple[Recalled, Recalled],
    rules: Rules,
    candidates: Sequence[str],
) -> Look:
    """What is known of a look before its tests are made. `judging.py` fills in its result."""
    primaries = sorted(rules.primaries, key=rules.name_of)
    deltas = [contrast.test(*each).delta for each in rules.named("primary")]
    measured = sum(delta.n_base for delta in deltas), sum(delta.n_cand for delta in deltas)
    return Look(
        policy=contrast.cand.policy,
        baseline=contrast.base.policy,
        episodes=min(sample.finished for sample in samples),
        primary=tuple(map(rules.name_of, primaries)),
        guards=(),
        decision="",
        won=False,
        level=ALPHA,
        z=None,
        bound=z_of(ALPHA),
        second=False,
        finished=not any(sample.is_interim for sample in samples),
        planned=samples[1].needed,
        up_to=rules.up_to,
        candidates=tuple(sorted(candidates)),
        definitions=checksum("".join(_definition(rule.metric, rules) for rule in primaries)),
        sample=(
            checksum(recalled[0].sample + recalled[1].sample),
            checksum(recalled[0].clean_sample + recalled[1].clean_sample),
        ),
        measured=measured if deltas else (samples[0].clean, samples[1].clean),
        outcome="untested",
        failures=(),
    )


def _definition(metric: str, rules: Rules) -> str:
    """A checksum of how a metric is declared, so that a changed one is not taken for its earlier self."""
    return checksum(f"{rules.metrics[metric].better} {rules.definitions.get(metric, '')}")


def _counts(earlier: Look, now: Look, guards: set[str], sample: Sample) -> bool:
    """Whether an earlier look counts against this one. One that could test nothing never does.

    A finished look always counts. An unfinished one counts only if the user may have acted on it: by making the run
    smaller or, once over half of the run had been seen, by changing the primary metric or dropping a failed guard.
    """
    if earlier.outcome == "untested":
        return False
    if earlier.finished or _is_cut_short(earlier, now):
        return True
    has_dropped_a_guard = any(failure.guard and failure.guard not in guards for failure in earlier.failures)
    return 2 * earlier.episodes > sample.needed and (has_dropped_a_guard or not _has_same_primary(earlier, now))


def _has_seen_enough(earlier: Look, now: Look) -> bool:
    """Whether it compared these arms once the run was finished, or over half played."""
    is_far_enough = earlier.finished or 2 * earlier.episodes > now.planned
    return is_far_enough and earlier.outcome != "untested" and earlier.baseline == now.baseline


def _is_cut_short(earlier: Look, now: Look) -> bool:
    """Whether the run is now planned to be, and is, clearly smaller than it was planned to be then."""
    return max(now.planned, now.episodes) < (1 - FEW_SHORT) * earlier.planned


def _has_same_primary(earlier: Look, now: Look) -> bool:
    return (earlier.primary, earlier.definitions) == (now.primary, now.definitions)


def _is_same_experiment(earlier: Look, now: Look) -> bool:
    return _has_same_primary(earlier, now) and (earlier.baseline, earlier.up_to) == (now.baseline, now.up_to)


def _is_same_look(earlier: Look, now: Look) -> bool:
    """The same question of the same episodes, among as many candidates. Files that were missing may have come since."""
    has_no_less = all(then <= present for then, present in zip(earlier.measured, now.measured, strict=True))
    # The clean episodes stay the same when more are lost, and all of them do when missing results arrive.
    is_same_run = earlier.finished and has_no_less and any(map(eq, earlier.sample, now.sample))
    return is_same_run and _is_same_experiment(earlier, now) and len(earlier.candidates) <= len(now.candidates)


def _why_second(earlier: Sequence[Look], now: Look) -> SecondLook | None:
    """Why these looks make this one a second look, if they do."""
    for look in earlier:
        is_repair = look.outcome == "unmeasured" and look.primary == now.primary
        if not _has_same_primary(look, now) and not is_repair:
            return "primary_changed"
    if any(_is_cut_short(look, now) for look in earlier):
        return "cut_short"
    return "no_gain" if any(look.outcome == "no_gain" for look in earlier) else None


def _regressions(look: Look) -> list[Failure]:
    """The harms that it showed, without the guards that it failed."""
    return [failure for failure in look.failures if not failure.guard]


def failures_in(candidate: Candidate, contrast: Contrast, rules: Rules) -> tuple[Failure, ...]:
    """The harms that this look shows, and the guards that it fails."""
    if contrast.same_version:
        return ()
    harms = [delta.metric_role for delta in candidate.deltas if delta.verdict == "regressed"]
    harms += [(roster.metric, roster.role) for roster in candidate.rosters if roster.regressed]
    found = [Failure(*metric_role) for metric_role in dict.fromkeys(harms)]
    for check in candidate.checks_of("guard"):
        if _has_truly_failed(check, contrast, rules):
            found.append(
                Failure(check.metric, check.role, guard_name(check), _definition(check.metric, rules), check.firm)
            )
    return tuple(found)


def _has_truly_failed(check: Check, contrast: Contrast, rules: Rules) -> bool:
    """A metric of the user's that is 0 in both arms says nothing of the candidate. Its name may yet be corrected."""
    is_blank = check.metric in rules.definitions and all(
        is_always_zero(arm, check.metric, check.role) for arm in contrast.arms
    )
    return check.failed and not is_blank


def failures_that_stand(
    context: LookInContext, guards: Sequence[Check], now: Sequence[Failure], rules: Rules
) -> list[Failure]:
    """The failures of earlier looks that this one neither shows itself nor clears.

    Only a close failure can be cleared: by a firm pass of the same guard, or by any pass of it in a later stage.
    """
    shown = {(failure.metric, failure.role, failure.guard) for failure in now}
    passed = {(guard_name(check), _definition(check.metric, rules)): check for check in guards if check.passed}
    found: dict[tuple[str, ...], Failure] = {}
    for look in context.earlier:
        if look.baseline != context.look.baseline:  # a harm is a harm against one baseline
            continue
        for failure in look.failures:
            key = failure.metric, failure.role, failure.guard
            check = passed.get((failure.guard, failure.definition))
            if key not in shown and not (check and _clears(check, failure, look, context)):
                found.setdefault(key, failure)
    return list(found.values())


def _clears(passed: Check, failure: Failure, earlier: Look, context: LookInContext) -> bool:
    """Whether this look's pass of a guard clears an earlier look's failure of the same guard."""
    if not earlier.finished:  # a guard that the plan still has was never meant to be judged on that estimate
        return True
    if failure.firm:
        return False
    is_same_staged_run = bool(earlier.up_to) and _is_same_experiment(earlier, context.look) and not context.second_look
    return passed.firm or (is_same_staged_run and earlier.episodes < context.look.episodes)


def unmet_checks(checks: Sequence[Check], look: Look, contrast: Contrast, rules: Rules) -> tuple[UnmetCheck, ...]:
    """The checks that this look does not pass, less the failed guards, which `failures_in` keeps."""
    found = []
    for check in checks:
        has_failed = _has_truly_failed(check, contrast, rules)
        if check.kind == "primary" or check.passed or (has_failed and check.kind == "guard"):
            continue
        definition = _definition(check.metric, rules) if has_failed and look.finished else ""
        found.append(UnmetCheck(guard_name(check), definition, own=check.metric in rules.definitions))
    return tuple(found)


def dropped_checks(context: LookInContext, checks: Sequence[Check], rules: Rules) -> list[UnmetCheck]:
    """The checks that earlier looks did not pass, and that are not among these. Dropping one is no way to meet it."""
    present = [check for check in checks if check.kind != "primary"]
    found: dict[str, UnmetCheck] = {}
    for look in context.seen:
        for unmet in look.unmet:
            if not any(_stands_for(check, unmet, look, rules) for check in present):
                found.setdefault(unmet.name, unmet)
    return list(found.values())


def _stands_for(check: Check, unmet: UnmetCheck, earlier: Look, rules: Rules) -> bool:
    """Whether this check is the one that an earlier look did not pass, or a repair of it.

    A repair keeps the role and the bound. It may declare a user's metric anew, or rename it, as a misspelt key of
    metrics.json needs.
    """
    name = guard_name(check)
    if unmet.definition:
        return (name, _definition(check.metric, rules)) == (unmet.name, unmet.definition)
    is_new = check.metric in rules.definitions and name not in (*earlier.guards, *earlier.mechanism)
    role_and_bound = name.removeprefix(check.metric)
    return name == unmet.name or (unmet.own and is_new and unmet.name.endswith(role_and_bound))


def outcome_of(candidate: Candidate, contrast: Contrast, *, gained: bool, can_gain: bool) -> LookOutcome:
    """What a look showed of its primary metrics."""
    if contrast.same_version or not (candidate.shows_harm or any(delta.p is not None for delta in candidate.deltas)):
        return "untested"
    return "gain" if gained else "no_gain" if can_gain else "unmeasured"


def condition(
    context: LookInContext, *, gained: bool, has_earlier_failures: bool, has_dropped_checks: bool, is_too_early: bool
) -> GateCondition:
    """Whether the candidate was decided once. A second look meets this if its gain holds at the stricter level."""
    applies = {
        "second_look": bool(context.second_look) or has_earlier_failures,
        "earlier_harm": has_earlier_failures,
        "check_dropped": has_dropped_checks,
        "too_early": is_too_early,
    }
    met = not (has_earlier_failures or has_dropped_checks or is_too_early or (context.second_look and not gained))
    return GateCondition("decided_once", met, [reason for reason, holds in applies.items() if holds])


def with_look(earlier: Sequence[Look], look: Look) -> tuple[Look, ...]:
    """The looks to remember. Of a run that is watched as it grows, only the last unfinished one and any harm stay."""

    def is_superseded(other: Look) -> bool:
        if other.finished or _regressions(other):
            return False
        has_same_checks = (other.guards, other.mechanism) == (look.guards, look.mechanism)
        return _is_same_experiment(other, look) and has_same_checks and not _is_cut_short(other, look)

    kept = [other for other in earlier if not is_superseded(other)]
    return tuple(kept) if any(map(look.is_same, kept)) else (*kept, look)
