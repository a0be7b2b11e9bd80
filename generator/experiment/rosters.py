"""Whom each arm played with and against.

A *roster* is a game's policies other than the subject, in any order. A roster that both arms met often is *fixed*. The
other games *rotate*: they are one group if they look like draws from one pool of opponents, or a group for each pool
where both arms met several that have no policy in common.

Every array here has an item for each game: the baseline's clean games, and then the candidate's.
"""

from collections.abc import Collection, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from generator.experiment.arms import Arm, shared_games
from generator.model.episode import ROLES
from generator.stats.categories import UNKNOWN, Coded, coded
from generator.stats.comparisons import STRICT_ALPHA
from generator.stats.compositions import Names, compositions_differ, name_counts
from generator.stats.estimates import Indexes, Mask
from generator.stats.types import FEWEST_TO_TEST

FIXED_SHARE = 0.05
"""A fixed roster holds at least this share of one arm's games."""
MOST_PINNINGS = 4
"""With more sets of imposters or of seats than this, a roster counts as dealt at random."""
_FEWEST_TO_SHOW_PINNING = 5
"""In fewer games per arm, chance can deal each arm one set of imposters, or one seat, every time."""

Games = tuple[Mask, Mask]
"""Some games of the baseline, and some of the candidate."""


class Lineup(NamedTuple):
    """One clean game, as the subject met it."""

    opponents: Names
    imposters: Names
    """The opponents who were imposters."""
    own_slots: Names
    own_roles: Names


class Roster(NamedTuple):
    opponents: Names
    rotates: bool = False
    """Whether `opponents` are a pool from which each game drew some."""
    only_in_arm: int | None = None
    """Set for games whose opponents are unlike the other arm's."""


def lineups(base: Arm, cand: Arm) -> Coded[Lineup]:
    """Each game's lineup. Neither version counts as an opponent, except where that would hide that each met the other.

    So a baseline that also sits among the candidate's opponents is fair: in its own arm it meets itself there.
    """
    seats, shared = base.seats, shared_games(base, cand)
    held = {arm: seats.of(arm.names) for arm in (base, cand)}
    met_apart = all(
        seats.per_episode(held[other])[np.setdiff1d(arm.games, shared)].any()
        for arm, other in ((base, cand), (cand, base))
    )
    were_teammates = any(
        (seats.per_episode(held[base] & side) * seats.per_episode(held[cand] & side))[shared].any()
        for side in map(seats.playing, ROLES)
    )
    head_to_head = len(shared) >= FEWEST_TO_TEST and not were_teammates

    # A row for each episode, with a number for each seat's policy and role. A request seats its games alike, so few
    # rows are distinct, and only those need working out.
    seatings = np.full((len(seats.tables.episodes), seats.slot.max() + 1), -1, np.int32)
    seatings[seats.episode, seats.slot] = 2 * seats.policy + seats.imposter
    games = np.concatenate([base.games, cand.games])
    is_cand = np.arange(len(games)) >= len(base.games)
    other_counts = np.where(np.isin(games, shared), head_to_head, met_apart)
    rows = np.column_stack([is_cand, other_counts, seatings[games]])

    def lineup(row: bytes) -> Lineup:
        in_cand, other_is_opponent, *seating = np.frombuffer(row, rows.dtype).tolist()
        own = cand.names if in_cand else base.names
        return _lineup(seating, seats.labels, own if other_is_opponent else base.names + cand.names, own)

    return coded([row.tobytes() for row in rows]).map(lineup)


def _lineup(seating: Sequence[int], labels: Sequence[str], no_opponent: Collection[str], own: Names) -> Lineup:
    opponents, imposters, own_slots, own_roles = [], [], [], set()
    for slot, code in enumerate(seating):
        if code < 0:
            continue
        policy, is_imposter = labels[code // 2], code % 2
        if policy in own:
            own_roles.add(ROLES[is_imposter])
        if policy in no_opponent:
            own_slots.append(str(slot))
            continue
        opponents.append(policy)
        if is_imposter:
            imposters.append(policy)
    return Lineup(tuple(sorted(opponents)), tuple(sorted(imposters)), tuple(own_slots), tuple(sorted(own_roles)))


def rosters(opponents: Coded[Names], arms: Games) -> Coded[Roster]:
    """The fixed roster or the pool to which each game belongs."""
    in_base, in_cand = (np.bincount(opponents.codes[arm], minlength=len(opponents.values)) for arm in arms)
    is_common = (in_base >= FIXED_SHARE * in_base.sum()) | (in_cand >= FIXED_SHARE * in_cand.sum())
    fixed = (_met_often(in_base, in_cand) & is_common).nonzero()[0]
    games_of = {Roster(opponents.values[code]): opponents.codes == code for code in fixed.tolist()}

    rotating = ~np.isin(opponents.codes, fixed)
    pools = _separate_pools(opponents, _within(arms, rotating))
    base, cand = _within(arms, rotating & ~np.any(pools, axis=0))
    if base.any() and cand.any() and not _met_unlike_opponents(opponents, (base, cand)):
        pools.append(base | cand)
    else:
        games_of |= {Roster((), only_in_arm=0): base, Roster((), only_in_arm=1): cand}
    for games in pools:
        games_of[Roster(tuple(sorted(name_counts(opponents.among(games)))), rotates=True)] = games
    return Coded(list(games_of), np.select(list(games_of.values()), range(len(games_of))))


def pinnings(dealt: Coded[Names], own_roles: Coded[Names], groups: Indexes, arms: Games, alpha: float) -> Coded[Names]:
    """What was pinned in each game. A game has no value where that was the same throughout or was dealt at random.

    `dealt` is each game's imposters, or the subject's seats. They are looked at within each of the `groups` and each
    of the subject's roles. They were pinned if both arms often had each of a few values, or if the arms differ.
    """
    is_pinned = np.zeros(len(groups), bool)
    cell_of_game = groups * len(own_roles.values) + own_roles.codes
    cells = np.unique(cell_of_game)
    for cell in cells:
        in_cell = cell_of_game == cell
        base, cand = map(dealt.among, _within(arms, in_cell))
        in_base, in_cand = (np.bincount(arm.codes, minlength=len(dealt.values)) for arm in (base, cand))
        occurs = in_base + in_cand > 0
        if occurs.sum() < 2:
            continue
        has_few_values = occurs.sum() <= MOST_PINNINGS and _met_often(in_base, in_cand)[occurs].all()
        if has_few_values or compositions_differ(base, cand, alpha / len(cells), _FEWEST_TO_SHOW_PINNING):
            is_pinned |= in_cell
    return Coded(dealt.values, np.where(is_pinned, dealt.codes, UNKNOWN))


def _within(arms: Games, games: Mask) -> Games:
    return arms[0] & games, arms[1] & games


def _met_often(in_base: Indexes, in_cand: Indexes) -> Mask:
    """For numbers of games in each arm, whether they are enough to compare."""
    return (in_base > 0) & (in_cand > 0) & (in_base + in_cand >= FEWEST_TO_TEST)


def _separate_pools(opponents: Coded[Names], arms: Games) -> list[Mask]:
    """The games of each pool that both arms drew from alike, if there are several with no policy in common."""
    pools: list[set[str]] = []
    for roster in opponents.among(arms[0] | arms[1]).counts():
        if not any(pool.issuperset(roster) for pool in pools):
            joined = set(roster).union(*(pool for pool in pools if not pool.isdisjoint(roster)))
            pools = [*(pool for pool in pools if pool.isdisjoint(roster)), joined]
    found = []
    for pool in pools if len(pools) > 1 else ():
        is_drawn_from_it = np.array([not pool.isdisjoint(roster) for roster in opponents.values])
        base, cand = _within(arms, is_drawn_from_it[opponents.codes])
        if _met_often(base.sum(), cand.sum()) and not _met_unlike_opponents(opponents, (base, cand)):
            found.append(base | cand)
    return found if len(found) > 1 else []


def _met_unlike_opponents(opponents: Coded[Names], arms: Games) -> bool:
    base, cand = map(opponents.among, arms)
    in_base, in_cand = base.counts(), cand.counts()
    nobody_in_common = any([*in_base, *in_cand]) and set(chain(*in_base)).isdisjoint(chain(*in_cand))
    return (
        nobody_in_common or _one_arm_kept_a_roster(in_base, in_cand) or compositions_differ(base, cand, STRICT_ALPHA, 1)
    )


def _one_arm_kept_a_roster(base: dict[Names, int], cand: dict[Names, int]) -> bool:
    """Whether some roster fell to one arm alone too often for chance, although its policies also met the other.

    Each arm is given as its number of games with each roster.
    """
    games = sum(base.values()) + sum(cand.values())
    chances = [
        (sum(own.values()) / games) ** times if roster not in others else 1.0
        for own, others in ((base, cand), (cand, base))
        for roster, times in own.items()
        if times >= FEWEST_TO_TEST
    ]
    return bool(chances) and min(chances) < STRICT_ALPHA / (2 * len(chances))


def per_game(dealt: Coded[Names], games: Mask) -> dict[str, float]:
    """How often each name occurs in one of these games, on average."""
    times, size = name_counts(dealt.among(games)), int(games.sum())
    return {name: times[name] / size for name in sorted(times)}


def strangers_share(base: dict[str, float], cand: dict[str, float]) -> float:
    """The larger of the arms' shares of opposing seats whose policy the other arm never met. Each is `per_game`."""
    return max(
        sum(seats for policy, seats in own.items() if policy not in other) / (sum(own.values()) or 1)
        for own, other in ((base, cand), (cand, base))
    )


def most_unlike(base: dict[str, float], cand: dict[str, float]) -> list[str]:
    """The names that only one arm has or whose gap is at least half of the widest, the widest first."""
    gaps = {name: abs(base.get(name, 0) - cand.get(name, 0)) for name in sorted(base | cand)}
    widest = max(gaps.values(), default=0)
    unlike = [name for name, gap in gaps.items() if gap and (2 * gap >= widest or name in base.keys() ^ cand.keys())]
    return sorted(unlike, key=lambda name: -gaps[name])
