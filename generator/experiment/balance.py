"""The things in which two arms must be alike: the game, its settings, the roster, the seats and the time.

Each function applies the rule of `grouping.py` to one of them, and gives the checks that a page shows for it. Both arms
must have at least one clean game.
"""

from statistics import median
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from generator.experiment import rosters
from generator.experiment.grouping import MOST_LEFT_OUT, Grouping
from generator.experiment.memory import time_windows
from generator.experiment.results import BalanceCheck
from generator.model.episode import ROLES
from generator.model.tables import setting_as_text
from generator.stats import estimates
from generator.stats.categories import UNKNOWN, Coded, coded
from generator.stats.comparisons import STRICT_ALPHA, differs
from generator.stats.compositions import Names
from generator.stats.estimates import Floats, Indexes

_MOST_HOURS_APART = 48
"""Between the arms' middle games in one window of time. A trickle of games must not join last week's run to today's."""


class ComparedRoster(NamedTuple):
    """Games of both arms that had the same opponents and rules."""

    roster: rosters.Roster
    imposters: Names | None
    """Set where one roster was pinned in several ways."""
    variant: Names
    """Its game, version and settings, as far as those vary."""
    games: Indexes


def match_game(grouping: Grouping) -> list[BalanceCheck]:
    """The game's name, where any file gives it, and its version."""
    rows = grouping.rows
    game = grouping.split_by_value("game", *coded([row.game for row in rows]))
    by_number = grouping.split_by_value("game_version", *coded([row.game_version for row in rows]))

    # The platform's id of a version is kept only where it is public, and its checksum everywhere.
    public_ids = {row.build: row.coworld_id for row in rows if row.coworld_id}
    builds, codes = coded([row.build for row in rows])
    labels = [public_ids.get(build) or f"build {build:08x}" for build in builds]
    by_build = grouping.split_by_value("game_version", labels, codes)

    # One of the two stands for the version: one that failed, or else one that could tell.
    known = [check for check in (by_number, by_build) if check.matched is not None]
    version = min(known, key=lambda check: bool(check.matched), default=by_build)
    return [game, version] if game.base or game.cand else [version]


def match_scoring(grouping: Grouping) -> list[BalanceCheck]:
    """The scores changed with the game, so they show another version even where no file names one.

    They are read from each game's result, and games must never be grouped by how they went. So these only compare.
    """
    seats, games = grouping.seats, grouping.games
    in_scheme = [episodes[games] for episodes in seats.scored_in.values()]
    labels = [scheme.replace("_", " ") for scheme in seats.scored_in]
    scheme = grouping.compare_values("score_scheme", labels, np.select(in_scheme, range(len(labels)), UNKNOWN))

    imposter_scores = np.where(seats.imposter & seats.in_win_points, seats["score"], 0)
    paid = [seats.per_episode(imposter_scores == points)[games] > 0 for points in (1, 3)]
    for_a_win = grouping.compare_values("imposter_points", ["1", "3"], np.select(paid, [0, 1], UNKNOWN))
    return [scheme, for_a_win] if for_a_win.matched is False else [scheme]


def match_settings(grouping: Grouping) -> list[BalanceCheck]:
    """A check for each setting that differs, and one that counts those that are alike."""
    seats = grouping.seats
    from_results = []
    for name, counted in (("seats", np.ones(len(seats))), ("imposters", seats.imposter)):
        counts, codes = np.unique(seats.per_episode(counted)[grouping.games], return_inverse=True)
        from_results.append(grouping.split_by_value("setting", [f"{count:.0f}" for count in counts], codes, name))

    # Many games share one config, so each setting is read once for each config.
    configs = seats.tables.settings
    checksums = coded([row.settings for row in grouping.rows])
    from_files = []
    for name in sorted({name for checksum in checksums.values for name in configs.get(checksum, ())}):
        texts = {checksum: setting_as_text(config[name]) for checksum, config in configs.items() if name in config}
        from_files.append(grouping.split_by_value("setting", *checksums.map(texts.get), name))

    checks = [check for check in from_results + from_files if check.matched is False]
    if alike := sum(check.matched is True for check in from_results + from_files):
        in_files = any(check.matched is not None for check in from_files)
        facts: dict[str, float] = {"alike": alike, "in_files": int(in_files)}
        checks.append(BalanceCheck("settings", facts, facts, in_files or None))
    return checks + _match_names_of_settings(grouping, checksums)


def _match_names_of_settings(grouping: Grouping, checksums: Coded[int]) -> list[BalanceCheck]:
    """A failed check if the arms' configs give different settings, since a default may be another value."""
    configs = grouping.seats.tables.settings
    selections, codes = checksums.map(lambda checksum: tuple(sorted(configs.get(checksum, ()))) or None)
    # Events name another selection of settings than a config does, which shows no difference in the rules.
    from_events = np.array([bool(row.settings_from_events) for row in grouping.rows])
    codes = np.where(from_events, UNKNOWN, codes)
    if grouping.split_by_value("lone_settings", list(map(str, selections)), codes).matched is not False:
        return []

    commonest = [np.bincount(codes[arm & (codes != UNKNOWN)]).argmax() for arm in grouping.arm_masks]
    base, cand = (set(selections[code]) for code in commonest)
    only_base, only_cand = dict.fromkeys(sorted(base - cand), 1.0), dict.fromkeys(sorted(cand - base), 1.0)
    return [BalanceCheck("lone_settings", only_base, only_cand, False)]


def match_rosters(
    grouping: Grouping, lineups: Coded[rosters.Lineup]
) -> tuple[list[BalanceCheck], list[ComparedRoster]]:
    """The checks on the opponents and on who of them were imposters, and the rosters that both arms met."""
    opponents = lineups.map(lambda lineup: lineup.opponents)
    met = rosters.rosters(opponents, grouping.arm_masks)
    base, cand = (rosters.per_game(opponents, arm) for arm in grouping.arm_masks)
    check = grouping.split(BalanceCheck("opponents", base, cand, True), met.codes)
    # With so many rare opponents, two separate pools could pass for one.
    rotates = any(roster.rotates for roster in met.values)
    if check.matched and rotates and rosters.strangers_share(base, cand) > MOST_LEFT_OUT:
        check = replace(check, matched=None)
    if not check.matched:
        check = replace(check, unlike=rosters.most_unlike(base, cand))
    if check.matched is False:
        return [check], []

    imposters, own_roles = lineups.map(lambda lineup: lineup.imposters), lineups.map(lambda lineup: lineup.own_roles)
    pinned = rosters.pinnings(imposters, own_roles, grouping.groups, grouping.arm_masks, STRICT_ALPHA)
    sides = _match_pinned_imposters(grouping, pinned, own_roles)
    return [check, *sides], _compared_rosters(grouping, met, pinned)


def _match_pinned_imposters(grouping: Grouping, pinned: Coded[Names], own_roles: Coded[Names]) -> list[BalanceCheck]:
    """A failed check for each role in which pinning gave the subject another partner, or other imposters to face."""
    failed: list[BalanceCheck] = []
    for role in ROLES:
        held_role = np.array([role in roles for roles in own_roles.values])[own_roles.codes]
        in_role = held_role & (pinned.codes != UNKNOWN)
        if not in_role.any():
            continue
        base, cand = (rosters.per_game(pinned, arm & in_role) for arm in grouping.arm_masks)
        check = BalanceCheck("sides", base, cand, True, role, rosters.most_unlike(base, cand))
        check = _split_by_pinning(grouping, check, np.where(held_role, pinned.codes, UNKNOWN))
        if check.matched is False:
            failed.insert(0, check)
    return failed


def _split_by_pinning(grouping: Grouping, check: BalanceCheck, codes: Indexes) -> BalanceCheck:
    """The games in which nothing was pinned are not unknown: they are a group of their own, with the code 0."""
    return grouping.split(check, codes + 1)


def _compared_rosters(grouping: Grouping, met: Coded[rosters.Roster], pinned: Coded[Names]) -> list[ComparedRoster]:
    """One for each group that both arms share. Its games are alike in all of this, so the first speaks for them."""
    kept = ~grouping.without_counterpart()
    varying = [rule for rule in grouping.game_rules if len(np.unique(rule.codes[kept])) > 1]
    found = []
    for group, first in zip(*np.unique(grouping.groups, return_index=True), strict=True):
        if kept[first]:
            variant = tuple(f"{rule.name} {rule.labels[rule.codes[first]]}" for rule in varying)
            games = grouping.games[grouping.groups == group]
            imposters = None if pinned.codes[first] == UNKNOWN else pinned.values[pinned.codes[first]]
            found.append(ComparedRoster(met.values[met.codes[first]], imposters, variant, games))
    return found


def match_seats(grouping: Grouping, lineups: Coded[rosters.Lineup]) -> BalanceCheck:
    """The slots in which the subject sat, where those were pinned."""
    slots, own_roles = lineups.map(lambda lineup: lineup.own_slots), lineups.map(lambda lineup: lineup.own_roles)
    one_group = np.zeros(len(grouping.games), np.intp)
    pinned = rosters.pinnings(slots, own_roles, one_group, grouping.arm_masks, STRICT_ALPHA / 2)
    base, cand = (rosters.per_game(slots, arm) for arm in grouping.arm_masks)
    return _split_by_pinning(grouping, BalanceCheck("seats", base, cand, True), pinned.codes)


def match_times(grouping: Grouping) -> BalanceCheck:
    """When the games were played. Both arms' games are sorted together, and cut into windows at each long gap."""
    seconds = np.array([row.created for row in grouping.rows], float)
    dated = [arm & ~np.isnan(seconds) for arm in grouping.arm_masks]
    base, cand = (_period(seconds[games]) for games in dated)
    if not (base and cand):
        return BalanceCheck("time", base, cand, None)

    windows = grouping.with_unknowns_filled(time_windows(seconds / 3600))
    for window in range(windows.max() + 1):
        in_base, in_cand = (seconds[games & (windows == window)] for games in dated)
        if len(in_base) and len(in_cand) and abs(np.median(in_base) - np.median(in_cand)) > _MOST_HOURS_APART * 3600:
            windows[grouping.is_cand & (windows == window)] = windows.max() + 1  # a window of their own
    return grouping.split(BalanceCheck("time", base, cand, True), windows)


def _period(seconds: Floats) -> dict[str, float]:
    """The first, the middle and the last of these times. Empty if there are none."""
    times = np.sort(seconds).tolist()
    return {"first": int(times[0]), "median": median(times), "last": int(times[-1])} if times else {}


def compare_roles(grouping: Grouping) -> BalanceCheck:
    """How often the subject was an imposter. It is only a caution, since each role is compared on its own."""
    seats, shares, seats_by_role = grouping.seats, [], []
    for arm in grouping.arms:
        shares.append(estimates.fit(seats.episode[arm.own], seats.imposter[arm.own].astype(float), rate=True))
        seats_by_role.append({str(role): float(len(arm.in_role[role])) for role in ROLES})
    return BalanceCheck("roles", seats_by_role[0], seats_by_role[1], not differs(shares[0], shares[1], STRICT_ALPHA))
