"""What a reader of a batch should beware of, and what could not be measured. Made from the figures alone."""

from collections.abc import Iterator

from generator.measures.figures import SMALL_SAMPLE
from generator.model.episode import ROLES, policy_name
from generator.reports.batch.schema import BatchFigures
from generator.reports.batch.wording import versions_by_importance
from generator.text import count, listing

MOST_NAMED = 3
"""Policies that get a note of one kind."""


def notes(figures: BatchFigures) -> list[str]:
    """Cautions, each a sentence or two."""
    found = list(_several_games(figures))
    kinds = (_earlier_release, _failures, _rewards_only, _small_samples, _other_versions, _two_schemes, _uneven_seating)
    for kind in kinds:
        of_kind = list(kind(figures))
        found += of_kind[:MOST_NAMED]
        if more := len(of_kind[MOST_NAMED:]):
            found[-1] += f" The policy table shows {count(more, 'more such policy', 'more such policies')}."
    return found


def lacks_snapshots(figures: BatchFigures) -> str:
    """What snapshots would add to a batch that has events without them. Empty for any other."""
    if figures.with_snapshots != 0 or not figures.episodes.timelines or not figures.subject:
        return ""
    return (
        "Snapshots would add how it moves, whom it stays near, who sees it and its use of vents: "
        "write the events with --snapshot-every 12."
    )


def _several_games(figures: BatchFigures) -> Iterator[str]:
    if figures.games:
        names = listing([f"{game.name} ({count(game.clean, 'episode')})" for game in figures.games], 6)
        yield (
            f"Different games: this batch holds {names}. The findings and the policy tables keep them apart. "
            "For the other figures, report on one game's episodes alone."
        )


def _earlier_release(figures: BatchFigures) -> Iterator[str]:
    if figures.from_format_1 and figures.subject:
        yield (
            "An earlier release made this report. Its field included the subject's opponents, so its strengths and "
            "weaknesses are not findings. To refresh it, run crewrift-gen batch on the same folders again."
        )


def _failures(figures: BatchFigures) -> Iterator[str]:
    for label in sorted(figures.topic.versions, key=lambda label: -figures.policies[label].ops_failures):
        own = figures.policies[label]
        if own.ops_failures:
            ran = count(own.ops.over, "episode")
            yield f"{label}'s own seat failed in {own.ops_failures:,} of the {ran} that it ran in."


def _rewards_only(figures: BatchFigures) -> Iterator[str]:
    if figures.from_rewards:
        yield (
            f"Tasks, kills and votes are unknown in {count(figures.from_rewards, 'episode')} that came with no "
            "results file, only each seat's reward, which shows just the sides and the winner. Ops% can miss a timeout "
            "there. Their replays or events would give the rest."
        )


def _small_samples(figures: BatchFigures) -> Iterator[str]:
    for label in (version.policy for version in versions_by_importance(figures)):
        seats = {role: figures.policies[label].role(role).seats for role in ROLES}
        if few := [f"{number} as {role}" for role, number in seats.items() if number < SMALL_SAMPLE]:
            yield f"Small sample: {label} has under {SMALL_SAMPLE} appearances in a role ({listing(few)})."


def _other_versions(figures: BatchFigures) -> Iterator[str]:
    """For a report on one version, beside which other versions of the same policy played."""
    name, own = policy_name(figures.subject or ""), figures.topic.versions
    others = [label for label in figures.policies if policy_name(label) == name and label not in own]
    if others and not figures.from_format_1:
        yield (
            f"The field leaves out the subject's other versions ({listing(others, MOST_NAMED)}). "
            "To compare two versions, use crewrift-gen ab."
        )


def _two_schemes(figures: BatchFigures) -> Iterator[str]:
    if figures.in_other_scheme:
        used, other = "win points", "the reward"
        if figures.score_scheme == "reward":
            used, other = other, used
        left_out = count(figures.in_other_scheme, "episode")
        yield f"Two score schemes: Score is in {used}, and leaves out {left_out} scored in {other}."


def _uneven_seating(figures: BatchFigures) -> Iterator[str]:
    """A rival that held several seats per game, and a fifth or more of all the seats. A sole rival is the field."""
    all_seats, own = sum(policy.both.seats for policy in figures.policies.values()), figures.topic.versions
    rivals = {label: policy for label, policy in figures.policies.items() if label not in own}
    for label, policy in rivals.items() if len(rivals) > 1 else ():
        wins = policy.both.metrics["win_rate"]
        if wins.episodes and all_seats > wins.over >= max(2 * wins.episodes, all_seats / 5):
            yield (
                f"Uneven seating: {label} held {wins.over / wins.episodes:.2g} seats per game, so it weighs on the "
                "field's figures and on every other policy's results."
            )


def in_nearly_every_game(figures: BatchFigures) -> list[str]:
    """The rated policies whose two ratings cannot be told apart.

    For such a policy, being absent from the crew is being an imposter, so the games measure only the two skills' sum.
    """
    found = []
    for label, policy in figures.policies.items():
        wins = policy.both.metrics["win_rate"]
        has_one_seat_per_game = wins.over == wins.episodes
        is_rated = policy.crew.rating and policy.imposter.rating
        if is_rated and has_one_seat_per_game and wins.episodes >= 0.95 * figures.episodes.clean:
            found.append(label)
    return found
