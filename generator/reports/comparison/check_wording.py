"""A comparison's changes and checks in words: the pieces from which its sentences are made."""

from collections import Counter, defaultdict

from generator.experiment.results import Candidate, Check, Delta, Gap, RosterChange
from generator.measures.figures import MetricInfo, Scope
from generator.rendering import numbers as say
from generator.reports.comparison.schema import ComparisonFigures
from generator.stats.types import FEWEST_TO_TEST
from generator.text import count, listing, number

_WHAT_EVENTS_SHOW = "votes, ejections and deaths"


def name(figures: ComparisonFigures, metric: str, role: Scope) -> str:
    """Such as `win rate as crew`. An earlier look may name a metric that this run no longer declares."""
    return say.name(figures.metrics[metric], role) if metric in figures.metrics else f"{metric}:{role}"


def moved(figures: ComparisonFigures, delta: Delta) -> str:
    """Such as `kills per game as imposter rose from 1.02 to 2.05`."""
    info = figures.metrics[delta.metric]
    return f"{say.name(info, delta.role)} {'rose' if (delta.change or 0) > 0 else 'fell'} {from_to(info, delta)}"


def roster_moved(figures: ComparisonFigures, roster: RosterChange) -> str:
    """Such as `win rate as crew fell from 60% to 10% against one roster (…)`."""
    info, values = figures.metrics[roster.metric], (estimate.value for estimate in roster.estimates)
    who = listing(list(dict.fromkeys(roster.opponents)), most=2)
    return f"{say.name(info, roster.role)} fell from {say.move(info, *values)} against one roster ({who})"


def change_in_words(figures: ComparisonFigures, delta: Delta) -> str:
    """Such as `win rate as crew went from 20% to 35% (95% interval of the change −4.6 to +33.1 points)`."""
    info = figures.metrics[delta.metric]
    details = [f"95% interval of the change {say.change_interval_with_unit(info, delta.ci)}"] if delta.ci else []
    if delta.detectable and not delta.moved:
        details.append(f"this run could detect {reach(info, delta)}")
    detail = f" ({'; '.join(details)})" if details else ""
    return f"{say.name(info, delta.role)} went {from_to(info, delta)}{detail}"


def reach(info: MetricInfo, delta: Delta) -> str:
    """The change that its test could detect. It follows "could detect"."""
    return "no gain, however large" if delta.out_of_reach else f"about {say.size(info, delta.detectable)}"


def is_unproven(delta: Delta) -> bool:
    """Whether its interval excludes 0, although it has no verdict at the level at which it was tested."""
    return not delta.moved and delta.ci is not None and delta.ci[0] * delta.ci[1] > 0


def from_to(info: MetricInfo, delta: Delta) -> str:
    """Such as `from 20% to 35%`: the arms' own figures, unless their mix of rosters makes those mislead."""
    if delta.balanced and delta.ci and delta.base is not None and delta.cand is not None:
        distortion = abs(delta.cand - delta.base - (delta.change or 0))
        if distortion > (delta.ci[1] - delta.ci[0]) / 4:  # about one standard error
            return f"from {say.move(info, *delta.balanced)} on the same mix of rosters"
    return f"from {say.move(info, delta.base, delta.cand)}"


def bound(info: MetricInfo, check: Check) -> str:
    """What a check asks for, such as `at least 60%`."""
    limit = check.limit
    level = "" if limit is None else say.limit(info, limit)
    step = level.replace("%", " points")
    return {
        "improves": f"a clear {'rise' if info.better == 'higher' else 'fall'}",
        "moves_up": "a clear rise",
        "moves_down": "a clear fall",
        "at_least": f"at least {level}",
        "at_most": f"at most {level}",
        "max_drop": f"a drop of at most {step}",
        "max_rise": f"a rise of at most {step}",
        "max_ratio": f"at most {limit or 0:.6g} times the baseline",
    }[check.bound]


def check_figure(info: MetricInfo, check: Check) -> str:
    """The figure that a check's bound is about."""
    if check.value is None:
        return "unknown" if not check.measured else "0 in both arms" if check.passed else "up from 0"
    if check.bound == "max_ratio":
        return f"{number(check.value)} times"
    return say.value(info, check.value) if check.bound in ("at_least", "at_most") else say.change(info, check.value)


def check_interval(info: MetricInfo, check: Check) -> str:
    """The 95% interval of that figure, or nothing."""
    if check.ci is None:
        return ""
    if check.bound == "max_ratio":
        return " to ".join(map(number, check.ci))
    return (
        say.interval(info, check.ci) if check.bound in ("at_least", "at_most") else say.change_interval(info, check.ci)
    )


def check_result(check: Check) -> str:
    """`passed` or `failed`, and `narrowly` where the interval reaches the other side of the bound."""
    if not check.measured:
        return "not measured"
    if check.firm:
        return "passed" if check.passed else "failed"
    return "not shown" if check.limit is None else "narrowly passed" if check.passed else "narrowly failed"


def check_against_bound(figures: ComparisonFigures, check: Check) -> str:
    """Such as `+20.0 points, where the plan asks for a rise of at most 15 points`."""
    info = figures.metrics[check.metric]
    return f"{check_figure(info, check)}, where the plan asks for {bound(info, check)}"


def unmet(figures: ComparisonFigures, check: Check) -> str:
    """Such as `time stalled as crew changed by −1.0 points, where the plan asks for a clear fall`."""
    verb = "is" if check.bound in ("at_least", "at_most", "max_ratio") or check.value is None else "changed by"
    return f"{name(figures, check.metric, check.role)} {verb} {check_against_bound(figures, check)}"


def failed_guard(figures: ComparisonFigures, check: Check) -> str:
    """Such as `the guard on ejected as imposter narrowly failed (+20.0 points, where …)`."""
    guard = f"the guard on {name(figures, check.metric, check.role)}"
    return f"{guard} {check_result(check)} ({check_against_bound(figures, check)})"


def to_settle(check: Check) -> str:
    """What would make a close check firm."""
    if check.episodes_to_settle:
        return f"about {check.episodes_to_settle:,} episodes per arm"
    if check.firm or not check.measured:
        return say.NONE
    if check.ci is None:
        return "more episodes"
    return "no sign of it so far" if check.limit is None else "too near the bound"


def gap_in_words(gap: Gap | None) -> tuple[str, str]:
    """Why a metric could not be measured, in words that follow its name, and what would put that right."""
    if gap is None:  # formats 1 and 2 do not say
        return "could not be measured", "get the episodes or the files that it needs"
    (base, of_base), (cand, of_cand), sources = gap.base, gap.cand, listing(gap.sources)
    if gap.cause == "zero":
        cure = "correct the name of its event or value, or declare it with may_be_zero: true if 0 is right"
        return "is 0 for all of the candidate's seats, as a misspelt or renamed event would be", cure
    if gap.cause == "source" and not (base or cand):
        return f"is unknown, since no episode has {sources} to give it a value", f"get {sources} for both arms"
    if gap.cause != "few":
        has = f"{base:,} of the baseline's {count(of_base, 'episode')} and {cand:,} of the candidate's {of_cand:,}"
        return f"needs {sources}, found for {has}", f"get {sources} for the rest of both arms"
    if of_base and of_cand and not (base or cand):
        return (
            "is unknown, since no episode has a value for it",
            "correct the metric, or play episodes that give it a value",
        )
    needs = f"needs {FEWEST_TO_TEST} episodes in each arm, and they have {base:,} and {cand:,}"
    return needs, "play more episodes that give it a value"


def unchecked(figures: ComparisonFigures, arm: Candidate) -> str:
    """Everything in which a harm could have gone unseen, with the reasons. Empty if there is nothing."""
    samples = figures.baseline_sample, arm.sample
    few_games = {role: (base, samples[1].by_role[role]) for role, base in samples[0].by_role.items()}
    few_games = {role: games for role, games in few_games.items() if min(games) < FEWEST_TO_TEST}
    parts = [
        f"its play as {role} ({f'only {base:,} and {cand:,} games' if base or cand else 'no games'})"
        for role, (base, cand) in few_games.items()
    ]
    by_lack: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for group in arm.unchecked:
        if group.role not in few_games:
            lacking = () if group.gap.cause == "few" else group.gap.sources
            by_lack[lacking] += [name(figures, metric, group.role) for metric in group.metrics]
    return "; ".join([*parts, *(_unchecked_for(lacking, names) for lacking, names in by_lack.items())])


def _unchecked_for(lacking: tuple[str, ...], names: list[str]) -> str:
    """The metrics that lack the same sources or, where they lack none, have too few episodes."""
    what = _WHAT_EVENTS_SHOW if lacking == ("events",) else listing([f"“{each}”" for each in names], most=4)
    why = f"for lack of {listing(lacking)}" if lacking else f"under {FEWEST_TO_TEST} episodes with a value"
    return f"{what} ({why})"


def roster_name(roster: RosterChange) -> str:
    """Its opponents, and the imposters or the settings where those tell it from another."""
    variant = f"; with {listing(roster.variant, most=3)}" if roster.variant else ""
    if roster.rotates:
        return f"Rotating, from {listing(roster.opponents, most=4)}{variant}"
    seats = [name if times == 1 else f"{name} ×{times}" for name, times in Counter(roster.opponents).items()]
    pinned = f"; as imposter, {listing(roster.imposters) or 'none of them'}" if roster.imposters is not None else ""
    return f"{listing(seats, most=8) or 'Itself alone'}{pinned}{variant}"
