"""What to do about a comparison's decision, in words: whether the gate is open, and the next step."""

from generator.experiment.results import Candidate
from generator.model.episode import ROLES
from generator.reports.comparison import gate_wording
from generator.reports.comparison.schema import ComparisonFigures
from generator.reports.comparison.wording import arm_name, why_not
from generator.stats.types import FEWEST_TO_TEST
from generator.text import capitalised, count, listing, percent


def _arm_that_decides(figures: ComparisonFigures) -> Candidate:
    """The arm whose state keeps the gate closed: an unfinished one that the others wait for, or else the best."""
    going_on = [figures.arms[place] for place in figures.ranking if figures.arms[place].action == "continue"]
    return next((arm for arm in going_on if "interim" in arm.warnings), next(iter(going_on), figures.leader))


def gate_sentences(figures: ComparisonFigures) -> list[str]:
    """Whether the gate is open. If not, one sentence on why and what would open it, and one on each further fault."""
    if figures.winner is not None:
        return [f"The gate is open for {figures.winner}."]
    arm = _arm_that_decides(figures)
    of = f" for {arm_name(figures, arm)}" if len(figures.arms) > 1 else ""
    faults = [
        f"the condition “{condition}”, because {fault.fact}; to meet that, {fault.cure}"
        for condition, fault in gate_wording.faults(figures, arm)
    ]
    decision = f"the decision{of} is {arm.decision}"
    if faults and (arm.decision not in ("mixed", "worse") or arm.action == "continue"):
        first = f"{decision}, {'but' if arm.decision == 'better' else 'and'} the run fails {faults.pop(0)}"
    elif arm.decision == "better":  # in an older format
        first = f"{decision}, but {why_not(figures, arm)}"
    else:
        needs = {
            "noise": f"a gain with p under {arm.look.level if arm.look else 0.05:.2g}",
            "untested": "every mechanism check to pass",
        }
        need = needs.get(arm.decision, "a gain with no harm and no failed guard")
        first = f"{decision}, because {why_not(figures, arm)}; opening it needs {need}"
    return [f"The gate is closed: {first}.", *(f"The run also fails {fault}." for fault in faults)]


def next_step(figures: ComparisonFigures) -> str:
    """What to do about the decision. It opens with the word of `next.action`."""
    leader, action = figures.leader, figures.next
    if figures.winner is not None:
        games_by_role = [sample.by_role for sample in (figures.baseline_sample, leader.sample) if sample.by_role]
        unchecked = [role for role in ROLES if any(games[role] < FEWEST_TO_TEST for games in games_by_role)]
        if unchecked:
            return f"Ship {figures.winner} once you have checked it as {listing(unchecked)}, which was not tested."
        return f"Ship {figures.winner}" + (", or confirm it with a fresh run." if len(figures.arms) > 1 else ".")
    if action is None:
        return "Run this report again to judge it by today's rules."
    if action.action == "continue":
        who = f" with {listing(['the baseline', *action.arms])}" if len(figures.arms) > 1 else ""
        arm = _arm_that_decides(figures)
        has_gained = arm.look and arm.look.outcome == "gain"
        odds = ""
        if arm.chance is not None and not has_gained:
            odds = f" The chance of a gain by the last look is about {percent(min(max(arm.chance, 0.01), 0.99))}."
        return f"Continue to {count(action.episodes or 0, 'episode')} per arm{who}, and run this command again.{odds}"
    return f"Stop. {_why_stop(figures, leader)}"


def _why_stop(figures: ComparisonFigures, arm: Candidate) -> str:
    if arm.decision == "mixed":
        return "Fix what got worse. If it is a fair price, bound it with a guard in a plan, and play fresh episodes."
    if arm.decision == "worse":
        return "Do not ship. Watch the games that show what changed."
    if faults := gate_wording.faults(figures, arm):
        return f"This run cannot win as it is. To mend that, {faults[0][1].cure}."
    if arm.decision == "untested":
        return "Find out why the change did not take effect, before you judge the idea."
    if arm.chance is not None:
        return f"The chance of a gain by the last look is only about {percent(max(arm.chance, 0.01))}."
    if arm.behaviours:
        return (
            f"Its play changed, but {why_not(figures, arm)}. To judge that change, make it the target of a fresh run."
        )
    return f"{capitalised(why_not(figures, arm))}. To look for a smaller one, plan a fresh run with up_to."
