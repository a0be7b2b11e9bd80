"""A comparison's decision in words. Everything here is made from its figures alone."""

from collections import Counter
from collections.abc import Sequence

from generator.experiment.results import Candidate, Delta, RunnerUp, Sample
from generator.model.episode import causes_in_words
from generator.rendering import numbers as say
from generator.reports.comparison import check_wording as words
from generator.reports.comparison import gate_wording
from generator.reports.comparison.balance_wording import confounds
from generator.reports.comparison.schema import ComparisonFigures
from generator.text import count, listing

_MOST_MOVES = 3
"""Named in one sentence."""
_OPENINGS = dict.fromkeys(("overload", "unexplained", "deleted"), "Not complete") | {
    "self_play": "Self-play",
    "earlier_harm": "Held back",
    "check_dropped": "Held back",
    "too_early": "Too early",
}
"""How a headline opens for a `better` that one of these keeps from winning."""


def headlines(figures: ComparisonFigures) -> list[str]:
    """The decision with its numbers. With several candidates, also how the winner stands among them."""
    if len(figures.arms) == 1:
        return [f"{_opening(figures.leader, figures.warnings)} {decision_sentence(figures, figures.leader)}"]
    return _sweep_without_winner(figures) if figures.winner is None else _sweep_with_winner(figures)


def _sweep_without_winner(figures: ComparisonFigures) -> list[str]:
    """How many candidates got each decision, and then the decision on the best of them."""
    if "interim" in figures.warnings:
        opening = "Unfinished. There is no winner yet"
    elif "stale" in figures.warnings:
        opening = "Stale. There is no winner"
    elif figures.next and figures.next.action == "continue":
        opening = "No winner yet"
    else:
        opening = "No winner"
    tally = Counter(decision_label(arm) for arm in figures.arms)
    decisions = listing([f"{times} {'is' if times == 1 else 'are'} {word}" for word, times in tally.items()])

    leader = figures.leader
    if ranked_on := _ranked_on(figures):
        name = arm_name(figures, leader)
        best = f"Of them, {name} did best on {ranked_on}. {decision_sentence(figures, leader, 'It')}"
    else:
        best = f"None can be ranked. {decision_sentence(figures, leader)}"
    return [f"{opening}: of {count(len(figures.arms), 'candidate')}, {decisions}.", best]


def _sweep_with_winner(figures: ComparisonFigures) -> list[str]:
    """The decision on the winner, and then why any better arm lost, and how far it is from the runner-up."""
    remarks = []
    if ahead := [figures.arms[place] for place in figures.ranking[: figures.ranking.index(figures.leading)]]:
        barred = [f"{arm_name(figures, arm)} is {decision_label(arm)}, since {why_not(figures, arm)}" for arm in ahead]
        why = "; ".join(barred[:2]) + (f"; and {len(ahead) - 2} more" if len(ahead) > 2 else "")
        remarks.append(f"{count(len(ahead), 'arm')} did better on {_ranked_on(figures)}, but {why}.")
    if figures.runner_up:
        remarks.append(_against_runner_up(figures, figures.runner_up))
    remarks.append("The best of several arms is partly lucky, so its gain is likely overstated.")

    winner, arms = figures.leader, count(len(figures.arms), "candidate")
    decision = decision_sentence(figures, winner, "It")
    return [f"Better. The winner of {arms} is {arm_name(figures, winner)}. {decision}", " ".join(remarks)]


def decision_label(arm: Candidate) -> str:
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
    if arm.decision == "better" and arm.holds:
        return f"{next((_OPENINGS[key] for key in arm.holds if key in _OPENINGS), 'Unverified')}."
    return f"{arm.decision.capitalize()}{', on a second look' if arm.second_look else ''}."


def decision_sentence(figures: ComparisonFigures, arm: Candidate, called: str = "") -> str:
    """Why one candidate got its decision. The sentence opens with its name, or with what it is `called`."""
    if figures.format_1 and arm.decision in ("confounded", "insufficient"):
        return figures.format_1.headline.partition(". ")[2]
    cand, base = called or arm_name(figures, arm), figures.baseline
    if cand == base:
        cand, base = f"The second run of {cand}", "the first"
    so_far = " so far" if "interim" in figures.warnings or arm.action == "continue" else ""
    gains, harms = _gains(figures, arm), _harms(figures, arm)
    match arm.decision:
        case "confounded":
            return f"{cand} cannot be compared with {base}: {why_not(figures, arm)}."
        case "insufficient":
            return (
                f"{cand} cannot be judged against {base}: {f'{gains}, but ' if gains else ''}{why_not(figures, arm)}."
            )
        case "better":
            verb = f"is ahead of {base}{so_far}" if arm.holds or so_far else f"beats {base}"
            # Format 1 let an exploratory metric regress in a `better` run.
            rest = f"But {harms}, which did not count then." if harms else _no_harm(figures, arm)
            return f"{cand} {verb}: {gains}. {rest}"
        case "mixed":
            return f"{cand} gains and loses against {base}{so_far}: {gains}, but {harms}."
        case "worse":
            return f"{cand} {f'is behind {base} so far' if so_far else f'falls short of {base}'}: {harms}."
        case "untested":
            unmet = why_not(figures, arm)
            return f"{cand} shows no sign that its change took effect, so the idea is not tested: {unmet}."
    return _no_gain(figures, arm, cand, f"{base}{so_far}")


def why_not(figures: ComparisonFigures, arm: Candidate) -> str:
    """Why a candidate is not the winner, as a clause."""
    match arm.decision:
        case "confounded":
            return f"the arms differ in {listing(confounds(arm), most=3)}"
        case "mixed" | "worse":
            return _harms(figures, arm)
        case "insufficient":
            facts = [fault.fact for fault in gate_wording.unmeasured(figures, arm)]
            return "; ".join(_few(facts, "could not be measured"))
        case "untested":
            return "; ".join(words.unmet(figures, check) for check in arm.checks_of("mechanism") if not check.passed)
        case "noise":
            return f"no gain is shown in {_aim(figures, arm)}"
    if faults := gate_wording.faults(figures, arm):
        return faults[0][1].fact
    if arm.holds:
        return f"it is held back as {listing(arm.holds)}"
    return f"another arm {'did better' if figures.winner else 'may yet do better'}"


def _no_harm(figures: ComparisonFigures, arm: Candidate) -> str:
    """That nothing got worse is never said without what could not be checked."""
    opening = "Every guard passed, and nothing else" if arm.checks_of("guard") else "Nothing"
    if unchecked := words.unchecked(figures, arm):
        return f"{opening} that was checked got worse beyond noise. Not checked: {unchecked}."
    return f"{opening} got worse beyond noise."


def _aim(figures: ComparisonFigures, arm: Candidate) -> str:
    """What the candidate had to improve and did not."""
    unmet = []
    for check in arm.checks_of("primary"):
        roles = [d.role for d in arm.deltas if d.target and d.metric == check.metric and d.verdict != "n/a"]
        if not check.passed:
            unmet.append(words.name(figures, check.metric, check.role if len(roles) < 2 else "all"))
    return listing(unmet) or figures.target or "any core metric"


def _no_gain(figures: ComparisonFigures, arm: Candidate, cand: str, base: str) -> str:
    """The sentence for `noise`. `cand` and `base` are what it calls the two arms."""

    def changes(deltas: Sequence[Delta]) -> str:
        return listing([words.change_in_words(figures, delta) for delta in deltas], most=_MOST_MOVES)

    if "same_version" in arm.warnings and (drifted := [d for d in arm.deltas if d.moved and d.verdict == "noise"]):
        return f"{cand} differs from {base} by chance or drift, since they are one version: {changes(drifted)}."
    within_noise = [delta for delta in arm.deltas if delta.verdict == "noise"]
    if figures.target:
        hoped, aim = [delta for delta in within_noise if delta.target], " on the target"
    else:
        hoped = [delta for delta in within_noise if delta.metric == "win_rate"]
        aim = "" if hoped else " on every core metric that could be tested"
    if any(check.passed for check in arm.checks_of("primary")):
        return f"{cand} meets only some of its targets: {_gains(figures, arm)}, but {changes(hoped)}."
    if any(map(words.is_unproven, hoped)):
        why = f"An interval that excludes 0 is not enough here, because {_why_stricter(figures, arm)}."
        sentence = f"{cand} has no proven gain over {base}{aim}: {changes(hoped)}. {why}"
    else:
        sentence = f"{cand} is within noise of {base}{aim}{': ' if hoped else ''}{changes(hoped)}."
    if gains := _gains(figures, arm):
        return f"{sentence} But {gains}; to ship on that, name it as the target of a fresh run."
    return sentence


def _why_stricter(figures: ComparisonFigures, arm: Candidate) -> str:
    if "interim" in arm.warnings or arm.second_look:
        return f"{'a second look' if arm.second_look else 'an unfinished run'} needs p under 0.001"
    if arm.look and arm.look.up_to:
        return f"this stage needs p under {arm.look.level:.2g}"
    tried = "several candidates" if len(figures.arms) > 1 else "several metrics or roles"
    return f"{tried} were tried, and one of them may look good by chance"


def _ordered(figures: ComparisonFigures, arm: Candidate, verdict: str) -> list[Delta]:
    """The metrics with this verdict: the primary ones, then the core ones, and the surest first."""
    deltas = [delta for delta in arm.deltas if delta.verdict == verdict]
    return sorted(deltas, key=lambda d: (not d.target, figures.metrics[d.metric].family != "core", d.p or 0))


def _few(moves: list[str], others: str) -> list[str]:
    """A list that is too long is cut to two moves and, say, `5 more metrics improved`."""
    return moves if len(moves) <= _MOST_MOVES else [*moves[:2], f"{len(moves) - 2} more metrics {others}"]


def _gains(figures: ComparisonFigures, arm: Candidate) -> str:
    """A gain in a primary metric is told alone."""
    deltas = _ordered(figures, arm, "improved")
    told = [delta for delta in deltas if delta.target] or deltas
    return listing(_few([words.moved(figures, delta) for delta in told], "improved"))


def _harms(figures: ComparisonFigures, arm: Candidate) -> str:
    """Every guard that failed, and what regressed."""
    guards = [words.failed_guard(figures, check) for check in arm.checks_of("guard") if check.failed]
    moves = [words.moved(figures, delta) for delta in _ordered(figures, arm, "regressed")]
    moves += [words.roster_moved(figures, roster) for roster in arm.rosters if roster.regressed]
    return listing([*guards, *_few(moves, "got worse")])


def _ranked_on(figures: ComparisonFigures) -> str | None:
    """What the arms were ranked on. None if the best of them could not be tested on it."""
    best = figures.arms[figures.ranking[0]]
    metric = next((check.metric for check in best.checks_of("primary")), "win_rate")
    ranked = [d for d in best.deltas if d.metric == metric and d.ci and (d.target or not figures.target)]
    if not ranked or best.decision == "confounded":
        return None
    if len(ranked) == 1:
        return words.name(figures, metric, ranked[0].role)
    return f"{words.name(figures, metric, 'all')}, averaged over both roles"


def _against_runner_up(figures: ComparisonFigures, runner_up: RunnerUp) -> str:
    lead, second = runner_up.lead, figures.arms[runner_up.arm]
    info, names = figures.metrics[lead.metric], (arm_name(figures, figures.leader), arm_name(figures, second))
    theirs, its = (say.value(info, value) for value in (lead.base, lead.cand))
    p = "" if lead.p_raw is None else f", p {say.p_value(lead.p_raw)}"
    facts = f"on {say.name(info, lead.role)} ({its} against {theirs}{p})"
    if runner_up.told_apart:
        return f"{names[0]} is clearly ahead of the runner-up, {names[1]}, {facts}."
    return f"{names[0]} and the runner-up, {names[1]}, cannot be told apart {facts}."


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


def left_out(sample: Sample) -> str:
    """Why some of an arm's episodes are not compared. Empty if all are."""
    absent = f"clean, but without the subject ({sample.absent:,})" if sample.absent else ""
    deleted = f"seen by an earlier report, and gone ({sample.deleted:,})" if sample.deleted else ""
    return "; ".join(filter(None, [causes_in_words(sample.excluded), absent, deleted]))
