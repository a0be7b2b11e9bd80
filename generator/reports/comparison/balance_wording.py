"""The checks on whether two arms were alike, in words."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from generator.experiment.results import CONFOUNDING, BalanceCheck, BalanceTopic, Candidate
from generator.reports.comparison.schema import ComparisonFigures
from generator.stats.types import FEWEST_TO_TEST
from generator.text import count, listing, minute, percent, uncapitalised

Facts = Mapping[str, float]
_DATA = {"results": "full results", "events": "complete events"}


class BalanceRow(NamedTuple):
    topic: str
    base: str
    cand: str
    matched: bool | None


def balance_rows(figures: ComparisonFigures, arm: Candidate) -> list[BalanceRow]:
    """The table of checks on one candidate's arm and the baseline's."""
    if figures.format_1:
        return [BalanceRow(*row) for row in figures.format_1.balance_checks]
    rows = [row_of(check) for check in arm.balance_checks]
    both = figures.baseline_sample, arm.sample
    if any(sample.pools for sample in both):
        base, cand = (count(len(sample.pools) or 1, "request") for sample in both)
        is_testable = any(sum(pool.episodes >= FEWEST_TO_TEST for pool in s.pools) > 1 for s in both)
        agree = "requests_disagree" not in arm.warnings if is_testable else None
        rows.append(BalanceRow("Pooled requests agree", base, cand, agree))
    return rows


def row_of(check: BalanceCheck) -> BalanceRow:
    label, describe = _TOPICS[check.topic]
    # The names that differ come first, since a long list is cut short.
    first = dict.fromkeys(check.unlike)
    base, cand = (
        describe({name: facts[name] for name in first | facts if name in facts}) for facts in (check.base, check.cand)
    )
    return BalanceRow(label.format(check.name), base or "not in the files", cand or "not in the files", check.matched)


def _seats_per_game(facts: Facts) -> str:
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


_TOPICS: dict[BalanceTopic, tuple[str, Callable[[Facts], str]]] = {
    "opponents": ("Opponents (seats per game)", _seats_per_game),
    "sides": ("Other imposters, with the subject as {}", _seats_per_game),
    "game": ("Game", _shares),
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
    return [_confound(item) for item in arm.balance_checks if item.topic in CONFOUNDING and item.matched is False]


def _confound(check: BalanceCheck) -> str:
    gaps = _gaps(check)
    if check.topic == "opponents":
        return f"opponents ({gaps or 'the same policies, in other rosters'})"
    if check.topic == "sides":
        return f"{'the imposters that it faced' if check.name == 'crew' else 'its partner as imposter'} ({gaps})"
    row = row_of(check)
    return f"{uncapitalised(row.topic)} ({row.base} against {row.cand})"


def _gaps(check: BalanceCheck) -> str:
    """How the policies that differ most do so."""
    base, cand = check.base, check.cand
    gaps = [
        f"only the {arm} met {listing(alone, most=3)}"
        for arm, other in (("baseline", cand), ("candidate", base))
        if (alone := [name for name in check.unlike if name not in other])
    ]
    in_both = [name for name in check.unlike if name in base and name in cand]
    return "; ".join(gaps + [f"{n}'s seats per game went from {base[n]:.2g} to {cand[n]:.2g}" for n in in_both[:2]])
