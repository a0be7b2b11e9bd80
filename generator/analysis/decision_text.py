"""An A/B decision in words."""

from generator.analysis import phrases
from generator.analysis.arms import Run
from generator.analysis.figures import FEWEST_TO_TEST, Delta
from generator.analysis.verdicts import Judgement
from generator.text import listing


def decision_sentence(run: Run, judged: Judgement) -> str:
    base, cand = run.base.policy, run.cand.policy
    if base == cand:
        base, cand = f"the first run of {base}", "the second run"
    deciding = [d for d in judged.deltas if d.target or judged.metrics[d.metric].family == "core"]
    deciding.sort(key=lambda delta: (not delta.target, delta.p or 0))

    def name(delta: Delta) -> str:
        return phrases.name(judged.metrics[delta.metric], delta.role)

    def move(delta: Delta) -> str:
        info = judged.metrics[delta.metric]
        return f"from {phrases.value(info, delta.base)} to {phrases.value(info, delta.cand)}"

    def moved(verdict: str) -> str:
        return listing([f"{name(d)} {verdict} {move(d)}" for d in deciding if d.verdict == verdict], most=2)

    match judged.decision:
        case "confounded":
            return (
                f"{cand} cannot be compared with {base}: the arms differ in {listing(judged.match.confounds, most=3)}."
            )
        case "insufficient":
            aim = listing([f"{name(d)} ({d.n_base} and {d.n_cand})" for d in deciding if d.target]) or "any play metric"
            need = f"a test needs {FEWEST_TO_TEST} in each arm"
            return f"There are too few episodes to judge {cand} against {base} on {aim}: {need}."
        case "better":
            return f"{cand} beats {base}: {moved('improved')}, and no core metric got worse beyond noise."
        case "mixed":
            return f"{cand} gains and loses against {base}: {moved('improved')}, but {moved('regressed')}."
        case "worse":
            return f"{cand} falls short of {base}: {moved('regressed')}."
    tested = [d for d in deciding if d.ci and (d.target if judged.target else d.metric == "win_rate")]
    moves = [
        f"{name(d)} went {move(d)} (change {phrases.change_interval(judged.metrics[d.metric], d.ci)}"
        + (
            f"; this run could detect about {phrases.size(judged.metrics[d.metric], d.detectable)})"
            if d.detectable
            else ")"
        )
        for d in tested
    ]
    aim = " on the target" if judged.target else ""
    return f"{cand} is within noise of {base}{aim}{': ' if moves else ''}{listing(moves)}."
