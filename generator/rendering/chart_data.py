"""The rows for each chart in charts.py. A function here has its chart's name."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from generator.measures.figures import (
    FEWEST_TO_TEST,
    AbFigures,
    BatchFigures,
    MetricInfo,
    Scope,
    Spread,
    Tally,
)
from generator.model.episode import ROLES
from generator.rendering import numbers as phrases
from generator.stats.estimates import wilson
from generator.text import count, day, percent, printable, whole

if TYPE_CHECKING:
    from generator.archive.history import Appearance

Drawing = dict[str, Any]
MOST_POLICIES = 24
"""In one chart. The tables have them all."""


def table(columns: str, rows: Iterable[Sequence[object]]) -> list[Sequence[object]]:
    """The column names, then the rows: far smaller than an object a row."""
    return [columns.split(), *rows]


def drawing(name: str, params: Mapping[str, object] | None = None, **tables: list[Sequence[object]]) -> Drawing:
    return {"name": name, "params": params or {}, "tables": tables}


def ranked(figures: BatchFigures) -> list[str]:
    """Policies by their overall win rate."""
    return sorted(figures.policies, key=lambda label: -(figures.policies[label].both.metrics["win_rate"].value or 0))


def _shown(figures: BatchFigures) -> tuple[list[str], list[str]]:
    own = [version.policy for version in figures.versions]
    busiest = sorted(figures.policies, key=lambda label: (label not in own, -figures.policies[label].both.seats))
    return [label for label in ranked(figures) if label in busiest[:MOST_POLICIES]], own


def tally_interval(tally: Tally) -> tuple[float, float]:
    """Games are the trials: seats on one side of one game win together."""
    return wilson(tally.wins / tally.seats, tally.games)


def tally_text(tally: Tally) -> str:
    return percent_range(tally_interval(tally))


def percent_range(ci: tuple[float, float]) -> str:
    return "–".join(map(percent, ci)).replace("%", "", 1)


def win_rates(figures: BatchFigures) -> Drawing:
    labels, own = _shown(figures)
    rows = []
    for label in labels:
        for role in ROLES:
            wins = figures.policies[label].role(role).metrics["win_rate"]
            if wins.value is not None and wins.ci:
                interval = phrases.interval(figures.metrics["win_rate"], wins.ci)
                tip = f"{label} as {role}: won {wins.total:.0f} of {wins.over:.0f}, {percent(wins.value)} ({interval})"
                rows.append((label, role, *(round(x, 3) for x in (wins.value, *wins.ci)), tip))
    return drawing("win_rates", {"own": own}, rows=table("name role value low high tip", rows))


def ratings(figures: BatchFigures) -> Drawing:
    labels, own = _shown(figures)
    rows = [
        (label, role, r.value, *r.ci, f"{label} as {role}: {r.value:+.2f} ({r.ci[0]:+.2f} to {r.ci[1]:+.2f})")
        for label in labels
        for role in ROLES
        if (r := figures.policies[label].role(role).rating)
    ]
    return drawing("ratings", {"own": own}, rows=table("name role value low high tip", rows))


def matchup_tallies(figures: BatchFigures) -> dict[tuple[str, str, str], Tally]:
    """By policy, opponent and the policy's role, which may be `both`."""
    tallies: dict[tuple[str, str, str], Tally] = {}
    for m in figures.matchups:
        for side in (m.role, "both") if m.policy != m.opponent else ():
            key = m.policy, m.opponent, side
            tallies[key] = tallies.get(key, Tally()) + Tally(m.wins, m.games, m.games)
    return tallies


def matchups(figures: BatchFigures) -> Drawing:
    labels, own = _shown(figures)
    rows = []
    for (policy, opponent, side), t in matchup_tallies(figures).items():
        if policy in labels and opponent in labels:
            rate, role = t.wins / t.games, "" if side == "both" else f" as {side}"
            tip = f"{policy}{role} won {t.wins} of {count(t.games, 'game')} against {opponent} ({tally_text(t)})"
            rows.append((policy, opponent, side, round(rate, 3), percent(rate), int(t.games < FEWEST_TO_TEST), tip))
    result = drawing(
        "matchups", {"own": own, "order": labels}, rows=table("name opponent side value label thin tip", rows)
    )
    return result | {"minWidth": 150 + 38 * len(labels)}


def histogram(series: Sequence[tuple[str, str, Spread]]) -> Drawing:
    """Each series is a name, the name of a theme colour, and a spread."""
    rows = []
    for name, color, spread in series:
        for index, seats in enumerate(spread.counts):
            start, end = (whole(spread.first + edge * spread.width) for edge in (index, index + 1))
            place = f"at {start}" if spread.width == 1 else f"from {start} to under {end}"
            tip = f"{name}: {seats} of {spread.seats} seats {place}"
            rows.append((start, name, f"var(--{color})", round(seats / spread.seats, 3), tip))
    return drawing("histogram", rows=table("bin series color share tip", rows))


def changes(figures: AbFigures, role: Scope) -> Drawing:
    rows, own = [], []
    for delta in figures.deltas:
        if delta.role == role and delta.ci and delta.change is not None:
            info: MetricInfo = figures.metrics[delta.metric]
            # A metric that never varied has no deviation to be measured in; its interval gives the scale.
            scale = (delta.sd or 4 * max(map(abs, delta.ci)) or 1) * (-1 if info.better == "lower" else 1)
            tip = f"{info.label}: {phrases.change(info, delta.change)} ({phrases.change_interval(info, delta.ci)})"
            rows.append(
                (printable(info.label), *(round(x / scale, 3) for x in (delta.change, *delta.ci)), delta.verdict, tip)
            )
            own += [info.label] * delta.target
    return drawing("changes", {"own": own}, rows=table("name value low high verdict tip", rows))


def history(appearances: Sequence["Appearance"], role: int) -> Drawing:
    rows = []
    for item in appearances:
        new, field, when = item.new[role], item.field[role], item.report.card.last
        if new.seats and when is not None:
            others = round(field.wins / field.seats, 3) if field.seats else None
            tip = f"{item.version}, {day(when)}: won {new.wins} of {new.seats}; the field {field.wins} of {field.seats}"
            low, high = tally_interval(new)
            rows.append(
                (when * 1000, item.version, round(new.wins / new.seats, 3), round(low, 3), round(high, 3), others, tip)
            )
    return drawing("history", rows=table("time version value low high field tip", rows))
