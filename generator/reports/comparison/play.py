"""What changed in a candidate's play: the scan of a batch, made between two arms."""

from generator.experiment.contrasts import Contrast
from generator.experiment.results import BehaviourChange
from generator.measures.columns import MetricColumns
from generator.measures.scan import Sides, figures_of, in_order, scan
from generator.model.episode import ROLES


def changes_in_play(contrast: Contrast) -> list[BehaviourChange]:
    """The behaviours in which a candidate differs from the baseline, the largest effect first, with no examples yet.

    A policy plays differently against different opponents, so the arms are first given the same mix of them.
    """
    cand = contrast.cand
    assert isinstance(cand.columns, MetricColumns)
    pairs, changes = [], []
    for role in ROLES:
        of_baseline, of_candidate = contrast.seats_on_one_mix(role)
        pairs.append(Sides(role, of_candidate, of_baseline, either_at_fault=True))
    for number, cause in in_order(scan(cand.columns, pairs)):
        if gap := figures_of(cand.columns, cause, pairs[number]):
            change = BehaviourChange(
                metric=cause.key,
                role=ROLES[number],
                base=None,
                cand=None,
                before=gap.theirs,
                after=gap.ours,
                ci=gap.ci,
                p=cause.p,
                related=cause.related,
                also=cause.also,
            )
            changes.append(change)
    return changes
