"""A comparison's figures: each candidate against the baseline, and the winner among them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from generator.errors import CrewriftError
from generator.measures.figures import MetricInfo
from generator.measures.metrics import OPS, OPS_KEY
from generator.model.episode import ROLES
from generator.reports.comparison import matching
from generator.reports.comparison.arms import Arm, Pair
from generator.reports.comparison.checks import checks
from generator.reports.comparison.decisions import decide, ranking, winner_among
from generator.reports.comparison.deltas import changes_by_roster, measure_delta
from generator.reports.comparison.rosters import Rosters
from generator.reports.comparison.rules import Rules
from generator.reports.comparison.samples import samples
from generator.reports.comparison.schema import WARNINGS, Candidate, Delta, Likeness, RunnerUp, Sample, Subject
from generator.reports.comparison.verdicts import Trial, with_verdicts
from generator.reports.evidence import Evidence
from generator.stats.comparisons import ALPHA
from generator.stats.types import FEWEST_TO_TEST
from generator.text import count

WIN_RATES: list[Subject] = [("win_rate", role) for role in ROLES]


@dataclass(frozen=True)
class Judgement:
    baseline: Sample
    candidates: list[Candidate]
    ranking: list[int]
    """The candidates' places, from the best on the first primary metric."""
    winner: int | None
    runner_up: RunnerUp | None
    focus: list[Subject]

    @property
    def leading(self) -> int:
        return self.ranking[0] if self.winner is None else self.winner


@dataclass(frozen=True)
class _Matched:
    """A pair of arms, with what is known of how alike they were."""

    pair: Pair
    rosters: Rosters | None
    likenesses: list[Likeness]

    @classmethod
    def of(cls, pair: Pair) -> "_Matched":
        rosters = Rosters(pair) if pair.base.clean and pair.cand.clean else None
        return cls(pair, rosters, matching.likenesses(pair, rosters))


def metrics_of(evidence: Evidence) -> dict[str, MetricInfo]:
    """Every metric that a comparison of these episodes can be asked about."""
    return {key: column.metric.info for key, column in evidence.columns.items()} | {OPS_KEY: OPS}


def judge(arms: Sequence[Arm], rules: Rules) -> Judgement:
    """Compare each arm after the first with the first."""
    _refuse_comparison_with_itself(arms)
    metrics = metrics_of(arms[0].evidence)
    primary = rules.subjects("primary")
    focus = [subject for subject in primary if subject[0] != OPS_KEY] or WIN_RATES
    baseline, *its_samples = samples(arms, focus)
    matched = [_Matched.of(Pair(arms[0], arm)) for arm in arms[1:]]
    trials = [_trial(each, rules, metrics) for each in matched]
    candidates = [
        _candidate(each, trial, deltas, (baseline, sample), rules, focus, metrics)
        for each, trial, deltas, sample in zip(
            matched, trials, with_verdicts(trials, rules, metrics), its_samples, strict=True
        )
    ]
    first_primary = rules.primaries[0].subjects if rules.primaries else WIN_RATES
    ranked = ranking(candidates, first_primary, metrics[first_primary[0][0]])
    winner = winner_among(candidates, ranked)
    runner_up = None if winner is None else _runner_up(arms[1:], candidates, ranked, winner, metrics)
    return Judgement(baseline, candidates, ranked, winner, runner_up, focus)


def _refuse_comparison_with_itself(arms: Sequence[Arm]) -> None:
    for pair in (Pair(first, second) for first, second in combinations(arms, 2)):
        if pair.same_version and pair.shared:
            raise CrewriftError(
                f"Two arms are {pair.base.policy} and they share {count(len(pair.shared), 'episode')}, which would be "
                "compared with itself. Give folders of different episodes, or different versions."
            )


def _trial(matched: _Matched, rules: Rules, metrics: Mapping[str, MetricInfo]) -> Trial:
    """Measure the core metrics, those that a rule names, and every other for which either arm has a value."""
    named = {subject for rule in (*rules.primaries, *rules.others) for subject in rule.subjects}
    measured = {}
    for key, info in metrics.items():
        for role in info.roles:
            found = measure_delta(matched.pair, matched.rosters, key, role)
            if (key, role) in named or info.family == "core" or found.delta.n_base or found.delta.n_cand:
                measured[key, role] = found
    return Trial(matched.pair, measured, matching.is_confounded(matched.likenesses))


def _candidate(
    matched: _Matched,
    trial: Trial,
    deltas: list[Delta],
    both: tuple[Sample, Sample],
    rules: Rules,
    focus: list[Subject],
    metrics: Mapping[str, MetricInfo],
) -> Candidate:
    pair, rosters = matched.pair, matched.rosters
    its_checks = checks(trial, rules, {delta.subject: delta for delta in deltas}, metrics)
    by_roster = {subject: changes_by_roster(pair, rosters, subject) for subject in focus} if rosters else {}
    disagree = [s for s, (_, p) in by_roster.items() if p is not None and p < matching.WARNING_ALPHA / len(focus)]
    applies = {
        "interim": pair.interim,
        "unverified": bool(rosters and rosters.opponents.matched is None),
        "same_version": pair.same_version,
        "unchecked": any(games < FEWEST_TO_TEST for sample in both for games in sample.by_role.values()),
        "requests_disagree": any(sample.pools_disagree for sample in both),
        "rosters_disagree": bool(disagree),
    } | dict.fromkeys(matching.warnings_of(matched.likenesses), True)
    return Candidate(
        policy=pair.cand.policy,
        decision=decide(trial, deltas, its_checks, metrics),
        warnings=[key for key in WARNINGS if applies.get(key)],
        deltas=deltas,
        checks=its_checks,
        sample=both[1],
        shared=len(pair.shared),
        likenesses=matched.likenesses,
        rosters=[change for changes, _ in by_roster.values() for change in changes],
        rosters_disagree=disagree,
        left_out=rosters.left_out if rosters else (0, 0),
    )


def _runner_up(
    arms: Sequence[Arm],
    candidates: Sequence[Candidate],
    ranked: Sequence[int],
    winner: int,
    metrics: Mapping[str, MetricInfo],
) -> RunnerUp | None:
    """The next `better` arm, or else the next comparable one, tested against the winner."""
    others = [place for place in ranked[ranked.index(winner) + 1 :] if candidates[place].decision != "confounded"]
    if not others:
        return None
    place = min(others, key=lambda place: candidates[place].decision != "better")
    primaries = [(check.metric, check.role) for check in candidates[winner].checks if check.kind == "primary"]
    metric, role = primaries[0] if primaries else max(WIN_RATES, key=lambda s: len(arms[winner].in_role[s[1]]))
    matched = _Matched.of(Pair(arms[place], arms[winner]))
    lead = measure_delta(matched.pair, matched.rosters, metric, role)
    is_ahead = lead.test and lead.test.p < ALPHA and (lead.test.direction > 0) == (metrics[metric].better == "higher")
    return RunnerUp(place, lead.delta, bool(is_ahead) and not matching.is_confounded(matched.likenesses))
