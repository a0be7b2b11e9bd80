"""What changed in a candidate's play: the scan of a batch, made between two arms."""

from generator.experiment.arms import Arm
from generator.experiment.results import BehaviourChange
from generator.measures.columns import Measured
from generator.measures.scan import Sides, figures_of, in_order, scan
from generator.model.episode import ROLES


def changes_in_play(base: Arm, cand: Arm) -> list[BehaviourChange]:
    """The behaviours in which a candidate differs from the baseline, the largest effect first, with no examples yet."""
    assert isinstance(cand.columns, Measured)
    pairs, changes = [Sides(role, cand.in_role[role], base.in_role[role]) for role in ROLES], []
    for number, cause in in_order(scan(cand.columns, pairs)):
        if gap := figures_of(cand.columns, cause, pairs[number]):
            figures = gap.theirs, gap.ours, gap.ci, cause.p
            changes.append(BehaviourChange(cause.key, ROLES[number], None, None, *figures, cause.related, cause.also))
    return changes
