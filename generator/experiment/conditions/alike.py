"""Alike: the arms differ in nothing but the subject.

One rule, in `grouping.py`, covers the game, its version and settings, the roster, the seats and the time: the arms are
compared within the groups of games that both share. `balance.py` applies it to each of those.
"""

import numpy as np

from generator.experiment import balance, rosters
from generator.experiment.arms import Arm, shared_games
from generator.experiment.grouping import Grouping
from generator.experiment.results import CONFOUNDING, BalanceCheck, BalanceTopic, GateCondition
from generator.stats.estimates import Indexes, Mask

_WARNINGS: dict[BalanceTopic, str] = {
    "time": "stale",
    "lone_settings": "unverified",
    "seats": "reseated",
    "sides": "sides",
}
"""The warning that a failed check gives. The other topics need none, since they make the decision `confounded`."""


class Matching:
    """How far the clean games of a baseline and a candidate are alike, and the groups in which they can be compared."""

    def __init__(self, base: Arm, cand: Arm) -> None:
        self._grouping = grouping = Grouping(base, cand)
        self.checks: list[BalanceCheck] = []
        """In the order in which a page lists them."""
        self.rosters: list[balance.ComparedRoster] = []
        """Those that both arms met. Empty if the arms are confounded."""
        if not (len(base.games) and len(cand.games)):
            return

        # Each step splits the groups that the steps before it made, so a difference is blamed on the first to show it.
        lineups = rosters.lineups(base, cand)
        of_game = [*balance.match_game(grouping), *balance.match_scoring(grouping), *balance.match_settings(grouping)]
        of_rosters, compared = balance.match_rosters(grouping, lineups)
        self.checks = [*of_rosters, *of_game]
        if not len(shared_games(base, cand)):  # two versions in one game cannot have the same seat
            self.checks.append(balance.match_seats(grouping, lineups))
        self.checks += [balance.match_times(grouping), balance.compare_roles(grouping)]
        if not self.is_confounded:
            self.rosters = compared

    @property
    def is_confounded(self) -> bool:
        """Whether the arms had other opponents or rules, so that no metric gets a verdict."""
        return any(check.topic in CONFOUNDING and check.matched is False for check in self.checks)

    @property
    def _is_grouped(self) -> bool:
        return bool(self._grouping.groups.any()) and not self.is_confounded

    def groups(self) -> tuple[Indexes, Indexes] | None:
        """For each arm, the group of each episode by its number, or -1 for an episode that its tests do not count.

        None if the tests use no groups: either all the games are alike, or the arms are confounded.
        """
        if not self._is_grouped:
            return None
        grouping = self._grouping
        groups = np.where(grouping.without_counterpart(), -1, grouping.groups)
        by_episode = np.full((2, len(grouping.seats.tables.episodes)), -1)
        by_episode[grouping.is_cand.astype(int), grouping.games] = groups
        return by_episode[0], by_episode[1]

    def left_out(self) -> tuple[Mask, Mask]:
        """For each arm, which of its clean games no test counts."""
        return self._grouping.by_arm(self._grouping.without_counterpart() & self._is_grouped)

    def unlike_the_other_arm(self) -> tuple[Mask, Mask]:
        """For each arm, which of its clean games lack a counterpart, whether they were left out or refused."""
        return self._grouping.by_arm(self._grouping.refused | np.concatenate(self.left_out()))

    def condition(self) -> GateCondition:
        """Whether the arms were alike. In self-play they never are, because each meets another opponent: itself."""
        failed = [check.topic for check in self.checks if check.matched is False]
        reasons = [_WARNINGS[topic] for topic in failed if topic in _WARNINGS]
        if any(check.topic == "opponents" and check.matched is None for check in self.checks):
            reasons.append("unverified")
        base, cand = self._grouping.arms
        if cand.plays_itself and base.policy != cand.policy:
            reasons.append("self_play")
        return GateCondition("alike", not reasons and not self.is_confounded, list(dict.fromkeys(reasons)))
