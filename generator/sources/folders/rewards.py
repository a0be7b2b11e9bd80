"""Roles and wins from each seat's reward in episode.json, for a game whose results cannot be had."""

from collections.abc import Mapping

import msgspec
from msgspec import Struct

from generator import limits
from generator.model.episode import Results, Scores, Setting
from generator.sources.folders.json_files import decode, json_text

_CREW_POINTS, _IMPOSTER_POINTS = 1, 3
_LEAST_WINNING_REWARD = 50
"""In the additive reward a win is 100, and tasks, kills and penalties move that by less than half."""
_LEAST_REWARD_OF_TWO_WINS = 200
_TIMEOUT_REWARD = -100


class _Agent(Struct):
    agent_id: int | None = None
    reward: float | None = None


class _PolicyResult(Struct):
    position: int | None = None
    agents: list[_Agent] | None = None
    avg_reward: float | None = None

    def rewards(self) -> dict[int | None, float | None]:
        """By slot. As for the seat's label, `position` serves only when no agent gives a seat."""
        agents = self.agents or [_Agent(reward=self.avg_reward)]
        if all(agent.agent_id is None for agent in agents):
            return {self.position: agents[0].reward}
        return {agent.agent_id: agent.reward for agent in agents}


class _Score(Struct):
    position: int | None = None
    policy_version_id: str | None = None
    score: float | None = None


class _Rewards(Struct):
    """Apart from `Request`, so that an episode with results never pays for these fields or fails on them."""

    policy_results: list[_PolicyResult] | None = None
    participant_scores: list[_Score] | None = None
    participants: list[_Score] | None = None
    scores: list[_Score] | None = None


_DECODER = msgspec.json.Decoder(_Rewards, strict=False)


def read_rewards(path: str, seats: int, *, by_policy: bool) -> Scores:
    """The rewards in an episode.json by slot, with None for a seat that has none. Empty if no seat has one.

    With `by_policy`, a policy's score serves as its seat's where no policy has two seats.
    """
    row = decode(json_text(path), _DECODER, path)
    rewards = {slot: reward for entry in row.policy_results or () for slot, reward in entry.rewards().items()}
    rewards |= {entry.position: entry.score for entry in row.participant_scores or ()}
    if by_policy and not rewards:
        slots = {seat.policy_version_id: seat.position for seat in row.participants or ()}
        if len(slots) == seats:
            rewards = {slots.get(entry.policy_version_id): entry.score for entry in row.scores or ()}
    known = {slot: reward for slot, reward in rewards.items() if slot is not None and reward is not None}
    # The sizes are those that `Results` allows.
    known = {slot: reward for slot, reward in known.items() if 0 <= slot < limits.SEATS and abs(reward) <= 1e12}
    return tuple(map(known.get, range(max(seats, max(known) + 1)))) if known else ()


def results_of(rewards: Scores, settings: Mapping[str, Setting]) -> Results | None:
    """Who won, and so each seat's role: a whole side wins together, and the imposters are the smaller side.

    None when nobody won, or when the winners and the losers cannot be the two sides of one game.
    """
    known = [reward for reward in rewards if reward is not None]
    if len(known) < len(rewards) or min(known) <= _TIMEOUT_REWARD or max(known) >= _LEAST_REWARD_OF_TWO_WINS:
        return None
    in_win_points = set(known) in ({0, _CREW_POINTS}, {0, _IMPOSTER_POINTS})
    win = tuple(reward >= (_CREW_POINTS if in_win_points else _LEAST_WINNING_REWARD) for reward in known)
    winners, losers = win.count(True), win.count(False)
    if not winners or not losers or winners == losers:
        return None
    imposters_won = winners < losers
    if in_win_points and _IMPOSTER_POINTS in known and not imposters_won:
        return None
    stated = None if settings.get("autoImposterCount") else settings.get("imposterCount")
    if stated and stated != min(winners, losers):
        return None
    return Results(rewards, win=win, imposter=tuple(won == imposters_won for won in win))


def timed_out_by_reward(rewards: Scores) -> tuple[int, ...]:
    """The slots that aborted the game. Only the additive reward shows them."""
    return tuple(slot for slot, reward in enumerate(rewards) if reward == _TIMEOUT_REWARD)
