"""A batch's figures, from its tables."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from generator.measures.census import census
from generator.measures.needs import SNAPSHOTS
from generator.measures.subject import seated, versions
from generator.measures.watchlist import watchlist
from generator.model.episode import ROLES
from generator.model.timeline import Role
from generator.reports.batch.breakdowns import Breakdowns, endings
from generator.reports.batch.findings import BatchPart, FieldTests, behaviour_findings, parts_by_game
from generator.reports.batch.illustrations import illustrate
from generator.reports.batch.matchups import matchups
from generator.reports.batch.policies import field_figures, policy_figures
from generator.reports.batch.schema import (
    BatchFigures,
    GameFigures,
    Matchup,
    PolicyFigures,
    SubjectFigures,
    by_importance,
)
from generator.reports.evidence import Evidence
from generator.stats.comparisons import ALPHA


def analyse_batch(evidence: Evidence, subject: str | None, pages: int) -> BatchFigures:
    """Compare the subject with the field, and only then choose up to `pages` episodes, the findings' examples first."""
    seats, columns = evidence.seats, evidence.columns
    labels = seated(evidence.tables)
    own_labels = versions(subject, labels) if subject else []
    whole, games = BatchPart(columns, subject or "", np.ones(len(seats), bool)), parts_by_game(columns, subject or "")
    parts = games or [whole]
    tests = {part: FieldTests(part, own_labels, ALPHA / len(parts)) for part in parts}
    behaviours = behaviour_findings(parts, own_labels)
    outcomes = [finding for each in tests.values() for finding in each.outcome_findings()]
    findings, illustrations = illustrate(parts, [*(finding for finding, _ in behaviours), *outcomes], pages)
    for index, (_, also) in enumerate(behaviours):
        illustrations[index] = replace(illustrations[index], also=also)
    columns.include(finding.metric for finding in findings)

    shown = (illustrations[findings.index(finding)] for finding in by_importance(findings))
    examples = [example for illustration in shown for example in illustration.examples]
    watch = watchlist(seats, seats.of(own_labels or labels), own_labels, pages, examples)
    breakdowns = Breakdowns(evidence, own_labels)
    clean = [row for row in evidence.tables.episodes if row.cause is None]
    by_game = tuple(_game_figures(game, tests[game], labels, own_labels) for game in games)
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
        field=field_figures(whole) if subject else {},
        versions=[_as_tested(breakdowns.of(label), whole, tests.get(whole)) for label in own_labels],
        policies=_marked_policies(policy_figures(whole, labels), by_game),
        matchups=_marked_matchups(matchups(seats, whole.games), by_game),
        games_won=_games_won(whole),
        endings=endings(evidence, own_labels),
        flag_counts=watch.counts,
        flagged=watch.flagged,
        unflagged=watch.unflagged,
        max_pages=pages,
        with_snapshots=len(seats.games(seats.having(SNAPSHOTS).nonzero()[0])),
        games=by_game,
    )


def _as_tested(version: SubjectFigures, part: BatchPart, tests: FieldTests | None) -> SubjectFigures:
    """A version's figures, with what its tests could and could not tell."""
    policy = version.policy
    opposed = {role: len(part.own(policy, role)) - len(part.field.comparable_seats(policy, role)) for role in ROLES}
    if tests is None:
        return replace(version, against_itself=opposed)
    return replace(
        version, against_itself=opposed, detectable=tests.detectable(policy), win_sum=tests.win_sums.get(policy)
    )


def _games_won(part: BatchPart) -> dict[Role, int]:
    return {role: int(part.seats.won_by(role)[part.games].sum()) for role in ROLES}


def _game_figures(game: BatchPart, tests: FieldTests, labels: Sequence[str], own_labels: Sequence[str]) -> GameFigures:
    seated_here = [label for label in labels if (game.seats.of([label]) & game.among).any()]
    own = [
        _as_tested(SubjectFigures(label, [], [], [], []), game, tests) for label in own_labels if label in seated_here
    ]
    return GameFigures(
        name=game.game or "",
        clean=len(game.games),
        field=field_figures(game),
        versions=own,
        policies=policy_figures(game, seated_here),
        games_won=_games_won(game),
        matchups=matchups(game.seats, game.games),
    )


def _marked_policies(policies: dict[str, PolicyFigures], games: Sequence[GameFigures]) -> dict[str, PolicyFigures]:
    """The whole batch's figures, where each that adds several games together names them."""
    return {
        label: replace(figures, pooled_over=_if_several([game.name for game in games if label in game.policies]))
        for label, figures in policies.items()
    }


def _marked_matchups(overall: list[Matchup], games: Sequence[GameFigures]) -> list[Matchup]:
    """As `_marked_policies`."""
    if not games:
        return overall
    met_in = defaultdict(list)
    for game in games:
        for each in game.matchups:
            met_in[each.policy, each.role, each.opponent].append(game.name)
    return [replace(each, pooled_over=_if_several(met_in[each.policy, each.role, each.opponent])) for each in overall]


def _if_several(names: Sequence[str]) -> tuple[str, ...]:
    return tuple(names) if len(names) > 1 else ()
