"""Roles and wins from the rewards in episode.json, for a game whose results cannot be had.

The game has scored in two ways. With win points, a loser gets 0 and a winner 1, or 3 as an imposter in later versions.
The additive reward gives 100 for a win, 1 for a task and 10 for a kill, and takes off penalties that have no limit. So
a high reward proves a win, but a low one does not prove a loss. A game that stays ambiguous gets no result.
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from statistics import fmean

import msgspec
from msgspec import Struct

from generator import limits
from generator.model.episode import Results, Scores, Setting, Source, stated_quota
from generator.sources.folders.episode_json import request_text
from generator.sources.folders.json_files import decode

_WIN_POINTS = {"crew": (1,), "imposter": (1, 3)}
_WIN_REWARD, _KILL_REWARD, _TIMEOUT_REWARD = 100, 10, -100
_MOST_TASKS = 16
"""Where no config gives the tasks per player, they are taken to be at most twice the usual number."""
_OTHER_SIDE = {"crew": "imposter", "imposter": "crew"}


class _AgentReward(Struct):
    agent_id: int | None = None
    reward: float | None = None


class _PolicyRewards(Struct):
    position: int | None = None
    agents: list[_AgentReward] | None = None
    avg_reward: float | None = None

    def rewards(self) -> dict[int | None, float | None]:
        """By slot. As for the seat's label, `position` serves only when no agent gives a seat."""
        agents = self.agents or [_AgentReward(reward=self.avg_reward)]
        if all(agent.agent_id is None for agent in agents):
            return {self.position: agents[0].reward}
        return {agent.agent_id: agent.reward for agent in agents}


class _StatedScore(Struct):
    position: int | None = None
    policy_version_id: str | None = None
    score: float | None = None


class _Slot(Struct):
    role: str | None = None


class _Config(Struct):
    slots: list[_Slot | None] | None = None


class _RewardFields(Struct):
    """Apart from `Request`, so that an episode with results never pays for these fields or fails on them."""

    policy_results: list[_PolicyRewards] | None = None
    participant_scores: list[_StatedScore] | None = None
    participants: list[_StatedScore] | None = None
    scores: list[_StatedScore] | None = None
    game_config: _Config | None = None


_DECODER = msgspec.json.Decoder(_RewardFields, strict=False)


class Rewards(Struct, frozen=True):
    """What an episode.json says of how the seats fared."""

    by_seat: Scores
    """None for a seat whose own reward is unknown."""
    means: dict[tuple[int, ...], float]
    """The mean reward of each set of slots: one seat, or all the seats of a policy that has one score for them."""
    pinned: dict[int, str]
    """By slot, the roles that the config fixes."""


def read_rewards(source: Source, seats: int) -> Rewards | None:
    """The rewards in the episode.json of a game with at least this many seats. None if it has none. Raises BadFile."""
    row = decode(request_text(source), _DECODER, source.request or source.folder)
    stated = {slot: reward for entry in row.policy_results or () for slot, reward in entry.rewards().items()}
    stated |= {entry.position: entry.score for entry in row.participant_scores or ()}
    means: dict[tuple[int, ...], float] = {}
    for slots, reward in [((slot,), reward) for slot, reward in stated.items()] or _policy_scores(row):
        seated = tuple(slot for slot in slots if slot is not None and 0 <= slot < limits.SEATS)
        if seated and reward is not None and abs(reward) <= 1e12:  # the size that `Results` allows
            means[seated] = reward
    if not means:
        return None
    seats = max(seats, max(map(max, means)) + 1)
    pinned = {}
    for slot, setting in enumerate((row.game_config and row.game_config.slots) or ()):
        if setting and setting.role in _OTHER_SIDE and slot < seats:
            pinned[slot] = str(setting.role)
    return Rewards(tuple(means.get((slot,)) for slot in range(seats)), means, pinned)


def _policy_scores(row: _RewardFields) -> list[tuple[tuple[int | None, ...], float | None]]:
    """Each policy's slots with its score, which is their mean. Where `scores` goes seat by seat, each has its own."""
    participants, scores = row.participants or [], row.scores or []
    if [seat.policy_version_id for seat in participants] == [entry.policy_version_id for entry in scores]:
        return [((seat.position,), entry.score) for seat, entry in zip(participants, scores, strict=True)]
    slots, values = defaultdict(list), defaultdict(list)
    for seat in participants:
        slots[seat.policy_version_id].append(seat.position)
    for entry in scores:
        if entry.policy_version_id and entry.score is not None:
            values[entry.policy_version_id].append(entry.score)
    return [(tuple(slots[policy]), fmean(own)) for policy, own in values.items()]


def results_of(rewards: Rewards, settings: Mapping[str, Setting]) -> Results | None:
    """Each seat's role and win. None for a draw, an abort, or rewards that allow more than one outcome."""
    seats = len(rewards.by_seat)
    if sum(map(len, rewards.means)) != seats:
        return None
    # Such rewards are those of an aborted game, or add up several games.
    if min(rewards.means.values()) <= _TIMEOUT_REWARD or max(rewards.means.values()) >= 2 * _WIN_REWARD:
        return None
    game = _OutcomeSearch(rewards, settings)
    outcomes = game.by_win_points() or game.by_additive_reward()
    if len(outcomes) != 1:
        return None
    [(roles, winner)] = outcomes
    win = tuple(role == winner for role in roles)
    return Results(rewards.by_seat, win=win, imposter=tuple(role == "imposter" for role in roles))


_Outcome = tuple[tuple[str, ...], str]
"""Each seat's role, and the side that won."""


class _OutcomeSearch:
    """Finds the outcomes that fit a game's rewards and its config."""

    def __init__(self, rewards: Rewards, settings: Mapping[str, Setting]) -> None:
        self._rewards = rewards
        self._seats = len(rewards.by_seat)
        self._quota = stated_quota(settings) or _MOST_TASKS
        self._all_pinned = len(rewards.pinned) == self._seats
        self._usual_imposters = max(1, (self._seats - 3) // 2)
        """The number that the game deals unless its config says otherwise."""
        stated = self._usual_imposters if settings.get("autoImposterCount") else settings.get("imposterCount")
        self._imposters = None if self._all_pinned else stated

    def by_win_points(self) -> list[_Outcome]:
        """The outcomes that would give exactly these scores."""
        scorers = {slot for slot, reward in enumerate(self._rewards.by_seat) if reward}
        outcomes = []
        for winner, all_points in _WIN_POINTS.items():
            roles = self._roles(winner, scorers)
            if roles and any(self._scored(roles, winner, points) for points in all_points):
                outcomes.append((roles, winner))
        return outcomes

    def _scored(self, roles: tuple[str, ...], winner: str, points: int) -> bool:
        return all(
            math.isclose(mean, fmean(points * (roles[slot] == winner) for slot in slots), abs_tol=0.01)
            for slots, mean in self._rewards.means.items()
        )

    def by_additive_reward(self) -> list[_Outcome]:
        """The outcomes in which every winner is known: by its pinned role, or by a reward that no loser can have."""
        outcomes = []
        for winner, loser in (("imposter", "crew"), ("crew", "imposter")):
            most = self._most_without_a_win(loser)
            proven = {slot for slot, reward in enumerate(self._rewards.by_seat) if (reward or 0) > most}
            roles = self._roles(winner, proven)
            if roles and self._could_earn(roles, winner) and self._shows_a_win(roles):
                # With no number stated, too few winners more likely means that one of them was penalised.
                winners = roles.count(winner)
                usual = self._usual_imposters if winner == "imposter" else self._seats - self._usual_imposters
                if self._imposters or self._all_pinned or winners >= usual:
                    outcomes.append((roles, winner))
        # A mean over both sides can fit either winner, but the crew's win then takes penalties of several hundred.
        return outcomes[:1] if self._all_pinned else outcomes

    def _roles(self, winner: str, known_winners: set[int]) -> tuple[str, ...] | None:
        """Each seat's role, if all the winners can be these seats and those that are pinned to their side."""
        pinned = self._rewards.pinned
        if not self._all_pinned and None in self._rewards.by_seat:
            return None
        roles = tuple(
            pinned.get(slot) or (winner if slot in known_winners else _OTHER_SIDE[winner])
            for slot in range(self._seats)
        )
        imposters = roles.count("imposter")
        return roles if 0 < 2 * imposters < self._seats and imposters == (self._imposters or imposters) else None

    def _shows_a_win(self, roles: tuple[str, ...]) -> bool:
        """Whether some reward is too high for a draw, whatever roles were dealt where they are not pinned."""
        return not self._could_earn(roles if self._all_pinned else ("imposter",) * self._seats, winner=None)

    def _could_earn(self, roles: tuple[str, ...], winner: str | None) -> bool:
        for slots, mean in self._rewards.means.items():
            most = [self._most_without_a_win(roles[slot]) + _WIN_REWARD * (roles[slot] == winner) for slot in slots]
            if roles[slots[0]] == winner and len(slots) == 1:
                continue  # a winner may have made more kills than a loser can
            if mean > fmean(most):
                return False
        return True

    def _most_without_a_win(self, role: str) -> float:
        """The highest reward of a loser. Imposters that leave fewer than two of the crew alive have won."""
        imposters = list(self._rewards.pinned.values()).count("imposter") if self._all_pinned else self._imposters
        for_kills = _KILL_REWARD * (self._seats - int(imposters or self._usual_imposters) - 2)
        return max(for_kills, self._quota) if role == "imposter" else self._quota


def timed_out_by_reward(rewards: Scores) -> tuple[int, ...]:
    """The slots that aborted the game. Only the additive reward shows them."""
    return tuple(slot for slot, reward in enumerate(rewards) if reward == _TIMEOUT_REWARD)
