"""Whom each arm played with and against.

A *roster* is a game's policies other than the subject, in any order. A roster that both arms met often is *fixed*. The
other games *rotate*: they are one group if they look like draws from one pool of opponents, or a group for each pool
where both arms met several that have no policy in common.

Games go by their place in one list: the baseline's clean games, and then the candidate's.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

import numpy as np

from generator.experiment.arms import Arm, shared_games
from generator.model.episode import ROLES
from generator.stats.comparisons import STRICT_ALPHA
from generator.stats.compositions import Names, compositions_differ
from generator.stats.estimates import Indexes
from generator.stats.types import FEWEST_TO_TEST

FIXED_SHARE = 0.05
"""A fixed roster holds at least this share of one arm's games."""
MOST_PINNINGS = 4
"""With more sets of imposters or of seats than this, a roster counts as dealt at random."""
_FEWEST_TO_SHOW_PINNING = 5
"""In fewer games per arm, chance can deal each arm one set of imposters, or one seat, every time."""

K = TypeVar("K")
Places = tuple[list[int], list[int]]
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


def lineups(base: Arm, cand: Arm) -> list[Lineup]:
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
    seatings = np.full((len(seats.tables.episodes), seats.slot.max() + 1), -1)
    seatings[seats.episode, seats.slot] = 2 * seats.policy + seats.imposter
    found: list[Lineup] = []
    for arm in (base, cand):
        other_counts = np.where(np.isin(arm.games, shared), head_to_head, met_apart)
        keys = list(map(tuple, np.column_stack([other_counts, seatings[arm.games]]).tolist()))
        both = {*base.names, *cand.names}
        distinct = {key: _lineup(key[1:], seats.labels, arm.names if key[0] else both, arm.names) for key in set(keys)}
        found += map(distinct.__getitem__, keys)
    return found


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


def rosters(opponents: Sequence[Names], size_of_base: int) -> list[Roster]:
    """The fixed roster or the pool to which each game belongs. The first `size_of_base` games are the baseline's."""
    sizes = size_of_base, len(opponents) - size_of_base
    found = [Roster(())] * len(opponents)

    def assign(roster: Roster, places: Iterable[int]) -> None:
        for place in places:
            found[place] = roster

    rotating: Places = [], []
    for names, games in _by_value(opponents, range(len(opponents)), size_of_base).items():
        if _met_often(games) and any(len(its) >= FIXED_SHARE * size for its, size in zip(games, sizes, strict=True)):
            assign(Roster(names), chain(*games))
        else:
            rotating[0].extend(games[0])
            rotating[1].extend(games[1])

    pools = _separate_pools(opponents, rotating)
    in_a_pool = set(chain.from_iterable(chain(*pools)))
    base, cand = (sorted(set(its) - in_a_pool) for its in rotating)
    if base and cand and not _met_unlike_opponents(opponents, (base, cand)):
        pools.append((base, cand))
    else:
        assign(Roster((), only_in_arm=0), base)
        assign(Roster((), only_in_arm=1), cand)
    for games in pools:
        pool = {name for place in chain(*games) for name in opponents[place]}
        assign(Roster(tuple(sorted(pool)), rotates=True), chain(*games))
    return found


def pinnings(
    dealt: Sequence[Names], own_roles: Sequence[Names], groups: Indexes, size_of_base: int, alpha: float
) -> list[Names | None]:
    """What was pinned in each game, or None where it was the same throughout or was dealt at random.

    `dealt` is each game's imposters, or the subject's seats. They are looked at within each of the `groups` and each
    of the subject's roles. They were pinned if both arms often had each of a few values, or if the arms differ.
    """
    found: list[Names | None] = [None] * len(dealt)
    cells = _by_value(list(zip(groups.tolist(), own_roles, strict=True)), range(len(dealt)), size_of_base)
    for games in cells.values():
        by_value = _by_value(dealt, chain(*games), size_of_base)
        if len(by_value) < 2:
            continue
        base, cand = ([dealt[place] for place in its] for its in games)
        has_few_values = len(by_value) <= MOST_PINNINGS and all(map(_met_often, by_value.values()))
        if has_few_values or compositions_differ(base, cand, alpha / len(cells), _FEWEST_TO_SHOW_PINNING):
            for place in chain(*games):
                found[place] = dealt[place]
    return found


def _by_value(values: Sequence[K], places: Iterable[int], size_of_base: int) -> dict[K, Places]:
    found: defaultdict[K, Places] = defaultdict(lambda: ([], []))
    for place in places:
        found[values[place]][place >= size_of_base].append(place)
    return found


def _met_often(games: Places) -> bool:
    return all(games) and sum(map(len, games)) >= FEWEST_TO_TEST


def _separate_pools(opponents: Sequence[Names], games: Places) -> list[Places]:
    """The games of each pool that both arms drew from alike, if there are several with no policy in common."""
    pools: list[set[str]] = []
    for roster in dict.fromkeys(opponents[place] for place in chain(*games)):
        if not any(pool.issuperset(roster) for pool in pools):
            joined = set(roster).union(*(pool for pool in pools if not pool.isdisjoint(roster)))
            pools = [*(pool for pool in pools if pool.isdisjoint(roster)), joined]
    found = []
    for pool in pools if len(pools) > 1 else ():
        base, cand = ([place for place in its if not pool.isdisjoint(opponents[place])] for its in games)
        if _met_often((base, cand)) and not _met_unlike_opponents(opponents, (base, cand)):
            found.append((base, cand))
    return found if len(found) > 1 else []


def _met_unlike_opponents(opponents: Sequence[Names], games: Places) -> bool:
    base, cand = ([opponents[place] for place in its] for its in games)
    nobody_in_common = any(base + cand) and set(chain(*base)).isdisjoint(chain(*cand))
    return nobody_in_common or _one_arm_kept_a_roster(base, cand) or compositions_differ(base, cand, STRICT_ALPHA, 1)


def _one_arm_kept_a_roster(base: list[Names], cand: list[Names]) -> bool:
    """Whether some roster fell to one arm alone too often for chance, although its policies also met the other."""
    games = len(base) + len(cand)
    chances = [
        (len(own) / games) ** times if roster not in others else 1.0
        for own, others in ((base, set(cand)), (cand, set(base)))
        for roster, times in Counter(own).items()
        if times >= FEWEST_TO_TEST
    ]
    return bool(chances) and min(chances) < STRICT_ALPHA / (2 * len(chances))


def per_game(games: Sequence[Names]) -> dict[str, float]:
    """How often each name occurs in a game, on average."""
    times: Counter[str] = Counter()
    for names, repeats in Counter(games).items():
        for name in names:
            times[name] += repeats
    return {name: times[name] / len(games) for name in sorted(times)}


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
