"""The scan: which of several hundred behaviours differ between two sets of seats, told one cause at a time.

A batch scans its subject against the field, and a comparison scans a candidate against its baseline.
docs/findings.md gives the method and its measured error rates.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from generator.measures.causes import RootCause, group_by_cause
from generator.measures.columns import Column, MetricColumns, measure
from generator.measures.metrics import generated_measures
from generator.measures.seats import Seats
from generator.model.timeline import Role
from generator.stats.comparisons import ALPHA, difference
from generator.stats.estimates import Floats, Indexes, Mask
from generator.stats.shuffling import SHUFFLES, chance_of, shuffled_scores
from generator.stats.types import FEWEST_TO_TEST, Interval

MOST_GAMES = 300
"""Scanned on each side. So many find any difference that is large enough to tell, and more would only cost time."""
MOST_GAMES_IN_ALL = 2_400
"""Shared out among the pairs of sides, where a batch has many versions."""
MOST_ROOMS = 40
"""That get measures of their own. The game's maps have far fewer."""
SHARES_OF_ALPHA = np.array([0.4, 0.3, 0.3])
"""How the 5% of false findings is divided: among the bad sides of declared behaviours, among either side of them, and
among the generated ones. The few that somebody chose to declare would otherwise be drowned by the many."""
_EXTREME_SEATS = 5
"""No seat counts for more than the fifth most extreme one does, so one game cannot make a finding."""
_LARGE_EFFECT = 0.8
"""In standard deviations between seats (Cohen, 1988)."""
_WORTH_KEEPING = 2.0
"""No smaller score can be a finding."""


class Sides(Struct, frozen=True):
    """Two sets of seats in one role. Every difference is ours less theirs."""

    role: Role
    ours: Indexes
    theirs: Indexes
    either_at_fault: bool = False
    """Whether a fault of theirs is as much news as one of ours. A candidate may have fixed its baseline's."""


class SideFigures(NamedTuple):
    """One measure's figure on each side."""

    ours: float
    theirs: float
    ci: Interval
    """Of ours less theirs."""
    sd: float
    """Between seats."""


class _Scored(Struct, frozen=True):
    """Some measures, tested between one pair of sides."""

    columns: list[Column]
    scores: Floats
    """As `shuffled_scores` gives them."""
    highest: float = 0.0
    """The score of a measure that told the sides apart without fail."""


def scan(columns: MetricColumns, pairs: Sequence[Sides]) -> list[list[RootCause]]:
    """For each pair of sides, the ways in which their play differs, the most telling first.

    If no pair differs at all, the chance that anything is found in any of them is at most 5%.
    """
    seats = columns.seats
    most = min(MOST_GAMES, max(MOST_GAMES_IN_ALL // max(len(pairs), 1), 4 * FEWEST_TO_TEST))
    pairs = [_limited(seats, sides, most) for sides in pairs]
    if not any(len(sides.ours) for sides in pairs):
        return [[] for _ in pairs]
    own = {metric.key for metric in columns.metrics if metric.own}
    if len(seats.clean) > 3 * MOST_GAMES:
        columns, pairs = _on_their_games_alone(columns, pairs)
    declared = [metric.key for metric in columns.metrics if metric.family == "behaviour"]
    keys = dict.fromkeys([*declared, *generated_measures(_busiest_rooms(columns.seats))])
    measured = [column for key in keys if key not in own and not (column := columns[key]).empty]

    rng, largest = np.random.default_rng(0), np.zeros((len(SHARES_OF_ALPHA), SHUFFLES + 1))
    scored = []
    for sides in pairs:
        # `largest` has each family's largest score in each shuffle, over every measure and every pair of sides.
        every = _score(measured, sides, rng)
        in_this_pair = [family.max(axis=1, initial=0) for family in _by_family(every.columns, every.scores)]
        largest = np.maximum(largest, in_this_pair)
        kept = (np.abs(every.scores[0]) > _WORTH_KEEPING).nonzero()[0]
        scored.append(_Scored([every.columns[index] for index in kept], every.scores[:, kept], every.highest))
    return [_causes(each, sides, largest) for each, sides in zip(scored, pairs, strict=True)]


def in_order(found: Sequence[Sequence[RootCause]]) -> list[tuple[int, RootCause]]:
    """Each cause with the number of its pair of sides, the largest effect first. One pair's keep their own order."""
    ranked = []
    for number, causes in enumerate(found):
        ranks = accumulate([cause.effect for cause in causes], min)
        ranked += [(rank, number, cause) for rank, cause in zip(ranks, causes, strict=True)]
    return [(number, cause) for _, number, cause in sorted(ranked, key=lambda each: -each[0])]


def figures_of(columns: MetricColumns, cause: RootCause, sides: Sides) -> SideFigures | None:
    """A cause's measure over all of these seats, which may be more than were scanned. None if they belie it."""
    return _figures_if_shown(columns[cause.key], sides, cause.higher)


def _figures_if_shown(column: Column, sides: Sides, higher: bool) -> SideFigures | None:
    """Both sides' figures, if a plain test of this one measure finds that ours is higher, or lower, too."""
    theirs, ours = column.fit(sides.theirs), column.fit(sides.ours)
    found = difference(theirs, ours, paired=True)
    if found and theirs and ours and found.p < ALPHA and (ours.value > theirs.value) == higher:
        return SideFigures(ours.value, theirs.value, found.ci, found.sd)
    return None


def _busiest_rooms(seats: Seats) -> list[str]:
    play = seats.play
    visits = np.bincount(play.stay_room[play.stay_room >= 0], minlength=len(play.rooms))
    return [play.rooms[room] for room in sorted(np.argsort(-visits, kind="stable")[:MOST_ROOMS])]


def _limited(seats: Seats, sides: Sides, most: int) -> Sides:
    """The sides in at most so many games each: those with snapshots first, and otherwise by id.

    Where every game of ours has seats of theirs too, their other games add nothing to the test and are left out.
    """

    def some(games: Indexes) -> list[int]:
        rows = seats.tables.episodes
        ranked = sorted(games.tolist(), key=lambda number: (rows[number].snapshots != "yes", rows[number].identity))
        return ranked[:most]

    ours, theirs = (side[seats.has_events[side]] for side in (sides.ours, sides.theirs))
    our_games, their_games = seats.games(ours), seats.games(theirs)
    if min(len(our_games), len(their_games)) < FEWEST_TO_TEST:
        return replace(sides, ours=ours[:0], theirs=theirs[:0])
    games = some(our_games)
    if not np.isin(games, their_games).all():
        games += some(np.setdiff1d(their_games, our_games))
    ours, theirs = (side[np.isin(seats.episode[side], games)] for side in (ours, theirs))
    return replace(sides, ours=ours, theirs=theirs)


def _on_their_games_alone(columns: MetricColumns, pairs: Sequence[Sides]) -> tuple[MetricColumns, list[Sides]]:
    """The measures of only the games that are scanned, and the sides as indexes into those games' seats."""
    seats = columns.seats
    games = np.unique(seats.episode[np.concatenate([side for each in pairs for side in (each.ours, each.theirs)])])
    place = seats.in_episodes(games).cumsum() - 1
    fewer = measure(Seats(seats.tables, games.tolist()), [metric for metric in columns.metrics if not metric.own])
    return fewer, [replace(sides, ours=place[sides.ours], theirs=place[sides.theirs]) for sides in pairs]


def _score(measured: Sequence[Column], sides: Sides, rng: np.random.Generator) -> _Scored:
    """The measures that can be tested between these sides, and their scores."""
    columns = [column for column in measured if sides.role in column.metric.roles]
    if not columns or not len(sides.ours):
        return _Scored([], np.zeros((SHUFFLES + 1, 0)))
    chosen = np.append(sides.ours, sides.theirs)
    ours, episode = np.arange(len(chosen)) < len(sides.ours), columns[0].seats.episode[chosen]
    known = np.column_stack([column.known[chosen] for column in columns])
    # A run of seats with one side and one game. Both sets of seats are in order of episode.
    runs = ((np.diff(episode, prepend=-1) != 0) | (np.diff(ours, prepend=False))).nonzero()[0]
    has_value = np.logical_or.reduceat(known, runs)
    our_games, their_games = has_value[ours[runs]].sum(axis=0), has_value[~ours[runs]].sum(axis=0)
    enough = np.minimum(our_games, their_games) >= FEWEST_TO_TEST
    # Where half of our seats have line of sight, its measures stand in for their guesses from rooms.
    replacing = [column for column in columns if column.metric.replaces]
    replaced = {column.metric.replaces for column in replacing if column.sourced[sides.ours].mean() >= 0.5}
    kept = [index for index, column in enumerate(columns) if enough[index] and column.metric.key not in replaced]
    if not kept:
        return _Scored([], np.zeros((SHUFFLES + 1, 0)))
    columns = [columns[index] for index in kept]
    residuals = _residuals(columns, chosen, known[:, kept])

    # Teammates are exchanged within their game. A game that has only one side is exchanged whole with other such games.
    mixed = np.isin(episode, np.intersect1d(episode[ours], episode[~ours]))
    units = np.union1d(runs, mixed.nonzero()[0])
    groups = np.where(mixed, episode, -1)[units]
    # The side itself is scored as one more measure, which gives the highest score that there can be.
    values = np.column_stack([np.add.reduceat(residuals, units), ours[units]])
    scores = shuffled_scores(values, ours[units], groups, rng)
    return _Scored(columns, scores[:, :-1], highest=scores.item(0, -1))


def _residuals(columns: Sequence[Column], chosen: Indexes, known: Mask) -> Floats:
    """For each seat and measure, how far its total lies from what the figure over all these seats predicts for it.

    These are winsorised: each measure's are cut at their fifth largest size, and then scaled to lie from -1 to 1.
    """
    num = np.where(known, np.column_stack([column.num[chosen] for column in columns]), 0)
    denominators = [np.ones(len(chosen)) if column.den is None else column.den[chosen] for column in columns]
    den = np.where(known, np.column_stack(denominators), 0)
    residuals = num - den * num.sum(axis=0) / den.sum(axis=0)
    limit = np.partition(np.abs(residuals), -_EXTREME_SEATS, axis=0)[-_EXTREME_SEATS]
    varies = limit > 1e-9 * np.abs(num).max(axis=0)
    return np.asarray(np.divide(residuals.clip(-limit, limit), limit, out=np.zeros_like(num), where=varies))


def _by_family(columns: Sequence[Column], scores: Floats) -> Iterator[Floats]:
    """The scores as each family of SHARES_OF_ALPHA counts them, with 0 for the measures outside it."""
    generated = np.array([column.metric.generated for column in columns], bool)
    bad_side = np.array([-column.metric.sign if column.metric.better else 0 for column in columns])
    sizes = np.abs(scores)
    yield scores * bad_side
    yield np.where(generated, 0, sizes)
    yield np.where(generated, sizes, 0)


def _causes(scored: _Scored, sides: Sides, largest: Floats) -> list[RootCause]:
    """The measures whose scores hold up against the `largest` that shuffling gave, grouped by cause.

    A measure's p is the least that any family gives it, once that is divided by the family's share of the 5%: a
    weighted Bonferroni correction.
    """
    unshuffled = _by_family(scored.columns, scored.scores[0])
    families = zip(unshuffled, largest, SHARES_OF_ALPHA, strict=True)
    p = np.min([chance_of(scores, by_chance) / share for scores, by_chance, share in families], axis=0)
    found = [
        index
        for index, column in enumerate(scored.columns)
        if p[index] < ALPHA and _shows_in_figures(column, sides, scored.scores.item(0, index))
    ]
    metrics = [scored.columns[index].metric for index in found]
    if not found:
        return []
    return group_by_cause(metrics, scored.scores[:, found], p[found], scored.highest, either_side=sides.either_at_fault)


def _shows_in_figures(column: Column, sides: Sides, score: float) -> bool:
    """Whether the two figures that a reader will see bear the score out.

    A side that keeps to its own seats also starts from its own places on the map, which moves many generated measures
    a little. Such a difference must then be large.
    """
    if (gap := _figures_if_shown(column, sides, score > 0)) is None:
        return False
    if not column.metric.generated or abs(gap.ours - gap.theirs) >= _LARGE_EFFECT * gap.sd:
        return True
    slots = column.seats.slot
    shares = [np.bincount(slots[side], minlength=slots.max() + 1) / len(side) for side in (sides.ours, sides.theirs)]
    return bool(np.minimum(*shares).sum() >= 0.5)
