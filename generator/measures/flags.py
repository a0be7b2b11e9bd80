"""Every flag's rule, declared once. Counts, the JSON, the indexes and the glossary follow from FLAGS.

A flag's wording is in reports/episode/drafts.py.
"""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from generator.measures import outcomes
from generator.measures.outliers import FlagFigure, Outliers
from generator.measures.seats import Seats
from generator.stats.estimates import Mask

Kinds = tuple[str, ...]
"""Kinds of moment, or of the plain events that reports/episode/chronicle.py tells."""
NO_KILL: Kinds = ("passed_up", "kill_ready", "death")
FEW_TASKS: Kinds = ("stall", "death")
WRONG_VOTE: Kinds = ("misejection", "wrong_vote")


class Flag(Struct, frozen=True):
    key: str
    rule: str
    formula: Callable[[Seats, Outliers], Mask]
    shown_by: Kinds = ()
    """The kinds of event from which to watch a game with this flag, the most telling first."""
    reads: tuple[str, ...] = ()
    """The columns of `seats` without which it is unknown, rather than absent."""
    needs: Literal["reward", "events"] | None = None
    measure: Callable[[Seats, Outliers, int], FlagFigure] | None = None
    """The figure that a seat's mark keeps, where the game's own rows do not give it."""
    common: bool = False
    """Counted and shown, but too common to flag an episode alone."""
    only_odd: bool = False
    """It says that a figure is unusual, and not that anything went wrong, so it earns no place on the shortlist."""


def _odd_reward(_: Seats, outliers: Outliers, seat: int) -> FlagFigure:
    return "reward", outliers.reward.values.item(seat), outliers.reward.median.item(seat)


# fmt: off
FLAGS = (
    Flag("crew_lost_nearly_won", "The crew lost with at least 85% of the team's tasks done.",
         lambda s, _: outcomes.nearly_won(s) == 1,
         FEW_TASKS, reads=("won", "team_tasks")),
    Flag("imposter_no_kills", "An imposter made no kill.",
         lambda s, _: outcomes.no_kills(s) == 1,
         NO_KILL, reads=("kills",)),
    Flag("imposter_won_no_kills", "The imposters won and none of them killed.",
         lambda s, _: s.imposter & (s["won"] == 1) & (s["team_kills"] == 0),
         NO_KILL, reads=("won", "kills")),
    Flag("no_vote_penalty", "A vote timed out.",
         lambda s, _: outcomes.missed_a_vote(s) == 1,
         ("missed_vote",), reads=("missed_votes",)),
    Flag("penalty_leak", "2 or more points were lost beyond missed votes, which means standing still.",
         lambda s, _: s["penalty"] - 10 * s["missed_votes"] >= 2,
         ("stall",), reads=("penalty", "missed_votes"), needs="reward",
         measure=lambda s, _, seat: ("leak", s["penalty"].item(seat) - 10 * s["missed_votes"].item(seat), None)),
    Flag("score_low", "The reward is a robust z of 2 or more below the policy's median for that role and outcome.",
         lambda _, outliers: outliers.reward.z <= -2,
         ("missed_vote", "stall", *NO_KILL), reads=("won",), needs="reward", measure=_odd_reward, only_odd=True),
    Flag("score_high", "The reward is a robust z of 2 or more above the policy's median for that role and outcome.",
         lambda _, outliers: outliers.reward.z >= 2,
         ("kill",), reads=("won",), needs="reward", measure=_odd_reward, only_odd=True),
    Flag("threw_teammate", "As crew, it voted for a crewmate whom that meeting ejected.",
         lambda s, _: s["misejections"] > 0,
         WRONG_VOTE, needs="events"),
    Flag("unusual_profile", "Length, kills, bodies, meetings, ticks alive, votes or chat is a robust z of 3.5 or more "
         "from the policy's games in that role.",
         lambda _, outliers: outliers.unusual,
         ("death",), needs="events", measure=lambda _, outliers, seat: outliers.oddest_feature(seat), only_odd=True),
    Flag("imposter_lost", "The imposters lost.",
         lambda s, _: s.imposter & (s["lost"] == 1),
         reads=("won",), common=True),
    Flag("crew_low_tasks", "A crew seat did half of its tasks or fewer.",
         lambda s, _: outcomes.low_tasks(s) == 1,
         FEW_TASKS, reads=("tasks",), common=True),
)
# fmt: on

FLAG_BY_KEY = {flag.key: flag for flag in FLAGS}
COMMON = {flag.key for flag in FLAGS if flag.common}
NOT_SHORTLISTED = {flag.key for flag in FLAGS if flag.common or flag.only_odd}

OPERATIONAL = "operational_failure"
OPERATIONAL_RULE = "A seat timed out, so the episode is excluded. The draft names the seat."
"""Declared apart, because it marks excluded episodes where the others mark clean seats."""
