"""Were two arms alike in everything but the subject?"""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import median

import numpy as np

from generator.model.episode import ROLES, unpack_settings
from generator.reports.comparison.arms import Arm, Pair
from generator.reports.comparison.rosters import Rosters
from generator.reports.comparison.schema import CONFOUNDING, Likeness, LikenessTopic
from generator.reports.comparison.variants import as_written
from generator.stats import estimates
from generator.stats.comparisons import ALPHA, STRICT_ALPHA, differs
from generator.stats.estimates import Mask

STALE_HOURS = 24
WARNING_ALPHA = 0.01

WARNED_AS: dict[LikenessTopic, str] = {
    "sides": "sides",
    "lone_settings": "unverified",
    "time": "stale",
    "roles": "role_mix",
    "seats": "reseated",
    "known": "partial",
    "dead_games": "overload",
    "unexplained": "unexplained",
}
"""The warning for each topic on which the arms can differ."""
_COUNTED_BY_RESULTS = ("seats", "imposters")
_RESULTS = ("won", "tasks", "kills", "missed_votes")
"""The columns that the core metrics need."""


def likenesses(pair: Pair, rosters: Rosters | None) -> list[Likeness]:
    """Every check on the two arms. `rosters` is None where an arm has no clean game, and so nothing to match."""
    if rosters is None:
        return list(_dead_games(pair))
    found = [rosters.opponents, *rosters.sides, *_versions(pair), *_settings(pair), _times(pair), _roles(pair)]
    return [*found, *filter(None, [rosters.seats()]), _known(pair), *_dead_games(pair)]


def is_confounded(found: Sequence[Likeness]) -> bool:
    return any(likeness.topic in CONFOUNDING and likeness.matched is False for likeness in found)


def warnings_of(found: Sequence[Likeness]) -> set[str]:
    return {WARNED_AS[item.topic] for item in found if item.matched is False and item.topic in WARNED_AS}


def _shares_differ(base: tuple[int, int], cand: tuple[int, int], alpha: float) -> bool:
    """Each arm is a number of episodes, and the number that they are out of."""
    return differs(estimates.share(*base), estimates.share(*cand), alpha)


def _same_values(topic: LikenessTopic, base: Counter[str], cand: Counter[str], name: str = "") -> Likeness:
    """Matched if the same values occur in both arms, in shares that chance explains."""
    matched = base.keys() == cand.keys() and not any(
        _shares_differ((base[value], base.total()), (cand[value], cand.total()), STRICT_ALPHA / len(base))
        for value in (base if len(base) > 1 else ())
    )
    return Likeness(
        topic, dict(sorted(base.items())), dict(sorted(cand.items())), matched if base and cand else None, name
    )


def _versions(pair: Pair) -> Iterator[Likeness]:
    ids = [Counter(e.coworld_id for e in arm.clean if e.coworld_id) for arm in pair.arms]
    numbers = [Counter(e.game_version for e in arm.clean if e.game_version) for arm in pair.arms]
    by_id, by_number = (_same_values("game_version", base, cand) for base, cand in (ids, numbers))
    known = [likeness for likeness in (by_number, by_id) if likeness.matched is not None]
    yield min(known, key=lambda likeness: bool(likeness.matched), default=by_id)

    def episodes_with(marks: dict[str, Mask]) -> list[Counter[str]]:
        return [+Counter({name: int(has[arm.games].sum()) for name, has in marks.items()}) for arm in pair.arms]

    # The scores changed with the game, so they show another version even where no file names one.
    seats = pair.evidence.seats
    base, cand = episodes_with({scheme.replace("_", " "): has for scheme, has in seats.scored_in.items()})
    yield _same_values("score_scheme", base, cand)
    prizes = np.where(seats.imposter & seats.in_win_points, seats["score"], 0)
    base, cand = episodes_with({str(prize): seats.per_episode(prizes == prize) > 0 for prize in (1, 3)})
    if (points := _same_values("imposter_points", base, cand)).matched is False:
        yield points


def _settings(pair: Pair) -> Iterator[Likeness]:
    base, cand = map(_setting_values, pair.arms)
    compared = [_same_values("setting", base[name], cand[name], name) for name in sorted(base.keys() & cand.keys())]
    yield from (likeness for likeness in compared if not likeness.matched)
    if alike := sum(bool(likeness.matched) for likeness in compared):
        in_files = len(compared) > len(_COUNTED_BY_RESULTS)
        facts: dict[str, float] = {"alike": alike, "in_files": int(in_files)}
        yield Likeness("settings", facts, facts, in_files or None)
    # A setting that one arm's config leaves to its default may have another value there.
    configured = _configured(pair)
    configs_differ = all(configured) and configured[0] != configured[1]
    in_base, in_cand = configured if configs_differ else (set(base), set(cand))
    if in_base != in_cand:
        only_base, only_cand = (dict.fromkeys(sorted(lone), 1.0) for lone in (in_base - in_cand, in_cand - in_base))
        yield Likeness("lone_settings", only_base, only_cand, False if configs_differ else None)


def _configured(pair: Pair) -> list[set[str]]:
    """The settings that each arm's configs name. Events name another selection, which shows no difference in rules."""
    from_events = {episode.packed_settings for episode in pair.evidence.episodes if episode.settings_from_events}
    configs = ({episode.packed_settings for episode in arm.clean} - from_events for arm in pair.arms)
    return [{name for packed in its_configs for name in unpack_settings(packed)} for its_configs in configs]


def _setting_values(arm: Arm) -> dict[str, Counter[str]]:
    """Each setting's values, with their numbers of episodes. The results themselves show the seats and imposters."""
    values: dict[str, Counter[str]] = {name: Counter() for name in _COUNTED_BY_RESULTS}
    for roles, episodes in Counter(episode.roles for episode in arm.clean).items():
        values["seats"][str(len(roles))] += episodes
        values["imposters"][str(roles.count("i"))] += episodes
    for packed, episodes in Counter([episode.packed_settings for episode in arm.clean]).items():
        for name, value in unpack_settings(packed).items():
            values.setdefault(name, Counter())[as_written(value)] += episodes
    return values


def _times(pair: Pair) -> Likeness:
    times = ([episode.created for episode in arm.clean if episode.created is not None] for arm in pair.arms)
    base, cand = ({"first": min(arm), "median": median(arm), "last": max(arm)} if arm else {} for arm in times)
    matched = abs(base["median"] - cand["median"]) <= STALE_HOURS * 3600 if base and cand else None
    return Likeness("time", base, cand, matched)


def _roles(pair: Pair) -> Likeness:
    seats = pair.evidence.seats
    fits = [estimates.fit(seats.episode[a.own], seats.imposter[a.own].astype(float), rate=True) for a in pair.arms]
    base, cand = ({str(role): float(len(arm.in_role[role])) for role in ROLES} for arm in pair.arms)
    return Likeness("roles", base, cand, not differs(fits[0], fits[1], STRICT_ALPHA))


def _known(pair: Pair) -> Likeness:
    """What is known of one arm only can hide a regression, and what is known of some games may not be typical."""
    base, cand = map(_games_with_data, pair.arms)
    unlike = [
        name
        for name in sorted(base | cand)
        # A user's own metric may be null because of how a policy plays, so only its absence from an arm counts.
        if (name in ("results", "events") or not (base[name] and cand[name]))
        and _shares_differ((base[name], base["games"]), (cand[name], cand["games"]), WARNING_ALPHA)
    ]
    return Likeness("known", dict(base), dict(cand), not unlike, unlike=unlike)


def _games_with_data(arm: Arm) -> Counter[str]:
    """Its clean `games`, and how many have full `results`, complete `events`, and each of the user's own metrics."""
    seats = arm.evidence.seats
    has_results = ~np.isnan(sum(seats[column] for column in _RESULTS))
    known = Counter({"games": len(arm.games)})
    for name, has in (("results", has_results), ("events", seats.has_events)):
        known[name] = len(seats.games((arm.own & has).nonzero()[0]))
    for key, column in arm.evidence.columns.items():
        if column.metric.any_scale and not column.empty:
            known[key] = len(seats.games((arm.own & ~np.isnan(column.num)).nonzero()[0]))
    return known


def _dead_games(pair: Pair) -> Iterator[Likeness]:
    def counts(dead: int, arm: Arm) -> tuple[int, int]:
        return dead, len(arm.games) + len(arm.dead)

    def likeness(topic: LikenessTopic, base: tuple[int, int], cand: tuple[int, int], matched: bool) -> Likeness:
        return Likeness(topic, {"dead": base[0], "games": base[1]}, {"dead": cand[0], "games": cand[1]}, matched)

    base, cand = (counts(arm.dead_by_others, arm) for arm in pair.arms)
    yield likeness("dead_games", base, cand, not _shares_differ(base, cand, WARNING_ALPHA))
    base, cand = (counts(len(arm.unexplained), arm) for arm in pair.arms)
    if base[0] or cand[0]:
        has_more = cand[0] * base[1] > base[0] * cand[1]
        yield likeness("unexplained", base, cand, not (has_more and _shares_differ(base, cand, ALPHA)))
