"""An archive's part in a judgement, kept in memory so that thousands of runs are quick.

`tests/experiment/test_benchmarks.py` checks that it decides as the command line does.
"""

from collections.abc import Sequence
from pathlib import Path

from generator.archive.plans.reading import parse_plan
from generator.experiment.arms import Arm
from generator.experiment.judging import JudgedRun, judge
from generator.experiment.looks import SeenRun
from generator.experiment.memory import Memory
from generator.experiment.rules import read_rules
from generator.model.episode import Episode
from generator.reports.comparison.answering import metrics_of
from generator.reports.evidence import Evidence


class Archive:
    def __init__(self) -> None:
        self._runs: dict[str, list[SeenRun]] = {}

    def ab(self, arms: Sequence[Sequence[Episode]], policies: Sequence[str], plan: str, name: str = "run") -> JudgedRun:
        """What `ab --plan PLAN --name NAME --replace` makes of these arms."""
        evidence, memory = Evidence.of(arms), Memory(self._runs, name)
        rules = read_rules((), parse_plan(plan, Path("plan.yml"), {}), metrics_of(evidence))
        compared = [Arm(evidence.seats, evidence.columns, number, [policy]) for number, policy in enumerate(policies)]
        judged = judge(compared, rules, memory)
        self._runs[name] = memory.to_store()
        return judged
