"""A few episodes from each arm that are worth watching side by side."""

from collections.abc import Sequence

from msgspec.structs import replace

from generator.experiment.arms import Arm
from generator.experiment.contrasts import Contrast
from generator.experiment.results import BehaviourChange, MetricRole
from generator.measures.examples import Side, find_examples
from generator.measures.figures import Example, Flagged, MetricInfo, Pick, Scope
from generator.measures.watchlist import FlagsByEpisode, failed
from generator.reports.comparison.play import changes_in_play
from generator.stats.estimates import Mask

MOST_BEHAVIOURS = 4
"""The behaviours of one candidate that get example games."""


class Picks:
    """Collects the episodes that get pages. Each is chosen for one thing, so that its page is about that."""

    def __init__(self, arms: Sequence[Arm]) -> None:
        self._marks = [FlagsByEpisode(arm.seats, arm.own) for arm in arms]
        self._chosen: dict[int, Flagged] = {}
        self._baseline_examples: dict[tuple[MetricRole, Side], Example | None] = {}

    @property
    def flagged(self) -> list[Flagged]:
        return list(self._chosen.values())

    def behaviours(self, contrast: Contrast, metrics: dict[str, MetricInfo], most: int) -> list[BehaviourChange]:
        """The behaviours that moved, the first `most` of them with a game from each arm.

        Any generated measure among them is added to the report's `metrics`.
        """
        base, cand = contrast.arms
        changes = [] if contrast.matching.is_confounded else changes_in_play(contrast)
        for moved in changes:
            metrics.setdefault(moved.metric, cand.columns[moved.metric].metric.info)
        return [*(self._with_examples(base, cand, moved) for moved in changes[:most]), *changes[most:]]

    def extremes(self, arm: Arm, focus: Sequence[MetricRole]) -> None:
        """The arm's best, typical and worst game on each metric, and its game with the rarest flag."""
        for key, role in focus:
            metric = arm.columns[key].metric
            best: Side = "high" if metric.sign > 0 else "low"
            sides: dict[Pick, Side] = {"best": best, "typical": "typical", "worst": _other(best)}
            for pick, side in sides.items():
                if pick != "typical" or not metric.rate:
                    self._example(arm, (key, role), side, pick)
        marks = self._marks[arm.number]
        if (number := next((n for n in marks.rarest_first() if n not in self._chosen), None)) is not None:
            self._add(marks.entry(number), arm, "rarest_flag")

    def own_timeout(self, arm: Arm) -> None:
        """The first episode that the subject broke, if there is one."""
        if arm.own_failures and arm.own_failures[0] not in self._chosen:
            self._add(failed(arm.seats.tables, arm.own_failures[0], list(arm.names)), arm, "own_timeout")

    def _with_examples(self, base: Arm, cand: Arm, moved: BehaviourChange) -> BehaviourChange:
        side: Side = "high" if (moved.after or 0) > (moved.before or 0) else "low"
        metric_role = moved.metric, moved.role
        key = metric_role, side
        if key not in self._baseline_examples:
            self._baseline_examples[key] = self._example(base, metric_role, _other(side), "changed", moved.after)
        shown = self._example(cand, metric_role, side, "changed", moved.before)
        return replace(moved, base=self._baseline_examples[key], cand=shown)

    def _example(
        self, arm: Arm, metric_role: MetricRole, side: Side, pick: Pick, par: float | None = None
    ) -> Example | None:
        column = arm.columns[metric_role[0]]
        found = find_examples(column, _seats_of(arm, metric_role[1]), side, par=par, most=1, skip=self._chosen)
        if not found:
            return None
        self._add(self._marks[arm.number].entry(found[0].row, found), arm, pick)
        return found[0]

    def _add(self, item: Flagged, arm: Arm, pick: Pick) -> None:
        self._chosen[item.row] = replace(item, pick=pick, arm=arm.number, page=True, place=len(self._chosen) + 1)


def _other(side: Side) -> Side:
    return "low" if side == "high" else "high"


def _seats_of(arm: Arm, role: Scope) -> Mask:
    return arm.own if role == "all" else arm.own & arm.seats.playing(role)
