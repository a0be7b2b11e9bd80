"""The rules that a new plan starts with: those that would test a batch's top finding, or an earlier comparison's."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from generator import limits
from generator.archive.layout import Archive
from generator.experiment.plans.schema import Bounds, Plan
from generator.model.timeline import Role
from generator.reports.batch.schema import BatchFigures, Finding, by_importance
from generator.reports.comparison.schema import ComparisonFigures
from generator.reports.kinds import load_figures
from generator.stats.comparisons import ALPHA, detectable
from generator.stats.estimates import Z
from generator.stats.types import UNKNOWN, Estimate
from generator.text import number, percent

OUTCOME_OF = {
    "passed_up_share": "kills_mean",
    "lone_crew_share": "kills_mean",
    "witnessed_kill_rate": "ejected_rate",
    "linger_ticks_mean": "ejected_rate",
    "ghost_task_rate": "tasks_mean",
    "stall_share": "tasks_mean",
    "wrong_vote_rate": "net_votes_mean",
    "right_vote_rate": "net_votes_mean",
    "missed_vote_rate": "no_vote_rate",
}
"""The outcome that each behaviour bears on most directly. For any other, it is the win rate."""
_GUARDED = {"crew": ("win_rate", "vote_accuracy"), "imposter": ("win_rate", "ejected_rate")}
"""The rates that a change in each role most often harms."""
_FEWEST_EPISODES, _MOST_EPISODES = 80, 400
_ONE_IN_TWENTY = 1.645
"""Standard errors, on one side."""


class Proposal(NamedTuple):
    plan: Plan
    origin: str
    """Where its rules came from, in sentences."""


GENERAL = Plan(name="", episodes=100, primary=["win_rate"])


def propose_plan(archive: Archive, report: str | None) -> Proposal:
    """The start of a plan that follows this report up. Without a report, it asks for more wins."""
    if report is None:
        return Proposal(GENERAL, "")
    path = archive.find_record(report)
    figures = load_figures(path)
    if isinstance(figures, ComparisonFigures):
        return _repeat(figures, path.stem)
    assert isinstance(figures, BatchFigures)
    if not figures.findings:
        return Proposal(GENERAL, f"The batch {path.stem} has no finding to test, so this is a general plan.")
    return _test_of(figures.findings[by_importance(figures.findings)[0]], figures, path.stem)


def _repeat(figures: ComparisonFigures, report: str) -> Proposal:
    if figures.plan:
        return Proposal(figures.plan, f"This began as a copy of the plan of the comparison {report}.")
    episodes = min(figures.planned or figures.baseline_sample.expected, limits.EPISODES)
    plan = Plan(name="", episodes=episodes, primary=figures.targets)
    if figures.targets:
        return Proposal(plan, f"It has the targets and the size of the comparison {report}.")
    return Proposal(plan, f"It has the size of the comparison {report}, which had no target. Name a primary metric.")


def _test_of(finding: Finding, figures: BatchFigures, report: str) -> Proposal:
    """A plan that tests a change to what the finding is about.

    To tell whether a behaviour matters, it is the mechanism and the outcome that it bears on is the primary. Where
    that would take too many episodes, the behaviour itself is the primary.
    """
    policy, role, metric = finding.policy, finding.role, finding.metric
    if role == "all":
        return Proposal(
            GENERAL, f"In the batch {report}, {policy} differs only in its wins, so this is a general plan."
        )
    batch = _InRole(figures, policy, role)
    shown = percent if figures.metrics[metric].rate else number
    origin = (
        f"In the batch {report}, {policy} as {role} has {metric} at {shown(finding.value)}, "
        f"and the field has {shown(finding.field)}."
    )
    room = f", above all in {finding.room}" if finding.room else ""
    hypothesis = f"A change to {policy} as {role} will {batch.aim(metric)}{room}"
    primary, mechanism = metric, {}
    if finding.kind == "behaviour":
        outcome = OUTCOME_OF.get(metric, "win_rate")
        if batch.episodes_to_catch_up(outcome) <= _MOST_EPISODES:
            primary, hypothesis = outcome, f"{hypothesis}, and so {batch.aim(outcome)}"
            mechanism = {batch.name(metric): Bounds(moves="up" if batch.is_higher_better(metric) else "down")}
        elif not finding.good:
            origin += f" An effect on {outcome} would take over {_MOST_EPISODES} episodes an arm to show."

    needed = min(max(batch.episodes_to_catch_up(primary) if not finding.good else 0, _FEWEST_EPISODES), _MOST_EPISODES)
    episodes = 20 * math.ceil(needed / 20)
    if change := detectable(batch.error_of_a_change(primary, episodes), ALPHA):
        size = f"{100 * change:.0f} points" if figures.metrics[primary].rate else number(change)
        origin += f" With {episodes} episodes an arm, expect to detect a change of about {size} in {primary}."
    guarded = [key for key in _GUARDED[role] if key != primary and batch.own(key).ci]
    plan = Plan(
        name="",
        hypothesis=f"{hypothesis}.",
        episodes=episodes,
        primary=[batch.name(primary)],
        guards={batch.name(key): batch.guard(key, episodes) for key in guarded},
        mechanism=mechanism,
    )
    return Proposal(plan, origin)


@dataclass(frozen=True)
class _InRole:
    """What a batch says of one policy in one role."""

    figures: BatchFigures
    policy: str
    role: Role

    def own(self, key: str) -> Estimate:
        return self.figures.policies[self.policy].role(self.role).metrics.get(key, UNKNOWN)

    def is_higher_better(self, key: str) -> bool:
        return self.figures.metrics[key].better == "higher"

    def name(self, key: str) -> str:
        """As a plan names the metric in this role."""
        return key if len(self.figures.metrics[key].roles) == 1 else f"{key}:{self.role}"

    def aim(self, key: str) -> str:
        """Such as `lower its stall_share`."""
        return f"{'raise' if self.is_higher_better(key) else 'lower'} its {key}"

    def error_of_a_change(self, key: str, episodes: int) -> float:
        """The standard error of the difference between two arms of this size, if they vary as the batch did."""
        low, high = self.own(key).ci or (0, 0)
        played = self.figures.policies[self.policy].both.metrics["win_rate"].episodes
        return (high - low) / (2 * Z) * math.sqrt(2 * played / episodes)

    def episodes_to_catch_up(self, key: str) -> float:
        """The episodes an arm that would show the policy catching up with the field. Infinite if it is not behind."""
        own, field = self.own(key).value, self.figures.field[self.role].metrics.get(key, UNKNOWN).value
        if own is None or field is None:
            return math.inf
        behind = field - own if self.is_higher_better(key) else own - field
        return (detectable(self.error_of_a_change(key, 1), ALPHA) / behind) ** 2 if behind > 0 else math.inf

    def guard(self, key: str, episodes: int) -> Bounds:
        """A bound on a rate, in steps of 5 points, that chance alone fails in about one run in twenty or fewer."""
        limit = min(max(math.ceil(20 * _ONE_IN_TWENTY * self.error_of_a_change(key, episodes)), 1), 10) / 20
        return Bounds(max_drop=limit) if self.is_higher_better(key) else Bounds(max_rise=limit)
