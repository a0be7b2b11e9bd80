"""A batch's figures, from its tables."""

from collections.abc import Sequence

from msgspec.structs import replace

from generator.measures.census import census
from generator.measures.field import Field
from generator.measures.subject import seated, versions
from generator.measures.watchlist import watchlist
from generator.model.episode import ROLES
from generator.reports.batch.breakdowns import Breakdowns, endings
from generator.reports.batch.findings import FieldTests
from generator.reports.batch.illustrations import illustrate
from generator.reports.batch.matchups import matchups
from generator.reports.batch.policies import field_figures, policy_figures
from generator.reports.batch.schema import BatchFigures, SubjectFigures, by_importance
from generator.reports.evidence import Evidence


def analyse_batch(evidence: Evidence, subject: str | None, pages: int) -> BatchFigures:
    """Compare the subject with the field, and only then choose up to `pages` episodes, the findings' examples first."""
    seats, columns = evidence.seats, evidence.columns
    labels = seated(evidence.tables)
    own_labels = versions(subject, labels) if subject else []
    field = Field(seats, subject or "")
    tests = FieldTests(seats, columns, field, own_labels)
    findings, illustrations = illustrate(evidence, field, tests.findings(), pages)
    examples = [example for index in by_importance(findings) for example in illustrations[index].examples]
    watch = watchlist(seats, seats.of(own_labels or labels), own_labels, pages, examples)
    clean = [row for row in evidence.tables.episodes if row.cause is None]
    return BatchFigures(
        subject=subject,
        episodes=census(evidence.tables.episodes),
        score_scheme=seats.score_scheme,
        in_other_scheme=min(int(games.sum()) for games in seats.scored_in.values()),
        from_rewards=sum(row.results_from == "rewards" for row in clean),
        without_quota=sum(row.results_from != "rewards" and row.tasks_per_player is None for row in clean),
        metrics={key: column.metric.info for key, column in columns.items()},
        findings=findings,
        illustrations=illustrations,
        field={role: field_figures(columns, role, field) for role in ROLES} if subject else {},
        versions=_versions(evidence, field, tests, own_labels),
        policies=policy_figures(evidence, labels),
        matchups=matchups(seats),
        games_won={role: int(seats.won_by(role).sum()) for role in ROLES},
        endings=endings(evidence, own_labels),
        flag_counts=watch.counts,
        flagged=watch.flagged,
        unflagged=watch.unflagged,
        max_pages=pages,
    )


def _versions(evidence: Evidence, field: Field, tests: FieldTests, labels: Sequence[str]) -> list[SubjectFigures]:
    """Each version's cuts, and what its tests could and could not tell."""
    seats, breakdowns = evidence.seats, Breakdowns(evidence, labels)
    figures = []
    for label in labels:
        own = seats.of([label])
        opposed = {
            role: int((own & seats.playing(role)).sum()) - len(field.comparable_seats(label, role)) for role in ROLES
        }
        detectable, win_sum = tests.detectable(label), tests.win_sums.get(label)
        figures.append(replace(breakdowns.of(label), against_itself=opposed, detectable=detectable, win_sum=win_sum))
    return figures
