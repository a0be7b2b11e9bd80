"""Why a game ended. No event says so, but the state of the game on its last tick does."""

from generator.model.timeline import Ending, Role, Timeline
from generator.sources.replays.play import Rules


def ending(timeline: Timeline, rules: Rules, winner: Role | None) -> Ending | None:
    """None unless the events are complete and show one of the game's four endings."""
    if not timeline.complete or timeline.start is None or not all(seat.role for seat in timeline.seats):
        return None
    living = [seat.role for seat in timeline.seats if seat.fate == "survived"]
    if winner == "imposter":
        return "imposter_parity"
    if winner == "crew" and "imposter" not in living:
        return "imposters_ejected"
    if winner == "crew" and _last_task_ended_it(timeline, rules):
        return "tasks_done"
    # At the limit the crew win, or in older versions nobody does. An aborted game's events are never complete.
    return "time_limit" if timeline.played(timeline.end) >= (rules.time_limit or 0) else None


def _last_task_ended_it(timeline: Timeline, rules: Rules) -> bool:
    crew = [(seat, quota) for seat, quota in zip(timeline.seats, rules.quotas, strict=True) if seat.role == "crew"]
    if all(quota is not None for _, quota in crew):
        return all(len(seat.tasks) >= (quota or 0) for seat, quota in crew)
    return len({len(seat.tasks) for seat, _ in crew}) == 1 and any(timeline.end in seat.tasks for seat, _ in crew)
