"""Each metric's change and verdict, and the run's decision."""

from collections.abc import Mapping
from dataclasses import dataclass

from msgspec.structs import replace

from generator.errors import CrewriftError
from generator.measures.figures import MetricInfo, Scope
from generator.measures.metrics import OPS, OPS_KEY
from generator.reports.comparison.arms import Run
from generator.reports.comparison.matching import Match, match_arms
from generator.reports.comparison.schema import Decision, Delta
from generator.stats import comparisons
from generator.stats import estimates as stats

POWER = 2.8
"""Standard errors: a true change of this size is found about four times in five."""


@dataclass(frozen=True)
class Target:
    metric: str
    roles: tuple[Scope, ...]


@dataclass(frozen=True)
class Judgement:
    decision: Decision
    deltas: list[Delta]
    deciding: list[Delta]
    """The target's and the core metrics'."""
    metrics: dict[str, MetricInfo]
    target: Target | None
    match: Match
    interim: bool


def parse_target(text: str, metrics: Mapping[str, MetricInfo]) -> Target:
    key, _, role = (text, "", "") if text in metrics else text.rpartition(":")
    if key not in metrics:
        raise CrewriftError(f"There is no metric for --target {text}. The metrics are {', '.join(metrics)}.")
    roles = tuple(scope for scope in metrics[key].roles if role in ("", scope))
    if not roles:
        raise CrewriftError(f"--target {text}: {key} applies to {' and '.join(metrics[key].roles)}, not to {role}.")
    return Target(key, roles)


def judge(run: Run, target_text: str | None) -> Judgement:
    metrics = {
        key: column.metric.info
        for key, column in run.columns.items()
        if column.metric.better and column.metric.family != "behaviour"
    } | {OPS_KEY: OPS}
    target = parse_target(target_text, metrics) if target_text else None
    match = match_arms(run)
    interim = any(arm.interim for arm in run.arms)

    deltas = []
    for key, info in metrics.items():
        for role in info.roles:
            aimed = target is not None and key == target.metric and role in target.roles
            delta = _delta(run, key, role, aimed)
            if aimed or info.family == "core" or delta.n_base or delta.n_cand:
                deltas.append(delta)

    def family(delta: Delta) -> str:
        return "target" if delta.target else metrics[delta.metric].family

    for name in () if match.confounds else ("target", "core", "exploratory"):
        tested = [index for index, delta in enumerate(deltas) if family(delta) == name and delta.ci]
        for index, p in zip(tested, comparisons.holm([deltas[index].p_raw or 0.0 for index in tested]), strict=True):
            alpha = comparisons.STRICT_ALPHA if interim else comparisons.ALPHA
            deltas[index] = _with_verdict(deltas[index], p, alpha, metrics[deltas[index].metric], name != "exploratory")

    deciding = [delta for delta in deltas if family(delta) in ("target", "core")]
    hoped = [d for d in deciding if (d.target if target else d.metric != OPS_KEY)]
    decision = "confounded" if match.confounds else _decide(hoped, deciding)
    return Judgement(decision, deltas, deciding, metrics, target, match, interim)


def _delta(run: Run, metric: str, role: Scope, target: bool) -> Delta:
    fits = run.fit(run.base, metric, role), run.fit(run.cand, metric, role)
    base, cand = map(stats.estimate, fits)
    delta = Delta(
        metric,
        role,
        base.value,
        cand.value,
        base.episodes,
        cand.episodes,
        None,
        None,
        None,
        None,
        "n/a",
        (base, cand),
        target,
    )
    gap = comparisons.difference(*fits, paired=bool(run.shared) and metric != OPS_KEY)
    if gap is None or delta.change is None:
        return delta
    delta = replace(delta, ci=gap.ci, p_raw=gap.p, effect=delta.change / gap.sd if gap.sd else None, sd=gap.sd)
    if not gap.se:
        return delta
    detectable = POWER * gap.se
    smaller = stats.round_down(0.6 * detectable)
    episodes = 2 / sum(1 / max(len(arm.games), 1) for arm in run.arms) * (detectable / smaller) ** 2
    return replace(delta, detectable=detectable, smaller=smaller, episodes_for_smaller=int(float(f"{episodes:.2g}")))


def _with_verdict(delta: Delta, p: float, alpha: float, info: MetricInfo, guarded: bool) -> Delta:
    assert delta.ci is not None
    assert delta.p_raw is not None
    good = (sum(delta.ci) > 0) == (info.better == "higher")
    if p < alpha:
        return replace(delta, p=p, verdict="improved" if good else "regressed")
    return replace(delta, p=p, verdict="noise", watch=guarded and not good and delta.p_raw < comparisons.ALPHA)


def _decide(hoped: list[Delta], deciding: list[Delta]) -> Decision:
    regressed = any(delta.verdict == "regressed" for delta in deciding)
    if any(delta.verdict == "improved" for delta in hoped):
        return "mixed" if regressed else "better"
    if regressed:
        return "worse"
    return "noise" if any(delta.verdict == "noise" for delta in hoped) else "insufficient"
