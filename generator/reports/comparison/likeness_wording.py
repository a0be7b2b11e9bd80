"""The checks on whether two arms were alike, and the warnings about them, in words."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from generator.model.episode import ROLES
from generator.rendering import numbers as say
from generator.reports.comparison.schema import (
    CONFOUNDING,
    Candidate,
    ComparisonFigures,
    Likeness,
    LikenessTopic,
    Sample,
    Subject,
)
from generator.stats.types import FEWEST_TO_TEST
from generator.text import count, listing, minute, percent

Facts = Mapping[str, float]
_DATA = {"results": "full results", "events": "complete events"}


class LikenessRow(NamedTuple):
    topic: str
    base: str
    cand: str
    matched: bool | None


def likeness_rows(figures: ComparisonFigures, arm: Candidate) -> list[LikenessRow]:
    """The table of checks on one candidate's arm and the baseline's."""
    if figures.format_1:
        return [LikenessRow(*row) for row in figures.format_1.likenesses]
    rows = [_row(likeness) for likeness in arm.likenesses]
    both = figures.baseline_sample, arm.sample
    if any(sample.pools for sample in both):
        base, cand = (count(len(sample.pools) or 1, "request") for sample in both)
        is_testable = any(sum(pool.episodes >= FEWEST_TO_TEST for pool in s.pools) > 1 for s in both)
        agree = "requests_disagree" not in arm.warnings if is_testable else None
        rows.append(LikenessRow("Pooled requests agree", base, cand, agree))
    return rows


def _row(likeness: Likeness) -> LikenessRow:
    label, describe = _TOPICS[likeness.topic]
    # The names that differ come first, since a long list is cut short.
    first = dict.fromkeys(likeness.unlike)
    base, cand = (
        describe({name: facts[name] for name in first | facts if name in facts})
        for facts in (likeness.base, likeness.cand)
    )
    return LikenessRow(
        label.format(likeness.name), base or "not in the files", cand or "not in the files", likeness.matched
    )


def _seats_a_game(facts: Facts) -> str:
    return listing([name if seats == 1 else f"{name} ×{seats:.2g}" for name, seats in facts.items()], most=12) or "none"


def _shares(facts: Facts) -> str:
    if len(facts) == 1:
        return next(iter(facts))
    return listing([f"{value} in {percent(games / sum(facts.values()))}" for value, games in facts.items()], most=4)


def _slots(facts: Facts) -> str:
    return listing([slot if share == 1 else f"{slot} in {percent(share)}" for slot, share in facts.items()], most=8)


def _known(facts: Facts) -> str:
    known = [f"{_DATA.get(name, name)} for {games:,.0f}" for name, games in facts.items() if name != "games"]
    return f"{listing(known, most=6)} of {count(facts['games'], 'game')}"


def _dead(facts: Facts) -> str:
    return f"{facts['dead']:,.0f} of {facts['games']:,.0f}"


def _settings_alike(facts: Facts) -> str:
    return f"{count(facts['alike'], 'setting')} alike" if facts["in_files"] else "only seats and imposters are known"


_TOPICS: dict[LikenessTopic, tuple[str, Callable[[Facts], str]]] = {
    "opponents": ("Opponents (seats a game)", _seats_a_game),
    "sides": ("Other imposters, with the subject as {}", _seats_a_game),
    "game_version": ("Game version", _shares),
    "score_scheme": ("Score scheme", _shares),
    "imposter_points": ("Points for an imposter's win", _shares),
    "setting": ("Setting {}", _shares),
    "settings": ("Settings", _settings_alike),
    "lone_settings": ("Settings given in one arm only", lambda facts: listing(list(facts), most=5) or "none"),
    "time": (
        "Time window (UTC)",
        lambda facts: f"{minute(facts['first'])} to {minute(facts['last'])}" if facts else "",
    ),
    "roles": ("Subject's roles", lambda facts: ", ".join(f"{seats:,.0f} {role}" for role, seats in facts.items())),
    "seats": ("Subject's seats", _slots),
    "known": ("What is known", _known),
    "dead_games": ("Dead games that others caused", _dead),
    "unexplained": ("Dead games with no clear culprit", _dead),
}
"""Each topic's label, and how to describe an arm's facts."""


def confounds(arm: Candidate) -> list[str]:
    """What differs so that no metric can get a verdict. Each phrase follows "the arms differ in"."""
    return [_confound(item) for item in arm.likenesses if item.topic in CONFOUNDING and item.matched is False]


def _confound(likeness: Likeness) -> str:
    gaps = _gaps(likeness)
    if likeness.topic == "opponents":
        return f"opponents ({gaps or 'the same policies, in other rosters'})"
    if likeness.topic == "sides":
        return f"{'the imposters that it faced' if likeness.name == 'crew' else 'its partner as imposter'} ({gaps})"
    row = _row(likeness)
    return f"{row.topic[0].lower()}{row.topic[1:]} ({row.base} against {row.cand})"


def _gaps(likeness: Likeness) -> str:
    """How the policies that differ most do so."""
    base, cand = likeness.base, likeness.cand
    gaps = [
        f"only the {arm} met {listing(alone, most=3)}"
        for arm, other in (("baseline", cand), ("candidate", base))
        if (alone := [name for name in likeness.unlike if name not in other])
    ]
    in_both = [name for name in likeness.unlike if name in base and name in cand]
    return "; ".join(gaps + [f"{n}'s seats a game went from {base[n]:.2g} to {cand[n]:.2g}" for n in in_both[:2]])


def notes(figures: ComparisonFigures, arm: Candidate) -> list[str]:
    """A sentence for each of a candidate's warnings, and for any games that its tests leave out."""
    if figures.format_1:
        return figures.format_1.notes
    found = [note for key in arm.warnings for note in _notes(key, figures, arm)]
    if any(arm.left_out):
        base, cand = arm.left_out
        found.append(
            f"The tests leave out {count(base, 'game')} of the baseline and {cand:,} of the candidate, whose rosters "
            "the other arm did not meet."
        )
    return found


def _notes(warning: str, figures: ComparisonFigures, arm: Candidate) -> Iterator[str]:
    both = figures.baseline_sample, arm.sample
    facts = {likeness.topic: likeness for likeness in arm.likenesses}

    def against(topic: LikenessTopic) -> str:
        row = _row(facts[topic])
        return f"{row.base} in the baseline, against {row.cand} in the candidate"

    match warning:
        case "interim":
            base, cand = (f"{sample.finished:,} of {sample.expected:,}" for sample in both)
            yield (
                f"Interim: {base} episodes have finished in the baseline and {cand} in the candidate. Until all have, "
                "a verdict needs p under 0.001, and the gate stays closed."
            )
            if cancelled := sum(sample.cancelled for sample in both):
                yield (
                    f"Cancelled episodes ({cancelled:,} here) do not count as finished, because a run that is stopped "
                    "while it is ahead looks better than it is. Request replacements, and give --planned with the size "
                    "that you first asked for."
                )
        case "stale":
            hours = abs(facts["time"].base["median"] - facts["time"].cand["median"]) / 3600
            gap = count(hours / 24, "day") if hours > 72 else count(math.ceil(hours), "hour")
            yield f"Stale: the arms ran {gap} apart, and the field drifts. Run both again together."
        case "unverified" if facts["opponents"].matched is not None:
            lone = listing([*facts["lone_settings"].base, *facts["lone_settings"].cand], most=5)
            yield (
                f"Unverified: only one arm's settings give {lone}, so the arms may have played by other rules. The "
                "gate stays closed; give both the same settings."
            )
        case "unverified":
            yield (
                "Unverified: so many opponents were met by one arm only that the check cannot tell whether the arms "
                "drew from one pool. The gate stays closed; run both against one fixed roster."
            )
        case "reseated":
            yield (
                f"Reseated: the subject's seat was {against('seats')}. Some faults show only in some seats, so the "
                "gate stays closed; seat both versions alike."
            )
        case "partial":
            known = facts["known"]
            names = "games", *known.unlike
            base, cand = (_known({name: its.get(name, 0) for name in names}) for its in (known.base, known.cand))
            yield (
                f"Partial: the baseline has {base}, and the candidate has {cand}. What is missing may "
                "hide a regression, so the gate stays closed; get the same files for both arms."
            )
        case "unexplained":
            yield (
                f"Unexplained: the episodes that failed with no clear culprit are {against('unexplained')}. They may "
                "be the candidate's own crashes, so the gate stays closed."
            )
        case "same_version":
            yield "Both arms are one version, so no difference between them is a gain or a loss: it is chance or drift."
        case "role_mix":
            yield f"The role mix differs: {against('roles')}. Each role is compared on its own."
        case "overload":
            yield (
                f"Overload: the episodes that died through no fault of the subject alone are {against('dead_games')}. "
                "They are left out, but the platform may have been under load; consider a rerun."
            )
        case "unchecked":
            yield from _unchecked_roles(both)
        case "requests_disagree":
            on = _names(figures, list(dict.fromkeys(subject for sample in both for subject in sample.pools_disagree)))
            yield f"The requests pooled in one arm disagree beyond chance on {on}."
        case "rosters_disagree":
            yield f"The change in {_names(figures, arm.rosters_disagree)} differs from roster to roster beyond chance."


def _unchecked_roles(both: tuple[Sample, Sample]) -> Iterator[str]:
    for role in ROLES:
        base, cand = (sample.by_role[role] for sample in both)
        if not (base or cand):
            yield f"The {role} role is unchecked: the subject never played it in a clean episode."
        elif min(base, cand) < FEWEST_TO_TEST:
            yield (
                f"The {role} role is unchecked: a test needs {FEWEST_TO_TEST} episodes in each arm, and they have "
                f"{base:,} and {cand:,}."
            )


def _names(figures: ComparisonFigures, subjects: list[Subject]) -> str:
    return listing([say.name(figures.metrics[metric], role) for metric, role in subjects])
