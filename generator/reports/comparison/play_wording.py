"""What changed in a candidate's play, in sentences."""

from collections.abc import Mapping

from msgspec.structs import replace

from generator.experiment.results import BehaviourChange, Candidate
from generator.measures.figures import MetricInfo
from generator.rendering import numbers, telling


def with_figures(arm: Candidate, moved: BehaviourChange) -> BehaviourChange:
    """The change with its own figures. Format 2 kept those only in the candidate's deltas."""
    if moved.after is None and (delta := arm.delta(moved.metric, moved.role)):
        return replace(moved, before=delta.base, after=delta.cand, ci=delta.ci, p=delta.p)
    return moved


def change_in_play(arm: Candidate, moved: BehaviourChange, metrics: Mapping[str, MetricInfo]) -> tuple[str, str]:
    """What it now does, to follow "it", and the sentences after that. Such as `abandons 53% of the tasks ...`."""
    info, moved = metrics[moved.metric], with_figures(arm, moved)
    also = [telling.change(key, telling.info_of(key, metrics), higher) for key, higher in moved.also.items()]
    interval = f"95% interval of the change {numbers.change_interval_with_unit(info, moved.ci)}"
    rest = f"For the baseline it was {numbers.value(info, moved.before)} ({interval})."
    if also:
        rest += f" It also {', and '.join(also)}."
    return telling.figure(moved.metric, info, moved.after or 0), rest
