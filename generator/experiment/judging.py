"""An experiment from its arms to its winner. `judge` reads from top to bottom as the steps that are taken."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from generator.errors import CrewriftError
from generator.experiment import decisions
from generator.experiment.arms import Arm, shared_games
from generator.experiment.checks import checks
from generator.experiment.conditions import complete, decided_once, measured
from generator.experiment.conditions.decided_once import LookInContext
from generator.experiment.contrasts import Contrast
from generator.experiment.looks import Look
from generator.experiment.memory import Memory, Recalled
from generator.experiment.results import WARNINGS, Candidate, MetricRole, Next, RosterChange, RunnerUp, Sample
from generator.experiment.rules import Rules, guard_name
from generator.experiment.verdicts import WIN_RATES, Verdicts, with_verdicts
from generator.measures.metrics import OPS_KEY
from generator.stats.comparisons import ALPHA, BALANCE_ALPHA, cochran
from generator.stats.stages import z_of
from generator.stats.types import FEWEST_TO_TEST
from generator.text import count


class JudgedRun(Struct, frozen=True):
    """All that `judge` found. A candidate's *place* is its index in `candidates`."""

    baseline: Sample
    candidates: list[Candidate]
    contrasts: list[Contrast]
    """Each candidate against the baseline."""
    ranking: list[int]
    """The candidates' places, from the best on the first primary metric."""
    winner: int | None
    runner_up: RunnerUp | None
    focus: list[MetricRole]
    """The primary metrics in their roles, or the win rates when there are none."""
    next: Next
    looks: list[Look]
    """Every finished look at the candidates' episodes, this one included if it is finished."""

    @property
    def leading(self) -> int:
        """The winner's place, or else that of the best candidate."""
        return self.ranking[0] if self.winner is None else self.winner


def judge(
    arms: Sequence[Arm], rules: Rules, memory: Memory | None = None, requested: Sequence[int | None] = ()
) -> JudgedRun:
    """Compare each arm after the first with the first, and note the look in `memory`.

    `requested` has the size of each arm's requests, where their files state it.
    """
    _refuse_comparison_with_itself(arms)
    memory = memory or Memory()

    # What each arm has, and what earlier reports saw of it.
    recalled = [memory.recall(arm.names, arm.rows, as_candidate=arm is not arms[0]) for arm in arms]
    samples = [
        complete.count_episodes(arm, rules.planned, requested[arm.number] if requested else None, past)
        for arm, past in zip(arms, recalled, strict=True)
    ]

    # Each candidate against the baseline, and the levels that the earlier looks leave it.
    names = [arm.policy for arm in arms[1:]]
    contrasts, contexts = [], []
    for arm, sample, past in zip(arms[1:], samples[1:], recalled[1:], strict=True):
        contrast = Contrast(arms[0], arm)
        contrasts.append(contrast)
        contexts.append(decided_once.in_context(contrast, (samples[0], sample), (recalled[0], past), rules, names))

    # The candidates share an error budget, so their metrics are tested together. Then each is decided by itself.
    all_verdicts = with_verdicts(contrasts, contexts, rules)
    focus = [(metric, role) for metric, role in rules.named("primary") if metric != OPS_KEY] or WIN_RATES
    candidates, looks = [], []
    for contrast, sample, context, verdicts in zip(contrasts, samples[1:], contexts, all_verdicts, strict=True):
        candidate, look = _judge_candidate(contrast, (samples[0], sample), context, verdicts, rules, focus)
        candidates.append(candidate)
        looks.append(look)

    # The winner, if there is one.
    ranked_by = rules.primaries[0].metric_roles if rules.primaries else WIN_RATES
    ranked = decisions.ranking(candidates, ranked_by, rules.sign(ranked_by[0][0]))
    winner = decisions.winner_among(candidates, ranked)
    looks = [replace(look, won=place == winner) for place, look in enumerate(looks)]
    candidates = [replace(candidate, look=look) for candidate, look in zip(candidates, looks, strict=True)]

    _remember(memory, contrasts, samples, recalled, looks)
    candidates_runs = memory.noted[-len(candidates) :]
    return JudgedRun(
        baseline=samples[0],
        candidates=candidates,
        contrasts=contrasts,
        ranking=ranked,
        winner=winner,
        runner_up=None if winner is None else _runner_up(arms[1:], candidates, ranked, winner, rules),
        focus=focus,
        next=decisions.next_for(samples[0], candidates, winner, rules),
        looks=[look for run in candidates_runs for look in run.looks if look.finished],
    )


def _refuse_comparison_with_itself(arms: Sequence[Arm]) -> None:
    for first, second in combinations(arms, 2):
        if (names := set(first.names) & set(second.names)) and (shared := len(shared_games(first, second))):
            raise CrewriftError(
                f"Two arms are {min(names)} and they share {count(shared, 'episode')}, which would be "
                "compared with itself. Give folders of different episodes, or different versions."
            )


def _judge_candidate(
    contrast: Contrast,
    samples: tuple[Sample, Sample],
    context: LookInContext,
    verdicts: Verdicts,
    rules: Rules,
    focus: list[MetricRole],
) -> tuple[Candidate, Look]:
    """A candidate's decision and its four conditions, and the look that they make."""
    its_checks = checks(contrast, rules, verdicts.deltas, context.mechanism_level)
    gains = decisions.gains(verdicts.deltas, its_checks, rules)
    gaps = measured.gaps_in_harm_tests(lambda metric, role: contrast.test(metric, role).gap, rules)
    is_measured = measured.condition(its_checks, gaps, gains.tested)
    rosters, disagree = _roster_changes(contrast, verdicts, focus)
    left_out = [int(games.sum()) for games in contrast.matching.left_out()]
    candidate = Candidate(
        policy=contrast.cand.policy,
        decision="noise",  # this and the warnings are filled in below
        warnings=[],
        deltas=verdicts.deltas,
        checks=its_checks,
        unchecked=measured.unchecked(gaps),
        chance=decisions.chance_by_last_look(context, gains.z, rules),
        sample=samples[1],
        shared=contrast.shared,
        balance_checks=contrast.matching.checks,
        rosters=rosters,
        rosters_disagree=disagree,
        left_out=(left_out[0], left_out[1]),
    )
    decision = decisions.decide(contrast, its_checks, gains, harmed=candidate.shows_harm, measured=is_measured.met)

    failures = decided_once.failures_in(candidate, contrast, rules)
    earlier_failures = decided_once.failures_that_stand(context, candidate.checks_of("guard"), failures, rules)
    dropped_checks = decided_once.dropped_checks(context, its_checks, rules)
    has_planned_size = not any(sample.is_interim for sample in samples)
    may_stop_early = decision == "better" and has_planned_size and context.stages[-1] < 1
    doubts = list(dict.fromkeys(verdicts.doubts + decisions.imprecise_guards(its_checks))) if may_stop_early else []
    conditions = [
        complete.condition(contrast.arms, samples),
        is_measured,
        contrast.matching.condition(),
        decided_once.condition(
            context,
            gained=gains.enough,
            has_earlier_failures=bool(earlier_failures),
            has_dropped_checks=bool(dropped_checks),
            is_too_early=bool(doubts),
        ),
    ]
    cautions = {
        "same_version": contrast.same_version,
        "role_mix": any(check.topic == "roles" and not check.matched for check in contrast.matching.checks),
        "unchecked": any(games < FEWEST_TO_TEST for sample in samples for games in sample.by_role.values()),
        "rosters_disagree": bool(disagree),
    }
    candidate = replace(
        candidate,
        decision=decision,
        conditions=conditions,
        warnings=[key for key in WARNINGS if cautions.get(key) or any(key in each.reasons for each in conditions)],
        second_look=context.second_look or ("rules_loosened" if earlier_failures else None),
        earlier_failures=earlier_failures,
        dropped_checks=dropped_checks,
        doubts=doubts,
    )
    look = replace(
        context.look,
        guards=tuple(map(guard_name, candidate.checks_of("guard"))),
        decision=decision,
        level=_rounded(context.gain_level),
        z=None if gains.z is None else _rounded(gains.z),
        bound=_rounded(z_of(context.gain_level)),
        second=bool(context.second_look),
        outcome=decided_once.outcome_of(candidate, contrast, gained=gains.enough, can_gain=gains.tested),
        failures=failures,
        mechanism=tuple(map(guard_name, candidate.checks_of("mechanism"))),
        unmet=decided_once.unmet_checks(its_checks, context.look, contrast, rules),
    )
    return replace(candidate, action=decisions.action_for(candidate, context)), look


def _rounded(figure: float) -> float:
    """To five digits, so that the same look on another machine is equal."""
    return float(f"{figure:.5g}")


def _roster_changes(
    contrast: Contrast, verdicts: Verdicts, focus: Sequence[MetricRole]
) -> tuple[list[RosterChange], list[MetricRole]]:
    """Each roster's change in the focus metrics and in wins, and the focus metrics on which the rosters disagree."""
    changes, disagree = [], []
    for metric_role in focus:
        by_roster = contrast.by_roster(*metric_role)
        changes += [change for change, _ in by_roster if metric_role not in WIN_RATES]
        p = cochran([(test.difference.gap, test.difference.se**2) for _, test in by_roster if test.difference])
        if p is not None and p < BALANCE_ALPHA / len(focus):
            disagree.append(metric_role)
    return changes + verdicts.rosters, disagree


def _runner_up(
    arms: Sequence[Arm], candidates: Sequence[Candidate], ranked: Sequence[int], winner: int, rules: Rules
) -> RunnerUp | None:
    """The next `better` arm, or else the next comparable one, tested against the winner."""
    others = [place for place in ranked[ranked.index(winner) + 1 :] if candidates[place].decision != "confounded"]
    if not others:
        return None
    place = min(others, key=lambda place: candidates[place].decision != "better")
    primaries = [(check.metric, check.role) for check in candidates[winner].checks_of("primary")]
    metric, role = primaries[0] if primaries else max(WIN_RATES, key=lambda each: len(arms[winner].in_role[each[1]]))
    contrast = Contrast(arms[place], arms[winner])
    lead = contrast.test(metric, role)
    is_ahead = lead.delta.p_raw is not None and lead.delta.p_raw < ALPHA and lead.direction == rules.sign(metric)
    return RunnerUp(place, lead.delta, is_ahead and not contrast.matching.is_confounded)


def _remember(
    memory: Memory,
    contrasts: Sequence[Contrast],
    samples: Sequence[Sample],
    recalled: Sequence[Recalled],
    looks: Sequence[Look],
) -> None:
    """Note each arm's run, the baseline's first.

    Games that were unlike the other arm's were no part of the experiment, so taking them out later loses nothing.
    """
    unlike = [contrast.matching.unlike_the_other_arm() for contrast in contrasts]
    arms = [contrasts[0].base, *(contrast.cand for contrast in contrasts)]
    unlike_every_candidate = np.all([base for base, _ in unlike], axis=0)
    unlike_by_arm = [unlike_every_candidate, *(cand for _, cand in unlike)]
    for arm, sample, past, is_unlike, look in zip(arms, samples, recalled, unlike_by_arm, [None, *looks], strict=True):
        # An arm that is unlike the other throughout is remembered whole, and so is every excluded episode.
        leave_out = np.append(is_unlike & ~is_unlike.all(), np.zeros(len(arm.excluded), bool))
        memory.note(
            arm.names,
            past,
            leave_out,
            requested=0 if leave_out.any() else sample.requested,
            cancelled=sample.cancelled,
            planned=sample.needed,
            looks=decided_once.with_look(past.looks, look) if look else None,
            own_look=look,
        )
