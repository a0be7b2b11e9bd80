"""Each candidate's decision, what to do with it, and which candidate wins."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from generator.experiment.checks import margin
from generator.experiment.conditions.decided_once import LookInContext
from generator.experiment.contrasts import Contrast
from generator.experiment.results import Candidate, Check, Decision, Delta, MetricRole, Next, NextAction, Sample
from generator.experiment.rules import Rules
from generator.measures.metrics import OPS_KEY
from generator.stats.comparisons import STRICT_ALPHA
from generator.stats.stages import bounds, chance_of_winning, z_of

LEAST_CHANCE = 0.1
"""A staged run with less chance than this of a gain by its last look is not worth more games."""
_MOST_LOOKS_AHEAD = 10
"""The last look's bound depends on the looks still to come. More than these hardly move it, and take time."""


class Gains(NamedTuple):
    """What a candidate showed in the metrics that it must improve: its primaries or, with none, the core metrics."""

    tested: bool
    """Every primary was measured or, with none, a core metric was."""
    enough: bool
    """Every primary improved or, with none, a core metric did."""
    some: bool
    """Whether anything improved that could be set against a harm."""
    z: float | None
    """The weakest primary's gain in standard errors or, with none, the best core metric's."""


def gains(deltas: Sequence[Delta], checks: Sequence[Check], rules: Rules) -> Gains:
    """Sum up a candidate's gains from its deltas, which have their verdicts, and its checks."""

    def z_of_gain(delta: Delta) -> float:
        return math.copysign(z_of(delta.p_raw or 0), rules.sign(delta.metric) * (delta.change or 0))

    tested = [delta for delta in deltas if delta.verdict != "n/a" and delta.p_raw is not None]
    if primaries := [check for check in checks if check.kind == "primary"]:
        checked = [(check.metric, check.role) for check in primaries]
        z = min((z_of_gain(delta) for delta in tested if delta.metric_role in checked), default=None)
        passed = [check.passed for check in primaries]
        return Gains(tested=all(check.measured for check in primaries), enough=all(passed), some=any(passed), z=z)
    of_play = [delta for delta in tested if delta.metric != OPS_KEY]
    core = [delta for delta in of_play if rules.metrics[delta.metric].family == "core"]
    return Gains(
        tested=bool(core),
        enough=any(delta.verdict == "improved" for delta in core),
        some=any(delta.verdict == "improved" for delta in of_play),
        z=max(map(z_of_gain, core), default=None),
    )


def decide(contrast: Contrast, checks: Sequence[Check], gained: Gains, *, harmed: bool, measured: bool) -> Decision:
    """A candidate's decision: the first row that fits it in the table of docs/comparisons.md."""
    if contrast.matching.is_confounded:
        return "confounded"
    if contrast.same_version:
        return "noise" if gained.tested else "insufficient"
    if harmed or any(check.failed for check in checks if check.kind == "guard"):
        return "mixed" if gained.some else "worse"
    if not measured:
        return "insufficient"
    if any(check.failed for check in checks if check.kind == "mechanism"):
        return "untested"
    return "better" if gained.enough else "noise"


def imprecise_guards(checks: Sequence[Check]) -> list[MetricRole]:
    """The metrics whose guard on a change has an interval that reaches twice its bound. A few games pass by luck."""
    return [
        (check.metric, check.role)
        for check in checks
        if check.kind == "guard" and check.bound in ("max_drop", "max_rise") and check.limit is not None and check.ci
        if any(margin(check.bound, 2 * check.limit, end) < 0 for end in check.ci)
    ]


def chance_by_last_look(context: LookInContext, z: float | None, rules: Rules) -> float | None:
    """A staged run's chance of a gain if it goes on to `up_to`. None at its last look, or with nothing tested."""
    share = context.stages[-1]
    if z is None or share >= 1 or not (rules.up_to and rules.planned and context.look.finished):
        return None
    step = max(rules.planned / rules.up_to, (1 - share) / _MOST_LOOKS_AHEAD)
    ahead = [share + step * looks for looks in range(1, math.ceil((1 - share) / step - 1e-9))]
    last_bound = bounds((*context.stages, *ahead, 1.0))[-1]
    if context.second_look:  # every later stage will be one too
        last_bound = max(last_bound, z_of(STRICT_ALPHA))
    return chance_of_winning(z, share, last_bound)


def action_for(candidate: Candidate, context: LookInContext) -> NextAction:
    """`ship` if the candidate could be the winner, `continue` if more games may make it one, and otherwise `stop`."""
    met = {condition.name: condition.met for condition in candidate.conditions}
    if candidate.decision == "better" and all(met.values()):
        return "ship"
    if candidate.shows_harm or any(failure.firm for failure in candidate.earlier_failures):
        return "stop"
    if not context.look.finished:
        return "continue"
    is_ruled_out = not met["alike"] or any(guard.failed and guard.firm for guard in candidate.checks_of("guard"))
    is_hopeless = candidate.chance is not None and candidate.chance < LEAST_CHANCE
    return "stop" if is_ruled_out or is_hopeless or context.stages[-1] >= 1 else "continue"


def ranked_change(arm: Candidate, ranked_by: Sequence[MetricRole]) -> float | None:
    """The arm's change in the metric by which arms are ranked, averaged over the roles in which it was tested."""
    changes = [d.change for d in arm.deltas if d.metric_role in ranked_by and d.ci and d.change is not None]
    return fmean(changes) if changes and arm.decision != "confounded" else None


def ranking(arms: Sequence[Candidate], ranked_by: Sequence[MetricRole], sign: int) -> list[int]:
    """The candidates' places, the best first. Those that cannot be ranked come last."""

    def score(place: int) -> tuple[bool, float]:
        change = ranked_change(arms[place], ranked_by)
        return arms[place].decision != "confounded", -math.inf if change is None else sign * change

    return sorted(range(len(arms)), key=score, reverse=True)


def winner_among(arms: Sequence[Candidate], ranked: Sequence[int]) -> int | None:
    """The best arm that can be shipped. Nobody wins while an unfinished arm, or a better one, may yet do so."""
    if any("interim" in arm.warnings and arm.action == "continue" for arm in arms):
        return None
    best = next((place for place in ranked if arms[place].action != "stop"), None)
    return best if best is not None and arms[best].action == "ship" else None


def next_for(baseline: Sample, arms: Sequence[Candidate], winner: int | None, rules: Rules) -> Next:
    """What to do with the whole run."""
    if winner is not None:
        return Next("ship", arms=[arms[winner].policy])
    going_on = [arm for arm in arms if arm.action != "stop"]
    if not going_on:
        return Next("stop")
    samples = [baseline, *(arm.sample for arm in going_on)]
    if unfinished := [sample for sample in samples if sample.is_interim]:
        size = max(map(_size_to_finish, unfinished))
    else:
        present = min(sample.finished for sample in samples)
        size = min(present + (rules.planned or 0), rules.up_to or 0)
    return Next("continue", size, [arm.policy for arm in going_on])


def _size_to_finish(sample: Sample) -> int:
    """The planned size, or more if even then too few of the arm's episodes would be clean."""
    clean_lacking = sample.clean_needed - sample.clean
    return max(sample.expected, sample.finished + clean_lacking)
