"""The one rule by which two arms are made alike: compare them within the groups of games that both share.

This is exact matching (stratification). All games start in one group. Each thing in which games can differ, such as
the roster or a setting, then splits the groups further. Games in a group that the other arm lacks have no
*counterpart*. Up to a tenth of an arm may be left out for that. A split that would leave out more is refused, and
its check fails. `balance.py` has the things that the rule is applied to.
"""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from generator.experiment.arms import Arm
from generator.experiment.results import CONFOUNDING, BalanceCheck, BalanceTopic
from generator.stats.categories import UNKNOWN, Coded
from generator.stats.comparisons import STRICT_ALPHA
from generator.stats.estimates import Indexes, Mask
from generator.stats.exact import fisher_p

MOST_LEFT_OUT = 0.1
"""The share of an arm that may lack a counterpart, or be opponents whom the other arm never met."""
_MOST_LOPSIDED = 10
"""A group is shared unless its share of one arm is over this many times its share of the other. A stray game is no
counterpart for half of an arm."""


class GameRule(NamedTuple):
    """A version or a setting of the game, by which the groups were split."""

    name: str
    labels: list[str]
    """Its values."""
    codes: Indexes
    """For each game, the index of its value in `labels`."""


class Grouping:
    """The clean games of a baseline and a candidate, and the groups into which they have been split so far.

    Every array here has an item for each game: the baseline's games first, and then the candidate's.
    """

    def __init__(self, base: Arm, cand: Arm) -> None:
        self.arms, self.seats = (base, cand), base.seats
        self.games: Indexes = np.concatenate([base.games, cand.games])
        """Each game's number in the tables."""
        self.rows = [*base.rows[: len(base.games)], *cand.rows[: len(cand.games)]]
        self.is_cand: Mask = np.arange(len(self.games)) >= len(base.games)
        self.arm_masks: tuple[Mask, Mask] = ~self.is_cand, self.is_cand
        """The baseline's games, and the candidate's."""
        self.groups: Indexes = np.zeros(len(self.games), np.intp)
        self.refused: Mask = np.zeros(len(self.games), bool)
        """The games that lacked a counterpart in a split that was refused."""
        self.game_rules: list[GameRule] = []

    def by_arm(self, chosen: Mask) -> tuple[Mask, Mask]:
        """The baseline's part of a mask over all the games, and the candidate's."""
        return chosen[~self.is_cand], chosen[self.is_cand]

    def without_counterpart(self, groups: Indexes | None = None) -> Mask:
        """The games in groups that the arms do not share. It looks at the present groups, unless others are given."""
        groups = self.groups if groups is None else groups
        size = groups.max(initial=0) + 1
        base, cand = (np.bincount(groups[arm], minlength=size) / (arm.sum() or 1) for arm in self.arm_masks)
        is_lopsided = np.maximum(base, cand) > _MOST_LOPSIDED * np.minimum(base, cand)
        return np.asarray(is_lopsided[groups])

    def split(self, check: BalanceCheck, codes: Indexes, *, dry_run: bool = False) -> BalanceCheck:
        """Split the groups by a code of 0 or more for each game, unless too many games would then lack a counterpart.

        Returns `check`, marked as failed if the split was refused. A `dry_run` gives that result and changes nothing.
        """
        groups = np.unique(self.groups * (codes.max() + 1) + codes, return_inverse=True)[1]
        lacking = self.without_counterpart(groups)
        base, cand = self.by_arm(lacking)
        if max(base.mean(), cand.mean()) > MOST_LEFT_OUT:
            if not dry_run:
                self.refused |= lacking
            return replace(check, matched=False, unmatched=(int(base.sum()), int(cand.sum())))
        if not dry_run:
            self.groups = groups
        return check

    def split_by_value(self, topic: BalanceTopic, labels: list[str], codes: Indexes, name: str = "") -> BalanceCheck:
        """Split the groups by something of which each game has one value: an index into `labels`, or UNKNOWN."""
        check = self._count_values(topic, labels, codes, name)
        if not _varies(check):
            return check
        codes = self.with_unknowns_filled(codes)
        check = self.split(check, codes)
        if check.matched and topic in CONFOUNDING:
            self.game_rules.append(GameRule(name or topic.replace("_", " "), labels, codes))
        return check

    def compare_values(self, topic: BalanceTopic, labels: list[str], codes: Indexes) -> BalanceCheck:
        """As `split_by_value`, for something by which games must not be grouped.

        No grouping will then even out the arms' shares of each value, so those must not differ either.
        """
        check = self._count_values(topic, labels, codes)
        if not _varies(check):
            return check
        if _shares_differ(check):
            return replace(check, matched=False)
        return self.split(check, self.with_unknowns_filled(codes), dry_run=True)

    def with_unknowns_filled(self, codes: Indexes) -> Indexes:
        """The codes, with each UNKNOWN game taken to be like most of its arm, or else like most of the other arm."""
        filled, is_known = codes.copy(), codes != UNKNOWN
        for arm in self.arm_masks:
            like = arm & is_known if (arm & is_known).any() else is_known
            filled[arm & ~is_known] = np.bincount(codes[like], minlength=1).argmax()
        return filled

    def _count_values(self, topic: BalanceTopic, labels: list[str], codes: Indexes, name: str = "") -> BalanceCheck:
        """A check that holds each arm's games by value. It is matched so far, unless an arm has no known value."""
        counts = (sorted(Coded(labels, codes[arm]).counts().items()) for arm in self.arm_masks)
        base, cand = (dict[str, float](games_by_label) for games_by_label in counts)
        return BalanceCheck(topic, base, cand, True if base and cand else None, name)


def _varies(check: BalanceCheck) -> bool:
    """Whether both arms have known values, and those are not all the same."""
    return bool(check.matched) and len(check.base | check.cand) > 1


def _shares_differ(check: BalanceCheck) -> bool:
    """Whether some value has another share of one arm than of the other, by Fisher's exact test."""
    for value in check.base | check.cand:
        base, cand = ((int(games.get(value, 0)), int(sum(games.values()))) for games in (check.base, check.cand))
        if fisher_p(base, cand) < STRICT_ALPHA:
            return True
    return False
