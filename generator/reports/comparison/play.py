"""What changed in a candidate's play: the scan of a batch, made between two arms."""

from collections.abc import Sequence

from msgspec.structs import replace

from generator.experiment.arms import Arm
from generator.experiment.results import BehaviourChange, Candidate
from generator.measures.columns import Measured
from generator.measures.scan import Sides, figures_of, in_order, scan
from generator.model.episode import ROLES


def changes_in_play(
    columns: Measured, arms: Sequence[Arm], candidates: Sequence[Candidate]
) -> list[list[BehaviourChange]]:
    """For each candidate, the behaviours that differ from the baseline's, the largest effect first.

    A candidate that met other opponents or another game has none, since those would change its play too.
    """
    base = arms[0]
    changes: list[list[BehaviourChange]] = []
    for arm, candidate in zip(arms[1:], candidates, strict=True):
        roles = () if candidate.decision == "confounded" else ROLES
        pairs = [Sides(role, arm.in_role[role], base.in_role[role]) for role in roles]
        changes.append([])
        for number, cause in in_order(scan(columns, pairs)):
            sides = pairs[number]
            if figures := figures_of(columns, cause, sides):
                moved = BehaviourChange(cause.key, sides.role, None, None, figures.theirs, figures.ours, figures.ci)
                changes[-1].append(replace(moved, p=cause.p, related=cause.related, also=cause.also))
    return changes
