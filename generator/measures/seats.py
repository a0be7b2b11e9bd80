"""Every seat of the clean episodes, as columns. Metrics and flags are formulas over these."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from operator import attrgetter

import numpy as np

from generator.measures.features import Features, seat_features
from generator.measures.figures import ScoreScheme
from generator.model.episode import Episode, task_quota
from generator.model.timeline import Role
from generator.stats.estimates import Floats, Indexes, Mask


class Seats:
    """In a column of floats, NaN means unknown."""

    def __init__(self, episodes: Sequence[Episode]) -> None:
        self.episodes = episodes
        self.sizes = np.fromiter((len(e.roles) for e in episodes), np.intp, len(episodes))
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.episode = np.repeat(np.arange(len(episodes)), self.sizes)
        self.slot = np.arange(len(self.episode)) - self.starts[self.episode]

        seated = list(chain.from_iterable(map(attrgetter("policies"), episodes)))
        self.labels = sorted(set(seated))
        self._codes = {label: code for code, label in enumerate(self.labels)}
        self.policy = np.fromiter(map(self._codes.__getitem__, seated), np.intp, len(seated))

        self.imposter: Mask = self._letters("roles") == ord("i")
        self.crew: Mask = ~self.imposter
        wins = self._letters("wins")
        self.win: Floats = np.where(wins == ord("?"), np.nan, wins == ord("1"))
        self.tasks = self._column("tasks")
        self.kills = self._column("kills")
        self.missed_votes = self._column("vote_timeout")
        self.raw_score = self._column("scores")

    def __len__(self) -> int:
        return len(self.episode)

    def _letters(self, field: str) -> "np.typing.NDArray[np.uint8]":
        return np.frombuffer("".join(map(attrgetter(field), self.episodes)).encode(), np.uint8)

    def _column(self, field: str) -> Floats:
        columns = list(map(attrgetter(f"results.{field}"), self.episodes))
        if None in columns:
            columns = [column or (None,) * size for column, size in zip(columns, self.sizes.tolist(), strict=True)]
        return np.fromiter(chain.from_iterable(columns), float, len(self))

    def of(self, labels: Iterable[str]) -> Mask:
        chosen = np.zeros(len(self.labels), bool)
        chosen[[self._codes[label] for label in labels if label in self._codes]] = True
        return chosen[self.policy]

    def playing(self, role: Role) -> Mask:
        return self.crew if role == "crew" else self.imposter

    def team(self, column: Floats | Mask) -> Floats:
        """For each seat, the sum of the column over its episode."""
        return np.bincount(self.episode, column, len(self.episodes))[self.episode].astype(float)

    def groups(self, keys: Indexes, among: Mask) -> dict[int, Indexes]:
        """The chosen seats, split by key."""
        chosen = among.nonzero()[0]
        chosen = chosen[np.argsort(keys[chosen], kind="stable")]
        values, firsts = np.unique(keys[chosen], return_index=True)
        return dict(zip(values.tolist(), np.split(chosen, firsts[1:]), strict=False))

    @cached_property
    def by_policy(self) -> dict[str, Indexes]:
        return {self.labels[code]: group for code, group in self.groups(self.policy, np.ones(len(self), bool)).items()}

    def games(self, chosen: Indexes) -> Indexes:
        """The games that these seats, given in order, were in."""
        episodes = self.episode[chosen]
        return episodes.compress(np.diff(episodes, prepend=-1) != 0)

    def won_by(self, role: Role) -> Mask:
        """For each game, whether that side won it."""
        return np.bincount(self.episode, self.playing(role) & (self.win == 1), len(self.episodes)) > 0

    @cached_property
    def votes(self) -> Floats:
        return self._column("vote_players")

    @cached_property
    def skips(self) -> Floats:
        return self._column("vote_skip")

    @cached_property
    def lost(self) -> Floats:
        """Nobody loses a draw."""
        return np.where(self.team(self.win == 1) > 0, 1 - self.win, 0 * self.win)

    @cached_property
    def quota(self) -> Floats:
        quotas = [e.tasks_per_player or 0 for e in self.episodes]
        for index in np.unique(self.episode[self.tasks > task_quota(None, None)]).tolist():
            quotas[index] = task_quota(quotas[index], self.episodes[index].results.tasks)
        known = np.array(quotas, float)
        return np.where(known > 0, known, task_quota(None, None))[self.episode]

    @cached_property
    def team_tasks(self) -> Floats:
        return self.team(np.where(self.crew, self.tasks, 0))

    @cached_property
    def team_quota(self) -> Floats:
        return self.team(self.crew) * self.quota

    @cached_property
    def team_kills(self) -> Floats:
        return self.team(np.where(self.imposter, self.kills, 0))

    @cached_property
    def in_win_points(self) -> Mask:
        """Whether the seat's episode scores 0 for every loser and 1 or 3 for every winner."""
        score = self.raw_score
        fits = ((score == 0) & (self.win != 1)) | (((score == 1) | (score == 3)) & (self.win != 0)) | np.isnan(score)
        return np.asarray(self.team(~fits) == 0)

    @cached_property
    def scored_in(self) -> dict[ScoreScheme, Mask]:
        """The games in each scheme. One whose scores are all null is in neither."""
        scored, points = self.team(~np.isnan(self.raw_score))[self.starts] > 0, self.in_win_points[self.starts]
        return {"win_points": scored & points, "reward": scored & ~points}

    @cached_property
    def score_scheme(self) -> ScoreScheme:
        """That of most episodes."""
        return max(self.scored_in, key=lambda scheme: self.scored_in[scheme].sum())

    @cached_property
    def score(self) -> Floats:
        """Win points and rewards are never averaged together, so a score in the other scheme is unknown."""
        return np.where(self.in_win_points == (self.score_scheme == "win_points"), self.raw_score, np.nan)

    @cached_property
    def reward(self) -> Floats:
        return np.where(self.in_win_points, self.events.reward, self.raw_score)

    @cached_property
    def penalty(self) -> Floats:
        return 100 * self.win + self.tasks + 10 * self.kills - self.reward

    @cached_property
    def events(self) -> Features[Floats]:
        """Known only where the timeline is complete."""
        told = [(i, e.timeline) for i, e in enumerate(self.episodes) if e.timeline and e.timeline.complete]
        if not told:
            return Features(*[np.full(len(self), np.nan)] * len(Features._fields))
        table = np.full((len(Features._fields), len(self)), np.nan)
        rows = [row for _, timeline in told for row in seat_features(timeline)]
        table[:, np.isin(self.episode, [index for index, _ in told])] = np.array(rows, float).T
        return Features(*table)


def where_known(condition: Mask, *inputs: Floats) -> Floats:
    """A condition as 1 or 0, and unknown where any of its inputs is."""
    return np.where(np.isnan(sum(inputs, np.zeros(len(condition)))), np.nan, condition)
