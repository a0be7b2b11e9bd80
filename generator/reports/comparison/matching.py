"""Were the arms alike in everything but the subject?"""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import median

import numpy as np

from generator.model.episode import ROLES, Setting, unpack_settings
from generator.reports.comparison.arms import Arm, Run
from generator.reports.comparison.schema import Check
from generator.stats import comparisons
from generator.stats import estimates as stats
from generator.stats.comparisons import STRICT_ALPHA
from generator.stats.estimates import Fit, Indexes, Mask
from generator.stats.types import FEWEST_TO_TEST
from generator.text import count, listing, minute, percent

STALE_HOURS = 24
WARNING_ALPHA = 0.01
_UNKNOWN = "not in the files"


@dataclass
class Match:
    checks: list[Check] = field(default_factory=list)
    confounds: list[str] = field(default_factory=list)
    """What differs so that no metric can get a verdict."""
    warnings: dict[str, str] = field(default_factory=dict)
    """A key for programs and a sentence for people."""

    def must_match(self, topic: str, base: str, cand: str, matched: bool | None, difference: str | None = None) -> None:
        self.checks.append(Check(topic, base or _UNKNOWN, cand or _UNKNOWN, matched))
        if matched is False:
            self.confounds.append(difference or f"{topic[0].lower()}{topic[1:]} ({base} against {cand})")

    def should_match(self, topic: str, base: str, cand: str, matched: bool | None, key: str, warning: str) -> None:
        self.checks.append(Check(topic, base or _UNKNOWN, cand or _UNKNOWN, matched))
        if matched is False:
            self.warnings[key] = warning


def match_arms(run: Run) -> Match:
    match = Match()
    if run.base.clean and run.cand.clean:
        _opponents(run, match)
        _versions(run, match)
        _settings(run, match)
        _times(run, match)
        _roles(run, match)
    _dead_games(run, match)
    return match


def _seats_a_game(run: Run, games: Indexes, among: Mask) -> dict[str, Fit]:
    """For each policy among these seats, how many of them it held in each of these games."""
    seats, held = run.seats, {}
    for code, group in seats.groups(seats.policy, among).items():
        counts = np.bincount(seats.episode[group], minlength=len(run.episodes))[games].astype(float)
        if fitted := stats.fit(np.arange(len(games)), counts, rate=False):
            held[seats.labels[code]] = fitted
    return held


def _unlike(base: Mapping[str, Fit], cand: Mapping[str, Fit]) -> list[str]:
    """The policies whose seats a game differ beyond chance."""
    return [
        label
        for label in base.keys() & cand.keys()
        if comparisons.differs(base[label], cand[label], STRICT_ALPHA / len(base))
    ]


def _opponents(run: Run, match: Match) -> None:
    others = ~run.seats.of(arm.policy for arm in run.arms)
    base, cand = (_seats_a_game(run, arm.games, others) for arm in run.arms)
    fixed = all(not fitted.spread for arm in (base, cand) for fitted in arm.values())
    changed = [label for label in base if base[label].value != cand[label].value]
    # Among very many opponents each is too rare to test, yet two separate pools are no accident.
    strangers = [label for label in changed if not (base[label].total and cand[label].total)]
    apart = min(len(arm.games) for arm in run.arms) >= 2 * FEWEST_TO_TEST and any(
        2 * sum(arm[label].total for label in strangers) > sum(fitted.total for fitted in arm.values())
        for arm in (base, cand)
    )
    unlike = sorted(changed if fixed else strangers if apart else _unlike(base, cand))

    def roster(held: Mapping[str, Fit]) -> str:
        shown = sorted((label for label in held if held[label].total), key=lambda label: (label not in unlike, label))
        return listing([p if held[p].value == 1 else f"{p} ×{held[p].value:.2g}" for p in shown], most=12) or "none"

    def gap(label: str) -> str:
        if label in strangers:
            return f"only the {'baseline' if base[label].total else 'candidate'} met {label}"
        return f"{label}'s seats a game went from {base[label].value:.2g} to {cand[label].value:.2g}"

    gaps = [gap(label) for label in unlike]
    match.must_match(
        "Opponents (seats a game)", roster(base), roster(cand), not unlike, f"opponents ({listing(gaps, most=4)})"
    )
    if not unlike:
        _sides(run, match, others)


def _sides(run: Run, match: Match, others: Mask) -> None:
    """With one roster, pinned roles can still give the subject another partner, or other imposters to face."""
    seats = run.seats
    for role in ROLES:
        games = (seats.games(arm.chosen[role]) for arm in run.arms)
        base, cand = (_seats_a_game(run, chosen, others & seats.imposter) for chosen in games)
        if unlike := sorted(_unlike(base, cand)):
            match.warnings["sides"] = (
                f"Different sides: with the subject as {role}, {listing(unlike, most=4)} played imposter far more "
                "often in one arm. That alone can move its results."
            )


def _alike(base: Counter[str], cand: Counter[str]) -> bool | None:
    """Whether the same values occur, in shares that chance explains."""
    if not base or not cand:
        return None
    return base.keys() == cand.keys() and not any(
        comparisons.differs(
            stats.share(base[value], base.total()), stats.share(cand[value], cand.total()), STRICT_ALPHA / len(base)
        )
        for value in (base if len(base) > 1 else ())
    )


def _shares(values: Counter[str]) -> str:
    if len(values) == 1:
        return next(iter(values))
    return listing([f"{value} in {percent(n / values.total())}" for value, n in sorted(values.items())], most=4)


def _versions(run: Run, match: Match) -> None:
    ids = [Counter(e.coworld_id for e in arm.clean if e.coworld_id) for arm in run.arms]
    numbers = [Counter(e.game_version for e in arm.clean if e.game_version) for arm in run.arms]
    known = [(pair, _alike(*pair)) for pair in (numbers, ids) if all(pair)] or [(ids, None)]
    (base, cand), matched = min(known, key=lambda item: bool(item[1]))
    match.must_match("Game version", _shares(base), _shares(cand), matched)
    # The scheme changed with the game, so it shows another version even where no file names one.
    seats = run.seats
    base, cand = (
        +Counter({name.replace("_", " "): int(games[arm.games].sum()) for name, games in seats.scored_in.items()})
        for arm in run.arms
    )
    match.must_match("Score scheme", _shares(base), _shares(cand), _alike(base, cand))
    prizes = np.where(seats.imposter & seats.in_win_points, seats["score"], 0)
    paid = [np.isin(np.arange(len(run.episodes)), seats.episode[prizes == prize]) for prize in (1, 3)]
    base, cand = (
        +Counter({"1": int(paid[0][arm.games].sum()), "3": int(paid[1][arm.games].sum())}) for arm in run.arms
    )
    if _alike(base, cand) is False:
        match.must_match("Points for an imposter's win", _shares(base), _shares(cand), False)


def _rules(arm: Arm) -> dict[str, Counter[str]]:
    """Each setting's values, with the number of episodes. The results themselves show the seats and imposters."""
    rules: dict[str, Counter[str]] = {"seats": Counter(), "imposters": Counter()}
    for roles, episodes in Counter(episode.roles for episode in arm.clean).items():
        rules["seats"][str(len(roles))] += episodes
        rules["imposters"][str(roles.count("i"))] += episodes
    for packed, episodes in Counter([episode.packed_settings for episode in arm.clean]).items():
        for name, value in unpack_settings(packed).items():
            rules.setdefault(name, Counter())[_setting(value)] += episodes
    return rules


def _setting(value: Setting) -> str:
    return str(value).lower() if isinstance(value, bool) else value if isinstance(value, str) else f"{value:.12g}"


def _settings(run: Run, match: Match) -> None:
    base, cand = _rules(run.base), _rules(run.cand)
    compared = sorted(base.keys() & cand.keys())
    unlike = [name for name in compared if not _alike(base[name], cand[name])]
    for name in unlike:
        match.must_match(f"Setting {name}", _shares(base[name]), _shares(cand[name]), False)
    if alike := len(compared) - len(unlike):
        same = f"{count(alike, 'setting')} alike" if len(compared) > 2 else "only seats and imposters are in the files"
        match.must_match("Other settings" if unlike else "Settings", same, same, True if len(compared) > 2 else None)
    alone = [
        listing(sorted(own.keys() - other.keys()), most=5) or "none" for own, other in ((base, cand), (cand, base))
    ]
    if base.keys() != cand.keys():
        match.must_match("Settings given in one arm only", alone[0], alone[1], None)


def _times(run: Run, match: Match) -> None:
    times = [[e.created for e in arm.clean if e.created is not None] for arm in run.arms]
    base, cand = (" to ".join(minute(t) for t in (min(arm), max(arm))) if arm else "" for arm in times)
    hours = abs(median(times[0]) - median(times[1])) / 3600 if all(times) else None
    gap = count(hours / 24, "day") if hours and hours > 72 else count(math.ceil(hours or 0), "hour")
    warning = f"Stale: the arms ran {gap} apart, and the field drifts. Run both again together."
    match.should_match(
        "Time window (UTC)", base, cand, None if hours is None else hours <= STALE_HOURS, "stale", warning
    )


def _roles(run: Run, match: Match) -> None:
    seats = run.seats
    fits = [stats.fit(seats.episode[arm.own], seats.imposter[arm.own].astype(float), rate=True) for arm in run.arms]
    base, cand = (f"{len(arm.chosen['crew']):,} crew, {len(arm.chosen['imposter']):,} imposter" for arm in run.arms)
    warning = f"The role mix differs ({base} against {cand}). Each role is compared on its own."
    match.should_match(
        "Subject's seats", base, cand, not comparisons.differs(fits[0], fits[1], STRICT_ALPHA), "role_mix", warning
    )


def _dead_games(run: Run, match: Match) -> None:
    dead = [(arm.dead_by_others, len(arm.games) + len(arm.broken)) for arm in run.arms]
    fits = [stats.share(number, total) for number, total in dead]
    base, cand = (f"{number:,} of {total:,}" for number, total in dead)
    warning = (
        f"Overload: {base} baseline episodes and {cand} candidate episodes died through no fault of the subject alone. "
        "They are left out, but the platform may have been under load; consider a rerun."
    )
    matched = not comparisons.differs(fits[0], fits[1], WARNING_ALPHA)
    match.should_match("Dead games that others caused", base, cand, matched, "overload", warning)
