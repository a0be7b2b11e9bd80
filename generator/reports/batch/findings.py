"""The subject against the field: its outcomes are tested as one Holm family, and its behaviours are scanned."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from generator.measures.columns import MetricColumns
from generator.measures.declaration import Metric
from generator.measures.field import Field
from generator.measures.figures import Scope
from generator.measures.scan import SHARES_OF_ALPHA, Sides, figures_of, in_order, scan
from generator.model.episode import ROLES
from generator.model.timeline import Role
from generator.reports.batch.schema import Finding, WinSum
from generator.stats import estimates
from generator.stats.comparisons import ALPHA, Difference, detectable, difference, holm
from generator.stats.estimates import Indexes, Mask
from generator.stats.types import FEWEST_TO_TEST

UNNAMED_GAME = "an unnamed game"


class BatchPart:
    """The seats of a batch that are compared with each other: all of them, or those of one game or variant."""

    def __init__(self, columns: MetricColumns, subject: str, among: Mask, game: str | None = None) -> None:
        self.columns, self.seats, self.among, self.game = columns, columns.seats, among, game
        self.field = Field(self.seats, subject, among)
        self.games: Indexes = self.seats.games(among.nonzero()[0])
        """The numbers of its episodes."""

    def own(self, policy: str, role: Role) -> Indexes:
        """A version's seats in a role, with any that played against the subject."""
        return (self.seats.of([policy]) & self.seats.playing(role) & self.among).nonzero()[0]


def parts_by_game(columns: MetricColumns, subject: str) -> list[BatchPart]:
    """A part for each game or variant, the commonest first. There are none unless two games have names."""
    names = columns.seats.of_episode("game", object)
    sizes = Counter(names[columns.seats.slot == 0].tolist())
    if len(sizes.keys() - {None}) < 2:
        return []
    return [BatchPart(columns, subject, names == name, name or UNNAMED_GAME) for name, _ in sizes.most_common()]


def behaviour_findings(parts: Sequence[BatchPart], versions: Sequence[str]) -> list[tuple[Finding, dict[str, bool]]]:
    """What the scan finds, the largest effect first. With each is what its sentence also tells: `RootCause.also`."""
    cases = [(part, policy, role) for part in parts for policy in versions for role in ROLES]
    pairs = [
        Sides(role, part.field.comparable_seats(policy, role), part.field.seats(role)) for part, policy, role in cases
    ]
    found = []
    for number, cause in in_order(scan(parts[0].columns, pairs)):
        part, policy, role = cases[number]
        if gap := figures_of(part.columns, cause, Sides(role, part.own(policy, role), part.field.seats(role))):
            metric = part.columns[cause.key].metric
            is_on_bad_side = metric.better == ("lower" if cause.higher else "higher")
            finding = Finding(
                policy=policy,
                role=role,
                metric=cause.key,
                kind="behaviour",
                good=False if is_on_bad_side else None,
                value=gap.ours,
                field=gap.theirs,
                ci=gap.ci,
                p=cause.p,
                room=metric.room,
                label=metric.label,
                related=cause.related,
                game=part.game,
            )
            found.append((finding, cause.also))
    return found


class _Test(Struct, frozen=True):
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
    """Every version of the subject, tested against the field on every declared metric that has a better side.

    The versions share one Holm family of outcomes, so that a batch with many of them has no more false findings than
    any other. The tests of behaviours only say what gaps the scan could have found.
    """

    def __init__(self, part: BatchPart, versions: Sequence[str], alpha: float = ALPHA) -> None:
        self._part, self._seats, self._field, self._alpha = part, part.seats, part.field, alpha
        self.win_sums: dict[str, WinSum] = {}
        """The versions whose wins could not be tested by role, but whose two win rates could be added up."""
        tests = [test for role in ROLES for test in self._tests_in_role(role, versions)]
        if len(self._seats.games(self._field.seats("crew", team=True))) < FEWEST_TO_TEST:
            tests += filter(None, map(self._test_win_sum, versions))
        self._outcomes = [test for test in tests if test.metric.family != "behaviour"]
        self._behaviours = [test for test in tests if test.metric.family == "behaviour"]

    def outcome_findings(self) -> list[Finding]:
        """The outcomes that differ, the largest effect first."""
        findings = []
        adjusted = zip(self._outcomes, holm([test.gap.p for test in self._outcomes]), strict=True)
        for test, p in sorted(adjusted, key=lambda pair: -pair[0].effect):
            # A small sample's shrunken centre can lie on the other side of the field from the figure shown.
            if p < self._alpha and (test.value - test.field) * test.gap.direction > 0:
                finding = Finding(
                    policy=test.policy,
                    role=test.role,
                    metric=test.metric.key,
                    kind="outcome",
                    good=test.gap.direction == test.metric.sign,
                    value=test.value,
                    field=test.field,
                    ci=test.gap.ci,
                    p=p,
                    label=test.metric.label,
                    game=self._part.game,
                )
                findings.append(finding)
        return findings

    def detectable(self, policy: str) -> dict[Role, dict[str, float]]:
        """By role and metric, the gap that would be found four times in five if it were its family's only one."""
        gaps: dict[Role, dict[str, float]] = {}
        # A behaviour's bad side is tested on that side alone, which is as a two-sided test at twice the level.
        for tests, alpha in ((self._behaviours, 2 * SHARES_OF_ALPHA[0] * self._alpha), (self._outcomes, self._alpha)):
            for test in tests:
                if test.policy == policy and test.role != "all":
                    gap = detectable(test.gap.se, alpha / len(tests))
                    gaps.setdefault(test.role, {})[test.metric.key] = min(gap, 1.0) if test.metric.rate else gap
        return gaps

    def _tests_in_role(self, role: Role, versions: Sequence[str]) -> Iterator[_Test]:
        columns = [self._part.columns[metric.key] for metric in self._part.columns.metrics if _is_tested(metric, role)]
        field_fits = [self._field.fit(column, role) for column in columns]
        for policy in versions:
            own, comparable = self._part.own(policy, role), self._field.comparable_seats(policy, role)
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
        left_out = len(seats.games((seats.of([policy]) & self._part.among).nonzero()[0])) - wins.n - losses.n
        self.win_sums[policy] = WinSum(total, (1 + gap.ci[0], 1 + gap.ci[1]), left_out)
        return _Test(policy, "all", self._part.columns["win_rate"].metric, total, 1.0, gap)


def _is_tested(metric: Metric, role: Role) -> bool:
    return role in metric.roles and metric.better is not None and metric.family != "shown"


def _confirmed(gap: Difference, comparable: Difference | None) -> Difference | None:
    """A gap over all of a policy's seats, made no surer than it is over those that did not play against the policy.

    Its play in one role moves its results in the other, in games where it sat on both sides.
    """
    if comparable is None:
        return None
    p = max(gap.p, comparable.p) if comparable.direction == gap.direction else 1.0
    return replace(gap, p=p, se=max(gap.se, comparable.se))
