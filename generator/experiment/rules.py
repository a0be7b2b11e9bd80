"""What an experiment is judged by: its primary metrics, guards and mechanism checks, and its size."""

from collections.abc import Iterator, Mapping, Sequence
from typing import cast

from msgspec import Struct
from msgspec.structs import asdict, replace

from generator.errors import CrewriftError
from generator.experiment.plans.names import resolve_metric
from generator.experiment.plans.schema import Bounds, Plan
from generator.experiment.results import Bound, Check, CheckKind, MetricRole
from generator.measures.figures import MetricInfo, Scope

_BOUNDS_AGAINST_HARM: dict[str | None, tuple[Bound, ...]] = {
    "higher": ("at_least", "max_drop", "moves_up"),
    "lower": ("at_most", "max_rise", "max_ratio", "moves_down"),
    None: (),
}
"""By a metric's better side, the bounds that limit a move to the other side."""


class Rule(Struct, frozen=True):
    """One thing that is asked of one metric, in one role or in all of its roles."""

    kind: CheckKind
    metric: str
    roles: tuple[Scope, ...]
    bound: Bound = "improves"
    limit: float | None = None

    @property
    def metric_roles(self) -> list[MetricRole]:
        return [(self.metric, role) for role in self.roles]


class Rules(Struct, frozen=True):
    metrics: Mapping[str, MetricInfo]
    """Every metric that is compared, whether a rule names it or not."""
    primaries: list[Rule]
    others: list[Rule] = []
    """The guards, then the mechanism checks."""
    planned: int | None = None
    """Episodes per arm. In a staged run, that is the first look and the step between looks."""
    up_to: int | None = None
    definitions: Mapping[str, str] = {}
    """For each of the user's own metrics, a text that changes whenever its values could."""

    def named(self, kind: CheckKind | None = None) -> list[MetricRole]:
        """The metrics and roles that rules of this kind name, or that any rule does, each once."""
        rules = (rule for rule in (*self.primaries, *self.others) if kind in (None, rule.kind))
        return list(dict.fromkeys(each for rule in rules for each in rule.metric_roles))

    def guards_against_harm(self, metric: str, role: Scope) -> list[Rule]:
        """The guards that bound this metric's worse side. Only such a guard replaces its default test."""
        bounds = _BOUNDS_AGAINST_HARM[self.metrics[metric].better]
        return [r for r in self.others if r.kind == "guard" and (metric, role) in r.metric_roles and r.bound in bounds]

    def sign(self, metric: str) -> int:
        """-1 where lower is better, and otherwise 1."""
        return -1 if self.metrics[metric].better == "lower" else 1

    def name_of(self, rule: Rule) -> str:
        """The rule's metric as a plan names it, with a role only if it has several and the rule is about one."""
        return rule.metric if rule.roles == self.metrics[rule.metric].roles else f"{rule.metric}:{rule.roles[0]}"


def guard_name(check: Check) -> str:
    """Such as `ejected_rate:imposter max_rise 0.15`."""
    return f"{check.metric}:{check.role} {check.bound}" + ("" if check.limit is None else f" {check.limit:.12g}")


def primary_names(targets: Sequence[str], plan: Plan | None) -> list[str]:
    """The plan's primary metrics and then the targets, as they were written."""
    return list(dict.fromkeys([*(plan.primary if plan else ()), *targets]))


def read_rules(
    targets: Sequence[str],
    plan: Plan | None,
    metrics: Mapping[str, MetricInfo],
    planned: int | None = None,
    definitions: Mapping[str, str] | None = None,
) -> Rules:
    """The rules that `--target`, `--planned` and a plan give together. Of two sizes, the larger counts.

    Raises CrewriftError for a name that is no metric, and for a primary metric that has no better side.
    """
    metrics = dict(metrics)
    primaries = list(dict.fromkeys([_primary(name, metrics) for name in primary_names(targets, plan)]))
    for rule in primaries:
        if metrics[rule.metric].better is None:
            raise CrewriftError(
                f"{rule.metric} has no better side, so it cannot be a target as it is. Say which way it should move, "
                f"as in `--target {rule.metric}:lower`, or give it a direction in a plan."
            )
    if plan is None:
        return Rules(metrics, primaries, planned=planned, definitions=definitions or {})
    others = [*_bounded("guard", plan.guards, metrics), *_bounded("mechanism", plan.mechanism, metrics)]
    planned = max(planned or 0, plan.episodes or 0) or None
    return Rules(metrics, primaries, others, planned, plan.up_to, definitions or {})


def _primary(name: str, metrics: dict[str, MetricInfo]) -> Rule:
    """A target may end in `:higher` or `:lower`. That gives a better side, in `metrics`, to a metric that has none."""
    start, _, direction = name.rpartition(":")
    if direction not in ("higher", "lower"):
        return Rule("primary", *resolve_metric(name, metrics))
    metric, roles = resolve_metric(start, metrics)
    if metrics[metric].better not in (None, direction):
        raise CrewriftError(f"{metric} is better when it is {metrics[metric].better}, so leave out `:{direction}`.")
    metrics[metric] = replace(metrics[metric], better=direction)
    return Rule("primary", metric, roles)


def _bounded(kind: CheckKind, named: Mapping[str, Bounds], metrics: Mapping[str, MetricInfo]) -> Iterator[Rule]:
    for name, bounds in named.items():
        metric, roles = resolve_metric(name, metrics)
        for bound, limit in asdict(bounds).items():
            if bound == "moves" and limit:
                yield Rule(kind, metric, roles, "moves_up" if limit == "up" else "moves_down")
            elif limit is not None:
                yield Rule(kind, metric, roles, cast("Bound", bound), limit)
