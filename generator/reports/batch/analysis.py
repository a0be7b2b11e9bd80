"""A batch's figures."""

import numpy as np

from generator.measures import subject as subjects
from generator.measures.census import census
from generator.measures.figures import SMALL_SAMPLE
from generator.measures.seats import Seats
from generator.measures.watchlist import watchlist
from generator.model.episode import ROLES
from generator.reports.batch.field_comparison import Standing
from generator.reports.batch.matchups import matchups
from generator.reports.batch.policies import policy_figures
from generator.reports.batch.schema import BatchFigures, PolicyFigures, RoleFigures, SubjectFigures
from generator.reports.question import Evidence
from generator.stats.types import FEWEST_TO_TEST
from generator.text import count, listing, percent


def analyse_batch(evidence: Evidence, subject: str | None, pages: int) -> BatchFigures:
    episodes, seats, measured = evidence.episodes, evidence.seats, evidence.columns
    labels = subjects.seated(episodes)
    own_labels = subjects.versions(subject, labels) if subject else []
    own = seats.of(own_labels or labels)
    watch = watchlist(seats, own, own_labels, pages)
    paged = [item for item in watch.flagged if item.page]
    standing = Standing(episodes, seats, measured, ~own, {item.row for item in paged})
    versions = [standing.of(label) for label in own_labels]
    policies = policy_figures(episodes, labels, seats, measured)
    return BatchFigures(
        subject=subject,
        headlines=[_headline(version, policies[version.policy]) for version in versions] or [_no_subject(seats)],
        notes=_notes(seats, {label: policies[label] for label in own_labels})
        + _seating_notes(seats, policies, own_labels),
        episodes=census(episodes),
        score_scheme=seats.score_scheme,
        metrics={key: column.metric.info for key, column in measured.items()},
        versions=versions,
        policies=policies,
        matchups=matchups(evidence.database),
        flag_counts=watch.counts,
        flagged=watch.flagged,
        max_pages=pages,
    )


def _headline(version: SubjectFigures, own: PolicyFigures) -> str:
    if not own.both.seats:
        return f"{version.policy} played in no clean episode."
    sides = {claim.role: claim.strength for claim in version.claims if claim.metric == "win_rate"}
    parts = []
    for role in ROLES:
        mine, field = own.role(role).metrics["win_rate"], version.field[role].metrics["win_rate"]
        if mine.value is None:
            parts.append(f"has no known result as {role}" if own.role(role).seats else f"never played {role}")
            continue
        parts.append(f"won {mine.total:,.0f} of {mine.over:,.0f} as {role} ({percent(mine.value)})")
        if field.value is not None:
            side = (
                ("above" if sides[role] else "below")
                if role in sides
                else _untested(own.role(role), version.field[role])
            )
            parts[-1] += f", {side} the field's {percent(field.value)} ({field.total:,.0f} of {field.over:,.0f})"
    return f"{version.policy} {parts[0]}. It {parts[1]}."


def _untested(own: RoleFigures, field: RoleFigures) -> str:
    enough = min(side.metrics["win_rate"].episodes for side in (own, field)) >= FEWEST_TO_TEST
    return "within noise of" if enough else "in too few games to compare with"


def _no_subject(seats: Seats) -> str:
    crew, imposters = (int(seats.won_by(role).sum()) for role in ROLES)
    played = f"{count(len(seats.labels), 'policy', 'policies')} played {count(len(seats.clean), 'clean game')}"
    return (
        f"{played}."
        if np.isnan(seats["won"]).all()
        else f"{played}: the crew won {crew:,} and the imposters {imposters:,}."
    )


def _notes(seats: Seats, own: dict[str, PolicyFigures]) -> list[str]:
    notes = []
    for label, figures in own.items():
        few = [f"{figures.role(r).seats} as {r}" for r in ROLES if figures.role(r).seats < SMALL_SAMPLE]
        if few:
            notes.append(f"Small sample: {label} has under {SMALL_SAMPLE} appearances in a role ({listing(few)}).")
        if figures.ops_failures:
            ran = count(figures.ops.over, "episode")
            notes.append(f"{label}'s own seat failed in {figures.ops_failures:,} of the {ran} that it ran in.")
    if other := min(int(games.sum()) for games in seats.scored_in.values()):
        used, unused = (
            ("win points", "the reward") if seats.score_scheme == "win_points" else ("the reward", "win points")
        )
        notes.append(
            f"Two score schemes: Score is in {used}, and leaves out {count(other, 'episode')} scored in {unused}."
        )
    return notes


def _seating_notes(seats: Seats, policies: dict[str, PolicyFigures], own: list[str]) -> list[str]:
    notes = []
    for label, group in seats.by_policy.items():
        games = len(seats.games(group))
        if label not in own and len(seats) > len(group) >= max(2 * games, len(seats) / 5):
            notes.append(
                f"Uneven seating: {label} held {len(group) / games:.2g} seats a game, so it weighs on the field's "
                "figures and on every other policy's results."
            )
        # Being absent from the crew is then being an imposter, so the games measure only the sum of the two skills.
        if len(group) == games >= 0.95 * len(seats.clean) and all(policies[label].role(r).rating for r in ROLES):
            notes.append(
                f"{label} sat in {'' if games == len(seats.clean) else 'nearly '}every game, so its ratings as crew "
                "and as imposter cannot be told apart. Compare its roles by their win rates."
            )
    return notes
