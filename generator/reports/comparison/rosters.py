"""Whom each arm played with and against, and so which of their games can be compared.

A *roster* is a game's policies other than the subject, in any order. A roster that both arms met often is *fixed*, and
the arms are compared within it. The other games *rotate*: they are compared as one group, if they look like draws
from one pool of opponents, or pool by pool where both arms met several that have no policy in common.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from generator.model.episode import ROLES, Episode
from generator.model.timeline import Role
from generator.reports.comparison.arms import Arm, Pair
from generator.reports.comparison.schema import Likeness
from generator.reports.comparison.variants import variants
from generator.stats.comparisons import STRICT_ALPHA
from generator.stats.compositions import Names, compositions_differ
from generator.stats.estimates import Indexes
from generator.stats.types import FEWEST_TO_TEST

FIXED_SHARE = 0.05
"""A fixed roster holds at least this share of one arm's games."""
NEGLIGIBLE_SHARE = 0.1
"""The share of an arm that may be left out for lack of a counterpart, or be opponents whom the other never met."""
MOST_PINNINGS = 4
"""With more sets of imposters than this, a roster's roles count as dealt at random."""
_FEWEST_TO_SHOW_PINNING = 5
"""In fewer games an arm, chance can deal each arm one set of imposters, or one seat, every time."""


class Lineup(NamedTuple):
    """One clean game, as the subject met it."""

    game: int
    opponents: Names
    imposters: Names
    """The opponents who were imposters."""
    own_slots: Names
    variant: Names
    """Its game version and settings, as far as those vary among the pair's games."""


Lineups = tuple[list[Lineup], list[Lineup]]
"""The baseline's and the candidate's."""


@dataclass(frozen=True)
class Group:
    """Games of both arms that were alike in everything but the subject."""

    opponents: Names
    lineups: Lineups
    rotates: bool = False
    """Whether `opponents` are a pool from which each game drew some."""
    imposters: Names | None = None
    """Set where one roster was pinned in several ways."""
    variant: Names = ()
    """Set where one roster was played in several variants of the game."""


class Rosters:
    """A pair's games in groups that can be compared, and the checks on whom the arms met."""

    def __init__(self, pair: Pair) -> None:
        self._pair = pair
        self.lineups = _lineups(pair)
        fixed, rotating = _split_off_fixed(self.lineups)
        pools, rotating = _split_off_pools(rotating)
        alike = all(rotating) and not _met_unlike_opponents(rotating)
        few = all(
            len(part) <= NEGLIGIBLE_SHARE * len(whole) for part, whole in zip(rotating, self.lineups, strict=True)
        )
        self.left_out = (len(rotating[0]), len(rotating[1])) if few and not alike else (0, 0)
        # With so many rare opponents, two separate pools could pass for one.
        cannot_tell = (alike or bool(pools)) and _strangers_share(self.lineups) > NEGLIGIBLE_SHARE
        self.opponents = self._opponents((alike or few) and (None if cannot_tell else True))

        groups = [*fixed, *pools, *([_pool(rotating)] if alike else [])] if alike or few else []
        groups = [part for group in groups for part in _split_by_variant(group)]
        self.groups: dict[Role, list[Group]] = {role: self._groups_as(role, groups) for role in ROLES}
        self.group_numbers = {role: self._group_numbers(role) for role in ROLES}
        """Each episode's place in `groups[role]`, or -1. None if one group holds every game, or none can be formed."""
        self.sides = [likeness for role in ROLES if (likeness := self._sides(role))]

    def _group_numbers(self, role: Role) -> Indexes | None:
        if self.opponents.matched is False or (len(self.groups[role]) < 2 and not any(self.left_out)):
            return None
        numbers: Indexes = np.full(len(self._pair.evidence.episodes), -1)
        for number, group in enumerate(self.groups[role]):
            numbers[[lineup.game for lineup in chain(*group.lineups)]] = number
        return numbers

    def seats(self) -> Likeness | None:
        """Whether the subject sat in the same seats. None where the arms share games, since then it cannot."""
        if self._pair.shared:
            return None
        base, cand = ([lineup.own_slots for lineup in arm] for arm in self.lineups)
        differ = compositions_differ(base, cand, STRICT_ALPHA / 2, _FEWEST_TO_SHOW_PINNING)
        return Likeness("seats", _a_game(base), _a_game(cand), not differ)

    def _opponents(self, matched: bool | None) -> Likeness:
        base, cand = (_a_game([lineup.opponents for lineup in arm]) for arm in self.lineups)
        return Likeness("opponents", base, cand, matched, unlike=[] if matched else _most_unlike(base, cand))

    def _groups_as(self, role: Role, groups: list[Group]) -> list[Group]:
        """The groups' games in which the subject held this role, split further where imposters were pinned."""
        played = [set(arm.games_as(role).tolist()) for arm in self._pair.arms]
        found = []
        for group in groups:
            base, cand = ([g for g in arm if g.game in games] for arm, games in zip(group.lineups, played, strict=True))
            pinnings = _by_key((base, cand), "imposters")
            if not group.rotates and 1 < len(pinnings) <= MOST_PINNINGS and all(map(_met_often, pinnings.values())):
                found += [replace(group, lineups=games, imposters=names) for names, games in pinnings.items()]
            elif base or cand:
                found.append(replace(group, lineups=(base, cand)))
        return found

    def _sides(self, role: Role) -> Likeness | None:
        """With one roster, pinned roles can still give the subject another partner, or other imposters to face."""
        groups = self.groups[role]
        for group in groups:
            base, cand = ([lineup.imposters for lineup in arm] for arm in group.lineups)
            if compositions_differ(base, cand, STRICT_ALPHA / len(ROLES) / len(groups), _FEWEST_TO_SHOW_PINNING):
                shares = _a_game(base), _a_game(cand)
                return Likeness("sides", *shares, False, role, _most_unlike(*shares))
        return None


def _lineups(pair: Pair) -> Lineups:
    """Neither version counts as an opponent, except where that would hide that each of them met the other.

    So a baseline that also sits among the candidate's opponents is fair: in its own arm it meets itself there.
    """
    versions = frozenset(arm.policy for arm in pair.arms)
    episodes, variant_of = pair.evidence.episodes, variants(pair)
    met_apart = all(
        any(other.policy in episodes[game].policies for game in arm.games.tolist() if game not in pair.shared)
        for arm, other in (pair.arms, pair.arms[::-1])
    )
    head_to_head = len(pair.shared) >= FEWEST_TO_TEST and not any(
        _were_teammates(episodes[game], versions) for game in pair.shared
    )

    def lineups_of(arm: Arm) -> list[Lineup]:
        own_apart, own_shared = (
            frozenset([arm.policy]) if counts else versions for counts in (met_apart, head_to_head)
        )
        return [
            Lineup(
                game,
                *_seating(episode.policies, episode.roles, own_shared if game in pair.shared else own_apart),
                variant_of[game],
            )
            for game, episode in zip(arm.games.tolist(), arm.clean, strict=True)
        ]

    return lineups_of(pair.base), lineups_of(pair.cand)


def _were_teammates(episode: Episode, versions: Collection[str]) -> bool:
    sides = {(policy, role) for policy, role in zip(episode.policies, episode.roles, strict=True) if policy in versions}
    return len(sides) > len({role for _, role in sides})


@lru_cache(maxsize=4096)
def _seating(policies: Names, roles: str, own: frozenset[str]) -> tuple[Names, Names, Names]:
    """A lineup's opponents, imposters and own slots. A request seats its games alike, so few need working out."""
    opponents, imposters, own_slots = [], [], []
    for slot, policy in enumerate(policies):
        if policy in own:
            own_slots.append(str(slot))
            continue
        opponents.append(policy)
        if roles[slot] == "i":
            imposters.append(policy)
    return tuple(sorted(opponents)), tuple(sorted(imposters)), tuple(own_slots)


def _by_key(lineups: Lineups, field: str) -> dict[Names, Lineups]:
    found: defaultdict[Names, Lineups] = defaultdict(lambda: ([], []))
    for arm, its_lineups in enumerate(lineups):
        for lineup in its_lineups:
            found[getattr(lineup, field)][arm].append(lineup)
    return found


def _met_often(lineups: Lineups) -> bool:
    return all(lineups) and sum(map(len, lineups)) >= FEWEST_TO_TEST


def _split_off_fixed(lineups: Lineups) -> tuple[list[Group], Lineups]:
    """The fixed rosters, and the games that are left."""
    fixed = []
    rotating: Lineups = [], []
    for opponents, games in _by_key(lineups, "opponents").items():
        share = max(len(part) / len(whole) for part, whole in zip(games, lineups, strict=True))
        if _met_often(games) and share >= FIXED_SHARE:
            fixed.append(Group(opponents, games))
        else:
            for arm, part in zip(rotating, games, strict=True):
                arm.extend(part)
    return fixed, rotating


def _split_off_pools(lineups: Lineups) -> tuple[list[Group], Lineups]:
    """The separate pools that both arms drew from alike, if there are several, and the games that are left."""
    pools: list[set[str]] = []
    for roster in dict.fromkeys(lineup.opponents for lineup in chain(*lineups)):
        if not any(pool.issuperset(roster) for pool in pools):
            joined = set(roster).union(*(pool for pool in pools if not pool.isdisjoint(roster)))
            pools = [*(pool for pool in pools if pool.isdisjoint(roster)), joined]
    found = []
    for pool in pools if len(pools) > 1 else ():
        base, cand = ([lineup for lineup in arm if not pool.isdisjoint(lineup.opponents)] for arm in lineups)
        if _met_often((base, cand)) and not _met_unlike_opponents((base, cand)):
            found.append(_pool((base, cand)))
    if len(found) < 2:
        return [], lineups
    taken = set(chain.from_iterable(group.opponents for group in found))
    base, cand = ([lineup for lineup in arm if taken.isdisjoint(lineup.opponents)] for arm in lineups)
    return found, (base, cand)


def _split_by_variant(group: Group) -> list[Group]:
    """A group for each variant of the game, if both arms often played several. Otherwise the group as it is."""
    by_variant = _by_key(group.lineups, "variant")
    if sum(map(_met_often, by_variant.values())) < 2:
        return [group]
    return [replace(group, lineups=games, variant=variant) for variant, games in by_variant.items()]


def _pool(lineups: Lineups) -> Group:
    opponents = set(chain.from_iterable(lineup.opponents for lineup in chain(*lineups)))
    return Group(tuple(sorted(opponents)), lineups, rotates=True)


def _met_unlike_opponents(lineups: Lineups) -> bool:
    base, cand = ([lineup.opponents for lineup in arm] for arm in lineups)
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


def _strangers_share(lineups: Lineups) -> float:
    """The larger of the arms' shares of opposing seats whose policy the other arm never met."""
    base, cand = (Counter(chain.from_iterable(lineup.opponents for lineup in arm)) for arm in lineups)
    return max(
        sum(seats for policy, seats in own.items() if policy not in other) / max(own.total(), 1)
        for own, other in ((base, cand), (cand, base))
    )


def _a_game(games: Sequence[Iterable[str]]) -> dict[str, float]:
    """How often each name occurs in a game, on average."""
    return {name: times / len(games) for name, times in sorted(Counter(chain.from_iterable(games)).items())}


def _most_unlike(base: dict[str, float], cand: dict[str, float]) -> list[str]:
    """The names that only one arm has or whose gap is at least half of the widest, the widest first."""
    gaps = {name: abs(base.get(name, 0) - cand.get(name, 0)) for name in sorted(base | cand)}
    widest = max(gaps.values(), default=0)
    unlike = [name for name, gap in gaps.items() if gap and (2 * gap >= widest or name in base.keys() ^ cand.keys())]
    return sorted(unlike, key=lambda name: -gaps[name])
