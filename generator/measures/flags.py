"""Every flag, declared once. Counts, drafts, the JSON, the indexes and the glossary follow from FLAGS."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from generator.measures import metrics
from generator.measures.outliers import Outliers
from generator.measures.seats import Seats
from generator.measures.story import Seat
from generator.stats.estimates import Mask
from generator.text import count, whole


@dataclass(frozen=True)
class Flag:
    key: str
    rule: str
    formula: Callable[[Seats, Outliers], Mask]
    facts: Callable[[Seat, Outliers], str]
    """What the seat did, to follow "crewborg:v70 as crew"."""
    reads: tuple[str, ...] = ()
    """The columns of the seat table without which it is unknown, rather than absent."""
    needs: Literal["reward", "events"] | None = None
    says: str | None = None
    """Another flag, which its facts already tell."""
    common: bool = False
    """Counted and shown, but too common to flag an episode alone."""


def _odd_reward(seat: Seat, odd: Outliers) -> str:
    median = whole(odd.reward.median[seat.index])
    return f"earned a reward of {whole(seat.of('reward'))} (its median in a {seat.outcome} is {median})"


def _leak(seat: Seat, _: Outliers) -> str:
    return f"gave up {whole(seat.of('penalty') - 10 * seat.of('missed_votes'))} points for standing still"


def _missed(seat: Seat, _: Outliers) -> str:
    missed = seat.of("missed_votes")
    meetings = missed + seat.of("player_votes") + seat.of("skips")
    if meetings == missed == 1:
        return "missed its only vote"
    return f"missed {missed:.0f} of its {meetings:.0f} votes" if meetings > 0 else f"missed {count(missed, 'vote')}"


# fmt: off
FLAGS = (
    Flag("crew_lost_nearly_won", "The crew lost with at least 85% of the team's tasks done.",
         lambda s, _: metrics.nearly_won(s) == 1,
         lambda seat, _: f"lost with {seat.team_tasks} done, {seat.of('tasks'):.0f} of them its own",
         reads=("won", "team_tasks")),
    Flag("imposter_no_kills", "An imposter made no kill.",
         lambda s, _: metrics.no_kills(s) == 1,
         lambda seat, _: f"made no kill{seat.partners_kills}", reads=("kills",)),
    Flag("imposter_won_no_kills", "The imposters won and none of them killed.",
         lambda s, _: s.imposter & (s["won"] == 1) & (s["team_kills"] == 0),
         lambda seat, _: "won although no imposter killed anyone", reads=("won", "kills"), says="imposter_no_kills"),
    Flag("no_vote_penalty", "A vote timed out.",
         lambda s, _: metrics.missed_a_vote(s) == 1,
         _missed, reads=("missed_votes",)),
    Flag("penalty_leak", "2 or more points were lost beyond missed votes, which means standing still.",
         lambda s, _: s["penalty"] - 10 * s["missed_votes"] >= 2,
         _leak, reads=("penalty", "missed_votes"), needs="reward"),
    Flag("score_low", "The reward is a robust z of 2 or more below the policy's median for that role and outcome.",
         lambda _, odd: odd.reward.z <= -2,
         _odd_reward, reads=("won",), needs="reward"),
    Flag("score_high", "The reward is a robust z of 2 or more above the policy's median for that role and outcome.",
         lambda _, odd: odd.reward.z >= 2,
         _odd_reward, reads=("won",), needs="reward"),
    Flag("threw_teammate", "As crew, it voted for a crewmate whom that meeting ejected.",
         lambda s, _: s["misejections"] > 0,
         lambda seat, _: f"voted out {seat.thrown_teammate}", needs="events"),
    Flag("unusual_profile", "Length, kills, bodies, meetings, ticks alive, votes or chat is a robust z of 3.5 or more "
         "from the policy's games in that role.",
         lambda _, odd: odd.unusual,
         lambda seat, odd: f"had an unusual game ({odd.oddest(seat.index)})", needs="events"),
    Flag("imposter_lost", "The imposters lost.",
         lambda s, _: s.imposter & (s["lost"] == 1),
         lambda seat, _: "lost", reads=("won",), common=True),
    Flag("crew_low_tasks", "A crew seat did half of its tasks or fewer.",
         lambda s, _: metrics.low_tasks(s) == 1,
         lambda seat, _: f"did {seat.of('tasks'):.0f} of its {seat.of('quota'):.0f} tasks",
         reads=("tasks",), common=True),
)
# fmt: on

COMMON = {flag.key for flag in FLAGS if flag.common}

OPERATIONAL = "operational_failure"
OPERATIONAL_RULE = "A seat timed out, so the episode is excluded. The draft names the seat."
"""Declared apart, because it marks excluded episodes where the others mark clean seats."""
