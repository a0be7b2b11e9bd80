"""Complete: the run has reached its planned size, and neither arm has lost more of its episodes than the other.

A run that stops while it is ahead looks better than it is, and so does an arm whose bad games went missing.
"""

from generator.experiment.arms import Arm
from generator.experiment.memory import Recalled
from generator.experiment.results import FEW_SHORT, GateCondition, Sample
from generator.model.episode import ROLES, UNKNOWN_POLICY, by_cause
from generator.stats.comparisons import BALANCE_ALPHA
from generator.stats.exact import fisher_p

_MOST_NAMED = 3
"""Of an arm's pending episodes, in a message."""


def count_episodes(arm: Arm, planned: int | None, requested: int | None, recalled: Recalled) -> Sample:
    """An arm's episodes in numbers.

    `planned` is the size that the user stated, and `requested` that of the requests whose files are in its folders.
    """
    everything = [arm.seats.tables.episodes[episode] for episode in arm.episodes]
    excluded, present = by_cause(row.cause for row in everything), len(arm.rows)
    waiting = [row.dir for row in arm.rows if row.finished is False]
    cancelled = sum(bool(row.cancelled) and row.finished is not False for row in arm.rows)
    deleted = len(recalled.gone)

    # A request's size counts all of its episodes, and here only the subject's count.
    without_subject = len(everything) - excluded.get("duplicate", 0) - present
    in_requests = max(requested or 0, recalled.requested)
    requested = max(in_requests - without_subject, 0)
    accounted = max(requested, present + deleted)

    needed = planned or max(requested, present)
    if recalled.cancelled and not planned:  # episodes that came after a cancellation are its replacements
        needed = max(needed - recalled.cancelled, recalled.planned)
    finished = present - len(waiting) - cancelled
    if 0 < needed - finished <= min(cancelled + deleted, FEW_SHORT * needed):
        finished = needed  # a few that were cancelled or deleted need no replacements

    dead = [row for row in arm.rows[len(arm.games) :] if row.finished is not False]
    return Sample(
        policy=arm.policy,
        other_names=list(arm.names[1:]),
        found=len(everything),
        finished=finished,
        pending=len(waiting),
        cancelled=cancelled,
        deleted=deleted,
        deleted_clean=int(recalled.gone["clean"].sum()),
        waiting=waiting[:_MOST_NAMED],
        planned=planned or requested or None,
        requested=in_requests,
        needed=needed,
        accounted=accounted,
        lost=accounted - len(arm.games) - len(arm.crashes),
        clean=len(arm.games),
        absent=len(everything) - sum(excluded.values()) - len(arm.games),
        by_role={role: len(arm.games_as(role)) for role in ROLES},
        timelines=sum(row.timeline == "complete" for row in arm.rows[: len(arm.games)]),
        excluded=excluded,
        ran=len(arm.games) + sum(map(arm.seats.tables.ran, arm.excluded)),
        own_failures=len(arm.own_failures),
        dead_by_others=max(len(dead) - len(arm.crashes), 0),
    )


def condition(arms: tuple[Arm, Arm], samples: tuple[Sample, Sample]) -> GateCondition:
    """Whether the baseline and a candidate are complete."""
    reasons = ["interim"] if any(sample.is_interim for sample in samples) else []
    base, cand = (sample.lost_so_far for sample in samples)
    if any(sample.deleted_clean > FEW_SHORT * sample.accounted for sample in samples):
        reasons.append("deleted")  # somebody chose them, so it does not help that the other arm lost as many
    elif fisher_p(base, cand) < BALANCE_ALPHA:
        (base_lost, base_size), (cand_lost, cand_size) = base, cand
        worse = 1 if cand_lost * base_size > base_lost * cand_size else 0  # the arm that lost the larger share
        reasons.append("overload" if 2 * _lost_through_others(arms[worse]) > samples[worse].lost else "unexplained")
    return GateCondition("complete", not reasons, reasons)


def _lost_through_others(arm: Arm) -> int:
    """The episodes that another policy's seat broke, or that most seats left at once, as when the platform is busy."""
    count, tables = 0, arm.seats.tables
    for episode in arm.excluded:
        blamed = arm.blamed(episode) - {UNKNOWN_POLICY}
        most_seats = 2 * len(tables.at_fault[episode]) > len(tables.seatings[episode])
        count += bool(blamed - set(arm.names)) and (most_seats or blamed.isdisjoint(arm.names))
    return count
