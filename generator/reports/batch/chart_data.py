"""The rows for each chart in charts.py. A function here has its chart's name."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from generator.measures.figures import MetricInfo, Scope
from generator.model.episode import ROLES
from generator.model.timeline import GameMap
from generator.rendering import numbers
from generator.rendering.chart_data import Drawing, drawing, table
from generator.rendering.floor_plan import floor_plan
from generator.reports.batch.par import Par
from generator.reports.batch.schema import BatchFigures, Finding, Matchup
from generator.stats.estimates import wilson
from generator.stats.types import FEWEST_TO_TEST, Estimate
from generator.text import count, percent

_SIGNS = {"good": "✓", "bad": "✗"}


def _tip(name: str, info: MetricInfo, estimate: Estimate) -> str:
    counts = f"{estimate.total:,.0f} of {estimate.over:,.0f}, in " if info.rate else ""
    interval = f" ({numbers.interval(info, estimate.ci)})" if estimate.ci else ""
    return f"{name}: {numbers.value(info, estimate.value)}{interval}; {counts}{count(estimate.episodes, 'game')}"


def among_policies(figures: BatchFigures, finding: Finding, estimates: Mapping[str, Estimate]) -> Drawing:
    """`estimates` holds the finding's metric for each policy, in the order of the rows."""
    info, rows = figures.metrics[finding.metric], []
    for label, estimate in estimates.items():
        tone = (finding.tone or "neither") if label == finding.policy else ""
        value = estimate.value or 0
        ends = (float(f"{numbers.in_shown_unit(info, end):.4g}") for end in (value, *(estimate.ci or [value] * 2)))
        rows.append((label, *ends, tone, _tip(label, info, estimate)))
    field = []
    if finding.role != "all":
        tip = _tip("The field", info, figures.field[finding.role].metrics[finding.metric])
        field.append((numbers.in_shown_unit(info, finding.field), tip))
    params = {"own": [finding.policy], "is_rate": info.rate}
    return drawing(
        "among_policies", params, rows=table("name value low high tone tip", rows), field=table("value tip", field)
    )


def rooms(game_map: GameMap | None, figures: Sequence[tuple[str, float, str, str]]) -> Drawing:
    """Each of the figures is a room's name, its value, its label and its tooltip."""
    index, plan = floor_plan(game_map, [room for room, *_ in figures])
    rows = [(index[room], round(value, 4), label, f"{room}: {tip}") for room, value, label, tip in figures if value]
    plan["tables"]["rows"] = table("room value label tip", rows)
    return plan | {"name": "rooms", "minWidth": 0}


def win_rates(figures: BatchFigures, labels: Sequence[str]) -> Drawing:
    """These policies' win rates in each role."""
    rows = []
    for label in labels:
        for role in ROLES:
            wins = figures.policies[label].role(role).metrics["win_rate"]
            if wins.value is not None and wins.ci:
                interval = numbers.interval(figures.metrics["win_rate"], wins.ci)
                tip = f"{label} as {role}: won {wins.total:.0f} of {wins.over:.0f}, {percent(wins.value)} ({interval})"
                rows.append((label, role, *(round(x, 3) for x in (wins.value, *wins.ci)), tip))
    return drawing("win_rates", {"own": figures.topic.versions}, rows=table("name role value low high tip", rows))


def ratings(figures: BatchFigures, labels: Sequence[str]) -> Drawing:
    """These policies' ratings in each role."""
    rows = []
    for label in labels:
        for role in ROLES:
            if rating := figures.policies[label].role(role).rating:
                low, high = rating.ci
                tip = f"{label} as {role}: {rating.value:+.2f} ({low:+.2f} to {high:+.2f})"
                rows.append((label, role, rating.value, low, high, tip))
    return drawing("ratings", {"own": figures.topic.versions}, rows=table("name role value low high tip", rows))


def head_to_head(figures: BatchFigures, policies: Sequence[str]) -> dict[tuple[str, str, Scope], list[Matchup]]:
    """The matchups of these policies, by policy, opponent and the policy's role, with `all` for both roles."""
    cells: dict[tuple[str, str, Scope], list[Matchup]] = defaultdict(list)
    wanted = set(policies)
    for matchup in figures.matchups:
        if matchup.policy in wanted and matchup.policy != matchup.opponent:
            cells[matchup.policy, matchup.opponent, matchup.role].append(matchup)
            cells[matchup.policy, matchup.opponent, "all"].append(matchup)
    return cells


def wins_in(matchups: Sequence[Matchup]) -> Estimate:
    """The share of these matchups' games that the policy won."""
    wins, games = sum(matchup.wins for matchup in matchups), sum(matchup.games for matchup in matchups)
    return Estimate(wins / games, wilson(wins / games, games), wins, games, games) if games else Estimate(None, None)


def matchups(figures: BatchFigures, labels: Sequence[str], par: Par) -> Drawing:
    """A cell for each pair of these policies that met: one for each role, and one for both."""
    rows, shown = [], set(labels)
    for (policy, opponent, role), played in head_to_head(figures, labels).items():
        if opponent in shown:
            wins = wins_in(played)
            tone = par.tone(policy, role, wins, {matchup.role: matchup.games for matchup in played})
            rate, interval = percent(wins.value or 0), numbers.interval(figures.metrics["win_rate"], wins.ci)
            who = policy if role == "all" else f"{policy} as {role}"
            tip = f"{who} won {wins.total} of {count(wins.over, 'game')} against {opponent} ({interval})"
            shade = "few" if wins.over < FEWEST_TO_TEST else tone
            rows.append((policy, opponent, role, _SIGNS.get(tone, "") + rate, shade, tip))
    params = {"own": figures.topic.versions, "order": labels}
    chart = drawing("matchups", params, rows=table("name opponent side label tone tip", rows))
    return chart | {"minWidth": 150 + 38 * len(labels)}
