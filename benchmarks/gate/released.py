"""Judges histories with release 0.2.0. That release's own Python runs this file, so `generator` is that release's.

It takes the folder of recorded games as its argument, and a history on each line of its input. It prints, for each, 1
if the gate ever opened and 0 if not. That release remembers nothing that `--replace` takes away.
"""

import json
import sys
from pathlib import Path

from generator.reports.comparison.analysis import judge, metrics_of
from generator.reports.comparison.arms import Arm
from generator.reports.comparison.rules import read_rules
from msgspec.structs import replace

from generator.archive.plans.reading import parse_plan
from generator.reports.evidence import Evidence
from generator.sources.loading import load


def opens(games, arms, policies, text):
    plan = parse_plan(text, Path("plan.yml"), {})
    played = [
        [replace(games[of], identity=id, id=id, policies=tuple(seats)) for id, of, seats, _ in arm] for arm in arms
    ]
    evidence = Evidence(played)
    compared = [Arm(evidence, number, policy, plan.episodes) for number, policy in enumerate(policies)]
    return judge(compared, read_rules((), plan, metrics_of(evidence))).winner is not None


if __name__ == "__main__":
    recorded = {
        episode.identity: episode for episode in load([Path(sys.argv[1])], False, None).episodes if not episode.cause
    }
    for line in sys.stdin:
        print(int(any(opens(recorded, *command[:3]) for command in json.loads(line))))
