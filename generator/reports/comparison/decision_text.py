"""An A/B decision in words."""

from generator.rendering import numbers as phrases
from generator.reports.comparison.arms import Run
from generator.reports.comparison.schema import Delta
from generator.reports.comparison.verdicts import Judgement
from generator.stats.types import FEWEST_TO_TEST
from generator.text import listing


def decision_sentence(run: Run, judged: Judgement) -> str:
    base, cand = run.base.policy, run.cand.policy
    opening = cand
    if base == cand:
        base, cand, opening = "the first", f"the second run of {cand}", f"The second run of {cand}"
    deciding = sorted(judged.deciding, key=lambda delta: (not delta.target, delta.p or 0))

    def name(delta: Delta) -> str:
        return phrases.name(judged.metrics[delta.metric], delta.role)

    def move(delta: Delta) -> str:
        info = judged.metrics[delta.metric]
        return f"from {phrases.value(info, delta.base)} to {phrases.value(info, delta.cand)}"

    def moved(verdict: str) -> str:
        moves = [f"{name(d)} {verdict} {move(d)}" for d in deciding if d.verdict == verdict]
        return listing(moves if len(moves) <= 3 else [*moves[:2], f"so did {len(moves) - 2} more metrics"])

    def within(delta: Delta) -> str:
        info = judged.metrics[delta.metric]
        interval = f"95% interval {phrases.change_interval(info, delta.ci)}{' points' if info.rate else ''}"
        reach = f"; this run could detect about {phrases.size(info, delta.detectable)}" if delta.detectable else ""
        return f"{name(delta)} went {move(delta)} ({interval}{reach})"

    match judged.decision:
        case "confounded":
            differences = listing(judged.match.confounds, most=3)
            return f"{opening} cannot be compared with {base}: the arms differ in {differences}."
        case "insufficient":
            aimed = [d for d in deciding if d.target]
            if aimed and run.base.clean and run.cand.clean and _never_measured(run, aimed[0].metric):
                return (
                    f"{opening} cannot be judged against {base} on {listing([name(d) for d in aimed])}: no episode "
                    "has a value for it. The glossary says what each metric needs."
                )
            aim = listing([f"{name(d)} ({d.n_base} and {d.n_cand})" for d in aimed]) or "any play metric"
            need = f"a test needs {FEWEST_TO_TEST} in each arm"
            return f"There are too few episodes to judge {cand} against {base} on {aim}: {need}."
        case "better":
            return f"{opening} beats {base}: {moved('improved')}. No core metric got worse beyond noise."
        case "mixed":
            return f"{opening} gains and loses against {base}: {moved('improved')}, but {moved('regressed')}."
        case "worse":
            return f"{opening} falls short of {base}: {moved('regressed')}."
    moves = [within(d) for d in deciding if d.ci and (d.target if judged.target else d.metric == "win_rate")]
    aim = " on the target" if judged.target else ""
    return f"{opening} is within noise of {base}{aim}{': ' if moves else ''}{listing(moves)}."


def _never_measured(run: Run, metric: str) -> bool:
    """More episodes of the same kind would not help: they lack the events, the column or the metrics.json."""
    return metric in run.columns and run.columns[metric].empty
