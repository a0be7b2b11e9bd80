"""Par: the win rate that an average policy would have had. A rate is marked good or bad only when clear of it."""

from collections.abc import Mapping

from generator.measures.figures import Scope
from generator.model.episode import ROLES
from generator.model.timeline import Role
from generator.rendering import numbers
from generator.reports.batch.schema import BatchFigures
from generator.stats.types import FEWEST_TO_TEST, Estimate


class Par:
    """Par is the whole batch's win rate in a role, or in both weighted by how often the policy played each.

    A policy's own play in one role moves par in the other. So a rate in one role must also be clear of its field's, and
    a policy that sat in every game is marked only over both roles.
    """

    def __init__(self, figures: BatchFigures) -> None:
        self._policies = figures.policies
        self.in_batch: dict[Role, float] = {}
        """The win rate of all the seats in a role."""
        for role in ROLES:
            wins = [policy.role(role).metrics["win_rate"] for policy in figures.policies.values()]
            if seats := sum(estimate.over for estimate in wins):
                self.in_batch[role] = sum(estimate.total for estimate in wins) / seats

    def tone(self, policy: str, role: Scope, wins: Estimate, games: Mapping[Role, float] | None = None) -> str:
        """`good`, `bad` or empty, for some or all of a policy's wins.

        For the role `all`, `games` says how many of them were in each role. By default it is all that the policy had.
        """
        own = self._policies[policy]
        if wins.episodes < FEWEST_TO_TEST:
            return ""
        if role == "all":
            games = games or {role: own.role(role).metrics["win_rate"].over for role in ROLES}
            par = sum(number * self.in_batch.get(role, 0) for role, number in games.items()) / sum(games.values())
            return numbers.tone(wins.ci, par)
        field, tone = own.role(role).field_wins, numbers.tone(wins.ci, self.in_batch[role])
        return tone if field.episodes >= FEWEST_TO_TEST and tone == numbers.tone(wins.ci, field.value) else ""
