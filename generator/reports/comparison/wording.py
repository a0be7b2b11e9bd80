"""A comparison's decision in words. Everything here is made from its figures alone."""

from collections import Counter
from collections.abc import Sequence

from generator.measures.figures import MetricInfo
from generator.model.episode import ROLES, causes_in_words
from generator.rendering import numbers as say
from generator.reports.comparison.likeness_wording import confounds
from generator.reports.comparison.schema import (
    Candidate,
    Check,
    ComparisonFigures,
    Delta,
    RosterChange,
    RunnerUp,
    Sample,
)
from generator.stats.types import FEWEST_TO_TEST
from generator.text import count, listing, number

_MOST_MOVES = 3
"""Named in one sentence."""


def headlines(figures: ComparisonFigures) -> list[str]:
    """The decision with its numbers. With several candidates, also how the winner stands among them."""
    leader, others = figures.leader, len(figures.arms) - 1
    if not others:
        return [f"{_opening(leader, figures.warnings)} {decision_sentence(figures, leader)}"]
    name, arms = arm_name(figures, leader), count(others + 1, "candidate")
    if figures.winner is None:
        openings = {"interim": "Unfinished. There is no winner yet", "stale": "Stale. There is no winner"}
        opening = next((words for key, words in openings.items() if key in figures.warnings), "No winner")
        tally = Counter(standing(arm) for arm in figures.arms)
        decisions = listing([f"{times} {'is' if times == 1 else 'are'} {word}" for word, times in tally.items()])
        best = f"{name} did best on {_first_primary(figures)}. {decision_sentence(figures, leader, 'It')}"
        is_ranked = leader.decision not in ("confounded", "insufficient")
        return [f"{opening}: of {arms}, {decisions}.", best if is_ranked else decision_sentence(figures, leader)]
    remarks = [_against_runner_up(figures, figures.runner_up)] if figures.runner_up else []
    if ahead := [figures.arms[place] for place in figures.ranking[: figures.ranking.index(figures.leading)]]:
        barred = listing([f"{arm_name(figures, arm)} is {standing(arm)}" for arm in ahead], most=_MOST_MOVES)
        remarks.append(f"{count(len(ahead), 'arm')} did better on {_first_primary(figures)}, but {barred}.")
    return [
        f"Better. The winner of {arms} is {name}. {decision_sentence(figures, leader, 'It')}",
        " ".join([*remarks, "The best of several arms is partly lucky, so its gain is likely overstated."]),
    ]


def standing(arm: Candidate) -> str:
    """Its decision, with whatever keeps it from being acted on."""
    return f"{arm.decision} ({', '.join(arm.holds)})" if arm.holds else arm.decision


def arm_name(figures: ComparisonFigures, arm: Candidate) -> str:
    """Its policy, with its place among the candidates if another arm of a sweep has that policy too."""
    is_repeated = len(figures.arms) > 1 and [sample.policy for sample in figures.samples].count(arm.policy) > 1
    place = next(place for place, each in enumerate(figures.arms, 1) if each is arm)
    return f"{arm.policy} (candidate {place})" if is_repeated else arm.policy


def _opening(arm: Candidate, warnings: Sequence[str]) -> str:
    if arm.decision != "confounded":
        for key, word in (("interim", "Unfinished"), ("stale", "Stale")):
            if key in warnings:
                return f"{word}."
    return "Unverified." if arm.decision == "better" and arm.holds else f"{arm.decision.capitalize()}."


def decision_sentence(figures: ComparisonFigures, arm: Candidate, called: str = "") -> str:
    """Why one candidate got its decision. The sentence opens with its name, or with what it is `called`."""
    if figures.format_1 and arm.decision in ("confounded", "insufficient"):
        return figures.format_1.headline.partition(". ")[2]
    cand, base = called or arm_name(figures, arm), figures.baseline
    if cand == base:
        cand, base = f"The second run of {cand}", "the first"
    so_far = " so far" if "interim" in figures.warnings else ""
    gains, harms = _moves(figures, arm, "improved"), _harms(figures, arm)
    match arm.decision:
        case "confounded":
            return f"{cand} cannot be compared with {base}: the arms differ in {listing(confounds(arm), most=3)}."
        case "insufficient":
            return f"{cand} cannot be judged against {base}: {_what_is_lacking(figures, arm)}."
        case "better":
            verb = f"is ahead of {base}{so_far}" if arm.holds or so_far else f"beats {base}"
            guards = "Every guard passed, and nothing else" if _checks(arm, "guard") else "Nothing"
            # Format 1 let an exploratory metric regress in a `better` run.
            rest = f"But {harms}, which did not count then." if harms else f"{guards} got worse beyond noise."
            return f"{cand} {verb}: {gains}. {rest}"
        case "mixed":
            return f"{cand} gains and loses against {base}{so_far}: {gains}, but {harms}."
        case "worse":
            return f"{cand} falls short of {base}{so_far}: {harms}."
        case "untested":
            unmet = listing([_unmet(figures, check) for check in _checks(arm, "mechanism") if not check.passed], most=3)
            return f"{cand} shows no sign that its change took effect, so the idea is not tested: {unmet}."
    return _within_noise(figures, arm, cand, f"{base}{so_far}")


def _within_noise(figures: ComparisonFigures, arm: Candidate, cand: str, base: str) -> str:
    def changes(deltas: Sequence[Delta]) -> str:
        return listing([change_in_words(figures, delta) for delta in deltas], most=_MOST_MOVES)

    if "same_version" in arm.warnings and (drifted := [d for d in arm.deltas if d.moved and d.verdict == "noise"]):
        return f"{cand} differs from {base} by chance or drift, since they are one version: {changes(drifted)}."
    hoped = [d for d in arm.deltas if d.verdict == "noise" and (d.target if figures.target else d.metric == "win_rate")]
    aim = " on the target" if figures.target else "" if hoped else " on every core metric that could be tested"
    if any(check.passed for check in _checks(arm, "primary")):
        return f"{cand} meets only some of its targets: {_moves(figures, arm, 'improved')}, but {changes(hoped)}."
    sentence = f"{cand} is within noise of {base}{aim}{': ' if hoped else ''}{changes(hoped)}."
    if gains := _moves(figures, arm, "improved"):
        return f"{sentence} But {gains}; to ship on that, name it as the target of a fresh run."
    return sentence


def change_in_words(figures: ComparisonFigures, delta: Delta) -> str:
    """Such as `win rate as crew went from 20% to 35% (95% interval of the change −4.6 to +33.1 points)`."""
    info = figures.metrics[delta.metric]
    details = [f"95% interval of the change {change_interval(info, delta)}"] if delta.ci else []
    if delta.detectable and not delta.moved:
        details.append(f"this run could detect about {say.size(info, delta.detectable)}")
    detail = f" ({'; '.join(details)})" if details else ""
    return f"{say.name(info, delta.role)} went {from_to(info, delta)}{detail}"


def change_interval(info: MetricInfo, delta: Delta | Check) -> str:
    """With its unit, such as `−4.6 to +33.1 points`."""
    return say.change_interval(info, delta.ci) + (" points" if info.rate and delta.ci else "")


def from_to(info: MetricInfo, delta: Delta) -> str:
    """Such as `from 20% to 35%`: the arms' own figures, unless their mix of rosters makes those mislead."""
    if delta.balanced and delta.ci and delta.base is not None and delta.cand is not None:
        distortion = abs(delta.cand - delta.base - (delta.change or 0))
        if distortion > (delta.ci[1] - delta.ci[0]) / 4:  # about one standard error
            return f"from {say.move(info, *delta.balanced)} on the same mix of rosters"
    return f"from {say.move(info, delta.base, delta.cand)}"


def _moves(figures: ComparisonFigures, arm: Candidate, verdict: str) -> str:
    """The metrics with this verdict, the primary ones first. A gain in a primary metric is told alone."""
    deltas = [delta for delta in arm.deltas if delta.verdict == verdict]
    deltas.sort(key=lambda delta: (not delta.target, figures.metrics[delta.metric].family != "core", delta.p or 0))
    if verdict == "improved":
        deltas = [delta for delta in deltas if delta.target] or deltas
    infos = [figures.metrics[delta.metric] for delta in deltas]
    moves = [f"{say.name(i, d.role)} {verdict} {from_to(i, d)}" for i, d in zip(infos, deltas, strict=True)]
    return listing(moves if len(moves) <= _MOST_MOVES else [*moves[:2], f"so did {len(moves) - 2} more metrics"])


def _harms(figures: ComparisonFigures, arm: Candidate) -> str:
    failed = [_unmet(figures, check) for check in _checks(arm, "guard") if check.measured and not check.passed]
    guards = f"{'a guard' if len(failed) == 1 else f'{len(failed)} guards'} failed ({'; '.join(failed[:2])})"
    return ", and ".join(filter(None, [guards if failed else "", _moves(figures, arm, "regressed")]))


def _checks(arm: Candidate, kind: str) -> list[Check]:
    return [check for check in arm.checks if check.kind == kind]


def _unmet(figures: ComparisonFigures, check: Check) -> str:
    info = figures.metrics[check.metric]
    if not check.measured:
        return f"{say.name(info, check.role)} could not be measured"
    return f"{say.name(info, check.role)}: {check_figure(info, check)}, where the plan asks for {bound(info, check)}"


def _what_is_lacking(figures: ComparisonFigures, arm: Candidate) -> str:
    unmeasured = [check for check in _checks(arm, "primary") if not check.measured]
    guards = [_unmet(figures, check) for check in _checks(arm, "guard") if not check.measured]
    if not unmeasured and guards and any(delta.verdict == "improved" for delta in arm.deltas):
        return f"{_moves(figures, arm, 'improved')}, but a guard cannot pass, since {listing(guards, most=3)}"
    lacks = []
    for delta in filter(None, (arm.delta(check.metric, check.role) for check in unmeasured)):
        name = say.name(figures.metrics[delta.metric], delta.role)
        played = all(s.by_role.get(delta.role) for s in (figures.baseline_sample, arm.sample) if delta.role != "all")
        if played and not (delta.n_base or delta.n_cand):
            lacks.append(f"{name} is unknown, since no episode has a value for it")
        else:
            has = f"{delta.n_base:,} and {delta.n_cand:,}"
            lacks.append(f"a test of {name} needs {FEWEST_TO_TEST} episodes in each arm, and they have {has}")
    return "; ".join(lacks) or f"a test needs {FEWEST_TO_TEST} clean episodes in a role in each arm"


def _first_primary(figures: ComparisonFigures) -> str:
    check = next(iter(_checks(figures.leader, "primary")), None)
    return say.name(figures.metrics[check.metric], check.role) if check else "win rate"


def _against_runner_up(figures: ComparisonFigures, runner_up: RunnerUp) -> str:
    lead, second = runner_up.lead, figures.arms[runner_up.arm]
    info, names = figures.metrics[lead.metric], (arm_name(figures, figures.leader), arm_name(figures, second))
    theirs, its = (say.value(info, value) for value in (lead.base, lead.cand))
    p = "" if lead.p_raw is None else f", p {say.p_value(lead.p_raw)}"
    facts = f"on {say.name(info, lead.role)} ({its} against {theirs}{p})"
    if runner_up.told_apart:
        return f"It is clearly ahead of the runner-up, {names[1]}, {facts}."
    return f"{names[0]} and the runner-up, {names[1]}, cannot be told apart {facts}."


def bound(info: MetricInfo, check: Check) -> str:
    """What a check asks for, such as `at least 60%`."""
    limit = check.limit
    level = "" if limit is None else f"{100 * limit:.6g}%" if info.rate else f"{limit:.6g}"
    step = level.replace("%", " points")
    return {
        "improves": f"a clear {'rise' if info.better == 'higher' else 'fall'}",
        "moves_up": "a clear rise",
        "moves_down": "a clear fall",
        "at_least": f"at least {level}",
        "at_most": f"at most {level}",
        "max_drop": f"a drop of at most {step}",
        "max_rise": f"a rise of at most {step}",
        "max_ratio": f"at most {limit or 0:.6g} times the baseline",
    }[check.bound]


def check_figure(info: MetricInfo, check: Check) -> str:
    """The figure that a check's bound is about."""
    if check.value is None:
        return "not measured" if not check.measured else "0 in both arms" if check.passed else "up from 0"
    if check.bound == "max_ratio":
        return f"{number(check.value)} times"
    return say.value(info, check.value) if check.bound in ("at_least", "at_most") else say.change(info, check.value)


def check_interval(info: MetricInfo, check: Check) -> str:
    """The 95% interval of that figure, or nothing."""
    if check.ci is None:
        return ""
    if check.bound == "max_ratio":
        return " to ".join(map(number, check.ci))
    return (
        say.interval(info, check.ci) if check.bound in ("at_least", "at_most") else say.change_interval(info, check.ci)
    )


def check_result(check: Check) -> str:
    """`pass` or `fail`, and `close` where the interval reaches the other side."""
    result = "pass" if check.passed else "fail"
    return result if check.firm or not check.measured else f"{result}, close"


def to_settle(check: Check) -> str:
    """What would make a close check firm."""
    if check.episodes_to_settle:
        return f"about {check.episodes_to_settle:,} episodes an arm"
    if check.firm or not check.measured:
        return say.NONE
    if check.ci is None:
        return "more episodes"
    return "no sign of it so far" if check.limit is None else "too near the bound"


def plan_history(figures: ComparisonFigures, first_episode: int | None) -> str:
    """Which plan judged the run, and whether it was fixed before the first episode, which has this time."""
    assert figures.plan is not None
    committed = {
        "before": "was committed before the first episode",
        "after": "was committed only after the first episode, so it may have been fitted to the results",
        "replaced": "is not the text that its file held when the games began, so it may have been chosen to fit them",
        "never": "is not committed to git, so nothing shows that it was written before the games",
        "unknown": "is committed, but git or the episodes cannot say which came first",
    }[figures.plan.provenance(first_episode)]
    changed = " The plan has changed since this report was first made." if figures.plan_changed else ""
    return f"The plan, {figures.plan.name}, {committed}.{changed}"


def roster_name(roster: RosterChange) -> str:
    """Its opponents, and the imposters or the settings where those tell it from another."""
    variant = f"; with {listing(roster.variant, most=3)}" if roster.variant else ""
    if roster.rotates:
        return f"Rotating, from {listing(roster.opponents, most=4)}{variant}"
    seats = [name if times == 1 else f"{name} ×{times}" for name, times in Counter(roster.opponents).items()]
    pinned = f"; as imposter, {listing(roster.imposters) or 'none of them'}" if roster.imposters is not None else ""
    return f"{listing(seats, most=8) or 'Itself alone'}{pinned}{variant}"


def left_out(sample: Sample) -> str:
    """Why some of an arm's episodes are not compared. Empty if all are."""
    absent = f"clean, but without the subject ({sample.absent:,})" if sample.absent else ""
    return "; ".join(filter(None, [causes_in_words(sample.excluded), absent]))


def gate_refusal(figures: ComparisonFigures) -> str | None:
    """Why `--gate` stays closed. None when there is a winner."""
    leader = figures.leader
    if figures.winner is not None:
        return None
    if len(figures.arms) > 1:
        return "the run is interim" if "interim" in figures.warnings else "no candidate wins"
    held = f"it is held back as {listing(leader.holds)} (see the notes)" if leader.holds else ""
    return (
        held
        if leader.decision == "better"
        else " and ".join(filter(None, [f"the decision is {leader.decision}", held]))
    )


def next_step(figures: ComparisonFigures) -> str:
    """What to do about the decision."""
    leader = figures.leader
    if figures.winner is not None:
        both = figures.baseline_sample, leader.sample
        unchecked = [role for role in ROLES if any(s.by_role and s.by_role[role] < FEWEST_TO_TEST for s in both)]
        if unchecked:
            return f"Check {figures.winner} as {listing(unchecked)}, which this run could not test, before you ship it."
        return f"Ship {figures.winner}" + (", or confirm it with a fresh run." if len(figures.arms) > 1 else ".")
    if leader.decision == "confounded":
        return "Run the arms again with the same opponents, roles and settings."
    if "interim" in figures.warnings and leader.decision not in ("worse", "mixed"):
        if any(sample.cancelled for sample in figures.samples):
            return "Replace the cancelled episodes, download them, and run this command again with --planned."
        return "Let the episodes finish, download them, and run this command again."
    return {
        "better": "Put right what the notes name, and run the arms again.",
        "mixed": "Do not ship on this alone: fix what got worse, or bound it with a guard in a plan and run afresh.",
        "worse": "Do not ship. Watch the games that show what changed.",
        "untested": "Find out why the change did not take effect, before you judge the idea.",
        "insufficient": "Get the episodes or the data that are lacking.",
        "noise": "Nothing is shown. For a smaller change, plan a fresh and larger run.",
    }[leader.decision]
