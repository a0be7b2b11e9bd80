"""A skill for each policy and role that allows for teammates and opponents: a team Bradley-Terry model.

The log-odds that the crew wins are the sum of its seats' skills, less the sum of the imposters', plus the side's own
advantage (Bradley and Terry, Biometrika 39, 1952). Each skill has a normal prior around 0, so the fit is a ridge
logistic regression. Newton's method finds its mode, and the curvature there gives the intervals.
"""

from collections import Counter

import numpy as np
import scipy  # loads scipy.special on first use, so that episodes can be read while it loads

from generator.measures.figures import RATING_GAMES, Rating
from generator.measures.lineups import Lineups, lineups
from generator.measures.seats import Seats
from generator.model.episode import ROLES
from generator.model.timeline import Role
from generator.stats.estimates import Z

PRIOR_SD = 0.5
"""Of a skill, in log-odds."""
MOST_POLICIES = 200


def ratings(seats: Seats) -> dict[tuple[str, Role], Rating]:
    """In log-odds of winning, against an average policy. Empty without enough games on varied rosters."""
    if len(seats.clean) < RATING_GAMES or len(seats.labels) > MOST_POLICIES:
        return {}
    crew, imposters = (lineups(seats, role) for role in ROLES)
    if not _varied((crew + imposters)[seats.clean]):
        return {}
    skills = 2 * len(seats.labels)
    design = np.column_stack([crew, -imposters, np.ones(len(crew))])
    crew_won = seats.won_by("crew")
    decided = crew_won | seats.won_by("imposter")
    design, crew_won = design[decided], crew_won[decided]
    if crew_won.all() or not crew_won.any():
        return {}

    precision = np.append(np.full(skills, PRIOR_SD**-2), 0)  # the side's own advantage has no prior
    theta = np.zeros(skills + 1)
    for _ in range(50):
        chance = scipy.special.expit(design @ theta)
        hessian = (design.T * (chance * (1 - chance))) @ design + np.diag(precision)
        step = np.linalg.solve(hessian, design.T @ (crew_won - chance) - precision * theta)
        theta += step / max(1, np.abs(step).max())  # a long step could overshoot
        if np.abs(step).max() < 1e-8:
            break
    half = Z * np.sqrt(np.diag(np.linalg.inv(hessian)))
    keys = [(label, role) for role in ROLES for label in seats.labels]
    # Rounded, so that the last bits of one machine's linear algebra do not show in a record.
    table = np.round([theta, theta - half, theta + half], 6).T.tolist()
    played = np.abs(design).sum(axis=0).tolist()
    return {
        key: Rating(value, (low, high))
        for key, (value, low, high), seen in zip(keys, table, played, strict=False)
        if seen
    }


def _varied(rosters: Lineups) -> bool:
    """With one roster, being absent from the crew is being an imposter, and the two skills cannot be told apart."""
    games = Counter(roster.tobytes() for roster in rosters)
    return len(games) >= 3 and 2 * max(games.values()) <= len(rosters)
