"""The field: the seats that a policy is compared with. Reports and policy pages all use this one definition.

- Every version of the policy counts as the policy itself, so all its versions share one field and none is in it.
- The field holds no seat that played against the policy. Crew who face a weak imposter win more and die less, which
  would make the policy's own crew play look worse than it is. For the same reason, a difference from the field must
  also hold without those of the policy's own seats that played against it.
- For a result that a whole side shares, such as a win, the field holds no teammate either, which leaves the games
  without the policy.
"""

import numpy as np

from generator.measures.columns import Column
from generator.measures.seats import Seats
from generator.measures.subject import versions
from generator.model.episode import ROLES, policy_name
from generator.model.timeline import Role
from generator.stats.estimates import Fit, Indexes, Mask

NO_SEATS: Indexes = np.zeros(0, np.intp)


class Field:
    """The field of one policy in a set of episodes."""

    def __init__(self, seats: Seats, policy: str, among: Mask | None = None) -> None:
        """`policy` is `NAME` or `NAME:vN`. `among` narrows the seats, to those of one arm for example."""
        self._seats = seats
        own = seats.of(versions(policy_name(policy), seats.labels))
        in_crew, in_imposters = (seats.in_episodes(seats.episode.compress(own & seats.playing(role))) for role in ROLES)
        opposed = (seats.crew & in_imposters) | (seats.imposter & in_crew)
        self._comparable: Mask = ~opposed if among is None else among & ~opposed
        self._own, self._in_its_games = own, in_crew | in_imposters
        self._members: dict[tuple[Role, bool], Indexes] = {}

    def seats(self, role: Role, *, team: bool = False) -> Indexes:
        """The field's seats in a role: for a metric of the seat's own, or with `team` for one that its side shares."""
        if (role, team) not in self._members:
            left_out = self._in_its_games if team else self._own
            self._members[role, team] = (self._comparable & self._seats.playing(role) & ~left_out).nonzero()[0]
        return self._members[role, team]

    def fit(self, column: Column, role: Role) -> Fit | None:
        """A metric over the field in a role, or None if there is no field for it."""
        return column.fit(self.seats(role, team=column.metric.team))

    def comparable_seats(self, policy: str, role: Role) -> Indexes:
        """The seats of `policy` (as NAME:vN) in a role that did not play against the field's own policy."""
        chosen = self._seats.by_policy.get(policy, NO_SEATS)
        return chosen[self._comparable[chosen] & self._seats.playing(role)[chosen]]
