"""What a comparison is judged by: the primary metrics, and a plan's guards and mechanism checks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import cast

from msgspec.structs import asdict

from generator.archive.plans.names import resolve_metric
from generator.archive.plans.schema import Bounds, Plan
from generator.errors import CrewriftError
from generator.measures.figures import MetricInfo, Scope
from generator.reports.comparison.schema import Bound, CheckKind, Subject


@dataclass(frozen=True)
class Rule:
    """One thing that is asked of one metric, in one role or in all of its roles."""

    kind: CheckKind
    metric: str
    roles: tuple[Scope, ...]
    bound: Bound = "improves"
    limit: float | None = None

    @property
    def subjects(self) -> list[Subject]:
        return [(self.metric, role) for role in self.roles]


@dataclass(frozen=True)
class Rules:
    primaries: list[Rule]
    others: list[Rule]
    """The guards, then the mechanism checks."""

    def subjects(self, kind: CheckKind) -> list[Subject]:
        """The metrics and roles that rules of this kind name, each once."""
        rules = (rule for rule in (*self.primaries, *self.others) if rule.kind == kind)
        return list(dict.fromkeys(subject for rule in rules for subject in rule.subjects))


def primary_names(targets: Sequence[str], plan: Plan | None) -> list[str]:
    """The plan's primary metrics and then the targets, as they were written."""
    return list(dict.fromkeys([*(plan.primary if plan else ()), *targets]))


def read_rules(targets: Sequence[str], plan: Plan | None, metrics: Mapping[str, MetricInfo]) -> Rules:
    """Raises CrewriftError for a name that is no metric, and for a primary metric that has no better side."""
    primaries = list(dict.fromkeys(Rule("primary", *resolve_metric(n, metrics)) for n in primary_names(targets, plan)))
    for rule in primaries:
        if metrics[rule.metric].better is None:
            raise CrewriftError(
                f"{rule.metric} has no better side, so it cannot be a target. Give it a direction in a plan, or name "
                "it there as a mechanism check."
            )
    if plan is None:
        return Rules(primaries, [])
    return Rules(primaries, [*_bounded("guard", plan.guards, metrics), *_bounded("mechanism", plan.mechanism, metrics)])


def _bounded(kind: CheckKind, named: Mapping[str, Bounds], metrics: Mapping[str, MetricInfo]) -> Iterator[Rule]:
    for name, bounds in named.items():
        metric, roles = resolve_metric(name, metrics)
        for bound, limit in asdict(bounds).items():
            if bound == "moves" and limit:
                yield Rule(kind, metric, roles, "moves_up" if limit == "up" else "moves_down")
            elif limit is not None:
                yield Rule(kind, metric, roles, cast("Bound", bound), limit)
