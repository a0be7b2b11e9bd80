"""The rows for each of a batch's charts. A function here has its chart's name."""

from generator.measures.figures import Tally
from generator.model.episode import ROLES
from generator.rendering import numbers as phrases
from generator.rendering.chart_data import Drawing, drawing, table, tally_text
from generator.reports.batch.schema import BatchFigures
from generator.stats.types import FEWEST_TO_TEST
from generator.text import count, percent

MOST_POLICIES = 24
"""In one chart. The tables have them all."""


def ranked(figures: BatchFigures) -> list[str]:
    """Policies by their overall win rate."""
    return sorted(figures.policies, key=lambda label: -(figures.policies[label].both.metrics["win_rate"].value or 0))


def _shown(figures: BatchFigures) -> tuple[list[str], list[str]]:
    own = [version.policy for version in figures.versions]
    busiest = sorted(figures.policies, key=lambda label: (label not in own, -figures.policies[label].both.seats))
    return [label for label in ranked(figures) if label in busiest[:MOST_POLICIES]], own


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
