"""Each policy's figures by role."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial

from msgspec.structs import replace

from generator.measures.columns import Column
from generator.measures.declaration import BOTH, Metric
from generator.measures.field import NO_SEATS, Field
from generator.measures.figures import Scope
from generator.measures.ratings import ratings
from generator.model.episode import ROLES, policy_name
from generator.model.timeline import Role
from generator.reports.batch.findings import UNNAMED_GAME, BatchPart
from generator.reports.batch.schema import PolicyFigures, RoleFigures
from generator.stats import estimates
from generator.stats.estimates import Fit, Indexes
from generator.stats.types import FEWEST_TO_TEST, UNKNOWN


def role_figures(columns: Mapping[str, Column], role: Scope, chosen: Indexes) -> RoleFigures:
    """The metrics of a role over the chosen seats."""
    return _figures(columns, role, len(chosen), lambda column: column.fit(chosen))


def field_figures(part: BatchPart) -> dict[Role, RoleFigures]:
    """The metrics of each role over the field, which is smaller for the metrics that a side shares."""
    field = part.field
    return {role: _figures(part.columns, role, len(field.seats(role)), partial(field.fit, role=role)) for role in ROLES}


def _figures(
    columns: Mapping[str, Column], role: Scope, seats: int, fit: Callable[[Column], Fit | None]
) -> RoleFigures:
    metrics = {key: estimates.estimate(fit(column)) for key, column in columns.items() if _applies(column.metric, role)}
    wins = metrics["win_rate"]
    return RoleFigures(seats, int(wins.total) if wins.over or not seats else None, metrics)


def _applies(metric: Metric, role: Scope) -> bool:
    """The role `all` has the plain metrics that both roles have."""
    return role in metric.roles or (role == "all" and metric.roles == BOTH and metric.family in ("core", "shown"))


def policy_figures(part: BatchPart, labels: Sequence[str]) -> dict[str, PolicyFigures]:
    """The figures of each of these policies, whether or not it played in a clean episode."""
    seats, columns = part.seats, part.columns
    tables, seatings = seats.tables, seats.tables.seatings
    broken = [number for number, row in enumerate(tables.episodes) if row.cause and tables.ran(number)]
    broken = [number for number in broken if part.game in (None, tables.episodes[number].game or UNNAMED_GAME)]
    broken_games = Counter(label for number in broken for label in set(seatings[number]))
    failures = Counter(label for n in broken for label in {seatings[n][slot] for slot in tables.at_fault[n]})
    only_rewards = all(row.results_from == "rewards" for row in tables.episodes if not row.cause)
    rated, field_of = {} if part.game else ratings(seats), cache(partial(Field, seats, among=part.among))

    def in_role(label: str, role: Role, own: Indexes) -> RoleFigures:
        figures = replace(role_figures(columns, role, own[seats.playing(role)[own]]), rating=rated.get((label, role)))
        if figures.metrics["win_rate"].episodes < FEWEST_TO_TEST:
            return figures
        field_wins = field_of(policy_name(label)).fit(columns["win_rate"], role)
        return replace(figures, field_wins=estimates.estimate(field_wins))

    figures = {}
    for label in labels:
        own = seats.by_policy.get(label, NO_SEATS)
        own = own[part.among[own]]
        ops = estimates.estimate(estimates.share(failures[label], broken_games[label] + len(seats.games(own))))
        if only_rewards and not failures[label]:
            ops = UNKNOWN  # rewards seldom say whose seat broke a game
        by_role = in_role(label, "crew", own), in_role(label, "imposter", own), role_figures(columns, "all", own)
        figures[label] = PolicyFigures(failures[label], ops, *by_role)
    return figures
