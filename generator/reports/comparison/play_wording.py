"""What changed in a candidate's play, in sentences."""

from collections.abc import Mapping

from generator.experiment.results import BehaviourChange, Candidate
from generator.measures.figures import MetricInfo
from generator.rendering import numbers, telling


def change_in_play(arm: Candidate, moved: BehaviourChange, metrics: Mapping[str, MetricInfo]) -> tuple[str, str]:
    """What it now does, to follow "it", and the sentences after that. Such as `abandons 53% of the tasks ...`."""
    info, before, after, ci = metrics[moved.metric], moved.before, moved.after, moved.ci
    if after is None and (delta := arm.delta(moved.metric, moved.role)):
        before, after, ci = delta.base, delta.cand, delta.ci
    also = [telling.change(key, telling.info_of(key, metrics), higher) for key, higher in moved.also.items()]
    interval = f"95% interval of the change {numbers.change_interval_with_unit(info, ci)}"
    rest = f"For the baseline it was {numbers.value(info, before)} ({interval})."
    return telling.figure(moved.metric, info, after or 0), rest + (f" It also {', and '.join(also)}." if also else "")
