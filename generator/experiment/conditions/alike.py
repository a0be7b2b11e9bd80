"""Alike: the arms differ in nothing but the subject.

One rule covers the game, its version and settings, the roster, the seats and the time. Each of those sorts the games
into groups, and the arms are compared within the groups that both share. Up to a tenth of an arm may be left out for
lack of a counterpart. More than that is refused.
"""

from collections.abc import Hashable, Iterator, Sequence
from statistics import median
from typing import NamedTuple, TypeVar

import numpy as np
from msgspec.structs import replace

from generator.experiment import rosters
from generator.experiment.arms import Arm, shared_games
from generator.experiment.memory import time_windows
from generator.experiment.results import CONFOUNDING, BalanceCheck, BalanceTopic, GateCondition
from generator.model.episode import ROLES, Setting
from generator.stats import estimates
from generator.stats.comparisons import STRICT_ALPHA, differs
from generator.stats.compositions import Names
from generator.stats.estimates import Indexes, Mask
from generator.stats.exact import fisher_p

V = TypeVar("V", bound=Hashable)

MOST_LEFT_OUT = 0.1
"""The share of an arm that may lack a counterpart, or be opponents whom the other arm never met."""
_MOST_LOPSIDED = 10
"""A group is shared unless its share of one arm is over this many times its share of the other. A stray game is no
counterpart for half of an arm."""
_MOST_HOURS_APART = 48
"""Between the arms' middle games in one window of time. A trickle of games must not join last week's run to today's."""
_REASONS: dict[BalanceTopic, str] = {
    "time": "stale",
    "lone_settings": "unverified",
    "seats": "reseated",
    "sides": "sides",
}


class ComparedRoster(NamedTuple):
    """Games of both arms that had the same opponents and rules."""

    roster: rosters.Roster
    imposters: Names | None
    """Set where one roster was pinned in several ways."""
    variant: Names
    """Its game, version and settings, as far as those vary."""
    games: Indexes


class Matching:
    """The clean games of a baseline and a candidate, in groups that can be compared.

    Within it, games go by their place in one list: the baseline's, and then the candidate's.
    """

    def __init__(self, base: Arm, cand: Arm) -> None:
        self._arms = base, cand
        self._games = np.concatenate([base.games, cand.games])
        self._is_cand = np.arange(len(self._games)) >= len(base.games)
        self._groups: Indexes = np.zeros(len(self._games), np.intp)
        self._refused: Mask = np.zeros(len(self._games), bool)
        self._variants: list[tuple[str, list[str], Indexes]] = []
        """Each rule of the game that varies: its name, its values, and which of them each game had."""
        self.checks: list[BalanceCheck] = []
        self.rosters: list[ComparedRoster] = []
        if len(base.games) and len(cand.games):
            self._rows = [*base.rows[: len(base.games)], *cand.rows[: len(cand.games)]]
            lineups = rosters.lineups(base, cand)
            self._match_game()
            self._match_settings()
            self._match_rosters(lineups)
            if not len(shared_games(base, cand)):  # two versions in one game cannot have the same seat
                self._match_seats(lineups)
            self._match_times()
            self.checks.append(self._roles())

    @property
    def is_confounded(self) -> bool:
        return any(check.topic in CONFOUNDING and check.matched is False for check in self.checks)

    def groups(self) -> tuple[Indexes, Indexes] | None:
        """For each arm, the group of each episode by its number, or -1. None if the games need no grouping."""
        if self.is_confounded or not self._groups.any():
            return None
        groups = np.where(self._lack_counterpart(self._groups), -1, self._groups)
        by_episode = np.full((2, len(self._arms[0].seats.tables.episodes)), -1)
        by_episode[self._is_cand.astype(int), self._games] = groups
        return by_episode[0], by_episode[1]

    def left_out(self) -> tuple[Mask, Mask]:
        """For each arm, which of its clean games no test counts."""
        lacking = self._lack_counterpart(self._groups) & self._groups.any() & (not self.is_confounded)
        return lacking[~self._is_cand], lacking[self._is_cand]

    def unlike_the_other_arm(self) -> tuple[Mask, Mask]:
        """For each arm, which of its clean games lack a counterpart, whether they were left out or refused."""
        lacking = self._refused | np.concatenate(self.left_out())
        return lacking[~self._is_cand], lacking[self._is_cand]

    def condition(self) -> GateCondition:
        """Whether the arms were alike. In self-play they never are, because each meets another opponent: itself."""
        reasons = [_REASONS[c.topic] for c in self.checks if c.matched is False and c.topic in _REASONS]
        reasons += ["unverified" for check in self.checks if check.topic == "opponents" and check.matched is None]
        if self._arms[1].plays_itself and self._arms[0].policy != self._arms[1].policy:
            reasons.append("self_play")
        return GateCondition("alike", not reasons and not self.is_confounded, list(dict.fromkeys(reasons)))

    # The rule

    def _split(self, check: BalanceCheck, codes: Indexes, *, keep: bool = True) -> BalanceCheck:
        """Split the groups by a number for each game, unless too many would then lack a counterpart.

        Gives the check with its result. With `keep=False`, the groups stay as they are either way.
        """
        groups = np.unique(self._groups * (codes.max() + 1) + codes, return_inverse=True)[1]
        lacking = self._lack_counterpart(groups)
        base, cand = lacking[~self._is_cand], lacking[self._is_cand]
        if max(base.mean(), cand.mean()) > MOST_LEFT_OUT:
            self._refused |= lacking & keep
            return replace(check, matched=False, unmatched=(int(base.sum()), int(cand.sum())))
        if keep:
            self._groups = groups
        return check

    def _lack_counterpart(self, groups: Indexes) -> Mask:
        size = groups.max(initial=0) + 1
        base, cand = (
            np.bincount(groups[arm], minlength=size) / (arm.sum() or 1) for arm in (~self._is_cand, self._is_cand)
        )
        return np.asarray((np.maximum(base, cand) > _MOST_LOPSIDED * np.minimum(base, cand))[groups])

    def _with_unknowns_filled(self, codes: Indexes) -> Indexes:
        """A game whose files do not say, marked -1, is taken to be like most of its arm, or else of the other arm."""
        filled = codes.copy()
        for arm in (~self._is_cand, self._is_cand):
            known = codes[arm & (codes >= 0)]
            known = known if len(known) else codes[codes >= 0]
            filled[arm & (codes < 0)] = np.bincount(known, minlength=1).argmax()
        return filled

    def _match_values(
        self, topic: BalanceTopic, name: str, labels: list[str], codes: Indexes, *, keep: bool = True
    ) -> BalanceCheck:
        """Apply the rule to something of which each game has one value: an index into `labels`, or -1 if unknown."""
        base, cand = (
            {labels[code]: times for code, times in enumerate(np.bincount(codes[arm & (codes >= 0)]).tolist()) if times}
            for arm in (~self._is_cand, self._is_cand)
        )
        check = BalanceCheck(
            topic, dict(sorted(base.items())), dict(sorted(cand.items())), bool(base and cand) or None, name
        )
        if len(base | cand) < 2 or not (base and cand):
            return check
        if not keep and _shares_differ(base, cand):  # no grouping will even that out
            return replace(check, matched=False)
        codes = self._with_unknowns_filled(codes)
        check = self._split(check, codes, keep=keep)
        if check.matched and keep and topic in CONFOUNDING:
            self._variants.append((name or topic.replace("_", " "), labels, codes))
        return check

    # What it is applied to

    def _match_game(self) -> None:
        rows, seats = self._rows, self._arms[0].seats
        game = self._match_values("game", "", *_coded([row.game for row in rows]))
        # The platform's id of a version is kept only where it is public, and its checksum everywhere.
        ids = {row.build: row.coworld_id for row in rows if row.coworld_id}
        builds, codes = _coded([row.build for row in rows])
        versions = [
            self._match_values("game_version", "", *_coded([row.game_version for row in rows])),
            self._match_values("game_version", "", [ids.get(b) or f"build {b:08x}" for b in builds], codes),
        ]
        known = [check for check in versions if check.matched is not None]
        self.checks += [game] * bool(game.base or game.cand)
        self.checks.append(min(known, key=lambda check: bool(check.matched), default=versions[1]))

        # The scores changed with the game, so they show another version even where no file names one. But they
        # are read from each game's result, and games must never be grouped by how they went.
        schemes = np.select([has[self._games] for has in seats.scored_in.values()], range(len(seats.scored_in)), -1)
        labels = [scheme.replace("_", " ") for scheme in seats.scored_in]
        self.checks.append(self._match_values("score_scheme", "", labels, schemes, keep=False))
        prizes = np.where(seats.imposter & seats.in_win_points, seats["score"], 0)
        codes = np.select([seats.per_episode(prizes == prize)[self._games] > 0 for prize in (1, 3)], [0, 1], -1)
        points = self._match_values("imposter_points", "", ["1", "3"], codes, keep=False)
        self.checks += [points] * (points.matched is False)

    def _match_settings(self) -> None:
        seats = self._arms[0].seats
        checksums, setup = _coded([row.settings for row in self._rows])
        setups = [seats.tables.settings.get(checksum, {}) for checksum in checksums]
        compared = []
        for name, counted in (("seats", np.ones(len(seats))), ("imposters", seats.imposter)):  # the results show these
            counts, codes = np.unique(seats.per_episode(counted)[self._games], return_inverse=True)
            compared.append(self._match_values("setting", name, [f"{count:.0f}" for count in counts], codes))
        names = sorted({name for settings in setups for name in settings})
        for name in names:
            labels, codes = _coded([_as_written(each[name]) if name in each else None for each in setups])
            compared.append(self._match_values("setting", name, labels, np.append(codes, -1)[setup]))
        self.checks += [check for check in compared if check.matched is False]
        if alike := sum(bool(check.matched) for check in compared):
            in_files = any(check.matched is not None for check in compared[2:])
            facts: dict[str, float] = {"alike": alike, "in_files": int(in_files)}
            self.checks.append(BalanceCheck("settings", facts, facts, in_files or None))

        # A setting that one config leaves to its default may have another value there. Events name another selection
        # of settings than a config does, which shows no difference in the rules.
        selections, codes = _coded([tuple(sorted(settings)) or None for settings in setups])
        from_events = np.array([bool(row.settings_from_events) for row in self._rows])
        codes = np.where(from_events, -1, np.append(codes, -1)[setup])
        if self._match_values("lone_settings", "", list(map(str, selections)), codes).matched is False:
            base, cand = (
                set(selections[np.bincount(codes[arm & (codes >= 0)]).argmax()])
                for arm in (~self._is_cand, self._is_cand)
            )
            lone = (dict.fromkeys(sorted(only), 1.0) for only in (base - cand, cand - base))
            self.checks.append(BalanceCheck("lone_settings", next(lone), next(lone), False))

    def _match_rosters(self, lineups: Sequence[rosters.Lineup]) -> None:
        size = len(self._arms[0].games)
        opponents = [lineup.opponents for lineup in lineups]
        met, roster_codes = _coded(rosters.rosters(opponents, size))
        base, cand = rosters.per_game(opponents[:size]), rosters.per_game(opponents[size:])
        check = self._split(BalanceCheck("opponents", base, cand, True), roster_codes)
        # With so many rare opponents, two separate pools could pass for one.
        if check.matched and any(each.rotates for each in met) and rosters.strangers_share(base, cand) > MOST_LEFT_OUT:
            check = replace(check, matched=None)
        self.checks.insert(0, check if check.matched else replace(check, unlike=rosters.most_unlike(base, cand)))
        if check.matched is False:
            return

        # With one roster, pinned roles can still give the subject another partner, or other imposters to face.
        imposters, roles = [lineup.imposters for lineup in lineups], [lineup.own_roles for lineup in lineups]
        pinned = rosters.pinnings(imposters, roles, self._groups, size, STRICT_ALPHA)
        for role in ROLES:
            chosen = [names if role in own else None for names, own in zip(pinned, roles, strict=True)]
            if not any(names is not None for names in chosen):
                continue
            base, cand = (rosters.per_game([n for n in its if n is not None]) for its in (chosen[:size], chosen[size:]))
            sides = BalanceCheck("sides", base, cand, True, role, rosters.most_unlike(base, cand))
            if (sides := self._split(sides, _coded(chosen)[1] + 1)).matched is False:
                self.checks.insert(1, sides)
        self.rosters = [] if self.is_confounded else list(self._compared_rosters(met, roster_codes, pinned))

    def _compared_rosters(
        self, met: Sequence[rosters.Roster], codes: Indexes, pinned: Sequence[Names | None]
    ) -> Iterator[ComparedRoster]:
        kept = ~self._lack_counterpart(self._groups)
        varying = [variant for variant in self._variants if len(np.unique(variant[2][kept])) > 1]
        for group, first in zip(*np.unique(self._groups, return_index=True), strict=True):
            if kept[first]:
                variant = tuple(f"{name} {labels[its_codes[first]]}" for name, labels, its_codes in varying)
                yield ComparedRoster(met[codes[first]], pinned[first], variant, self._games[self._groups == group])

    def _match_seats(self, lineups: Sequence[rosters.Lineup]) -> None:
        size, slots = len(self._arms[0].games), [lineup.own_slots for lineup in lineups]
        roles = [lineup.own_roles for lineup in lineups]
        pinned = rosters.pinnings(slots, roles, np.zeros(len(slots), np.intp), size, STRICT_ALPHA / 2)
        check = BalanceCheck("seats", rosters.per_game(slots[:size]), rosters.per_game(slots[size:]), True)
        self.checks.append(self._split(check, _coded(pinned)[1] + 1))

    def _match_times(self) -> None:
        seconds = np.array([row.created for row in self._rows], float)
        base, cand = (
            {"first": int(times[0]), "median": median(times), "last": int(times[-1])} if times else {}
            for arm in (~self._is_cand, self._is_cand)
            for times in [np.sort(seconds[arm & ~np.isnan(seconds)]).tolist()]
        )
        check = BalanceCheck("time", base, cand, bool(base and cand) or None)
        if base and cand:
            windows = self._with_unknowns_filled(time_windows(seconds / 3600))
            for window in range(windows.max() + 1):
                times = [
                    seconds[arm & (windows == window) & ~np.isnan(seconds)] for arm in (~self._is_cand, self._is_cand)
                ]
                if all(map(len, times)) and abs(np.median(times[0]) - np.median(times[1])) > _MOST_HOURS_APART * 3600:
                    windows[self._is_cand & (windows == window)] = windows.max() + 1
            check = self._split(check, windows)
        self.checks.append(check)

    def _roles(self) -> BalanceCheck:
        """Only a caution, since each role is compared on its own."""
        seats = self._arms[0].seats
        fits = [estimates.fit(seats.episode[a.own], seats.imposter[a.own].astype(float), rate=True) for a in self._arms]
        base, cand = ({str(role): float(len(arm.in_role[role])) for role in ROLES} for arm in self._arms)
        return BalanceCheck("roles", base, cand, not differs(fits[0], fits[1], STRICT_ALPHA))


def _shares_differ(base: dict[str, int], cand: dict[str, int]) -> bool:
    """Whether some value has another share of one arm than of the other. Each is the games by value."""
    sizes = sum(base.values()), sum(cand.values())
    return any(fisher_p((base.get(v, 0), sizes[0]), (cand.get(v, 0), sizes[1])) < STRICT_ALPHA for v in base | cand)


def _coded(values: Sequence[V | None]) -> tuple[list[V], Indexes]:
    """The distinct values, and each value's index among them. None is unknown, and has the index -1."""
    distinct = [value for value in dict.fromkeys(values) if value is not None]
    index: dict[V | None, int] = {None: -1, **{value: code for code, value in enumerate(distinct)}}
    return distinct, np.fromiter(map(index.__getitem__, values), np.intp, len(values))


def _as_written(value: Setting) -> str:
    """A setting's value as a config would spell it."""
    return str(value).lower() if isinstance(value, bool) else value if isinstance(value, str) else f"{value:.12g}"
