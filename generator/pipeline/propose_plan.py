"""The rules that a new plan starts with: those that would test a batch's top finding, or an earlier comparison's."""

import math
from typing import Literal, NamedTuple

from msgspec import Struct

from generator import limits
from generator.archive.layout import Archive
from generator.errors import CrewriftError
from generator.experiment.plans.schema import Bounds, Plan
from generator.measures.declared import Declared
from generator.measures.metrics import built_in
from generator.model.timeline import Role
from generator.rendering import numbers, telling
from generator.reports.batch.schema import BatchFigures, Finding, by_importance
from generator.reports.comparison.schema import ComparisonFigures
from generator.reports.kinds import load_figures
from generator.stats.comparisons import ALPHA, detectable
from generator.stats.estimates import Z
from generator.stats.types import UNKNOWN, Estimate
from generator.text import count

_GUARDED = {"crew": ("win_rate", "vote_accuracy"), "imposter": ("win_rate", "ejected_rate")}
"""The rates that a change in each role most often harms."""
_FEWEST_EPISODES, _MOST_EPISODES = 80, 400
"""Per arm: at the first look, and at the last."""
_ONE_IN_TWENTY = 1.645
"""Standard errors, on one side."""


class Proposal(NamedTuple):
    plan: Plan
    origin: str
    """Where its rules came from, in sentences."""


GENERAL = Plan(name="", episodes=100, primary=["win_rate"])


def propose_plan(archive: Archive, report: str | None, finding: int | None = None) -> Proposal:
    """The start of a plan that follows this report up. Without a report, it asks for more wins.

    For a batch it tests the finding with this number, or else the one that its page opens with.
    """
    if report is None:
        return Proposal(GENERAL, "")
    path = archive.find_record(report)
    figures = load_figures(path)
    found = figures.findings if isinstance(figures, BatchFigures) else []
    if finding is not None and not 1 <= finding <= len(found):
        has = f"has {count(len(found), 'finding')}" if found else "has no findings"
        raise CrewriftError(f"The report {path.stem} {has}, so --finding cannot be {finding}.")
    if isinstance(figures, ComparisonFigures):
        return _repeat(figures, path.stem)
    assert isinstance(figures, BatchFigures)
    if not figures.findings:
        return Proposal(GENERAL, f"The batch {path.stem} has no finding to test, so this is a general plan.")
    chosen = by_importance(found)[0] if finding is None else found[finding - 1]
    return _test_of(chosen, figures.in_game(chosen.game), path.stem)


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
    batch, info = _InRole(figures, policy, role), figures.metrics[metric]
    origin = (
        f"In the batch {report}, {policy} as {role} {telling.figure(metric, info, finding.value)}. "
        f"{telling.field_figure(metric, info, finding.field)}"
    )
    # With no better side of its own, a behaviour is to move towards the field.
    direction: Literal["higher", "lower"] = info.better or ("lower" if finding.is_higher else "higher")
    is_behind = finding.is_higher == (direction == "lower")
    room = f", above all in {finding.room}" if finding.room and not info.room else ""
    hypothesis = f"A change to {policy} as {role} will {_aim(metric, direction)}{room}"
    primary, mechanism = metric, {}
    needed = batch.episodes_to_show(metric, abs(finding.value - finding.field)) if is_behind else math.inf
    if finding.kind == "behaviour":
        declaration = built_in(metric)
        outcome = declaration.bears_on if declaration else "win_rate"
        if (by_outcome := batch.episodes_to_catch_up(outcome)) <= _MOST_EPISODES:
            primary, needed = outcome, by_outcome
            hypothesis += f", and so {_aim(outcome, figures.metrics[outcome].better)}"
            mechanism = {batch.name(metric): Bounds(moves="up" if direction == "higher" else "down")}
        elif is_behind:
            origin += f" An effect on {outcome} would take over {_MOST_EPISODES} episodes per arm to show."

    # A fix seldom closes the whole gap, so the run may go on to the size that would show half of it.
    up_to = _in_twenties(min(max(4 * needed, 2 * _FEWEST_EPISODES), _MOST_EPISODES))
    episodes = _in_twenties(max(up_to / 4, _FEWEST_EPISODES))
    if change := detectable(batch.error_of_a_change(primary, up_to), ALPHA):
        size = numbers.size(figures.metrics[primary], change)
        origin += f" With {up_to} episodes per arm, expect to detect a change of about {size} in {primary}."
    guarded = [key for key in _GUARDED[role] if key != primary and batch.own(key).ci]
    plan = Plan(
        name="",
        hypothesis=f"{hypothesis}.",
        episodes=episodes,
        up_to=up_to,
        primary=[batch.name(primary)],
        guards={batch.name(key): batch.guard(key, episodes) for key in guarded},
        mechanism=mechanism,
        metrics={metric: Declared(direction)} if primary == metric and not info.better else {},
    )
    return Proposal(plan, origin)


def _aim(key: str, direction: str | None) -> str:
    """Such as `lower its stall_share`."""
    return f"{'raise' if direction == 'higher' else 'lower'} its {key}"


def _in_twenties(episodes: float) -> int:
    return 20 * math.ceil(episodes / 20)


class _InRole(Struct, frozen=True):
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

    def error_of_a_change(self, key: str, episodes: int) -> float:
        """The standard error of the difference between two arms of this size, if they vary as the batch did."""
        low, high = self.own(key).ci or (0, 0)
        played = self.figures.policies[self.policy].both.metrics["win_rate"].episodes
        return (high - low) / (2 * Z) * math.sqrt(2 * played / episodes)

    def episodes_to_catch_up(self, key: str) -> float:
        """The episodes per arm that would show the policy catching up with the field. Infinite if it is not behind."""
        own, field = self.own(key).value, self.figures.field[self.role].metrics.get(key, UNKNOWN).value
        if own is None or field is None:
            return math.inf
        return self.episodes_to_show(key, field - own if self.is_higher_better(key) else own - field)

    def episodes_to_show(self, key: str, gain: float) -> float:
        """The episodes per arm that would show this gain four times in five."""
        return (detectable(self.error_of_a_change(key, 1), ALPHA) / gain) ** 2 if gain > 0 else math.inf

    def guard(self, key: str, episodes: int) -> Bounds:
        """A bound on a rate, in steps of 5 points, that chance alone fails in about one run in twenty or fewer."""
        limit = min(max(math.ceil(20 * _ONE_IN_TWENTY * self.error_of_a_change(key, episodes)), 1), 10) / 20
        return Bounds(max_drop=limit) if self.is_higher_better(key) else Bounds(max_rise=limit)
