"""Tests of the subject against the field. Behaviours are one Holm family, and outcomes another."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from generator.measures.columns import Column
from generator.measures.field import Field
from generator.measures.figures import Family, Scope
from generator.measures.metrics import Metric
from generator.measures.seats import Seats
from generator.model.episode import ROLES
from generator.model.timeline import Role
from generator.reports.batch.schema import Finding, FindingKind, WinSum
from generator.stats import estimates
from generator.stats.comparisons import ALPHA, Difference, detectable, difference, holm
from generator.stats.types import FEWEST_TO_TEST

KINDS: dict[Family, FindingKind] = {"behaviour": "behaviour", "core": "outcome", "exploratory": "outcome"}
"""The families of metric that are tested, and the kind of finding that each gives."""


@dataclass(frozen=True)
class _Test:
    policy: str
    role: Scope
    metric: Metric
    value: float
    field: float
    gap: Difference

    @property
    def effect(self) -> float:
        """The size of the gap, in standard deviations between seats."""
        return abs(self.value - self.field) / self.gap.sd if self.gap.sd else math.inf


class FieldTests:
    """Every version of the subject, tested against the field on every metric that has a better side.

    The versions share their Holm families, so that a batch with many of them has no more false findings than any other.
    """

    def __init__(self, seats: Seats, columns: Mapping[str, Column], field: Field, versions: Sequence[str]) -> None:
        self._seats, self._columns, self._field = seats, columns, field
        self.win_sums: dict[str, WinSum] = {}
        """The versions whose wins could not be tested by role, but whose two win rates could be added up."""
        tests = [test for role in ROLES for test in self._tests_in_role(role, versions)]
        if len(seats.games(field.seats("crew", team=True))) < FEWEST_TO_TEST:
            tests += filter(None, map(self._test_win_sum, versions))
        self._families = {kind: [t for t in tests if KINDS[t.metric.family] == kind] for kind in KINDS.values()}

    def findings(self) -> list[Finding]:
        """The behaviours that differ and then the outcomes, each with the largest effect first."""
        findings = []
        for kind, tests in self._families.items():
            adjusted = zip(tests, holm([test.gap.p for test in tests]), strict=True)
            for test, p in sorted(adjusted, key=lambda pair: -pair[0].effect):
                # A small sample's shrunken centre can lie on the other side of the field from the figure shown.
                if p < ALPHA and (test.value - test.field) * test.gap.direction > 0:
                    key, good = test.metric.key, test.gap.direction == test.metric.sign
                    findings.append(
                        Finding(test.policy, test.role, key, kind, good, test.value, test.field, test.gap.ci, p)
                    )
        return findings

    def detectable(self, policy: str) -> dict[Role, dict[str, float]]:
        """By role and metric, the gap that would be found four times in five if it were its family's only one."""
        gaps: dict[Role, dict[str, float]] = {}
        for tests in self._families.values():
            for test in tests:
                if test.policy == policy and test.role != "all":
                    gap = detectable(test.gap.se, ALPHA / len(tests))
                    gaps.setdefault(test.role, {})[test.metric.key] = min(gap, 1.0) if test.metric.rate else gap
        return gaps

    def _tests_in_role(self, role: Role, versions: Sequence[str]) -> Iterator[_Test]:
        columns = [column for column in self._columns.values() if _is_tested(column.metric, role)]
        field_fits = [self._field.fit(column, role) for column in columns]
        for policy in versions:
            own = (self._seats.of([policy]) & self._seats.playing(role)).nonzero()[0]
            comparable = self._field.comparable_seats(policy, role)
            for column, field in zip(columns, field_fits, strict=True):
                fitted = column.fit(own)
                gap = difference(field, fitted, paired=True)
                if gap and len(comparable) < len(own):
                    gap = _confirmed(gap, difference(field, column.fit(comparable), paired=True))
                if fitted and field and gap:
                    yield _Test(policy, role, column.metric, fitted.value, field.value, gap)

    def _test_win_sum(self, policy: str) -> _Test | None:
        """Test whether a policy's two win rates add up to 100%.

        An average policy does not change how often the crew wins, whichever side it is on. So in games with a winner,
        it wins as crew just as often as it loses as imposter.
        """
        seats = self._seats
        crew, imposter = (self._field.comparable_seats(policy, role) for role in ROLES)
        decided = seats["won"] + seats["lost"]
        wins = estimates.fit(seats.episode[crew], seats["won"][crew], decided[crew], rate=True)
        losses = estimates.fit(seats.episode[imposter], seats["lost"][imposter], decided[imposter], rate=True)
        if not (wins and losses and (gap := difference(losses, wins))):
            return None
        total = 1 + wins.value - losses.value
        left_out = len(seats.games(seats.by_policy[policy])) - wins.n - losses.n
        self.win_sums[policy] = WinSum(total, (1 + gap.ci[0], 1 + gap.ci[1]), left_out)
        return _Test(policy, "all", self._columns["win_rate"].metric, total, 1.0, gap)


def _is_tested(metric: Metric, role: Role) -> bool:
    return role in metric.roles and metric.better is not None and metric.family in KINDS


def _confirmed(gap: Difference, comparable: Difference | None) -> Difference | None:
    """A gap over all of a policy's seats, made no surer than it is over those that did not play against the policy.

    Its play in one role moves its results in the other, in games where it sat on both sides.
    """
    if comparable is None:
        return None
    p = max(gap.p, comparable.p) if comparable.direction == gap.direction else 1.0
    return replace(gap, p=p, se=max(gap.se, comparable.se))
